"""The lecture's claims, in its order."""

from gmpy2 import mpq

from iterfilter import bounds
from iterfilter_checks.checking import allowances
from iterfilter_checks.checking import premises as given
from iterfilter_checks.checking.comparison import Comparison
from iterfilter_checks.checking.lemma import Unaffordable, lemma
from iterfilter_checks.checking.quantities import Quantities
from iterfilter_checks.model.claim import Bound, Kind, Sigma
from iterfilter_checks.model.output import Depth
from iterfilter_checks.numerics.arrays import Exact
from iterfilter_checks.numerics.hull import decompose
from iterfilter_checks.numerics.interval import Rational, rational, sum_of_roots_squared, upper

MAX_HULL_POINTS = 500  # the subsets take n² entries


@lemma("weight-box", "the bounds on w", "0 ≤ w′_i ≤ w_i ≤ 1/n", "iterate")
def weight_box(s: Quantities) -> list[Comparison]:
    least, most = s.state.extremes
    return [
        Comparison(most, "≤", s.one_point, "max w_i ≤ 1/n", allowance=s.run.weight_allowance, scale=s.one_point),
        Comparison(0, "≤", least, "0 ≤ min w_i"),
        Comparison(s.state.growth, "≤", 0, "max (w′_i − w_i) ≤ 0"),
    ]


@lemma(
    "convex-hull",
    "the note on K_η",
    "w ∈ K_η is a convex combination of the (1/n)·1_S with |S| ≥ (1 − η)n",
    "iterate",
    given.BOX,
    given.IN_K_ETA,
    pure=True,
)
def convex_hull(s: Quantities) -> list[Comparison]:
    if s.n > MAX_HULL_POINTS:
        raise Unaffordable(f"the subsets are built for n ≤ {MAX_HULL_POINTS}")
    kept = Exact.of(s.state.w) * (1 / s.run.unit)
    coefficients, subsets = decompose(kept)
    mixture = coefficients @ Exact(subsets.astype(int).astype(object), mpq(1))
    return [
        Comparison((1 - s.eta) * s.n, "≤", int(subsets.sum(axis=1).min()), "(1 − η)n ≤ min |S|"),
        Comparison(abs(mixture - kept).max(), "=", 0, "max |mixture − w| = 0"),
        Comparison(abs(coefficients).sum(), "=", coefficients.sum(), "no coefficient is negative"),
        Comparison(coefficients.sum(), "=", 1, "Σ coefficients = 1"),
    ]


@lemma(
    "safety",
    "first Lemma",
    "Σ_clean (w_i − w′_i) < Σ_bad (w_i − w′_i)",
    "step",
    *given.STEP,
    given.SHRINKS,
    given.BAD_SCORE_LARGER,
)
def safety(s: Quantities) -> list[Comparison]:
    before, after, exactly = s.state, s.state.successor, s.exactly_removed
    clean, bad = after.c - before.c, after.b - before.b
    return [
        Comparison(clean, "<", bad, "clean < bad mass removed", allowance=s.update_allowance, scale=s.one_point),
        Comparison(exactly[~s.bad].sum(), "<", exactly[s.bad].sum(), "the same for the exact update"),
    ]


@lemma("progress", "first Lemma", "nnz(w′) < nnz(w)", "step", *given.STEP, given.NO_UNDERFLOW)
def progress(s: Quantities) -> Comparison:
    return Comparison(s.n - sum(s.state.successor.zeroed), "<", s.n - sum(s.state.zeroed), "nnz(w′) < nnz(w)")


@lemma(
    "inv",
    "(INV)",
    "the clean mass removed is at most the bad: c ≤ b, and c < b once a step was taken",
    "iterate",
    given.BOX,
    *given.RUN,
    given.NOT_PAST_STOP,
)
def inv(s: Quantities) -> Comparison:
    c, b = s.state.c, s.state.b
    if s.state.index:
        return Comparison(c, "<", b, "c < b", allowance=s.mass_allowance, scale=s.one_point)
    return Comparison(c, "≤", b, "c ≤ b", allowance=s.mass_allowance, scale=s.one_point)


