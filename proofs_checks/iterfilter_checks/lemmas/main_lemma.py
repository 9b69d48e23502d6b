"""The Main Lemma: a wrong mean shows in the covariance. δ = μ_w − μ_g, and m_c is the clean points' weighted mean."""

from iterfilter import bounds
from iterfilter_checks.checking import premises as given
from iterfilter_checks.checking.comparison import Comparison
from iterfilter_checks.checking.lemma import Place, Role, Scope, Weaker, lemma
from iterfilter_checks.checking.premises import Premise
from iterfilter_checks.checking.quantities import Quantities
from iterfilter_checks.numerics.interval import square, sum_of_roots_squared

STATEMENT = Place("Main Lemma", "main-lemma.md")
WITHOUT_LABELS = Place("Main Lemma", "main-lemma.md#forms-without-labels")
LECTURE = Place("Main Lemma's proof", "main-lemma-proof.md#the-lectures-proof")
SHARP = Place("Main Lemma's proof, sharpened", "main-lemma-proof.md#the-sharp-proof")

IN_K_GAMMA = Premise("k-gamma", "γ + η < 1, where γ = 1 − W", lambda s: s.eta < s.W)
UNDER_INV = given.MINORITY, *given.ITERATE, given.ASSUMPTION_2, given.INV


@lemma(
    "main-lemma",
    STATEMENT,
    "‖μ_w − μ_g‖ ≤ (√(W_b λ) + σ√(1 − W_c)) / √W_c",
    Scope.ITERATE,
    *given.PARTS,
    given.ASSUMPTION_2,
    role=Role.STATED,
    proof=("main-lemma.near-mu-w", "main-lemma.near-mu-g", "main-lemma.triangle"),
    in_the_notes=Weaker("main-lemma.combined", "This has W_c below the line, where the claim has √W_c."),
    has_margin=True,
)
def main_lemma(s: Quantities) -> Comparison:
    """The mean moves only through bad mass that survives, which shows in λ, and through clean mass that is missing,
    which ② limits. Put the two bounds on m_c into the triangle."""
    bound = sum_of_roots_squared(*bounds.main_lemma_terms(s.W_c, s.W_b, s.lam, s.variance))
    return Comparison(s.delta_squared, "≤", bound, "‖μ_w − μ_g‖ ≤ bound", squared=True, tolerance=s.tolerance.variances)


# The lecture's proof. A removed original has weight 0.


@lemma("main-lemma.expand", LECTURE, "W‖δ‖² = Σ w_i⟨x_i − μ_g, δ⟩", Scope.ITERATE, *given.ITERATE)
def expand(s: Quantities) -> Comparison:
    """Wδ = Σ w_i(x_i − μ_g), by the definition of μ_w; take the inner product with δ."""
    return Comparison(s.W * s.delta_squared, "=", s.pull, tolerance=s.tolerance.variances)


@lemma("main-lemma.centred", LECTURE, "(1/n) Σ_{S_good} ⟨x − μ_g, δ⟩ = 0", Scope.ITERATE, *given.ITERATE)
def centred(s: Quantities) -> Comparison:
    """μ_g is the mean of the originals."""
    return Comparison(s.originals_pull, "=", 0, tolerance=s.tolerance.variances)


@lemma(
    "main-lemma.split",
    LECTURE,
    "W_c‖δ‖² = T₁ + T₂, with T₁ = Σ_{S_good} (w_i − 1/n)⟨x_i − μ_g, δ⟩ and T₂ = Σ_bad w_i⟨x_i − μ_w, δ⟩",
    Scope.ITERATE,
    *given.ITERATE,
)
def split(s: Quantities) -> Comparison:
    """Subtract that zero. In the bad terms move the centre to μ_w, which takes W_b‖δ‖² to the left."""
    return Comparison(s.W_c * s.delta_squared, "=", s.T1 + s.T2, tolerance=s.tolerance.variances)


