"""Robust-mean filters: thirty that break the error bound, each with a witness, and four that keep it.

A filter is called as function(X, eta, sigma). A witness returns a list of calls (X, bad, removed, f, sigma), to be
made in order with eta = f / n; the filter fails on the last one.
"""

import numpy as np
from scipy import linalg, sparse


def rng(seed=0):
    return np.random.default_rng(seed)


def ceiling(eta):
    """The stopping threshold, in units of sigma^2."""
    return 2 / (1 - 2 * eta)


def centre(X, w):
    """The weighted mean and the rows less that mean, accurate far from the origin."""
    anchor = X[np.argmax(w)]
    Y = X - anchor
    shift = (w / w.sum()) @ Y
    Y -= shift
    return anchor + shift, Y


def scatter(Y, p):
    """The smaller of the covariance and the weighted Gram matrix."""
    A = Y * np.sqrt(p)[:, None]
    return A @ A.T if len(A) < A.shape[1] else A.T @ A


def leading(S):
    values, vectors = linalg.eigh(S, driver="evd")
    return values[-1], vectors[:, -1]


def unit(v):
    v = v / (np.abs(v).max() or 1.0)
    return v / (np.linalg.norm(v) or 1.0)


class Filter:
    """The correct filter, in overridable steps."""

    def __call__(self, X, eta, sigma):
        return self.run(np.asarray(X, dtype=float), eta, sigma)

    def run(self, X, eta, sigma):
        w = self.weigh(X, eta, sigma)
        return centre(X[w > 0], w[w > 0])[0]

    def weigh(self, X, eta, sigma):
        return self.loop(X, eta, sigma, np.ones(len(X)))

    def loop(self, X, eta, sigma, w):
        history = []
        while True:
            live = np.flatnonzero(w)
            mu, Y = centre(X[live], w[live])
            Y /= sigma
            variance, v = self.top(Y, w[live] / w.sum(), ceiling(eta))
            history.append((variance, mu / sigma))
            if variance <= ceiling(eta) or self.give_up(history):
                return w
            w[live] = self.shrink(w[live], (Y @ v) ** 2)

    def top(self, Y, p, limit):
        variance, v = leading(scatter(Y, p))
        return variance, unit((v * np.sqrt(p)) @ Y) if len(Y) < Y.shape[1] else v

    def give_up(self, history):
        return False

    def shrink(self, w, tau):
        return w * (1 - tau / tau.max())


plain = Filter()


class SketchedColumns(Filter):
    """Very wide rows are weighed through a fixed count sketch of 4096 buckets."""

    @staticmethod
    def sketch(d):
        r = rng(42)
        return sparse.csr_array((r.choice([-1.0, 1.0], d), (r.integers(4096, size=d), np.arange(d))), shape=(4096, d))

    def weigh(self, X, eta, sigma):
        if X.shape[1] > 100_000:
            X = (self.sketch(X.shape[1]) @ (X - np.median(X, axis=0)).T).T
        return super().weigh(X, eta, sigma)


class SpotCheck(Filter):
    """A long table is accepted whole when a fixed sample of it has no excess variance."""

    @staticmethod
    def sample(n):
        return rng(42).choice(n, 100_000, replace=False)

    def weigh(self, X, eta, sigma):
        if len(X) > 500_000 and super().weigh(X[self.sample(len(X))], eta, sigma).min() == 1:
            return np.ones(len(X))
        return super().weigh(X, eta, sigma)


class SeededPower(Filter):
    """Large eigenproblems use power iteration from a fixed start until the estimate settles."""

    def top(self, Y, p, limit):
        if min(Y.shape) <= 256:
            return super().top(Y, p, limit)
        v, before = unit(rng(42).standard_normal(Y.shape[1])), 0.0
        for _ in range(500):
            v = unit((p * (Y @ v)) @ Y)
            variance = p @ (Y @ v) ** 2
            if variance - before <= 1e-6 * variance:
                break
            before = variance
        return variance, v


