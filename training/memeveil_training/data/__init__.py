"""Readers for labelled data, and the examples that the project draws itself."""
