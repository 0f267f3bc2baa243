"""The errors that the service's callers handle."""

from memeveil.store.database import StoreError

__all__ = ["Refused", "StoreError"]


class Refused(Exception):
    """A request that is not allowed. `code` is one of the protocol's error codes."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code
