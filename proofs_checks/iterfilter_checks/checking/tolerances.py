"""What rounding may do to each comparison, and what that must be small against. spec/rounding.md has the table."""

from typing import Protocol

from gmpy2 import mpq

from iterfilter_checks.checking import allowances
from iterfilter_checks.checking.comparison import Tolerance
from iterfilter_checks.checking.run import State
from iterfilter_checks.model.claim import Bound
from iterfilter_checks.numerics.arrays import length
from iterfilter_checks.numerics.interval import ZERO, Rational, Real, lower, sqrt, upper


class Measured(Protocol):
    """The quantities that tolerances depend on."""

    @property
    def W(self) -> Rational: ...
    @property
    def lam(self) -> Real: ...
    @property
    def tau_max(self) -> Real: ...
    @property
    def allowed_squared(self) -> Real: ...


class Tolerances:
    def __init__(self, state: State, s: Measured) -> None:
        self.s, self.run, self.now = s, state.run, state.now
        self.instance, self.precision = self.run.instance, self.run.precision
        self.one_point = mpq(1, self.instance.n)

    # The candidate's rounding.

    def weight(self) -> Tolerance:
        return Tolerance(self.one_point, allowances.box(self.instance, self.precision) * self.one_point)

    def growth(self) -> Tolerance:
        return Tolerance(1, allowances.box(self.instance, self.precision))

    def step(self) -> Tolerance:
        return Tolerance(self.one_point, self._update)

    def factor(self) -> Tolerance:
        light = allowances.light_scores(self.instance, self.now.least_positive, self.precision)
        return Tolerance(1, self._update + light)

    def inv(self) -> Tolerance:
        return Tolerance(self.one_point, self._invariant)

    def mass(self) -> Tolerance:
        """A filter that stops by its mass also rounds that sum."""
        return Tolerance(self.one_point, self._invariant + self.precision.gamma(self.instance.n))

    def total_score(self) -> Tolerance:
        scale = self.s.W * self.s.lam
        return Tolerance(scale, upper(scale) * self._eigenvalue + self._mean**2)

    def threshold(self) -> Tolerance:
        root = upper(sqrt(self.run.C))
        return Tolerance(root, root * self._eigenvalue + self._mean)

    def mean(self) -> Tolerance:
        """However small σ is, a pass may use the last digits of the mean: no float could do better."""
        assert self.run.mean is not None
        last_digits = 4 * self.precision.u * length(self.run.mean)
        scale = sqrt(self.instance.variance) + last_digits / allowances.LARGEST_SHARE
        return Tolerance(scale, self._mean + allowances.anchor(self.instance, self.precision))

    def error(self) -> Tolerance:
        """Any bound but E may be attained, and then leaves no room for the rounding of a decision by an eigenvalue."""
        claim, scale = self.run.claim, allowances.error_scale(self.instance, self.s.allowed_squared)
        attained = claim.bound is Bound.SHARP or claim.in_own_terms
        deciding = upper(sqrt(self.s.allowed_squared)) * self._eigenvalue if attained else ZERO
        return Tolerance(scale, allowances.error(self.instance, self.precision) + deciding)

    def far_error(self, far_squared: Real) -> Tolerance:
        return Tolerance(sqrt(far_squared), allowances.error(self.instance, self.precision))

    # The checks' own rounding, where two sides may be equal.

    def masses(self) -> Tolerance:
        return Tolerance(1)

    def variances(self) -> Tolerance:
        return Tolerance(self.s.lam + self.instance.variance)

    @property
    def _update(self) -> Rational:
        root = lower(sqrt(self.s.tau_max))
        return allowances.update(self.instance, self.now.w, root, self.precision) if root else mpq(1)

    @property
    def _invariant(self) -> Rational:
        return allowances.invariant(self.instance, 1 - self.s.W, self.run.C_star, self.precision)

    @property
    def _mean(self) -> Rational:
        return allowances.weighted_mean(self.instance, self.now.w, self.precision)

    @property
    def _eigenvalue(self) -> Rational:
        return allowances.eigenvalue(self.instance, self.precision)
