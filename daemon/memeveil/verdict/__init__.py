"""Evidence, a pack and a profile to a decision and its reasons. Pure, so evaluation uses it too."""
