"""Weighted points measured at rising levels of rigour, each tried only if the one before leaves a doubt."""

from collections.abc import Iterable
from enum import IntEnum
from functools import cached_property

import numpy as np

from iterfilter.arithmetic import Array
from iterfilter_checks.numerics.arrays import Ball, Exact, Vector
from iterfilter_checks.numerics.exact_cloud import ExactCloud
from iterfilter_checks.numerics.float_cloud import FloatCloud, Offsets
from iterfilter_checks.numerics.interval import Rational, Real
from iterfilter_checks.numerics.moments import Moments

MAX_EXACT_ENTRIES = 60_000  # n · d
MAX_MPMATH_SIDE = 30  # min(n, d)


class Tier(IntEnum):
    FLOAT = 0  # float64 with rigorous error bounds
    EXACT = 1  # rationals; an eigenvalue is still bounded in float64
    MPMATH = 2  # rationals; an eigenvalue is bounded in mpmath

    def vector(self, values: Array) -> Vector:
        return Ball.of(values) if self is Tier.FLOAT else Exact.of(values)

    def next(self, n: int, d: int) -> "Tier | None":
        """The next level, if points of this shape can afford it."""
        if self is Tier.FLOAT and n * d <= MAX_EXACT_ENTRIES:
            return Tier.EXACT
        if self is Tier.EXACT and min(n, d) <= MAX_MPMATH_SIDE:
            return Tier.MPMATH
        return None


class Points:
    """An array of floats, and the forms of it that all its clouds share. `typical` weights say where to anchor."""

    def __init__(self, floats: Array, typical: Array | None = None) -> None:
        self.floats, self._typical = floats, np.ones(len(floats)) if typical is None else typical

    @cached_property
    def offsets(self) -> Offsets:
        return Offsets(self.floats, self._typical)

    @cached_property
    def exact(self) -> Exact:
        return Exact.of(self.floats)


class Cloud:
    """The points that have positive weight; weights may stop short.

    `hint` guesses the top direction. `total` is the exact sum of the positive weights, if that is already known.
    `order` permutes the rows in `support`, and so in every vector over the points.
    """

    def __init__(
        self,
        points: Points,
        weights: Array,
        hint: Array | None = None,
        total: Rational | None = None,
        order: Array | None = None,
    ) -> None:
        self.points, self.hint, self._total = points, hint, total
        positive = weights > 0
        self.support = np.flatnonzero(positive) if order is None else order[positive.take(order)]
        self.weights = weights if order is None and positive.all() else weights.take(self.support)

    def at(self, tier: Tier) -> Moments:
        return self.in_floats if tier is Tier.FLOAT else self._exact

    def top_variance(self, tier: Tier, digits: int = 60, landmarks: Iterable[Rational] = ()) -> Real:
        """‖Σ_w‖."""
        if tier is Tier.MPMATH or (tier is Tier.EXACT and self.points.floats.shape[1] == 1):
            return self._exact.top_variance(digits, landmarks)
        return self._top_variance_in_floats

    @cached_property
    @np.errstate(under="ignore")
    def in_floats(self) -> FloatCloud:
        shared = FloatCloud(self.points.offsets, self.support, self.weights, self._total)
        if shared.tight:
            return shared
        own = Offsets(self.points.floats[self.support], self.weights)
        return FloatCloud(own, np.arange(len(self.support)), self.weights, self._total)

    @cached_property
    @np.errstate(under="ignore")
    def _top_variance_in_floats(self) -> Real:
        return self.in_floats.top_variance(self.hint)

    @cached_property
    def _exact(self) -> ExactCloud:
        return ExactCloud(self.points.exact[self.support], self.weights)
