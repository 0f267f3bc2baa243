class ModelError(Exception):
    """A pack cannot be used. The message says why, and what to do."""
