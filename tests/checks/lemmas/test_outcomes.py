"""The edges between the five outcomes."""

import math
import pickle
from fractions import Fraction

import numpy as np
import pytest
from gmpy2 import mpq

import iterfilter
from iterfilter_checks import Claim, Instance, Outcome, check_run
from iterfilter_checks.assessment.check_run import PREMISES
from iterfilter_checks.checking.comparison import Comparison, Tolerance
from iterfilter_checks.numerics.interval import Interval, to_float
from tests.checks.lemmas.runs import generic, run_filter, violated

HOLDS, ROUNDING, UNMET, UNDECIDED, VIOLATED = Outcome
U = 2.0**-53


def outcomes(instance, output, id, claim=None, **options):
    return [verdict.outcome for verdict in check_run(instance, output, claim, only=[id], **options)]


def settled(left, relation, right, label="", squared=False, allowance=None, scale=0, patient=False):
    return Comparison(left, relation, right, label, squared, lambda: Tolerance(scale, allowance)).settled(patient)


def between(lo, hi):
    return Interval(mpq(lo), mpq(hi))


@pytest.mark.parametrize(
    ("left", "relation", "right", "options", "expected"),
    [
        (1, "≤", 1, {}, HOLDS),
        (1, "<", 1, {}, VIOLATED),
        (1, "<", 2, {}, HOLDS),
        (2, "<", 1, {}, VIOLATED),
        (2, "≤", 1, {}, VIOLATED),
        (between(1, 2), "<", between(2, 3), {}, UNDECIDED),
        (between(1, 2), "≤", between(2, 3), {}, HOLDS),
        (between(2, 3), "≤", between(1, 2), {}, UNDECIDED),
        (1, "=", 1, {}, HOLDS),
        (1, "=", 2, {"scale": 10**9}, VIOLATED),
        (2, "=", 1, {"scale": 10**9}, VIOLATED),
        (between(1, 2), "=", 1, {"scale": 10**6}, ROUNDING),
        (between(1, 2), "=", 2, {"scale": 10**6 - 1}, UNDECIDED),
        (2, "=", between(1, 2), {"scale": 2 * 10**6}, ROUNDING),
        (1, "=", between(1, 2), {}, UNDECIDED),
        (between(1, 2), "=", between(1, 2), {}, UNDECIDED),
        (between(1, 3), "≤", 2, {"scale": 2 * 10**6}, ROUNDING),
        (between(1, 3), "≤", 2, {"scale": 10**6}, UNDECIDED),
        (between(7, 8), "=", between(7, 9), {"scale": 3 * 10**6}, ROUNDING),
        (between(1, 1 + mpq(1, 10**9)), "=", 1, {}, UNDECIDED),
        (2, "=", between(2, 3), {}, UNDECIDED),
        (2, "=", between(1, 2), {}, UNDECIDED),
        (between(1, 2), "=", 2, {}, UNDECIDED),
        (between(1, 2), "=", 1, {}, UNDECIDED),
        (5, "≤", 3, {"allowance": 2, "scale": 200}, ROUNDING),
        (5, "≤", 3, {"allowance": 2, "scale": 199}, UNDECIDED),
        (5, "≤", 3, {"allowance": 9, "scale": 200}, ROUNDING),
        (6, "≤", 3, {"allowance": 2, "scale": 10**9}, VIOLATED),
        (between(4, 6), "≤", 3, {"allowance": 2, "scale": 10**9}, UNDECIDED),
        (64, "≤", 25, {"allowance": 3, "scale": 10**9, "squared": True}, ROUNDING),
        (65, "≤", 25, {"allowance": 3, "scale": 10**9, "squared": True}, VIOLATED),
    ],
)
def test_what_a_comparison_settles(left, relation, right, options, expected):
    assert settled(left, relation, right, **options).outcome is expected


@pytest.mark.parametrize(
    ("left", "relation", "right", "squared", "expected"),
    [
        (between(1, 2), "=", 1, False, UNDECIDED),
        (between(0, 2), "≤", mpq(1, 2), True, UNDECIDED),
        (between(0, 2), "≤", 1, False, ROUNDING),
        (between(0, 2), "≤", 0, True, ROUNDING),
        (between(0, 2), "≤", between(-1, 1), True, ROUNDING),
        (2, "≤", 1, True, ROUNDING),
    ],
)
def test_what_waits_for_a_sharper_measurement(left, relation, right, squared, expected):
    options = {"squared": squared, "allowance": None if relation == "=" else 9, "scale": 10**9}
    assert settled(left, relation, right, patient=True, **options).outcome is expected
    assert settled(left, relation, right, **options).outcome is ROUNDING


