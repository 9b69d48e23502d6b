"""The exact worst error is attained, and is not a bound for every η."""

import math

import numpy as np
import pytest

from iterfilter_checks import Instance, Outcome, check_run


def formula(instance):
    eta = instance.eta
    return instance.sigma * math.sqrt(eta / (1 - eta)) * (1 + math.sqrt(2 / (1 - 2 * eta)))


@pytest.mark.parametrize(("n", "f", "k"), [(4, 1, 2), (18, 1, 1.5)])
def test_an_attack_that_provokes_no_step_attains_it_exactly(n, f, k):
    instance = Instance([0] * (n - f) + [k * n] * f, range(n - f, n), removed=[-n] * f, variance=f * (n - f))
    (verdict,) = check_run(instance, {"steps": []}, only=["worst-error"])
    assert (verdict.outcome, verdict.exact) == (Outcome.HOLDS, True)
    assert verdict.lhs == verdict.rhs == pytest.approx(formula(instance))


def test_near_one_half_the_filter_exceeds_the_formula():
    X = np.repeat([[0, 0], [1630, 200], [28320, -4240], [28288, 9920]], [4964, 37, 3500, 1500], axis=0)
    instance = Instance(X, range(5001, 10001), removed=[[30, -180]] * 5000, sigma=100)
    *worst, theorem = check_run(instance, only=["worst-error", "theorem"])
    assert [verdict.outcome for verdict in worst] == [Outcome.PREMISE_NOT_MET] * 2  # one step
    assert theorem.outcome is Outcome.HOLDS
    assert theorem.lhs / formula(instance) == pytest.approx(1.007, abs=5e-4)
    assert theorem.lhs / (100 * math.sqrt(6 * 5000)) == pytest.approx(0.83, abs=5e-3)
