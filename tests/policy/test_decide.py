import pytest
from hypothesis import given
from hypothesis import strategies as st

from memeveil.models.pack import Pack
from memeveil.policy.decide import decide
from memeveil.policy.profile import PRESETS, Profile, level_of, rate_of

PACK = Pack.open()
SCORES = st.fixed_dictionaries(dict.fromkeys(PACK.manifest.categories, st.floats(0, 1)))


def test_the_category_is_the_one_furthest_past_its_own_threshold():
    decision = decide({"hate": 0.6, "harmful": 0.9}, {"hate": 0.2, "harmful": 0.85}, {})
    assert (decision.category, decision.score) == ("hate", pytest.approx(6 / 7))


def test_a_label_never_outranks_a_blur():
    decision = decide(
        {"hate": 0.6, "offensive": 0.99}, {"hate": 0.5, "offensive": 0.5}, {"offensive": "label"}
    )
    assert (decision.category, decision.action) == ("hate", "blur")


@given(SCORES, st.sampled_from(list(PRESETS.values())))
def test_an_image_is_flagged_when_a_score_passes_its_threshold(scores, rate):
    thresholds = PACK.thresholds(rate)
    decision = decide(scores, thresholds, {})
    assert (
        decision.flagged
        == (decision.score >= 0.5)
        == any(scores[name] >= thresholds[name] for name in scores)
    )
    assert 0 <= decision.score <= 1


@given(SCORES, st.floats(0, 1), st.floats(0, 1))
def test_a_stricter_setting_never_shows_more(scores, one, other):
    looser, stricter = (decide(scores, PACK.thresholds(rate), {}) for rate in sorted([one, other]))
    assert stricter.flagged >= looser.flagged


@pytest.mark.parametrize(
    ("site", "level"),
    [
        ("example.org", "off"),
        ("WWW.Example.org.", "off"),
        ("a.kids.example.org", "strict"),
        ("badexample.org", "balanced"),
        ("", "balanced"),
    ],
)
def test_the_longest_site_rule_wins(site, level):
    profile = Profile(sites={"example.org": rate_of("off"), "kids.example.org": rate_of("strict")})
    assert level_of(profile.rate_for("hate", site)) == level