def test_a_comparison_in_words_and_as_a_ratio():
    assert str(settled(mpq(1, 3), "<", 1, "a < b")) == "a < b:  0.3333 < 1"
    assert str(settled(1 + mpq(1, 10**6), "≤", 1)) == "1.000001 ≰ 1"
    for digits in 7, 10, 17:
        left = mpq(1, 3) + mpq(1, 10 ** (min(digits, 15) - 1))
        assert str(settled(left, "≤", mpq(1, 3))) == f"{float(left):.{digits}g} ≰ {1 / 3:.{digits}g}"
    assert str(settled(mpq(2, 3), "≤", mpq(1, 3))) == "0.6667 ≰ 0.3333"
    assert str(settled(mpq(31, 3), "≤", mpq(28, 3))) == "10.33 ≰ 9.333"
    assert str(settled(1, "≤", 1 - mpq(1, 10**6), allowance=1, scale=100)) == "1 ≤ 1 + 1 for rounding"
    assert str(settled(9, "≤", 0, allowance=mpq(1, 2))) == "9 ≰ 0 + 0.5 for rounding"
    assert str(settled(9, "≤", 0, allowance=mpq(1, 10**6))) == "9 ≰ 0"
    assert str(settled(1, "=", 1 + mpq(1, 10**6))) == "1 ≠ 1.000001"
    assert settled(1, "≤", -1).ratio is None
    assert str(settled(mpq(1, 3), "<", mpq(1, 3))) == "0.3333 ≮ 0.3333"
    assert str(settled(1, "≤", 0, allowance=mpq(10, 3), scale=10**4)) == "1 ≤ 0 + 3.3 for rounding"
    assert str(settled(10**4, "≤", 0, allowance=1)) == "1e+04 ≰ 0 + 1 for rounding"
    assert str(settled(10**4 + 1, "≤", 0, allowance=1)) == "1e+04 ≰ 0"
    ratios = [settled(*sides).ratio for sides in [(1, "≤", 4), (1, "≤", 4, "", True), (-1, "≤", 1), (1, "≤", 0)]]
    assert ratios == [0.25, 0.5, 0, None]


def test_the_main_lemma_is_confirmed_exactly_where_it_is_an_equality():
    instance = Instance([[0, 0]] * 9 + [[9, 12]], [9], removed=[[-6, -8]], variance=9)
    (verdict,) = check_run(instance, {"steps": []}, only=["main-lemma"])
    assert (verdict.outcome, verdict.margin, verdict.exact) == (HOLDS, pytest.approx(0, abs=1e-12), True)
    nearly = Instance(instance.X, [9], removed=instance.removed, variance=9 - Fraction(1, 10**40))
    assert outcomes(nearly, {"steps": []}, "main-lemma") == [UNMET]
    assert outcomes(nearly, {"steps": []}, "main-lemma", ignoring=["assumption-2"]) == [VIOLATED]


def test_the_theorem_at_its_bound():
    instance = Instance([0.0] * 7 + [50] * 3, [7, 8, 9], sigma=1)  # E = 3
    assert outcomes(instance, [3], "theorem") == [HOLDS]
    assert outcomes(instance, [math.nextafter(3, 4)], "theorem") == [VIOLATED]  # outliers never enter the allowance
    shifted = Instance(instance.X + 1000, instance.bad, sigma=1)
    assert outcomes(shifted, [1003 + 27 * U * 1000], "theorem") == [ROUNDING]
    assert outcomes(shifted, [1003 + 30 * U * 1000], "theorem") == [VIOLATED]
    assert outcomes(shifted, [1003.001], "theorem", Claim(dtype="float32")) == [ROUNDING]


def test_the_sharp_bound_is_attained_at_one_quarter():
    instance, sharp = Instance([0, 0, 0, 8], [3], removed=[-4], variance=3), Claim(bound="sharp")  # λ = C* = 12
    for id in "theorem", "main-lemma.sharp":
        (verdict,) = check_run(instance, {"mean": [2], "steps": []}, sharp, only=[id])
        assert (verdict.outcome, verdict.lhs, verdict.rhs) == (HOLDS, 3, 3)
    assert outcomes(instance, [2 + 2.9 * U**0.5], "theorem", sharp) == [ROUNDING]
    assert outcomes(instance, [2 + 3.1 * U**0.5], "theorem", sharp) == [VIOLATED]


