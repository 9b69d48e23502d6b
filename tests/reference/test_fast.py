"""The fast method: its two helpers keep their contracts, and every step keeps INV."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from iterfilter import AssumptionViolated, fast, robust_mean, steps
from iterfilter_checks import Claim, Instance, check_run
from iterfilter_checks.adversaries import strategies
from tests.benchmarks.speed import HEAVY_TAILS, corrupted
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


@pytest.mark.parametrize("outliers", HEAVY_TAILS)
@pytest.mark.parametrize(("n", "d", "offset"), [(10_000, 4, 1e9), (400, 160, 0), (160, 400, 1e9)])
def test_heavy_tails_take_few_steps(n, d, offset, outliers):
    X, sigma, _, bad = corrupted(n, d, outliers, offset)
    instance = Instance(X, bad, sigma=sigma)
    output = recorded(instance)
    assert len(output["steps"]) <= 15
    assert not check_run(instance, output, FILTER).violations
    unknown = without_sigma(instance)
    assert unknown.iterations <= 15
    assert not check_run(instance, unknown, Claim(sigma="unknown")).violations


def test_a_step_about_the_median_by_hand():
    (step,) = steps([-1, 0, 0, 1, 2, 0, -2, 0, 10, 1e300], 0.2, 1.2, method="fast")  # 2C = 9.6, so t = 10²
    assert 10 * step.weights == pytest.approx([0.99, 1, 1, 0.99, 0.96, 1, 0.96, 1, 0, 0])


def test_a_step_about_the_mean_by_hand():
    X = [-12, -10, 10, 12] + [0] * 36  # λ = 12.2 is below 2C, and the budget is 0.2λ + 0.8C = 10.44
    assert 40 * next(steps(X, 0.1, 2, method="fast")).weights[:4] == pytest.approx([0, 1 - 100 / 144, 1 - 100 / 144, 0])
    X = [-15, -10, 10, 15] + [0] * 36  # now λ = 16.25 and the budget is 11.25; with σ = 1.82 it is 9.87
    assert next(steps(X, 0.1, 2, method="fast")).weights[1] > 0
    assert next(steps(X, 0.1, 1.82, method="fast")).weights[1] == 0


def test_mpmath_takes_the_same_steps():
    X, sigma, _, _ = corrupted(60, 3, "Cauchy")
    for known in sigma, None:
        rough, fine = (robust_mean(X, 0.1, known, method="fast", digits=digits) for digits in (None, 40))
        assert rough.iterations == fine.iterations > 1
        assert rough.weights == pytest.approx(fine.weights.astype(float), abs=1e-13)


def test_with_sigma_unknown_the_steps_are_the_stages_that_lead_to_the_result():
    X = corrupted(500, 3, "lognormal")[0]
    stages = list(steps(X, 0.1, method="fast"))
    assert len(stages) > 1
    assert all(4 * stage.after.top_eigenvalue <= 3 * stage.before.top_eigenvalue for stage in stages)
    assert np.array_equal(stages[-1].weights, robust_mean(X, 0.1, method="fast").weights)


def test_a_sigma_that_is_too_small_is_refuted():
    with pytest.raises(AssumptionViolated):
        robust_mean(np.arange(100), 0.1, 1, method="fast")


def test_bad_rows_where_the_arithmetic_looks_for_an_origin_do_no_harm():
    X, sigma, _, _ = corrupted(161, 400, "1 cluster")
    X = X[np.linalg.norm(X, axis=1) < 30]
    bad = [0, len(X) // 2, len(X) - 1]
    X[bad] = 1e15
    instance = Instance(X, bad, sigma=sigma)
    assert not check_run(instance, recorded(instance), FILTER).violations
