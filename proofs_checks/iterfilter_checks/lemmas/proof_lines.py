"""The lecture's own proofs, one check a line. δ = μ_w − μ_g, and removed originals have weight 0."""

from collections.abc import Callable

from gmpy2 import mpq

from iterfilter import bounds
from iterfilter_checks.checking import premises as given
from iterfilter_checks.checking.comparison import Comparison
from iterfilter_checks.checking.lemma import Conclusion, Lemma, Premise, Scope, lemma
from iterfilter_checks.checking.quantities import Quantities
from iterfilter_checks.numerics.arrays import dot
from iterfilter_checks.numerics.cloud import Tier
from iterfilter_checks.numerics.interval import Real, sqrt, square, sum_of_roots_squared

_LECTURE = {
    "first-lemma": "first Lemma's proof",
    "obs1": "Obs 1's proof",
    "obs3": "Obs 3's proof",
    "second-lemma": "second Lemma's proof",
    "main-lemma": "Main Lemma's proof",
}


def line(id: str, statement: str, scope: Scope, *premises: Premise) -> Callable[[Conclusion], Lemma]:
    return lemma(id, _LECTURE[id.partition(".")[0]], statement, scope, *premises, pure=True)


def _size_along_delta(s: Quantities) -> Real:
    """The size of the terms in the Main Lemma's identities."""
    return s.delta_squared + sqrt(s.delta_squared * (s.lam + s.variance))


@line("first-lemma.removed", "Σ_S (w_i − w′_i) = Σ_S w_iτ_i / τ_max, for S clean and for S bad", "step", *given.STEP)
def removed_mass(s: Quantities) -> list[Comparison]:
    return [
        Comparison(s.exactly_removed[s.bad].sum(), "=", s.bad_score / s.tau_max, "S bad", scale=1),
        Comparison(s.exactly_removed[~s.bad].sum(), "=", s.clean_score / s.tau_max, "S clean", scale=1),
    ]


@line("first-lemma.zeroed", "the point at τ_max drops to 0: min (1 − τ_i/τ_max) = 0", "step", *given.STEP)
def top_point_zeroed(s: Quantities) -> Comparison:
    return Comparison(-(-s.exact_factors).max(), "=", 0, scale=1)


@lemma(
    "obs1.steps",
    _LECTURE["obs1"],
    "each step zeroes a point: steps ≤ points at 0",
    "step",
    given.SHRINKS,
    given.NO_UNDERFLOW,
)
def steps_zero_points(s: Quantities) -> Comparison:
    after = s.state.successor
    return Comparison(after.index, "≤", sum(after.zeroed))


@line("obs1.bad", "bad points at 0 ≤ ηn", "iterate", given.BOX)
def bad_points_zeroed(s: Quantities) -> Comparison:
    return Comparison(s.state.zeroed[1], "≤", s.eta * s.n)


@line("obs1.clean", "clean points at 0 ≤ nc ≤ nb ≤ ηn", "iterate", given.BOX, given.INV)
def clean_points_zeroed(s: Quantities) -> list[Comparison]:
    nc, nb = s.n * s.state.c, s.n * s.state.b
    return [
        Comparison(s.state.zeroed[0], "≤", nc, "clean points at 0 ≤ nc"),
        Comparison(nc, "≤", nb, "nc ≤ nb"),
        Comparison(nb, "≤", s.eta * s.n, "nb ≤ ηn"),
    ]


@line("obs3.removed", "1 − W = c + b ≤ 2b ≤ 2η", "iterate", given.BOX, given.INV)
def total_removed(s: Quantities) -> list[Comparison]:
    c, b = s.state.c, s.state.b
    return [
        Comparison(c + b, "≤", 2 * b, "c + b ≤ 2b"),
        Comparison(2 * b, "≤", 2 * s.eta, "2b ≤ 2η"),
        Comparison(1 - s.state.W, "=", c + b, "1 − W = c + b"),
    ]


@line("second-lemma.originals", "Σ_clean w_iτ_i ≤ (1/n) Σ_{S_good} ⟨v, x − μ_w⟩²", "step", *given.ITERATE)
def clean_score_within_originals(s: Quantities) -> Comparison:
    return Comparison(s.clean_score, "≤", s.originals_score)


@line(
    "second-lemma.split",
    "(1/n) Σ_{S_good} ⟨v, x − μ_w⟩² ≤ A + B, with A = 2vᵀΣ_g v and B = 2⟨v, δ⟩²",
    "step",
    *given.ITERATE,
)
def score_split(s: Quantities) -> Comparison:
    return Comparison(s.originals_score, "≤", s.A + s.B)


@line("second-lemma.a", "A ≤ 2σ²", "step", given.ASSUMPTION_2)
def term_a(s: Quantities) -> Comparison:
    return Comparison(s.A, "≤", 2 * s.variance)


@line("second-lemma.b", "B ≤ 2‖δ‖²", "step", *given.ITERATE)
def term_b(s: Quantities) -> Comparison:
    return Comparison(s.B, "≤", 2 * s.delta_squared)


