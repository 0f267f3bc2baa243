import random

import pytest

from tests.support.parsers import AWKWARD, PARSERS


@pytest.mark.parametrize("name", PARSERS)
def test_a_spoiled_sample_is_read_or_refused_with_its_parsers_own_error(name):
    parse, sample = PARSERS[name]
    assert parse(sample), "a sample that is refused unspoiled reaches little of its parser"
    rng = random.Random(0)
    for awkward in AWKWARD * 100:
        # A long sample's start has most of its kinds of field.
        for at in (rng.randrange(min(len(sample), 2500)), rng.randrange(len(sample))):
            parse(sample[:at] + awkward + sample[at + rng.randrange(3) :])
