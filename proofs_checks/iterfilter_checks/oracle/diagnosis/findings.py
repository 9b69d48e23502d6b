"""From the cause of some failures to something that a person can act on."""

import math
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from random import Random

from iterfilter_checks.checking.verdict import Verdict
from iterfilter_checks.files.cases import CASE_DIRECTORY, Case, Failure
from iterfilter_checks.files.writing import CASE_TEST, write_file
from iterfilter_checks.oracle.candidates.candidate import as_typed
from iterfilter_checks.oracle.candidates.places import Frame
from iterfilter_checks.oracle.diagnosis import hints
from iterfilter_checks.oracle.diagnosis.causes import Cause
from iterfilter_checks.oracle.diagnosis.prober import RERUNS, Prober
from iterfilter_checks.oracle.diagnosis.recurrence import Recurs, recurrence
from iterfilter_checks.oracle.diagnosis.reproduction import reproduction
from iterfilter_checks.oracle.diagnosis.shrink import shrink
from iterfilter_checks.oracle.trials import catalogue
from iterfilter_checks.oracle.trials.chance import Evidence
from iterfilter_checks.oracle.trials.examiner import Examiner
from iterfilter_checks.oracle.trials.tally import Tally

_FROM_THE_PROJECT = 'import sys\nsys.path.insert(0, ".")  # run pytest where the check was run\n'
_SAME_AS_WAIVED = "it fails on an ordinary case too, so the cause is that of a check that you waived or did not select"
_ON_RECURRENCE = {
    Recurs.AFTER_OTHERS: "it passes in a fresh process, and fails after the earlier calls: look for state that is kept",
    Recurs.NOT_AGAIN: "it came once, but not again in a fresh process: look for state that builds up, or chance",
    Recurs.UNTRIED: "no call was left to repeat it in a fresh process",
}


@dataclass(frozen=True)
class Finding:
    """One cause. `id` is the check that it is charged to, and `also` the others that it breaks.

    `failure_rate` is the share of fresh seeds on which the case fails, for a candidate whose answers vary; `evidence`
    is the test of that rate against a claimed one. `place` is where it raised or hung, and `path` where it was saved.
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
    evidence: Evidence | None
    place: tuple[Frame, ...]
    target: str  # the candidate, as the command line names it
    claimed: str  # what should have held
    path: Path | None = None

    def saved(self, directory: str | PathLike[str]) -> "Finding":
        """Write the case, and the test beside it."""
        path = self.case.save(directory)
        test = self.test.replace(repr(f"{CASE_DIRECTORY}/{path.name}"), repr(path.as_posix()))
        write_file(path.with_suffix(".py"), (_FROM_THE_PROJECT + test).encode(), CASE_TEST)
        return replace(self, path=path, test=test)


def investigate(examiner: Examiner, cause: Cause, tally: Tally, calls: int, rng: Random) -> Finding:
    """Confirm the clearest failure, shrink it and look for its cause, in about so many calls."""
    symptom, example = cause.symptom, cause.examples[0]
    check = "breakdown" if symptom.id == "theorem" and example.violation("breakdown") else symptom.id
    prober = Prober(examiner, example, check, calls, rng)
    if check == "time-limit":  # a retry in a fresh process convicted it
        recurs, earlier = Recurs.ALONE, tuple[Case, ...]()
    else:
        prober.check = symptom.id
        recurs, earlier = recurrence(prober, cause.examples)
        if recurs in (Recurs.ALONE, Recurs.BY_CHANCE, Recurs.NOT_AGAIN):
            prober.measure_rate()
        recurs = Recurs.BY_CHANCE if recurs is Recurs.NOT_AGAIN and prober.rate else recurs
        prober.check = check if prober.best.violation(check) else symptom.id
    advice = [_ON_RECURRENCE[recurs]] if recurs in _ON_RECURRENCE else []
    if not advice:
        _shrink_soundly(prober, recurs)
        advice = hints.hints(prober, cause, tally.passed)
    if prober.rate == 0 and recurs is not Recurs.NOT_AGAIN:
        advice.append("it fails on few seeds; if your promise allows for that, declare failure_probability")

    trial = prober.best
    verdict = trial.violation(symptom.id)
    assert verdict is not None
    id = trial.charged_to(verdict)
    if id not in tally.wanted:
        id, advice = next(filter(tally.wanted.__contains__, sorted(cause.also)), id), [*advice, _SAME_AS_WAIVED]
    output, claimed = trial.reply.output, catalogue.statement(verdict.id, examiner.claim)
    theorem = trial.verdict("theorem")
    allowed = theorem.rhs if theorem and theorem.rhs is not None and math.isfinite(theorem.rhs) else None
    failure = Failure(
        examiner.candidate.name, verdict.id, claimed, verdict.detail, verdict.step, tuple(advice), output, allowed
    )
    case = Case(trial.instance, examiner.declared, trial.seed, id, prober.rate is not None, failure, earlier)
    return Finding(
        id,
        verdict,
        case,
        None if output is None or output.mean is None else output.mean.tolist(),
        cause.count,
        [other for other in catalogue.CHECKS if other in cause.also and other != id],
        advice,
        reproduction(examiner, trial, verdict, case),
        prober.rate,
        trial.evidence,
        trial.reply.place,
        as_typed(examiner.candidate.target),
        claimed,
    )


def _shrink_soundly(prober: Prober, recurs: Recurs) -> None:
    """The shrunk case is kept only if it stands as the first did: in a fresh process, and on about as many seeds."""
    original, rate, examiner = prober.best, prober.rate, prober.examiner
    if rate is not None and rate < 0.2:
        return
    shrink(prober, reserve=min(hints.CALLS + RERUNS * (rate is not None), prober.calls // 3))
    if prober.best is original:
        return
    stands = recurs is Recurs.BY_CHANCE
    if not stands and (again := prober.afresh(prober.best)) and (stands := prober.fails(again)):
        prober.best = again  # a hang has now had the whole time limit
    if stands and rate is not None:
        prober.measure_rate()
        stands = prober.rate is not None and prober.rate >= rate / 2
    if stands and original.evidence and examiner.caller.calls_left:
        prober.best = examiner.examine(prober.best.instance, prober.best.seed)
    if not (stands and prober.best.violation(prober.check) and bool(prober.best.evidence) == bool(original.evidence)):
        prober.best, prober.rate = original, rate
