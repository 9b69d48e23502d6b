"""The mean and covariance of weighted points in exact rationals. Only an eigenvalue needs an interval."""

from collections.abc import Iterable
from functools import cached_property

import mpmath
import numpy as np
from gmpy2 import mpq

from iterfilter.arithmetic import Array
from iterfilter_checks.numerics.arrays import Exact, Vector
from iterfilter_checks.numerics.interval import Rational, Real, between, power_of_two, rational
from iterfilter_checks.numerics.moments import Moments


class ExactCloud(Moments):
    """Points with positive weights."""

    def __init__(self, points: Exact, weights: Array) -> None:
        self.points = points
        w = Exact.of(weights)
        self.share = w * (1 / w.sum())
        self.mean: Exact = self.share @ points

    def mean_minus(self, other: Moments | Array) -> Exact:
        if isinstance(other, np.ndarray):
            return self.mean - Exact.of(other)
        assert isinstance(other, ExactCloud)
        return self.mean - other.mean

    def project(self, v: Vector) -> Exact:
        assert isinstance(v, Exact)
        return self.points @ v - self.mean.dot(v)

    def total_variance(self) -> Rational:
        return (self.share @ (self.points * self.points)).sum() - self.mean.dot(self.mean)

    def top_variance(self, digits: int, landmarks: Iterable[Rational] = ()) -> Real:
        """‖Σ_w‖ to so many digits. If it is at most a landmark that it nearly equals, the interval shows so."""
        A, b = self._pencil
        if len(b) == 1:
            return mpq(A[0, 0], b[0])
        lo, hi = _top_eigenvalue(A, b, digits)
        for t in landmarks:
            if lo <= t < hi and _is_semidefinite(np.diag([x * t for x in b]) - A):
                hi = t
        return between(lo, hi)

    @cached_property
    def _pencil(self) -> tuple[Array, Array]:
        """(A, b) of side min(n, d), such that ‖Σ_w‖ is the least t with t·diag(b) − A ⪰ 0."""
        D = self.points - self.mean
        n, d = D.integers.shape
        transposed = Exact(D.integers.T, D.unit)
        if n >= d:
            return (transposed * self.share @ D).rationals(), np.full(d, mpq(1), dtype=object)
        return (D @ transposed).rationals(), 1 / self.share.rationals()


def _top_eigenvalue(A: Array, b: Array, digits: int) -> tuple[Rational, Rational]:
    """mpmath's answer, widened by the residuals of its factorisation M ≈ QΛQᵀ (Weyl's inequality)."""
    k = len(b)
    with mpmath.workdps(digits):
        number = np.frompyfunc(lambda q: mpmath.mpf(int(q.numerator)) / int(q.denominator), 1, 1)
        roots = np.array([mpmath.sqrt(x) for x in number(b)], dtype=object)
        M = mpmath.matrix((number(A) / np.outer(roots, roots)).tolist())
        values, Q = mpmath.eigsy(M)
        top = rational(max(values))
        residual = rational(mpmath.mnorm(M - Q * mpmath.diag(values) * Q.T, "f"))
        skew = rational(mpmath.mnorm(Q.T * Q - mpmath.eye(k), "f"))
        own_rounding = (k + 2) ** 3 * power_of_two(2 - mpmath.mp.prec)  # in M and in the two residuals
    error = 2 * (residual + top * (skew + own_rounding))
    return max(top - error, mpq(0)), top + error


def _is_semidefinite(M: Array) -> bool:
    """Symmetric elimination, exactly."""
    while len(M):
        pivot, row = M[0, 0], M[0, 1:]
        if pivot < 0 or (pivot == 0 and any(row)):
            return False
        M = M[1:, 1:] - np.outer(row, row / pivot) if pivot else M[1:, 1:]
    return True
