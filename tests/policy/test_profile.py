import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memeveil.models.pack import Pack
from memeveil.policy.decide import SEVERITY, decide
from memeveil.policy.profile import BUILT_IN, Profile
from memeveil.policy.profile_file import ProfileError, from_toml, to_toml

PACK = Pack.open()
CATEGORIES = PACK.manifest.categories
SITES = ["a.org", "kids.a.org", "b.net"]
RATES = st.sampled_from([0.0, 0.03, 0.06, 0.1, 0.25, 1.0])
FIELDS = {
    "false_alarm_rate": RATES.filter(bool),
    "categories": st.dictionaries(st.sampled_from(CATEGORIES), RATES),
    "sites": st.dictionaries(st.sampled_from(SITES), RATES),
    "topics": st.lists(st.sampled_from(["gore", 'a "quoted" \\ été']), unique=True).map(tuple),
    "actions": st.dictionaries(
        st.sampled_from([*CATEGORIES, "topics"]), st.sampled_from(["label", "blur", "hide"])
    ),
    "unchecked": st.sampled_from(["veil", "show"]),
    "video": st.sampled_from(["all", "short", "none"]),
    "cover": st.sampled_from(["blur", "solid"]),
    "covered_sites": st.lists(st.sampled_from(SITES), unique=True).map(tuple),
    "unreadable": st.dictionaries(st.sampled_from(SITES), st.sampled_from(["show", "asked"])),
    "keeps_log": st.booleans(),
}
PROFILES = st.builds(Profile, **FIELDS)
ONE_CHANGE = st.one_of(*(st.fixed_dictionaries({name: values}) for name, values in FIELDS.items()))


def severity(profile, site, category, score):
    rate = profile.rate_for(category, site)
    threshold = PACK.thresholds(rate).get(category, 0.5)
    is_on = rate and (category in CATEGORIES or category.removeprefix("topic:") in profile.topics)
    return SEVERITY[decide({category: score}, {category: threshold} if is_on else {}, profile.actions).action]


@settings(max_examples=300)
@given(PROFILES, ONE_CHANGE)
def test_a_change_that_needs_no_pin_never_shows_more(old, change):
    new = msgspec.structs.replace(old, **change)
    assert not old.is_looser_than(old)
    assert new.is_looser_than(old) or all(
        severity(new, site, category, score) >= severity(old, site, category, score)
        for site in [*SITES, "www.kids.a.org", "elsewhere.com"]
        for category in [*CATEGORIES, "topic:gore"]
        for score in (0.3, 0.6, 0.8, 0.9, 1)
    )


@given(PROFILES | st.sampled_from(list(BUILT_IN.values())))
def test_export_then_import_changes_nothing(profile):
    assert from_toml(to_toml(profile).encode(), CATEGORIES) == profile


def test_a_file_as_people_type_it():
    typed = '\ufeffStrictness = " Strict"\r\n[Sites]\r\nexample.org = "OFF"\r\n"https://Bücher.de/x" = 1\r\n'
    expected = Profile(0.25, sites={"example.org": 0, "xn--bcher-kva.de": 1})
    assert from_toml(typed.encode(), CATEGORIES) == expected


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("strictness = 10", "strictness: 10"),
        ("strictness = nan", "strictness: nan"),
        ('strictness = "off"', "strictness: only"),
        ("strictness = strict", "strictness = strict"),
        ("strictnes = 0.1", "strictnes: "),
        ("trusted = true", "trusted: "),
        ('keeps_log = "yes"', "keeps_log: 'yes'"),
        ('topics = "spiders"', "topics: "),
        ("video = false", "video: False"),
        ('covered_sites = "a.org"', "covered_sites: it must be a list"),
        ('covered_sites = ["a b"]', "covered_sites: 'a b'"),
        ('[unreadable]\n"a.org" = "off"', "unreadable.a.org: 'off'"),
        ("format = 2", "format: "),
        ("[categories]\nhate = true", "categories.hate: True"),
        ("[categories]\nhat = 0.1", "categories.hat: "),
        ('[actions]\nhate = "show"', "actions.hate: 'show'"),
        ('[sites]\n"a.org" = "loose"', "sites.a.org: 'loose'"),
        ('[sites]\n"a b" = "off"', "sites.a b: "),
        ('[sites]\n"a.org" = "off"\n"A.org" = "strict"', "sites.A.org: it is given twice"),
        ("# nothing", "no settings"),
    ],
)
def test_a_wrong_value_is_named_with_its_key(text, named):
    with pytest.raises(ProfileError) as caught:
        from_toml(text.encode(), CATEGORIES)
    assert named in str(caught.value)
