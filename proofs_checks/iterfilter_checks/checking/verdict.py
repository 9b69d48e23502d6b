"""Verdicts are data: which claim, at which step, with which sides and outcome."""

from collections import Counter
from dataclasses import dataclass

from iterfilter_checks.checking.comparison import Comparison, Outcome
from iterfilter_checks.numerics.interval import to_float
from iterfilter_checks.text.tables import html_table, text_table


@dataclass(frozen=True, slots=True)
class Verdict:
    """`step` counts from 1: step k leads to iterate k, and 0 is the start. It is None for the returned result.

    `comparisons` are the parts of the claim, the deciding one first. `exact` says that they were made in rationals;
    otherwise they were made with rigorous bounds on the rounding. `note` names an unmet premise, or a malformed output.
    """

    id: str
    outcome: Outcome
    step: int | None = None
    comparisons: tuple[Comparison, ...] = ()
    note: str = ""
    exact: bool = False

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
        """Nothing was violated, something held, and the theorem, if it was asked about, is among what held."""
        theorem = [verdict for verdict in self if verdict.id == "theorem"]
        return not self.violations and any(verdict.outcome.passed for verdict in theorem or self)

    def __str__(self) -> str:
        return text_table(self._rows())

    def _repr_html_(self) -> str:
        return html_table(self._rows())

    def _rows(self) -> list[tuple[str, ...]]:
        by_id: dict[str, list[Verdict]] = {}
        for verdict in self:
            by_id.setdefault(verdict.id, []).append(verdict)
        rows: list[tuple[str, ...]] = [("check", "outcomes", "first violation, or nearest the bound")]
        for check, verdicts in by_id.items():
            counts = Counter(verdict.outcome for verdict in verdicts)
            violated = (verdict for verdict in verdicts if verdict.outcome is Outcome.VIOLATED)
            shown = next(violated, None) or max(verdicts, key=lambda v: (bool(v.comparisons), v.ratio or 0))
            where = "" if shown.step is None else f"step {shown.step}, "
            rows.append((check, ", ".join(f"{o} ×{k}" for o, k in counts.items()), where + shown.detail))
        return rows
