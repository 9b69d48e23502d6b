"""Bad rows that go with an attack and leave it untouched, so that it is still there when they are gone.

Each lies on another axis, about the mean of all other rows. One large case can so hold several traps at once: many
steps, vast scales, a mean that stands still, a variance that rises, and a longest row that leads nowhere.
"""

import math
from collections.abc import Callable

import numpy as np

from iterfilter.arithmetic import Array
from iterfilter_checks.adversaries.attacks import Field

# From the field, the number of escorts and the attack's variance: the variance of each, in units of σ².
Variances = Callable[[Field, int, float], Array]


def _widest(at: Field) -> float:
    """The greatest variance of one row that leaves room for a shift."""
    return min(at.reach / at.sigma / 2, 1e150) ** 2 / (at.m + len(at.clean))


def far(at: Field, count: int, hidden: float) -> Array:
    """At unrelated scales, the first as far as can be."""
    least = 4 * max(hidden, at.C)
    shares = np.append(min(1, 2 * at.rng.random()), at.rng.random(count - 1))
    variances: Array = least * (_widest(at) / least) ** shares
    return variances


def ladder(at: Field, count: int, hidden: float) -> Array:
    """A step for each, as they differ a little on separate axes and much on a shared one. The last is far."""
    least, laps = 9 * max(hidden, at.C), np.arange(count) // max(at.d - 1, 1)
    ratio = min(100, (_widest(at) / least / 1e3) ** (1 / max(laps[-1], 1)))
    tilt = 1.02 if at.knob < 0.5 else 1 + 0.5 / (at.m + len(at.clean))  # so little that a step raises the top variance
    variances: Array = least * ratio**laps * tilt ** (np.arange(count) % max(at.d - 1, 1))
    variances[0] = 0.9 * at.C if 2 < count < at.d else variances[0]  # it stays, as a quiet one does
    variances[-1] = max(variances[-1], _widest(at) ** min(1, 2 * at.knob))
    return variances


def tied(at: Field, count: int, hidden: float) -> Array:
    """Just ahead of the attack, so that the top variance rises as their mass goes, or else stays the same."""
    level = 1 + 2 / (at.m + len(at.clean)) if at.knob < 0.5 else 1 + 1e-7
    return hidden * (level + 1e-7 * np.arange(count))


def quiet(at: Field, count: int, hidden: float) -> Array:
    """The longest rows of all, with too little variance for a step."""
    return np.full(count, 0.9 * at.C)


def flock(at: Field, count: int, hidden: float) -> Array:
    """As many directions as can be, all ahead of the attack. They also lie far out together, so one step takes all."""
    return np.full(count, 4 * max(hidden, at.C))


ESCORTS: dict[str, tuple[Variances, int]] = {  # each with the most that there may be
    "far": (far, 2),
    "ladder": (ladder, 10**9),
    "tied": (tied, 4),
    "quiet": (quiet, 1),
    "flock": (flock, 10**9),
}


def escort_size(name: str, m: int, d: int, most_steps: int, paired: bool) -> int:
    """How many of m bad rows the escorts take."""
    if name not in ESCORTS:
        return 0
    if name == "flock":
        return max(min(d - 2, 3 * m // 4 // (1 + paired)), 0) * (1 + paired)
    axes = d - 1 if name in ("tied", "quiet") else m
    return min(ESCORTS[name][1], axes, most_steps - 1, (m - 1) // (1 + paired)) * (1 + paired)


def escorted(at: Field, attack: Array, name: str, size: int, paired: bool) -> Array:
    """The attack's rows, and `size` more."""
    rows, count = np.concatenate([at.clean, attack]) / at.sigma, size // (1 + paired)
    n, axes = len(rows) + size, 1 + np.arange(count) % (at.d - 1) if at.d > 1 else np.zeros(count, dtype=int)
    centre = np.full(len(rows), 1 / len(rows)) @ rows
    spreads = np.einsum("ij,ij->j", rows, rows) / n - centre**2 * (len(rows) / n)
    variances = ESCORTS[name][0](at, count, float(np.nan_to_num(spreads[0] if name == "tied" else spreads.max())))
    distances = at.sigma * math.sqrt(n / (1 + paired)) * np.sqrt(np.maximum(variances - spreads[axes] * (at.d > 1), 0))
    if name in ("far", "ladder") and at.reach / at.sigma > 1e160:  # farther than a variance can say
        distances[0 if name == "far" else -1] = at.far(1 - at.knob**2 / 2) / 4
    escorts = np.tile(centre * at.sigma, (size, 1))
    escorts[np.arange(size), np.resize(axes, size)] += np.concatenate([distances, -distances])[:size]
    if name == "flock":
        escorts[:, -1] += 1e5 * distances[0] * (np.where(np.arange(size) < count, 1, -1) if paired else 1)
    return np.concatenate([attack, np.nan_to_num(escorts)])
