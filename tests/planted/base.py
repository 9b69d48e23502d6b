"""A correct filter in small pieces, so that a variant overrides just one of them."""

import math

import numpy as np


def rescaled(A):
    """Return (B, e) with A = 2^e B and every |B_ij| < 1, so that products of entries cannot overflow."""
    e = math.frexp(np.abs(A).max())[1]
    return np.ldexp(A, -e), e


def normalised(v):
    v = rescaled(v)[0]
    return v / (np.linalg.norm(v) or 1)


def top_direction(Z):
    """A top eigenvector of ZᵀZ, from the smaller of the two Gram matrices; 0 may come back when Z = 0."""
    Z = rescaled(Z)[0]
    if Z.shape[1] <= len(Z):
        return np.linalg.eigh(Z.T @ Z)[1][:, -1]
    return normalised(np.linalg.eigh(Z @ Z.T)[1][:, -1] @ Z)


def power_iteration(Z, v, rounds):
    Z = rescaled(Z)[0]
    for _ in range(rounds):
        v = normalised(Z.T @ (Z @ v))
    return v


class Filter:
    """One run of the lecture's algorithm.

    At each iterate, `live` indexes the rows of positive weight, `p` is their weights over W, `Y` is those rows minus
    μ_w, and ZᵀZ is Σ_w. Y and Z are in a unit that changes at every step; `length` converts back.
    """

    dtype = np.float64
    max_steps = math.inf
    threshold_factor = 1

    def __init__(self, X, eta, sigma, seed=0):
        self.X = self.read(X)
        self.n, self.d = self.X.shape
        self.eta, self.sigma, self.seed = float(eta), float(sigma), seed
        self.f = round(self.eta * self.n)
        self.w = self.first_weights()
        self.count = 0

    def read(self, X):
        return np.asarray(X, dtype=self.dtype)

    def first_weights(self):
        return np.full(self.n, 1 / self.n, dtype=self.dtype)

    def centre(self):
        self.live = np.flatnonzero(self.w > 0)
        w = self.w[self.live]
        self.p = w / w.sum()
        halves = self.X[self.live] / 2  # Their differences cannot overflow.
        Y, self.exponent = rescaled(halves - halves[w.argmax()])
        self.Y = Y - self.p @ Y
        self.Z = self.covariance_root()

    def covariance_root(self):
        return np.sqrt(self.p)[:, None] * self.Y

    def length(self, y):
        return 4 * float(y) * 2.0 ** (self.exponent - 1)

    def direction(self):
        return top_direction(self.Z)

    def spread(self, v):
        """The weighted standard deviation along the unit vector v: √λ for a top eigenvector."""
        z, e = rescaled(self.Z @ v)
        return self.length(math.ldexp(math.sqrt(z @ z), e))

    def limit(self):
        """√C."""
        return self.sigma * math.sqrt(self.threshold_factor * 2 / (1 - 2 * self.eta))

    def done(self, v):
        return self.spread(v) <= self.limit()

    def scores(self, v):
        return rescaled(self.Y @ v)[0] ** 2

    def update(self, w, tau):
        return w * (1 - tau / tau.max())

    def step(self):
        """Take a step and return its direction, or return None at the end."""
        self.centre()
        v = self.direction()
        if self.count >= self.max_steps or self.done(v):
            return None
        # A correct run takes neither exit below. They keep a faulty one from giving itself away with a NaN.
        tau = self.scores(v)
        if not tau.any():
            return None
        w = np.zeros_like(self.w)
        w[self.live] = self.update(self.w[self.live], tau)
        if not w.any():
            return None
        self.previous, self.w = self.w, w
        self.count += 1
        return v

    def mean(self):
        return self.p @ self.X[self.live]

    def weights(self):
        return self.w

    def record(self, v):
        return {"direction": v, "weights": self.w}

    def run(self, depth="mean"):
        steps = []
        while (v := self.step()) is not None:
            if depth == "steps":
                steps.append(self.record(v))
        if depth == "mean":
            return self.mean()
        output = {"mean": self.mean(), "weights": self.weights()}
        return output if depth == "weights" else output | {"steps": steps}


def variant(**attributes):
    return type("Variant", (Filter,), attributes)


def candidate(filter_class, depth="mean"):
    def robust_mean(X, eta, sigma):
        return filter_class(X, eta, sigma).run(depth)

    return robust_mean


def seeded_candidate(filter_class, depth="mean"):
    def robust_mean(X, eta, sigma, seed):
        return filter_class(X, eta, sigma, seed).run(depth)

    return robust_mean
