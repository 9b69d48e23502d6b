"""Whether an input fails on more than a share p of seeds, by a test that may stop whenever it likes.

If the rate is at most p, the likelihood ratio of any higher rate against p is a supermartingale that starts at 1, and
so is an average of such ratios. By Ville's inequality it ever reaches 1/δ with probability at most δ.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

DOUBT = 1e-6  # the chance that a whole run convicts code that keeps its promise
_RIVALS = 8
_HOPELESS = math.log(0.05)
_MOST_RUNS = 400


@dataclass(frozen=True)
class Evidence:
    """`cut_short` says that the calls ran out while the seeds pointed to a higher rate."""

    failures: int
    runs: int
    convicts: bool
    cut_short: bool

    def __str__(self) -> str:
        return f"fails on {self.failures} of {self.runs} fresh seeds"


def weigh(fails: Callable[[], bool | None], p: float, suspect: int) -> Evidence:
    """`fails` tries a fresh seed, or gives None if it cannot. The k-th suspect spends DOUBT/(k(k + 1)) of the doubt."""
    enough = math.log(suspect * (suspect + 1) / DOUBT)
    least = max(p + min(p, (1 - p) / 4), 10 / _MOST_RUNS)  # a lower rate could not be told from p in time
    rivals = [least * (0.999 / least) ** (k / (_RIVALS - 1)) for k in range(_RIVALS)]
    failures = runs = 0
    log_ratio = 0.0
    failed: bool | None = False
    while _HOPELESS < log_ratio < enough and runs < _MOST_RUNS and (failed := fails()) is not None:
        failures, runs = failures + failed, runs + 1
        logs = [failures * math.log(q / p) + (runs - failures) * math.log((1 - q) / (1 - p)) for q in rivals]
        log_ratio = max(logs) + math.log(sum(math.exp(x - max(logs)) for x in logs) / _RIVALS)
    return Evidence(failures, runs, log_ratio >= enough, failed is None and log_ratio > 0)
