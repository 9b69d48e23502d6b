"""The first Lemma: a step makes progress, and is safe if the bad points hold most of the score."""

from iterfilter_checks.checking import premises as given
from iterfilter_checks.checking.comparison import Comparison
from iterfilter_checks.checking.lemma import Place, Role, Scope, lemma
from iterfilter_checks.checking.premises import Premise
from iterfilter_checks.checking.quantities import Quantities

STATEMENT = Place("first Lemma", "first-lemma.md")
PROOF = Place("first Lemma's proof", "first-lemma.md#proof")

BAD_SCORE_LARGER = Premise(
    "bad-score-larger",
    "Σ_clean w_iτ_i < Σ_bad w_iτ_i",
    lambda s: Comparison(s.clean_score, "<", s.bad_score),
    optional=True,
    link=True,
)
_EXACTLY_ZERO = "the top score must get a weight of exactly 0: w·(1 − τ/τ_max) ensures that, but w − w·τ/τ_max does not"


@lemma(
    "safety",
    STATEMENT,
    "Σ_clean (w_i − w′_i) < Σ_bad (w_i − w′_i)",
    Scope.STEP,
    *given.STEP,
    given.SHRINKS,
    BAD_SCORE_LARGER,
    role=Role.STATED,
    pure=False,
    proof=("update-rule", "first-lemma.removed"),
    also_called="first-lemma",
    has_margin=True,
)
def safety(s: Quantities) -> list[Comparison]:
    """A set loses mass in proportion to its score, so the side with the larger score loses more."""
    return [
        Comparison(s.clean_removed, "<", s.bad_removed, "clean < bad mass removed", tolerance=s.tolerance.step),
        Comparison(s.clean_removed_exactly, "<", s.bad_removed_exactly, "the same for the exact update"),
    ]


@lemma(
    "progress",
    STATEMENT,
    "nnz(w′) < nnz(w)",
    Scope.STEP,
    *given.STEP,
    given.NO_UNDERFLOW,
    role=Role.STATED,
    pure=False,
    proof=("update-rule", "first-lemma.zeroed"),
    hint=lambda instance, output: _EXACTLY_ZERO,
)
def progress(s: Quantities) -> Comparison:
    """The living point with the top score is multiplied by 0, and a weight of 0 never returns."""
    return Comparison(s.nonzero_after, "<", s.nonzero, "nnz(w′) < nnz(w)")


@lemma(
    "first-lemma.removed",
    PROOF,
    "Σ_S (w_i − w′_i) = Σ_S w_iτ_i / τ_max, for S clean and for S bad",
    Scope.STEP,
    *given.STEP,
)
def removed(s: Quantities) -> list[Comparison]:
    """The update takes w_i·τ_i/τ_max from point i; sum that over S."""
    return [
        Comparison(s.clean_removed_exactly, "=", s.clean_score / s.tau_max, "S clean", tolerance=s.tolerance.masses),
        Comparison(s.bad_removed_exactly, "=", s.bad_score / s.tau_max, "S bad", tolerance=s.tolerance.masses),
    ]


@lemma("first-lemma.zeroed", PROOF, "the point at τ_max drops to 0: min (1 − τ_i/τ_max) = 0", Scope.STEP, *given.STEP)
def zeroed(s: Quantities) -> Comparison:
    """τ_max is the score of a point that still has weight."""
    return Comparison(s.least_factor, "=", 0, tolerance=s.tolerance.masses)
