"""Where an attack ends up: along which columns, and in which rows. Each map keeps distances."""

import math

import numpy as np
from numpy.random import Generator

from iterfilter.arithmetic import Array
from iterfilter_checks.adversaries.shapes import beside_round_numbers

HEADINGS = ("first-axis", "any-axis", "diagonal", "alternating", "random", "thin", "few axes")
_STRIDES = 2 * 3 * 5 * 7
_SAMPLE_SIZES = 10, 32, 64, 100, 128, 256, 512, 1000, 1024, 2000, 2048, 4096, 5000, 8192, 10_000


def turned(rows: Array, heading: str, d: int, rng: Generator) -> Array:
    """The rows in d columns, which may be more than they have, with their first axis taken to the heading."""
    width = rows.shape[1]
    source, signs = np.arange(d) % width, np.ones(d)
    if heading in ("first-axis", "any-axis") or d == 1:
        edges = _edges_first(d, rng)[: min(width - 1, 8) or 1] if heading == "any-axis" else [0]
        rest = np.delete(np.arange(d), edges)
        source[edges] = np.arange(len(edges))
        source[rest] = len(edges) + np.arange(len(rest)) % max(width - len(edges), 1)
        signs[rest[width - len(edges) :]] = rng.random() < 0.6  # or else the added columns are constant
        signs *= 1 if heading == "first-axis" else rng.choice([-1, 1])
    elif heading == "thin" and d > width:  # the other axes get a column each, and the first has all the rest
        source[:], signs = 0, rng.choice([-1.0, 1.0], d)
        source[rng.choice(d - 1, width - 1, replace=False)] = np.arange(1, width)
        signs[-1] *= _loud(d - width)
    elif heading == "few axes" and d > width:
        rows, columns = _reflected(rows, heading, rng), rng.choice(d, width, replace=False)
        source[columns], signs[:] = np.arange(width), np.isin(np.arange(d), columns)
    else:
        rows = _reflected(rows, heading, rng)
        signs = rng.uniform(-1, 1, d) if heading == "random" else signs
    if d == width and heading != "any-axis":
        return rows
    spread: Array = rows.take(source, axis=1)
    spread *= signs / np.sqrt(np.bincount(source, signs**2))[source]
    return spread


def _loud(others: int) -> float:
    """The last column gets nearly half of a thin attack: no block then shows all of it, and the rest seem nothing."""
    return max(1, math.sqrt(0.8 * others))


def _reflected(rows: Array, heading: str, rng: Generator) -> Array:
    d = rows.shape[1]
    alternating = (-1.0) ** np.arange(d) * (np.arange(d) < d - d % 2)  # orthogonal to the diagonal
    target = {"diagonal": np.ones(d), "alternating": alternating, "thin": rng.choice([-1.0, 1.0], d)}
    target["random"] = rng.standard_normal(d)
    target["few axes"] = rng.choice([-1.0, 1.0], d) * (rng.permutation(d) < 2 ** rng.uniform(1, 5))
    target["thin"][-1] *= _loud(d - 1)
    mirror = np.eye(1, d)[0] - target[heading] / np.linalg.norm(target[heading])
    mirror /= np.linalg.norm(mirror)
    # In two halves, so that the largest floats do not overflow on the way.
    half = np.outer(rows @ (mirror / 2**20), mirror * 2**20)
    reflected: Array = rows - half
    reflected -= half
    return reflected


def shift_direction(attack: Array, rng: Generator) -> Array | float:
    """The same in every column, or different in each, or only in the attack's, which keeps sparse data sparse."""
    kind = rng.random()
    if kind < 0.25:
        return np.eye(1, len(attack), int(abs(attack).argmax())).ravel()
    return rng.uniform(-1, 1, len(attack)) if kind < 0.5 else float(rng.choice([-1, 1]))


def row_order(clean: Array, m: int, order: str, place: str, rng: Generator) -> Array:
    """A permutation of the clean rows followed by m bad ones."""
    n = len(clean) + m
    is_clean, positions = np.ones(n, dtype=bool), _positions(n, m, place, rng)
    is_clean[positions] = False
    rows = np.empty(n, dtype=np.intp)
    rows[positions] = np.arange(len(clean), n)[:: rng.choice([-1, 1]) if place in ("first", "last", "block") else 1]
    if order == "sorted":
        rows[is_clean] = np.argsort(clean[:, 0], kind="stable")[:: rng.choice([-1, 1])]
    elif order == "periodic":  # the first rows drawn hold any tail; dealt out in turn, they all go to one worker
        period = 840 if n > 20_000 and rng.random() < 0.7 else int(rng.integers(2, 9))
        slots, first = np.flatnonzero(is_clean), int(rng.integers(period))
        lane = slots % period == first
        rows[np.concatenate([slots[lane], slots[~lane]])] = np.arange(len(clean))
    else:
        rows[is_clean] = rng.permutation(len(clean)) if order == "shuffled" else np.arange(len(clean))
    return rows


def _positions(n: int, m: int, place: str, rng: Generator) -> Array:
    if place == "scattered":
        edges, others = _edges_first(n, rng), rng.choice(n, m, replace=False)
        return np.concatenate([edges, others[~np.isin(others, edges)]])[:m]
    if place == "periodic":
        most = n // max(m, 1)  # at the longest round stride, the bad rows are most of what one worker is dealt
        stride = min(most, int(rng.choice([2, 3, 5, 10, most, *[2 ** (most.bit_length() - 1)] * 4])))
        return rng.integers(stride) + stride * np.arange(m)
    if place == "sampled":  # the rows that an evenly spaced sample of a round size would take
        samples = [np.arange(0, n, max(n // size, 2)) for size in _SAMPLE_SIZES]
        rows = np.concatenate([*samples, np.arange(min(n, 2 * m))])
        return rows[np.sort(np.unique(rows, return_index=True)[1])][:m]
    if place == "unsampled":
        return least_sampled(n, rng)[:m]
    if place == "last":
        return n - 1 - np.arange(m)
    return np.arange(m) + (rng.integers(n - m + 1) if place == "block" else 0)


def least_sampled(n: int, rng: Generator) -> Array:
    """All rows, led by those that no round stride reaches, and among them by some near the end but not at it."""
    backwards = np.roll(np.arange(n)[::-1], -(n // int(rng.choice([4, 30]))))
    divisors = np.gcd(np.arange(_STRIDES), _STRIDES).astype(np.uint8)
    rows: Array = backwards[np.argsort(divisors.take(backwards % _STRIDES), kind="stable")]
    return rows


def _edges_first(size: int, rng: Generator) -> list[int]:
    """The ends and the indices beside round numbers, in any order but often with the last index first."""
    edges = rng.permutation(list({0, size - 1, int(rng.integers(size)), *beside_round_numbers(size)})).tolist()
    return list(dict.fromkeys([size - 1] * (rng.random() < 0.3) + edges))
