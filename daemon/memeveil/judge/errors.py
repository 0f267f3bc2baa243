class Unjudgeable(Exception):
    """One image could not be judged. `code` is one of the protocol's error codes."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message


class LongImage(Exception):
    """The image is much work, and must be asked for again in the place that is kept for such."""
