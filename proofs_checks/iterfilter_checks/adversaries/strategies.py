"""Hypothesis strategies for corrupted data with known ground truth. Every instance meets Assumption ②."""

import dataclasses
import functools
import math
from collections.abc import Iterable, Mapping

import numpy as np
from hypothesis import strategies as st
from hypothesis import target
from hypothesis.extra.numpy import arrays

from iterfilter.arithmetic import Array
from iterfilter.errors import InvalidParameter
from iterfilter_checks.adversaries.domain import InputDomain
from iterfilter_checks.adversaries.drawing import draw_recipe
from iterfilter_checks.adversaries.shapes import LADDERS, SMALL
from iterfilter_checks.adversaries.values import Values
from iterfilter_checks.checking.verdict import Verdict
from iterfilter_checks.model.claim import Claim
from iterfilter_checks.model.instance import Instance

__all__ = ["dense_instances", "instances", "steer", "weights_in_k"]

_RUNGS = [*SMALL, *SMALL, *(rung for ladder in LADDERS for rung in ladder if not rung.costly)]
_TRIES = 20


class _Draws:
    """Each choice shrinks by itself: a factor toward its plainest level, and a number toward its least."""

    def __init__(self, draw: st.DrawFn) -> None:
        self.draw = draw

    def pick(self, factor: str, weights: Mapping[str, float]) -> str:
        return self.draw(_levels(tuple(weights.items())))

    def share(self) -> float:
        return self.draw(_SHARES)


_SHARES = st.sampled_from(range(2**10)).map(lambda k: k / 2**10)  # unlike `integers`, it favours no values


@functools.cache
def _levels(weights: tuple[tuple[str, float], ...]) -> st.SearchStrategy[str]:
    return st.sampled_from([name for name, weight in weights for _ in range(math.ceil(weight))])


@st.composite
def instances(draw: st.DrawFn, claim: Claim | None = None, *, extreme: bool = False) -> Instance:
    """Instances within a claim, from the oracle's factors at all but its costly sizes.

    By default magnitudes are ordinary, σ > 0, and rounding is small against the bound. `extreme` lifts all three.
    """
    domain = InputDomain(claim or Claim(), for_candidate=not extreme, passes_eta=extreme)
    for _ in range(_TRIES):
        recipe = draw_recipe(_Draws(draw), draw(st.sampled_from(_RUNGS)), domain)
        if recipe is not None:
            if recipe.values is Values.EXTREME and not extreme:
                least, most = domain.sigma_range(extreme)
                recipe = dataclasses.replace(recipe, values=Values.REAL, scale=min(max(recipe.scale, least), most))
            instance = recipe.build(domain)
            if instance.meets_assumption_2 if extreme else domain.admits(instance):
                return instance
    raise InvalidParameter(f"no instance that can be judged was found within {claim}")


@st.composite
def dense_instances(draw: st.DrawFn) -> Instance:
    """A few points, each coordinate any finite float that Hypothesis likes."""
    n, d = draw(st.integers(1, 8)), draw(st.integers(1, 3))
    f = draw(st.integers(0, (n - 1) // 2))
    originals = draw(arrays(np.float64, (n, d), elements=st.floats(-1e300, 1e300)))
    bad = draw(arrays(np.float64, (f, d), elements=st.floats(allow_nan=False, allow_infinity=False)))
    return Instance(np.vstack([bad, originals[f:]]), range(f), removed=originals[:f])


@st.composite
def weights_in_k(draw: st.DrawFn, instance: Instance, gamma: float) -> Array:
    """Weights in K_γ that no run need reach. The mass is taken at random, from one end, or from clean points first."""
    rng = np.random.default_rng(draw(st.integers(0, 2**16)))
    keys: list[Array] = [rng.random(instance.n), instance.X[:, 0], -instance.X[:, 0], instance.is_bad, ~instance.is_bad]
    order = np.argsort(keys[draw(st.integers(0, len(keys) - 1))], kind="stable")
    bites = rng.random(instance.n) if draw(st.booleans()) else np.ones(instance.n)
    budget = gamma * instance.n * draw(st.floats(0, 1)) * (1 - 1e-9)
    kept: Array = np.empty(instance.n)
    kept[order] = 1 - np.diff(np.minimum(np.cumsum(bites), budget), prepend=0).clip(0, 1)
    return kept * float(1 / instance.n)


def steer(verdicts: Iterable[Verdict]) -> None:
    """Inside a Hypothesis test, `target()` each check's nearest approach to its bound."""
    nearest: dict[str, float] = {}
    for verdict in verdicts:
        if verdict.comparisons and verdict.comparisons[0].relation != "=" and (ratio := verdict.ratio) is not None:
            nearest[verdict.id] = max(nearest.get(verdict.id, 0), min(ratio, 1e6))
    for check, ratio in nearest.items():
        target(ratio, label=check)
