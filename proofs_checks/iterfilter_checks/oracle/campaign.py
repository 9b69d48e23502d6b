"""`check`: a whole run of the oracle against one candidate."""

import contextlib
import time
from collections.abc import Collection, Mapping
from dataclasses import replace
from os import PathLike
from random import Random

from threadpoolctl import threadpool_limits
from tqdm import tqdm

from iterfilter.errors import InvalidParameter
from iterfilter_checks.assessment.check_run import require_known
from iterfilter_checks.checking.comparison import Outcome
from iterfilter_checks.model.claim import Claim
from iterfilter_checks.numerics.settings import default_arithmetic
from iterfilter_checks.oracle.candidates.candidate import Target
from iterfilter_checks.oracle.diagnosis.causes import causes_of
from iterfilter_checks.oracle.diagnosis.findings import Finding, investigate
from iterfilter_checks.oracle.reporting.report import Report
from iterfilter_checks.oracle.reporting.summary import check_result, notes_on, why_empty
from iterfilter_checks.oracle.search.search import DEFAULT_CALLS, Enough, Search
from iterfilter_checks.oracle.trials import catalogue
from iterfilter_checks.oracle.trials.caller import DEFAULT_SECONDS
from iterfilter_checks.oracle.trials.examiner import Examiner, Trial, candidate_for
from iterfilter_checks.oracle.trials.tally import Tally

DEEP_CALLS = 20_000
_CALLS_FOR_A_CAUSE = 250
_LOST_SECONDS_PER_CALL = 0.0075  # what hangs and crashes may cost, over the whole budget


@default_arithmetic()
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
    started = time.monotonic()
    known = validated_known_failures(known_failures, only)
    require_settings(claim, seed, calls)
    tally = Tally(catalogue.CHECKS if only is None else [*only, *catalogue.PREREQUISITES], known)
    with candidate_for(candidate) as running, threadpool_limits(1):
        examiner = Examiner(running, claim or Claim(), time_limit, calls)
        remarks = search_into(tally, examiner, seed, calls, fail_fast)
        findings = _findings(examiner, tally, Random(seed))
    results = {id: check_result(id, examiner, tally, only) for id in catalogue.CHECKS}
    report = Report(
        running.name,
        examiner.claim,
        tally.depth,
        seed,
        tally.cases,
        examiner.caller.calls,
        results,
        findings,
        [*remarks, *notes_on(examiner, tally, results)],
        tally.largest_shapes(),
        why_empty(examiner, tally, results),
        time.monotonic() - started,
    )
    if save_to is not None:
        report.save_cases(save_to)
    return report


def require_settings(claim: object, seed: object, calls: object) -> None:
    if not isinstance(seed, int) or seed < 0:
        raise InvalidParameter(f"seed must be a whole number, at least 0, not {seed!r}")
    if not isinstance(calls, int) or calls < 1:
        raise InvalidParameter(f"calls must be a whole number, at least 1, not {calls!r}")
    if not isinstance(claim, Claim | None):
        raise InvalidParameter(f"claim must be a Claim, such as Claim(threshold=9), not {claim!r:.60}")


def validated_known_failures(known: Mapping[str, str] | None, only: Collection[str] | None) -> dict[str, str]:
    if not isinstance(known, Mapping | None) or not all(isinstance(why, str) and why for why in (known or {}).values()):
        raise InvalidParameter(
            "known failures must map each check id to a reason, as in {'overflow': 'we stop at 1e30'}"
        )
    for id, narrowed, exception in (str(key).partition(":") for key in known or ()):
        require_known("check", [id], catalogue.CHECKS)
        if narrowed and not (exception.isidentifier() and id in ("returns", *catalogue.REGIMES)):
            raise InvalidParameter(
                f"cannot read the known failure {id}:{exception}. Only returns, {', '.join(catalogue.REGIMES)} can be "
                "narrowed, to the bare name of an exception, as in returns:LinAlgError"
            )
    require_known("check", only or (), catalogue.CHECKS)
    return dict(known or {})


def search_into(tally: Tally, examiner: Examiner, seed: int, calls: int, fail_fast: bool) -> list[str]:
    """Fill the tally. Returns notes on what had to be left out."""
    caller, notes = examiner.caller, []
    most_lost = _LOST_SECONDS_PER_CALL * max(calls, DEFAULT_CALLS) * max(1, caller.seconds / DEFAULT_SECONDS)

    def record(trial: Trial) -> None:
        tally.record(trial)
        progress.set_postfix_str("", refresh=False)
        progress.update(caller.calls - progress.n)
        # Calls are held back for each symptom, and a few for one that may yet come.
        held_back = (
            min(calls // 3, _CALLS_FOR_A_CAUSE * len(tally.failures) + 100) if tally.failures else min(calls // 10, 120)
        )
        if caller.calls_left <= held_back or (fail_fast and tally.failures):
            raise Enough
        if caller.lost > (most_lost if tally.counts["returns"][Outcome.HOLDS] else most_lost / 4):
            notes.append(f"stopped after {tally.cases} cases, as hangs or crashes were taking too long")
            raise Enough

    search = Search(examiner, seed, record)
    with tqdm(total=calls, unit=" calls", leave=False, disable=None) as progress, contextlib.suppress(Enough):
        caller.on_time_out = lambda: progress.set_postfix_str("a call ran out of time; trying again")
        search.run(calls)
    if left_out := [*search.left_out, *caller.too_large]:
        shapes = ", ".join(f"{n:,} × {d:,}" for n, d in dict.fromkeys(left_out))
        notes.append(
            f"cases from about {shapes} were too slow to judge, or took too much memory; declare max_n and max_d to "
            "insist on a size, or raise the time limit"
        )
    return notes


def _findings(examiner: Examiner, tally: Tally, rng: Random) -> list[Finding]:
    causes, findings = causes_of(examiner, tally, rng), list[Finding]()
    for done, cause in enumerate(causes):
        share = min(int(examiner.caller.calls_left) // (len(causes) - done), 2 * _CALLS_FOR_A_CAUSE)
        finding = investigate(examiner, cause, tally, share, rng)
        # Shrinking may take a failure from an extreme instance to an ordinary one, where it may be known already.
        alike = [k for k, other in enumerate(findings) if other.id == finding.id]
        if alike and finding.id != cause.symptom.charged_to and finding.id in catalogue.LEMMAS:
            known = findings[alike[0]]
            also = list(dict.fromkeys(known.also + finding.also))
            findings[alike[0]] = replace(known, cases_failed=known.cases_failed + finding.cases_failed, also=also)
        else:
            findings.append(finding)
        tally.counts[finding.id][Outcome.VIOLATED] = max(tally.counts[finding.id][Outcome.VIOLATED], 1)
    return findings