def test_an_allowance_that_would_pass_anything_passes_nothing():
    instance = Instance(1e16 + np.array([0, 2, 4, 6, 1e3]), [4])
    verdicts = check_run(instance, [1e16 + 12])
    assert [verdict.outcome for verdict in verdicts] == [UNDECIDED, HOLDS]
    assert not verdicts.ok


def test_a_step_that_rounding_makes_unsafe_holds_within_rounding():
    instance = Instance([1.2e8, 1.1e8] + [-1, 1] * 7, [0, 1], sigma=1)
    before = np.array([0, 1.6e-14] + [1] * 14) / 16
    after = np.array([0, 0] + [1 - 16 * U] * 14) / 16
    steps = [{"direction": [1], "weights": w} for w in (before, after)]
    assert outcomes(instance, {"steps": steps}, "safety") == [HOLDS, ROUNDING]


def test_the_update_is_checked_on_light_points_until_they_underflow():
    instance = Instance([0, 1, 2, 3, 1e3], [4], f=2)
    for tiny, expected in (1e-20, VIOLATED), (4.46e-308, UNDECIDED), (4.44e-308, UNMET):
        before = np.array([0.2, 0.2, tiny, 0.2, 0])
        after = (1 - ((instance.X[:, 0] - 4 / 3) * 3 / 5) ** 2).clip(0) * before * (before > tiny)
        steps = [{"direction": [1], "weights": w} for w in (before, after, after)]
        assert outcomes(instance, {"steps": steps}, "update-rule", Claim(kind="literal"))[1] is expected
        assert outcomes(instance, {"steps": steps}, "progress")[2] is (UNMET if expected is UNMET else VIOLATED)


def test_the_allowance_on_a_step_does_not_depend_on_the_unit():
    def allowed(scale):
        instance = Instance(np.array([0, 1, 2, 50]) * scale, [3])
        return to_float(check_run(instance, only=["update-rule"])[0].comparisons[0].allowed)

    assert allowed(2.0**-40) == pytest.approx(allowed(1), rel=1e-9, abs=0)


def test_a_meaningless_step_buys_no_allowance():
    half = {"steps": [{"direction": [1, 0], "weights": np.array([0, 0, 1, 1]) / 4}]}  # τ_max = 0
    for clean in [[0, 0], [0, 1], [0, 2]], [[0, 0]] * 3:
        assert outcomes(Instance([*clean, [0, 50]], [3]), half, "inv") == [HOLDS, VIOLATED]
    # With σ = 0 away from the origin, rounding alone can make a right filter step.
    assert outcomes(Instance([[0, 0.1]] * 3 + [[0, 50]], [3], sigma=0), half, "inv") == [HOLDS, UNDECIDED]


def test_clean_data_is_judged_exactly():
    verdicts = check_run(Instance([[0, 1], [1, 0], [3, 3]]), digits=20)  # δ = 0
    assert {verdict.outcome for verdict in verdicts if "main-lemma" in verdict.id} == {HOLDS}


def test_a_step_that_raises_a_weight_is_judged_only_by_the_box():
    instance = Instance([0, 1, 2, 50], [3])
    for last, expected in ([4, 4, 3, 0], UNMET), ([4, 4, 2, -1], UNMET), ([4, 4, 2, 0], HOLDS):
        steps = [{"direction": [1], "weights": np.array(w) / 16} for w in ([4, 4, 2, 1], last)]
        assert outcomes(instance, {"steps": steps}, "safety")[1] is expected
        assert outcomes(instance, {"steps": steps}, "weight-box")[2] is (HOLDS if expected is HOLDS else VIOLATED)


def test_a_tiny_weight_is_not_zero():
    instance = Instance([0, 1, 1e300], [2])
    output = {"mean": [0.5], "weights": [0.25, 0.25, 4e-17]}
    assert violated(check_run(instance, output, Claim(kind="filter"))) == {"weighted-mean", "stopping-rule"}


