"""The mean and covariance of weighted points in float64, with rigorous error bounds (derived in spec/rounding.md)."""

import math
from functools import cached_property

import numpy as np
from gmpy2 import mpq

from iterfilter.arithmetic import Array
from iterfilter_checks.numerics.arrays import Ball, Vector, blocks, exact_sum, gamma, scaled_difference
from iterfilter_checks.numerics.interval import ZERO, Interval, Rational, Real, power_of_two, to_float
from iterfilter_checks.numerics.moments import Moments

_FLOOR = 2.0**-400  # added to every size that enters a bound, it covers all underflow


class Offsets:
    """Points as x_i = anchor + D_i·2^exponent, with |D| < 1. Any anchor is sound, and one near the mean is tight."""

    @np.errstate(all="ignore")
    def __init__(self, points: Array, weights: Array) -> None:
        share = weights / weights.max()
        row, mean = points[share.argmax()], (share / share.sum()) @ points
        # Where rounding cannot tell a row from the mean, the row is better: identical points then give D = 0.
        self.anchor = np.where(abs(row - mean) > 2 * gamma(len(points) + 4) * abs(mean) + 1e-300, mean, row)
        self.D, self.exponent = scaled_difference(points, self.anchor)
        self.row_norms = np.sqrt(np.einsum("ij,ij->i", self.D, self.D)) * (1 + gamma(points.shape[1] + 4)) + _FLOOR
        self.all_zero = self.exponent == 0 and not self.D.any()
        self._latest: list[tuple[Ball, Array]] = []

    def times(self, v: Ball) -> Array:
        """D @ v. The clouds of one state all ask for the same two directions, δ and the step's."""
        products = next((products for u, products in self._latest if u is v), None)
        if products is None:
            products = self.D @ v.mid
            self._latest = [*self._latest[-1:], (v, products)]
        return products

    @cached_property
    def row_products(self) -> Array:
        products: Array = self.D @ self.D.T
        return products


