"""The filter's (f, κ)-robustness. S is the set of the n − f clean rows, with mean x̄_S and covariance Σ_S."""

from iterfilter import bounds
from iterfilter_checks.checking import premises as given
from iterfilter_checks.checking.comparison import Comparison
from iterfilter_checks.checking.lemma import Place, Role, Scope, lemma
from iterfilter_checks.checking.premises import Premise
from iterfilter_checks.checking.quantities import Quantities
from iterfilter_checks.numerics.interval import sum_of_roots_squared

KAPPA = Place("beyond the notes", "kappa.md")

ALL_BAD = Premise("exactly-f", "exactly ηn bad points", lambda s: s.bad_mass == s.eta)
STOPPED = Premise(
    "stopped-for-s",
    "λ ≤ 2(1 − η)‖Σ_S‖/(1 − 2η), which is C* at σ² = (1 − η)‖Σ_S‖",
    lambda s: Comparison(s.lam, "≤", bounds.critical_threshold(s.eta) * (1 - s.eta) * s.lam_S),
    optional=True,
)


@lemma(
    "kappa",
    KAPPA,
    "‖μ_w − x̄_S‖ ≤ √(κ‖Σ_S‖), with κ = 3η/(1 − 2η) and S the clean rows",
    Scope.ITERATE,
    given.MINORITY,
    *given.PARTS,
    ALL_BAD,
    given.INV,
    STOPPED,
    role=Role.COROLLARY,
    proof=("main-lemma.near-mu-w", "kappa.near-x-s", "kappa.triangle", "kappa.masses", "kappa.radius"),
)
def kappa(s: Quantities) -> Comparison:
    """Put the bound on λ into the last line: η/(1 − 2η) + 2η/(1 − 2η) is κ."""
    bound = bounds.kappa(s.eta) * s.lam_S
    return Comparison(
        s.mu_w_to_x_S_squared, "≤", bound, "‖μ_w − x̄_S‖ ≤ bound", squared=True, tolerance=s.tolerance.variances
    )


@lemma("kappa.near-x-s", KAPPA, "‖m_c − x̄_S‖ ≤ √(c‖Σ_S‖ / W_c)", Scope.ITERATE, *given.PARTS)
def near_x_s(s: Quantities) -> Comparison:
    """The clean weights and the clean mass removed make up S, and balance about x̄_S. Their two means alone give a
    variance of (W_c/c)‖m_c − x̄_S‖², and no variance of S exceeds ‖Σ_S‖."""
    return Comparison(s.m_c_to_x_S_squared, "≤", s.c * s.lam_S / s.W_c, squared=True, tolerance=s.tolerance.variances)


@lemma("kappa.triangle", KAPPA, "‖μ_w − x̄_S‖ ≤ ‖m_c − μ_w‖ + ‖m_c − x̄_S‖", Scope.ITERATE, *given.PARTS)
def triangle(s: Quantities) -> Comparison:
    """Go from μ_w to x̄_S by way of m_c."""
    detour = sum_of_roots_squared(s.m_c_to_mu_w_squared, s.m_c_to_x_S_squared)
    return Comparison(s.mu_w_to_x_S_squared, "≤", detour, squared=True, tolerance=s.tolerance.variances)


@lemma("kappa.masses", KAPPA, "(1 − η)W_b + (1 − 2η)c ≤ ηW_c", Scope.ITERATE, given.BOX, ALL_BAD, given.INV)
def masses(s: Quantities) -> Comparison:
    """W_b = η − b and W_c = 1 − η − c, so this is INV times 1 − η."""
    return Comparison((1 - s.eta) * s.W_b + (1 - 2 * s.eta) * s.c, "≤", s.eta * s.W_c)


@lemma(
    "kappa.radius",
    KAPPA,
    "‖μ_w − x̄_S‖ ≤ √(ηλ/(1 − η) + η‖Σ_S‖/(1 − 2η))",
    Scope.ITERATE,
    given.MINORITY,
    *given.PARTS,
    ALL_BAD,
    given.INV,
    proof=kappa.proof[:-1],
)
def radius(s: Quantities) -> Comparison:
    """Cauchy–Schwarz on √(W_b λ) + √(c‖Σ_S‖), with (√((1 − η)W_b), √((1 − 2η)c)) as the first vector. By the line
    above, its length is at most √(ηW_c)."""
    bound = s.eta * s.lam / (1 - s.eta) + s.eta * s.lam_S / (1 - 2 * s.eta)
    return Comparison(s.mu_w_to_x_S_squared, "≤", bound, squared=True, tolerance=s.tolerance.variances)
