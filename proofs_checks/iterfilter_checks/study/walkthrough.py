"""A run, judged step by step. Moment k is step k together with the iterate that it leads to; moment 0 is the start."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property

import numpy as np

from iterfilter_checks.checking import premises as given
from iterfilter_checks.checking.comparison import Outcome
from iterfilter_checks.checking.lemma import Lemma, Premise
from iterfilter_checks.checking.quantities import Quantities
from iterfilter_checks.checking.verdict import Verdict
from iterfilter_checks.lemmas import CLAIMS, LEMMAS, PROOF_LINES
from iterfilter_checks.numerics.interval import Real, ends, sqrt
from iterfilter_checks.study.experiment import Experiment, Recording

# The links of the argument, which hold all through a proper run. Where one is missing, the conclusion is judged all the
# same. Any other premise, such as λ ≤ C, only says when a claim speaks.
_LINKS = (*given.RUN, given.INV, given.INV_OR_RUN, given.LARGE_VARIANCE, given.BAD_SCORE_LARGER)
LINKS = frozenset(premise.id for premise in _LINKS)

# An Instance and a finished run ensure these. An experiment does not.
_MINORITY = Premise("minority", "η < 1/2", lambda s: 2 * s.eta < 1, optional=False)
_ALSO_NEEDS = {
    "convex-hull": Premise("whole", "ηn an integer", lambda s: (s.eta * s.n).denominator == 1, optional=False),
    "main-lemma.radius": _MINORITY,
    "main-lemma.sharp": _MINORITY,
    "stopping-rule": given.HAS_MEAN,
}
# When claims fail together, these are the causes of the others.
_CAUSES = ("update-rule", "score-dominance", "safety", "progress", "inv", "mass", "main-lemma")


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
        if outcome is Outcome.PREMISE_NOT_MET or any(premise.id not in LINKS for premise in self.unmet):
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
        self.experiment, self.run = experiment, Recording(experiment)
        self.steps = len(self.run.iterates) - 1
        self.lemmas = {
            id: replace(lemma, premises=(_ALSO_NEEDS[id], *lemma.premises)) if id in _ALSO_NEEDS else lemma
            for id, lemma in LEMMAS.items()
        }
        if experiment.misreading:
            self.lemmas[experiment.misreading.id] = experiment.misreading
        self._inv_throughout = [True]
        self.moments: list[Moment] = []
        before = None
        for k in range(self.steps + 1):
            after = self.quantities(k)
            self.moments.append(self._moment(k, before, after, opened=False))
            self._inv_throughout.append(self._inv_throughout[k] and bool(given.INV.holds(after)))
            before = after

    def quantities(self, k: int) -> Quantities:
        state = self.run.state(k)
        state.final, state.inv_throughout = k == self.steps, self._inv_throughout[k]
        return Quantities(state, self.run.first_tier)

    def opened(self, k: int) -> Moment:
        return self._moment(k, self.quantities(k - 1) if k else None, self.quantities(k), opened=True)

    def _moment(self, k: int, before: Quantities | None, after: Quantities, opened: bool) -> Moment:
        scenes = {"step": before, "iterate": after, "result": after if k == self.steps else None}
        lines = {
            id: _line(lemma, k, quantities, opened)
            for id, lemma in self.lemmas.items()
            if (quantities := scenes[lemma.scope]) and (opened or id not in PROOF_LINES)
        }
        return Moment(k, _step_symbols(before, opened) if before else {}, _iterate_symbols(after, opened), lines)

    @property
    def error_bound(self) -> Real:
        """E, or Obs 2's bound if C is above C*."""
        return sqrt(self.run.claim.allowed_squared(self.run.instance))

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
            for id in (*_CAUSES, *moment.lines):
                if id in moment.lines and moment.lines[id].status is Status.FAILS:
                    first.setdefault(id, moment.lines[id])
        return first

    @property
    def exit_status(self) -> int:
        if self.failures or (self.run.ending and not self.run.cut_short):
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
    ignored = [premise for premise in lemma.premises if premise.optional and (opened or premise.id in LINKS)]
    verdict = lemma.judge(quantities, [premise.id for premise in ignored])
    unmet = [premise for premise in ignored if verdict.comparisons and truth(premise, quantities) is False]
    return Line(lemma, k, verdict, tuple(unmet))


def _measured(quantities: Quantities, read: Callable[[Quantities], Real]) -> Real:
    """Sharp enough for the digits that are shown, if that is affordable."""
    lo, hi = ends(value := read(quantities))
    blurred = 10**5 * (hi - lo) > max(-lo, hi)
    return _measured(quantities.sharper, read) if blurred and quantities.sharper else value


def _iterate_symbols(quantities: Quantities, opened: bool) -> dict[str, Real]:
    state = quantities.state
    symbols = {"W": state.W, "W_c": state.W_c, "W_b": state.W_b, "c": state.c, "b": state.b}
    if state.W > 0:
        symbols["λ"] = _measured(quantities, lambda s: s.lam)
        symbols["‖δ‖"] = sqrt(_measured(quantities, lambda s: s.delta_squared))
        if opened:
            symbols |= {"T₁": _measured(quantities, lambda s: s.T1), "T₂": _measured(quantities, lambda s: s.T2)}
    return symbols


def _step_symbols(quantities: Quantities, opened: bool) -> dict[str, Real]:
    state = quantities.state
    symbols = {
        "W": state.W,
        "λ": _measured(quantities, lambda s: s.lam),
        "τ_max": _measured(quantities, lambda s: s.tau_max),
        "clean removed": state.successor.c - state.c,
        "bad removed": state.successor.b - state.b,
    }
    if opened:
        symbols |= {
            "Σ_clean w_iτ_i": _measured(quantities, lambda s: s.clean_score),
            "Σ_bad w_iτ_i": _measured(quantities, lambda s: s.bad_score),
            "A": _measured(quantities, lambda s: s.A),
            "B": _measured(quantities, lambda s: s.B),
        }
    return symbols
