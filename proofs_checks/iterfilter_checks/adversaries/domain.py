"""Where a claim lets the adversaries go."""

import math
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Protocol

import numpy as np
from gmpy2 import mpq

from iterfilter import bounds
from iterfilter.arithmetic import Array
from iterfilter_checks.checking import allowances
from iterfilter_checks.checking.allowances import LARGEST_SHARE, Precision
from iterfilter_checks.model.claim import Claim, Dtype, Inliers, Sigma
from iterfilter_checks.model.formula import Undefined
from iterfilter_checks.model.instance import Instance
from iterfilter_checks.numerics.interval import lower, sqrt, to_float

# Up to here even fourth powers stay in range; beyond, a failure is put down to overflow.
ORDINARY_MAGNITUDE = {Dtype.FLOAT64: 1e30, Dtype.FLOAT32: 1e8}
GAUSSIAN_POINTS, GAUSSIAN_POINTS_PER_DIMENSION = 200, 20
_FLOAT32_POINTS = 4_400  # beyond, the rounding of a float32 sum is no longer small against the bound
_NEAR, _FARTHER = np.split(np.array(sorted(range(-2_000, 2_000), key=lambda gap: abs(gap - 0.25))), [9])  # gaps in n
_MOST_SIZES = 30  # to try a formula on


class Regime(StrEnum):
    """Instances whose failures have an id of their own, so that waiving them waives nothing else."""

    OVERFLOW = "overflow"
    ETA_ROUNDING = "eta-rounding"
    NON_FINITE = "non-finite"


class Shaped(Protocol):
    @property
    def n(self) -> int: ...
    @property
    def d(self) -> int: ...


def rounds_exactly(f: int, n: int) -> bool:
    """Whether the floor, the rounding and the ceiling of `eta * n` all give f."""
    return f / n * n == f


