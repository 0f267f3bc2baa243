import random
from xml.etree import ElementTree

from hypothesis import given, settings
from hypothesis import strategies as st

from memeveil.models.pack import Pack
from memeveil.moderation.tune import Example, propose
from memeveil.moderation.tune_plot import plot
from memeveil.policy.decide import decide
from memeveil.policy.profile import Profile

PACK = Pack.open()


def test_it_tightens_the_category_that_misses_and_loosens_the_one_that_errs():
    def examples(harmful, **scores):
        return [Example(harmful, dict.fromkeys(PACK.manifest.categories, 0.0) | scores)] * 10

    missed, wronged = PACK.thresholds(0.25)["hate"], PACK.thresholds(0.1)["bullying"]
    proposal = propose(examples(True, hate=missed) + examples(False, bullying=wronged), PACK, Profile(), 0.05)
    assert (proposal.now.missed, proposal.now.false_alarms) == (10, 10)
    assert (proposal.best.missed, proposal.best.false_alarms) == (0, 0)
    assert proposal.rates["hate"] == 0.25 and 0 < proposal.rates["bullying"] < 0.1


@settings(max_examples=15)
@given(st.integers(), st.floats(0, 0.5))
def test_the_proposal_does_what_it_says_and_beats_every_preset_within_the_budget(seed, budget):
    rng = random.Random(seed)
    examples = [
        Example(harmful, {name: rng.betavariate(1 + harmful, 2) for name in PACK.manifest.categories})
        for harmful in [True, False] * 20
    ]
    proposal = propose(examples, PACK, Profile(), budget)
    thresholds = {name: PACK.thresholds(rate)[name] for name, rate in proposal.rates.items()}
    wrong = [
        entry.harmful for entry in examples if decide(entry.scores, thresholds, {}).flagged != entry.harmful
    ]
    assert (proposal.best.missed, proposal.best.false_alarms) == (wrong.count(True), wrong.count(False))
    for preset in proposal.presets.values():
        if preset.false_alarms <= budget * 20:
            assert proposal.best.missed <= preset.missed and proposal.best.false_alarms <= budget * 20
    assert "proposed" in "".join(ElementTree.fromstring(plot(proposal)).itertext())