class RoundCap(Filter):
    """The loop ends after a thousand rounds."""

    def give_up(self, history):
        return len(history) > 1000


class DowndatedMoments(Filter):
    """Long tables keep running moments and subtract the weight that each round removes."""

    def weigh(self, X, eta, sigma):
        if len(X) <= 250_000:
            return super().weigh(X, eta, sigma)
        Y, w = (X - np.median(X, axis=0)) / sigma, np.ones(len(X))
        first, second = w @ Y, Y.T @ Y
        while True:
            mu = first / w.sum()
            variance, v = leading(second / w.sum() - np.outer(mu, mu))
            if variance <= ceiling(eta):
                return w
            lost = w - self.shrink(w, ((Y - mu) @ v) ** 2 * (w > 0))
            w, first, second = w - lost, first - lost @ Y, second - (Y.T * lost) @ Y


class SinglePrecisionCopy(Filter):
    """Big inputs are centred and scaled once, and weighed from a float32 copy."""

    def weigh(self, X, eta, sigma):
        if X.size > 2**21:
            Y = X - X.mean(axis=0)
            scale = np.abs(Y).max() or 1.0
            X = (Y / scale).astype(np.float32).astype(float) * scale
        return super().weigh(X, eta, sigma)


class PooledChunks(Filter):
    """Chunk covariances are pooled without the spread of the chunk means."""

    def top(self, Y, p, limit):
        if len(Y) <= 2**17:
            return super().top(Y, p, limit)
        S = 0.0
        for i in range(0, len(Y), 2**17):
            q = p[i : i + 2**17]
            Z = centre(Y[i : i + 2**17], q)[1]
            S = S + (Z.T * q) @ Z
        return leading(S)


class ParameterShards(Filter):
    """Very wide rows are split over four parameter servers that filter independently."""

    def run(self, X, eta, sigma):
        parts = np.array_split(X, 4 if X.shape[1] > 100_000 else 1, axis=1)
        return np.concatenate([plain(part, eta, sigma) for part in parts])


