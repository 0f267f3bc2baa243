from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memeveil.policy.profile import Profile
from memeveil.policy.sites import readable_site, site_for_rule, typed_host


@pytest.mark.parametrize(
    ("typed", "site"),
    [
        ("https://www.site.test/page", "site.test"),
        ("www.site.test", "site.test"),
        ("old.site.test", "old.site.test"),
        ("old.site.test/r/all", "site.test"),
        ("HTTPS://news.BBC.co.uk:443/?q=a.b", "bbc.co.uk"),
        ("https://someone.github.io/blog", "someone.github.io"),
        ("https//typo.org", "typo.org"),
        ("http:/typo.org", "typo.org"),
        ("httpbin.org", "httpbin.org"),
        ("example.com/go?to=https://foo.org", "example.com"),
        (" Bücher.de ", "xn--bcher-kva.de"),
        ("http://192.168.1.20:8080/a", "192.168.1.20"),
        ("localhost:3000", "localhost"),
    ],
)
def test_what_people_type_means_one_site(typed, site):
    assert site_for_rule(typed) == site


@pytest.mark.parametrize("typed", ["reddit", "https", "http://", "no such site", " "])
def test_what_names_no_site_is_refused(typed):
    with pytest.raises(ValueError, match="is not a site's"):
        site_for_rule(typed)


@given(
    st.lists(st.sampled_from(["www", "a", "co", "uk", "org", "é", "."]), min_size=1).map(".".join), st.text()
)
def test_a_rule_covers_the_address_that_it_was_made_from(host, rest):
    with suppress(ValueError):
        site = site_for_rule(f"https://{host}/{rest}")
        assert Profile(sites={site: 0}).rate_for("hate", typed_host(host)) == 0
        assert typed_host(readable_site(site)) == site
