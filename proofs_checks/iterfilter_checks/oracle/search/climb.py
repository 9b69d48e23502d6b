"""How far up a ladder of sizes a candidate can afford to go, judged from its time on the rungs below."""

import dataclasses
import math
from collections.abc import Iterator

from iterfilter_checks.adversaries.domain import InputDomain
from iterfilter_checks.adversaries.recipe import Recipe
from iterfilter_checks.adversaries.shapes import MOST_ENTRIES, Rung
from iterfilter_checks.oracle.trials.caller import Wait

_CLAIMED_CASES = 2  # the least on a rung that the claim names
_RUNG_SHARE = 0.6  # of the time limit, for the cases of one rung
_SECONDS_PER_ENTRY = 3e-7  # several times what NumPy needs, so that only work beyond the linear counts
_MEASURABLE = 0.02  # seconds


class Climb:
    """`share` is the budget over the default. Times enter only by powers of two, so noise rarely changes a run."""

    def __init__(self, domain: InputDomain, time_limit: float, share: float) -> None:
        self.domain, self.time_limit, self.share = domain, time_limit, share
        self.dear = False  # whether the last rung got fewer cases than its share
        self._prices: list[tuple[int, float]] = []

    def rungs(self, ladder: tuple[Rung, ...]) -> Iterator[Rung]:
        """Those that the claim and the budget leave room for, moved within the claim's limits."""
        for rung in ladder:
            d = self.domain.span("d", rung.d)
            n = self.domain.span("n", rung.n, d[1])
            if n[1] < rung.n[0] or d[1] < rung.d[0] or n[1] * d[1] > MOST_ENTRIES:
                continue
            if self.share < 1 and n[1] * d[1] > 4 * MOST_ENTRIES * self.share**3:
                return
            cases = self.share * rung.cases * min(1, 2 * rung.entries / (n[1] * d[1]))
            yield dataclasses.replace(rung, n=n, d=d, cases=round(cases))

    def wait_for(self, probe: Recipe) -> Wait | None:
        """For a rung's first case; None if it would be too much to ask of this candidate."""
        if not self._prices:
            return Wait()
        (smaller, before), (size, last) = (self._prices[:1] + self._prices)[-2:]
        # At least linear, and from the last two rungs up to the cube.
        power = math.log(last / before) / math.log(size / smaller) if before > _MEASURABLE and size > smaller else 2
        seconds = last * (probe.n * probe.d / size) ** min(max(power, 1), 3) if last > _MEASURABLE else last
        most = _RUNG_SHARE * self.time_limit * max(self.share, 1)
        if seconds <= most or self.domain.claims_size(probe):
            return Wait(seconds)
        # Code often changes its method at some size, and is then quicker than the rungs below suggest.
        return Wait(min(last, most), gamble=True) if seconds <= 4 * self.time_limit else None

    def cases(self, rung: Rung, probe: Recipe, seconds: float) -> int:
        """How many cases the rung gets, now that its first took so long."""
        self._prices.append((probe.n * probe.d, seconds))
        usual = min(price for _, price in self._prices) + _SECONDS_PER_ENTRY * probe.n * probe.d
        affordable = _RUNG_SHARE * self.time_limit * max(self.share, 1) / max(seconds - usual, 1e-9)
        self.dear = affordable < rung.cases
        fewer = max(int(2 ** math.floor(math.log2(affordable))), _CLAIMED_CASES * self.domain.claims_size(probe))
        return min(fewer, rung.cases) if self.dear else rung.cases

    def wait_for_steps(self, run: Recipe) -> Wait | None:
        """The same for a case of many steps on the last rung, whose first took about two."""
        size, price = self._prices[-1]
        seconds = run.most_steps * price / 2
        likely = seconds * min(max(run.n * run.d / size, 0.125), 1)  # it may be smaller than that first
        return Wait(seconds) if likely <= self.time_limit * (0.25 if self.dear else 4) * max(self.share, 1) else None
