"""Put every estimator to every adversary of a fixed pool, and keep each estimator's worst result."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

import iterfilter
from iterfilter import bounds
from iterfilter.arithmetic import Array
from iterfilter_checks.adversaries.attacks import ATTACKS
from iterfilter_checks.adversaries.recipe import Recipe
from iterfilter_checks.model.instance import Instance
from iterfilter_checks.study.comparison.estimators import geometric_median, pruned_mean

DIMENSIONS = (2, 4, 8, 16, 32, 64, 128, 256)
N, F = 1000, 100
ETA = F / N
BOUND = math.sqrt(bounds.error_bound_squared(ETA))  # E/σ

_ORIGINALS = ("gaussian", "corners", "tail+bulk")
_HEADINGS = ("first-axis", "diagonal")
_JUST_UNDER_THE_THRESHOLD = 0.999


@dataclass(frozen=True)
class Worst:
    """`error` is ‖estimate − μ_g‖/σ on the instance that `recipe` builds."""

    error: float
    recipe: Recipe


def pool(d: int) -> Iterator[Recipe]:
    """Every attack, on three kinds of originals, along an axis and along the diagonal."""
    for originals, attack, heading in product(_ORIGINALS, ATTACKS, _HEADINGS):
        yield Recipe(N, d, F, originals, attack=attack, heading=heading, level=_JUST_UNDER_THE_THRESHOLD)


def errors(instance: Instance) -> dict[str, float]:
    X = instance.X
    centre = geometric_median(X)
    estimates: dict[str, Array] = {
        "plain mean": X.mean(axis=0),
        "coordinate-wise median": np.median(X, axis=0),
        "geometric median": centre,
        "pruning by norm": pruned_mean(X, centre, instance.f),
        "filter": iterfilter.robust_mean(X, instance.eta, instance.sigma).mean,
    }
    mu_g = instance.true_mean
    return {name: float(np.linalg.norm(mean - mu_g)) / instance.sigma for name, mean in estimates.items()}


def worst_errors(d: int) -> dict[str, Worst]:
    worst: dict[str, Worst] = {}
    for recipe in pool(d):
        for name, error in errors(recipe.build()).items():
            if name not in worst or error > worst[name].error:
                worst[name] = Worst(error, recipe)
    return worst
