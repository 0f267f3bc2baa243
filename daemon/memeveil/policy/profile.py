"""A person's settings. They hold false-alarm rates, not thresholds, so they mean the same in any pack."""

from collections.abc import Iterable
from typing import Annotated, Literal

from msgspec import Meta, Struct

# The share of harmless memes that each preset may blur.
PRESETS = {"relaxed": 0.03, "balanced": 0.10, "strict": 0.25}
OFF = 0.0
MOST_TOPICS = 50
LONGEST_TOPIC = 80

Rate = Annotated[float, Meta(ge=0, le=1)]
Veiling = Literal["veil", "show"]


class Profile(Struct, frozen=True):
    false_alarm_rate: Rate = PRESETS["balanced"]
    sites: dict[str, Rate] = {}
    topics: tuple[str, ...] = ()
    unchecked: Veiling = "veil"
    waiting: Veiling = "veil"
    paused: bool = False
    locked: bool = False

    def rate_on(self, site: str) -> float:
        """A rule covers its site's subdomains, and the longest match wins."""
        labels = site_name(site).split(".")
        parents = (".".join(labels[start:]) for start in range(len(labels)))
        return next((self.sites[name] for name in parents if name in self.sites), self.false_alarm_rate)


def site_name(host: str) -> str:
    """The one spelling under which rules are stored and looked up."""
    return host.lower().rstrip(".")


def tidy_topics(typed: Iterable[str]) -> tuple[str, ...]:
    """Each topic once, in lower case. Raises ValueError, with the cause, for those that cannot be matched."""
    topics = tuple(dict.fromkeys(" ".join(words.lower().split()) for words in typed))
    for words in topics:
        if not any(letter.isalnum() for letter in words) or len(words) > LONGEST_TOPIC:
            raise ValueError(
                f"a topic is a word or a phrase of up to {LONGEST_TOPIC} characters, not {words!r}"
            )
    if len(topics) > MOST_TOPICS:
        raise ValueError(f"at most {MOST_TOPICS} topics can be matched")
    return topics


def level_of(rate: float) -> str:
    return "off" if rate == OFF else min(PRESETS, key=lambda preset: abs(PRESETS[preset] - rate))


def rate_of(level: str) -> float:
    return OFF if level == "off" else PRESETS[level]
