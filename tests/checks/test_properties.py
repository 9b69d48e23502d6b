"""Every claim, on every iteration of the reference's runs against the adversaries."""

from collections import Counter
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

import iterfilter
from iterfilter_checks import Claim, Instance, Outcome, check_run
from iterfilter_checks.adversaries import strategies
from iterfilter_checks.lemmas import LEMMAS
from iterfilter_checks.numerics.arrays import dot
from iterfilter_checks.numerics.cloud import Tier
from iterfilter_checks.numerics.hull import MAX_POINTS
from iterfilter_checks.numerics.interval import rational
from tests.seeded import cases

ANY = strategies.instances(extreme=True)
SMALL = strategies.instances(Claim(max_n=24, max_d=4), extreme=True)


def fingerprint(instance):
    return hash((instance.X.tobytes(), instance.d, instance.bad.tobytes(), instance.f, instance.sigma))


class Tally:
    """For each check, the distinct instances on which its premises were met and it held, or it was left undecided."""

    def __init__(self):
        self.cases, self.held, self.undecided, self.seen = 0, Counter(), Counter(), set()

    def is_new(self, instance):
        """Hypothesis often repeats an instance, by changing a choice that has no effect on it."""
        return fingerprint(instance) not in self.seen

    def add(self, instance, verdicts):
        assert not verdicts.violations, str(verdicts)
        if not self.is_new(instance):
            return
        self.seen.add(fingerprint(instance))  # only now, so that a failure fails again when it is replayed
        self.cases += 1
        self.held.update({verdict.id for verdict in verdicts if verdict.outcome.passed})
        undecided = {verdict.id for verdict in verdicts if verdict.outcome is Outcome.UNDECIDED}
        assert "convex-hull" not in undecided or instance.n > MAX_POINTS  # its stated limit
        self.undecided.update(undecided - {"convex-hull"})

    def require(self, ids, share):
        print(f"{self.cases} distinct instances; held: {dict(self.held)}; undecided: {dict(self.undecided)}")
        barely = {id: self.held[id] for id in ids if self.held[id] < share * self.cases}
        assert not barely, f"barely exercised in {self.cases} cases: {barely}"
        doubtful = {id: k for id, k in self.undecided.items() if k > 0.2 * self.held[id]}
        assert not doubtful, f"too often undecided: {doubtful}"


def test_every_claim_holds_on_every_iteration():
    tally = Tally()

    @cases(2600)
    @given(ANY)
    def run(instance):
        if tally.is_new(instance):
            verdicts = check_run(instance)
            strategies.steer(verdicts)
            tally.add(instance, verdicts)

    run()
    assert tally.cases > 800
    tally.require(LEMMAS, share=0.02)


def test_every_claim_holds_on_arbitrary_floats():
    tally = Tally()

    @cases(400)
    @given(strategies.dense_instances())
    def run(instance):
        tally.add(instance, check_run(instance))

    run()
    tally.require(["theorem", "inv", "main-lemma", "safety", "score-dominance"], share=0.05)


@pytest.mark.parametrize("claim", [Claim(sigma="unknown"), Claim(threshold_factor=3)], ids=repr)
def test_every_claim_holds_under_the_other_stopping_rules(claim):
    tally = Tally()

    @cases(300)
    @given(strategies.instances(Claim(max_n=60, max_d=20), extreme=True))
    def run(instance):
        verdicts = check_run(instance, claim=claim)
        strategies.steer(verdict for verdict in verdicts if verdict.id == "theorem")
        tally.add(instance, verdicts)

    run()
    tally.require(["theorem", "inv", "mass", "stopping-rule", "iteration-bound", "update-rule"], share=0.1)


def test_the_main_lemma_holds_for_arbitrary_weights():
    tally = Tally()

    @cases(700)
    @given(
        strategies.instances(Claim(max_n=500), extreme=True), st.floats(0, 1), st.data()
    )  # as far as convex-hull goes
    def run(instance, share, data):
        gamma = data.draw(st.sampled_from([instance.eta, 2 * instance.eta, share * (1 - instance.eta)]))
        verdicts = check_run(instance, {"weights": data.draw(strategies.weights_in_k(instance, gamma))})
        strategies.steer(verdicts)
        tally.add(instance, verdicts)

    run()
    tally.require(["main-lemma", "main-lemma.k-gamma", "main-lemma.t1", "main-lemma.t2", "convex-hull"], share=0.3)


def test_every_claim_holds_in_mpmath():
    tally = Tally()

    @cases(100)
    @given(SMALL)
    def run(instance):
        tally.add(instance, check_run(instance, digits=40))

    run()
    tally.require(["theorem", "update-rule", "score-identity", "weighted-mean"], share=0.1)


@cases(500)
@given(st.one_of(SMALL, strategies.dense_instances()))
def test_the_radius_covers_the_exact_error(instance):
    result = iterfilter.robust_mean(instance.X, Fraction(instance.f, instance.n), instance.sigma)
    error = instance.originals.at(Tier.EXACT).mean_minus(result.mean)
    assert dot(error, error) <= rational(result.radius) ** 2


def test_the_tally_rejects_a_claim_that_was_barely_exercised():
    tally = Tally()
    instance = Instance([0, 1, 2])  # no step is taken
    for _ in range(2):
        tally.add(instance, check_run(instance))
    assert tally.cases == 1
    with pytest.raises(AssertionError, match=r"barely exercised.*safety"):
        tally.require(["theorem", "safety"], share=0.02)