@line(
    "second-lemma.closes",
    "A + B < Wλ/2, for η small and λ large enough",
    "step",
    *given.ITERATE,
    given.ASSUMPTION_2,
    given.INV,
    given.LECTURE_CONSTANTS,
)
def proof_closes(s: Quantities) -> Comparison:
    return Comparison(s.A + s.B, "<", s.state.W * s.lam / 2)


@line(
    "second-lemma.enough",
    "if A + B is under half of the total score, then the clean score is under the bad",
    "step",
    *given.ITERATE,
    given.HALF_OF_SCORE,
)
def half_is_enough(s: Quantities) -> Comparison:
    return Comparison(s.clean_score, "<", s.bad_score)


@line("main-lemma.expand", "W‖δ‖² = Σ w_i⟨x_i − μ_g, δ⟩", "iterate", *given.ITERATE)
def expand(s: Quantities) -> Comparison:
    from_mu_g = s.points_on_delta + s.delta_squared
    return Comparison(s.state.W * s.delta_squared, "=", dot(s.w, from_mu_g), scale=_size_along_delta(s))


@line("main-lemma.centred", "(1/n) Σ_{S_good} ⟨x − μ_g, δ⟩ = 0", "iterate", *given.ITERATE)
def originals_centred(s: Quantities) -> Comparison:
    return Comparison(s.originals_on_delta.sum() / s.n, "=", 0, scale=_size_along_delta(s))


@line(
    "main-lemma.split",
    "W_c‖δ‖² = T₁ + T₂, with T₁ = Σ_{S_good} (w_i − 1/n)⟨x_i − μ_g, δ⟩ and T₂ = Σ_bad w_i⟨x_i − μ_w, δ⟩",
    "iterate",
    *given.ITERATE,
)
def split(s: Quantities) -> Comparison:
    return Comparison(s.state.W_c * s.delta_squared, "=", s.T1 + s.T2, scale=_size_along_delta(s))


@line(
    "main-lemma.t1",
    "T₁² ≤ (Σ_{S_good} n(w_i − 1/n)²) σ²‖δ‖² ≤ (1 − W_c) σ²‖δ‖²",
    "iterate",
    *given.ITERATE,
    given.ASSUMPTION_2,
)
def term_1(s: Quantities) -> list[Comparison]:
    # While every clean weight is 1/n, the second inequality is an equality, which floats cannot settle but a count can.
    untouched = s.tier is Tier.FLOAT and s.state.c == 0
    squares = mpq(len(s.instance.bad), s.n) if untouched else s.n * dot(s.excess, s.excess) + mpq(s.unplaced, s.n)
    return [
        Comparison(square(s.T1), "≤", squares * s.variance * s.delta_squared, "Cauchy–Schwarz and ②"),
        Comparison(squares, "≤", 1 - s.state.W_c, "Σ n(w_i − 1/n)² ≤ 1 − W_c"),
    ]


@line("main-lemma.t2", "T₂² ≤ W_b · Wλ‖δ‖²", "iterate", *given.ITERATE)
def term_2(s: Quantities) -> Comparison:
    return Comparison(square(s.T2), "≤", s.state.W_b * s.state.W * s.lam * s.delta_squared)


@line("main-lemma.combined", "W_c‖δ‖ ≤ σ√(1 − W_c) + √(W_b W λ)", "iterate", *given.ITERATE, given.ASSUMPTION_2)
def combined(s: Quantities) -> Comparison:
    W_c, W_b = s.state.W_c, s.state.W_b
    bound = sum_of_roots_squared(s.variance * (1 - W_c), W_b * s.state.W * s.lam)
    return Comparison(W_c**2 * s.delta_squared, "≤", bound, squared=True)


@line(
    "main-lemma.k-gamma",
    "for w ∈ K_γ, ‖δ‖ ≤ (√(ηλ) + σ√(γ + η)) / √(1 − γ − η)",
    "iterate",
    given.BOX,
    given.IN_K_GAMMA,
    given.ASSUMPTION_2,
)
def over_k_gamma(s: Quantities) -> Comparison:
    bound = sum_of_roots_squared(*bounds.k_gamma_terms(s.eta, 1 - s.state.W, s.lam, s.variance))
    return Comparison(s.delta_squared, "≤", bound, squared=True)


@line(
    "main-lemma.radius",
    "under INV, ‖δ‖² ≤ 2η(λ + σ²)/(1 − 2η)",
    "iterate",
    *given.ITERATE,
    given.ASSUMPTION_2,
    given.INV,
)
def under_inv(s: Quantities) -> Comparison:
    return Comparison(s.delta_squared, "≤", bounds.radius_squared(s.eta, s.lam, s.variance), squared=True)


@line(
    "main-lemma.sharp",
    "under INV, ‖δ‖² ≤ 2η(λ + σ²/(1 − 2η))",
    "iterate",
    *given.ITERATE,
    given.ASSUMPTION_2,
    given.INV,
)
def sharp_under_inv(s: Quantities) -> Comparison:
    return Comparison(s.delta_squared, "≤", bounds.sharp_radius_squared(s.eta, s.lam, s.variance), squared=True)
