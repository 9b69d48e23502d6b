"""Weights as a convex combination of uniform weights on subsets."""

from typing import NamedTuple

import numpy as np
from gmpy2 import mpq

from iterfilter.arithmetic import Array
from iterfilter_checks.numerics.arrays import Exact
from iterfilter_checks.numerics.interval import Rational

MAX_POINTS = 500  # the subsets take n² entries


class Unaffordable(Exception):
    """A quantity cannot be measured at this size."""


class Mixture(NamedTuple):
    smallest_subset: int
    gap: Rational  # the largest difference between the mixture and n·w
    least_coefficient: Rational
    total: Rational  # of the coefficients


def mixture(w: Array, unit: Rational) -> Mixture:
    """Decompose weights that start at `unit`, and add the parts up again."""
    if len(w) > MAX_POINTS:
        raise Unaffordable(f"the subsets are built for n ≤ {MAX_POINTS}")
    kept = Exact.of(w) * (1 / unit)
    coefficients, subsets = decompose(kept)
    gap = abs(coefficients @ Exact(subsets.astype(int).astype(object), mpq(1)) - kept).max()
    return Mixture(int(subsets.sum(axis=1).min()), gap, -(-coefficients).max(), coefficients.sum())


def decompose(kept: Exact) -> tuple[Exact, Array]:
    """Coefficients that sum to 1, and a subset (a row of booleans) for each, whose mixture is `kept` = n·w.

    Lay the missing parts 1 − n·w_i end to end on a line, and drop on it a comb with teeth 1 apart. A subset leaves out
    the points that a tooth hits, at most ⌈Σ(1 − n·w_i)⌉ of them. As the comb slides by 1, point i is left out for a
    distance of 1 − n·w_i, and the subset changes only when a tooth crosses an end.
    """
    missing = -kept + 1
    one = int(missing.unit.denominator)
    line_ends = np.concatenate([[0], np.cumsum(missing.integers * int(missing.unit.numerator))])
    laps = (line_ends // one).astype(int)
    offsets, rank = np.unique(line_ends % one, return_inverse=True)
    teeth_before = laps + (np.arange(len(offsets))[:, np.newaxis] < rank)
    return Exact(np.diff(offsets, append=one), mpq(1, one)), np.diff(teeth_before, axis=1) == 0
