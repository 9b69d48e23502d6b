import math
from itertools import islice

import numpy as np
import pytest
from hypothesis import given

from iterfilter import InvalidData, InvalidParameter, robust_mean
from iterfilter_checks import Claim, Instance
from iterfilter_checks.adversaries import strategies
from iterfilter_checks.adversaries.arrangement import HEADINGS
from iterfilter_checks.adversaries.attacks import ATTACKS
from iterfilter_checks.adversaries.domain import InputDomain
from iterfilter_checks.adversaries.drawing import drawn_instances
from iterfilter_checks.adversaries.originals import ORIGINALS
from iterfilter_checks.adversaries.recipe import Recipe
from tests.seeded import cases


def spread(instance):
    """√‖Σ_g‖ by plain NumPy."""
    G = (
        instance.X[~instance.is_bad]
        if instance.removed is None
        else np.vstack([instance.X[~instance.is_bad], instance.removed])
    )
    G = G - G[0]
    return np.linalg.norm(G - G.mean(axis=0), 2) / math.sqrt(instance.n)


@pytest.mark.parametrize("originals", ORIGINALS)
def test_sigma_is_tight_for_every_kind_of_originals_and_attack(originals):
    for k, attack in enumerate(ATTACKS):
        heading = HEADINGS[k % len(HEADINGS)]
        instance = Recipe(40, 5, 6, originals, attack=attack, heading=heading, shift=0.3, scale=7, seed=k).build()
        assert len(instance.bad) == len(instance.removed) == 6
        assert instance.sigma == pytest.approx(7, rel=1e-6)
        assert spread(instance) <= instance.sigma <= (spread(instance) or 7) * (1 + 1e-9)


@pytest.mark.parametrize(("level", "steps"), [(1 - 1e-6, 0), (1 + 1e-6, 1)])
def test_a_cluster_sits_just_under_or_over_the_threshold(level, steps):
    instance = Recipe(100, 3, 10, "tail", level=level, heading="random").build()
    result = robust_mean(instance.X, instance.eta, instance.sigma)
    assert result.iterations == steps
    if not steps:  # the strongest attack known
        assert np.linalg.norm(result.mean - instance.true_mean) == pytest.approx((1 + math.sqrt(2.5)) / 3, rel=1e-5)


def test_the_instance_on_which_no_estimator_can_do_better():
    instance = Recipe(100, 1, 10, "kept-tail", "opposite", "mirror", originals_knob=0.75, seed=1).build()
    x, middle = np.sort(instance.X[:, 0]), np.median(instance.X)
    assert x - middle == pytest.approx(middle - x[::-1])  # so the mirror image of μ_g fits as well
    assert abs(instance.true_mean[0] - middle) == pytest.approx(instance.sigma * math.sqrt(0.2 / 0.8))


@pytest.mark.parametrize(
    "claim",
    [
        Claim(min_eta=0.1, max_eta=0.1, min_d=3, max_d=5, max_n=500),
        Claim(dtype="float32", max_d=20),
        Claim(threshold=2.5, max_n=300, max_d=20),
        Claim(inliers="gaussian", max_n=1000),
        Claim(max_magnitude=1e3, min_n=50, max_n=80, max_d=20),
        Claim(sigma="one", max_n=300, max_d=20),
    ],
    ids=repr,
)
def test_instances_stay_within_the_claim(claim):
    for instance in islice(drawn_instances(InputDomain(claim), 0), 120):
        assert claim.min_eta <= instance.eta <= claim.max_eta
        assert claim.min_n <= instance.n <= (claim.max_n or math.inf)
        assert claim.min_d <= instance.d <= claim.max_d if claim.max_d else instance.n >= 20 * instance.d
        assert abs(instance.X).max() <= (claim.max_magnitude or math.inf)
        assert np.array_equal(instance.X, instance.X.astype(claim.dtype))
        assert 2 / (1 - 2 * instance.eta) <= (claim.threshold or math.inf) * (1 + 1e-12)
        assert claim.sigma != "one" or instance.sigma == 1
        assert claim.inliers != "gaussian" or instance.name.startswith("gaussian")


@cases(100)
@given(strategies.instances())
def test_the_default_strategy_suits_an_ordinary_implementation(instance):
    assert 1e-30 <= instance.sigma <= 1e30
    assert abs(instance.X).max() <= 1e30
    assert int(instance.eta * instance.n) == instance.f
    assert spread(instance) <= instance.sigma * (1 + 1e-12)


def test_labelled_data_without_its_originals():
    instance = Instance([0, 2, 4, 100], bad=[False, False, False, True])
    assert (instance.true_mean.tolist(), instance.bad.tolist(), instance.eta) == ([2], [3], 0.25)
    assert instance.sigma == pytest.approx(math.sqrt(2))


def test_assumption_2_is_decided_exactly():
    X = [[1, 1], [-1, 1], [1, -1], [-1, -1]]
    assert Instance(X, sigma=1).meets_assumption_2 is True
    assert Instance(X, sigma=math.nextafter(1, 0)).meets_assumption_2 is False


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"bad": [5]}, "the rows are 0 to 4"),
        ({"bad": [-1]}, "the rows are 0 to 4"),
        ({"bad": [0, 0, 0, 0, 1]}, "twice"),
        ({"bad": [0.5]}, "row indices"),
        ({"bad": [0, 1, 2]}, "fewer than half"),
        ({"bad": [0, 1], "f": 1}, "at least the 2 bad rows"),
        ({"bad": [0], "removed": [1, 2]}, "one row for each bad row"),
        ({"sigma": 1, "variance": 1}, "not both"),
    ],
)
def test_bad_labels_are_named(arguments, message):
    with pytest.raises((InvalidData, InvalidParameter), match=message):
        Instance(range(5), **arguments)
