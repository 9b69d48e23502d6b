"""A run, judged step by step. Moment k is step k together with the iterate that it leads to; moment 0 is the start."""

from collections.abc import Callable, Iterable, Sequence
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
from iterfilter_checks.lemmas import CLAIMS, LEMMAS
from iterfilter_checks.numerics.interval import Real, ends, sqrt
from iterfilter_checks.study.experiment import Experiment, record


def _leading_to(id: str) -> list[str]:
    return [*(cause for line in LEMMAS[id].proof if line != id for cause in _leading_to(line)), id]


_CAUSES_FIRST = sorted(
    dict.fromkeys([*_leading_to("theorem"), *LEMMAS]), key=lambda id: list(Scope).index(LEMMAS[id].scope)
)


def claim_of(id: str) -> str:
    """The claim in whose proof a line stands. Any other statement is its own claim."""
    if id not in LEMMAS or LEMMAS[id].role is not Role.LINE:
        return id
    return claim_of(next(other for other, lemma in LEMMAS.items() if id in (*lemma.proof, *(lemma.in_the_notes or ()))))


class Status(StrEnum):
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
    def status(self) -> Status:
        outcome = self.verdict.outcome
        if outcome is Outcome.PREMISE_NOT_MET or any(not premise.link for premise in self.unmet):
            return Status.SILENT
        if outcome.passed:
            return Status.UNPROMISED if self.unmet else Status(outcome.value)
        return Status.FAILS if outcome is Outcome.VIOLATED else Status.UNDECIDED


@dataclass(frozen=True)
class Moment:
    """`before` has the symbols of the step, at the weights that it starts from; `after` those of the new iterate."""

    k: int
    before: dict[str, Real]
    after: dict[str, Real]
    lines: dict[str, Line]


class Walkthrough:
    """Every claim is judged at every moment. The lines of the proofs are judged at the moments that are `opened`."""

    def __init__(self, experiment: Experiment) -> None:
        self.experiment, self.recording = experiment, record(experiment)
        self.run, self.iterates = self.recording.run, self.recording.iterates
        self.steps = len(self.iterates) - 1
        self.lemmas = LEMMAS | ({experiment.misreading.id: experiment.misreading} if experiment.misreading else {})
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
        scenes = {Scope.STEP: before, Scope.ITERATE: after, Scope.RESULT: after if k == self.steps else None}
        lines = {
            id: _line(lemma, k, quantities, opened)
            for id, lemma in self.lemmas.items()
            if (quantities := scenes[lemma.scope])
            and (opened or lemma.role in (Role.CLAIM, Role.CONFORMANCE) or id not in LEMMAS)
        }
        return Moment(k, _step_symbols(before, opened) if before else {}, _iterate_symbols(after, opened), lines)

    @property
    def error_bound(self) -> Real:
        """E, or Obs 2's bound if C is above C*."""
        return sqrt(self.quantities(0).allowed_squared)

    @property
    def headline_ids(self) -> list[str]:
        """The lecture's claims, and any other statement that fails in this run."""
        return [id for id in self.lemmas if id in CLAIMS or id in self.failures or id not in LEMMAS]

    def history(self, id: str) -> list[Line]:
        return [moment.lines[id] for moment in self.moments if id in moment.lines]

    @cached_property
    def failures(self) -> dict[str, Line]:
        """The first failure of each claim, in the order of the run, and causes before their effects."""
        first: dict[str, Line] = {}
        for moment in self.moments:
            for id in _CAUSES_FIRST + list(moment.lines):
                if id in moment.lines and moment.lines[id].status is Status.FAILS:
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


def truth(premise: Premise, quantities: Quantities) -> bool | None:
    while (holds := premise.holds(quantities)) is None and quantities.sharper:
        quantities = quantities.sharper
    return holds


def _line(lemma: Lemma, k: int, quantities: Quantities, opened: bool) -> Line:
    """An opened line gets its two sides even where the claim is silent."""
    ignored = [premise for premise in lemma.premises if premise.optional and (opened or premise.link)]
    verdict = verdict_on(lemma, quantities, [premise.id for premise in ignored])
    unmet = [premise for premise in ignored if verdict.comparisons and truth(premise, quantities) is False]
    return Line(lemma, k, verdict, tuple(unmet))


def _measured(quantities: Quantities, read: Callable[[Quantities], Real]) -> Real:
    """Sharp enough for the digits that are shown, if that is affordable."""
    lo, hi = ends(value := read(quantities))
    blurred = 10**5 * (hi - lo) > max(-lo, hi)
    return _measured(quantities.sharper, read) if blurred and quantities.sharper else value


def _iterate_symbols(quantities: Quantities, opened: bool) -> dict[str, Real]:
    state = quantities
    symbols: dict[str, Real] = {"W": state.W, "W_c": state.W_c, "W_b": state.W_b, "c": state.c, "b": state.b}
    if state.W > 0:
        symbols["λ"] = _measured(quantities, lambda s: s.lam)
        symbols["‖δ‖"] = sqrt(_measured(quantities, lambda s: s.delta_squared))
        if opened:
            symbols |= {"T₁": _measured(quantities, lambda s: s.T1), "T₂": _measured(quantities, lambda s: s.T2)}
    return symbols


def _step_symbols(quantities: Quantities, opened: bool) -> dict[str, Real]:
    state = quantities
    symbols = {
        "W": state.W,
        "λ": _measured(quantities, lambda s: s.lam),
        "τ_max": _measured(quantities, lambda s: s.tau_max),
        "clean removed": state.clean_removed,
        "bad removed": state.bad_removed,
    }
    if opened:
        symbols |= {
            "Σ_clean w_iτ_i": _measured(quantities, lambda s: s.clean_score),
            "Σ_bad w_iτ_i": _measured(quantities, lambda s: s.bad_score),
            "A": _measured(quantities, lambda s: s.A),
            "B": _measured(quantities, lambda s: s.B),
        }
    return symbols
