"""How far a correct floating-point filter may stray from the exact lemmas. spec/rounding.md derives each formula."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Self

import numpy as np
from gmpy2 import mpfr, mpq

from iterfilter.arithmetic import Array
from iterfilter_checks.model.instance import Instance
from iterfilter_checks.numerics.interval import Rational, Real, lower, power_of_two, sqrt, to_float, upper

LARGEST_SHARE = mpq(1, 100)  # an allowance above this share of the quantity that it guards would pass anything


@dataclass(frozen=True)
class Precision:
    """A binary floating-point format. mpmath's has no least normal number."""

    bits: int
    least_normal: float = 0.0

    @classmethod
    @cache
    def of(cls, dtype: str) -> Self:
        info = np.finfo(dtype)
        return cls(int(info.nmant) + 1, float(info.smallest_normal))

    @cached_property
    def u(self) -> Rational:
        return power_of_two(-self.bits)

    @cached_property
    def underflow(self) -> Rational:
        """More than one underflow can lose."""
        return 2 * self.u * mpq(self.least_normal)

    def rounded(self, x: Rational) -> Rational:
        return mpq(mpfr(x, self.bits))

    def gamma(self, k: int) -> Rational:
        """γ_k = ku/(1 − ku). From ku = 1/2 on it only needs to be large enough to count as vacuous."""
        return k * self.u / max(1 - k * self.u, mpq(1, 2))


def error(instance: Instance, precision: Precision) -> Rational:
    """A, added to the bound on ‖mean − μ_g‖. Outliers never enter it."""
    n = instance.n
    return precision.gamma(2 * n + 8) * instance.clean_reach + 2 * n * instance.d * precision.underflow


def error_scale(instance: Instance, allowed_squared: Real) -> Real:
    """What A must be small against: the bound, or σ/10 where that is 0, as at η = 0."""
    return sqrt(allowed_squared) if upper(allowed_squared) else mpq(instance.sigma) / 10


def weighted_mean(instance: Instance, w: Array, precision: Precision) -> Rational:
    """On ‖mean − μ_w‖."""
    share = w.astype(np.float64) / float(w.max())
    half = share / (2 * share.sum())  # halved, or the sum could round up to infinity
    faint = instance.row_norms[(w > 0) & (half < precision.least_normal)]  # such a share has few digits
    return (
        precision.gamma(2 * instance.n + 8) * 2 * mpq(half @ instance.row_norms)
        + precision.underflow * len(faint) * mpq(faint.max(initial=0))
        + error(instance, precision)
    )


def anchor(instance: Instance, precision: Precision) -> Rational:
    """What ‖mean − μ_w‖ may be besides, if the mean is taken about a row so near that σ dwarfs the loss."""
    gamma = precision.gamma(2 * instance.n + 8)
    harmless = instance.row_norms <= to_float(LARGEST_SHARE * mpq(instance.sigma) / gamma)
    return gamma * mpq(instance.row_norms[harmless].max(initial=0))


def eigenvalue(instance: Instance, precision: Precision) -> Rational:
    """On the relative error of a computed λ. √u is where iterative solvers commonly stop."""
    n, d = instance.n, instance.d
    return upper(sqrt(precision.u)) + min(n, d) * precision.gamma(2 * n + 2 * d + 8)


def box(instance: Instance, precision: Precision) -> Rational:
    """On the relative rise of a weight. Each update may round twice, and a right run has at most 2f + 1 of them."""
    return precision.gamma(4 * instance.f + 6)


def update(instance: Instance, w: Array, root_tau_max: Rational, precision: Precision) -> Rational:
    """On each factor 1 − τ_i/τ_max of a step from w, and so on the mass that the step moves."""
    reach = mpq(instance.row_norms[w > 0].max()) + instance.n * precision.underflow / precision.u
    return 8 * (_projection(instance, precision) * reach / root_tau_max + precision.u)


def light_scores(instance: Instance, least_weight: Rational, precision: Precision) -> Rational:
    """What a factor may be off by besides, if the scores are read from the left singular vectors of √w·(X − μ_w)."""
    return 4 * precision.gamma(instance.n + instance.d) * upper(sqrt(1 / least_weight))


def invariant(instance: Instance, removed: Rational, C_star: Rational, precision: Precision) -> Rational:
    """On c − b, once so much mass is removed. Rounding misplaces a share of that, however many steps it took."""
    clean_reach = instance.clean_reach
    if clean_reach and C_star <= 0:
        return mpq(1)
    reach = (clean_reach and clean_reach / lower(sqrt(C_star))) + 1 + upper(sqrt(min(instance.n, instance.d)))
    return 4 * _projection(instance, precision) * reach * removed + precision.gamma(8 * instance.f + 8)


def _projection(instance: Instance, precision: Precision) -> Rational:
    """The error of a computed ⟨v, x_i − μ_w⟩, relative to the size of the points."""
    return precision.gamma(2 * instance.n + 2 * instance.d + 8)
