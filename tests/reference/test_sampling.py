"""The constants are those of spec/true-mean.md, and each event of its proof holds on heavy tails."""

import math

import numpy as np
import pytest
from scipy.stats import binom

from iterfilter.errors import InvalidParameter
from iterfilter.sampling import true_mean_guarantee
from tests.benchmarks.heavy_tails import EVENTS, LAWS, simulate

SETTINGS = [(20_000, 20, 0.05, 0.01), (500, 1, 0.0, 0.1), (10**6, 100, 0.3, 1e-9), (10**7, 2, 0.49, 0.01)]


@pytest.mark.parametrize(("n", "d", "eta", "delta"), SETTINGS)
def test_the_constants_are_the_theorems(n, d, eta, delta):
    plan = true_mean_guarantee(n, d, eta, 2.5, delta)
    epsilon = plan.epsilon
    r = d * math.log(3 * (d + 1) / delta) / (epsilon * n)
    phi = epsilon * (1 + math.sqrt(2 * r / d) + 2 * r / (3 * d))
    sigma = 2.5 * math.sqrt(1 + math.sqrt(2 * r) + 2 * r / 3)
    shift = 2.5 * math.sqrt(epsilon) * (1 + math.sqrt(2 * r) + 4 * r / (3 * math.sqrt(d)))
    radius = sigma * math.sqrt(6 * plan.eta / (1 - 2 * plan.eta)) + shift
    assert (plan.cutoff, plan.far_fraction, plan.eta, plan.sigma, plan.shift, plan.radius) == pytest.approx(
        (2.5 * math.sqrt(d / epsilon), phi, eta + phi, sigma, shift, radius), rel=1e-12
    )
    assert plan.eta < 0.5


@pytest.mark.parametrize(("n", "d", "eta", "delta"), SETTINGS)
def test_exact_binomial_tails_are_within_their_share(n, d, eta, delta):
    plan = true_mean_guarantee(n, d, eta, 1, delta)
    assert binom.sf(math.floor(n * plan.far_fraction), n, plan.epsilon) <= delta / 3
    # Spikes of length R fall on each axis with chance ε/d, and each adds R²/n to its second moment.
    assert d * binom.sf(math.floor(n * plan.sigma**2 / plan.cutoff**2), n, plan.epsilon / d) <= delta / 3


def test_the_radius_stays_small_near_one_half():
    assert true_mean_guarantee(10**6, 20, 0.45, 1).radius == pytest.approx(6.36, abs=0.005)


def test_the_radius_falls_to_the_sharp_bound_as_n_grows():
    radii = [true_mean_guarantee(10**power, 10, 0.1, 1).radius for power in range(3, 16)]
    assert radii == sorted(radii, reverse=True)
    assert radii[-1] == pytest.approx(math.sqrt(0.6 / 0.8), rel=0.01)


@pytest.mark.parametrize("eta", [0, 0.05, 0.3])
@pytest.mark.parametrize("law", LAWS)
def test_every_event_of_the_proof_holds(law, eta):
    ratios = simulate(LAWS[law], 4000, 8, eta, trials=6)
    assert [event for event in EVENTS if ratios[event].max() > 1] == []
    if eta:
        assert ratios["plain mean"].min() > 1


def test_assumption_2_fails_until_far_draws_count_as_corrupted():
    ratios = simulate(LAWS["one spike in n"], 4000, 8, 0.05, trials=20)
    assert np.sum(ratios["raw covariance"] > 1) >= 8
    assert ratios["covariance"].max() <= 1


@pytest.mark.parametrize(
    ("law", "event"), [("spikes just outside R", "far draws"), ("spikes just inside R", "covariance")]
)
def test_the_simulation_comes_near_the_bounds(law, event):
    assert 0.6 < simulate(LAWS[law], 20_000, 4, 0.05, trials=10)[event].max() <= 1


def test_the_shift_bound_covers_the_worst_bias():
    plan = true_mean_guarantee(10**9, 1, 0.05, 1)
    chance = 0.99 * plan.epsilon  # of a draw at √((1 − chance)/chance); the others balance it
    assert math.sqrt((1 - chance) / chance) > plan.cutoff
    assert 0.5 < math.sqrt(chance * (1 - chance)) / plan.shift <= 1


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *((name, value) for name in ("n", "d") for value in (0, -1, 2.5, True, "9", 2**60)),
        *(("eta", value) for value in (-0.1, 0.5, math.nan, None)),
        *(("sigma", value) for value in (0, -1, 5e-324, 1e308, math.inf, math.nan, "1", 10**400)),
        *(("failure_probability", value) for value in (0, 1, math.nan)),
    ],
)
def test_bad_parameters_are_named(name, value):
    with pytest.raises(InvalidParameter, match=f"^{name} "):
        true_mean_guarantee(**{"n": 1000, "d": 3, "eta": 0.1, "sigma": 1} | {name: value})


def test_too_few_draws_are_refused():
    with pytest.raises(InvalidParameter, match="too few"):
        true_mean_guarantee(10, 3, 0.1, 1)


def test_numpy_scalars_are_accepted():
    assert true_mean_guarantee(np.int32(1000), np.int8(127), np.float32(0.25), 1) == true_mean_guarantee(
        1000, 127, 0.25, 1
    )
