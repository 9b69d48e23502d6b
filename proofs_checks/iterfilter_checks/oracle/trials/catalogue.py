"""The checks that the oracle runs, by id, and when each applies."""

from iterfilter_checks.assessment.check_run import demands, kind_of, supplies
from iterfilter_checks.checking.lemma import Lemma
from iterfilter_checks.lemmas import CLAIMS, CONFORMANCE
from iterfilter_checks.model.claim import Bound, Claim, Sigma
from iterfilter_checks.model.output import Depth

BEHAVIOUR = {
    "returns": "returns a value: no exception, exit, crash or None",
    "time-limit": "returns within the time limit",
    "shape": "the mean has d entries; weights have n, and directions d",
    "finite": "no NaN or infinity comes back",
    "input-unchanged": "X is left as it was",
}
# Without these there is no output to judge, so selecting other checks does not hide them.
PREREQUISITES = "returns", "time-limit", "shape", "finite"
REGIMES = {
    "overflow": "every other check, at extreme magnitudes",
    "eta-rounding": "every other check, where eta * n falls just short of f",
}
# The hull is a fact about sets of weights, on which a candidate has no bearing.
LEMMAS = {id: lemma for id, lemma in (CLAIMS | CONFORMANCE).items() if id != "convex-hull"}
_ON_THE_MEAN = {id: lemma.statement for id, lemma in LEMMAS.items() if lemma.needs is Depth.MEAN}
CHECKS = BEHAVIOUR | _ON_THE_MEAN | REGIMES | {id: lemma.statement for id, lemma in LEMMAS.items()}


def statement(id: str, claim: Claim) -> str:
    """What the check demands under this claim."""
    if id != "theorem":
        return CHECKS[id]
    if claim.sigma is Sigma.UNKNOWN:
        bound = "σ(√(2η(3 − 2η)) + 2√η)/(1 − 2η), or the K_2η bound if less, as σ is unknown"
    elif claim.threshold is None and claim.threshold_factor is None:
        bound = "E♯ = σ√(6η/(1 − 2η))" if claim.bound is Bound.SHARP else "E = σ√(2η(3 − 2η))/(1 − 2η)"
    else:
        bound = "√(2η(C + σ²/(1 − 2η)))" if claim.bound is Bound.SHARP else "√(2η(C + σ²)/(1 − 2η))"
    return f"‖mean − μ_g‖ ≤ {bound}" + (f", times {claim.bound_factor:g}" if claim.bound_factor != 1 else "")


def lemmas_for(claim: Claim, depth: Depth) -> list[Lemma]:
    """Those that can be judged from an output of this depth."""
    return [lemma for lemma in LEMMAS.values() if supplies(depth, lemma) and not excuse(lemma, claim, depth)]


def excuse(lemma: Lemma, claim: Claim, depth: Depth) -> str:
    """Why the candidate is not held to this lemma; empty if it is, even if its output is too shallow to tell."""
    kind = kind_of(claim, depth)
    promised = kind.owes
    if not supplies(depth, lemma) and not supplies(promised, lemma):
        return f"no {lemma.needs} were returned"
    if not demands(kind, lemma):
        return f"the claim is not of kind {lemma.kind}"
    if claim.sigma is Sigma.UNKNOWN and (
        lemma.id == "loop-condition" or (lemma.id == "inv" and depth is not Depth.STEPS)
    ):
        return "σ is unknown"
    return ""
