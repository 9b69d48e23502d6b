"""The validated arguments of one run, and what they demand of its mass."""

from fractions import Fraction

from numpy.typing import ArrayLike

from iterfilter import bounds, validation
from iterfilter.arithmetic import Arithmetic
from iterfilter.arithmetic.float64 import Float64
from iterfilter.errors import AssumptionViolated, InvalidParameter, NoMassLeft
from iterfilter.weights import Iterate

MASS_ROUNDING = 2.0**-48  # what one step may cost the mass by rounding


class Problem:
    """η, σ and C as exact fractions, and the first iterate. With σ unknown, C is 0."""

    def __init__(self, X: ArrayLike, eta: object, sigma: object, threshold: object, digits: object) -> None:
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

        points = validation.points(X)
        arithmetic: Arithmetic
        if digits is None:
            arithmetic = Float64(points, None if self.sigma is None else self.C)
        else:
            from iterfilter.arithmetic.multiprecision import Multiprecision  # mpmath is slow to import

            arithmetic = Multiprecision(validation.digits(digits, points.shape))
        self.start = Iterate(arithmetic.points(points), arithmetic.uniform_weights(len(points)), arithmetic)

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
