"""Verdicts are data: which check, at which step, with which sides and outcome."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from iterfilter_checks.checking.comparison import Outcome, Settled
from iterfilter_checks.numerics.interval import to_float
from iterfilter_checks.text.tables import html_table, text_table

_PRECEDENCE = Outcome.PREMISE_NOT_MET, Outcome.HOLDS, Outcome.WITHIN_ROUNDING, Outcome.UNDECIDED, Outcome.VIOLATED


def overall(outcomes: Iterable[Outcome]) -> Outcome:
    """The outcome of one check on a whole run. It holds only if it holds wherever it applies."""
    return max(outcomes, key=_PRECEDENCE.index)


@dataclass(frozen=True, slots=True)
class Verdict:
    """`step` counts from 1: step k leads to iterate k, and 0 is the start. It is None for the returned result.

    `comparisons` are the parts of the check, the deciding one first. `exact` says that they were made in rationals;
    otherwise they were made with rigorous bounds on the rounding. `note` names an unmet premise, or a malformed output.
    `pure` says that the statement is proved of any weights, so that a doubt about it is none about the run.
    """

    id: str
    outcome: Outcome
    step: int | None = None
    comparisons: tuple[Settled, ...] = ()
    note: str = ""
    exact: bool = False
    pure: bool = False

    @property
    def lhs(self) -> float | None:
        return to_float(self.comparisons[0].sides[0]) if self.comparisons else None

    @property
    def rhs(self) -> float | None:
        return to_float(self.comparisons[0].sides[1]) if self.comparisons else None

    @property
    def margin(self) -> float | None:
        return to_float(self.comparisons[0].margin) if self.comparisons else None

    @property
    def ratio(self) -> float | None:
        """How near the bound the left side came: 1 is at it."""
        return self.comparisons[0].ratio if self.comparisons else None

    @property
    def detail(self) -> str:
        return str(self.comparisons[0]) if self.comparisons else self.note

    def __str__(self) -> str:
        where = "" if self.step is None else f" at step {self.step}"
        return f"{self.id}{where}: {self.outcome}. {self.detail}"


class Verdicts(tuple[Verdict, ...]):
    """Every verdict on one run, in the order of the run."""

    __slots__ = ()

    @property
    def violations(self) -> list[Verdict]:
        return [verdict for verdict in self if verdict.outcome is Outcome.VIOLATED]

    @property
    def ok(self) -> bool:
        """Nothing about the run was violated or left undecided, and something held: the theorem, if it was asked."""
        doubts = any(verdict.outcome is Outcome.UNDECIDED and not verdict.pure for verdict in self)
        theorem = [verdict for verdict in self if verdict.id == "theorem"]
        return not (self.violations or doubts) and any(verdict.outcome.passed for verdict in theorem or self)

    def __str__(self) -> str:
        return text_table(self._rows())

    def _repr_html_(self) -> str:
        return html_table(self._rows())

    def _rows(self) -> list[tuple[str, ...]]:
        by_id: dict[str, list[Verdict]] = {}
        for verdict in self:
            by_id.setdefault(verdict.id, []).append(verdict)
        rows: list[tuple[str, ...]] = [("check", "outcomes", "first not to hold, or nearest the bound")]
        for check, verdicts in by_id.items():
            counts = Counter(verdict.outcome for verdict in verdicts)
            outcome = overall(counts)
            if outcome.passed:
                shown = max(verdicts, key=lambda verdict: (bool(verdict.comparisons), verdict.ratio or 0))
            else:
                shown = next(verdict for verdict in verdicts if verdict.outcome is outcome)
            where = "" if shown.step is None else f"step {shown.step}, "
            rows.append((check, ", ".join(f"{o} ×{k}" for o, k in counts.items()), where + shown.detail))
        return rows