class FloatCloud(Moments):
    """The rows `support` of some offsets, with positive weights."""

    def __init__(self, offsets: Offsets, support: Array, weights: Array, total: Rational | None) -> None:
        self.offsets, self.support, self.anchor = offsets, support, offsets.anchor
        self.n, self.d = offsets.D.shape
        self.share = np.zeros(self.n)
        heaviest = weights.max()
        relative = weights / heaviest
        self.share[support] = relative / to_float(exact_sum(relative) if total is None else total / mpq(heaviest))
        self.identical = len(support) == self.n and offsets.all_zero  # a part of D may be 0 by underflow
        self.exponent = -1100 if self.identical else offsets.exponent  # below every float, so the floor blurs nothing
        self.mean_norm = float(self.share @ offsets.row_norms) * (1 + gamma(2 * self.n + 12))
        self.mean_error = gamma(self.n + 6) * self.mean_norm  # in norm, and so in each column
        self.offset = Ball(self.share @ offsets.D, np.full(self.d, self.mean_error), self.exponent)
        self.mean_square = float(np.einsum("i,i,i", self.share, offsets.row_norms, offsets.row_norms)) * (
            1 + gamma(self.n + 6)
        )

    @property
    def tight(self) -> bool:
        """Whether the anchor and the scale suit these weights."""
        variance = self.mean_square - self.offset.mid @ self.offset.mid
        return bool(self.identical or variance > max(self.mean_square / 16, _FLOOR))

    def mean_minus(self, other: Moments | Array) -> Ball:
        if isinstance(other, np.ndarray):
            return self._minus(other, self._sharp_offset)
        assert isinstance(other, FloatCloud)
        if other.identical:
            return self._minus(other.anchor, self.offset)
        return (self.offset if other.offsets is self.offsets else self._minus(other.anchor, self.offset)) - other.offset

    def _minus(self, point: Array, offset: Ball) -> Ball:
        if self.identical and np.array_equal(self.anchor, point):
            return Ball(np.zeros(self.d), np.zeros(self.d), self.exponent)
        return Ball.difference(self.anchor, point) + offset

    @cached_property
    def _sharp_offset(self) -> Ball:
        """With each column's own error, which takes another pass. A returned mean may be right to its last digits."""
        size = np.full(self.d, _FLOOR)
        for rows in blocks(self.n, self.d, least=4):
            size += self.share[rows] @ abs(self.offsets.D[rows])
        return Ball(self.offset.mid, gamma(self.n + 6) * size, self.exponent)

    def project(self, v: Vector) -> Ball:
        assert isinstance(v, Ball)
        length, doubt = _norm(v.mid), _norm(v.rad)
        blur = (gamma(self.d + 4) * length + doubt) * (1 + gamma(8))
        products = self.offsets.times(v).take(self.support) - self.offset.mid @ v.mid
        shared = self.mean_norm * blur + self.mean_error * (length + doubt)
        return Ball(products, self.offsets.row_norms.take(self.support) * blur + shared, self.exponent + v.exponent)

    def total_variance(self) -> Real:
        """Its rounding is within that of the Gram matrix."""
        if self.identical:
            return ZERO
        share = mpq(1 - float(self.offset.mid @ self.offset.mid) / self.mean_square)
        return self._variance_between(share, share)

    def top_variance(self, hint: Array | None = None) -> Real:
        """‖Σ_w‖. `hint` may be its top direction."""
        if self.identical:
            return ZERO
        D, s = self.offsets.D, np.sqrt(self.share)
        hint = None if hint is None else Ball.of(hint).mid
        if self.n >= self.d:
            gram = -np.outer(self.offset.mid, self.offset.mid)
            for rows in blocks(self.n, self.d, least=1024):
                Y = np.einsum("ij,i->ij", D[rows], s[rows])
                gram += Y.T @ Y
        else:  # the Gram matrix of the rows √(w_i/W)·(x_i − μ_w) has the same top eigenvalue
            gram = self.offsets.row_products * s * s[:, np.newaxis]
            gram -= np.outer(s, s @ gram)
            gram -= np.outer(gram @ s, s)
            hint = None if hint is None else s * (D @ hint - self.offset.mid @ hint)
        lo, hi = _top_eigenvalue(gram / self.mean_square, hint)
        return self._variance_between(mpq(lo), mpq(hi))

    def _variance_between(self, lo: Rational, hi: Rational) -> Real:
        """From shares of the mean square."""
        error = mpq(6 * gamma(self.n + self.d + 10))
        unit = mpq(self.mean_square) * power_of_two(2 * self.exponent)
        return Interval(max(lo - error, ZERO) * unit, (hi + error) * unit)


def _norm(x: Array) -> float:
    """An upper bound on ‖x‖."""
    return math.sqrt(x @ x) * (1 + gamma(len(x) + 4)) + _FLOOR


def _top_eigenvalue(G: Array, hint: Array | None) -> tuple[float, float]:
    """For ‖G‖_F about 1 at most. No eigensolver is trusted: below is a Rayleigh quotient, above a t with tI − G ⪰ 0."""
    k = len(G)
    if k == 1:
        return float(G[0, 0]), float(G[0, 0])
    u = np.linalg.eigh(G)[1][:, -1] if hint is None or not hint @ hint > _FLOOR**2 else hint
    u = u / abs(u).max()
    quotient = float(u @ G @ u / (u @ u))
    rounding = gamma(3 * k + 8)
    t = quotient + rounding
    while True:
        try:
            np.linalg.cholesky(t * np.eye(k) - G)
        except np.linalg.LinAlgError:
            if hint is not None:
                return _top_eigenvalue(G, None)
            t += 15 * (t - quotient)
        else:  # Cholesky's backward error is at most γ_{k+2} times the trace of tI − G
            return quotient - rounding, t + k * abs(t) * gamma(k + 4) + rounding
