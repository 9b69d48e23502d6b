"""Corrupted data together with its ground truth."""

import copy
import math
import sys
from functools import cached_property
from typing import Any

import numpy as np
from gmpy2 import mpq
from numpy.typing import ArrayLike

from iterfilter import validation
from iterfilter.arithmetic import Array
from iterfilter.errors import InvalidData, InvalidParameter
from iterfilter_checks.numerics.arrays import blocks, length
from iterfilter_checks.numerics.cloud import Cloud, Points, Tier
from iterfilter_checks.numerics.interval import Rational, Real, ends, float_above, rational, sqrt

LAYOUTS = ("C", "F", "strided")


class Instance:
    """The n × d points `X`, of which the rows `bad` (indices or a mask) were put in by the adversary.

    `removed` holds the originals that they replaced; by default each is the clean mean. `f` is the number of bad rows
    allowed, so η = f/n; by default, as many as there are. `sigma` is by default the least that meets Assumption ②,
    rounded up; give `variance` instead for an exact σ². `layout` is how a candidate finds X in memory.
    With `non_finite`, bad rows may hold NaN and ±Inf; the attribute of that name says whether any does.
    """

    def __init__(
        self,
        X: ArrayLike,
        bad: ArrayLike = (),
        *,
        removed: ArrayLike | None = None,
        f: int | None = None,
        sigma: float | None = None,
        variance: object = None,
        layout: str = "C",
        name: str = "",
        non_finite: bool = False,
    ) -> None:
        self.non_finite = non_finite and not np.isfinite(X).all()
        rows = validation.points(np.nan_to_num(X, posinf=0, neginf=0) if self.non_finite else X, "X")
        self.n: int = rows.shape[0]
        self.d: int = rows.shape[1]
        self.is_bad = _mask(bad, self.n)
        self.bad = np.flatnonzero(self.is_bad)
        gone = rows[:0] if removed is None or not np.size(removed) else validation.points(removed, "removed")
        if len(gone) and gone.shape != (len(self.bad), self.d):
            raise InvalidData(
                f"removed must have one row for each bad row, shape {len(self.bad), self.d}, not {gone.shape}"
            )
        self._stacked = np.empty((self.n + len(gone), self.d))  # the one copy, which X and `removed` are views of
        self._stacked[: self.n], self._stacked[self.n :] = rows, gone
        self._stacked.setflags(write=False)
        self.X = self.finite = self._stacked[: self.n]
        self.removed = self._stacked[self.n :] if len(gone) else None
        if self.non_finite:  # what is measured is `finite`, which has 0 in those places
            self.X = np.array(X, dtype=np.float64, order="C").reshape(self.n, self.d)
            self.X.setflags(write=False)
            if not np.isfinite(self.X[~self.is_bad]).all():
                raise InvalidData("only a bad row may hold NaN or infinity")
        if f is not None and (not isinstance(f, int | np.integer) or f < len(self.bad)):
            raise InvalidParameter(f"f must be a whole number, at least the {len(self.bad)} bad rows, not {f!r}")
        self.f = len(self.bad) if f is None else int(f)
        if 2 * self.f >= self.n:
            raise InvalidParameter(f"{self.f} of {self.n} rows may be bad, but the theorem needs fewer than half")
        if layout not in LAYOUTS:
            raise InvalidParameter(f"layout must be one of {', '.join(LAYOUTS)}, not {layout!r}")
        self.layout, self.name = layout, name

        if variance is not None:
            if sigma is not None:
                raise InvalidParameter("give sigma or variance, not both")
            self.variance: Rational = rational(validation.non_negative("variance", variance))
            self.sigma = float_above(sqrt(self.variance))
        else:
            self.sigma = self.least_sigma if sigma is None else float(validation.non_negative("sigma", sigma))
            self.variance = mpq(self.sigma) ** 2

    def __repr__(self) -> str:
        if self.X.size > 60 or self.non_finite:
            return f"<Instance {self.name or 'of'} {self.n} × {self.d}, f={self.f}, sigma={self.sigma:.6g}>"
        removed = "" if self.removed is None else f", removed={self.removed.tolist()}"
        return f"Instance({self.X.tolist()}, bad={self.bad.tolist()}{removed}, f={self.f}, sigma={self.sigma!r})"

    def replace(self, **changes: Any) -> "Instance":
        """A copy with some of the arguments changed. Pass sigma=None to have it computed afresh."""
        kept = ("X", "bad", "removed", "f", "sigma", "layout", "name", "non_finite")
        return Instance(**{name: getattr(self, name) for name in kept} | changes)

    def unmeasured(self) -> "Instance":
        """A copy that shares the data, without the several times more memory that measuring it took."""
        other = copy.copy(self)
        for name in vars(self):
            if isinstance(getattr(Instance, name, None), cached_property):
                del vars(other)[name]
        return other

    def with_sigma(self, sigma: float) -> "Instance":
        """Like `replace(sigma=...)`, but what has been measured is kept."""
        other = copy.copy(self)
        other.sigma, other.variance = sigma, mpq(sigma) ** 2
        vars(other).pop("meets_assumption_2", None)
        return other

    @cached_property
    def magnitude(self) -> float:
        """The largest finite |x|."""
        return float(max(self.finite.max(), -self.finite.min()))

    @property
    def eta(self) -> float:
        return self.f / self.n

    @property
    def true_mean(self) -> Array:
        """μ_g, rounded to floats."""
        cloud = self.originals.in_floats
        half: Array = cloud.anchor / 2 + np.ldexp(cloud.offset.mid, cloud.exponent - 1)  # the offset could overflow
        return 2 * half

    @cached_property
    def clean_extent(self) -> Array:
        """The largest |x| of the clean rows, in each column."""
        extent = np.zeros(self.d)
        for rows in blocks(self.n, self.d):
            sizes = abs(self.finite[rows].compress(~self.is_bad[rows], axis=0))
            # NumPy is slow to reduce along a short axis, so the longer one is laid out contiguously.
            extent = np.maximum(extent, np.asarray(sizes, order="F" if len(sizes) > self.d else "C").max(0, initial=0))
        return extent

    @cached_property
    def clean_reach(self) -> Rational:
        """An upper bound on the norm of that extent, and so of every clean row."""
        return length(self.clean_extent)

    @cached_property
    @np.errstate(over="ignore", under="ignore")
    def row_norms(self) -> Array:
        """‖x_i‖, capped at the largest float."""
        norms: Array = np.sqrt(np.einsum("ij,ij->i", self.finite, self.finite))
        extreme = (norms < 1e-140) | (norms > 1e140)
        norms[extreme] = np.minimum(np.hypot.reduce(abs(self.finite[extreme]), axis=1), sys.float_info.max)
        return norms

    @cached_property
    def points(self) -> Points:
        """X, and then the removed originals if they are known."""
        return Points(self._stacked, self._is_original)

    @cached_property
    def originals(self) -> Cloud:
        """The clean rows, then the removed ones if they are known. Any others lie at μ_g."""
        return Cloud(self.points, self._is_original)

    @cached_property
    def _is_original(self) -> Array:
        return np.concatenate([~self.is_bad, np.ones(0 if self.removed is None else len(self.removed))])

    @cached_property
    def least_sigma(self) -> float:
        """√‖Σ_g‖, rounded up."""
        sigma = float_above(sqrt(self.original_variance(Tier.FLOAT)))
        if math.isinf(sigma):
            raise InvalidData("the originals' standard deviation is too large for float64; scale the data down")
        return sigma

    def original_variance(self, tier: Tier) -> Real:
        """‖Σ_g‖."""
        known = mpq(len(self.originals.weights), self.n)
        landmarks = [self.variance / known] if tier is Tier.MPMATH else []
        return self.originals.top_variance(tier, landmarks=landmarks) * known

    @cached_property
    def clean(self) -> Cloud:
        """The clean rows alone: the set S of (f, κ)-robustness."""
        return self.originals if self.removed is None else Cloud(self.points, ~self.is_bad * 1.0)

    def clean_variance(self, tier: Tier) -> Real:
        """‖Σ_S‖."""
        return self.clean.top_variance(tier)

    def clean_trace(self, tier: Tier) -> Real:
        """The trace of Σ_S."""
        return self.clean.at(tier).total_variance()

    @cached_property
    def meets_assumption_2(self) -> bool | None:
        """Whether ‖Σ_g‖ ≤ σ²; None if that is too close to call at this size."""
        tier: Tier | None = Tier.FLOAT
        while tier is not None:
            lo, hi = ends(self.original_variance(tier))
            if not lo <= self.variance < hi:
                return bool(hi <= self.variance)
            tier = tier.next(self.n, self.d)
        return None


def _mask(bad: Any, n: int) -> Array:
    labels = np.array(sorted(bad) if isinstance(bad, set | frozenset) else bad, ndmin=1)
    if labels.dtype == bool and labels.shape == (n,):
        return labels
    if labels.size and (labels.ndim != 1 or labels.dtype.kind not in "iu"):
        raise InvalidData(f"bad must be row indices, or a mask of {n} booleans")
    if labels.size and not 0 <= labels.min() <= labels.max() < n:
        raise InvalidData(f"bad names rows {labels.min()} to {labels.max()}, but the rows are 0 to {n - 1}")
    mask = np.zeros(n, dtype=bool)
    mask[labels.astype(int)] = True
    if mask.sum() != len(labels):
        raise InvalidData("bad names a row twice; if it is a mask of 0 and 1, pass it as booleans")
    return mask
