"""Float64 arithmetic that neither overflows nor cancels on any finite input."""

import sys
import zlib
from fractions import Fraction
from functools import cached_property

import numpy as np

from iterfilter.arithmetic import Array, Spectrum, eigen
from iterfilter.arithmetic.frame import TILE_ENTRIES, Frame

_MAX = sys.float_info.max
_ITERATE_FROM = 400  # the least min(n, d) at which Lanczos beats one Gram product


class Float64:
    """For the points X. Knowing C allows shortcuts on large data: an iterative solver above C, and no centring."""

    unit_roundoff = 2.0**-53

    def __init__(self, X: Array, C: Fraction | None) -> None:
        self._X, self._C = X, C if X.size > TILE_ENTRIES else None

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
        # Centring guards against cancellation, and there is little while the data lies within a few √C of 0.
        near_zero = self._C is not None and float(row @ row) < 16 * min(X.shape) * self._C
        frame = Frame(X, w, None if near_zero else row)
        lam, v, accurate = self._top_eigenpair(frame)
        if not accurate:
            frame = _rescaled(X, w, self.mean(X, w))
            lam, v, _ = self._top_eigenpair(frame)
        elif X.size > TILE_ENTRIES and row @ row < 1e4 * lam:  # scores cancel only the root of what a Gram product does
            frame = Frame(X, w, None)
        v = v.copy()  # not a view that keeps every eigenvector alive
        v.setflags(write=False)
        return Spectrum(_times_four_to(Fraction(lam), frame.exponent), v, frame.scores)

    def _top_eigenpair(self, frame: Frame) -> eigen.Eigenpair:
        if self._C is not None and min(frame.X.shape) >= _ITERATE_FROM:
            above = min(_times_four_to(self._C, -frame.exponent), Fraction(_MAX))
            if pair := eigen.lanczos(frame, float(above), self._seed):
                return pair
        return eigen.dense(frame, self._row_products if frame.origin is None and not frame.tall else None)

    @cached_property
    def _seed(self) -> int:
        """Taken from the data, so that no one can place the top eigenvector orthogonal to a known start."""
        return zlib.crc32(np.einsum("ij,ij->i", self._X, self._X).tobytes())

    @cached_property
    def _row_products(self) -> Array:
        """XXᵀ, which does not depend on the weights."""
        whole = Frame(self._X, np.ones(len(self._X)), None)
        return sum(D @ D.T for _, _, D in whole.tiles())  # type: ignore[return-value]


def _mean(X: Array, w: Array, exponent: int) -> Array:
    """A first estimate of μ_w, corrected by the mean of the differences from it."""
    share, unit = w / w.max(), 2.0**exponent
    total = share.sum()
    first = Frame(X, w, None).combine(share / unit) / total
    origin = (first * unit).clip(-_MAX, _MAX) if exponent else first
    mean: Array = (origin / unit + Frame(X, w, origin, exponent).combine(share) / total) * unit
    return mean


def _times_four_to(x: Fraction, exponent: int) -> Fraction:
    return x * Fraction(4) ** exponent if exponent else x


def _heaviest_row(X: Array, w: Array) -> Array:
    """A surviving row that is at most √(nλ) from μ_w, as it holds at least 1/n of the mass."""
    row: Array = X[w.argmax()].astype(np.float64)
    return row


def _rescaled(X: Array, w: Array, origin: Array) -> Frame:
    """The frame in which the largest entry of √(w_i/W)·(x_i − origin) is near 1."""
    unscaled = Frame(X, w, origin)
    reach = np.minimum(unscaled.reach(), _MAX)
    exponents = np.frexp(reach)[1] + np.frexp(np.sqrt(unscaled.share))[1]
    return Frame(X, w, origin, int(exponents[reach > 0].max()) if reach.any() else 0)
