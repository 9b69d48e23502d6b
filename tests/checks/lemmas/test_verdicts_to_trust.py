"""Passes that would have judged nothing, right runs that must not fail, and claims in a candidate's own terms."""

import gmpy2
import mpmath
import numpy as np
import pytest

from iterfilter_checks import Claim, Instance, Outcome, check_run
from iterfilter_checks.checking.verdict import Verdict, Verdicts, overall
from iterfilter_checks.lemmas import LEMMAS
from iterfilter_checks.model.claim import Sigma
from tests.checks.lemmas.runs import generic, run_filter, violated

HOLDS, ROUNDING, UNMET, UNDECIDED, VIOLATED = Outcome
ON_THE_CANDIDATE = [id for id, lemma in LEMMAS.items() if not lemma.pure]


def gaussian(n, d, f, shift=0.0, dtype="float64"):
    X = np.random.default_rng(0).standard_normal((n, d))
    X[:f, 0] = np.resize([60, -200, 900], f)
    return Instance((X + shift).astype(dtype), range(f))


def filter_in(dtype, instance, update=lambda w, tau, top: (1 - tau / top) * w):
    X, w, steps = instance.X.astype(dtype), np.full(instance.n, 1 / instance.n, dtype), []
    while True:
        mean = w @ X / w.sum()
        values, vectors = np.linalg.eigh((X - mean).T * w @ (X - mean) / w.sum())
        if values[-1] <= 2 * instance.sigma**2 / (1 - 2 * instance.eta):
            return {"mean": mean, "weights": w, "steps": steps}
        tau = ((X - mean) @ vectors[:, -1]) ** 2 * (w > 0)
        w = update(w, tau, tau.max())
        steps.append({"direction": vectors[:, -1], "weights": w})