@lemma(
    "main-lemma.t1",
    LECTURE,
    "T₁² ≤ Qσ²‖δ‖², with Q = Σ_{S_good} n(w_i − 1/n)² ≤ 1 − W_c",
    Scope.ITERATE,
    *given.ITERATE,
    given.ASSUMPTION_2,
)
def term_1(s: Quantities) -> list[Comparison]:
    """Cauchy–Schwarz and ②; then n(w_i − 1/n)² ≤ 1/n − w_i inside the box."""
    Q = s.excess_squares
    return [
        Comparison(square(s.T1), "≤", Q * s.variance * s.delta_squared, "T₁² ≤ Qσ²‖δ‖²"),
        Comparison(Q, "≤", 1 - s.W_c, "Q ≤ 1 − W_c", tolerance=s.tolerance.masses),
    ]


@lemma("main-lemma.t2", LECTURE, "T₂² ≤ W_b · Wλ‖δ‖²", Scope.ITERATE, *given.ITERATE)
def term_2(s: Quantities) -> Comparison:
    """Cauchy–Schwarz; the variance along δ is at most λ."""
    return Comparison(square(s.T2), "≤", s.W_b * s.W * s.lam * s.delta_squared)


@lemma(
    "main-lemma.combined",
    LECTURE,
    "‖δ‖ ≤ (√(W_b W λ) + σ√(1 − W_c)) / W_c",
    Scope.ITERATE,
    *given.PARTS,
    given.ASSUMPTION_2,
    proof=("main-lemma.expand", "main-lemma.centred", "main-lemma.split", "main-lemma.t1", "main-lemma.t2"),
)
def combined(s: Quantities) -> Comparison:
    """Put the roots of the bounds on T₁² and T₂² into their sum, and divide by W_c‖δ‖."""
    bound = sum_of_roots_squared(s.W_b * s.W * s.lam, s.variance * (1 - s.W_c)) / s.W_c**2
    return Comparison(s.delta_squared, "≤", bound, squared=True, tolerance=s.tolerance.variances)


# The sharp proof.


@lemma(
    "main-lemma.near-mu-w",
    SHARP,
    "‖m_c − μ_w‖ ≤ √(W_b λ / W_c), where m_c is the clean points' weighted mean",
    Scope.ITERATE,
    *given.PARTS,
)
def near_mu_w(s: Quantities) -> Comparison:
    """The clean and the bad mass balance about μ_w, so the bad mean lies W_c/W_b times as far on the other side. Along
    that line the two means alone give a variance of (W_c/W_b)‖m_c − μ_w‖², and no variance exceeds λ."""
    return Comparison(s.m_c_to_mu_w_squared, "≤", s.W_b * s.lam / s.W_c, squared=True, tolerance=s.tolerance.variances)


@lemma(
    "main-lemma.near-mu-g", SHARP, "‖m_c − μ_g‖ ≤ σ√((1 − W_c) / W_c)", Scope.ITERATE, *given.PARTS, given.ASSUMPTION_2
)
def near_mu_g(s: Quantities) -> Comparison:
    """In the same way, the clean weights and the missing mass 1 − W_c make up the originals, and balance about μ_g. By
    ②, no variance of the originals exceeds σ²."""
    bound = s.variance * (1 - s.W_c) / s.W_c
    return Comparison(s.m_c_to_mu_g_squared, "≤", bound, squared=True, tolerance=s.tolerance.variances)


@lemma("main-lemma.triangle", SHARP, "‖δ‖ ≤ ‖m_c − μ_w‖ + ‖m_c − μ_g‖", Scope.ITERATE, *given.PARTS)
def triangle(s: Quantities) -> Comparison:
    """Go from μ_w to μ_g by way of m_c."""
    detour = sum_of_roots_squared(s.m_c_to_mu_w_squared, s.m_c_to_mu_g_squared)
    return Comparison(s.delta_squared, "≤", detour, squared=True, tolerance=s.tolerance.variances)


# Forms without labels.


