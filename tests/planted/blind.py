"""Thirty faulty and four correct spectral filters for the robust mean, with a witness for each fault.

FAULTS maps a name to (function, witness), and CORRECT maps a name to a function. A witness returns a list of calls
(X, bad, removed, f, sigma), to be made in order with eta = f / n. The fault shows on the last one.
"""

import re
import zlib

import numpy as np
from scipy import linalg, sparse, stats


def promise(eta, sigma):
    return sigma * np.sqrt(2 * eta * (3 - 2 * eta)) / (1 - 2 * eta)


def leading(S):
    """Top eigenpair of a symmetric matrix, read from its lower triangle."""
    values, vectors = np.linalg.eigh(S)
    return values[-1], vectors[:, -1]


def centre(X, p):
    """Weighted mean and centred rows, worked out relative to the heaviest row."""
    anchor = X[p.argmax()]
    Y = X - anchor
    shift = p @ Y
    Y -= shift
    return anchor + shift, Y


class Filter:
    """The reference filter."""

    floor = 0.0
    rounds = np.inf

    def __call__(self, X, eta, sigma):
        return self.estimate(np.asarray(X, dtype=float), eta, sigma)

    def estimate(self, X, eta, sigma):
        return self.mean(X, self.weigh(X, np.ones(len(X)), self.limit(eta, sigma)))

    def limit(self, eta, sigma):
        return 2 * sigma**2 / (1 - 2 * eta)

    def mean(self, X, w):
        return centre(X[w > 0], w[w > 0] / w.sum())[0]

    def weigh(self, X, w, C):
        history = []
        while len(history) < self.rounds and self.step(X, w, C, history):
            pass
        return w

    def step(self, X, w, C, history):
        """Lower w in place, or return False if the filter has finished."""
        live = np.flatnonzero(w > self.floor)
        X, p = X.take(live, axis=0), w[live] / w[live].sum()
        Y = centre(X, p)[1]
        lam, v = self.top(Y * np.sqrt(p)[:, None], C)
        history.append(lam)
        if lam <= C or self.settled(Y, p, v, history):
            return False
        tau = self.scores(X, Y, v)
        w[live] *= 1 - tau / tau.max()
        return True

    def top(self, A, C):
        if len(A) >= A.shape[1]:
            return leading(self.scatter(A))
        lam, u = leading(A @ A.T)
        v = u @ A
        return lam, v / (np.linalg.norm(v) or 1.0)

    def scatter(self, A):
        return A.T @ A

    def settled(self, Y, p, v, history):
        return False

    def scores(self, X, Y, v):
        return Y.dot(v) ** 2


def call(G, bad, rows, sigma=1.0):
    """The call in which `rows` replace the originals G[bad]."""
    bad, X = np.asarray(bad, dtype=int), G.copy()
    X[bad] = rows
    return X, bad, G[bad], len(bad), sigma


def cloud(n, d):
    return np.random.default_rng(1).uniform(-0.5, 0.5, (n, d))