@pytest.mark.parametrize(("dtype", "n", "shift"), [("float32", 1000, 0), ("float32", 8000, 0), ("float64", 2000, 1e9)])
def test_weights_that_lost_their_mass_are_convicted_where_rounding_is_large(dtype, n, shift):
    instance, claim = gaussian(n, 20, n // 10, shift, dtype), Claim(kind="filter", dtype=dtype)
    right = filter_in(dtype, instance)
    assert check_run(instance, right, claim, only=["inv", "mass", "safety", "stopping-rule"]).ok
    wrong = {"mean": right["mean"], "weights": right["weights"] * 1e-6}
    assert {"inv", "mass"} <= violated(check_run(instance, wrong, claim))


def test_a_leak_of_weight_at_each_step_is_convicted_in_float32():
    instance, claim = gaussian(20_000, 3, 30, dtype="float32"), Claim(kind="literal", dtype="float32")
    assert check_run(instance, filter_in("float32", instance), claim, only=ON_THE_CANDIDATE).ok
    leaking = filter_in("float32", instance, lambda w, tau, top: (1 - tau / top) * w * np.float32(0.995))
    assert "inv" in violated(check_run(instance, leaking, claim, only=["inv"]))


def test_a_run_with_an_undecided_step_is_not_ok():
    instance = Instance(2.0**50 + np.array([0, 1, 2, 3, 1000]), [4])
    verdicts = check_run(instance, {"steps": [{"direction": [1], "weights": [0.2, 0, 0, 0, 0]}]}, only=["inv"])
    assert [verdict.outcome for verdict in verdicts] == [HOLDS, UNDECIDED]
    assert not verdicts.ok
    assert "step 1, c < b" in str(verdicts)
    assert overall([HOLDS, UNDECIDED, UNMET]) is UNDECIDED
    assert overall([UNMET, HOLDS]) is HOLDS


def test_a_right_run_is_ok_where_floats_are_coarse_or_the_bound_is_zero():
    assert check_run(Instance(2.0**52 + np.array([0, 10, 21, 9, 1000]), [4], f=2)).ok
    X = np.full((400, 200), 0.1)
    X[0] = 5
    assert check_run(Instance(X, [0], sigma=0)).ok


@pytest.mark.parametrize(("n", "d"), [(3000, 200), (12, 20_000)])
@pytest.mark.parametrize("f", [0, 2])
def test_the_reference_is_decided_on_data_too_large_for_rationals(n, d, f):
    X = np.random.default_rng(0).standard_normal((n, d))
    X[:f] += 3 * np.sqrt(n / d + 1)  # a direction that no column singles out
    verdicts = check_run(Instance(X, range(f)))
    assert {verdict.id for verdict in verdicts if verdict.outcome is UNDECIDED} <= {"convex-hull", "main-lemma.t1"}
    assert any(verdict.id == "update-rule" for verdict in verdicts) == bool(f)
    assert verdicts.ok


def test_with_sigma_unknown_the_stopping_rule_rests_on_assumption_2():
    understated = Instance([-3, -1, 1, 3, 0, 5, -5, 2], [0], sigma=0.1)
    assert check_run(understated, claim=Claim(sigma="unknown"), only=["stopping-rule"])[0].outcome is UNMET
    assert check_run(understated, {"steps": []}, only=["stopping-rule"])[0].outcome is VIOLATED


def test_a_doubt_about_pure_mathematics_is_none_about_the_run():
    assert Verdicts([Verdict("inv", HOLDS), Verdict("convex-hull", UNDECIDED, pure=True)]).ok
    assert not Verdicts([Verdict("convex-hull", UNDECIDED, pure=True)]).ok


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(
    "update",
    [lambda w, tau, top: w * (top - tau) / top, lambda w, tau, top: w / top * (top - tau)],
    ids=["multiplied first", "divided first"],
)
def test_the_order_of_rounding_in_the_update_raises_no_alarm_and_silences_no_check(dtype, update):
    risen = 0
    for n in range(9, 60, 2):  # the outliers balance, so the point at 0 scores 0 and its weight can round up
        instance = Instance([0, *[-1, 1] * (n // 2 - 2), -37, 37, -700, 700], range(n - 4, n))
        output = filter_in(dtype, instance, update)
        risen += output["weights"].max() > np.dtype(dtype).type(1 / n)
        verdicts = check_run(instance, output, Claim(kind="literal", dtype=dtype), only=ON_THE_CANDIDATE)
        assert all(verdict.outcome.passed for verdict in verdicts), str(verdicts)
    assert risen


def mean_about(anchor):
    return lambda X, w: anchor(X, w) + w @ (X - anchor(X, w)) / w.sum()


MEANS = {
    "product": lambda X, w: w @ X / w.sum(),
    "average": lambda X, w: np.average(X, axis=0, weights=w),
    "about the heaviest row": mean_about(lambda X, w: X[w.argmax()]),
    "about the first living row": mean_about(lambda X, w: X[w > 0][0]),
    "about the plain mean": mean_about(lambda X, w: X.mean(axis=0)),
}


def weighted_mean_with_a_far_row(mean, far, weight):
    X, w = np.random.default_rng(0).standard_normal((40, 3)), np.full(40, 1 / 40)
    X[0], w[0] = far, weight
    return check_run(Instance(X, [0]), {"mean": mean(X, w), "weights": w}, only=["weighted-mean"])[0].outcome


@pytest.mark.parametrize("way", MEANS)
@pytest.mark.parametrize("far", [1e4, 1e10])
@pytest.mark.parametrize("weight", [0, 5e-324, 1e-22])
def test_a_mean_may_be_taken_about_a_far_row_of_little_weight(way, far, weight):
    assert weighted_mean_with_a_far_row(MEANS[way], far, weight) is ROUNDING


def test_a_row_too_far_to_centre_on_excuses_nothing():
    assert weighted_mean_with_a_far_row(MEANS["about the first living row"], 1e17, 1e-40) is VIOLATED
    assert weighted_mean_with_a_far_row(MEANS["product"], 1e17, 1e-40) is ROUNDING
    assert weighted_mean_with_a_far_row(lambda X, w: MEANS["product"](X, w) + 1e-11, 1e17, 1e-40) is VIOLATED


def test_a_weight_that_rises_by_more_than_rounding_is_a_violation():
    steps = [{"direction": [1], "weights": [0.25, 0.25, light, 0]} for light in (1e-30, 1.0001e-30)]
    verdicts = check_run(Instance([0, 1, 2, 50], [3]), {"steps": steps}, only=["weight-box"])
    assert [verdict.outcome for verdict in verdicts] == [HOLDS, HOLDS, VIOLATED]


@pytest.mark.parametrize(
    "setting",
    [
        lambda: gmpy2.context(precision=24, round=gmpy2.RoundDown, emax=100),
        lambda: mpmath.workprec(10),
        lambda: np.errstate(all="raise"),
    ],
    ids=["gmpy2", "mpmath", "numpy"],
)
def test_the_callers_settings_change_no_verdict(setting):
    def judged():
        base = generic()
        instance = Instance(np.vstack([[1e300, 1e-300], base.X[1:]]), base.bad, removed=base.removed)
        return instance.sigma, instance.true_mean.tolist(), str(check_run(instance)), check_run(instance, digits=20).ok

    expected = judged()
    with setting():
        assert judged() == expected
    assert expected[-1]


def theorem(instance, mean, **claim):
    return check_run(instance, mean, Claim(**claim), only=["theorem"])[0].outcome


@pytest.mark.parametrize(("copies", "d"), [(1, 1), (1, 3), (20_000, 3)])
@pytest.mark.parametrize("spread", ["trace", "spectral"])
def test_the_median_holds_at_its_exact_kappa_and_fails_just_below(copies, d, spread):
    # Half of the rows sit at 0.7 or beyond, so the median is there, as far from x̄_S as Cantelli's inequality allows.
    X = np.outer(np.repeat([0.1] * 5 + [0.7] * 5, copies), np.arange(1, d + 1))
    instance, highest = Instance(X, range(7 * copies, 10 * copies)), X[-1]
    assert theorem(instance, highest, kappa="n/(n-2*f)", spread=spread).passed
    assert theorem(instance, np.nextafter(highest, 9), kappa="n/(n-2*f)", spread=spread) is ROUNDING
    assert theorem(instance, highest, kappa="0.9999*n/(n-2*f)", spread=spread) is VIOLATED


def test_kappa_speaks_only_of_exactly_f_bad_rows_and_the_mean_of_the_rest():
    instance, far = Instance([0, 1, 2, 3, 50], [4]), [1e6]
    assert violated(check_run(instance, far, Claim(kappa=1))) == {"theorem", "breakdown"}
    for other in instance.replace(f=2), instance.replace(removed=[9]):
        assert {verdict.outcome for verdict in check_run(other, far, Claim(kappa=1))} == {UNMET}
    assert theorem(instance, far, kappa="1/(n-5*f)") is UNMET
    assert theorem(instance, far, bound="sigma*sqrt(f-2)") is UNMET


def test_a_claim_in_its_own_terms_needs_only_its_own_premises():
    understated, far = Instance([0, 1, 2, 3, 50], [4], sigma=0.1), [1e6]
    assert theorem(understated, far, kappa=1) is VIOLATED
    assert theorem(understated, far, kappa=1, sigma=Sigma.KNOWN) is UNMET
    assert theorem(understated, far, bound="3*sigma") is UNMET
    assert theorem(understated.replace(sigma=None), far, bound="3*sigma", threshold=0.5) is VIOLATED


@pytest.mark.parametrize(
    ("claim", "words"),
    [
        (Claim(), "≤ E = "),
        (Claim(bound="sharp", bound_factor=2), "E♯ = σ√(6η/(1 − 2η)), times 2"),
        (Claim(threshold=9), "√(2η(C + σ²)/(1 − 2η))"),
        (Claim(sigma="unknown"), "as σ is unknown"),
        (Claim(bound="3*sigma"), "μ_g‖ ≤ 3*sigma"),
        (Claim(kappa="f/n", spread="spectral"), "√(κ·‖Σ_S‖), for every set S of n − f rows, with κ = f/n"),
    ],
    ids=repr,
)
def test_the_theorem_is_worded_as_it_is_claimed(claim, words):
    assert words in LEMMAS["theorem"].statement_under(claim)


def test_where_the_bad_rows_stand_changes_no_verdict():
    first = generic()
    order = np.random.default_rng(0).permutation(first.n)
    scattered = first.replace(X=first.X[order], bad=first.is_bad[order], sigma=1.01 * first.sigma)
    for a, b in zip(check_run(first.with_sigma(scattered.sigma)), check_run(scattered), strict=True):
        assert (a.id, a.outcome.passed) == (b.id, b.outcome.passed)
        if a.id != "convex-hull":
            assert a.lhs == pytest.approx(b.lhs, abs=1e-9)


def test_rows_that_are_not_finite_leave_only_the_mean_to_judge():
    instance = Instance([0, 1, 2, 3, np.nan], [4], non_finite=True)
    for verdicts in check_run(instance), check_run(instance, run_filter(Instance([0, 1, 2, 3, 50], [4]))):
        assert [(verdict.id, verdict.outcome) for verdict in verdicts] == [("theorem", HOLDS), ("breakdown", HOLDS)]


def test_a_far_row_of_subnormal_weight_does_not_convict_the_mean():
    X, w = np.array([[0], [0], [0], [1e156]]), np.array([0.07, 0.07, 0.07, 5e-320])
    instance, mean = Instance(X, bad=[3], sigma=1), w / w.sum() @ X
    assert check_run(instance, {"mean": mean, "weights": w}, only=["weighted-mean"]).ok
    assert check_run(instance, {"mean": 1.01 * mean, "weights": w}, only=["weighted-mean"]).violations
