"""The second Lemma: where the variance ρ = vᵀΣ_w v is large, the bad points hold most of the score."""

from iterfilter_checks.checking import premises as given
from iterfilter_checks.checking.comparison import Comparison
from iterfilter_checks.checking.lemma import Place, Role, Scope, Weaker, lemma
from iterfilter_checks.checking.premises import Premise
from iterfilter_checks.checking.quantities import Quantities
from iterfilter_checks.model.claim import Kind
from iterfilter_checks.numerics.interval import rational

LECTURE = Place("second Lemma's proof", "second-lemma.md#the-lectures-proof")
SHARP = Place("second Lemma's proof, sharpened", "second-lemma.md#the-sharp-proof")

LARGE_VARIANCE = Premise(
    "large-variance", "vᵀΣ_w v > C*", lambda s: Comparison(s.C_star, "<", s.rho), optional=True, link=True
)
HALF_OF_SCORE = Premise(
    "half-of-score", "A + B < (Σ w_iτ_i)/2", lambda s: Comparison(2 * (s.A + s.B), "<", s.total_score), optional=True
)
LECTURE_CONSTANTS = Premise(
    "lecture-constants",
    "η < 0.086 and λ > 4σ²/((1 − 2η)² − 8η)",
    lambda s: Comparison(4 * s.variance, "<", ((1 - 2 * s.eta) ** 2 - 8 * s.eta) * s.lam),
    optional=True,
)


@lemma(
    "score-dominance",
    Place("second Lemma", "second-lemma.md"),
    "Σ_clean w_iτ_i < Σ_bad w_iτ_i",
    Scope.STEP,
    *given.ITERATE,
    given.ASSUMPTION_2,
    given.INV,
    LARGE_VARIANCE,
    role=Role.STATED,
    proof=("second-lemma.parts", "second-lemma.scatter", "second-lemma.gap", "inv.masses", "second-lemma.half"),
    in_the_notes=Weaker("second-lemma.enough", "This closes only for η < 0.086, and for a threshold well above C*."),
    also_called="second-lemma",
    has_margin=True,
)
def score_dominance(s: Quantities) -> Comparison:
    """The originals have little variance, so the clean score is at most σ² + W_b ρ. That is under half of the total
    score Wρ, and the bad points hold the rest."""
    return Comparison(s.clean_score, "<", s.bad_score, "clean score < bad score")


# The lecture's proof.


@lemma(
    "score-identity",
    LECTURE,
    "Σ w_iτ_i = Wλ, as v is a top eigenvector",
    Scope.STEP,
    *given.ITERATE,
    role=Role.STATED,
    pure=False,
    kind=Kind.LITERAL,
)
def score_identity(s: Quantities) -> Comparison:
    """Σ w_i⟨v, x_i − μ_w⟩² is W·vᵀΣ_w v by the definition of Σ_w. No direction has more variance than λ, so only one
    inequality needs checking."""
    least = (1 - rational(s.claim.eigen_tolerance)) * s.W * s.lam
    return Comparison(least, "≤", s.total_score, "Wλ ≤ Σ w_iτ_i", tolerance=s.tolerance.total_score)


@lemma("second-lemma.originals", LECTURE, "Σ_clean w_iτ_i ≤ (1/n) Σ_{S_good} ⟨v, x − μ_w⟩²", Scope.STEP, *given.ITERATE)
def originals(s: Quantities) -> Comparison:
    """Raise each clean weight to 1/n, and add the removed originals."""
    return Comparison(s.clean_score, "≤", s.originals_score, tolerance=s.tolerance.variances)


@lemma(
    "second-lemma.split",
    LECTURE,
    "(1/n) Σ_{S_good} ⟨v, x − μ_w⟩² ≤ A + B, with A = 2vᵀΣ_g v and B = 2⟨v, δ⟩²",
    Scope.STEP,
    *given.ITERATE,
)
def split(s: Quantities) -> Comparison:
    """Write x − μ_w as (x − μ_g) − δ, and use (p − q)² ≤ 2p² + 2q²."""
    return Comparison(s.originals_score, "≤", s.A + s.B)


