"""What ties a recorded run to the lecture's algorithm, so that the lemmas speak of it."""

from iterfilter_checks.checking import allowances
from iterfilter_checks.checking import premises as given
from iterfilter_checks.checking.comparison import Comparison
from iterfilter_checks.checking.lemma import lemma
from iterfilter_checks.checking.quantities import Quantities
from iterfilter_checks.model.claim import Kind, Sigma
from iterfilter_checks.model.output import Depth
from iterfilter_checks.numerics.interval import Rational, Real, larger, rational, sqrt, upper

BREAKDOWN_FACTOR = 100


def _against_threshold(s: Quantities, left: Real, right: Real, label: str) -> Comparison:
    """√left ≤ √right, where one is λ and the other C."""
    root = upper(sqrt(s.run.C))

    def allowance() -> Rational:
        return root * s.eigenvalue_allowance() + s.mean_allowance()

    return Comparison(left, "≤", right, label, squared=True, allowance=allowance, scale=root)


@lemma(
    "loop-condition",
    "the algorithm",
    "a step is taken only while ‖Σ_w‖ > C",
    "step",
    *given.ITERATE,
    given.KNOWN_SIGMA,
    kind=Kind.LITERAL,
)
def loop_condition(s: Quantities) -> Comparison:
    return _against_threshold(s, s.run.C, s.lam, "√C ≤ √λ")


@lemma(
    "update-rule",
    "the algorithm",
    "w′_i = (1 − τ_i/τ_max) w_i",
    "step",
    *given.STEP,
    given.SHRINKS,
    given.NO_UNDERFLOW,
    kind=Kind.LITERAL,
)
def update_rule(s: Quantities) -> Comparison:
    def allowance() -> Rational:
        return s.update_allowance() + allowances.light_scores(s.instance, s.state.least_weight, s.run.precision)

    gap = abs(s.vector(s.state.factors) - s.exact_factors).max()
    return Comparison(gap, "≤", 0, "max |w′_i/w_i − (1 − τ_i/τ_max)|", allowance=allowance, scale=1)


@lemma("stopping-rule", "the algorithm", "the returned weights have ‖Σ_w‖ ≤ C", "result", *given.ITERATE)
def stopping_rule(s: Quantities) -> Comparison:
    return _against_threshold(s, s.lam, s.run.C, "√λ ≤ √C")


@lemma(
    "final-weights",
    "the algorithm",
    "the returned weights are the last iterate or, with σ unknown, any iterate",
    "result",
    given.BOX,
    needs=Depth.STEPS,
)
def final_weights(s: Quantities) -> Comparison:
    iterates = [s.run.uniform, *(step.weights for step in s.run.steps or ())]
    eligible = iterates if s.run.claim.sigma is Sigma.UNKNOWN else iterates[-1:]
    gap = min(rational(abs(w - s.state.w).max()) for w in eligible)
    return Comparison(gap, "≤", 0, "max |w_i − iterate_i|", allowance=s.run.weight_allowance, scale=s.one_point)


@lemma(
    "weighted-mean",
    "the algorithm",
    "the returned mean is μ_w",
    "result",
    given.HAS_MEAN,
    given.WEIGHTED,
    kind=Kind.ESTIMATOR,
)
def weighted_mean(s: Quantities) -> Comparison:
    scale = sqrt(s.variance)
    return Comparison(s.mismatch_squared, "≤", 0, "‖mean − μ_w‖", squared=True, allowance=s.mean_allowance, scale=scale)


@lemma(
    "breakdown",
    "all together",
    f"the error is at most {BREAKDOWN_FACTOR} times the bound (or σ, if that is larger)",
    "result",
    given.HAS_MEAN,
    *given.RUN,
    needs=Depth.MEAN,
    kind=Kind.ESTIMATOR,
)
def breakdown(s: Quantities) -> Comparison:
    far = BREAKDOWN_FACTOR**2 * larger(s.run.claim.allowed_squared(s.instance, s.tier), s.variance)
    return Comparison(
        s.error_squared,
        "≤",
        far,
        f"‖mean − μ_g‖ ≤ {BREAKDOWN_FACTOR}·bound",
        squared=True,
        allowance=lambda: allowances.error(s.instance, s.run.precision),
        scale=sqrt(far),
    )