@lemma(
    "main-lemma.k-gamma",
    WITHOUT_LABELS,
    "for w ∈ K_γ, ‖δ‖ ≤ (√(ηλ) + σ√(γ + η)) / √(1 − γ − η)",
    Scope.ITERATE,
    given.BOX,
    IN_K_GAMMA,
    given.ASSUMPTION_2,
    role=Role.COROLLARY,
    proof=("main-lemma", "main-lemma.masses"),
)
def over_k_gamma(s: Quantities) -> Comparison:
    """This is the form in the notes. The Main Lemma's bound rises with W_b and falls with W_c."""
    bound = sum_of_roots_squared(*bounds.k_gamma_terms(s.eta, 1 - s.W, s.lam, s.variance))
    return Comparison(s.delta_squared, "≤", bound, squared=True, tolerance=s.tolerance.variances)


@lemma("main-lemma.masses", WITHOUT_LABELS, "W_b ≤ η and 1 − γ − η ≤ W_c, where γ = 1 − W", Scope.ITERATE, given.BOX)
def masses(s: Quantities) -> list[Comparison]:
    """At most ηn points are bad, each with weight at most 1/n, and the rest of W is clean."""
    return [Comparison(s.W_b, "≤", s.eta, "W_b ≤ η"), Comparison(s.W - s.eta, "≤", s.W_c, "1 − γ − η ≤ W_c")]


@lemma(
    "main-lemma.radius",
    WITHOUT_LABELS,
    "under INV, ‖δ‖ ≤ √(2η(λ + σ²)/(1 − 2η))",
    Scope.ITERATE,
    *UNDER_INV,
    role=Role.COROLLARY,
    proof=("main-lemma", "main-lemma.cauchy", "inv.masses"),
)
def radius(s: Quantities) -> Comparison:
    """In the bound by Cauchy–Schwarz, W_b + 1 − W_c ≤ 2η above the line, and W_c ≥ 1 − 2η below it."""
    bound = bounds.radius_squared(s.eta, s.lam, s.variance)
    return Comparison(s.delta_squared, "≤", bound, squared=True, tolerance=s.tolerance.variances)


@lemma(
    "main-lemma.cauchy",
    WITHOUT_LABELS,
    "‖δ‖ ≤ √((W_b + 1 − W_c)(λ + σ²) / W_c)",
    Scope.ITERATE,
    *given.PARTS,
    given.ASSUMPTION_2,
    proof=("main-lemma",),
)
def cauchy(s: Quantities) -> Comparison:
    """Cauchy–Schwarz on the Main Lemma's two terms, with the vectors (√W_b, √(1 − W_c)) and (√λ, σ)."""
    bound = (s.W_b + 1 - s.W_c) * (s.lam + s.variance) / s.W_c
    return Comparison(s.delta_squared, "≤", bound, squared=True, tolerance=s.tolerance.variances)


@lemma(
    "main-lemma.sharp",
    WITHOUT_LABELS,
    "under INV, ‖δ‖ ≤ √(2η(λ + σ²/(1 − 2η)))",
    Scope.ITERATE,
    *UNDER_INV,
    role=Role.COROLLARY,
    proof=("main-lemma", "main-lemma.weighted", "inv.masses"),
)
def sharp_radius(s: Quantities) -> Comparison:
    """INV gives W_b ≤ W_c − a, so W_b/a + 1 − W_c ≤ 2ηW_c/a, and W_c cancels."""
    bound = bounds.sharp_radius_squared(s.eta, s.lam, s.variance)
    return Comparison(s.delta_squared, "≤", bound, squared=True, tolerance=s.tolerance.variances)


@lemma(
    "main-lemma.weighted",
    WITHOUT_LABELS,
    "‖δ‖ ≤ √((W_b/a + 1 − W_c)(aλ + σ²) / W_c), with a = 1 − 2η",
    Scope.ITERATE,
    given.MINORITY,
    *given.PARTS,
    given.ASSUMPTION_2,
    proof=("main-lemma",),
)
def weighted(s: Quantities) -> Comparison:
    """Cauchy–Schwarz on the Main Lemma's two terms, with the vectors (√(W_b/a), √(1 − W_c)) and (√(aλ), σ)."""
    a = 1 - 2 * s.eta
    bound = (s.W_b / a + 1 - s.W_c) * (a * s.lam + s.variance) / s.W_c
    return Comparison(s.delta_squared, "≤", bound, squared=True, tolerance=s.tolerance.variances)
