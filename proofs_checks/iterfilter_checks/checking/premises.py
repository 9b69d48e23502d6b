"""The hypotheses that the lemmas share, each a plain formula over `Quantities`."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

from iterfilter import bounds
from iterfilter_checks.checking.comparison import Comparison
from iterfilter_checks.checking.quantities import Quantities
from iterfilter_checks.model.claim import Claim, Sigma
from iterfilter_checks.model.output import Depth


class Either(NamedTuple):
    first: "Condition"
    second: "Condition"


Condition: TypeAlias = "bool | Comparison | Either | list[Condition] | None"  # all of a list; None is "cannot tell"


@dataclass(frozen=True, eq=False)
class Premise:
    id: str
    text: str
    condition: Callable[[Quantities], Condition]
    optional: bool = False  # if not, it keeps the conclusion well defined, so it can never be ignored
    link: bool = False  # it holds all through a proper run; any other premise only says when a statement speaks
    ruled_out: Callable[[Claim, Depth], str] | None = None  # why no output of this depth can meet it, or ""

    def holds(self, s: Quantities) -> bool | None:
        if self not in s.premises:
            s.premises[self] = _truth(self.condition(s))
        return s.premises[self]

    def unless(self, waives: Callable[[Claim], bool]) -> "Premise":
        return replace(self, condition=lambda s: waives(s.claim) or self.condition(s))


def _truth(condition: Condition) -> bool | None:
    if isinstance(condition, Comparison):
        return condition.truth()
    if not isinstance(condition, Either | list):
        return condition
    decisive, truths = isinstance(condition, Either), [_truth(part) for part in condition]
    return decisive if decisive in truths else None if None in truths else not decisive


def _without_sigma(claim: Claim, depth: Depth) -> str:
    return "σ is unknown" if claim.sigma is Sigma.UNKNOWN else ""


BOX = Premise("box", "0 ≤ w_i ≤ 1/n", lambda s: s.in_box)
WEIGHTED = Premise("weighted", "w ≥ 0 and W > 0", lambda s: s.weighted)
SPREAD = Premise("spread", "τ_max > 0", lambda s: Comparison(0, "<", s.tau_max))
CLEAN_MASS = Premise("clean-mass", "W_c > 0", lambda s: s.W_c > 0)
ITERATE = BOX, WEIGHTED  # so that μ_w exists
STEP = BOX, WEIGHTED, SPREAD  # and the update
PARTS = BOX, CLEAN_MASS  # and the clean points' own mean

MINORITY = Premise("minority", "η < 1/2", lambda s: 2 * s.eta < 1)
SHRINKS = Premise("shrinks", "0 ≤ w′_i ≤ w_i", lambda s: s.shrinks)
NO_UNDERFLOW = Premise("no-underflow", "no weight near underflow so far", lambda s: s.no_underflow)
HAS_MEAN = Premise("mean", "a returned mean", lambda s: s.has_mean)

ASSUMPTION_2 = Premise(
    "assumption-2", "Assumption ②, ‖Σ_g‖ ≤ σ²", lambda s: s.meets_assumption_2, optional=True, link=True
)
SAFE_THRESHOLD = Premise(
    "threshold", "C ≥ C*", lambda s: s.threshold >= bounds.critical_threshold(s.eta), optional=True, link=True
)
RUN = ASSUMPTION_2, SAFE_THRESHOLD
KNOWN_SIGMA = Premise(
    "known-sigma", "a known σ", lambda s: s.claim.sigma is not Sigma.UNKNOWN, optional=True, ruled_out=_without_sigma
)
NOT_PAST_STOP = Premise(
    "before-stop",
    "no earlier iterate with λ ≤ C*",
    lambda s: s.before_stop,
    optional=True,
    ruled_out=lambda claim, depth: "" if depth is Depth.STEPS else _without_sigma(claim, depth),
)

INV = Premise("inv", "INV, c ≤ b", lambda s: s.c <= s.b, optional=True, link=True)
INV_OR_RUN = Premise(
    "inv-or-run",
    "INV throughout, or a run that promises it",
    lambda s: Either(
        [INV.condition(s), s.inv_before],
        [Either(s.before_stop, s.final), SAFE_THRESHOLD.condition(s), ASSUMPTION_2.condition(s)],
    ),
    optional=True,
    link=True,
)
SMALL_VARIANCE = Premise("small-variance", "λ ≤ C", lambda s: Comparison(s.lam, "≤", s.C), optional=True)
