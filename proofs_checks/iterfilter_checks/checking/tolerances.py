"""What rounding may do to each comparison, and what that must be small against. spec/rounding.md has the table."""

from typing import TYPE_CHECKING

from gmpy2 import mpq

from iterfilter_checks.checking import allowances
from iterfilter_checks.checking.comparison import Tolerance
from iterfilter_checks.model.claim import Bound
from iterfilter_checks.numerics.arrays import length
from iterfilter_checks.numerics.interval import ZERO, Rational, Real, lower, sqrt, upper

if TYPE_CHECKING:
    from iterfilter_checks.checking.quantities import Quantities


class Tolerances:
    def __init__(self, s: "Quantities") -> None:
        self.s, self.instance, self.precision = s, s.instance, s.run.precision

    # The candidate's rounding.

    def weight(self) -> Tolerance:
        return Tolerance(self.s.one_point, allowances.box(self.instance, self.precision) * self.s.one_point)

    def growth(self) -> Tolerance:
        return Tolerance(1, allowances.box(self.instance, self.precision))

    def step(self) -> Tolerance:
        return Tolerance(self.s.one_point, self._update)

    def factor(self) -> Tolerance:
        light = allowances.light_scores(self.instance, self.s.state.now.least_positive, self.precision)
        return Tolerance(1, self._update + light)

    def inv(self) -> Tolerance:
        return Tolerance(self.s.one_point, self._invariant)

    def mass(self) -> Tolerance:
        """A filter that stops by its mass also rounds that sum."""
        return Tolerance(self.s.one_point, self._invariant + self.precision.gamma(self.s.n))

    def total_score(self) -> Tolerance:
        scale = self.s.W * self.s.lam
        return Tolerance(scale, upper(scale) * self._eigenvalue + self._mean**2)

    def threshold(self) -> Tolerance:
        root = upper(sqrt(self.s.C))
        return Tolerance(root, root * self._eigenvalue + self._mean)

    def mean(self) -> Tolerance:
        """However small σ is, a pass may use the last digits of the mean: no float could do better."""
        assert self.s.run.mean is not None
        last_digits = 4 * self.precision.u * length(self.s.run.mean)
        return Tolerance(sqrt(self.s.variance) + last_digits / allowances.LARGEST_SHARE, self._mean)

    def error(self) -> Tolerance:
        """Any bound but E may be attained, and then leaves no room for the rounding of a decision by an eigenvalue."""
        claim, scale = self.s.claim, allowances.error_scale(self.instance, self.s.allowed_squared)
        attained = claim.bound is Bound.SHARP or claim.in_own_terms
        deciding = upper(sqrt(self.s.allowed_squared)) * self._eigenvalue if attained else ZERO
        return Tolerance(scale, allowances.error(self.instance, self.precision) + deciding)

    def far_error(self, far_squared: Real) -> Tolerance:
        return Tolerance(sqrt(far_squared), allowances.error(self.instance, self.precision))

    # The checks' own rounding, where two sides may be equal.

    def masses(self) -> Tolerance:
        return Tolerance(1)

    def variances(self) -> Tolerance:
        return Tolerance(self.s.lam + self.s.variance)

    @property
    def _update(self) -> Rational:
        root = lower(sqrt(self.s.tau_max))
        return allowances.update(self.instance, self.s.state.now.w, root, self.precision) if root else mpq(1)

    @property
    def _invariant(self) -> Rational:
        return allowances.invariant(self.instance, 1 - self.s.W, self.s.C_star, self.precision)

    @property
    def _mean(self) -> Rational:
        return allowances.weighted_mean(self.instance, self.s.state.now.w, self.precision)

    @property
    def _eigenvalue(self) -> Rational:
        return allowances.eigenvalue(self.instance, self.precision)
