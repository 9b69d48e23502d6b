"""What nature draws, and which of it the adversary removes. The attack will come along the first axis."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from iterfilter.arithmetic import Array

# Each takes the shape, the number m of points about to be removed, and a knob in [0, 1].
Draw = Callable[[Generator, int, int, int, float], Array]
_DISTINCT = 500  # points from a heavy tail; each far one may cost a filter a step


def gaussian(rng: Generator, n: int, d: int, m: int, knob: float) -> Array:
    return rng.standard_normal((n, d))


def heavy_tailed(rng: Generator, n: int, d: int, m: int, knob: float) -> Array:
    return np.resize(rng.standard_t(2.05 + 2 * knob, (min(n, _DISTINCT), d)), (n, d))


def skewed(rng: Generator, n: int, d: int, m: int, knob: float) -> Array:
    return np.resize(rng.pareto(2.05 + 2 * knob, (min(n, _DISTINCT), d)), (n, d)) * float(rng.choice([-1, 1]))


def identical(rng: Generator, n: int, d: int, m: int, knob: float) -> Array:
    return np.zeros((n, d))


def two_point(rng: Generator, n: int, d: int, m: int, knob: float) -> Array:
    return _on_first_axis(np.arange(n) < max(1, knob * n), d)


def grid(rng: Generator, n: int, d: int, m: int, knob: float) -> Array:
    """Few distinct values, so that scores and eigenvalues tie."""
    return rng.integers(0, 2 + round(knob), (n, d)).astype(float)


def corners(rng: Generator, n: int, d: int, m: int, knob: float) -> Array:
    """Nearly uncorrelated ±1 coordinates (a Hadamard design), in each of which a small push flips the median."""
    side = 1 << max(d.bit_length(), n.bit_length() - 1)
    columns = rng.permutation(np.arange(1, side))[:d]
    return np.where(np.bitwise_count(np.arange(n)[:, np.newaxis] & columns) % 2, -1.0, 1.0)


def isotropic(rng: Generator, n: int, d: int, m: int, knob: float) -> Array:
    """Every direction that the points span has the full variance."""
    frequencies = np.resize(1 + rng.choice(max(n - 1, 1), min(max(n - 1, 1), d), replace=False), d)
    waves: Array = np.cos(np.outer(np.pi / n * (rng.permutation(n) + 0.5), frequencies))  # orthogonal, with mean 0
    return waves * np.sqrt(2 / np.bincount(frequencies)[frequencies])


def low_rank(rng: Generator, n: int, d: int, m: int, knob: float) -> Array:
    rank = 1 + int(knob * d / 2)
    return rng.standard_normal((n, rank)) @ rng.standard_normal((rank, d))


def uneven(rng: Generator, n: int, d: int, m: int, knob: float) -> Array:
    """Columns in very different units."""
    return rng.standard_normal((n, d)) * 10 ** rng.uniform(-1 - 6 * knob, 0, d)


def sparse(rng: Generator, n: int, d: int, m: int, knob: float) -> Array:
    """Each point lies on one axis, so every coordinate's variance is in a few large values."""
    points = np.zeros((n, d))
    points[np.arange(n), np.arange(n) % d] = 1 if knob < 0.5 else rng.choice([-1, 1], n)
    return points


def spikes(rng: Generator, n: int, d: int, m: int, knob: float) -> Array:
    """A few points, each alone on an axis and holding all its variance."""
    return np.eye(n, d) * (np.arange(d) <= knob**2 * d / 4)


def tail(rng: Generator, n: int, d: int, m: int, knob: float) -> Array:
    """The m points about to be removed hold all the variance, so their loss moves the mean as far as it can."""
    return _on_first_axis(-1.0 * (np.arange(n) < m), d)


def kept_tail(rng: Generator, n: int, d: int, m: int, knob: float) -> Array:
    """A tail that holds all the variance and stays, to be mistaken for outliers."""
    size = min(n - 1, max(1, round(m * 4 ** (2 * knob - 1))))
    return _on_first_axis((np.arange(n) < size) * rng.choice([-1.0, 1.0]), d)


def rare_tail(rng: Generator, n: int, d: int, m: int, knob: float) -> Array:
    """On each of a few axes a tail of several times the bad mass, so that losing any one breaks the bound."""
    points = rng.uniform(-0.1, 0.1, (n, d)) if rng.random() < 0.4 else np.zeros((n, d))
    start = 0
    for axis in range(min(d, 3)):
        size = min(n // 2, round(max(m, 1) * 3 * (30**knob**2 if axis == 0 else 300 ** rng.random())))
        if size and start + size <= n // 2:
            points[start : start + size, axis] = rng.choice([-1, 1]) * np.sqrt(n / size / (1 - size / n))
            start += size
    return points


def majority(rng: Generator, n: int, d: int, m: int, knob: float) -> Array:
    """Two points, the upper with just enough rows to hold the median once m more join it."""
    return _on_first_axis(np.arange(n) < n // 2 + 1 - m, d)


def hollow(rng: Generator, n: int, d: int, m: int, knob: float) -> Array:
    """m points at the mean, and the others at ±1: once those m go, the clean points carry all of σ²."""
    return _on_first_axis((np.arange(n) >= m) * (-1.0) ** np.arange(n), d)


def _with_bulk(draw: Draw) -> Draw:
    """The same first axis, and nearly as much variance in every other direction to mislead a weak eigensolver."""

    def draw_with_bulk(rng: Generator, n: int, d: int, m: int, knob: float) -> Array:
        first = draw(rng, n, 1, m, knob)
        first -= first.mean()
        first /= first.std() or 1
        if d == 1:
            return first
        others = isotropic(rng, n, d - 1, m, knob)
        others -= first * (first.T @ others) / n
        return np.hstack([first, others])

    return draw_with_bulk


def _on_first_axis(values: Array, d: int) -> Array:
    points = np.zeros((len(values), d))
    points[:, 0] = values
    return points


ORIGINALS: dict[str, Draw] = {
    "gaussian": gaussian,
    "identical": identical,
    "grid": grid,
    "two-point": two_point,
    "heavy-tailed": heavy_tailed,
    "skewed": skewed,
    "corners": corners,
    "isotropic": isotropic,
    "low-rank": low_rank,
    "uneven": uneven,
    "sparse": sparse,
    "spikes": spikes,
    "tail": tail,
    "kept-tail": kept_tail,
    "rare-tail": rare_tail,
    "majority": majority,
    "hollow": hollow,
    "tail+bulk": _with_bulk(tail),
    "kept-tail+bulk": _with_bulk(kept_tail),
    "hollow+bulk": _with_bulk(hollow),
}

# The originals with the lowest of these keys are removed.
REMOVALS: dict[str, Callable[[Generator, Array], Array]] = {
    "opposite": lambda rng, along: along,
    "same-side": lambda rng, along: -along,
    "central": lambda rng, along: abs(along),
    "random": lambda rng, along: rng.random(len(along)),
}
