"""How long to wait for a call: generously until a hang is certain, and briefly after that."""

import statistics
from collections import defaultdict

from iterfilter_checks.model.instance import Instance

DEFAULT_SECONDS = 2.0
RETRY_FACTOR = 4
_LEAST_SECONDS = 0.02


class TimeLimits:
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self.hang_confirmed = False
        self.lost = 0.0  # seconds spent on brief time-outs and on restarts
        self.too_large: list[tuple[int, ...]] = []  # shapes on which the candidate is too slow, but does not hang
        self._slowest = 0.0
        self._times: dict[int, list[float]] = defaultdict(list)

    @property
    def generous(self) -> float:
        """A candidate that is slow, but has always returned, earns a longer limit."""
        return self.seconds if self.hang_confirmed else max(self.seconds, 5 * self._slowest)

    def limit(self, instance: Instance) -> float:
        if not self.hang_confirmed:
            return self.generous
        similar = self._times[_size_class(instance)]
        usual = 15 * statistics.median(similar) if similar else self.seconds / 10
        return min(max(usual, _LEAST_SECONDS), self.seconds)

    def affords(self, instance: Instance) -> bool:
        return not any(2 * instance.n >= n and 2 * instance.d >= d for n, d in self.too_large)

    def note_finished(self, instance: Instance, seconds: float) -> None:
        if self._times:  # the first call also pays for warming up
            self._slowest = max(self._slowest, seconds)
        self._times[_size_class(instance)].append(seconds)


def _size_class(instance: Instance) -> int:
    return (instance.X.size * (instance.f + 1)).bit_length() // 3