def ladder(f):
    return [call(np.zeros((2 * f + f // 8, 1)), range(f), np.geomspace(1e59, 1e-50, f)[:, None], 1e-59)]


def straddle(n, d):
    """An attack that is under the threshold in the first column and in the last, but over it in both together."""
    u, G = np.zeros(d), np.zeros((n, d))
    u[[0, -1]] = np.sqrt(0.5)
    G[: n // 10] = -3.33 * u
    return [call(G, range(n // 10), 7.3 * u)]


class RoundBudget(Filter):
    """A watchdog ends the loop after 4096 rounds."""

    rounds = 4096

    def witness(self):
        return ladder(4300)


class TailRecursion(Filter):
    """The loop is a tail call, as in the functional prototype, so a long run exhausts the stack."""

    def weigh(self, X, w, C):
        return self.weigh(X, w, C) if self.step(X, w, C, []) else w

    def witness(self):
        return ladder(3300)


class EigenvaluePlateau(Filter):
    """Two successive top eigenvalues that agree to seven digits count as convergence."""

    def settled(self, Y, p, v, history):
        return len(history) > 1 and abs(history[-1] - history[-2]) <= 1e-7 * history[-1]

    def witness(self):
        a = 100 * np.sqrt(0.09 * 102 / 2)
        return [call(np.zeros((102, 2)), range(12), [[a, 0], [-a, 0]] + [[0, 100]] * 10)]


class NormalityGate(Filter):
    """A projection that passes the Jarque-Bera test with ease is taken to hold no outliers."""

    def settled(self, Y, p, v, history):
        z = Y @ v / np.sqrt(history[-1])
        return len(z) >= 200 and len(z) / 6 * ((p @ z**3) ** 2 + (p @ z**4 - 3) ** 2 / 4) < 0.2

    def witness(self):
        return [call(cloud(600, 1), range(200), [[1e4], [-9.8e3]] * 100)]


class NoSpikeNoAttack(Filter):
    """A flat spectrum is blamed on an understated sigma, since an attack should show as a spike."""

    def settled(self, Y, p, v, history):
        return 8 <= Y.shape[1] < len(Y) and np.linalg.eigvalsh(Y.T * p @ Y)[0] > 0.98 * history[-1]

    def witness(self):
        B = np.eye(40, 8)
        return [call(np.zeros((40, 8)), range(8), 100 * np.linalg.inv(linalg.sqrtm(np.cov(B.T))).real)]


class MedianAgrees(Filter):
    """The filter is skipped when the plain mean agrees with the coordinate-wise median."""

    def estimate(self, X, eta, sigma):
        mu = self.mean(X, np.ones(len(X)))
        if np.linalg.norm(mu - np.median(X, axis=0)) <= 0.02 * promise(eta, sigma):
            return mu
        return super().estimate(X, eta, sigma)

    def witness(self):
        return [call(np.vstack([np.zeros((8, 31)), linalg.hadamard(32)[:, 1:]]), range(8), 5.0)]


class MedianBallPrefilter(Filter):
    """Originals lie within sigma sqrt(n) of their mean, so rows six times as far from the median are dropped."""

    def estimate(self, X, eta, sigma):
        near = np.linalg.norm(X - np.median(X, axis=0), axis=1) <= 6 * sigma * np.sqrt(len(X))
        return self.mean(X, self.weigh(X, near.astype(float), self.limit(eta, sigma)))

    def witness(self):
        return [call(14 * np.eye(201, 101), range(101, 201), 1e3)]


class FixedStartVector(Filter):
    """Power iteration from one seeded vector accepts any eigenpair with a small residual."""

    def start(self, d):
        return np.random.default_rng(0).standard_normal(d)

    def top(self, A, C):
        v = self.start(A.shape[1])
        for _ in range(8 if len(v) >= 64 else 0):
            v = v / (np.abs(v).max() or 1.0)
            v = v / (np.linalg.norm(v) or 1.0)
            image = A @ v @ A
            lam = v @ image
            if np.abs(image - lam * v).max() < 1e-10 * lam:
                return lam, v
            v = image
        return super().top(A, C)

    def witness(self):
        a, b = np.linalg.qr(np.column_stack([self.start(64), np.ones(64)]))[0].T
        return [call(np.outer([0.9, -0.9] * 50, a), range(10), 30 * b)]


class HashedFeatures(Filter):
    """Very wide rows are weighed through a count sketch with a fixed seed."""

    def table(self, d):
        rng = np.random.default_rng(0)
        return rng.integers(8192, size=d), rng.choice([-1.0, 1.0], d)

    def weigh(self, X, w, C):
        if X.shape[1] > 32768:
            slot, sign = self.table(X.shape[1])
            X = np.array([np.bincount(slot, sign * x, 8192) for x in X - np.median(X, axis=0)])
        return super().weigh(X, w, C)

    def witness(self):
        slot, sign = self.table(40000)
        pair, row = np.flatnonzero(slot == slot[0])[:2], np.zeros(40000)
        row[pair] = sign[pair] * [100, -100]
        return [call(np.zeros((10, 40000)), [0, 1], row)]


class ReseededCoreset(Filter):
    """The scatter of tall data comes from an importance sample whose coin flips are the same every time."""

    def coins(self, n):
        return np.random.default_rng(0).random(n)

    def scatter(self, A):
        if len(A) > 100_000 and A.any():
            energy = np.einsum("ij,ij->i", A, A)
            chance = np.minimum(1, 8192 * A.shape[1] * energy / energy.sum())
            drawn = self.coins(len(A)) < chance
            A = A[drawn] / np.sqrt(chance[drawn])[:, None]
        return A.T @ A

    def witness(self):
        return [call(cloud(120_000, 1), np.argsort(self.coins(120_000))[-12_000:], 12.0)]


class TruncatedStreamingPca(Filter):
    """Large data is streamed through an incremental PCA that keeps 16 components between batches."""

    def scatter(self, A):
        if len(A) < 32768 or A.shape[1] <= 32:
            return A.T @ A
        S = np.zeros((A.shape[1],) * 2)
        for i in range(0, len(A), 1024):
            values, V = np.linalg.eigh(S + A[i : i + 1024].T @ A[i : i + 1024])
            S = V[:, -16:] * values[-16:] @ V[:, -16:].T
        return S

    def witness(self):
        G = np.zeros((65536, 33))
        G[:, :16] = np.kron(3.3 * cloud(32768, 16), [[1], [-1]])
        return [call(G, [i for i in range(32768, 65536) if i % 20 < 2], 14 * np.eye(33)[-1])]


class UnmirroredTiles(Filter):
    """The tiled scatter fills the upper tiles only, and the eigensolver reads the lower triangle."""

    def scatter(self, A):
        d, t = A.shape[1], 1024
        S = np.zeros((d, d))
        for i in range(0, d, t):
            S[i : i + t, i:] = A[:, i : i + t].T @ A[:, i:]
        return S

    def witness(self):
        return straddle(1150, 1030)


class ColumnShards(Filter):
    """Each parameter server filters its own 2**18 columns."""

    def estimate(self, X, eta, sigma):
        shards = [X[:, j : j + 2**18] for j in range(0, X.shape[1], 2**18)]
        return np.concatenate([Filter.estimate(self, shard, eta, sigma) for shard in shards])

    def witness(self):
        return straddle(10, 270_000)


class PooledRowGroups(Filter):
    """Row groups of 2**20 are centred one by one, and the merge omits the scatter between groups."""

    def step(self, X, w, C, history):
        if len(X) > 2**20:
            groups = [(X[i : i + 2**20], w[i : i + 2**20]) for i in range(0, len(X), 2**20)]
            parts = [centre(B, u / u.sum())[1] * np.sqrt(u / w.sum())[:, None] for B, u in groups if u.any()]
            if self.top(np.vstack(parts), C)[0] <= C:
                return False
        return super().step(X, w, C, history)

    def witness(self):
        return [call(cloud(2**20 + 5000, 1), range(2**20, 2**20 + 5000), 500.0)]


class EdgeAggregators(Filter):
    """Many wide rows are filtered in cohorts of at most 128, each assumed to hold its fair share of bad rows."""

    def estimate(self, X, eta, sigma):
        if len(X) <= 128 or X.shape[1] < 8192:
            return super().estimate(X, eta, sigma)
        cohorts = np.array_split(X, -(-len(X) // 128))
        return sum(len(B) / len(X) * Filter.estimate(self, B, eta, sigma) for B in cohorts)

    def witness(self):
        return [call(np.zeros((130, 8192)), range(40), 1.0)]


class SquareGramUnmapped(Filter):
    """The Gram eigenvector is mapped back only if its length is wrong, which misses the square case."""

    def top(self, A, C):
        lam, v = leading(A @ A.T if len(A) <= A.shape[1] else A.T @ A)
        v = v if len(v) == A.shape[1] else v @ A
        return lam, v / (np.linalg.norm(v) or 1.0)

    def witness(self):
        u = np.array([4.0, 4.0] + [-1.0] * 8)
        return [call(np.outer([0.125, -0.125] * 5, u), [0, 1], [64.0, -64.0] + [0.0] * 8)]


class SparseEmptyRows(Filter):
    """The sparse path scores the rows that have stored entries, and leaves empty rows at zero."""

    def scores(self, X, Y, v):
        tau = super().scores(X, Y, v)
        if np.count_nonzero(X) < 0.02 * X.size:
            stored = tau * (np.diff(sparse.csr_matrix(X).indptr) > 0)
            return stored if stored.any() else tau
        return tau

    def witness(self):
        return [call(np.tile(100 * np.eye(80)[3], (30, 1)), range(6), 0.0)]


class IntegerScreenWraps(Filter):
    """Counts that fit in int32 are screened with an exact int64 scatter, which can wrap."""

    def estimate(self, X, eta, sigma):
        n, d = X.shape
        if d <= 64 and np.abs(X).max() < 2**31 and (np.rint(X) == X).all():
            K = X.astype(np.int64)
            total = K.sum(axis=0)
            if leading((n * (K.T @ K) - np.outer(total, total)) / n**2)[0] <= self.limit(eta, sigma):
                return total / n
        return super().estimate(X, eta, sigma)

    def witness(self):
        return [call(np.zeros((80, 1)), range(16), 1e8)]


class LosslessDowncast(Filter):
    """Data that survives a round trip through float32 has its scatter formed in float32."""

    def weigh(self, X, w, C):
        with np.errstate(over="ignore"):
            self.dtype = np.float32 if (X.astype(np.float32) == X).all() else float
        return super().weigh(X, w, C)

    def scatter(self, A):
        A = A.astype(self.dtype, copy=False)
        return (A.T @ A).astype(float)

    def witness(self):
        return [call(cloud(50, 3).astype(np.float32).astype(float), [7], float(np.float32(3e30)))]


class ChecksumDeduplication(Filter):
    """Small batches are compressed by merging rows that have the same CRC-32."""

    def estimate(self, X, eta, sigma):
        if len(X) > 2048:
            return super().estimate(X, eta, sigma)
        _, first, count = np.unique([zlib.crc32(x.tobytes()) for x in X], return_index=True, return_counts=True)
        return self.mean(X[first], self.weigh(X[first], count.astype(float), self.limit(eta, sigma)))

    def witness(self):
        twin = (np.ones(1).view(np.uint64) ^ np.uint64(0x1DB710641 << 24)).view(float)
        return [call(np.ones((20, 1)), [0], twin, 0.01)]


class NodataImputed(Filter):
    """The raster no-data value is imputed from the rest of its column, even where it is a real reading."""

    def estimate(self, X, eta, sigma):
        X, missing = X.copy(), X == -9999
        for j in np.flatnonzero(missing.any(axis=0) & ~missing.all(axis=0)):
            X[missing[:, j], j] = np.median(X[~missing[:, j], j])
        return super().estimate(X, eta, sigma)

    def witness(self):
        return [call(np.full((20, 2), -9999.0), range(3), 5.0)]


class BackOntoSphere(Filter):
    """When every row is a unit embedding, the result is normalised as well."""

    def mean(self, X, w):
        mu = super().mean(X, w)
        if X.shape[1] > 1 and np.allclose(np.linalg.norm(X, axis=1), 1):
            return mu / (np.linalg.norm(mu) or 1.0)
        return mu

    def witness(self):
        return [call(stats.ortho_group.rvs(40, random_state=0), [0], np.eye(40)[0], 0.2)]


class FaintRowsStillCount(Filter):
    """Rows of negligible weight leave the working set but stay in the final average."""

    floor = 1e-40

    def witness(self):
        return [call(cloud(40, 1), range(8), 1e58 * (1 - 1e-12 * np.arange(8))[:, None])]


class EtaOnTheWire(Filter):
    """The job description carries eta with six decimals, so the largest values arrive as one half."""

    def limit(self, eta, sigma):
        return super().limit(float(f"{eta:f}"), sigma)

    def witness(self):
        return [call(cloud(1_050_001, 1), range(525_000), 1e9)]


class EtaCloseToZero(Filter):
    """An eta within 1e-6 of zero is read as having no adversary."""

    def limit(self, eta, sigma):
        return np.inf if np.isclose(eta, 0, atol=1e-6) else super().limit(eta, sigma)

    def witness(self):
        return [call(cloud(1_050_000, 1), [12345], 1e6)]


class ThresholdTable(Filter):
    """Thresholds are cached by sigma and whole percent of eta, and computed from the first exact eta seen."""

    def __init__(self):
        self.table = {}

    def limit(self, eta, sigma):
        return self.table.setdefault((round(100 * eta), sigma), super().limit(eta, sigma))

    def witness(self):
        return [call(cloud(n, 1), range(f), 300.0, 0.55) for n, f in [(80_001, 40_000), (1000, 496)]]


class MomentFingerprint(Filter):
    """A retry is recognised, in any row order, by its column sums and sums of squares."""

    key = answer = None

    def estimate(self, X, eta, sigma):
        Y = X - X.mean(axis=0)
        key = (X.shape, eta, sigma, X.sum(axis=0).tobytes(), (Y * Y).sum(axis=0).tobytes())
        if key != self.key:
            self.key, self.answer = key, super().estimate(X, eta, sigma)
        return self.answer.copy()

    def witness(self):
        return [call(np.zeros((10, 1)), [0, 1], 100.0), call(np.full((10, 1), 40.0), [0, 1], -60.0)]


class CreepingDeadband(Filter):
    """The answer is held while no row has moved much, but the reference moves on with every call."""

    key = last = answer = None

    def estimate(self, X, eta, sigma):
        key = (X.shape, eta, sigma)
        if key != self.key or np.linalg.norm(X - self.last, axis=1).max() > 0.01 * promise(eta, sigma):
            self.answer = super().estimate(X, eta, sigma)
        self.key, self.last = key, X.copy()
        return self.answer.copy()

    def witness(self):
        return [call(cloud(20, 1) + 0.009 * t, [0, 1], 50.0) for t in range(180)]


class StickyWeights(Filter):
    """When few rows have changed, the filter resumes from the last weights, so rows never earn their way back."""

    key = last = w = None

    def weigh(self, X, w, C):
        if (X.shape, C) == self.key and 0 < (self.last != X).any(axis=1).mean() <= 0.1:
            w = self.w
        self.key, self.last, self.w = (X.shape, C), X.copy(), super().weigh(X, w, C)
        return self.w

    def witness(self):
        return [call(np.zeros((61, 2)), [i, i + 1], 100.0) for i in range(0, 60, 2)]


class SkipLotInspection(Filter):
    """After 100 clean batches of one shape in a row, only every fourth batch is inspected."""

    shape, streak = None, 0

    def weigh(self, X, w, C):
        if X.shape != self.shape:
            self.shape, self.streak = X.shape, 0
        if self.streak < 100 or self.streak % 4 == 0:
            w = super().weigh(X, w, C)
        self.streak = self.streak + 1 if w.all() else 0
        return w

    def witness(self):
        return [call(cloud(24, 2) + t, [5], t + (500.0 if t == 101 else 0.0)) for t in range(102)]


class LazyDirection(Filter):
    """Keeps the last direction for as long as its variance is over the threshold, which is all the proof needs."""

    def weigh(self, X, w, C):
        self.v = np.zeros(X.shape[1])
        return super().weigh(X, w, C)

    def top(self, A, C):
        lam = np.sum((A @ self.v) ** 2)
        if lam <= C:
            lam, self.v = super().top(A, C)
        return lam, self.v


class SinglePrecisionScout(Filter):
    """Looks for a direction with three float32 power steps, and stops only on an exact bound or eigenvalue."""

    def top(self, A, C):
        energy = np.einsum("ij,ij->i", A, A)
        if energy.sum() <= C:
            return energy.sum(), None
        B = (A / np.sqrt(energy.max())).astype(np.float32)
        v = B[energy.argmax()]
        for _ in range(3):
            v = B @ v @ B
            v /= np.linalg.norm(v)
        v = v.astype(float)
        v /= np.linalg.norm(v)
        lam = np.sum((A @ v) ** 2)
        return (lam, v) if lam > C else super().top(A, C)


class MergedRuns(Filter):
    """Collapses each run of equal rows into one weighted row, and leaves constant columns out of the search."""

    def estimate(self, X, eta, sigma):
        first = np.flatnonzero(np.r_[True, (X[1:] != X[:-1]).any(axis=1)])
        X, w = X[first], np.diff(first, append=len(X)).astype(float)
        varies = (X[0] != X).any(axis=0)
        return self.mean(X, self.weigh(X[:, varies], w, self.limit(eta, sigma)) if varies.any() else w)


class RowSpaceOnce(Filter):
    """Rotates wide rows into n coordinates once, by a Householder QR about the coordinate-wise median."""

    def weigh(self, X, w, C):
        if X.shape[1] > 2 * len(X):
            X = np.linalg.qr((X - np.median(X, axis=0)).T, mode="r").T
        return super().weigh(X, w, C)


_FILTERS = {re.sub(r"\B(?=[A-Z])", "-", cls.__name__).lower(): cls() for cls in Filter.__subclasses__()}
FAULTS = {name: (f, f.witness) for name, f in _FILTERS.items() if hasattr(f, "witness")}
CORRECT = {name: f for name, f in _FILTERS.items() if name not in FAULTS}
