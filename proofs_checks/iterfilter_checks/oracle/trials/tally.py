"""The running count of outcomes for each check, and the failures sorted by symptom."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

from iterfilter_checks.checking.comparison import Outcome
from iterfilter_checks.model.output import Depth
from iterfilter_checks.oracle.trials import catalogue
from iterfilter_checks.oracle.trials.examiner import CLEAR_EXCESS, Trial

# A case counts under the last of these that any of its steps had.
_PRECEDENCE = Outcome.PREMISE_NOT_MET, Outcome.HOLDS, Outcome.WITHIN_ROUNDING, Outcome.UNDECIDED, Outcome.VIOLATED
_RANK = {outcome: rank for rank, outcome in enumerate(_PRECEDENCE)}
_WITH_A_MARGIN = ("theorem", "inv", "mass", "safety", "score-dominance", "main-lemma", "safe-output", "stopping-rule")


class Symptom(NamedTuple):
    """The first thing that went wrong in a case. `charged_to` differs from `id` only outside ordinary instances."""

    charged_to: str
    id: str
    cause: str


_HANG = Symptom("time-limit", "time-limit", "")


@dataclass
class Failures:
    """The cases with one symptom. `also` holds the other checks that they broke."""

    example: Trial
    count: int = 0
    folded: int = 0  # cases with another symptom of the same cause
    also: set[str] = field(default_factory=set)
    least_n: int = 10**18
    least_d: int = 10**18
    worst_ratio: float = 0
    with_eta_zero: int = 0
    with_no_spread: int = 0
    suspect: Trial | None = None  # for a hang, the smallest case that ran out of a short limit

    def add(self, trial: Trial) -> None:
        self.count += 1
        self.also.update(trial.charged_to(verdict) for verdict in trial.verdicts.violations)
        self.least_n, self.least_d = min(self.least_n, trial.instance.n), min(self.least_d, trial.instance.d)
        self.with_eta_zero += trial.instance.f == 0
        clean = trial.instance.X[~trial.instance.is_bad]
        self.with_no_spread += bool((clean == clean[0]).all())
        if theorem := trial.violation("theorem"):
            self.worst_ratio = max(self.worst_ratio, theorem.ratio or 0)
        self.example = min(self.example, trial, key=_obscurity)


def _obscurity(trial: Trial) -> tuple[bool, bool, int]:
    return trial.violation("breakdown") is None, trial.excess("theorem") < CLEAR_EXCESS, trial.instance.X.size


class Tally:
    """`wanted` are the checks whose violations become findings: those selected and not known to fail."""

    def __init__(self, wanted: Collection[str]) -> None:
        self.wanted = wanted
        self.cases = self.ordinary_cases = 0
        self.depth = Depth.MEAN
        self.regimes: set[str | None] = set()
        self.counts: dict[str, Counter[Outcome]] = defaultdict(Counter)
        self.nearest: dict[str, float] = {}
        self.failures: dict[Symptom, Failures] = {}

    def record(self, trial: Trial) -> None:
        self.cases += 1
        self.ordinary_cases += trial.regime is None
        self.regimes.add(trial.regime)
        if trial.reply.output is not None:
            self.depth = max(self.depth, trial.reply.output.depth, key=lambda depth: depth.rank)
        outcomes: dict[str, Outcome] = {}
        for verdict in trial.verdicts:
            id = trial.charged_to(verdict)
            if id in catalogue.REGIMES and verdict.outcome.passed and verdict.id != "theorem":
                continue  # merely returning does not pass a regime
            if id not in outcomes or _RANK[verdict.outcome] > _RANK[outcomes[id]]:
                outcomes[id] = verdict.outcome
            if id in _WITH_A_MARGIN and (ratio := verdict.ratio) is not None and ratio > self.nearest.get(id, -1):
                self.nearest[id] = ratio
        for id, outcome in outcomes.items():
            self.counts[id][outcome] += 1
        if symptom := self.symptom(trial):
            self.failures.setdefault(symptom, Failures(trial)).add(trial)
        elif trial.reply.failed == "time-limit" and (hang := self.failures.get(_HANG)):
            hang.suspect = min(hang.suspect or hang.example, trial, key=_obscurity)

    def symptom(self, trial: Trial) -> Symptom | None:
        first = next((v for v in trial.verdicts.violations if trial.charged_to(v) in self.wanted), None)
        return None if first is None else Symptom(trial.charged_to(first), first.id, trial.reply.cause)

    def causes(self) -> dict[Symptom, Failures]:
        """One entry for each apparent cause: a symptom that also follows from a commoner one is folded into that."""
        causes: dict[Symptom, Failures] = {}
        by_priority = sorted(self.failures.items(), key=lambda item: (item[0].charged_to != item[0].id, -item[1].count))
        for symptom, failures in by_priority:
            for earlier, host in causes.items():
                if symptom.cause == earlier.cause and (symptom.id == earlier.id or symptom.id in host.also):
                    host.folded += failures.count
                    host.also |= failures.also
                    break
            else:
                causes[symptom] = failures
        return causes
