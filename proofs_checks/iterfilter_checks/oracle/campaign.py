"""`check`: a whole run of the oracle against one candidate."""

from collections.abc import Collection, Iterator, Mapping
from itertools import islice
from os import PathLike
from random import Random

from threadpoolctl import threadpool_limits
from tqdm import tqdm

from iterfilter import validation
from iterfilter.errors import InvalidParameter
from iterfilter_checks.assessment.check_run import require_known
from iterfilter_checks.checking.comparison import Outcome
from iterfilter_checks.model.claim import Claim
from iterfilter_checks.oracle.candidates.candidate import Target
from iterfilter_checks.oracle.diagnosis.findings import LEAST_CALLS, Finding, investigate
from iterfilter_checks.oracle.reporting.report import Report
from iterfilter_checks.oracle.reporting.summary import check_result, notes_on
from iterfilter_checks.oracle.search.search import Search
from iterfilter_checks.oracle.trials import catalogue
from iterfilter_checks.oracle.trials.examiner import Examiner, candidate_for
from iterfilter_checks.oracle.trials.tally import Tally
from iterfilter_checks.oracle.trials.time_limits import DEFAULT_SECONDS

DEFAULT_CALLS = 2_000
DEEP_CALLS = 20_000
_DIAGNOSIS_CALLS = 350  # held back from the search, or a quarter of a small budget
_LOST_SECONDS_PER_CALL = 0.005  # what hangs and crashes may cost, over the whole budget


def check(
    candidate: Target,
    claim: Claim | None = None,
    *,
    seed: int = 0,
    calls: int = DEFAULT_CALLS,
    only: Collection[str] | None = None,
    known_failures: Mapping[str, str] | None = None,
    time_limit: float = DEFAULT_SECONDS,
    fail_fast: bool = False,
    save_to: str | PathLike[str] | None = None,
) -> Report:
    """Run the adversaries against a function, a 'FILE.py:NAME' or a Command, calling it at most `calls` times.

    `only` selects checks by id. `known_failures` maps the ids that may fail to the reasons. `time_limit` is in seconds
    for each call. `fail_fast` ends the search at the first violation. `save_to` is a directory for the failing cases.
    """
    known = validated_known_failures(known_failures, only)
    if not isinstance(seed, int) or seed < 0:
        raise InvalidParameter(f"seed must be a whole number, at least 0, not {seed!r}")
    if not isinstance(calls, int) or calls < 1:
        raise InvalidParameter(f"calls must be a whole number, at least 1, not {calls!r}")
    if not isinstance(claim, Claim | None):
        raise InvalidParameter(f"claim must be a Claim, such as Claim(threshold=9), not {claim!r:.60}")

    selected = catalogue.CHECKS if only is None else [*only, *catalogue.PREREQUISITES]
    tally = Tally({id for id in selected if id not in known})
    with candidate_for(candidate) as running, threadpool_limits(1):
        examiner = Examiner(running, claim or Claim(), validated_seconds(time_limit), calls)
        rng = Random(seed)
        stopped = _search(examiner, tally, rng, calls, fail_fast)
        findings = list(_findings(examiner, tally, rng, calls))
    results = {id: check_result(id, examiner, tally, only, known) for id in catalogue.CHECKS}
    notes = [*stopped, *notes_on(examiner, tally, results, known)]
    report = Report(
        running.name, examiner.claim, tally.depth, seed, tally.cases, examiner.calls, results, findings, notes
    )
    if save_to is not None:
        report.save_cases(save_to)
    return report


def validated_known_failures(known: Mapping[str, str] | None, only: Collection[str] | None) -> dict[str, str]:
    if not isinstance(known, Mapping | None) or not all(isinstance(why, str) and why for why in (known or {}).values()):
        raise InvalidParameter(
            "known failures must map each check id to a reason, as in {'overflow': 'we stop at 1e30'}"
        )
    require_known("check", [*(known or ())], catalogue.CHECKS)
    require_known("check", only or (), catalogue.CHECKS)
    return dict(known or {})


def validated_seconds(time_limit: object) -> float:
    seconds = float(validation.non_negative("the time limit", time_limit))
    if not 0.001 <= seconds <= 86_400:
        raise InvalidParameter(f"the time limit must be from 0.001 to 86400 seconds, not {time_limit}")
    return seconds


def _search(examiner: Examiner, tally: Tally, rng: Random, calls: int, fail_fast: bool) -> list[str]:
    """Fill the tally. Returns a note if that had to end early."""
    budget = calls - min(_DIAGNOSIS_CALLS, calls // 4)
    patience = (
        _LOST_SECONDS_PER_CALL * max(calls, DEFAULT_CALLS) * max(1, examiner.time_limits.seconds / DEFAULT_SECONDS)
    )
    search = Search(examiner.domain, rng.getrandbits(64), "eta" in examiner.candidate.parameters.passed)
    affordable = filter(examiner.time_limits.affords, islice(search.instances(), budget))
    with tqdm(affordable, total=budget, unit=" cases", leave=False, disable=None) as instances:
        examiner.on_time_out = lambda: instances.set_postfix_str("a call ran out of time; trying again")
        for instance in instances:
            instances.set_postfix_str("", refresh=False)
            trial = examiner.examine(instance, rng.randrange(2**31))
            tally.record(trial)
            search.learn(trial)
            if examiner.calls >= budget or (fail_fast and tally.failures):
                break
            if examiner.time_limits.lost > (patience if tally.counts["returns"][Outcome.HOLDS] else patience / 4):
                return [f"stopped after {tally.cases} of {budget} cases, as hangs or crashes were taking too long"]
    return []


def _findings(examiner: Examiner, tally: Tally, rng: Random, calls: int) -> Iterator[Finding]:
    causes = tally.causes()
    for done, (symptom, failures) in enumerate(causes.items()):
        left = min(calls - examiner.calls, 2 * _DIAGNOSIS_CALLS)
        share = min(left, max(left // (len(causes) - done), 2 * LEAST_CALLS))
        finding = investigate(examiner, symptom, failures, share, rng, tally.wanted)
        if finding.id != symptom.charged_to:  # shrinking found the same failure on an ordinary instance
            tally.counts[finding.id][Outcome.VIOLATED] += 1
        yield finding
