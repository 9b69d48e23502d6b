"""The filter's exact worst error, for η ≤ 1/4. k = √(2/(1 − 2η)), so that √C* = kσ."""

from iterfilter import bounds
from iterfilter_checks.checking import premises as given
from iterfilter_checks.checking.comparison import Comparison
from iterfilter_checks.checking.lemma import Place, Role, Scope, lemma
from iterfilter_checks.checking.premises import Premise
from iterfilter_checks.checking.quantities import Quantities
from iterfilter_checks.numerics.interval import sqrt, sum_of_roots_squared

WORST = Place("beyond the notes", "tightness.md#the-exact-worst-error")

QUARTER = Premise("quarter", "η ≤ 1/4", lambda s: 4 * s.eta <= 1, optional=True)
STOPPED = Premise("stopped", "λ ≤ C*", lambda s: Comparison(s.lam, "≤", s.C_star), optional=True)


@lemma(
    "worst-error",
    WORST,
    "for η ≤ 1/4, ‖δ‖ ≤ σ√(η/(1 − η))·(1 + k), with k = √(2/(1 − 2η))",
    Scope.ITERATE,
    given.MINORITY,
    *given.PARTS,
    QUARTER,
    given.ASSUMPTION_2,
    given.INV,
    STOPPED,
    role=Role.COROLLARY,
    proof=("main-lemma", "worst-error.cauchy", "worst-error.masses"),
)
def worst_error(s: Quantities) -> Comparison:
    """Put the bound on the masses into the bound by Cauchy–Schwarz. An attack that provokes no step attains it."""
    bound = sum_of_roots_squared(*bounds.worst_error_terms(s.eta)) * s.variance
    return Comparison(s.delta_squared, "≤", bound, "‖μ_w − μ_g‖ ≤ bound", squared=True, tolerance=s.tolerance.variances)


@lemma(
    "worst-error.cauchy",
    WORST,
    "‖δ‖ ≤ σ√((1 + k)(kW_b + 1 − W_c) / W_c)",
    Scope.ITERATE,
    given.MINORITY,
    *given.PARTS,
    given.ASSUMPTION_2,
    STOPPED,
    proof=("main-lemma",),
)
def cauchy(s: Quantities) -> Comparison:
    """Put λ ≤ C* = k²σ² into the Main Lemma. Then use Cauchy–Schwarz, with the vectors (√(kW_b), √(1 − W_c)) and
    (√k, 1)."""
    k = sqrt(bounds.critical_threshold(s.eta))
    bound = s.variance * (1 + k) * (k * s.W_b + 1 - s.W_c) / s.W_c
    return Comparison(s.delta_squared, "≤", bound, squared=True, tolerance=s.tolerance.variances)


@lemma(
    "worst-error.masses",
    WORST,
    "(kW_b + 1 − W_c) / W_c ≤ η(1 + k)/(1 − η)",
    Scope.ITERATE,
    given.MINORITY,
    *given.PARTS,
    QUARTER,
    given.INV,
)
def masses(s: Quantities) -> Comparison:
    """Write W_c = 1 − η − t. If t ≤ 0, use W_b ≤ η. Otherwise INV gives W_b ≤ η − t, and clearing the fractions leaves
    t ≤ k(1 − 2η)t. That is true, as k(1 − 2η) ≥ 1 exactly when η ≤ 1/4."""
    k = sqrt(bounds.critical_threshold(s.eta))
    most = s.eta * (1 + k) / (1 - s.eta)
    return Comparison((k * s.W_b + 1 - s.W_c) / s.W_c, "≤", most, tolerance=s.tolerance.masses)