@lemma("second-lemma.a", LECTURE, "A ≤ 2σ²", Scope.STEP, *given.ITERATE, given.ASSUMPTION_2)
def term_a(s: Quantities) -> Comparison:
    """Assumption ②, along v."""
    return Comparison(s.A, "≤", 2 * s.variance, tolerance=s.tolerance.variances)


@lemma("second-lemma.b", LECTURE, "B ≤ 2‖δ‖²", Scope.STEP, *given.ITERATE)
def term_b(s: Quantities) -> Comparison:
    """Cauchy–Schwarz, as v is a unit vector."""
    return Comparison(s.B, "≤", 2 * s.delta_squared, tolerance=s.tolerance.variances)


@lemma(
    "second-lemma.closes",
    LECTURE,
    "A + B < Wλ/2, for η small and λ large enough",
    Scope.STEP,
    *given.ITERATE,
    given.ASSUMPTION_2,
    given.INV,
    LECTURE_CONSTANTS,
    proof=("second-lemma.a", "second-lemma.b", "main-lemma.radius", "obs3.removed"),
)
def closes(s: Quantities) -> Comparison:
    """By the lines above, A + B ≤ 2σ² + 4η(λ + σ²)/(1 − 2η) and W ≥ 1 − 2η. So 4σ² < ((1 − 2η)² − 8η)λ is enough."""
    return Comparison(s.A + s.B, "<", s.W * s.lam / 2)


@lemma(
    "second-lemma.enough",
    LECTURE,
    "if A + B is under half of the total score, then Σ_clean w_iτ_i < Σ_bad w_iτ_i",
    Scope.STEP,
    *given.ITERATE,
    HALF_OF_SCORE,
    proof=("score-identity", "second-lemma.originals", "second-lemma.split", *closes.proof, closes.id),
)
def enough(s: Quantities) -> Comparison:
    """The clean score is at most A + B, and the clean and the bad score add up to the total."""
    return Comparison(s.clean_score, "<", s.bad_score)


# The sharp proof. m_c is the clean points' weighted mean.


@lemma(
    "second-lemma.parts",
    SHARP,
    "Σ_clean w_iτ_i = V + W_c g², with V = Σ_clean w_i⟨v, x_i − m_c⟩² and g = ⟨v, m_c − μ_w⟩",
    Scope.STEP,
    *given.PARTS,
)
def parts(s: Quantities) -> Comparison:
    """Write x_i − μ_w as (x_i − m_c) + (m_c − μ_w), where m_c is the clean points' weighted mean. The cross terms then
    sum to 0."""
    return Comparison(s.clean_score, "=", s.clean_scatter + s.W_c * s.gap_on_v_squared, tolerance=s.tolerance.variances)


@lemma("second-lemma.scatter", SHARP, "V ≤ σ²", Scope.STEP, *given.PARTS, given.ASSUMPTION_2)
def scatter(s: Quantities) -> Comparison:
    """V only grows if its centre moves from m_c to μ_g, each weight is raised to 1/n, and the removed originals are
    added. It is then vᵀΣ_g v, which ② bounds."""
    return Comparison(s.clean_scatter, "≤", s.variance, tolerance=s.tolerance.variances)


@lemma("second-lemma.gap", SHARP, "W_c g² ≤ W_b ρ, where ρ = vᵀΣ_w v = Σ w_iτ_i / W", Scope.STEP, *given.PARTS)
def gap(s: Quantities) -> Comparison:
    """The clean and the bad mass balance about μ_w, so along v the bad mean lies at −(W_c/W_b)g. The two means alone
    then give a variance of (W_c/W_b)g², which is a part of ρ."""
    return Comparison(s.W_c * s.gap_on_v_squared, "≤", s.W_b * s.rho, tolerance=s.tolerance.variances)


@lemma(
    "second-lemma.half",
    SHARP,
    "σ² + W_b ρ < Wρ/2",
    Scope.STEP,
    given.MINORITY,
    *given.ITERATE,
    given.INV,
    LARGE_VARIANCE,
    proof=("inv.masses",),
)
def half(s: Quantities) -> Comparison:
    """As W = W_c + W_b, this says 2σ² < (W_c − W_b)ρ. Now W_c − W_b ≥ 1 − 2η, and ρ > C* = 2σ²/(1 − 2η)."""
    return Comparison(s.variance + s.W_b * s.rho, "<", s.total_score / 2)