def test_each_allowance_has_its_documented_size():
    instance = generic()
    n, d, X, sigma = instance.n, instance.d, instance.X, instance.sigma
    output = run_filter(instance)
    w, first = output["weights"], output["steps"][0]
    A = (2 * n + 8) * U * np.linalg.norm(abs(X[3:]).max(axis=0))

    def on_mean(w):
        return A + (2 * n + 8) * U * w @ np.linalg.norm(X, axis=1) / w.sum()

    def on_update(w, v):
        reach = np.linalg.norm(X[w > 0], axis=1).max() / abs((X - w @ X / w.sum()) @ v / 3)[w > 0].max()
        return 4 * (2 * (2 * n + 2 * d + 8) * U * reach + 2 * U)

    def allowed(output, id, position=0, claim=None):
        verdict = check_run(instance, output, claim or Claim(kind="literal"), only=[id])[position]
        return pytest.approx(to_float(verdict.comparisons[0].allowed), rel=1e-6, abs=0)

    uniform, tolerance = np.full(n, 1 / n), math.sqrt(U) + d * (2 * n + 2 * d + 8) * U
    root_C, lam = sigma * math.sqrt(30 / 13), np.linalg.eigvalsh(np.cov(X.T, bias=True))[-1]
    assert allowed(output | {"mean": [99, 99]}, "theorem") == A
    assert allowed(output | {"mean": [999, 999]}, "breakdown") == A
    assert allowed(output, "weighted-mean") == on_mean(w) + (2 * n + 8) * U * np.linalg.norm(X, axis=1).max()
    assert allowed(output, "update-rule") == on_update(uniform, first["direction"]) + 4 * (n + d) * U * math.sqrt(n)
    assert allowed(output, "score-identity") == lam * tolerance
    assert allowed({"steps": []}, "stopping-rule") == root_C * tolerance + on_mean(uniform)
    assert allowed(output | {"weights": w / 2}, "final-weights") == 22 * U / n
    assert allowed({"weights": uniform * 2}, "weight-box") == 22 * U / n

    halved = {"steps": [first, {"direction": [0, 3], "weights": first["weights"] / 2}]}
    reach = A / ((2 * n + 8) * U) / root_C + 1 + math.sqrt(d)

    def on_inv(w):
        return 4 * (2 * n + 2 * d + 8) * U * reach * (1 - w.sum()) + (8 * instance.f + 8) * U

    assert allowed(halved, "safety", 1) == on_update(first["weights"], np.array([0, 3]))
    assert allowed(halved, "inv", 2) == on_inv(first["weights"] / 2)
    assert allowed({"weights": uniform / 2}, "mass") == on_inv(uniform / 2) + n * U


def test_a_declared_tolerance_admits_a_rough_eigenvector_and_no_rougher():
    instance = Instance([[0, 0]] * 8 + [[10, 0]], [8])
    output = run_filter(instance, direction=[3, 1])  # 9/10 of the variance
    assert outcomes(instance, output, "score-identity", Claim(kind="literal", eigen_tolerance=0.101)) == [HOLDS]
    assert outcomes(instance, output, "score-identity", Claim(kind="literal", eigen_tolerance=0.099)) == [VIOLATED]


def test_far_from_the_origin_the_rounding_of_the_mean_tilts_the_eigenvector():
    instance = Instance(2.0**40 + np.array([[0, 0]] * 7 + [[8, 0]]), [7], sigma=1)
    step = {"direction": [0, 1], "weights": np.zeros(8)}
    (verdict,) = check_run(instance, {"steps": [step]}, Claim(kind="literal"), only=["score-identity"])
    on_mean = 2 * 24 * U * 2**40.5
    assert to_float(verdict.comparisons[0].allowed) == pytest.approx(7 * math.sqrt(U) + on_mean**2, rel=1e-6)


def test_any_vector_of_a_tied_eigenspace_is_literal():
    instance = Instance([[0, 0]] * 8 + [[9, 0], [-9, 0], [0, 9], [0, -9]], range(8, 12))
    assert check_run(
        instance,
        run_filter(instance, direction=[2, -1], most_steps=1),
        Claim(kind="literal"),
        only=["score-identity", "update-rule"],
    ).ok


def test_sound_is_not_literal():
    instance = generic()
    first = run_filter(instance, direction=[1, 0], most_steps=1)
    assert violated(check_run(instance, first)) == {"stopping-rule"}
    assert violated(check_run(instance, first, Claim(kind="literal"))) == {"stopping-rule", "score-identity"}


def test_an_estimator_is_not_held_to_the_filters_invariants():
    instance = generic()
    output = run_filter(instance)
    renormalised = {"mean": output["mean"], "weights": output["weights"] / output["weights"].sum()}
    assert check_run(instance, renormalised).ok
    assert violated(check_run(instance, renormalised, Claim(kind="filter"))) == {"weight-box"}


