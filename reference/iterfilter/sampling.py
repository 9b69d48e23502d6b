"""From μ_g to the true mean μ, for i.i.d. draws with two moments. spec/true-mean.md has the proof."""

import math
import numbers
import sys
from dataclasses import dataclass

from iterfilter import bounds, validation
from iterfilter.errors import InvalidParameter

LARGEST_SIZE = 2**53

# Any ε gives a true guarantee. The choice among these never looks at the draws, so it costs no probability.
_FAR_PROBABILITIES = [2 ** (-j / 8) for j in range(9, 513)]


@dataclass(frozen=True)
class Guarantee:
    """Run the filter with this `eta` and `sigma`, and its mean is within `radius` of μ, but for the stated chance."""

    eta: float
    sigma: float
    radius: float
    epsilon: float  # bounds the chance that one draw is far
    cutoff: float  # R: a draw is far if it is more than this from μ
    far_fraction: float  # bounds the fraction of draws that are far
    shift: float  # bounds ‖μ_g − μ‖ once the far draws are replaced by μ


def true_mean_guarantee(n: int, d: int, eta: float, sigma: float, failure_probability: float = 0.01) -> Guarantee:
    """The guarantee for n draws in R^d with covariance ⪯ σ²I, of which an adversary replaces at most ηn."""
    for name, size in (("n", n), ("d", d)):
        if isinstance(size, bool) or not isinstance(size, numbers.Integral) or not 1 <= size <= LARGEST_SIZE:
            raise InvalidParameter(f"{name} must be a whole number from 1 to 2**53, not {size!r}")
    eta, sigma = float(validation.eta(eta)), float(validation.non_negative("sigma", sigma))
    delta = float(validation.non_negative("failure_probability", failure_probability))
    if sigma < sys.float_info.min:
        raise InvalidParameter(f"sigma must be positive and not subnormal, not {sigma}")
    if not 0 < delta < 1:
        raise InvalidParameter(f"failure_probability must be above 0 and below 1, not {delta}")

    ell = math.log(3 * (int(d) + 1)) - math.log(delta)
    options = [unit for epsilon in _FAR_PROBABILITIES if (unit := _at_unit_sigma(int(n), int(d), eta, ell, epsilon))]
    if not options:
        raise InvalidParameter(
            f"{n} draws are too few: with the far draws counted as corrupted, eta = {eta} would reach 1/2. "
            f"This needs more than {2 * ell / (3 * (0.5 - eta)):.3g} draws, or a larger failure_probability"
        )
    best = min(options, key=lambda option: option.radius)
    lengths = {name: sigma * getattr(best, name) for name in ("sigma", "radius", "cutoff", "shift")}
    if math.inf in lengths.values():
        raise InvalidParameter(f"sigma = {sigma} is so large that the guarantee overflows: rescale the data")
    return Guarantee(eta=best.eta, epsilon=best.epsilon, far_fraction=best.far_fraction, **lengths)


def _at_unit_sigma(n: int, d: int, eta: float, ell: float, epsilon: float) -> Guarantee | None:
    def deviation(variance: float, largest: float) -> float:
        """Bernstein's bound for an average of n terms."""
        return math.sqrt(2 * variance * ell / n) + 2 * largest * ell / (3 * n)

    R = math.sqrt(d / epsilon)
    far_fraction = epsilon + deviation(epsilon, 1)
    if eta + far_fraction >= 0.5:
        return None
    sigma = math.sqrt(1 + deviation(R**2, R**2))
    shift = math.sqrt(epsilon) + deviation(d, 2 * R)
    radius = sigma * math.sqrt(bounds.sharp_error_bound_squared(eta + far_fraction)) + shift
    return Guarantee(eta + far_fraction, sigma, radius, epsilon, R, far_fraction, shift)
