"""A run, judged step by step. Moment k is step k together with the iterate that it leads to; moment 0 is the start."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

import numpy as np

from iterfilter_checks.checking.comparison import Outcome
from iterfilter_checks.checking.judging import verdict_on
from iterfilter_checks.checking.lemma import Lemma, Role, Scope
from iterfilter_checks.checking.premises import Premise
from iterfilter_checks.checking.quantities import Quantities
from iterfilter_checks.checking.run import Past
from iterfilter_checks.checking.verdict import Verdict
from iterfilter_checks.lemmas import LEMMAS
from iterfilter_checks.numerics.interval import Real, sqrt
from iterfilter_checks.study import symbols
from iterfilter_checks.study.experiment import Experiment, record
from iterfilter_checks.study.outline import CAUSES_FIRST, TAKEN_EARLIER

OF_AN_ITERATE = "W", "W_c", "W_b", "c", "b", "λ", "‖δ‖"


class Standing(StrEnum):
    """An outcome, read together with the premises that were missing."""

    HOLDS = "holds"
    WITHIN_ROUNDING = "holds within rounding"
    UNPROMISED = "holds anyway"
    SILENT = "does not apply"
    UNDECIDED = "undecided"
    FAILS = "FAILS"


@dataclass(frozen=True)
class Line:
    """One statement at one moment. `unmet` are its premises that are false there."""

    lemma: Lemma
    k: int
    verdict: Verdict
    unmet: tuple[Premise, ...]

    @property
    def standing(self) -> Standing:
        outcome = self.verdict.outcome
        if outcome is Outcome.PREMISE_NOT_MET or any(not premise.link for premise in self.unmet):
            return Standing.SILENT
        if outcome.passed:
            return Standing.UNPROMISED if self.unmet else Standing(outcome.value)
        return Standing.FAILS if outcome is Outcome.VIOLATED else Standing.UNDECIDED


@dataclass(frozen=True)
class Moment:
    """`before` has the symbols at the weights that the step starts from, and `after` those of the new iterate.

    `earlier` has the lines about the weights before the step on which the proofs about the step draw.
    """

    k: int
    before: dict[str, Real]
    after: dict[str, Real]
    lines: dict[str, Line]
    earlier: dict[str, Line]


class Walkthrough:
    """The lecture's claims are judged at every moment, and their proofs and corollaries where it is `opened`."""

    def __init__(self, experiment: Experiment) -> None:
        self.experiment, self.recording = experiment, record(experiment)
        self.run, self.iterates = self.recording.run, self.recording.iterates
        self.steps = len(self.iterates) - 1
        self.lemmas = experiment.lemmas
        self._pasts: list[Past] = []
        self.moments: list[Moment] = []
        before = None
        for k, state in enumerate(self.run.states()):
            after = Quantities(state, self.run.first_tier)
            self._pasts.append(state.past)
            self.moments.append(self._moment(k, before, after, opened=False))
            before = after

    def quantities(self, k: int) -> Quantities:
        return Quantities(self.run.state(k, self._pasts[k]), self.run.first_tier)

    def opened(self, k: int) -> Moment:
        return self._moment(k, self.quantities(k - 1) if k else None, self.quantities(k), opened=True)

    def _moment(self, k: int, before: Quantities | None, after: Quantities, opened: bool) -> Moment:
        judged_on = {Scope.STEP: before, Scope.ITERATE: after, Scope.RESULT: after if k == self.steps else None}
        lines = {
            id: _line(lemma, k, s, opened)
            for id, lemma in self.lemmas.items()
            if (s := judged_on[lemma.scope]) and (opened or lemma.role in (Role.STATED, Role.CONFORMANCE))
        }
        now = symbols.values(after, symbols.SYMBOLS if opened else OF_AN_ITERATE)
        if before is None:
            return Moment(k, {}, now, lines, {})
        step = symbols.values(before, symbols.SYMBOLS if opened else ("λ", "τ_max"))
        step |= {"clean removed": before.clean_removed, "bad removed": before.bad_removed}
        earlier = {id: _line(LEMMAS[id], k - 1, before, opened) for id in TAKEN_EARLIER if opened}
        return Moment(k, step, now, lines, earlier)

    @cached_property
    def error_bound(self) -> Real:
        """E, or Obs 2's bound if C is above C*."""
        return sqrt(self.quantities(0).allowed_squared)

    @property
    def headline_ids(self) -> list[str]:
        """The lecture's claims, and any other statement that fails in this run."""
        return [id for id, lemma in self.lemmas.items() if lemma.role is Role.STATED or id in self.failures]

    def history(self, id: str) -> list[Line]:
        return [moment.lines[id] for moment in self.moments if id in moment.lines]

    @cached_property
    def failures(self) -> dict[str, Line]:
        """The first failure of each statement, in the order of the run, and causes before their effects."""
        first: dict[str, Line] = {}
        for moment in self.moments:
            for id in (*CAUSES_FIRST, *moment.lines):
                if id in moment.lines and moment.lines[id].standing is Standing.FAILS:
                    first.setdefault(id, moment.lines[id])
        return first

    @property
    def exit_status(self) -> int:
        if self.failures or (self.recording.ending and not self.recording.cut_short):
            return 1
        return 0 if self.moments[-1].lines["theorem"].verdict.outcome.passed else 2

    def selection(self, most: int, keep: Iterable[int] = ()) -> list[int]:
        """About `most` moments, evenly spread, with the first step, the last, each first failure and `keep`."""
        kept = {0, min(1, self.steps), self.steps, *keep, *(line.k for line in self.failures.values())}
        return sorted(kept.union(evenly(range(self.steps + 1), most)))


def evenly(values: Sequence[int], most: int) -> list[int]:
    """At most so many of the values, the first and the last among them."""
    return [values[i] for i in np.linspace(0, len(values) - 1, min(most, len(values))).round().astype(int)]


def truth(premise: Premise, s: Quantities) -> bool | None:
    while (holds := premise.holds(s)) is None and s.sharper:
        s = s.sharper
    return holds


def _line(lemma: Lemma, k: int, s: Quantities, opened: bool) -> Line:
    """Where a link of the argument is missing, the conclusion is judged all the same; if opened, wherever it can be."""
    ignored = [premise for premise in lemma.premises if premise.optional and (opened or premise.link)]
    verdict = verdict_on(lemma, s, [premise.id for premise in ignored])
    unmet = [premise for premise in ignored if verdict.comparisons and truth(premise, s) is False]
    return Line(lemma, k, verdict, tuple(unmet))
