"""The oracle's result, as data."""

from collections import Counter
from dataclasses import dataclass
from enum import StrEnum
from os import PathLike

from iterfilter_checks.checking.comparison import Outcome
from iterfilter_checks.model.claim import Claim
from iterfilter_checks.model.output import Depth
from iterfilter_checks.oracle.diagnosis.findings import Finding


class Status(StrEnum):
    HOLDS = "holds"
    VIOLATED = "VIOLATED"
    KNOWN = "known failure"
    UNJUDGED = "NOT JUDGED"
    NOT_RUN = "not run"


@dataclass(frozen=True)
class CheckResult:
    """`counts` are of cases. `nearest` is the greatest ratio of the left side to the bound."""

    id: str
    status: Status
    counts: Counter[Outcome]
    nearest: float | None = None
    reason: str = ""  # why it was not run or not judged, or is known to fail

    @property
    def decided(self) -> int:
        return sum(k for outcome, k in self.counts.items() if outcome.passed or outcome is Outcome.VIOLATED)


@dataclass(frozen=True)
class Results:
    """`calls` is how often the candidate ran: the `cases`, and then shrinking and diagnosis.

    `reached` are the largest shapes that it answered. `empty` says why a pass would show nothing, if it would not.
    """

    candidate: str
    claim: Claim
    depth: Depth
    seed: int
    cases: int
    calls: int
    checks: dict[str, CheckResult]
    findings: list[Finding]
    notes: list[str]
    reached: list[tuple[int, int]]
    empty: str
    seconds: float

    @property
    def ok(self) -> bool:
        """Nothing was violated, bar known failures, every selected check decided a case, and the pass is not empty."""
        return self.exit_status == 0

    @property
    def exit_status(self) -> int:
        statuses = {check.status for check in self.checks.values()}
        if Status.VIOLATED in statuses:
            return 1
        return 2 if Status.UNJUDGED in statuses or self.empty else 0

    def findings_on(self, id: str) -> list[Finding]:
        return [finding for finding in self.findings if id in (finding.id, *finding.also)]

    def save_cases(self, directory: str | PathLike[str]) -> None:
        self.findings[:] = [finding.saved(directory) for finding in self.findings]
