"""Where a claim lets the adversaries go."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from gmpy2 import mpq

from iterfilter import bounds
from iterfilter_checks.checking import allowances
from iterfilter_checks.checking.allowances import LARGEST_SHARE, Precision
from iterfilter_checks.model.claim import Claim, Inliers, Sigma
from iterfilter_checks.model.instance import Instance
from iterfilter_checks.numerics.interval import lower, to_float

# Up to here even fourth powers stay in range; beyond, a failure is put down to overflow.
ORDINARY_MAGNITUDE = {"float64": 1e30, "float32": 1e8}
GAUSSIAN_POINTS, GAUSSIAN_POINTS_PER_DIMENSION = 200, 20
_SIZE_SEARCH = 2_000


def rounds_exactly(f: int, n: int) -> bool:
    """Whether the floor, the rounding and the ceiling of `eta * n` all give f."""
    return f / n * n == f


@dataclass(frozen=True)
class InputDomain:
    """For a candidate, σ² is a normal float and rounding is small against the bound. The reference gets everything."""

    claim: Claim = field(default_factory=Claim)
    for_candidate: bool = True

    @cached_property
    def precision(self) -> Precision:
        return Precision.of(self.claim.dtype)

    def reach(self, extreme: bool) -> float:
        """The greatest magnitude."""
        dtype = self.claim.dtype
        most = float(np.finfo(dtype).max) if extreme else ORDINARY_MAGNITUDE[dtype]
        return min(most, self.claim.max_magnitude or most) * (1 if extreme and not self.claim.max_magnitude else 0.999)

    def sigma_range(self, extreme: bool) -> tuple[float, float]:
        if self.claim.sigma is Sigma.ONE:
            return 0.999, 0.999  # rounding the data must not lift the spread above 1
        widest = 1e4 * math.sqrt(float(np.finfo(self.claim.dtype).tiny)) if self.for_candidate else 1e-200
        least = max(widest, 10 / self.reach(extreme))
        return least, max(1, 0.01 / least)

    def farthest_shift(self, n: int, f: int, d: int) -> float:
        """In units of σ."""
        if not self.for_candidate:
            return 100 / float(self.precision.u)
        bound = math.sqrt(to_float(self.claim.bound_squared(mpq(f, n)))) or 0.1
        return max(1, bound * float(LARGEST_SHARE / self.precision.gamma(2 * n + 8)) / math.sqrt(d) / 4)

    def with_sigma(self, tight: Instance, slack: float, if_zero: float) -> Instance:
        """An instance whose σ is the least possible, with the σ that the candidate is to get."""
        if self.claim.sigma is Sigma.ONE:
            return tight.with_sigma(1.0)
        if tight.sigma == 0 and (self.for_candidate or slack > 1):
            return tight.with_sigma(if_zero)
        return tight.with_sigma(tight.sigma * slack)

    def fewest_points(self, d: int) -> int:
        gaussian = self.claim.inliers is Inliers.GAUSSIAN
        return max(self.claim.min_n, gaussian * max(GAUSSIAN_POINTS, GAUSSIAN_POINTS_PER_DIMENSION * d))

    @cached_property
    def max_eta(self) -> float:
        """A declared threshold is safe only for the η at which it is at least C*."""
        safe = 0.5 if self.claim.threshold is None else 0.5 - 1 / max(self.claim.threshold, 1) + 1e-12
        return min(self.claim.max_eta, safe)

    def allows_size(self, n: int, f: int, d: int) -> bool:
        claim = self.claim
        return (
            self.fewest_points(d) <= n <= (claim.max_n or n)
            and claim.min_d <= d <= (claim.max_d or d)
            and 0 <= 2 * f < n
            and claim.min_eta <= f / n <= claim.max_eta
            and claim.threshold_at(mpq(f, n)) >= bounds.critical_threshold(mpq(f, n))
        )

    def sizes_near(self, n: int, eta: float, d: int) -> Iterator[tuple[int, int]]:
        """The (n, f) that the claim allows, nearest to these first."""
        for gap in range(_SIZE_SEARCH):
            for size in (n + gap, n - gap) if 0 < gap < n else (n + gap,):
                nearest = min(max(round(eta * size), eta > 0), (size - 1) // 2)
                for f in (nearest, nearest + 1, nearest - 1):
                    if (f > 0 or eta == 0) and self.allows_size(size, int(f), d):
                        yield size, int(f)

    def regime(self, instance: Instance) -> str | None:
        """The id that answers for failures on this instance, if it is not an ordinary one."""
        most = ORDINARY_MAGNITUDE[self.claim.dtype]
        if instance.magnitude > most or instance.sigma < 1 / most:
            return "overflow"
        return None if rounds_exactly(instance.f, instance.n) else "eta-rounding"

    def admits(self, instance: Instance) -> bool:
        """Whether a candidate may be judged on this instance."""
        info, limit = np.finfo(self.claim.dtype), self.claim.max_magnitude or math.inf
        if not (
            self.allows_size(instance.n, instance.f, instance.d)
            and instance.magnitude <= limit
            and max(1 / limit, math.sqrt(info.tiny)) <= instance.sigma <= math.sqrt(info.max) / 100
            and instance.meets_assumption_2
        ):
            return False
        scale = allowances.error_scale(instance, self.claim.allowed_squared(instance))
        return bool(allowances.error(instance, self.precision) <= LARGEST_SHARE * lower(scale))
