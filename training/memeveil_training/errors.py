class TrainingError(Exception):
    """Data or a recipe cannot be used. The message names the cause."""