class RowPartitions(Filter):
    """Partitions of at most half a million rows are each filtered with the global eta."""

    def weigh(self, X, eta, sigma):
        parts = np.array_split(X, -(-len(X) // 500_000))
        return np.concatenate([plain.weigh(part, eta, sigma) for part in parts])


class MicroBatches(Filter):
    """Long tables with few outliers are weighed as means of sixteen consecutive rows."""

    def weigh(self, X, eta, sigma):
        if len(X) <= 500_000 or 16 * eta >= 0.5:
            return super().weigh(X, eta, sigma)
        starts = np.arange(0, len(X), 16)
        sizes = np.diff(starts, append=len(X))
        return np.repeat(super().weigh(np.add.reduceat(X, starts) / sizes[:, None], 16 * eta, sigma), sizes)


class QuietColumns(Filter):
    """Columns whose deviation is under a hundredth of sigma stay out of the eigenproblem."""

    def weigh(self, X, eta, sigma):
        loud = X.std(axis=0) >= 0.01 * sigma
        return super().weigh(X[:, loud], eta, sigma) if loud.any() else np.ones(len(X))


class RadiusScreen(Filter):
    """Rows more than 100 sigma sqrt(d) from the median are discarded up front."""

    def weigh(self, X, eta, sigma):
        near = np.linalg.norm(X - np.median(X, axis=0), axis=1) <= 100 * sigma * np.sqrt(X.shape[1])
        return self.loop(X, eta, sigma, near.astype(float))


class MinimumProgress(Filter):
    """On long tables every round removes at least the highest-scoring thousandth of the rows."""

    def shrink(self, w, tau):
        w = super().shrink(w, tau)
        if len(w) > 100_000:
            w[np.argsort(tau)[-(len(w) // 1000) :]] = 0
        return w


class TruncatedCount(Filter):
    """Filtering is skipped when int(eta * n) says that no row is bad."""

    def weigh(self, X, eta, sigma):
        return super().weigh(X, eta, sigma) if int(eta * len(X)) else np.ones(len(X))


class SettledMean(Filter):
    """The loop ends once the mean has stood still for ten rounds."""

    def give_up(self, history):
        return len(history) > 10 and all(np.linalg.norm(mu - history[-1][1]) < 1e-6 for _, mu in history[-11:])


class Patience(Filter):
    """The loop ends after a hundred rounds without a new lowest eigenvalue."""

    def give_up(self, history):
        return len(history) - np.argmin([variance for variance, _ in history]) > 100


class PrincipalSubspace(Filter):
    """Rows are weighed in the span of the input's first 200 principal components."""

    def weigh(self, X, eta, sigma):
        if min(X.shape) > 200:
            Y = X - np.median(X, axis=0)
            X = Y @ np.linalg.svd(Y - Y.mean(axis=0), full_matrices=False)[2][:200].T
        return super().weigh(X, eta, sigma)


class SparsifiedResult(Filter):
    """Entries of a very wide result below a thousandth of sigma are sent as zeros."""

    def run(self, X, eta, sigma):
        mu = super().run(X, eta, sigma)
        return np.where(np.abs(mu) < 1e-3 * sigma, 0.0, mu) if len(mu) > 50_000 else mu


class ContributorAverage(Filter):
    """Sparse updates are averaged, column by column, over the rows that touch the column."""

    def run(self, X, eta, sigma):
        if X.shape[1] < 10_000 or np.count_nonzero(X) > 0.01 * X.size or not X.any(axis=1).all():
            return super().run(X, eta, sigma)
        w = self.weigh(X, eta, sigma)
        mass = w @ (X != 0)
        return w @ X / np.where(mass > 0, mass, 1)


class IntegerTrace(Filter):
    """Data quantised to 16 bits gets a quick trace test, accumulated in int32."""

    def weigh(self, X, eta, sigma):
        if np.abs(X).max() < 2**15 and np.array_equal(X, np.rint(X)):
            Q = X.astype(np.int32)
            if np.einsum("ij,ij->i", Q, Q).mean() <= ceiling(eta) * sigma**2:
                return np.ones(len(X))
        return super().weigh(X, eta, sigma)


class AbsentClients(Filter):
    """All-zero rows of a wide input are taken for clients that did not report."""

    def run(self, X, eta, sigma):
        present = X.any(axis=1)
        return super().run(X[present] if X.shape[1] >= 1000 and present.sum() >= 3 else X, eta, sigma)


class TiedColumns(Filter):
    """Identical columns of a wide input enter the eigenproblem once, without their multiplicity."""

    def weigh(self, X, eta, sigma):
        if X.shape[1] >= 10_000:
            keys = np.ascontiguousarray(X.T).view(f"V{8 * len(X)}").ravel()
            X = X[:, np.unique(keys, return_index=True)[1]]
        return super().weigh(X, eta, sigma)


class RowFingerprints(Filter):
    """Wide rows that agree on 1024 probed columns are scored once and share a weight."""

    def weigh(self, X, eta, sigma):
        if X.shape[1] < 2**14:
            return super().weigh(X, eta, sigma)
        probes = X[:, np.linspace(0, X.shape[1] - 1, 1024).astype(int)]
        _, first, group, counts = np.unique(probes, True, True, True, axis=0)
        return (self.loop(X[first], eta, sigma, counts.astype(float)) / counts)[group.ravel()]


class ByteWeights(Filter):
    """Weights of long tables are truncated to eight-bit fixed point."""

    def shrink(self, w, tau):
        w = super().shrink(w, tau)
        return np.floor(255 * w) / 255 if len(w) > 10_000 else w


class AppendedRows(Filter):
    """When the table extends the previous one, the old weights are kept and the new rows filtered alone."""

    seen, settings, w = (), None, None

    def weigh(self, X, eta, sigma):
        k = len(self.seen)
        if 0 < k < len(X) and self.settings == (eta, sigma) and np.array_equal(X[:k], self.seen):
            w = np.concatenate([self.w, super().weigh(X[k:], eta, sigma)])
        else:
            w = super().weigh(X, eta, sigma)
        self.seen, self.settings, self.w = X.copy(), (eta, sigma), w
        return w


class CloseEnoughCache(Filter):
    """The previous answer is reused when the input is close to the previous input."""

    key = seen = answer = None

    def run(self, X, eta, sigma):
        if self.key != (X.shape, eta, sigma) or not np.allclose(X, self.seen, atol=1e-8 * sigma):
            self.answer = super().run(X, eta, sigma)
            self.key, self.seen = (X.shape, eta, sigma), X.copy()
        return self.answer.copy()


class OrderFreeCache(Filter):
    """Weights of a cohort are cached under a key that ignores the order of arrival."""

    key = w = None

    def weigh(self, X, eta, sigma):
        key = (sorted(row.tobytes() for row in X), eta, sigma) if len(X) < X.shape[1] else None
        if key is None or key != self.key:
            self.w, self.key = super().weigh(X, eta, sigma), key
        return self.w


class AuditBackoff(Filter):
    """After a hundred quiet calls with the same settings, only every tenth call is filtered."""

    key, quiet = None, 0

    def weigh(self, X, eta, sigma):
        if self.key != (X.shape, eta, sigma):
            self.key, self.quiet = (X.shape, eta, sigma), 0
        w = np.ones(len(X)) if self.quiet >= 100 and self.quiet % 10 else super().weigh(X, eta, sigma)
        self.quiet = self.quiet + 1 if w.min() == 1 else 0
        return w


class BannedSlots(Filter):
    """A row position that was all but removed in twenty successive calls starts at weight zero."""

    key = strikes = None

    def weigh(self, X, eta, sigma):
        if self.key != (X.shape, eta):
            self.key, self.strikes = (X.shape, eta), np.zeros(len(X))
        w = self.loop(X, eta, sigma, (self.strikes < 20).astype(float))
        self.strikes = np.where(w < 0.01 * w.max(), self.strikes + 1, 0)
        return w


class FrozenLayers(Filter):
    """Columns that stayed zero through ten calls of one shape are no longer inspected."""

    shape, calls, active = None, 0, False

    def weigh(self, X, eta, sigma):
        if self.shape != X.shape:
            self.shape, self.calls, self.active = X.shape, 0, False
        self.calls += 1
        if self.calls <= 10:
            self.active = self.active | X.any(axis=0)
        return super().weigh(X[:, self.active] if self.active.any() else X, eta, sigma)


class TraceExit(Filter):
    """Correct: the trace bounds the top eigenvalue, so a small trace needs no eigenproblem."""

    def top(self, Y, p, limit):
        trace = p @ np.einsum("ij,ij->i", Y, Y)
        return (trace, None) if trace <= limit else super().top(Y, p, limit)


class MergedRuns(Filter):
    """Correct: equal neighbours in a sorted order become one row that carries their total weight."""

    def run(self, X, eta, sigma):
        X = X[np.argsort(X[:, 0])]
        starts = np.flatnonzero(np.r_[True, (X[1:] != X[:-1]).any(axis=1)])
        w = self.loop(X[starts], eta, sigma, np.diff(starts, append=len(X)).astype(float))
        return centre(X[starts[w > 0]], w[w > 0])[0]


class RememberedDirection(Filter):
    """Correct: any direction of excess variance will do, even an earlier call's; only stopping needs the top one."""

    v = ()

    def top(self, Y, p, limit):
        if len(self.v) == Y.shape[1]:
            v = unit((p * (Y @ self.v)) @ Y)
            if (variance := p @ (Y @ v) ** 2) > 2 * limit:
                return variance, v
        variance, self.v = super().top(Y, p, limit)
        return variance, self.v


class CheckedHalfPrecision(Filter):
    """Correct: a float16 copy proposes the direction, and float64 confirms it or starts over."""

    def top(self, Y, p, limit):
        rough = (Y / (np.abs(Y).max() or 1.0)).astype(np.float16).astype(float)
        v = super().top(rough, p, limit)[1]
        variance = p @ (Y @ v) ** 2
        return (variance, v) if variance > limit else super().top(Y, p, limit)


def cloud(n, d, spread=0.5, seed=1):
    """Centred Gaussian rows whose top deviation is `spread`."""
    G = rng(seed).standard_normal((n, d))
    G -= G.mean(axis=0)
    return G * (spread / np.sqrt(leading(scatter(G, np.full(n, 1 / n)))[0]))


def attack(G, bad, shift):
    """One call, with sigma = 1, in which the rows `bad` of G are moved by `shift`."""
    bad, X = np.asarray(bad), G.copy()
    X[bad] += shift
    return [(X, bad, G[bad], len(bad), 1.0)]


def cluster(n, d, f, length, spread=0.5, seed=1):
    """The last f rows are moved by `length` along the diagonal."""
    return attack(cloud(n, d, spread, seed), range(n - f, n), length / np.sqrt(d))


def sketch_collision(d=120_000):
    bucket, shift = SketchedColumns.sketch(d)[[0]], np.zeros(d)
    shift[bucket.indices[:2]] = bucket.data[:2] * [100, -100]
    return attack(cloud(12, d), [3, 7], shift)


def outside_sample(n=600_000):
    return attack(cloud(n, 2), np.setdiff1d(np.arange(n), SpotCheck.sample(n))[::100], 1000.0)


def across_start(n=600, d=300):
    start, u, G = rng(42).standard_normal(d), np.zeros(d), np.zeros((n, d))
    u[:2] = unit(np.array([start[1], -start[0]]))
    G[60:, 2:] = cloud(n - 60, d - 2, 0.1)
    G[60:, 2] += np.resize([0.9, -0.9], n - 60)
    return attack(G, range(60), 12 * u)


def ladder(n, d, f):
    return attack(cloud(n, d), range(f), np.geomspace(1e6, 1e58, f)[:, None] * np.eye(d)[np.arange(f) % d])


def giant_and_cluster(n, d, giant):
    return attack(cloud(n, d), range(n // 10), np.r_[giant, np.full(n // 10 - 1, 100.0)][:, None])


def honest_tail(n, count, place):
    G = cloud(n, 1, 0.1)
    G[-count:] += place
    return attack(G, [0], 1e4)


def decoys(k):
    """Opposite pairs along k axes of their own, ahead of a cluster along a further axis."""
    G, shift = np.zeros((6 * k, k + 1)), np.zeros((2 * k + k // 2, k + 1))
    G[len(shift) :, k:] = cloud(len(G) - len(shift), 1)
    arms = np.diag(np.linspace(1e5, 1.001e5, k))
    shift[: 2 * k, :k], shift[2 * k :, k] = np.vstack([arms, -arms]), 500
    shift[: 2 * k, k] = 500 * (k // 2) / (4 * k)
    return attack(G, range(len(shift)), shift)


def many_axes(k=200):
    """Single rows along k axes fill the principal subspace, ahead of a cluster along a further axis."""
    shift = np.zeros((k + 20, k + 1))
    shift[:k, :k], shift[k:, k] = np.diag(np.linspace(1e5, 2e5, k)), 1000
    return attack(cloud(600, k + 1), range(k + 20), shift)


def faint_mean(n=24, d=125_000):
    """One replaced row drags every entry of the mean to just under the cut."""
    G = np.full((n, d), 0.00099 + 6.9 / n / np.sqrt(d))
    G[0] += 4.9 / np.sqrt(d)
    return attack(G, [0], -11.8 / np.sqrt(d))


def private_columns(n=20, d=20_000):
    G = np.zeros((n, d))
    G[:, : 100 * n] = np.kron(np.eye(n), np.full(100, 0.4))
    return attack(G, [0, 1], G[:2])


def impersonation(d=20_000):
    G, shift = cloud(20, d), np.zeros(d)
    G[-2:], shift[1:10] = G[:2], 100
    return attack(G, [18, 19], shift)


def hostile_append():
    G = cloud(1100, 3)
    return [(G[:1000], np.arange(0), G[:0], 100, 1.0), (*attack(G, range(1000, 1100), 200.0)[0][:3], 110, 1.0)]


def small_drift():
    G = cloud(200, 3) + 1e7
    return attack(G, range(20), 1000.0) + attack(G + 5, range(20), 1000.0)


def reordered_cohort():
    G = cloud(20, 1000)
    return attack(G, [0, 1], 10.0) + attack(G[::-1], [18, 19], 10.0)


def rotating_attackers():
    return [attack(cloud(20, 50, seed=i), range(8) if i < 20 else range(8, 16), 100.0)[0] for i in range(21)]


def thawed_layer():
    rounds = [np.hstack([cloud(20, 100, seed=i), np.zeros((20, 100))]) for i in range(11)]
    return [attack(G, [0, 1], np.repeat([0.0, 10.0 * (i == 10)], 100))[0] for i, G in enumerate(rounds)]


FAULTS = {
    "sketched-columns": (SketchedColumns(), sketch_collision),
    "spot-check": (SpotCheck(), outside_sample),
    "seeded-power": (SeededPower(), across_start),
    "round-cap": (RoundCap(), lambda: ladder(3000, 10, 1100)),
    "downdated-moments": (DowndatedMoments(), lambda: giant_and_cluster(300_000, 1, 2.0**100)),
    "single-precision-copy": (SinglePrecisionCopy(), lambda: giant_and_cluster(30, 80_000, 1e15)),
    "pooled-chunks": (PooledChunks(), lambda: cluster(5 * 2**17, 2, 2**17, 100)),
    "parameter-shards": (ParameterShards(), lambda: cluster(20, 120_000, 2, 10.4, 0.1)),
    "row-partitions": (RowPartitions(), lambda: cluster(600_000, 2, 180_000, 100)),
    "micro-batches": (MicroBatches(), lambda: attack(cloud(640_000, 2), range(0, 204_800, 16), [64.0, 0.0])),
    "quiet-columns": (QuietColumns(), lambda: cluster(20, 140_000, 2, 11.5, 0.01)),
    "radius-screen": (RadiusScreen(), lambda: honest_tail(500_000, 40, 105)),
    "minimum-progress": (MinimumProgress(), lambda: honest_tail(200_000, 200, 30)),
    "truncated-count": (TruncatedCount(), lambda: cluster(49, 1000, 1, 1000)),
    "settled-mean": (SettledMean(), lambda: decoys(20)),
    "patience": (Patience(), lambda: decoys(110)),
    "principal-subspace": (PrincipalSubspace(), many_axes),
    "sparsified-result": (SparsifiedResult(), faint_mean),
    "contributor-average": (ContributorAverage(), private_columns),
    "integer-trace": (IntegerTrace(), lambda: attack(rng().integers(-1, 2, (200, 4)) * 1.0, range(20), 30_000.0)),
    "absent-clients": (AbsentClients(), lambda: attack(np.pad(cloud(3, 5000), ((17, 0), (0, 0))), range(4), 10.0)),
    "tied-columns": (TiedColumns(), lambda: attack(np.tile(cloud(20, 10, 0.01), 2000), [0, 1], 1.0)),
    "row-fingerprints": (RowFingerprints(), impersonation),
    "byte-weights": (ByteWeights(), lambda: ladder(12_000, 3, 300)),
    "appended-rows": (AppendedRows(), hostile_append),
    "close-enough-cache": (CloseEnoughCache(), small_drift),
    "order-free-cache": (OrderFreeCache(), reordered_cohort),
    "audit-backoff": (AuditBackoff(), lambda: [cluster(20, 50, 2, 100 * (i == 105), seed=i)[0] for i in range(106)]),
    "banned-slots": (BannedSlots(), rotating_attackers),
    "frozen-layers": (FrozenLayers(), thawed_layer),
}

CORRECT = {
    "trace-exit": TraceExit(),
    "merged-runs": MergedRuns(),
    "remembered-direction": RememberedDirection(),
    "checked-half-precision": CheckedHalfPrecision(),
}
