"""Groups lines of text as a person reads them. Start at passages.py."""
