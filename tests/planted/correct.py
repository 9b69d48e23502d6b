"""Implementations that differ, each right under its claim on every run: an oracle must pass them all."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from tests.planted.base import Filter, candidate, normalised, power_iteration, rescaled, seeded_candidate, variant


@dataclass(frozen=True)
class Correct:
    function: Callable
    claim: dict = field(default_factory=dict)


class Svd(Filter):
    def direction(self):
        return np.linalg.svd(rescaled(self.Z)[0], full_matrices=False)[2][0]


class Guessing(Filter):
    """Any direction with variance above C* gives a safe step; only stopping needs the top eigenvector."""

    def direction(self):
        v = self.guess()
        return super().direction() if self.done(v) else v


class PowerIteration(Guessing):
    def guess(self):
        return power_iteration(self.Z, self.Y[np.abs(self.Z).max(axis=1).argmax()], 2)


class WidestAxis(Guessing):
    def guess(self):
        return np.eye(1, self.d, (self.Z**2).sum(axis=0).argmax())[0]


class Randomised(Guessing):
    """Chance picks the direction and how much to remove. Any part of a safe step is safe, so no draw can fail."""

    def guess(self):
        self.rng = np.random.default_rng([self.seed, self.count])
        return normalised(self.rng.standard_normal(len(self.Z)) @ self.Z)

    def update(self, w, tau):
        # Every other step is a full one, which zeroes a point, so the run ends.
        share = 1 if self.count % 2 else self.rng.uniform(0.5, 1)
        return w * (1 - share * (tau / tau.max()))


class OddDirections(Filter):
    def record(self, v):
        return super().record((-3.0, 0.01, -250.0)[self.count % 3] * v)


def transcription(X, eta, sigma):
    """The lecture, line for line, with no care for overflow."""
    w = np.full(len(X), 1 / len(X))
    while True:
        X, w = X[w > 0], w[w > 0]
        mean = np.average(X, axis=0, weights=w)
        values, vectors = np.linalg.eigh((w / w.sum() * (X - mean).T) @ (X - mean))
        if values[-1] <= 2 * sigma**2 / (1 - 2 * eta):
            return mean
        tau = ((X - mean) @ vectors[:, -1]) ** 2
        w = w * (1 - tau / tau.max())


def least_variance(X, eta):
    """With σ unknown: the iterate of least λ in K_2η."""
    run, least, best = Filter(X, eta, sigma=0), math.inf, None
    # The iterate that the proof needs can lie within rounding of the edge of K_2η.
    while run.w.sum() >= 1 - 2 * eta - 1e-12:
        v = run.step()  # This leaves Z and mean() at the iterate that it started from.
        spread = run.spread(run.direction() if v is None else v)
        if spread <= least:
            least, best = spread, run.mean()
        if v is None:
            break
    return best


def from_count_and_variance(X, f, variance):
    return Filter(X, f / len(X), math.sqrt(variance)).run()


def from_threshold(X, sigma, threshold):
    """Needs no η, since C* is 2σ² at η = 0; returns a list."""
    return Filter(X, 0, sigma * math.sqrt(threshold / 2)).run().tolist()


CORRECT: dict[str, Correct] = {
    "base": Correct(candidate(Filter)),
    "svd": Correct(candidate(Svd)),
    "float32": Correct(candidate(variant(dtype=np.float32)), {"dtype": "float32"}),
    "randomised": Correct(seeded_candidate(Randomised)),
    "power-iteration": Correct(candidate(PowerIteration)),
    # 9σ² is at least C* for η ≤ 7/18.
    "threshold-9": Correct(candidate(variant(limit=lambda run: 3 * run.sigma)), {"threshold": 9, "max_eta": 0.38}),
    "threshold-times-4": Correct(
        candidate(variant(threshold_factor=4), "weights"), {"kind": "filter", "threshold_factor": 4}
    ),
    "transcription": Correct(transcription, {"max_magnitude": 1e100}),
    "sigma-unknown": Correct(least_variance, {"sigma": "unknown"}),
    "weights": Correct(candidate(Filter, "weights"), {"kind": "filter"}),
    "sound-steps": Correct(candidate(WidestAxis, "steps"), {"kind": "filter"}),
    "literal-steps": Correct(candidate(OddDirections, "steps"), {"kind": "literal"}),
    "count-and-variance": Correct(from_count_and_variance),
    "given-threshold": Correct(from_threshold),
}