@lemma("iteration-bound", "Obs 1", "at most 2ηn steps", "result", given.BOX, given.INV_OR_RUN, needs=Depth.STEPS)
def iteration_bound(s: Quantities) -> Comparison:
    overshoot = s.run.claim.sigma is Sigma.UNKNOWN  # the step that leaves K_2η may be on record
    return Comparison(len(s.run.steps or ()), "≤", bounds.most_steps(s.eta, s.n) + overshoot, "steps ≤ 2ηn")


@lemma(
    "safe-output",
    "Obs 2",
    "‖μ_w − μ_g‖² ≤ 2η(C + σ²)/(1 − 2η)",
    "iterate",
    *given.ITERATE,
    given.ASSUMPTION_2,
    given.INV,
    given.SMALL_VARIANCE,
    pure=True,
)
def safe_output(s: Quantities) -> Comparison:
    bound = bounds.radius_squared(s.eta, s.run.C, s.variance)
    return Comparison(s.delta_squared, "≤", bound, "‖μ_w − μ_g‖ ≤ bound", squared=True)


@lemma("mass", "Obs 3", "w ∈ K_2η: the mass removed is at most 2η", "iterate", given.BOX, given.INV_OR_RUN)
def mass(s: Quantities) -> Comparison:
    most = 1 - bounds.least_mass(s.eta)
    return Comparison(1 - s.state.W, "≤", most, "1 − W ≤ 2η", allowance=s.mass_allowance, scale=s.one_point)


@lemma(
    "score-identity",
    "second Lemma's proof",
    "Σ w_iτ_i = Wλ, as v is a top eigenvector",
    "step",
    *given.ITERATE,
    kind=Kind.LITERAL,
)
def score_identity(s: Quantities) -> Comparison:
    # No direction has more variance than λ, so the identity is this one inequality.
    least = (1 - rational(s.run.claim.eigen_tolerance)) * s.state.W * s.lam

    def allowance() -> Rational:
        return upper(least) * s.eigenvalue_allowance() + s.mean_allowance() ** 2

    return Comparison(least, "≤", s.total_score, "Wλ ≤ Σ w_iτ_i", allowance=allowance, scale=least)


@lemma(
    "score-dominance",
    "second Lemma",
    "Σ_clean w_iτ_i < Σ_bad w_iτ_i",
    "step",
    *given.ITERATE,
    given.ASSUMPTION_2,
    given.INV,
    given.LARGE_VARIANCE,
    pure=True,
)
def score_dominance(s: Quantities) -> Comparison:
    return Comparison(s.clean_score, "<", s.bad_score, "clean score < bad score")


@lemma(
    "main-lemma",
    "Main Lemma",
    "‖μ_w − μ_g‖ ≤ (√(W_b λ) + σ√(1 − W_c)) / √W_c",
    "iterate",
    given.BOX,
    given.CLEAN_MASS,
    given.ASSUMPTION_2,
    pure=True,
)
def main_lemma(s: Quantities) -> Comparison:
    bound = sum_of_roots_squared(*bounds.main_lemma_terms(s.state.W_c, s.state.W_b, s.lam, s.variance))
    return Comparison(s.delta_squared, "≤", bound, "‖μ_w − μ_g‖ ≤ bound", squared=True)


@lemma(
    "theorem",
    "all together",
    "‖mean − μ_g‖ ≤ E = σ√(2η(3 − 2η))/(1 − 2η), or the claimed bound",
    "result",
    given.HAS_MEAN,
    *given.RUN,
    needs=Depth.MEAN,
    kind=Kind.ESTIMATOR,
)
def theorem(s: Quantities) -> Comparison:
    bound = s.run.claim.allowed_squared(s.instance, s.tier)
    scale = allowances.error_scale(s.instance, bound)

    def allowance() -> Rational:
        # E♯ is attained, so unlike E it leaves no room for the rounding of the decision to stop.
        stopping = upper(scale) * s.eigenvalue_allowance() if s.run.claim.bound is Bound.SHARP else 0
        return allowances.error(s.instance, s.run.precision) + stopping

    label = "‖mean − μ_g‖ ≤ bound"
    return Comparison(s.error_squared, "≤", bound, label, squared=True, allowance=allowance, scale=scale)
