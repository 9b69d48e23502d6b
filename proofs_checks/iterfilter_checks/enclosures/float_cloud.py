"""The mean and covariance of weighted points in float64, with rigorous error bounds (derived in spec/rounding.md)."""

import math
from functools import cached_property

import numpy as np
from gmpy2 import mpq

from iterfilter.arithmetic import Array
from iterfilter_checks.enclosures.interval import Interval, Real, power_of_two
from iterfilter_checks.enclosures.vectors import Ball, dot, gamma, scaled_difference

_FLOOR = 2.0**-400  # added to every size that enters a bound, it covers all underflow


class FloatCloud:
    """Points with positive weights, held as x_i = anchor + D_i·2^exponent."""

    vector = Ball.of

    def __init__(self, points: Array, weights: Array) -> None:
        self.n, self.d = points.shape
        share = weights / weights.max()
        self.share = share / math.fsum(share.tolist())
        self.anchor = _near_the_mean(points, self.share)
        self.D, self.exponent = scaled_difference(points, self.anchor)
        spread = self.share @ abs(self.D)
        self.identical = not spread.any() and not self.D.any()
        if self.identical:
            self.exponent = -1100  # below every float, so that the floor blurs nothing
        self.offset = Ball(self.share @ self.D, gamma(self.n + 6) * (spread + _FLOOR), self.exponent)

    def mean_minus(self, other: "FloatCloud | Array") -> Ball:
        """μ_w less a point, or less another cloud's mean."""
        if isinstance(other, FloatCloud):
            return self.mean_minus(other.anchor) - other.offset
        return Ball.difference(self.anchor, other) + self.offset

    def project(self, v: Ball) -> Ball:
        """⟨v, x_i − μ_w⟩ for each point."""
        blur = gamma(self.d + 2) * _norm(v.mid) + _norm(v.rad)
        from_anchor = Ball(self.D @ v.mid, self._row_norms * blur, self.exponent + v.exponent)
        projections: Ball = from_anchor - dot(self.offset, v)
        return projections

    def top_variance(self, hint: Array | None = None) -> Real:
        """‖Σ_w‖ = ‖Y‖², where Y has rows √(w_i/W)·(x_i − μ_w). `hint` may be its top direction."""
        if self.identical:
            return mpq(0)
        Y = self.D - self.offset.mid
        Y *= np.sqrt(self.share)[:, np.newaxis]
        sizes = np.sqrt(self.share) * (self._row_norms + _norm(self.offset.mid))
        error_in_Y = mpq(gamma(8) * _norm(sizes) + _norm(self.offset.rad))

        tall = self.n >= self.d
        gram = Y.T @ Y if tall else Y @ Y.T
        if hint is not None:
            hint = Ball.of(hint).mid if tall else Y @ Ball.of(hint).mid
        lo, hi = _top_eigenvalue(gram, hint)
        error_in_gram = gamma(max(self.n, self.d) + 4) * gram.trace()
        root_lo = mpq(math.sqrt(max(lo - error_in_gram, 0)) * (1 - gamma(3))) - error_in_Y
        root_hi = mpq(math.sqrt(hi + error_in_gram) * (1 + gamma(3))) + error_in_Y
        unit = power_of_two(2 * self.exponent)
        return Interval(max(root_lo, 0) ** 2 * unit, root_hi**2 * unit)

    @cached_property
    def _row_norms(self) -> Array:
        norms: Array = np.sqrt(np.einsum("ij,ij->i", self.D, self.D)) * (1 + gamma(self.d + 4)) + _FLOOR
        return norms


@np.errstate(all="ignore")
def _near_the_mean(points: Array, share: Array) -> Array:
    """Any anchor is sound, and a near one is tight. A row is preferred where rounding cannot tell it from the mean."""
    row, mean = points[share.argmax()], share @ points
    return np.where(abs(row - mean) > 2 * gamma(len(points) + 4) * abs(mean) + 1e-300, mean, row)


def _norm(x: Array) -> float:
    """An upper bound on ‖x‖."""
    return math.sqrt(x @ x) * (1 + gamma(len(x) + 4)) + _FLOOR


def _top_eigenvalue(gram: Array, hint: Array | None) -> tuple[float, float]:
    """Bounds that trust no eigensolver: a Rayleigh quotient from below, and from above a t with tI − G ⪰ 0."""
    k, trace = len(gram), float(gram.trace())
    if k == 1:
        return trace, trace
    if trace < _FLOOR**2:
        return 0.0, 2 * trace
    G = gram / trace
    u = np.linalg.eigh(G)[1][:, -1] if hint is None or not hint @ hint > _FLOOR**2 else hint
    u = u / abs(u).max()
    quotient = float(u @ G @ u / (u @ u))
    rounding = gamma(3 * k + 8)  # of the quotient, as ‖ |G| ‖ ≤ trace = 1
    t = quotient + rounding
    while True:
        try:
            np.linalg.cholesky(t * np.eye(k) - G)
        except np.linalg.LinAlgError:
            if hint is not None:
                return _top_eigenvalue(gram, None)
            t += 15 * (t - quotient)
        else:  # Cholesky's backward error is at most γ_{k+2} times the trace of tI − G
            return (quotient - rounding) * trace, (t * (1 + k * gamma(k + 4)) + gamma(4)) * trace
