"""mpmath arithmetic. Its exponents are unbounded, so the formulas stand as the lecture writes them."""

from fractions import Fraction

import mpmath
import numpy as np

from iterfilter.arithmetic import HEADROOM, Array, Scalar, Spectrum
from iterfilter.arithmetic.frame import column_medians


class Multiprecision:
    """Works in a context of its own, so the caller's `mpmath.mp.dps` neither matters nor changes."""

    def __init__(self, digits: int) -> None:
        self.mp = mpmath.MPContext()
        self.mp.dps = digits
        self.unit_roundoff: float = 2.0 ** -min(self.mp.prec, 1000)

    def points(self, X: Array) -> Array:
        return np.array([[self.mp.mpf(x) for x in row] for row in X.astype(np.float64).tolist()], dtype=object)

    def uniform_weights(self, n: int) -> Array:
        return np.full(n, self.mp.mpf(1) / n, dtype=object)

    def export(self, values: Array) -> Array:
        # As the caller's own mpf, with every digit kept.
        return np.array([mpmath.mp.make_mpf(x._mpf_) for x in values], dtype=object)

    def mean(self, X: Array, w: Array) -> Array:
        anchor, offset = _anchor_and_offset(X, w)
        return anchor + offset

    def spectrum(self, X: Array, w: Array) -> Spectrum:
        return _Spectrum(self.mp, X, w)


class _Spectrum:
    def __init__(self, mp: mpmath.MPContext, X: Array, w: Array) -> None:
        self._mp, self._X = mp, X
        anchor, offset = _anchor_and_offset(X, w)
        self._centred = (X - anchor - offset) * (w > 0)[:, np.newaxis]
        Y = self._centred * np.array([[mp.sqrt(share)] for share in w / w.sum()])
        tall = len(X) >= X.shape[1]
        lines = (Y.T if tall else Y).tolist()
        values, vectors = mp.eigsy(mp.matrix([[mp.fdot(a, b) for b in lines] for a in lines]))
        top = len(lines) - 1  # eigsy sorts upwards
        u = np.array([vectors[i, top] for i in range(len(lines))], dtype=object)
        v = u if tall else u @ Y
        self.top_eigenvalue = exact(values[top])
        self.top_eigenvector: Array = v / (mp.sqrt(v @ v) or 1)
        self.top_eigenvector.setflags(write=False)

    def scores(self, v: Array) -> Array:
        tau: Array = (self._centred @ v) ** 2
        return tau

    def projections(self, v: Array, C: Fraction) -> tuple[Array, Scalar]:
        X, C = self._X, C * HEADROOM
        return (X - column_medians(X)) @ v, self._mp.mpf(C.numerator) / C.denominator


def _anchor_and_offset(X: Array, w: Array) -> tuple[Array, Array]:
    """μ_w as a surviving row plus an offset, so that data far from the origin keeps its digits."""
    anchor = X[w.argmax()]
    return anchor, w @ (X - anchor) / w.sum()


def exact(x: Scalar) -> Fraction:
    """The value of one of mpmath's finite numbers."""
    sign, mantissa, exponent, _ = x._mpf_
    return Fraction((-1) ** sign * int(mantissa)) * Fraction(2) ** int(exponent)
