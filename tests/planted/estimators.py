"""Well-known estimators whose error grows with the outliers or with the dimension."""

import math

import numpy as np

from tests.planted.base import rescaled
from tests.planted.fault import planter
from tests.planted.witnesses import cross, gaussian, outliers

FAULTS = {}
plant = planter(FAULTS)


def distances(X, centre):
    """Each row's distance from the centre, over 4√d so that it is finite."""
    return np.hypot.reduce((X / 4 - centre / 4) / math.sqrt(X.shape[1]), axis=1, initial=0)


@plant("plain-mean", lambda: outliers(100))
def plain_mean(X):
    return (X / len(X)).sum(axis=0)


@plant("coordinate-median", lambda: gaussian(1000, 200, 100, 100))
def coordinate_median(X):
    return 2 * np.median(X / 2, axis=0)


@plant("trimmed-mean", lambda: gaussian(1000, 200, 100, 100))
def trimmed_mean(X, f):
    return plain_mean(np.sort(X, axis=0)[f : len(X) - f])


plant("trimmed-mean-of-gaussians", lambda: gaussian(4000, 100, 400, 100), inliers="gaussian")(trimmed_mean)


@plant("geometric-median", lambda: cross(200, 40, 1000))
def geometric_median(X):
    centre = coordinate_median(X)
    for _ in range(30):
        r = distances(X, centre)
        if not r.any():
            break
        r = np.maximum(r, max(1e-9 * np.median(r), 1e-300))
        pull = rescaled(r.min() / r)[0]
        centre = (pull / pull.sum()) @ X
    return centre


@plant("drops-the-f-farthest", lambda: cross(200, 40, 14))
def drops_the_f_farthest(X, f):
    return plain_mean(X[np.argsort(distances(X, coordinate_median(X)))[: len(X) - f]])


@plant("prunes-by-norm", lambda: cross(50, 10, 20))
def prunes_by_norm(X, eta, sigma):
    """Drops the points farther than σ√(d/η) from the coordinate-wise median."""
    r = distances(X, coordinate_median(X))
    return plain_mean(X[r <= max(sigma / 4 / math.sqrt(eta), np.median(r))] if eta else X)
