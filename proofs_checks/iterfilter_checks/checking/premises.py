"""The hypotheses that the claims share."""

from iterfilter import bounds
from iterfilter_checks.checking.comparison import Comparison
from iterfilter_checks.checking.lemma import Premise
from iterfilter_checks.checking.quantities import Quantities
from iterfilter_checks.model.claim import Sigma


def _less(left: object, right: object) -> bool | None:
    return Comparison(left, "<", right).truth()


def _promises_mass(s: Quantities) -> bool | None:
    if s.state.c <= s.state.b and s.state.inv_throughout:
        return True
    return (s.state.within_theorem or s.state.final) and SAFE_THRESHOLD.holds(s) and ASSUMPTION_2.holds(s)


def _lecture_constants(s: Quantities) -> bool | None:
    room = (1 - 2 * s.eta) ** 2 - 8 * s.eta
    return room > 0 and _less(4 * s.variance / room, s.lam)


BOX = Premise("box", "0 ≤ w_i ≤ 1/n", lambda s: s.state.in_box, optional=False)
SHRINKS = Premise(
    "shrinks", "0 ≤ w′_i ≤ w_i", lambda s: s.state.successor.in_box and s.state.successor.growth <= 0, optional=False
)
WEIGHTED = Premise(
    "weighted", "w ≥ 0 and W > 0", lambda s: s.state.extremes[0] >= 0 and s.state.extremes[1] > 0, optional=False
)
NO_UNDERFLOW = Premise(
    "no-underflow", "no weight near underflow so far", lambda s: not s.state.underflowed, optional=False
)
CLEAN_MASS = Premise("clean-mass", "W_c > 0", lambda s: s.state.W_c > 0, optional=False)
SPREAD = Premise("spread", "τ_max > 0", lambda s: _less(0, s.tau_max), optional=False)
HAS_MEAN = Premise("mean", "a returned mean", lambda s: s.run.mean is not None, optional=False)
IN_K_ETA = Premise("k-eta", "w ∈ K_η", lambda s: s.eta >= 1 - s.state.W, optional=False)
IN_K_GAMMA = Premise("k-gamma", "γ + η < 1, where γ = 1 − W", lambda s: s.eta < s.state.W, optional=False)
ITERATE = BOX, WEIGHTED
STEP = BOX, WEIGHTED, SPREAD

ASSUMPTION_2 = Premise("assumption-2", "Assumption ②, ‖Σ_g‖ ≤ σ²", lambda s: s.instance.meets_assumption_2)
SAFE_THRESHOLD = Premise(
    "threshold", "C ≥ C*", lambda s: s.run.claim.threshold_at(s.eta) >= bounds.critical_threshold(s.eta)
)
RUN = ASSUMPTION_2, SAFE_THRESHOLD
NOT_PAST_STOP = Premise("before-stop", "no earlier iterate with λ ≤ C*", lambda s: s.state.within_theorem)
KNOWN_SIGMA = Premise("known-sigma", "a known σ", lambda s: s.run.claim.sigma is not Sigma.UNKNOWN)

INV = Premise("inv", "INV, c ≤ b", lambda s: s.state.c <= s.state.b)
INV_OR_RUN = Premise("inv-or-run", "INV throughout, or a run that promises it", _promises_mass)
SMALL_VARIANCE = Premise("small-variance", "λ ≤ C", lambda s: Comparison(s.lam, "≤", s.run.C).truth())
LARGE_VARIANCE = Premise("large-variance", "vᵀΣ_w v > C*", lambda s: _less(s.run.C_star * s.state.W, s.total_score))
BAD_SCORE_LARGER = Premise(
    "bad-score-larger", "Σ_clean w_iτ_i < Σ_bad w_iτ_i", lambda s: _less(s.clean_score, s.bad_score)
)
HALF_OF_SCORE = Premise("half-of-score", "A + B < (Σ w_iτ_i)/2", lambda s: _less(s.A + s.B, s.total_score / 2))
LECTURE_CONSTANTS = Premise("lecture-constants", "η < 0.086 and λ > 4σ²/((1 − 2η)² − 8η)", _lecture_constants)
