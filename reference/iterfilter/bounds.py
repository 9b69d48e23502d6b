"""Every constant of the analysis, defined once.

Each formula is rational, so the same lines serve exact fractions, intervals and Z3's terms. Bounds on a norm are
therefore squared; a bound of the form √p + √q is given as the pair (p, q). `variance` is σ², and `lam` is λ = ‖Σ_w‖.
"""

from fractions import Fraction
from typing import Any, TypeAlias

Number: TypeAlias = Any  # anything with + − × ÷

NEARLY = 1 - Fraction(1, 2**44)  # a threshold this share of C* is C*: a caller's own 2 / (1 - 2 * eta) is rounded
STAGE_RATIO = Fraction(4, 3)  # with σ unknown, each stage of the fast method divides λ by at least this
STAGE_MARGIN = 9  # and its first threshold is at most this many times the C* of some (1 − η)n rows


def critical_threshold(eta: Number) -> Number:
    """C*/σ². Along any direction with more variance than C*, a step is safe."""
    return 2 / (1 - 2 * eta)


def clean_share(eta: Number, lam: Number, C: Number) -> Number:
    """Under INV, with λ > C ≥ C*, the clean points hold at most this share of Σ w_iτ_i. It is below 1/2."""
    return eta + (1 - 2 * eta) * C / (2 * lam)


def least_mass(eta: Number) -> Number:
    """Obs 3: a run stays in K_2η, so it keeps this much mass."""
    return 1 - 2 * eta


def most_steps(eta: Number, n: Number) -> Number:
    """Obs 1."""
    return 2 * eta * n


def main_lemma_terms(W_c: Number, W_b: Number, lam: Number, variance: Number) -> tuple[Number, Number]:
    """The Main Lemma: ‖μ_w − μ_g‖ ≤ √p + √q for any weights in the box with clean mass W_c > 0."""
    return W_b * lam / W_c, variance * (1 - W_c) / W_c


def k_gamma_terms(eta: Number, gamma: Number, lam: Number, variance: Number) -> tuple[Number, Number]:
    """The Main Lemma at its worst over K_γ, for γ + η < 1."""
    return main_lemma_terms(1 - gamma - eta, eta, lam, variance)


def radius_squared(eta: Number, lam: Number, variance: Number) -> Number:
    """Obs 2: under INV, ‖μ_w − μ_g‖² is at most this."""
    return 2 * eta * (lam + variance) / (1 - 2 * eta)


def error_bound_squared(eta: Number) -> Number:
    """The theorem: E²/σ²."""
    return 2 * eta * (3 - 2 * eta) / (1 - 2 * eta) ** 2


def sharp_radius_squared(eta: Number, lam: Number, variance: Number) -> Number:
    """Sharper than Obs 2, from the same premises: the Main Lemma at its worst over all weights with INV."""
    return 2 * eta * (lam + variance / (1 - 2 * eta))


def sharp_error_bound_squared(eta: Number) -> Number:
    """The sharp theorem: E♯²/σ². It is never above E²/σ², and some input attains it at η = 1/4."""
    return 6 * eta / (1 - 2 * eta)


def worst_error_terms(eta: Number) -> tuple[Number, Number]:
    """For η ≤ 1/4 the error is at most σ(√p + √q), and some input attains that if ηn is whole."""
    return eta / (1 - eta), critical_threshold(eta) * eta / (1 - eta)


def kappa(eta: Number) -> Number:
    """Told σ² = (1 − η)‖Σ_S‖ for a set S of n − f rows, the filter has ‖μ_w − x̄_S‖² ≤ κ‖Σ_S‖."""
    return 3 * eta / (1 - 2 * eta)


def unknown_sigma_terms(eta: Number) -> tuple[Number, Number]:
    """With σ unknown the error is at most σ(√p + √q), for every η < 1/2."""
    return error_bound_squared(eta), 4 * eta / (1 - 2 * eta) ** 2


def unknown_sigma_k_terms(eta: Number) -> tuple[Number, Number]:
    """A second such bound, for η < 1/3: the Main Lemma over K_2η at λ = C*. The smaller of the two applies."""
    return k_gamma_terms(eta, 2 * eta, critical_threshold(eta), 1)


def fast_unknown_sigma_terms(eta: Number) -> tuple[Number, Number]:
    """The fast method's σ(√p + √q) with σ unknown, for every η < 1/2. From η = 1/4 on it is below the first bound."""
    lam = STAGE_RATIO * critical_threshold(eta)
    return sharp_radius_squared(eta, lam, 1), lam * 2 * eta / (1 - 2 * eta)
