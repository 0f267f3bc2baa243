"""Turns torch models into the files of a pack."""
