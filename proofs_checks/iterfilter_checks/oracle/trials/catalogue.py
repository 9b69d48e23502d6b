"""The checks that the oracle runs, by id, and when each applies."""

import functools

from iterfilter_checks import lemmas
from iterfilter_checks.adversaries.domain import Regime
from iterfilter_checks.checking.judging import excuse, supplies
from iterfilter_checks.checking.lemma import Lemma
from iterfilter_checks.model.claim import Claim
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
    Regime.OVERFLOW.value: "every other check, at extreme magnitudes",
    Regime.ETA_ROUNDING.value: "every other check, where eta * n falls just short of f",
    Regime.NON_FINITE.value: "every check on the mean, where bad rows hold NaN or ±Inf",
}
LEMMAS = {id: lemma for id, lemma in lemmas.LEMMAS.items() if lemma.in_oracle}
ON_THE_MEAN = {id: lemma.statement for id, lemma in LEMMAS.items() if lemma.needs is Depth.MEAN}
CHECKS = BEHAVIOUR | ON_THE_MEAN | REGIMES | {id: lemma.statement for id, lemma in LEMMAS.items()}


def statement(id: str, claim: Claim) -> str:
    """What the check demands under this claim."""
    return LEMMAS[id].statement_under(claim) if id in LEMMAS else CHECKS[id]


@functools.lru_cache(maxsize=16)
def lemmas_for(claim: Claim, depth: Depth) -> list[Lemma]:
    """Those that can be judged from an output of this depth."""
    return [lemma for lemma in LEMMAS.values() if supplies(depth, lemma) and not excuse(lemma, claim, depth)]
