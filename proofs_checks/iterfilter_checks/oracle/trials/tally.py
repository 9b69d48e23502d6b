"""The running count of outcomes for each check, and the failures sorted by symptom."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from iterfilter_checks.checking.comparison import Outcome
from iterfilter_checks.checking.verdict import overall
from iterfilter_checks.model.instance import Instance
from iterfilter_checks.model.output import Depth
from iterfilter_checks.oracle.trials import catalogue
from iterfilter_checks.oracle.trials.examiner import CLEAR_EXCESS, Trial

_WITH_A_MARGIN = {id for id, lemma in catalogue.LEMMAS.items() if lemma.has_margin}
_CLEAREST, _SAMPLED = 3, 24  # the examples kept of each symptom
_SMALL = 50_000  # n · d
_TELLING_SHARE = 0.03  # of the ordinary cases; under the default claim, about half convict the plain mean


class Symptom(NamedTuple):
    """What went wrong first in a case. `charged_to` differs from `id` only outside ordinary instances."""

    charged_to: str
    id: str
    cause: str


class Traits(NamedTuple):
    """What a claim can set limits on."""

    n: int
    d: int
    eta: float
    magnitude: float

    @classmethod
    def of(cls, instance: Instance) -> "Traits":
        return cls(instance.n, instance.d, instance.eta, max(instance.magnitude, 1 / instance.sigma))


@dataclass
class Failures:
    """The cases with one symptom. `also` counts the checks that they broke."""

    traits: list[Traits] = field(default_factory=list)
    also: Counter[str] = field(default_factory=Counter)
    worst_ratio: float = 0
    clearest: list[Trial] = field(default_factory=list)
    sample: list[Trial] = field(default_factory=list)  # evenly spaced, as the clearest may all have one cause

    def add(self, trial: Trial) -> None:
        self.traits.append(Traits.of(trial.instance))
        self.also.update({trial.charged_to(verdict) for verdict in trial.verdicts.violations})
        if trial.violation("theorem") and trial.worst:
            self.worst_ratio = max(self.worst_ratio, trial.worst.ratio)
        first, *others = sorted([*self.clearest, trial], key=obscurity)
        self.clearest = [first, *[other for other in others if other.instance.X.size < _SMALL][: _CLEAREST - 1]]
        if trial.instance.X.size < _SMALL:
            self.sample = [*self.sample[:: 1 + (len(self.sample) > 2 * _SAMPLED)], trial]

    @property
    def examples(self) -> list[Trial]:
        others = [trial for trial in self.sample if not any(trial is clear for clear in self.clearest)]
        return self.clearest + others


def obscurity(trial: Trial) -> tuple[bool, bool, bool, int]:
    size = trial.instance.X.size
    return size > _SMALL, trial.violation("breakdown") is None, trial.excess("theorem") < CLEAR_EXCESS, size


class Tally:
    """`wanted` are the checks whose violations become findings: those selected and not known to fail.

    `known` are the keys of the known failures; one such as `returns:ValueError` waives only that exception.
    """

    def __init__(self, selected: Collection[str], known: Mapping[str, str]) -> None:
        self.wanted, self.known = {id for id in selected if id not in known}, known
        self.cases = self.ordinary_cases = self.controls_convicted = 0
        self.depth = Depth.MEAN
        self.regimes: set[str | None] = set()
        self.counts: dict[str, Counter[Outcome]] = defaultdict(Counter)
        self.waived: Counter[str] = Counter()
        self.nearest: dict[str, float] = {}
        self.failures: dict[Symptom, Failures] = defaultdict(Failures)
        self.passed: list[Traits] = []
        self.answered: set[tuple[int, int]] = set()
        self.excused = self.unsettled = 0  # wrong answers put down to chance, and those left in doubt

    def record(self, trial: Trial) -> None:
        self.cases += 1
        self.ordinary_cases += trial.regime is None
        self.regimes.add(trial.regime)
        if trial.reply.output is not None:
            self.depth = max(self.depth, trial.reply.output.depth, key=lambda depth: depth.rank)
            self.answered.add((trial.instance.n, trial.instance.d))
            self.controls_convicted += trial.regime is None and self._convicts_the_control(trial)
            self.passed += [] if trial.verdicts.violations else [Traits.of(trial.instance)]
        if trial.evidence and not trial.evidence.convicts:
            self.excused, self.unsettled = self.excused + 1, self.unsettled + trial.evidence.cut_short
        self._count(trial)
        for symptom in self.symptoms(trial):
            self.failures[symptom].add(trial)

    def _count(self, trial: Trial) -> None:
        outcomes: dict[str, list[Outcome]] = defaultdict(list)
        for verdict in trial.verdicts:
            id = trial.charged_to(verdict)
            if id in catalogue.REGIMES and verdict.outcome.passed and verdict.id != "theorem":
                continue  # merely returning does not pass a regime
            outcomes[id].append(verdict.outcome)
            if id in _WITH_A_MARGIN and (ratio := verdict.ratio) is not None:
                ratio = trial.worst.ratio if id == "theorem" and trial.worst else ratio
                self.nearest[id] = max(ratio, self.nearest.get(id, 0))
        for id, outcome in zip(outcomes, map(overall, outcomes.values()), strict=True):
            self.counts[id][outcome] += 1
            if outcome is Outcome.VIOLATED and (waiver := self._waiver(id, trial)):
                self.waived[waiver] += 1

    @property
    def is_telling(self) -> bool:
        """Whether enough of the answered cases would have convicted the plain mean."""
        return self.controls_convicted >= max(1, _TELLING_SHARE * self.ordinary_cases)

    def largest_shapes(self) -> list[tuple[int, int]]:
        """Of those answered: the one with the most rows, with the most columns, and with the most of both."""
        keys = (lambda shape: shape), (lambda shape: shape[::-1]), sorted
        return list(dict.fromkeys(max(self.answered, key=key) for key in keys)) if self.answered else []

    def _waiver(self, id: str, trial: Trial) -> str | None:
        return next(
            (key for key in (id, *(f"{id}:{name}" for name in trial.reply.exception_types)) if key in self.known), None
        )

    def _convicts_the_control(self, trial: Trial) -> bool:
        """Whether the plain mean would fail on this case, by the sharpest check on the error that is in force."""
        verdict = trial.verdict(next((id for id in ("theorem", "breakdown") if id in self.wanted), "theorem"))
        if verdict is None or verdict.rhs is None or not trial.instance.f:
            return False
        return trial.plain_error > 1.05 * max(verdict.rhs, trial.instance.sigma / 100)

    def symptoms(self, trial: Trial) -> Iterator[Symptom]:
        """Each misbehaviour, and the first lemma that failed. A wrong mean follows from any other."""
        violated = [
            verdict
            for verdict in trial.verdicts.violations
            if trial.charged_to(verdict) in self.wanted and not self._waiver(trial.charged_to(verdict), trial)
        ]
        lemmas = sorted((v for v in violated if v.id in catalogue.LEMMAS), key=lambda v: v.id in catalogue.ON_THE_MEAN)
        for verdict in [v for v in violated if v.id in catalogue.BEHAVIOUR] + lemmas[:1]:
            yield Symptom(trial.charged_to(verdict), verdict.id, trial.cause if verdict.id == "returns" else "")
