"""Float64 arithmetic that neither overflows nor cancels on any finite input."""

import sys
import zlib
from fractions import Fraction
from functools import cached_property, partial

import numpy as np

from iterfilter.arithmetic import HEADROOM, Array, Spectrum, eigen
from iterfilter.arithmetic.frame import TILE_ENTRIES, Frame, column_medians

_MAX = sys.float_info.max
_LARGEST_PROJECTION = 1e150  # its square is a float
_ROUGH, _FINE = 0.2, 1e-10  # the relative residual of an iterative eigenvector
_ITERATE_FROM = {_ROUGH: 150, _FINE: 400}  # the least min(n, d) at which Lanczos beats one Gram product


class Float64:
    """For the points X. Knowing C allows shortcuts on large data: an iterative solver above C, and no centring.

    A rule that is safe along any v with vᵀΣ_w v > C may ask for `rough` eigenvectors. λ is then that variance.
    """

    unit_roundoff = 2.0**-53

    def __init__(self, X: Array, C: Fraction | None, rough: bool = False) -> None:
        self._X, self._large = X, X.size > TILE_ENTRIES
        self._C = C if self._large else None
        self._tolerance = _ROUGH if rough else _FINE
        self._iterates = self._C is not None and min(X.shape) >= _ITERATE_FROM[self._tolerance]
        self._near = float(min(16 * min(X.shape) * self._C, Fraction(_MAX))) if self._C else 0.0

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
        return mean if finite.all() else np.where(finite, mean, _mean(X, w, 64).clip(-_MAX, _MAX))

    @np.errstate(all="ignore")
    def spectrum(self, X: Array, w: Array) -> Spectrum:
        row = _heaviest_row(X, w)
        frame = Frame.of(X, w).about(self._unless_near_zero(row))
        pair = self._iterated(frame)
        if pair is None and self._large and not frame.tall:
            frame = frame.about(self._fixed_origin)
            pair = eigen.dense(frame, self._row_products, likely_last=self._iterates)
        pair = pair or eigen.dense(frame, likely_last=self._iterates)
        if not pair.accurate:
            frame = _rescaled(frame.about(self.mean(X, w)))
            pair = self._iterated(frame) or eigen.dense(frame, likely_last=self._iterates)
        elif self._large and row @ row < 1e4 * pair.value:  # scores cancel only the root of what a Gram product does
            frame = frame.about(None)
        return _Spectrum(self, w, frame, pair)

    @np.errstate(all="ignore")
    def projections(self, w: Array, lam: Fraction, v: Array, C: Fraction) -> tuple[Array, float]:
        """About the cheapest origin whose distance from the clean rows, times d roundings, is far below √C."""
        X, row = self._X, _heaviest_row(self._X, w)
        n, d = X.shape
        room = 2**60 * C / d**2 - n * lam
        exponent = (C.numerator.bit_length() - C.denominator.bit_length()) // 2 if C else -1074
        exponent = exponent if abs(exponent) > 400 else 0
        origin = self._medians if room < 0 else None if not exponent and float(row @ row) < room else row
        p = Frame.unweighted(X).about(origin, exponent).times(v)
        if not max(p.max(), -p.min()) < _LARGEST_PROJECTION:  # only bad rows, for which any value will do
            p = np.nan_to_num(p, nan=_MAX).clip(-_LARGEST_PROJECTION, _LARGEST_PROJECTION)
        return p, float(_times_four_to(C, -exponent) * HEADROOM)

    def _unless_near_zero(self, origin: Array) -> Array | None:
        """Centring guards against cancellation, and there is little while the data lies within a few √C of 0."""
        return None if origin @ origin < self._near else origin

    def _iterated(self, frame: Frame) -> eigen.Eigenpair | None:
        if self._C is None or not self._iterates:
            return None
        above = float(min(_times_four_to(self._C, -frame.exponent), Fraction(_MAX)))
        return eigen.lanczos(frame, above, self._tolerance, self._seed)

    @cached_property
    def _seed(self) -> int:
        """Taken from the data, so that no one can place the top eigenvector orthogonal to a known start."""
        return zlib.crc32(np.einsum("ij,ij->i", self._X, self._X).tobytes())

    @cached_property
    def _medians(self) -> Array:
        return column_medians(self._X).astype(np.float64)

    @cached_property
    def _fixed_origin(self) -> Array | None:
        """The median of three rows."""
        a, b, c = self._X[[0, len(self._X) // 2, -1]].astype(np.float64, copy=False)
        return self._unless_near_zero(c.clip(np.minimum(a, b), np.maximum(a, b)))

    @cached_property
    def _row_products(self) -> Array:
        """DDᵀ about the fixed origin, which does not depend on the weights."""
        return Frame.unweighted(self._X).about(self._fixed_origin).row_products()


class _Spectrum:
    def __init__(self, arithmetic: Float64, w: Array, frame: Frame, pair: eigen.Eigenpair) -> None:
        self.top_eigenvalue = _times_four_to(Fraction(pair.value), frame.exponent)
        self.projections = partial(arithmetic.projections, w, self.top_eigenvalue)
        self.scores = frame.scores
        self._vector = pair.vector

    @cached_property
    @np.errstate(all="ignore")
    def top_eigenvector(self) -> Array:
        v = self._vector()
        del self._vector  # it may hold a Gram matrix
        v.setflags(write=False)
        return v


def _mean(X: Array, w: Array, exponent: int) -> Array:
    """A first estimate of μ_w, corrected by the mean of the differences from it."""
    share, unit = w / w.max(), 2.0**exponent
    frame = Frame.of(X, share)
    total = frame.mass
    first = frame.combine(share / unit if exponent else share) / total
    origin = (first * unit).clip(-_MAX, _MAX) if exponent else first
    mean: Array = (origin / unit + frame.about(origin, exponent).combine(share) / total) * unit
    return mean


def _times_four_to(x: Fraction, exponent: int) -> Fraction:
    return x * Fraction(4) ** exponent if exponent else x


def _heaviest_row(X: Array, w: Array) -> Array:
    """A surviving row that is at most √(nλ) from μ_w, as it holds at least 1/n of the mass."""
    row: Array = X[(w == w.max()).argmax()].astype(np.float64)  # `w.argmax()` would copy a read-only w
    return row


def _rescaled(unscaled: Frame) -> Frame:
    """The frame in which the largest entry of √(w_i/W)·(x_i − origin) is near 1."""
    reach = np.where(unscaled.w > 0, np.minimum(unscaled.reach(), _MAX), 0)
    exponents = np.frexp(reach)[1] + np.frexp(np.sqrt(unscaled.w / unscaled.mass))[1]
    return unscaled.about(unscaled.origin, int(exponents[reach > 0].max()) if reach.any() else 0)
