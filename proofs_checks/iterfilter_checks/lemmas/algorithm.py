"""The algorithm: what ties a recorded run to it, so that the lemmas speak of that run."""

from functools import partial

from iterfilter_checks.checking import premises as given
from iterfilter_checks.checking.comparison import Comparison
from iterfilter_checks.checking.lemma import Place, Role, Scope, lemma
from iterfilter_checks.checking.premises import Premise
from iterfilter_checks.checking.quantities import Quantities
from iterfilter_checks.model.claim import Kind, Sigma
from iterfilter_checks.model.output import Depth

ALGORITHM = Place("the algorithm", "algorithm.md")

FINISHED = Premise("finished", "a run that returned", lambda s: s.finished)
conformance = partial(lemma, role=Role.CONFORMANCE, pure=False)


@conformance(
    "loop-condition",
    ALGORITHM,
    "a step is taken only while ‖Σ_w‖ > C",
    Scope.STEP,
    *given.ITERATE,
    given.KNOWN_SIGMA,
    kind=Kind.LITERAL,
)
def loop_condition(s: Quantities) -> Comparison:
    """This is the test at the head of the loop, compared in square roots."""
    return Comparison(s.C, "<", s.lam, "√C < √λ", squared=True, tolerance=s.tolerance.threshold)


@conformance(
    "update-rule",
    ALGORITHM,
    "w′_i = (1 − τ_i/τ_max) w_i",
    Scope.STEP,
    *given.STEP,
    given.SHRINKS,
    given.NO_UNDERFLOW,
    kind=Kind.LITERAL,
)
def update_rule(s: Quantities) -> Comparison:
    """The recorded weights are compared with the exact update of the weights before."""
    return Comparison(s.update_gap, "≤", 0, "max |w′_i/w_i − (1 − τ_i/τ_max)|", tolerance=s.tolerance.factor)


@conformance(
    "stopping-rule",
    ALGORITHM,
    "the returned weights have ‖Σ_w‖ ≤ C",
    Scope.RESULT,
    FINISHED,
    *given.ITERATE,
    given.ASSUMPTION_2.unless(lambda claim: claim.sigma is not Sigma.UNKNOWN),  # only ② then links the run to C
    has_margin=True,
    steers=True,
    graded=True,
)
def stopping_rule(s: Quantities) -> Comparison:
    """The loop ends only when its test fails."""
    return Comparison(s.lam, "≤", s.C, "√λ ≤ √C", squared=True, tolerance=s.tolerance.threshold)


@conformance(
    "final-weights",
    ALGORITHM,
    "the returned weights are the last iterate or, with σ unknown, any iterate",
    Scope.RESULT,
    given.BOX,
    needs=Depth.STEPS,
)
def final_weights(s: Quantities) -> Comparison:
    """Nothing changes the weights after the loop."""
    return Comparison(s.weights_gap, "≤", 0, "max |w_i − iterate_i|", tolerance=s.tolerance.weight)


@conformance(
    "weighted-mean",
    ALGORITHM,
    "the returned mean is μ_w",
    Scope.RESULT,
    given.HAS_MEAN,
    given.WEIGHTED,
    kind=Kind.ESTIMATOR,
)
def weighted_mean(s: Quantities) -> Comparison:
    """The last line of the algorithm returns μ_w."""
    return Comparison(s.mismatch_squared, "≤", 0, "‖mean − μ_w‖", squared=True, tolerance=s.tolerance.mean)
