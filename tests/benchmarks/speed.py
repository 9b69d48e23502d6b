"""Time both methods beside their peers, in one run: `python -m tests.benchmarks.speed --help`.

byzfl's CAF joins in if it is installed (`pip install --no-deps byzfl`, then torch and scipy).
"""

import argparse
import importlib
import importlib.util
import math
import subprocess
import sys
import time
import tracemalloc
import types
from functools import partial

import numpy as np
from scipy.sparse.linalg import LinearOperator, eigsh
from threadpoolctl import threadpool_limits

import iterfilter
from iterfilter import bounds
from iterfilter_checks import Claim, Instance, check_run
from iterfilter_checks.assessment.recorded import recorded_filter

ETA = 0.1
FAR = 1e6  # added to every coordinate, in the rows marked "far"
LARGE_SHAPES = (100_000, 100), (10_000, 1_000), (100, 100_000)
ROWS = [  # n, d, outliers, offset
    *((n, d, outliers, 0) for n, d in LARGE_SHAPES for outliers in ("1 cluster", "5 clusters")),
    (10_000, 10, "3 clusters", 0),
    (1_000_000, 1, "3 clusters", 0),
    (300_000, 5, "3 clusters", FAR),
    (10_000, 1_000, "3 clusters", FAR),
    (30, 1_000_000, "3 clusters", FAR),
    (30_000, 20, "Cauchy", FAR),
    (5_000, 300, "Cauchy", 0),
]


def clusters(count, rng, rows, sigma):
    """Each row moves 20σ along one of a few random directions."""
    directions = rng.standard_normal((count, rows.shape[1]))
    directions *= 20 * sigma / np.linalg.norm(directions, axis=1, keepdims=True)
    return rows + directions[np.arange(len(rows)) % count]


def random_bits(rng, rows, _sigma):
    return np.nan_to_num(rng.integers(2**64, size=rows.shape, dtype=np.uint64).view(np.float64))


HEAVY_TAILS = {
    "Cauchy": lambda rng, rows, sigma: 20 * sigma * rng.standard_cauchy(rows.shape),
    "lognormal": lambda rng, rows, sigma: sigma * rng.lognormal(0, 4, rows.shape),
    "zero-inflated": lambda rng, rows, sigma: sigma * rng.lognormal(3, 3, rows.shape) * (rng.random(rows.shape) < 0.1),
    "random bits": random_bits,
}
OUTLIERS = HEAVY_TAILS | {f"{k} cluster{'s' * (k > 1)}": partial(clusters, k) for k in (1, 3, 5)}


def corrupted(n, d, outliers, offset=0, seed=0):
    """Gaussian points, a tenth of them replaced. Also σ, μ_g and which rows are bad."""
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((n, d))
    sigma, truth, bad = 1.05 * (1 + math.sqrt(d / n)), X.mean(axis=0), rng.choice(n, round(ETA * n), replace=False)
    X[bad] = OUTLIERS[outliers](rng, X[bad], sigma)
    X += offset
    return X, sigma, truth + offset, bad


def transcription(X, eta, sigma):
    """The lecture in direct NumPy; when d > n, with the n × n Gram matrix, as the d × d one would take 80 GB."""
    n, d = X.shape
    w = np.full(n, 1 / n)
    while True:
        mean = w @ X / w.sum()
        D = X - mean
        if n >= d:
            values, vectors = np.linalg.eigh((D.T * w) @ D / w.sum())
            v = vectors[:, -1]
        else:
            Y = D * np.sqrt(w / w.sum())[:, None]
            values, vectors = np.linalg.eigh(Y @ Y.T)
            v = vectors[:, -1] @ Y
        if values[-1] <= 2 * sigma**2 / (1 - 2 * eta):
            return mean
        tau = (D @ v) ** 2
        w = (1 - tau / tau[w > 0].max()) * w


def median_trimming(X, sigma):
    """Along ARPACK's top eigenvector, keep the rows nearest the median whose squared distances sum to at most 2σ²n."""
    n, d = X.shape
    v = np.random.default_rng(0).standard_normal(d)
    while True:
        mean = X.mean(axis=0)
        D = X - mean
        if d > 1:
            covariance = LinearOperator((d, d), lambda q, D=D: (D @ q) @ D, dtype=float)
            v = eigsh(covariance, k=1, tol=1e-3, v0=v)[1][:, 0]
        p = D @ (v / np.linalg.norm(v))
        tau = (p - np.median(p)) ** 2
        order = np.argsort(tau)
        kept = np.searchsorted(np.cumsum(tau[order]), 2 * sigma**2 * n, side="right")
        if kept == len(X):
            return mean
        X = X[order[:kept]]


def byzfl_caf():
    spec = importlib.util.find_spec("byzfl")
    if spec is None:
        return None
    package = sys.modules["byzfl"] = types.ModuleType("byzfl")  # its own __init__ needs torchvision
    package.__path__ = spec.submodule_search_locations
    return importlib.import_module("byzfl.aggregators.aggregators").CAF


def race(runners, clock, seconds=1.0):
    """The median time of each, and all their answers. They take turns, five or more, until one has had its share."""
    times, answers = {name: [] for name in runners}, {name: [] for name in runners}

    def goes_again(name):
        spent = sum(times[name])
        return spent < seconds / 4 or (len(times[name]) < 5 and spent < seconds)

    while waiting := list(filter(goes_again, runners)):
        for name in waiting:
            before = clock()
            answers[name].append(runners[name]())
            times[name].append(clock() - before)
    return {name: float(np.median(taken)) for name, taken in times.items()}, answers


