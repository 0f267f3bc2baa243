"""From scores, corrections, profile and site to an action. Pure functions."""