@dataclass(frozen=True)
class InputDomain:
    """For a candidate, σ² is a normal float and rounding is small against the bound. The reference gets everything."""

    claim: Claim = field(default_factory=Claim)
    for_candidate: bool = True
    passes_eta: bool = False  # whether the candidate gets η as a float, which can round

    @cached_property
    def precision(self) -> Precision:
        return Precision.of(self.claim.dtype)

    @property
    def leaves_truth_open(self) -> bool:
        """Whether any ground truth that fits the data will do. A sample is no sample once rows are relabelled."""
        told_of_one_set = self.claim.kappa is not None and self.claim.sigma is Sigma.KNOWN
        return self.claim.inliers is Inliers.ANY and not told_of_one_set

    def bound(self, n: int, f: int, d: int, sigma: float = 1.0) -> float:
        """The error allowed, in units of σ or, under κ, of the root of the spread."""
        variance = mpq(sigma) ** 2
        return to_float(sqrt(self.claim.allowed_at(n, f, d, variance) / variance))

    # Magnitudes.

    def reach(self, extreme: bool) -> float:
        """The greatest magnitude."""
        most = float(np.finfo(self.claim.dtype).max) if extreme else self.ordinary_magnitude
        return min(most, self.claim.max_magnitude or most) * (1 if extreme and not self.claim.max_magnitude else 0.999)

    @property
    def ordinary_magnitude(self) -> float:
        return ORDINARY_MAGNITUDE[Dtype(self.claim.dtype)]

    def sigma_range(self, extreme: bool) -> tuple[float, float]:
        if self.claim.sigma is Sigma.ONE:
            return 0.999, 0.999  # rounding the data must not lift the spread above 1
        widest = 1e4 * math.sqrt(float(np.finfo(self.claim.dtype).tiny)) if self.for_candidate else 1e-200
        least = max(widest, 10 / self.reach(extreme))
        return least, max(1, 0.01 / least)

    @property
    def unit_scale(self) -> float:
        """The spread nearest 1 that the claim allows."""
        return min(1, self.sigma_range(False)[1])

    def farthest_shift(self, n: int, f: int, d: int) -> float:
        """In units of σ."""
        if not self.for_candidate:
            return 100 / float(self.precision.u)
        bound = min(self.bound(n, f, d) or 0.1, _margin(n, f))
        return max(1, bound * float(LARGEST_SHARE / self.precision.gamma(2 * n + 8)) / math.sqrt(d) / 1.5)

    # Sizes.

    def limits(self, side: str, d: int = 1) -> tuple[int, float]:
        """The least and the most of n (with d columns) or of d."""
        claim, gaussian = self.claim, self.claim.inliers is Inliers.GAUSSIAN
        most_n = claim.max_n or math.inf
        if claim.dtype is Dtype.FLOAT32:
            most_n = min(most_n, max(_FLOAT32_POINTS, claim.min_n))
        if side == "n":
            return max(claim.min_n, gaussian * max(GAUSSIAN_POINTS, GAUSSIAN_POINTS_PER_DIMENSION * d)), most_n
        return claim.min_d, min(
            claim.max_d or math.inf, most_n / GAUSSIAN_POINTS_PER_DIMENSION if gaussian else math.inf
        )

    def span(self, side: str, wanted: tuple[int, int], d: int = 1) -> tuple[int, int]:
        """The part of a range of n or d within the limits or, where it lies outside them, a range just inside."""
        least, most = self.limits(side, d)
        low = max(least, int(wanted[0] if wanted[0] <= most else most / 1.5))
        return low, max(low, int(min(most, wanted[1] if wanted[1] >= least else least * 1.5)))

    @cached_property
    def max_eta(self) -> float:
        """A declared threshold is safe only for the η at which it is at least C*."""
        safe = 0.5 if self.claim.threshold is None else 0.5 - 1 / max(self.claim.threshold, 1) + 1e-12
        return min(self.claim.max_eta, safe)

    def allows_size(self, n: int, f: int, d: int) -> bool:
        claim = self.claim
        if not (
            self.limits("n", d)[0] <= n <= (claim.max_n or n)
            and claim.min_d <= d <= (claim.max_d or d)
            and 0 <= 2 * f < n
            and claim.min_eta <= f / n <= claim.max_eta
            and claim.threshold_at(mpq(f, n)) >= bounds.critical_threshold(mpq(f, n))
        ):
            return False
        try:
            return not claim.in_own_terms or self.bound(n, f, d) < math.inf
        except Undefined:
            return False

    def claims_size(self, case: Shaped) -> bool:
        """Whether the claim names a limit on whatever is large about this shape."""
        tall, wide = case.d <= 16 and case.n > 256, case.n <= 64 and case.d > 256
        return bool((self.claim.max_n or wide) and (self.claim.max_d or tall))

    def size_near(self, n: int, eta: float, d: int, awkward: bool = False) -> tuple[int, int] | None:
        """The nearest (n, f) that the claim allows. If `awkward`, eta * n falls just short of f; else it is f."""
        return self._size_near(n, eta, d, np.less if awkward else np.equal if self._keeps_eta_exact else None)

    def shape_near(self, n: int, eta: float, d: int) -> tuple[int, int, int] | None:
        """The nearest (n, d, f) that the claim allows, however far outside it these are."""
        d = int(np.clip(d, *self.limits("d")))
        n = int(np.clip(n, *self.limits("n", d)))
        size = self.size_near(n, min(max(eta, self.claim.min_eta), self.max_eta), d)
        return size and (size[0], d, size[1])

    @cached_property
    def _keeps_eta_exact(self) -> bool:
        """Not if the claim leaves no other choice, as 7 bad rows of 25 do."""
        least, d = self.limits("n", self.claim.min_d)[0], self.claim.min_d
        if self.claim.max_n is None or self.claim.min_eta == 0:
            return self.for_candidate
        return self.for_candidate and bool(self._size_near(least, (self.claim.min_eta + self.max_eta) / 2, d, np.equal))

    def _size_near(self, n: int, eta: float, d: int, relation: np.ufunc | None) -> tuple[int, int] | None:
        least, most = self.limits("n", d)
        for gaps in _NEAR, _FARTHER:
            sizes = (n + gaps)[(least <= n + gaps) & (n + gaps <= most), np.newaxis]
            f = np.minimum(np.maximum(np.rint(eta * sizes), eta > 0), (sizes - 1) // 2) + np.array([0, 1, -1])
            fits = relation(f / sizes * sizes, f) if relation else f >= 0
            fits &= (f >= (eta > 0)) & (2 * f < sizes) & (self.claim.min_eta <= f / sizes) & (f / sizes <= self.max_eta)
            for k, j in np.argwhere(fits)[:_MOST_SIZES]:
                if self.allows_size(*(size := (int(sizes[k, 0]), int(f[k, j]))), d):
                    return size
        return None

    # Instances.

    def instance(self, X: Array, is_bad: Array, removed: Array | None, f: int, layout: str, name: str = "") -> Instance:
        """With the least σ. κ speaks of exactly n − f rows, and of no removed originals."""
        if self.claim.kappa is not None:
            is_bad, removed = is_bad | (np.cumsum(~is_bad) <= f - is_bad.sum()), None
        return Instance(X, is_bad, removed=removed, f=f, layout=layout, name=name, non_finite=self.claim.non_finite)

    def with_sigma(self, tight: Instance, slack: float, if_zero: float) -> Instance:
        """An instance whose σ is the least possible, with the σ that the candidate is to get."""
        if self.claim.sigma is Sigma.ONE:
            return tight.with_sigma(1.0)
        if tight.sigma == 0 and (self.for_candidate or slack > 1.1):
            return tight.with_sigma(if_zero)
        return tight.with_sigma(tight.sigma * (slack if self.claim.kappa is None else 1))

    def regime(self, instance: Instance) -> Regime | None:
        if instance.non_finite:
            return Regime.NON_FINITE
        if instance.magnitude > self.ordinary_magnitude or instance.sigma < 1 / self.ordinary_magnitude:
            return Regime.OVERFLOW
        rounds = self.passes_eta and self._keeps_eta_exact and not rounds_exactly(instance.f, instance.n)
        return Regime.ETA_ROUNDING if rounds else None

    def admits(self, instance: Instance) -> bool:
        """Whether a candidate may be judged on this instance."""
        claim, info, limit = self.claim, np.finfo(self.claim.dtype), self.claim.max_magnitude or math.inf
        if not (
            self.allows_size(instance.n, instance.f, instance.d)
            and instance.magnitude <= limit
            and max(1 / limit, math.sqrt(info.tiny)) <= instance.sigma <= math.sqrt(info.max) / 100
            and instance.meets_assumption_2
        ):
            return False
        try:
            allowed = claim.allowed_squared(instance)
        except Undefined:
            return False
        # A told σ must be that of S for κ to apply, and a set with no spread has σ = 0.
        if (
            claim.kappa is not None
            and claim.sigma is Sigma.KNOWN
            and instance.sigma > instance.least_sigma * (1 + 1e-9)
        ):
            return False
        needed = allowances.error(instance, self.precision) / LARGEST_SHARE
        margin = instance.sigma * _margin(instance.n, instance.f)
        return bool(needed <= lower(allowances.error_scale(instance, allowed)) and needed <= margin)


def _margin(n: int, f: int) -> float:
    """In σ, what a mean's rounding must also be small against. Near η = 1/2 a step is safe by little, and E is vast."""
    return 10 * math.sqrt(1 - 2 * f / n)
