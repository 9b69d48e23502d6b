"""The estimators that one would try before filtering."""

import numpy as np

from iterfilter.arithmetic import Array

_MOST_ROUNDS = 1_000
_TOLERANCE = 1e-9


def geometric_median(X: Array) -> Array:
    """The point with the least sum of distances to the rows, by Weiszfeld's iteration."""
    centre: Array = np.median(X, axis=0)
    for _ in range(_MOST_ROUNDS):
        offsets = X - centre
        distances = np.linalg.norm(offsets, axis=1)
        pulls = np.divide(1, distances, out=np.zeros(len(X)), where=distances > 0)
        force = pulls @ offsets  # the sum of the unit vectors towards the rows
        # Each row at the centre itself resists with a force of 1, in whatever direction is needed.
        strength = np.linalg.norm(force)
        excess = strength - np.count_nonzero(distances == 0)
        if excess <= _TOLERANCE * len(X):
            break
        centre = centre + excess / strength * force / pulls.sum()
    return centre


def pruned_mean(X: Array, centre: Array, f: int) -> Array:
    """The mean of all but the f rows farthest from the centre."""
    nearest_first = np.argsort(np.linalg.norm(X - centre, axis=1), kind="stable")
    mean: Array = X[nearest_first[: len(X) - f]].mean(axis=0)
    return mean
