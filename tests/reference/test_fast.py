"""The fast method: its two helpers keep their contracts, and every step keeps INV."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from iterfilter import fast, robust_mean
from iterfilter_checks import Claim, check_run
from iterfilter_checks.adversaries import strategies
from tests.reference.test_hard_inputs import INSTANCES
from tests.seeded import cases

FILTER = Claim(kind="filter", bound="sharp")
ANY_INSTANCE = st.one_of(strategies.instances(Claim(max_n=120, max_d=12), extreme=True), strategies.dense_instances())


def recorded(instance, **options):
    taken = []
    eta = Fraction(instance.f, instance.n)
    result = robust_mean(instance.X, eta, instance.sigma, method="fast", on_step=taken.append, **options)
    return {"mean": result.mean, "weights": result.weights, "steps": taken}


def without_sigma(instance):
    return robust_mean(instance.X, Fraction(instance.f, instance.n), method="fast")


@cases(200)
@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 60)), min_size=1, max_size=30), st.integers(0, 99))
def test_the_helpers_keep_their_contracts(pairs, percent):
    w, tau = np.array([(Fraction(a), Fraction(b)) for a, b in [*pairs, (1, 7)]]).T
    m = fast.median(tau)
    assert 2 * min(sum(tau >= m), sum(tau <= m)) >= len(tau)
    budget = w @ tau * Fraction(percent, 100)
    assert fast.cap(w, tau, budget) == min(t for t in tau[w > 0] if w @ np.minimum(tau, t) > budget)


def test_every_step_keeps_inv():
    judged = []

    @cases(300)
    @given(ANY_INSTANCE)
    def run(instance):
        output = recorded(instance)
        verdicts = check_run(instance, output, FILTER)
        assert not verdicts.violations, str(verdicts)
        for step in output["steps"]:
            lost = [Fraction(1 / instance.n) - Fraction(w) for w in step.weights]
            bad = sum(lost[i] for i in instance.bad)
            assert sum(lost) - bad <= bad + Fraction(1, 10**14)
            judged.append(step)

    run()
    assert len(judged) > 100


@cases(300)
@given(ANY_INSTANCE)
def test_with_sigma_unknown_it_meets_the_lecture_methods_bound(instance):
    verdicts = check_run(instance, without_sigma(instance), Claim(sigma="unknown"))
    assert not verdicts.violations, str(verdicts)


@pytest.mark.parametrize("name", INSTANCES)
def test_hard_inputs(name):
    instance = INSTANCES[name]
    with np.errstate(all="raise"):
        known, unknown = recorded(instance), without_sigma(instance)
    for output, claim in (known, FILTER), (unknown, Claim(sigma="unknown")):
        verdicts = check_run(instance, output, claim)
        assert not verdicts.violations, str(verdicts)
