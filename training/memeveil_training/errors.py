class TrainingError(Exception):
    """Data or a recipe cannot be used. The message names the cause."""


class Missing(TrainingError):
    """A set or a font is not on this computer."""
