"""The audit's bounds against exact ground truth."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from gmpy2 import mpq
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from iterfilter import AssumptionViolated, InvalidData, InvalidParameter, robust_mean
from iterfilter_checks import Instance, audit_mean
from iterfilter_checks.adversaries import strategies
from iterfilter_checks.numerics.arrays import dot
from iterfilter_checks.numerics.cloud import Tier

QUICK = settings(max_examples=120, deadline=None, derandomize=True, database=None, suppress_health_check=[*HealthCheck])


def assert_sound(instance, mean, weights=None):
    audit = audit_mean(instance.X, instance.eta, instance.sigma, mean, weights)
    gap = instance.originals.at(Tier.EXACT).mean_minus(np.asarray(mean, dtype=float))
    squared = dot(gap, gap)
    assert mpq(audit.lower) ** 2 <= squared
    assert audit.upper == np.inf or squared <= mpq(audit.upper) ** 2
    if audit.conclusion == "certified":
        assert squared <= mpq(audit.allowed) ** 2
    if audit.conclusion == "refuted":
        assert squared > mpq(audit.allowed) ** 2
    return audit


@pytest.mark.parametrize(
    "instances",
    [strategies.instances(), strategies.instances(extreme=True), strategies.dense_instances()],
    ids=["ordinary", "extreme", "dense"],
)
@QUICK
@given(data=st.data())
def test_both_bounds_hold(instances, data):
    instance = data.draw(instances)
    reference = robust_mean(instance.X, Fraction(instance.f, instance.n), instance.sigma)
    anywhere = data.draw(strategies.weights_in_k(instance, 0.9))
    weights = data.draw(st.sampled_from([None, reference.weights, 1.0 * ~instance.is_bad, anywhere]))
    if weights is not None:
        weights = weights * data.draw(st.sampled_from([1, 7, 1e-300, 1e308]))
    shift = data.draw(st.sampled_from([0, 0.3, 1, 3, 100])) * instance.sigma
    mean = data.draw(st.sampled_from([reference.mean, instance.true_mean, instance.X[0], instance.X[-1]]))
    with np.errstate(over="ignore"):
        assert_sound(instance, np.nan_to_num(mean + shift), weights)


@QUICK
@given(strategies.instances())
def test_the_reference_is_certified_and_a_far_answer_refuted(instance):
    mean = robust_mean(instance.X, instance.eta, instance.sigma).mean
    audit = assert_sound(instance, mean)
    assert audit.ok or (instance.f == 0 and audit.conclusion == "undecided")  # at η = 0, E is 0


@pytest.mark.parametrize("scale", [2.0**-1000, 1, 2.0**1000])
def test_the_weights_bound_is_attained(scale):
    """Clean points at 0 with the bad one and its original on either side: the Main Lemma holds with equality."""
    instance = Instance(np.array([10.0] + [0] * 9) * scale, bad=[0], removed=[[-10 * scale]])
    audit = assert_sound(instance, [scale], np.ones(10))
    assert (audit.conclusion, audit.upper_from) == ("certified", "weights")
    assert audit.upper == pytest.approx(2 * scale, rel=1e-9, abs=0)


def test_the_reference_is_certified_where_it_stops_at_the_threshold():
    X = [-2.0, 2.0] * 4  # λ = C* exactly
    assert audit_mean(X, 0.25, 1, robust_mean(X, 0.25, 1).mean).conclusion == "certified"


def test_a_tiny_weight_on_a_huge_outlier_counts():
    instance = Instance([1e300, *[-1.0, 1.0] * 5], bad=[0])
    assert assert_sound(instance, [1e-31], [1e-300, *[1e30] * 10]).upper_from == "reference"


def test_a_correct_float_mean_is_not_refuted_for_its_rounding():
    X = 1e9 + np.random.default_rng(0).normal(size=(5000, 2))
    audit = audit_mean(X, 0, 1.1, X.cumsum(axis=0)[-1] / len(X))
    assert (audit.conclusion, audit.allowed) == ("undecided", 0)
    X -= 1e9
    assert audit_mean(X, 0, 1.1, X.mean(axis=0)).conclusion == "within rounding"


def test_a_distance_beyond_the_floats():
    audit = assert_sound(Instance([[1.7e308] * 2] * 3), [-1.7e308] * 2)
    assert (audit.conclusion, audit.upper) == ("refuted", np.inf)


@pytest.mark.parametrize("weights", [[0] * 4, [1, 0, 0, 0]])
def test_light_weights_prove_nothing(weights):
    assert "prove nothing" in audit_mean([0, 1, 0, 1], 0.25, 1, 0.5, weights).notes[0]


def test_the_slow_loop_is_run_only_if_the_fast_one_leaves_the_answer_open():
    X, steps = np.r_[np.zeros(270), 10.0 ** np.arange(30)], []
    assert audit_mean(X, 0.1, 1, 100, on_step=steps.append).conclusion == "refuted"
    assert len(steps) == robust_mean(X, 0.1, 1, method="fast").iterations < robust_mean(X, 0.1, 1).iterations


def test_filtering_below_the_threshold_certifies_the_true_mean():
    X = np.r_[[-0.5, 0.5] * 45, [4.9] * 10]  # a variance just below C*, so the first ball is as large as can be
    assert robust_mean(X, 0.1, 1).iterations == 0
    assert audit_mean(X, 0.1, 1, 0).conclusion == "certified"


def test_rows_that_are_not_finite_are_bad_rows_whatever_their_weight():
    X = [np.nan, np.inf, *[-1.0, 1.0] * 9]
    with pytest.raises(InvalidData, match="non_finite=True"):
        audit_mean(X, 0.1, 1, 0)
    ones, mask = (audit_mean(X, 0.1, 1, 0, w, non_finite=True) for w in (np.ones(20), np.isfinite(X)))
    assert ones == mask and ones.ok
    assert audit_mean(X, 0.1, 1, 5, non_finite=True).conclusion == "refuted"


def test_labels_of_pandas_are_heeded():
    X = pd.DataFrame({"x": [0.0, 1] * 5, "y": [10.0, 11] * 5}, index=range(9, -1, -1))
    for labels in ["y", "x"], ["Y", "X"], ["mean_y", "mean_x"]:
        assert audit_mean(X, 0.1, 1, pd.Series([10.5, 0.5], labels), X.x < 9).ok
    assert audit_mean(X, 0.1, 1, pd.Series([0.5, 10.5])).ok
    with pytest.raises(InvalidData, match=r"weights\.loc"):
        audit_mean(X, 0.1, 1, X.mean(), pd.Series(np.ones(10)))


def test_balls_that_do_not_meet_refute_the_assumptions():
    X = [0.0] * 50 + [2.8] * 50  # a variance below C*, so the reference takes no step
    with pytest.raises(AssumptionViolated, match="do not meet"):
        audit_mean(X, 0.001, 1, 0, [1] * 50 + [0] * 50)


@pytest.mark.parametrize(
    ("changes", "error"),
    [
        ({"sigma": None}, InvalidParameter),
        ({"mean": [1, 2]}, InvalidData),
        ({"mean": [np.nan]}, InvalidData),
        ({"weights": [1, 1]}, InvalidData),
        ({"weights": [1, -1, 1]}, InvalidData),
    ],
)
def test_bad_arguments(changes, error):
    with pytest.raises(error, match=next(iter(changes))):
        audit_mean(**{"X": [0, 1, 2], "eta": 0.1, "sigma": 1, "mean": [1]} | changes)