def show(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def peers(args):
    caf = byzfl_caf()
    heading = "fast: steps, time, Gram, error", "best peer / fast", "lecture: the same", "transcription / lecture"
    show("row", "n × d", "outliers", *heading, "trimming: time, error", *["CAF: time, error"] * bool(caf))
    for number in args.rows:
        n, d, outliers, offset = ROWS[number - 1]
        ends = outliers not in HEAVY_TAILS  # on those, CAF ran for minutes and was stopped
        cells = peers_row(*corrupted(n, d, outliers, offset)[:3], caf if ends else None, args.clock)
        show(number, f"{n:,} × {d:,}", outliers + ", far" * bool(offset), *cells)


def peers_row(X, sigma, truth, caf, clock):
    (n, d), E = X.shape, sigma * math.sqrt(bounds.error_bound_squared(ETA))
    ours = {method: partial(iterfilter.robust_mean, X, ETA, sigma, method=method) for method in ("fast", "lecture")}
    others = {"transcription": partial(transcription, X, ETA, sigma), "trimming": partial(median_trimming, X, sigma)}
    others |= {"CAF": partial(caf(round(ETA * n)), X)} if caf else {}
    np.random.seed(0)
    times, answers = race(ours | others | {"gram": lambda: (X.T @ X if n >= d else X @ X.T)[0, 0]}, clock)
    means = answers | {method: [result.mean for result in answers[method]] for method in ours}
    error = {name: max(np.linalg.norm(mean - truth) for mean in means[name]) / E for name in ours | others}
    best = min((times[name] for name in others if error[name] <= 1), default=math.inf)

    def cell(name):
        if name in others:
            return f"{1e3 * times[name]:,.1f} ms, {error[name]:.2f}"
        steps, grams = answers[name][0].iterations, times[name] / times["gram"]
        return f"{steps:,}, {1e3 * times[name]:,.1f} ms, {grams:,.1f}, {error[name]:.2f}"

    ratios = [f"**{ratio:,.2f}×**" for ratio in (best / times["fast"], times["transcription"] / times["lecture"])]
    return cell("fast"), ratios[0], cell("lecture"), ratios[1], *map(cell, list(others)[1:])


def scaling(args):
    sizes = 10_000, 100_000, 1_000_000
    show("outliers", "σ", *(f"{n:,} × 10" for n in sizes), "worst factor for ten times the rows")
    for outliers in HEAVY_TAILS:
        data = {n: corrupted(n, 10, outliers) for n in sizes}
        for known in True, False:
            runners = {
                n: partial(iterfilter.robust_mean, X, ETA, sigma if known else None, method="fast")
                for n, (X, sigma, _, _) in data.items()
            }
            times, answers = race(runners, args.clock, 0.5)
            cells = [f"{1e3 * times[n]:,.1f} ms, {answers[n][0].iterations} steps" for n in sizes]
            worst = max(times[n] / times[n // 10] for n in sizes[1:])
            show(outliers, "known" if known else "unknown", *cells, f"**{worst:.1f}**")


def memory(_args):
    X, sigma, _, _ = corrupted(1_000_000, 100, "5 clusters")
    for method in "lecture", "fast":
        tracemalloc.start()
        iterfilter.robust_mean(X, ETA, sigma, method=method)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(f"{method}, 1,000,000 × 100: peak memory {peak / X.nbytes:.1%} above the input")


def checks(args):
    for n, d in LARGE_SHAPES:
        X, sigma, _, bad = corrupted(n, d, "5 clusters")
        print(f"{n:,} × {d:,}: {checks_row(X, sigma, bad, args.clock)}")


def checks_row(X, sigma, bad, clock):
    output = recorded_filter(X, ETA, sigma)
    runners = {
        "run": lambda: iterfilter.robust_mean(X, ETA, sigma),
        "check": lambda: check_run(Instance(X, bad, sigma=sigma), output, Claim(kind="literal")),
    }
    times, answers = race(runners, clock)
    verdicts = answers["check"][0]
    undecided = {verdict.id for verdict in verdicts if verdict.outcome == "undecided"}
    return (
        f"checking takes {times['check'] / times['run']:.1f} times the run; ok: {verdicts.ok}; undecided: {undecided}"
    )


def importing(_args):
    def importer(name):
        return lambda: subprocess.run([sys.executable, "-c", f"import {name}"], check=True)

    times, _ = race({name: importer(name) for name in ("numpy", "iterfilter")}, time.perf_counter, 4)
    print(f"import iterfilter: {times['iterfilter'] / times['numpy']:.2f} times import numpy")


PARTS = {"peers": peers, "scaling": scaling, "memory": memory, "checks": checks, "import": importing}


def main():
    every_row = range(1, len(ROWS) + 1)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--rows", nargs="+", type=int, choices=every_row, default=every_row, help="of the peers' table")
    parser.add_argument("--threads", type=int, default=1, help="for BLAS")
    parser.add_argument(
        "--cpu",
        dest="clock",
        action="store_const",
        const=time.process_time,
        default=time.perf_counter,
        help="measure CPU time, as on a busy machine",
    )
    args = parser.parse_args()
    with threadpool_limits(args.threads):
        for part in args.parts:
            PARTS[part](args)


if __name__ == "__main__":
    main()
