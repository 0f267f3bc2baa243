import random

import pytest

from tests.support.parsers import AWKWARD, PARSERS


@pytest.mark.parametrize("name", PARSERS)
def test_a_spoiled_sample_is_read_or_refused_with_its_parsers_own_error(name):
    parse, sample = PARSERS[name]
    rng = random.Random(0)
    for awkward in AWKWARD * 100:
        at = rng.randrange(min(len(sample), 2500))
        parse(sample[:at] + awkward + sample[at + rng.randrange(3) :])
