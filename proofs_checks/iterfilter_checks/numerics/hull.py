"""Weights as a convex combination of uniform weights on subsets."""

import numpy as np
from gmpy2 import mpq

from iterfilter.arithmetic import Array
from iterfilter_checks.numerics.arrays import Exact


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
