"""The tokens with which bots have images judged."""

from memeveil.service.errors import Refused
from memeveil.store.credentials import Credentials


class Tokens:
    def __init__(self, credentials: Credentials) -> None:
        self._credentials = credentials

    def names(self) -> list[str]:
        return self._credentials.token_names()

    def is_valid(self, token: str) -> bool:
        return self._credentials.is_token(token)

    def create(self, name: str) -> str:
        """Returns a new token, which cannot be read again."""
        return self._credentials.new_token(name)

    def revoke(self, name: str) -> None:
        if name not in self.names():
            raise Refused("not_found", f"There is no token named {name}.")
        self._credentials.revoke_token(name)
