"""From a group of failures to something that a person can act on."""

from collections.abc import Collection
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from random import Random

import numpy as np

from iterfilter_checks.checking.verdict import Verdict
from iterfilter_checks.files.cases import Case
from iterfilter_checks.oracle.candidates.candidate import as_typed
from iterfilter_checks.oracle.diagnosis.hints import hints
from iterfilter_checks.oracle.diagnosis.reproduction import reproduction
from iterfilter_checks.oracle.diagnosis.shrink import Prober
from iterfilter_checks.oracle.trials import catalogue
from iterfilter_checks.oracle.trials.examiner import Examiner, Trial
from iterfilter_checks.oracle.trials.tally import Failures, Symptom

_FROM_THE_PROJECT = 'import sys\nsys.path.insert(0, ".")  # run pytest where the check was run\n'
_SAME_AS_WAIVED = "it shrank to an ordinary case, so the cause is that of a check that you waived or did not select"
_RERUNS = 20
_HINT_CALLS = 8
LEAST_CALLS = _RERUNS + _HINT_CALLS + 2


@dataclass
class Finding:
    """One apparent cause. `id` is the check that it is charged to, and `also` the others that it breaks.

    `failure_rate` is the share of fresh seeds on which the case fails, for a candidate whose answers vary.
    """

    id: str
    verdict: Verdict
    case: Case
    returned: list[float] | None
    cases_failed: int
    also: list[str]
    hints: list[str]
    test: str
    failure_rate: float | None
    target: str  # the candidate, as the command line names it
    claimed: str  # what should have held
    path: Path | None = None

    def save(self, directory: str | PathLike[str]) -> None:
        """Write the case, and the test beside it."""
        self.path = self.case.save(directory)
        self.path.with_suffix(".py").write_text(_FROM_THE_PROJECT + self.test, encoding="utf-8")


def investigate(
    examiner: Examiner, symptom: Symptom, failures: Failures, calls: int, rng: Random, wanted: Collection[str]
) -> Finding:
    """Shrink the clearest failure and look for its cause, in at most so many calls."""
    example = failures.example
    check = "breakdown" if symptom.id == "theorem" and example.violation("breakdown") else symptom.id
    prober = Prober(examiner, example, check, calls - 1)
    if failures.suspect and prober.calls > LEAST_CALLS:
        prober.try_instead(failures.suspect)
    prober.shrink(reserve=LEAST_CALLS)
    if check == "time-limit" and prober.best is not example:  # shrinking was impatient
        confirmed = examiner.examine(prober.best.instance, example.seed, examiner.time_limits.generous)
        prober.best = confirmed if prober.fails(confirmed) else example

    failure_rate = _failure_rate(prober, rng)
    trial = prober.best
    verdict = trial.violation(symptom.id)
    assert verdict is not None
    id = trial.charged_to(verdict) if trial.charged_to(verdict) in wanted else symptom.charged_to
    randomised = failure_rate is not None
    output = trial.reply.output
    return Finding(
        id,
        verdict,
        Case(trial.instance, examiner.declared, trial.seed, id, randomised),
        None if output is None or output.mean is None else output.mean.tolist(),
        failures.count + failures.folded,
        [other for other in catalogue.CHECKS if other in failures.also and other != id],
        hints(prober, failures) + ([] if id == trial.charged_to(verdict) else [_SAME_AS_WAIVED]),
        reproduction(examiner, trial, verdict, randomised),
        failure_rate,
        as_typed(examiner.candidate.target),
        catalogue.statement(verdict.id, examiner.claim),
    )


def _failure_rate(prober: Prober, rng: Random) -> float | None:
    reruns: list[Trial] = []
    while len(reruns) < _RERUNS and prober.calls > _HINT_CALLS:
        reruns.append(prober.run(prober.best.instance, rng.randrange(2**31)))
        if len(reruns) == 6 and all(_same_answer(prober.best, rerun) for rerun in reruns):
            return None
    if all(_same_answer(prober.best, rerun) for rerun in reruns):
        return None
    return sum(map(prober.fails, reruns)) / len(reruns)


def _same_answer(one: Trial, other: Trial) -> bool:
    a, b = one.reply.output, other.reply.output
    if a is None or b is None:
        return one.reply.failed == other.reply.failed
    return np.array_equal(a.mean, b.mean)  # type: ignore[arg-type]
