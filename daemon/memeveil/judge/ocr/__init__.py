"""Finds the text on a picture and reads it. Start at reader.py."""
