"""Labelled inputs on which the planted faults show."""

import math
from dataclasses import dataclass, replace

import numpy as np


@dataclass(frozen=True)
class Witness:
    points: np.ndarray
    bad: list[int]
    removed: np.ndarray  # the originals that the bad points replaced, one row each
    f: int
    sigma: float
    symptom: str = "error"  # what goes wrong, in the words of symptoms.py

    @property
    def eta(self):
        return self.f / len(self.points)

    @property
    def originals(self):
        return np.vstack([np.delete(self.points, self.bad, axis=0), self.removed])

    def moved(self, scale=1.0, shift=0.0):
        return labelled(
            np.delete(self.points, self.bad, axis=0) * scale + shift,
            self.points[self.bad] * scale + shift,
            self.removed * scale + shift,
        )

    def along(self, *direction):
        """Lay one-dimensional data along a line."""
        return self.moved(scale=np.array(direction) / math.hypot(*direction))

    def reversed(self):
        return replace(self, points=self.points[::-1].copy(), bad=[len(self.points) - 1 - i for i in self.bad])

    def with_budget(self, f):
        return replace(self, f=f)

    def in_fortran_order(self):
        return replace(self, points=np.asfortranarray(self.points))


def labelled(clean, bad=(), removed=None, sigma=None):
    """Clean rows, then bad rows. By default the removed originals are the clean mean, and σ is the least possible."""
    clean = np.array(clean, dtype=float).reshape(len(clean), -1)
    bad = np.array(bad, dtype=float).reshape(len(bad), clean.shape[1])
    removed = np.broadcast_to(clean.mean(axis=0) if removed is None else removed, bad.shape)
    points, originals = np.vstack([clean, bad]), np.vstack([clean, removed])
    if sigma is None:
        sigma = (1 + 1e-9) * np.linalg.norm(originals - originals.mean(axis=0), 2) / math.sqrt(len(points))
    return Witness(points, list(range(len(clean), len(points))), removed, len(bad), float(sigma))


def signs(count):
    return np.resize([-1.0, 1.0], count)


def outliers(*bad, clean=8):
    return labelled(signs(clean), bad)


def clusters(clean, bad, removed=None):
    """`clean` and `bad` map a position to the number of points there."""
    return labelled(*([x for x, count in group.items() for _ in range(count)] for group in (clean, bad)), removed)


def ladder(rungs, ratio=4.0, clean=None):
    """Outliers in geometric progression, which take about a step each."""
    return outliers(*(1e3 * rungs * ratio ** np.arange(rungs)), clean=clean or 4 * rungs)


def long_ladder(rungs):
    """A ladder that starts from a tiny σ, to fit more rungs into float64."""
    return labelled(1e-100 * signs(10 * rungs), np.geomspace(1e-94, 1e300, rungs))


def under_threshold(factor, n=10, f=1):
    """The removed originals pull one way; the bad points pull the other, with λ just below factor × C*."""
    eta = f / n
    unit = 1 / math.sqrt(eta * (1 - eta))
    return labelled(np.zeros(n - f), [0.999 * unit * math.sqrt(factor * 2 / (1 - 2 * eta))] * f, -unit)


def gaussian(n, d, f, distance):
    """Standard Gaussian points, and a bad cluster on the diagonal."""
    originals = np.random.default_rng(0).standard_normal((n, d))
    return labelled(originals[f:], np.full((f, d), distance / math.sqrt(d)), originals[:f])


def cross(d, f, distance):
    """Clean points at ±√d on every axis, and a bad cluster on the diagonal."""
    return labelled(math.sqrt(d) * np.vstack([np.eye(d), -np.eye(d)]), np.full((f, d), distance / math.sqrt(d)))


def plane(*bad, clean=8):
    """Clean points at the corners of a square."""
    return labelled(np.resize([[1, 1], [-1, -1], [1, -1], [-1, 1]], (clean, 2)), bad)


def more_steps_than_outliers():
    """The first step is spent on a clean point, so ten bad points take eleven."""
    clean = np.zeros((490, 10))
    clean[0] = 140
    return labelled(clean, np.diag(1001.0 + np.arange(10)), 0.0)
