"""A claim as data: an id, a statement, premises, and a function from a quantities to what must hold in it."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from iterfilter_checks.checking.comparison import Comparison, Outcome
from iterfilter_checks.checking.quantities import Quantities
from iterfilter_checks.checking.verdict import Verdict
from iterfilter_checks.model.claim import Kind
from iterfilter_checks.model.output import Depth
from iterfilter_checks.numerics.cloud import Tier

Conclusion: TypeAlias = Callable[[Quantities], Comparison | Sequence[Comparison]]
Scope: TypeAlias = Literal["iterate", "step", "result"]

_CONFIRM_EXACTLY_UP_TO = 2_000  # n · d; above it, a violation rests on the rigorous bounds that found it
_CONCERN = {outcome: rank for rank, outcome in enumerate(Outcome)}


class Unaffordable(Exception):
    """A conclusion cannot be evaluated at this size."""


@dataclass(frozen=True)
class Premise:
    """One that is not `optional` keeps the conclusion well defined, so it can never be ignored."""

    id: str
    text: str
    test: Callable[[Quantities], bool | None]
    optional: bool = True

    def holds(self, quantities: Quantities) -> bool | None:
        if self.id not in quantities.premises:
            quantities.premises[self.id] = self.test(quantities)
        return quantities.premises[self.id]


@dataclass(frozen=True)
class Lemma:
    """`needs` is the least output that it can judge, and `kind` the least claim that demands it.

    A `pure` lemma is true of any weights and direction, so it tests the mathematics rather than the candidate.
    """

    id: str
    lecture: str
    statement: str
    scope: Scope
    premises: tuple[Premise, ...]
    conclusion: Conclusion
    needs: Depth
    kind: Kind
    pure: bool

    def judge(self, quantities: Quantities, ignoring: Collection[str] = ()) -> Verdict:
        """Measure ever more sharply until the outcome is certain, or no sharper measurement is affordable."""
        while True:
            verdict = self._attempt(quantities, ignoring)
            doubtful = verdict.outcome is Outcome.UNDECIDED and not verdict.note.startswith("too large")
            confirm = verdict.outcome is Outcome.VIOLATED and quantities.tier is Tier.FLOAT
            if (
                not (doubtful or (confirm and quantities.instance.X.size <= _CONFIRM_EXACTLY_UP_TO))
                or not quantities.sharper
            ):
                return verdict
            quantities = quantities.sharper

    def _attempt(self, quantities: Quantities, ignoring: Collection[str]) -> Verdict:
        index = quantities.state.index
        step = None if index is None or self.scope == "result" else index + (self.scope == "step")
        for premise in self.premises:
            truth = (premise.optional and premise.id in ignoring) or premise.holds(quantities)
            if not truth:
                outcome = Outcome.UNDECIDED if truth is None else Outcome.PREMISE_NOT_MET
                return Verdict(self.id, outcome, step, note=f"needs {premise.text}")
        try:
            conclusion = self.conclusion(quantities)
        except Unaffordable as reason:
            return Verdict(self.id, Outcome.UNDECIDED, step, note=f"too large: {reason}")
        parts = [conclusion] if isinstance(conclusion, Comparison) else conclusion
        for part in parts:
            part.settle(last_resort=quantities.sharper is None)
        ordered = tuple(sorted(parts, key=lambda part: -_CONCERN[part.outcome]))
        return Verdict(self.id, ordered[0].outcome, step, ordered, exact=quantities.tier > Tier.FLOAT)


def lemma(
    id: str,
    lecture: str,
    statement: str,
    scope: Scope,
    *premises: Premise,
    needs: Depth | None = None,
    kind: Kind = Kind.FILTER,
    pure: bool = False,
) -> Callable[[Conclusion], Lemma]:
    """Turn a function that states a conclusion into a Lemma."""
    needs = needs or (Depth.STEPS if scope == "step" else Depth.WEIGHTS)
    return lambda conclusion: Lemma(id, lecture, statement, scope, premises, conclusion, needs, kind, pure)
