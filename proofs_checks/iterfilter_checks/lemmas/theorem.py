"""The theorem, which puts the pieces together, or whatever bound a candidate claims in its place."""

from iterfilter_checks.checking import premises as given
from iterfilter_checks.checking.comparison import Comparison
from iterfilter_checks.checking.lemma import Place, Role, Scope, lemma
from iterfilter_checks.checking.premises import Premise
from iterfilter_checks.checking.quantities import Quantities
from iterfilter_checks.model.claim import Bound, Claim, Kind, Sigma, Spread
from iterfilter_checks.model.output import Depth
from iterfilter_checks.numerics.interval import larger

TOGETHER = Place("all together", "theorem.md")
BREAKDOWN_FACTOR = 100

# κ is about the mean of a set of exactly n − f rows, and assumes nothing of σ unless the candidate is told it.
ABOUT_A_SUBSET = Premise(
    "subset",
    "exactly f bad rows, and no removed originals, as κ is claimed",
    lambda s: [s.bad_mass == s.eta, s.originals_at_clean_mean],
)
PROMISED = (
    given.HAS_MEAN,
    ABOUT_A_SUBSET.unless(lambda claim: claim.kappa is None),
    given.ASSUMPTION_2.unless(lambda claim: claim.kappa is not None and claim.sigma is not Sigma.KNOWN),
    given.SAFE_THRESHOLD.unless(lambda claim: claim.in_own_terms),
    Premise("defined", "a claimed bound that has a value here", lambda s: s.bound_defined),
)


def _under(claim: Claim) -> str:
    times = f", times {claim.bound_factor:g}" if claim.bound_factor != 1 else ""
    if claim.kappa is not None:
        spread = "‖Σ_S‖" if claim.spread is Spread.SPECTRAL else "trace Σ_S"
        kappa = getattr(claim.kappa, "__name__", "a function") if callable(claim.kappa) else claim.kappa
        return f"‖mean − x̄_S‖ ≤ √(κ·{spread}){times}, for every set S of n − f rows, with κ = {kappa}"
    if claim.in_own_terms:
        bound = claim.bound
    elif claim.sigma is Sigma.UNKNOWN:
        bound = "σ(√(2η(3 − 2η)) + 2√η)/(1 − 2η), or the K_2η bound if less, as σ is unknown"
    elif claim.has_threshold:
        bound = "√(2η(C + σ²/(1 − 2η)))" if claim.bound is Bound.SHARP else "√(2η(C + σ²)/(1 − 2η))"
    else:
        bound = "E♯ = σ√(6η/(1 − 2η))" if claim.bound is Bound.SHARP else "E = σ√(2η(3 − 2η))/(1 − 2η)"
    return f"‖mean − μ_g‖ ≤ {bound}{times}"


def _error(claim: Claim) -> str:
    return "‖mean − μ_g‖" if claim.kappa is None else "‖mean − x̄_S‖"


@lemma(
    "theorem",
    TOGETHER,
    "‖mean − μ_g‖ ≤ E = σ√(2η(3 − 2η))/(1 − 2η), or the claimed bound",
    Scope.RESULT,
    *PROMISED,
    role=Role.STATED,
    pure=False,
    needs=Depth.MEAN,
    kind=Kind.ESTIMATOR,
    proof=("inv", "stopping-rule", "safe-output", "weighted-mean"),
    has_margin=True,
    steers=True,
    graded=True,
    under_claim=_under,
)
def theorem(s: Quantities) -> Comparison:
    """INV holds to the end, and the loop ends with λ ≤ C. At C = C* = 2σ²/(1 − 2η), the bound of Obs 2 is E."""
    label = f"{_error(s.claim)} ≤ bound"
    return Comparison(s.error_squared, "≤", s.allowed_squared, label, squared=True, tolerance=s.tolerance.error)


@lemma(
    "breakdown",
    TOGETHER,
    f"the error is at most {BREAKDOWN_FACTOR} times the bound (or σ, if that is larger)",
    Scope.RESULT,
    *PROMISED,
    role=Role.CONFORMANCE,
    pure=False,
    needs=Depth.MEAN,
    kind=Kind.ESTIMATOR,
    proof=("theorem",),
)
def breakdown(s: Quantities) -> Comparison:
    """A coarse form of the theorem, which tells a wrong constant from an estimate that an outlier drags."""
    far = BREAKDOWN_FACTOR**2 * larger(s.allowed_squared, s.variance)
    label = f"{_error(s.claim)} ≤ {BREAKDOWN_FACTOR}·bound"
    return Comparison(s.error_squared, "≤", far, label, squared=True, tolerance=lambda: s.tolerance.far_error(far))
