"""The names that people give to browsers and bots."""

from memeveil.policy.profile import LONGEST_NAME
from memeveil.service.errors import Refused


def tidy_name(typed: str) -> str:
    """Returns a name with single spaces. Raises Refused if it is blank, too long or not printable."""
    name = " ".join(typed.split())
    if not 0 < len(name) <= LONGEST_NAME or not name.isprintable():
        raise Refused(
            "bad_message", f"A name has 1 to {LONGEST_NAME} printable characters, and not only spaces."
        )
    return name
