"""One whole measurement."""

import dataclasses
from dataclasses import dataclass
from itertools import count

from threadpoolctl import threadpool_limits
from tqdm import tqdm

from iterfilter.errors import InvalidParameter
from iterfilter_checks.model.claim import Bound, Claim
from iterfilter_checks.numerics.settings import default_arithmetic
from iterfilter_checks.oracle.campaign import require_settings, search_into
from iterfilter_checks.oracle.candidates.candidate import Target, as_typed
from iterfilter_checks.oracle.measuring.grid import survey
from iterfilter_checks.oracle.measuring.measurement import Crash, Measurement
from iterfilter_checks.oracle.measuring.strongest import WAIVABLE, before_breakdown, narrowed, strongest
from iterfilter_checks.oracle.search.search import DEFAULT_CALLS
from iterfilter_checks.oracle.trials import catalogue
from iterfilter_checks.oracle.trials.caller import DEFAULT_SECONDS
from iterfilter_checks.oracle.trials.examiner import Examiner, candidate_for
from iterfilter_checks.oracle.trials.tally import Tally

_QUICK = 0.35  # of a whole run's calls


@dataclass
class _Runs:
    """Runs of the oracle on one worker, each with a seed of its own."""

    examiner: Examiner
    seed: int
    calls: int
    known: dict[str, str] = dataclasses.field(default_factory=dict)
    seeds: list[int] = dataclasses.field(default_factory=list)

    def __call__(self, claim: Claim, thorough: bool) -> Tally:
        self.seeds.append(next(seed for seed in count(1000 * self.seed + 1001) if seed not in self.seeds))
        calls, tally = round(self.calls * (1 if thorough else _QUICK)) or 1, Tally(catalogue.CHECKS, self.known)
        examiner = Examiner(self.examiner.candidate, claim, self.examiner.caller.seconds, calls)
        examiner.caller.too_large = self.examiner.caller.too_large
        search_into(tally, examiner, self.seeds[-1], calls, fail_fast=False)
        for symptom in [symptom for symptom in tally.failures if symptom.charged_to in WAIVABLE]:
            if symptom.id == "input-unchanged" or not any(s.charged_to == s.id == symptom.id for s in tally.failures):
                self.known[symptom.charged_to] = WAIVABLE[symptom.charged_to]
                del tally.failures[symptom]
        return tally


@default_arithmetic()
def measure(
    candidate: Target,
    limits: Claim | None = None,
    *,
    seed: int = 0,
    calls: int = DEFAULT_CALLS,
    time_limit: float = DEFAULT_SECONDS,
) -> Measurement:
    """The worst errors that can be forced on a candidate, what it crashes on, and the strongest claim that it passes.

    `limits` may narrow the input as a claim does. `calls` is the budget of the final check, and scales all the rest.
    """
    require_settings(limits, seed, calls)
    limits = limits or Claim()
    if limits.in_own_terms or limits.bound is Bound.SHARP or limits.has_threshold or limits.bound_factor != 1:
        raise InvalidParameter("measure finds the bound itself, so give it only limits on the input")
    with candidate_for(candidate) as running, threadpool_limits(1):
        examiner = Examiner(running, limits, time_limit)
        runs = _Runs(examiner, seed, calls)
        scan = runs(examiner.claim, thorough=False)
        crashes = [
            Crash(symptom.charged_to, len(failures.traits), failures.examples[0])
            for symptom, failures in scan.failures.items()
            if symptom.id in catalogue.PREREQUISITES
        ]
        examiner.caller.hang_confirmed = any(crash.check == "time-limit" for crash in crashes)
        with tqdm(unit=" calls", leave=False, disable=None) as progress:
            grid = survey(examiner, seed, calls / DEFAULT_CALLS, progress.update)
        claim = narrowed(examiner.claim, _without_the_bound(scan))
        claim = claim and before_breakdown(claim, grid)
        claim = claim and strongest(claim, grid, runs)
        if claim and Examiner(running, plain := dataclasses.replace(claim, sigma=None), time_limit).claim == claim:
            claim = plain  # its parameters say as much
    return Measurement(
        running.name, as_typed(candidate), examiner.claim, seed, grid, crashes, claim, runs.known, runs.seeds[-2:]
    )


def _without_the_bound(scan: Tally) -> Tally:
    """The scan held the candidate to the lecture's bound, which it never claimed."""
    for symptom in [symptom for symptom in scan.failures if symptom.id not in catalogue.BEHAVIOUR]:
        del scan.failures[symptom]
    return scan
