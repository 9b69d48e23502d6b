"""Faults in the update, and in what is returned after the last one."""

import numpy as np

from tests.planted.base import Filter, rescaled
from tests.planted.fault import planter
from tests.planted.witnesses import clusters, labelled, outliers

FAULTS = {}
plant = planter(FAULTS)


@plant("tau-max-over-removed-points", lambda: outliers(1e3, 1e15), "hang")
class TauMaxOverRemovedPoints(Filter):
    def scores(self, v):
        halves = self.X / 2
        Y = rescaled(halves - halves[self.w.argmax()])[0]
        tau = rescaled((Y - self.p @ Y[self.live]) @ v)[0] ** 2
        self.relative = tau[self.live] / (tau.max() or 1)
        return super().scores(v)

    def update(self, w, tau):
        return w * (1 - self.relative)


@plant("update-forgets-old-weights", lambda: outliers(1000, 999, 500), "weight-grew", "steps")
class UpdateForgetsOldWeights(Filter):
    def update(self, w, tau):
        return super().update(1 / self.n, tau)


@plant("update-subtracts", lambda: outliers(1000, 900, 800), "not-the-update", "steps", kind="literal")
class UpdateSubtracts(Filter):
    def update(self, w, tau):
        return np.maximum(w - tau / tau.max() / self.n, 0)


@plant("update-halved", lambda: outliers(100), "not-the-update", "steps", kind="literal")
class UpdateHalved(Filter):
    """Sound, but not the lecture's algorithm, which it claims to be."""

    def update(self, w, tau):
        return np.where(tau == tau.max(), 0, w * (1 - tau / tau.max() / 2))


@plant("update-squared", lambda: outliers(4.5), "inv", "weights")
class UpdateSquared(Filter):
    def update(self, w, tau):
        return w * (1 - tau / tau.max()) ** 2


@plant("drops-the-top-point", lambda: clusters({-5: 2, -1: 2}, {9: 3}, -2.0), "inv", "weights")
class DropsTheTopPoint(Filter):
    def update(self, w, tau):
        return np.where(np.arange(len(w)) == tau.argmax(), 0, w)


@plant("drops-scores-above-average", lambda: clusters({5: 8, 7: 5}, {1: 1}))
class DropsScoresAboveAverage(Filter):
    def update(self, w, tau):
        return np.where(tau > self.p @ tau, 0, w)


@plant("drops-f-points-a-step", lambda: clusters({-2.4: 20}, {2: 10, 14: 2}, -4.0))
class DropsFPointsAStep(Filter):
    def update(self, w, tau):
        return np.where(np.argsort(np.argsort(-tau, kind="stable")) < max(self.f, 1), 0, w)


@plant("weights-floored-in-the-mean", lambda: outliers(1e15))
class WeightsFlooredInTheMean(Filter):
    """Keeps every weight above 1e-12, for fear of dividing by zero."""

    def mean(self):
        w = np.maximum(self.w, 1e-12)
        return (w / w.sum()) @ self.X


@plant("mean-of-survivors-unweighted", lambda: outliers(1000, 999.999))
class MeanOfSurvivorsUnweighted(Filter):
    def mean(self):
        return (self.X[self.live] / len(self.live)).sum(axis=0)


@plant("mean-not-divided-by-mass", lambda: outliers(100).moved(shift=100))
class MeanNotDividedByMass(Filter):
    def mean(self):
        return self.w @ self.X


@plant("mean-divided-by-n-minus-f", lambda: labelled([100, 100, 100], sigma=1).with_budget(1))
class MeanDividedByWrongCount(Filter):
    def mean(self):
        return (self.w * self.n / (self.n - self.f)) @ self.X


@plant("mean-one-step-behind", lambda: outliers(100))
class MeanOneStepBehind(Filter):
    def mean(self):
        return (self.previous / self.previous.sum()) @ self.X if self.count else super().mean()


@plant("weights-one-step-behind", lambda: outliers(100), "mean-is-not-weighted-mean", "weights")
class WeightsOneStepBehind(Filter):
    def weights(self):
        return self.previous if self.count else self.w


@plant("weights-renormalised", lambda: outliers(100), "box", "weights")
class WeightsRenormalised(Filter):
    def weights(self):
        return self.w / self.w.sum()


@plant("weights-in-sorted-order", lambda: outliers(100), "mean-is-not-weighted-mean", "weights")
class WeightsInSortedOrder(Filter):
    def weights(self):
        return np.sort(self.w)


@plant("steps-share-one-array", lambda: outliers(1e6, 100), "no-progress", "steps")
class StepsShareOneArray(Filter):
    """Records the weights without copying them, so every step shows the last."""

    def record(self, v):
        if self.count == 1:
            self.shared = np.empty(self.n)
        self.shared[:] = self.w
        return {"direction": v, "weights": self.shared}
