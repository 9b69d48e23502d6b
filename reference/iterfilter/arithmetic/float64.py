"""Float64 arithmetic that neither overflows nor cancels on any finite input."""

import sys
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from iterfilter.arithmetic import Array, Spectrum, eigen
from iterfilter.arithmetic.frame import Frame

_MAX = sys.float_info.max
_ITERATE_FROM = 400  # the least min(n, d) at which Lanczos beats one Gram product


@dataclass(frozen=True)
class Float64:
    """An eigenvalue above `estimate_above` may come from an iterative solver; any other is from a factorisation."""

    estimate_above: Fraction | None = None
    unit_roundoff = 2.0**-53

    def points(self, X: Array) -> Array:
        return X  # tiles are cast as they are read

    def uniform_weights(self, n: int) -> Array:
        return np.full(n, 1 / n)

    def export(self, values: Array) -> Array:
        return values.copy()

    @np.errstate(all="ignore")
    def mean(self, X: Array, w: Array) -> Array:
        mean = _mean(X, w, 0)
        finite = np.isfinite(mean)  # false in a column so wide that its sums overflow
        return mean if finite.all() else np.where(finite, mean, _mean(X, w, 64))

    @np.errstate(all="ignore")
    def spectrum(self, X: Array, w: Array) -> Spectrum:
        frame = Frame(X, w, _heaviest_row(X, w))
        lam, v, accurate = self._top_eigenpair(frame)
        if not accurate:
            frame = _rescaled(Frame(X, w, self.mean(X, w)))
            lam, v, _ = self._top_eigenpair(frame)
        v.setflags(write=False)
        return Spectrum(_times_four_to(Fraction(lam), frame.exponent), v, frame.project)

    def _top_eigenpair(self, frame: Frame) -> eigen.Eigenpair:
        if self.estimate_above is not None and min(frame.X.shape) >= _ITERATE_FROM:
            above = min(_times_four_to(self.estimate_above, -frame.exponent), Fraction(_MAX))
            return eigen.lanczos(frame, float(above)) or eigen.dense(frame)
        return eigen.dense(frame)


def _mean(X: Array, w: Array, exponent: int) -> Array:
    """μ_w as a surviving row plus an offset. The second pass removes the rounding that a distant row causes."""
    share = w / w.max()
    mean, unit = _heaviest_row(X, w), 2.0**exponent
    for _ in range(2):
        mean = (mean / unit + Frame(X, w, mean, exponent).combine(share) / share.sum()) * unit
        if exponent:
            mean = mean.clip(-_MAX, _MAX)
    return mean


def _times_four_to(x: Fraction, exponent: int) -> Fraction:
    return x * Fraction(4) ** exponent if exponent else x


def _heaviest_row(X: Array, w: Array) -> Array:
    """A surviving row that is at most √(nλ) from μ_w, as it holds at least 1/n of the mass."""
    row: Array = X[w.argmax()].astype(np.float64)
    return row


def _rescaled(frame: Frame) -> Frame:
    """The frame in which the largest entry of √(w_i/W)·(x_i − origin) is near 1."""
    reach = np.minimum(frame.reach(), _MAX)
    exponents = np.frexp(reach)[1] + np.frexp(np.sqrt(frame.w / frame.w.sum()))[1]
    return Frame(frame.X, frame.w, frame.origin, int(max(exponents[reach > 0], default=0)))
