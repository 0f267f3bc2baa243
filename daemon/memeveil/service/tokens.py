"""The tokens with which bots have images judged."""

from memeveil.service.errors import Refused
from memeveil.service.names import tidy_name
from memeveil.store.credentials import Credentials


class Tokens:
    def __init__(self, credentials: Credentials) -> None:
        self._credentials = credentials

    def hashes(self) -> dict[str, str]:
        """Returns each token's hash, by its name."""
        return self._credentials.tokens()

    def is_valid(self, token: str) -> bool:
        return self._credentials.is_token(token)

    def create(self, typed: str, *, replace: bool = False) -> str:
        """Returns a new token, which cannot be read again. Only with `replace` may it end one in use."""
        name = tidy_name(typed)
        if name in self.hashes() and not replace:
            raise Refused("in_use", f"{name} has a token already, which a new one would end.")
        return self._credentials.new_token(name)

    def revoke(self, name: str) -> None:
        if name not in self.hashes():
            raise Refused("not_found", f"There is no token named {name}.")
        self._credentials.revoke_token(name)
