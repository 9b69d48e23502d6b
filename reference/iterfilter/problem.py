"""The validated arguments of one run, and what they demand of its mass."""

from enum import StrEnum
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

from iterfilter import bounds, validation
from iterfilter.arithmetic import Arithmetic, Array
from iterfilter.arithmetic.float64 import Float64
from iterfilter.arithmetic.frame import distances_from_middle
from iterfilter.errors import AssumptionViolated, InvalidParameter, NoMassLeft
from iterfilter.weights import Iterate

MASS_ROUNDING = 2.0**-48  # more than rounding can cost the mass in one step


class Method(StrEnum):
    LECTURE = "lecture"
    FAST = "fast"


class Problem:
    """η, σ and C as exact fractions, and the first iterate. With σ unknown, C is 0."""

    def __init__(
        self,
        X: ArrayLike,
        eta: object,
        sigma: object,
        threshold: object,
        digits: object,
        method: object = Method.LECTURE,
        non_finite: object = False,
    ) -> None:
        self.method = validation.choice("method", method, Method)
        self.eta = validation.eta(eta)
        self.sigma = None if sigma is None else validation.non_negative("sigma", sigma)
        self.threshold = critical = bounds.critical_threshold(self.eta)
        self.guaranteed = self.sigma is not None  # whether the theorem speaks of this run
        if threshold is not None:
            if self.sigma is None:
                raise InvalidParameter("threshold is a multiple of σ², so it needs sigma; give both or neither")
            asked = validation.non_negative("threshold", threshold)
            self.guaranteed = asked >= critical * bounds.NEARLY
            self.threshold = max(asked, critical) if self.guaranteed else asked
        self.C: Fraction = Fraction(0) if self.sigma is None else self.threshold * self.sigma**2
        self._least_mass = float(bounds.least_mass(self.eta))

        lenient = validation.flag("non_finite", non_finite)
        points = validation.points(X, non_finite=lenient)
        void = self._void_rows(points) if lenient else None
        if void is not None:
            points = points.copy()
            points[void] = points[void.argmin()]  # even at weight 0, a NaN would spoil every sum
        self._points = points

        arithmetic: Arithmetic
        if digits is None:
            arithmetic = Float64(points, None if self.sigma is None else self.C, rough=self.method is Method.FAST)
        else:
            from iterfilter.arithmetic.multiprecision import Multiprecision  # mpmath is slow to import

            arithmetic = Multiprecision(validation.digits(digits, points.shape))
        w = arithmetic.uniform_weights(len(points))
        self.start = Iterate(arithmetic.points(points), w if void is None else w * ~void, arithmetic)

    def most_bad(self, n: int) -> int:
        """ηn, rounded down, but never below the count that a float η stands for: 0.3 is less than 3/10."""
        nearest = round(self.eta * n)
        return nearest if nearest / n <= float(self.eta) else nearest - 1

    def core(self) -> Iterate:
        """The start without ηn rows that lie far out, those at weight 0 among them. Any such rows would do."""
        w = self.start.weights
        distances = np.where(w > 0, distances_from_middle(self._points), np.nan)  # NaN sorts last
        kept = len(w) - self.most_bad(len(w))
        core = w.copy()
        core[distances.argpartition(kept - 1)[kept:]] *= 0
        return self.start.with_weights(core)

    def keeps_enough_mass(self, iterate: Iterate, steps_taken: int) -> bool:
        """Whether w is in K_2η, but for what rounding has cost the weights and their sum."""
        rounding = MASS_ROUNDING * (steps_taken + 8)
        return bool(iterate.mass > 0 and iterate.mass >= self._least_mass - rounding)

    def require_mass(self, iterate: Iterate, steps_taken: int) -> None:
        """Raise if this iterate refutes η and σ (Obs 3), or has no mean."""
        if self.guaranteed and not self.keeps_enough_mass(iterate, steps_taken):
            raise AssumptionViolated(
                f"the data contradicts eta={float(self.eta):g} and sigma={float(self.sigma or 0):g}: by step "
                f"{steps_taken} the filter had removed {1 - float(iterate.mass):.4g} of the mass, and it removes at "
                f"most 2·eta = {float(2 * self.eta):g} when both are right. Raise sigma (the clean points' largest "
                "standard deviation in any direction), raise eta, or leave sigma out."
            )
        if iterate.mass == 0:
            raise NoMassLeft(
                f"step {steps_taken} removed every remaining point. threshold={float(self.threshold):g} is below "
                f"2/(1 − 2·eta) = {float(bounds.critical_threshold(self.eta)):g}; raise it or leave it out."
            )

    def _void_rows(self, points: Array) -> Array | None:
        """Which rows hold NaN or ±Inf, if any do. They are surely bad, so INV holds with them at weight 0."""
        void = ~validation.finite_rows(points)
        count, n = np.count_nonzero(void), len(void)
        if count > self.most_bad(n):
            raise AssumptionViolated(
                f"{count:,} of the {n:,} rows hold a value that is missing or not finite, but eta={float(self.eta):g} "
                f"allows only {self.most_bad(n):,} bad rows. Raise eta to cover them as well as the other bad rows; "
                "or, if they are only incomplete, drop them or fill the values."
            )
        return void if count else None
