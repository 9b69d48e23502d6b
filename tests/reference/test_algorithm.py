import math
import subprocess
import sys
from fractions import Fraction

import mpmath
import numpy as np
import pytest

import iterfilter
from iterfilter import AssumptionViolated, NoMassLeft, bounds, definitions, robust_mean, steps


def lecture(X, C, least_mass=0):
    """The notes, transcribed with no care for speed or range. Yields (w, λ) for each iterate."""
    w = np.full(len(X), 1 / len(X))
    while w.sum() >= least_mass:
        values, vectors = np.linalg.eigh(definitions.covariance(X, w))
        yield w, values[-1]
        if values[-1] <= C:
            return
        tau = definitions.scores(X, definitions.mean(X, w), vectors[:, -1])
        w = (1 - tau / tau[w > 0].max()) * w


def corrupted(n, d, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((n, d))
    sigma = np.linalg.norm(X - X.mean(axis=0), 2) / math.sqrt(n)
    X[: n // 10] += 8 * sigma * rng.standard_normal((3, d))[np.arange(n // 10) % 3] / math.sqrt(d) * 2
    return X + 3, sigma


@pytest.mark.parametrize("shape", [(60, 1), (80, 5), (40, 90)])
def test_it_is_the_lectures_loop(shape):
    X, sigma = corrupted(*shape)
    expected = list(lecture(X, 2 * sigma**2 / 0.8))
    taken = list(steps(X, 0.1, sigma))
    result = robust_mean(X, 0.1, sigma)
    assert len(taken) == result.iterations == len(expected) - 1 >= 2
    for step, (before, lam), (after, _) in zip(taken, expected, expected[1:], strict=False):
        assert step.before.weights == pytest.approx(before, abs=1e-13)
        assert step.weights == pytest.approx(after, abs=1e-13)
        assert float(step.before.top_eigenvalue) == pytest.approx(lam)
        assert np.linalg.norm(step.direction) == pytest.approx(1)
    w, lam = expected[-1]
    assert result.mean == pytest.approx(w @ X / w.sum())
    assert result.radius == pytest.approx(math.sqrt(0.2 * (lam + sigma**2 / 0.8)))


def test_a_step_by_hand():
    (step,) = steps([0, 0, 300], 1 / 3, 0)
    assert step.before.mean.tolist() == [100]
    assert float(step.before.top_eigenvalue) == pytest.approx(20_000)
    assert step.before.scores(step.direction) == pytest.approx([100**2, 100**2, 200**2])
    assert step.weights == pytest.approx([0.25, 0.25, 0], abs=1e-16)
    assert step.after.mass == pytest.approx(0.5)


def test_the_loop_stops_at_exactly_the_threshold():
    X = [-2, 0, 0, 2]  # λ = 2, with no rounding
    assert robust_mean(X, 0, 1).iterations == 0
    assert robust_mean(X, 0.25, 1, threshold=math.nextafter(2, 0)).iterations == 1


@pytest.mark.parametrize("seed", range(6))
def test_with_sigma_unknown_the_iterate_of_least_variance_is_returned(seed):
    X, _ = corrupted(40, 2, seed)
    iterates = list(lecture(X, 0, least_mass=1 - 2 * 0.35))
    best = int(np.argmin([lam for _, lam in iterates]))
    result = robust_mean(X, 0.35)
    assert (result.iterations, result.radius) == (best, None)
    assert result.weights == pytest.approx(iterates[best][0], abs=1e-12)
    assert np.array_equal([step.weights for step in steps(X, 0.35)][-1], result.weights)


def test_with_sigma_unknown_a_later_iterate_of_larger_variance_is_passed_over():
    X = np.array([[0, 0]] * 16 + [[10, 0], [-10, 0], [0, 9.9], [0, -9.9]])
    seen = []
    result = robust_mean(X, 0.05, on_step=seen.append)
    assert len(seen) == 1  # it removes exactly 2η
    assert seen[0].after.top_eigenvalue > seen[0].before.top_eigenvalue
    assert result.iterations == len(list(steps(X, 0.05))) == 0


def test_with_sigma_unknown_the_first_of_equal_iterates_is_returned():
    X = [[1, 0], [-1, 0]] * 24 + [[0, 1], [0, -1]] * 6 + [[0, 0]] * 4  # λ = 3/4 with or without the first 48
    seen = []
    assert robust_mean(X, 0.375, on_step=seen.append).iterations == 0
    assert [(step.before.top_eigenvalue, step.after.top_eigenvalue) for step in seen] == [(0.75, 0.75)]


def test_with_sigma_unknown_the_sharp_bound_can_fail():
    X = np.repeat([[13, -5], [56, -34], [101, -12], [60, 25], [6, -20], [9, 1]], [1, 19, 21, 19, 3, 37], axis=0)
    originals = np.vstack([X[:60], [[88, -1]] * 40])
    sigma = math.sqrt(np.linalg.eigvalsh(np.cov(originals.T, bias=True))[-1])
    for digits in None, 40:
        mean = robust_mean(X, Fraction(2, 5), digits=digits).mean.astype(float)
        assert np.linalg.norm(mean - originals.mean(axis=0)) / sigma == pytest.approx(3.740, abs=5e-4)
    assert math.sqrt(bounds.sharp_error_bound_squared(0.4)) == pytest.approx(3.464, abs=5e-4)


def test_an_iterate_shows_only_its_weights_and_equals_only_itself():
    (step,) = steps([0, 0, 300], 1 / 3, 0)
    assert repr(step.after) == f"Iterate(weights={step.weights!r})"
    assert step.after != step.after.with_weights(step.weights)


def test_losing_more_than_2_eta_refutes_the_parameters():
    X = [-1, 1] + [0] * 8  # one step removes 0.2
    assert robust_mean(X, 0.1, 0.01).mean == pytest.approx([0])
    message = r"eta=0\.099 and sigma=0\.01: by step 1 .* removed 0\.2 of the mass.* 0\.198 when.*Raise sigma"
    with pytest.raises(AssumptionViolated, match=message):
        robust_mean(X, 0.099, 0.01)
    with pytest.raises(AssumptionViolated):
        robust_mean(X, 0.1 - 1e-12, 0.01)
    with pytest.raises(AssumptionViolated):
        list(steps(X, 0.099, 0.01))


@pytest.mark.parametrize("eta", [0, 0.3, math.nextafter(0.5, 0)])
def test_losing_all_mass_is_reported_before_any_division(eta):
    with pytest.raises(AssumptionViolated, match="sigma=0:"):
        robust_mean([-1, 1], eta, 0)
    assert robust_mean([-1, 1], eta).mean.tolist() == [0]


def test_a_threshold_below_the_critical_one_promises_nothing():
    result = robust_mean([-1, 1] + [0] * 8, 0.01, 1, threshold=0.1)
    assert (result.radius, result.weights.sum()) == (None, pytest.approx(0.8))
    with pytest.raises(NoMassLeft, match=r"step 1 .*threshold=0\.5 is below .* = 2\.5"):
        robust_mean([-1, 1], 0.1, 1, threshold=0.5)


def test_a_larger_threshold_stops_sooner_and_widens_the_radius():
    X, sigma = corrupted(80, 5)
    default, loose = robust_mean(X, 0.1, sigma), robust_mean(X, 0.1, sigma, threshold=9)
    assert loose.iterations < default.iterations
    assert loose.radius > default.radius


@pytest.mark.parametrize("eta", [0.05, 0.1, 0.2, 0.3, 1 / 3, 0.45])
def test_the_critical_threshold_typed_as_a_float_keeps_the_guarantee(eta):
    critical = 2 / (1 - 2 * eta)
    assert robust_mean([0, 1], eta, 1, threshold=critical).radius is not None
    assert robust_mean([0, 1], eta, 1, threshold=critical * (1 - 1e-13)).radius is None


def test_the_radius_includes_the_rounding_of_the_mean():
    X = 2.0**53 + np.array([0, 2])  # the mean is not a float
    result = robust_mean(X, 0, 1)
    assert 1 == abs(Fraction(result.mean[0]) - (2**53 + 1)) <= result.radius < 3


def test_mpmath_runs_the_same_loop_to_more_digits():
    X, sigma = corrupted(30, 3)
    before = mpmath.mp.dps
    rough, fine, finer = (robust_mean(X, 0.1, sigma, digits=digits) for digits in (None, 50, 80))
    assert mpmath.mp.dps == before
    assert rough.iterations == fine.iterations
    assert rough.mean == pytest.approx(fine.mean.astype(float), abs=1e-13)
    assert rough.radius == pytest.approx(fine.radius)
    assert 0 < max(abs(fine.mean - finer.mean)) < 1e-48


def test_steps_cannot_be_altered_and_a_result_is_the_callers_own():
    (step,) = steps([0, 0, 300], 1 / 3, 0)
    for array in step.weights, step.direction:
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 1
    for frozen, name in (step, "after"), (step.after, "weights"):
        with pytest.raises(AttributeError):
            setattr(frozen, name, None)
    robust_mean([0, 0, 300], 1 / 3, 0).weights[0] = 1


def test_digits_is_given_by_name_only():
    for function in robust_mean, steps:
        assert function(X=[1, 2], eta=0, sigma=1, threshold=None, digits=20)
        with pytest.raises(TypeError):
            function([1, 2], 0, 1, None, 20)


def test_steps_checks_its_arguments_at_once():
    with pytest.raises(iterfilter.InvalidParameter):
        steps([1, 2], 0.7, 1)


def test_a_result_displays_in_a_notebook():
    page = robust_mean([0, 0, 300], 1 / 3)._repr_html_()
    assert "<td>1 of 3</td>" in page
    assert "σ is unknown" in page


def test_importing_the_reference_loads_nothing_heavy():
    code = "import sys, iterfilter; print({'mpmath', 'hypothesis', 'iterfilter_checks', 'gmpy2'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
