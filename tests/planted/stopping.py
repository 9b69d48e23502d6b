"""Faults in the decision to stop: caps, thresholds and early exits."""

import math
from functools import partial

import numpy as np

from tests.planted.base import Filter, variant
from tests.planted.fault import planter
from tests.planted.witnesses import (
    clusters,
    gaussian,
    ladder,
    long_ladder,
    more_steps_than_outliers,
    outliers,
    plane,
    under_threshold,
)

FAULTS = {}
plant = planter(FAULTS)

for cap in (1, 3, 10, 30, 100):
    plant(f"cap-{cap}", partial(ladder, cap + 1))(variant(max_steps=cap))
plant("cap-500", partial(long_ladder, 510))(variant(max_steps=500))
plant("cap-2d", partial(ladder, 3))(variant(max_steps=property(lambda run: 2 * run.d)))
plant("cap-log-n", partial(ladder, 40))(variant(max_steps=property(lambda run: 4 * run.n.bit_length())))
plant("cap-f-minus-1", partial(ladder, 1))(variant(max_steps=property(lambda run: run.f - 1)))
plant("cap-f", more_steps_than_outliers, "stopped-early", "weights")(variant(max_steps=property(lambda run: run.f)))

for factor in (1.5, 2, 10):
    plant(f"threshold-times-{factor}", partial(under_threshold, factor))(variant(threshold_factor=factor))
plant("threshold-times-1.1", partial(under_threshold, 1.1), "stopped-early", "weights")(variant(threshold_factor=1.1))
plant("threshold-times-0.8", lambda: clusters({-1: 4, 0: 1, 1: 4}, {3.1: 1}), "inv", "weights")(
    variant(threshold_factor=0.8)
)
plant("threshold-twice-the-declared", partial(under_threshold, 8), threshold_factor=4)(variant(threshold_factor=8))
plant("threshold-is-variance", lambda: clusters({-1: 9, 1: 9}, {1: 1}))(variant(limit=lambda run: run.sigma))
plant("threshold-without-eta", lambda: outliers(2, clean=2), "inv", "weights")(
    variant(limit=lambda run: math.sqrt(2) * run.sigma)
)


@plant("sigma-taken-for-variance", lambda: outliers(100).moved(scale=1e-4))
def sigma_taken_for_variance(X, eta, sigma):
    return Filter(X, eta, math.sqrt(sigma)).run()


@plant("variance-taken-for-sigma", lambda: outliers(100).moved(scale=1e4))
def variance_taken_for_sigma(X, eta, variance):
    return Filter(X, eta, variance).run()


@plant("absolute-tolerance", lambda: outliers(50).moved(scale=1e-6))
class AbsoluteTolerance(Filter):
    """Stops at λ ≤ C + 1e-9."""

    def limit(self):
        return math.hypot(super().limit(), math.sqrt(1e-9))


@plant("threshold-grows-with-d-over-n", lambda: under_threshold(4).along(*[1] * 80))
class SampleSizeCorrection(Filter):
    """Allows for sampling noise when d > n, though σ already bounds the sample's own covariance."""

    def limit(self):
        return super().limit() * math.sqrt(max(1, self.d / self.n))


@plant("stops-on-trace", lambda: gaussian(40, 30, 1, 0))
class StopsOnTrace(Filter):
    def spread(self, v):
        return self.length(np.linalg.norm(self.Z))


@plant("stops-on-coordinate-variance", lambda: under_threshold(4).along(1, 1, 1, 1))
class StopsOnCoordinateVariance(Filter):
    def spread(self, v):
        return self.length(np.linalg.norm(self.Z, axis=0).max())


@plant("covariance-not-divided-by-mass", lambda: clusters({5: 4}, {-14: 1, 9: 2}, 6.0), "stopped-early", "weights")
class CovarianceNotDividedByMass(Filter):
    def spread(self, v):
        return super().spread(v) * math.sqrt(self.w.sum())


@plant("stops-once-eta-is-removed", lambda: clusters({-1: 40, 1: 40}, {1e6: 19, 1e3: 1}))
class StopsOnceEtaIsRemoved(Filter):
    """The budget is 2η, since clean mass goes too."""

    def done(self, v):
        return self.w.sum() < 1 - self.eta or super().done(v)


@plant("stops-when-variance-rises", lambda: plane((1000, 0), (-1000, 0), (0, 1400)))
class StopsWhenVarianceRises(Filter):
    last = math.inf

    def done(self, v):
        before, self.last = self.last, self.spread(v)
        return self.last > before or super().done(v)


@plant("stops-when-mean-settles", lambda: plane((0, 1e4), (0, -1e4), (300, 0), clean=1000))
class StopsWhenMeanSettles(Filter):
    def done(self, v):
        settled = self.count and math.dist(self.mean(), self.last) < 1e-3 * self.sigma
        self.last = self.mean()
        return settled or super().done(v)


@plant("tail-test", lambda: outliers(1e6, clean=1998).with_budget(200))
class TailTest(Filter):
    """Steps only if more than η/50 of the mass lies beyond √λ."""

    def done(self, v):
        tau = self.scores(v)
        return self.p[tau >= 0.99 * (self.p @ tau)].sum() < self.eta / 50 or super().done(v)


@plant("stops-when-no-point-stands-out", lambda: outliers(1e3, clean=2))
class StopsWhenNoPointStandsOut(Filter):
    """Takes the data for clean when every point is within 2√λ of the mean."""

    def done(self, v):
        tau = self.scores(v)
        return tau.max() < 4 * (self.p @ tau) or super().done(v)
