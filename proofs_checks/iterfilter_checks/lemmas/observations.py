"""The invariant INV, and the three observations that follow from it."""

from iterfilter import bounds
from iterfilter_checks.checking import premises as given
from iterfilter_checks.checking.comparison import Comparison
from iterfilter_checks.checking.lemma import Place, Role, Scope, lemma
from iterfilter_checks.checking.premises import Premise
from iterfilter_checks.checking.quantities import Quantities
from iterfilter_checks.model.claim import Sigma
from iterfilter_checks.model.output import Depth

INVARIANT = Place("(INV)", "observations.md#the-invariant")
OBS_1_PROOF = Place("Obs 1's proof", "observations.md#obs-1")

RECORDED = Premise("recorded", "a recorded iterate", lambda s: s.recorded)


@lemma(
    "inv",
    INVARIANT,
    "the clean mass removed is at most the bad: c ≤ b, and c < b once a step was taken",
    Scope.ITERATE,
    given.BOX,
    *given.RUN,
    given.NOT_PAST_STOP,
    role=Role.STATED,
    pure=False,
    proof=("inv", "loop-condition", "score-identity", "score-dominance", "safety"),
    has_margin=True,
    steers=True,
)
def inv(s: Quantities) -> Comparison:
    """By induction. At the start c = b = 0. A step is taken only along a direction with variance above C ≥ C*, so it is
    safe, and adds more to b than to c."""
    if s.stepped:
        return Comparison(s.c, "<", s.b, "c < b", tolerance=s.tolerance.inv)
    return Comparison(s.c, "≤", s.b, "c ≤ b", tolerance=s.tolerance.inv)


@lemma(
    "inv.masses",
    INVARIANT,
    "under INV, W_b + 1 − W_c ≤ 2η, and so 1 − 2η ≤ W_c − W_b",
    Scope.ITERATE,
    given.BOX,
    given.INV,
)
def masses(s: Quantities) -> list[Comparison]:
    """With m = |S_bad|/n ≤ η, the mass left is W_b = m − b and W_c = 1 − m − c. So the left side is 2m + c − b."""
    return [
        Comparison(s.W_b + 1 - s.W_c, "≤", 2 * s.eta, "W_b + 1 − W_c ≤ 2η"),
        Comparison(1 - 2 * s.eta, "≤", s.W_c - s.W_b, "1 − 2η ≤ W_c − W_b"),
    ]


@lemma(
    "iteration-bound",
    Place("Obs 1", "observations.md#obs-1"),
    "at most 2ηn steps",
    Scope.RESULT,
    given.BOX,
    given.INV_OR_RUN,
    role=Role.STATED,
    pure=False,
    needs=Depth.STEPS,
    proof=("inv", "obs1.steps", "obs1.bad", "obs1.clean"),
    also_called="obs1",
)
def iteration_bound(s: Quantities) -> Comparison:
    """Each step zeroes a point. At most ηn of those are bad, and INV allows no more clean ones."""
    overshoot = 1 if s.claim.sigma is Sigma.UNKNOWN else 0  # the step that leaves K_2η may be on record
    return Comparison(s.steps, "≤", bounds.most_steps(s.eta, s.n) + overshoot, "steps ≤ 2ηn")


@lemma(
    "obs1.steps",
    OBS_1_PROOF,
    "steps so far ≤ points at 0",
    Scope.ITERATE,
    RECORDED,
    given.BOX,
    given.NO_UNDERFLOW,
    pure=False,
    needs=Depth.STEPS,
)
def steps_zero_points(s: Quantities) -> Comparison:
    """Each step makes progress, by the first Lemma."""
    return Comparison(s.steps, "≤", s.clean_zeroed + s.bad_zeroed)


@lemma("obs1.bad", OBS_1_PROOF, "bad points at 0 ≤ ηn", Scope.ITERATE, given.BOX)
def bad_points_zeroed(s: Quantities) -> Comparison:
    """There are no more bad points than that."""
    return Comparison(s.bad_zeroed, "≤", s.eta * s.n)


@lemma("obs1.clean", OBS_1_PROOF, "clean points at 0 ≤ nc ≤ nb ≤ ηn", Scope.ITERATE, given.BOX, given.INV)
def clean_points_zeroed(s: Quantities) -> list[Comparison]:
    """A clean point at 0 has lost 1/n; then INV; then the bad points had at most η to lose."""
    return [
        Comparison(s.clean_zeroed, "≤", s.n * s.c, "clean points at 0 ≤ nc"),
        Comparison(s.n * s.c, "≤", s.n * s.b, "nc ≤ nb"),
        Comparison(s.n * s.b, "≤", s.eta * s.n, "nb ≤ ηn"),
    ]


@lemma(
    "safe-output",
    Place("Obs 2", "observations.md#obs-2"),
    "‖μ_w − μ_g‖ ≤ √(2η(C + σ²)/(1 − 2η))",
    Scope.ITERATE,
    *given.ITERATE,
    given.ASSUMPTION_2,
    given.INV,
    given.SMALL_VARIANCE,
    role=Role.STATED,
    proof=("main-lemma", "main-lemma.cauchy", "inv.masses", "main-lemma.radius"),
    also_called="obs2",
    has_margin=True,
)
def safe_output(s: Quantities) -> Comparison:
    """Put INV into the Main Lemma, and then λ ≤ C."""
    bound = bounds.radius_squared(s.eta, s.C, s.variance)
    return Comparison(s.delta_squared, "≤", bound, "‖μ_w − μ_g‖ ≤ bound", squared=True, tolerance=s.tolerance.variances)


@lemma(
    "mass",
    Place("Obs 3", "observations.md#obs-3"),
    "w ∈ K_2η: the mass removed is at most 2η",
    Scope.ITERATE,
    given.BOX,
    given.INV_OR_RUN,
    role=Role.STATED,
    pure=False,
    proof=("inv", "obs3.removed"),
    also_called="obs3",
    has_margin=True,
)
def mass(s: Quantities) -> Comparison:
    """There is at most η of bad mass to remove, and INV keeps the clean mass removed below that."""
    return Comparison(1 - s.W, "≤", 1 - bounds.least_mass(s.eta), "1 − W ≤ 2η", tolerance=s.tolerance.mass)


@lemma(
    "obs3.removed",
    Place("Obs 3's proof", "observations.md#obs-3"),
    "1 − W = c + b ≤ 2b ≤ 2η",
    Scope.ITERATE,
    given.BOX,
    given.INV,
)
def total_removed(s: Quantities) -> list[Comparison]:
    """INV, and then b ≤ η."""
    return [
        Comparison(1 - s.W, "=", s.c + s.b, "1 − W = c + b"),
        Comparison(s.c + s.b, "≤", 2 * s.b, "c + b ≤ 2b"),
        Comparison(2 * s.b, "≤", 2 * s.eta, "2b ≤ 2η"),
    ]
