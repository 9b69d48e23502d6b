"""What was measured, as data, as text and as JSON."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from iterfilter import bounds
from iterfilter_checks.model.claim import Claim, Sigma
from iterfilter_checks.oracle.diagnosis.reproduction import rows_text
from iterfilter_checks.oracle.measuring.grid import Grid, Scale
from iterfilter_checks.oracle.trials.examiner import Trial
from iterfilter_checks.text.printable import printable
from iterfilter_checks.text.shell import joined
from iterfilter_checks.text.tables import text_table

TITLES = {
    Scale.SIGMA: "error / (σ√η)",
    Scale.SPECTRAL: "κ, spectral",
    Scale.TRACE: "κ, trace",
}
_CAVEAT = "Each figure was forced on some input, so it is a lower bound on the worst case, which may be worse."


def reference(scale: Scale, eta: float) -> float:
    """The worst known for the lecture's filter, told σ; for κ, what is proved of it."""
    if scale is Scale.SIGMA:
        return sum(math.sqrt(term / eta) for term in bounds.worst_error_terms(eta))
    return float(bounds.kappa(eta))


def limit(scale: Scale, eta: float) -> float:
    """What no estimator can beat; spec/tightness.md and spec/guide/measure.md say why."""
    return math.sqrt(2 / (1 - 2 * eta)) if scale is Scale.SIGMA else eta / (1 - 2 * eta)


class Crash(NamedTuple):
    check: str
    cases: int
    smallest: Trial

    def __str__(self) -> str:
        instance = self.smallest.instance
        data = (
            f"X = {rows_text(instance.X, 'float64')}" if instance.X.size < 9 else f"{instance.n} × {instance.d} points"
        )
        what = self.smallest.verdicts.violations[0].detail
        return f"{self.check}: {what}; {self.cases} cases, such as {data} with f = {instance.f}"


@dataclass(frozen=True, repr=False)
class Measurement:
    """`claim` is the strongest that passed, with the `known_failures`, on the fresh `seeds`; None if none did."""

    candidate: str
    target: str
    limits: Claim
    seed: int
    grid: Grid
    crashes: list[Crash]
    claim: Claim | None
    known_failures: dict[str, str]
    seeds: list[int]

    @property
    def flags(self) -> list[str] | None:
        """The claim as arguments of `iterfilter check`."""
        known = [word for id, why in self.known_failures.items() for word in ("--known", f"{id}={why}")]
        return None if self.claim is None else [*self.claim.flags(), *known]

    @property
    def breakdowns(self) -> list[tuple[float, int]]:
        """The (η, d) at which the error had no bound."""
        return [cell for cell, row in self.grid.items() if any(worst.value == math.inf for worst in row.values())]

    def values(self, scale: Scale) -> dict[tuple[float, int], float]:
        return {cell: row[scale].value for cell, row in self.grid.items() if scale in row}

    def to_json(self) -> dict[str, Any]:
        def row(eta: float, d: int) -> dict[str, Any]:
            values = {scale: self.values(scale).get((eta, d), math.inf) for scale in Scale}
            return {
                "eta": eta,
                "d": d,
                **{str(scale): value if value < math.inf else None for scale, value in values.items()},
                "breaks_down": (eta, d) in self.breakdowns,
                "reference": {str(scale): reference(scale, eta) for scale in Scale},
                "limit": {str(scale): limit(scale, eta) for scale in Scale},
            }

        return {
            "format": "iterfilter-measure",
            "version": 1,
            "candidate": self.candidate,
            "seed": self.seed,
            "sigma": str(self.limits.sigma),
            "note": _CAVEAT,
            "rows": [row(*cell) for cell in self.grid],
            "crashes": [{"check": c.check, "cases": c.cases, "detail": str(c)} for c in self.crashes],
            "claim": self.claim and self.claim.declared(),
            "python": self.claim and repr(self.claim),
            "known_failures": self.known_failures,
            "flags": self.flags,
            "checked_on_seeds": self.seeds if self.claim else [],
        }

    def __repr__(self) -> str:
        told = "not told σ" if self.limits.sigma is Sigma.UNKNOWN else "told σ"
        tables = [self._table(scale) for scale in Scale if self.values(scale)]
        legend = "The reference is the lecture's filter, told σ. No estimator can beat the limit."
        parts = [f"{self.candidate}, {told}: the worst that could be forced", *tables, f"{_CAVEAT}\n{legend}"]
        return printable("\n\n".join([*parts, "\n".join(self._troubles()), self._ending()]))

    def _table(self, scale: Scale) -> str:
        values, sides = self.values(scale), sorted({d for _, d in self.grid})
        rows = [[TITLES[scale], *(f"d = {d}" for d in sides), "reference", "limit"]]
        for eta in sorted({eta for eta, _ in self.grid}):
            figures = [*(values.get((eta, d)) for d in sides), reference(scale, eta), limit(scale, eta)]
            rows.append(
                [f"η = {eta:g}", *("-" if x is None else "∞" if x == math.inf else f"{x:.3g}" for x in figures)]
            )
        return text_table(rows)

    def _troubles(self) -> Iterator[str]:
        if broken := self.breakdowns:
            eta, d = min(broken)
            yield f"Breaks down (∞) from η = {eta:g}, d = {d}: the error was hundreds of times what a filter allows."
        else:
            yield "No breakdown was seen."
        yield from [f"Crashes, under {crash}" for crash in self.crashes] or ["No crash or hang was seen."]

    def _ending(self) -> str:
        if self.claim is None or self.flags is None:
            return f"It passes no claim that could be found. To see what to mend:\n  iterfilter check {self.target}"
        known = f", known_failures={self.known_failures}" * bool(self.known_failures)
        return (
            f"The strongest claim that it passed, on the fresh seeds {' and '.join(map(str, self.seeds))}:\n"
            f"  iterfilter check {self.target} {joined(self.flags)}\n  {self.claim!r}{known}"
        )
