"""Faults in the direction and in the scores."""

import numpy as np

from tests.planted.base import Filter, normalised, power_iteration, rescaled, seeded_candidate, top_direction
from tests.planted.fault import planter
from tests.planted.witnesses import cross, labelled, outliers, plane

FAULTS = {}
plant = planter(FAULTS)


def covariance(run):
    Z = rescaled(run.Z)[0]
    return Z.T @ Z


class OnePowerStep(Filter):
    def direction(self):
        start = np.random.default_rng([self.seed, self.count]).standard_normal(self.d)
        return power_iteration(self.Z, start, 1)


plant("one-power-step", lambda: cross(300, 6, 27))(seeded_candidate(OnePowerStep))


@plant("power-iteration-from-ones", lambda: outliers(100).along(1, -1))
class PowerIterationFromOnes(Filter):
    """The start can be orthogonal to the top eigenvector."""

    def direction(self):
        return power_iteration(self.Z, np.ones(self.d), 8)


@plant("first-unsorted-eigenvalue", lambda: labelled([[0, 0], [1, 0], [0, 0], [1, 0]], [[0.5, 1000]]))
class FirstUnsortedEigenvalue(Filter):
    def direction(self):
        return normalised(np.linalg.eig(covariance(self))[1][:, 0].real)


@plant("smallest-eigenvalue", lambda: plane((100, 0)))
class SmallestEigenvalue(Filter):
    def direction(self):
        return np.linalg.eigh(covariance(self))[1][:, 0]


@plant("eigenvector-row-for-column", lambda: labelled(np.diag([1, 0, 2]).repeat(3, axis=0), [[1e3, 0, 0]]))
class EigenvectorRowForColumn(Filter):
    def direction(self):
        return np.linalg.eigh(covariance(self))[1][-1]


@plant("eigenvector-loses-signs", lambda: outliers(100).along(1, -1))
class EigenvectorLosesSigns(Filter):
    """Fixes the eigenvector's sign with an elementwise absolute value."""

    def direction(self):
        return np.abs(super().direction())


@plant("direction-computed-once", lambda: plane((1e4, 0), (0, 100)))
class DirectionComputedOnce(Filter):
    def direction(self):
        if not self.count:
            self.first = super().direction()
        return self.first


@plant("only-64-columns-searched", lambda: outliers(100).along(*[0] * 64, 1))
class OnlyFirstColumnsSearched(Filter):
    def direction(self):
        return np.pad(top_direction(self.Z[:, :64]), (0, max(0, self.d - 64)))


@plant("covariance-from-1000-rows", lambda: outliers(1e6, clean=1000))
class CovarianceFromFirstRows(Filter):
    def covariance_root(self):
        p, Y = self.p[:1000] / self.p[:1000].sum(), self.Y[:1000]
        return np.sqrt(p)[:, None] * (Y - p @ Y)


@plant("covariance-ignores-weights", lambda: outliers(*np.linspace(9, 10, 300), clean=5700))
class CovarianceIgnoresWeights(Filter):
    def covariance_root(self):
        return self.Y / np.sqrt(len(self.Y))


@plant("scores-not-centred", lambda: outliers(-20).moved(shift=20))
class ScoresNotCentred(Filter):
    def scores(self, v):
        return rescaled(rescaled(self.X[self.live])[0] @ v)[0] ** 2


@plant("scores-about-the-plain-mean", lambda: outliers(1e6, 100))
class ScoresAboutThePlainMean(Filter):
    def scores(self, v):
        X = rescaled(self.X / 2 - self.X[0] / 2)[0]
        return rescaled((X[self.live] - X.mean(axis=0)) @ v)[0] ** 2


@plant("scores-one-sided", lambda: outliers(-100))
class ScoresOneSided(Filter):
    def scores(self, v):
        return np.maximum(rescaled(self.Y @ v)[0], 0) ** 2


@plant("scores-not-squared", lambda: outliers(4.5), "inv", "weights")
class ScoresNotSquared(Filter):
    def scores(self, v):
        return np.abs(self.Y @ v)


@plant("scores-are-distances", lambda: cross(100, 20, 9))
class ScoresAreDistances(Filter):
    def scores(self, v):
        return (self.Y**2).sum(axis=1)


@plant("scores-times-weights", lambda: outliers(30, 25), "not-the-update", "steps", kind="literal")
class ScoresTimesWeights(Filter):
    def scores(self, v):
        return self.p * super().scores(v)


@plant("second-direction-first", lambda: plane((1e3, 0), (0, 100)), "not-top-direction", "steps", kind="literal")
class SecondDirectionFirst(Filter):
    """Sound, but not the lecture's algorithm, which it claims to be."""

    def direction(self):
        axes = np.linalg.svd(rescaled(self.Z)[0], full_matrices=False)[2]
        return axes[1] if len(axes) > 1 and not self.done(axes[1]) else axes[0]