def test_with_sigma_unknown_inv_is_demanded_only_up_to_the_stop():
    instance = generic()
    output = run_filter(instance, threshold=0.5, most_steps=5)
    assert outcomes(instance, output, "inv") == [HOLDS] * 4 + [VIOLATED] * 2
    assert outcomes(instance, output, "inv", Claim(sigma="unknown")) == [HOLDS] * 4 + [UNMET] * 2
    assert outcomes(instance, output, "loop-condition", Claim(sigma="unknown", kind="literal")) == [UNMET] * 5
    earlier = output | {"weights": output["steps"][2]["weights"]}
    assert outcomes(instance, earlier, "mass", Claim(sigma="unknown"))[-3:] == [UNMET, UNMET, HOLDS]
    assert outcomes(instance, earlier, "final-weights", Claim(sigma="unknown")) == [HOLDS]
    for step in output["steps"][:-1]:
        assert outcomes(instance, output | {"weights": step["weights"]}, "final-weights") == [VIOLATED]
    assert outcomes(instance, output, "mass", Claim(sigma="unknown"))[-1] is VIOLATED


def test_a_threshold_below_the_critical_one_promises_nothing():
    instance = generic()
    output = run_filter(instance, threshold=0.5)
    low = Claim(threshold=0.5)
    assert set(outcomes(instance, output, "theorem", low) + outcomes(instance, output, "inv", low)) == {UNMET}
    assert outcomes(instance, output, "mass", low)[:5] == [HOLDS] * 4 + [UNMET]
    assert outcomes(instance, output, "iteration-bound", low) == [UNMET]


@pytest.mark.parametrize(
    ("w", "id", "expected"),
    [
        ([1, 1, 1, 0], "convex-hull", HOLDS),
        ([1, 0.75, 0.5, 0.75], "convex-hull", HOLDS),
        ([1, 1, 0.99, 0], "convex-hull", UNMET),
        ([1, 1, 1, -0.01], "main-lemma", UNMET),
        ([1, 1, 1, -0.01], "weight-box", VIOLATED),
        ([1, 1, 1, 1 + 10 * U], "weight-box", ROUNDING),
        ([1, 1, 1, 1 + 12 * U], "weight-box", VIOLATED),
        ([0, 0, 0, 1], "main-lemma", UNMET),
        ([0, 0, 1e-300, 1], "main-lemma", HOLDS),
        ([0, 0, 0, 0], "stopping-rule", UNMET),
        ([0, 0, 0, 0], "mass", VIOLATED),
        ([1, 1, 1, -0.01], "weighted-mean", UNMET),
        ([0.5, 0, 0, 0], "main-lemma.k-gamma", UNMET),
        ([1, 0, 0, 0], "main-lemma.k-gamma", UNMET),
        ([1, 0.01, 0, 0], "main-lemma.k-gamma", HOLDS),
        ([1, 1, 0, 0], "inv", HOLDS),
        ([1, 1, 0, 0], "mass", HOLDS),
        ([1, 1, 0, 0], "obs3.removed", HOLDS),
        ([1, 0.99, 0, 0], "obs3.removed", UNMET),
    ],
)
def test_premises_at_their_edges(w, id, expected):
    instance = Instance([0, 1, 2, 50], [3])
    assert outcomes(instance, {"mean": [0], "weights": np.array(w) / 4}, id, Claim(kind="filter")) == [expected]


def test_premises_about_the_step_at_their_edges():
    def first(X, id, bad, **options):
        instance = Instance(X, bad, **options)
        step = {"direction": np.eye(instance.d)[0], "weights": np.zeros(instance.n)}
        return outcomes(instance, {"steps": [step]}, id)[0]

    assert first([[0, 0], [0, 1], [0, 9]], "progress", [2]) is UNMET  # τ_max = 0
    assert first([-3] * 4 + [3] * 4 + [0, 10], "safety", [9]) is UNMET  # the scores tie
    spike = [0] * 3 + [8]  # λ = 12
    assert first(spike, "score-dominance", [3], variance=3) is UNMET
    assert first(spike, "score-dominance", [3], variance=2.99) is HOLDS
    assert first(spike, "safe-output", [3], variance=3) is HOLDS
    assert first(spike, "safe-output", [3], variance=2.99) is UNMET
    spike = [0] * 19 + [20]  # λ = 19, and (1 − 2η)² − 8η = 0.41
    assert first(spike, "second-lemma.closes", [19], variance=Fraction(779, 400)) is UNMET
    assert first(spike, "second-lemma.closes", [19], variance=1.947) is HOLDS
    assert first([0] * 10 + [1e9], "second-lemma.closes", [10], sigma=1) is UNMET  # η = 0.091
    assert first([0] * 4 + [5], "second-lemma.enough", [4]) is UNMET  # A + B = 2, half of the score
    assert first([0] * 5 + [6], "second-lemma.enough", [5]) is HOLDS
    assert first([0] * 4 + [50], "second-lemma.enough", [4]) is UNMET
    assert first([0, 0, 1e-9], "progress", [2]) is HOLDS


