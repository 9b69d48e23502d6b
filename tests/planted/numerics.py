"""Faults of floating point, and work that grows with the data."""

import math

import numpy as np

from tests.planted.base import Filter, rescaled, top_direction
from tests.planted.fault import planter
from tests.planted.witnesses import labelled, long_ladder, outliers

FAULTS = {}
plant = planter(FAULTS)


def overflowing(power, largest):
    """A filter whose test reads NaN, and so stops, once (√λ)^power passes the largest float."""

    class Overflowing(Filter):
        def done(self, v):
            return self.spread(v) > largest ** (1 / power) or super().done(v)

    return Overflowing


plant("overflow-of-variance", lambda: labelled([0, 1], [1e155]))(overflowing(2, np.finfo(float).max))
plant("overflow-in-power-step", lambda: labelled([0, 1], [1e80]))(overflowing(4, np.finfo(float).max))
plant("overflow-in-float32", lambda: labelled([0, 1], [2.0**40]), dtype="float32")(overflowing(4, 2.0**128))


@plant("overflow-raises", lambda: labelled([0, 1], [1e160]), "raises")
class OverflowRaises(Filter):
    def done(self, v):
        return min(self.spread(v), 1e308) ** 2 <= min(self.limit(), 1e154) ** 2


@plant("overflow-of-the-sum", lambda: outliers(1e308, 1e308), "not-finite")
class OverflowOfTheSum(Filter):
    """Centres the data on its plain mean, summed before it is divided."""

    def mean(self):
        return super().mean() + 0 * self.X.mean(axis=0)


@plant("underflow-in-power-step", lambda: outliers(100).moved(scale=1e-100))
class UnderflowInPowerStep(Filter):
    """Takes λ as ‖Σ_w v‖, whose square underflows."""

    def done(self, v):
        spread = self.spread(v)
        return spread * spread * spread * spread == 0 or super().done(v)


@plant("scaled-once", lambda: outliers(1e200, 1e3))
class ScaledOnce(Filter):
    """Divides by the largest deviation at the start only, so the variance underflows when that point is gone."""

    def done(self, v):
        if not self.count:
            self.unit = self.length(0.25)
        relative = self.spread(v) / self.unit
        return relative * relative == 0 or super().done(v)


@plant("centred-once-on-the-plain-mean", lambda: outliers(1e20).moved(shift=5))
def centred_once(X, eta, sigma):
    halves = np.asarray(X, dtype=float) / 2
    centre = (halves / len(halves)).sum(axis=0)
    return 2 * (centre + Filter(halves - centre, eta, sigma / 2).run())


@plant("variance-by-raw-moments", lambda: outliers(30).moved(shift=1e10))
class VarianceByRawMoments(Filter):
    def spread(self, v):
        X, e = rescaled(self.X[self.live])
        y = X @ v
        return 2 * math.sqrt(max(self.p @ y**2 - (self.p @ y) ** 2, 0)) * 2.0 ** (e - 1)


@plant("mean-rounded-to-float32", lambda: outliers(100).moved(shift=1e9 + 30))
class MeanRoundedToFloat32(Filter):
    def mean(self):
        mantissa, exponent = np.frexp(super().mean())
        return np.ldexp(mantissa.astype(np.float32).astype(float), exponent)


@plant("iteration-starts-from-the-origin", lambda: labelled([1e6, 1e6 + 1], [0]))
class IterationStartsFromTheOrigin(Filter):
    """Walks to the mean from 0, in at most 100 moves of 100σ."""

    def mean(self):
        mean = super().mean()
        return mean * min(1, 1e4 * self.sigma / (math.hypot(*mean) or 1))


@plant("f-rounded-down", lambda: outliers(1e6, clean=48))
class FRoundedDown(Filter):
    def done(self, v):
        return int(self.eta * self.n) == 0 or super().done(v)


@plant("zero-covariance-gives-plain-mean", lambda: labelled([0, 0], [300], sigma=1))
class ZeroCovarianceGivesPlainMean(Filter):
    def mean(self):
        return super().mean() if self.Y.any() else (self.X / self.n).sum(axis=0)


@plant("zero-covariance-raises", lambda: labelled([[0, 0], [0, 0]], [[300, 0]], sigma=1), "raises")
class ZeroCovarianceRaises(Filter):
    def direction(self):
        if self.count and not self.Z.any():
            raise RuntimeError("the starting vector is zero")
        return top_direction(self.Z)


@plant("recursion", lambda: long_ladder(400), "raises")
class Recursion(Filter):
    """Goes three frames deeper with every step, against Python's usual limit of 1000."""

    def step(self):
        if 3 * self.count >= 1000:
            raise RecursionError("maximum recursion depth exceeded")
        return super().step()


@plant("work-grows-with-magnitude", lambda: outliers(1e12), "hang")
class WorkGrowsWithMagnitude(Filter):
    """Scans outwards for the farthest point, σ at a time."""

    def scores(self, v):
        reach, radius = self.length(np.abs(self.Y @ v).max()), 0.0
        while radius < reach:
            radius += self.sigma
        return super().scores(v)