def test_large_variance_is_measured_per_unit_of_mass():
    instance = Instance([0] * 7 + [9], [7], variance=1.2)  # C* = 3.2, and at these weights λ = 3.4
    steps = [{"direction": [1], "weights": np.array([1] * 7 + [0.32]) / 8}] * 2
    assert outcomes(instance, {"steps": steps}, "score-dominance") == [HOLDS, HOLDS]


def test_only_the_lectures_premises_can_be_ignored():
    assert set(PREMISES) == {
        *("assumption-2", "threshold", "inv", "inv-or-run", "before-stop", "known-sigma", "small-variance"),
        *("large-variance", "bad-score-larger", "half-of-score", "lecture-constants"),
        *("quarter", "stopped", "stopped-for-s"),
    }


def test_the_hull_is_built_from_large_subsets():
    instance = Instance(np.arange(8), f=2)
    (verdict,) = check_run(
        instance, {"weights": np.array([1, 0.5, 0.25, 1, 0.75, 0.5, 1, 1]) / 8}, only=["convex-hull"]
    )
    assert [(*map(to_float, part.sides),) for part in verdict.comparisons] == [(6, 6), (0, 0), (0, 0.25), (1, 1)]
    just_short = {"weights": [1e-30, 0.125] + [0.125] * 6}  # the first missing part is 1 to any float
    assert outcomes(instance, just_short, "convex-hull") == [HOLDS]
    assert outcomes(Instance(np.arange(500)), {"steps": []}, "convex-hull") == [HOLDS]
    assert outcomes(Instance(np.arange(501)), {"steps": []}, "convex-hull") == [UNDECIDED]


def test_a_large_run_is_judged_with_rounding_bounds():
    instance = generic(n=31_000)
    instance = instance.replace(X=np.where(instance.is_bad[:, None], 100 * instance.X, instance.X))
    verdicts = check_run(instance)
    assert verdicts.ok
    assert not any(verdict.exact for verdict in verdicts)
    assert {verdict.id for verdict in verdicts if verdict.outcome is UNDECIDED} == {"convex-hull"}
    (verdict,) = check_run(instance, [0, 0], only=["theorem"])
    assert (verdict.outcome, verdict.exact) == (VIOLATED, False)


def test_an_output_in_mpmath_is_held_to_its_own_precision():
    instance = generic()
    result = iterfilter.robust_mean(instance.X, instance.eta, instance.sigma, digits=50)
    assert check_run(instance, result).ok
    rounded = {"mean": result.mean.astype(float), "weights": result.weights}
    assert violated(check_run(instance, rounded)) == {"weighted-mean"}
    assert check_run(instance, run_filter(instance), Claim(kind="literal"), digits=50).ok
    assert check_run(instance, digits=50).ok


def test_verdicts_are_plain_data():
    verdicts = pickle.loads(pickle.dumps(check_run(generic())))
    assert "theorem  " in str(verdicts)
    assert "c &lt; b" in verdicts._repr_html_()


@pytest.mark.parametrize(
    ("output", "id"),
    [
        (None, "returns"),
        ([1, 2, 3], "shape"),
        ([[1, 2]], "shape"),
        ("12", "shape"),
        (([1, 2], [0.1] * 60), "shape"),
        ({"mean": [1, 2], "weights": [1]}, "shape"),
        ({"mean": [1, 2], "steps": [{"weights": [0] * 60}]}, "shape"),
        ({"mean": [1, 2], "steps": [{"direction": [0, 0], "weights": [0] * 60}]}, "shape"),
        ([1, np.nan], "finite"),
    ],
)
def test_a_malformed_output_is_a_violation(output, id):
    assert violated(check_run(generic(), output)) == {id}
