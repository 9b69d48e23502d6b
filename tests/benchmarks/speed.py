"""Time the reference beside its peers, in one run: `python -m tests.benchmarks.speed [peers|memory|checks|import]`.

byzfl's CAF joins in if it is installed (`pip install --no-deps byzfl`, then torch and scipy).
"""

import importlib
import importlib.util
import math
import os
import subprocess
import sys
import time
import tracemalloc
import types

import numpy as np
from threadpoolctl import threadpool_limits

import iterfilter
from iterfilter import bounds
from iterfilter_checks import Claim, Instance, check_run
from iterfilter_checks.assessment.recorded import recorded_filter

ETA = 0.1
SHAPES = (100_000, 100), (10_000, 1_000), (100, 100_000), (100, 10)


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


def byzfl_caf():
    spec = importlib.util.find_spec("byzfl")
    if spec is None:
        return None
    package = sys.modules["byzfl"] = types.ModuleType("byzfl")  # its own __init__ needs torchvision
    package.__path__ = spec.submodule_search_locations
    return importlib.import_module("byzfl.aggregators.aggregators").CAF


def corrupted(n, d, clusters, seed=0):
    """Gaussian points, a tenth of them moved 20σ along one of a few random directions. Also σ and μ_g."""
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((n, d))
    sigma, truth, f = 1.05 * (1 + math.sqrt(d / n)), X.mean(axis=0), round(ETA * n)
    for k in range(clusters):
        direction = rng.standard_normal(d)
        X[k:f:clusters] += 20 * sigma * direction / np.linalg.norm(direction)
    return X, sigma, truth


def race(runners, seconds=2.0):
    """The median time of each, taken in turns so that all meet the same machine, and all their answers."""
    times, answers = {name: [] for name in runners}, {name: [] for name in runners}
    started = time.perf_counter()
    while len(times[next(iter(runners))]) < 5 or time.perf_counter() - started < seconds:
        for name, run in runners.items():
            before = time.perf_counter()
            answers[name].append(run())
            times[name].append(time.perf_counter() - before)
    return {name: float(np.median(taken)) for name, taken in times.items()}, answers


def peers():
    caf = byzfl_caf()
    print("| n × d | clusters | threads | steps | time | Gram products | error/E |", end="")
    print(" transcription: time ratio, Gram products, error/E | CAF: the same, with its worst error |")
    for n, d in SHAPES:
        for clusters in 1, 5:
            for threads in 1, os.cpu_count():
                with threadpool_limits(threads):
                    print(peers_row(*corrupted(n, d, clusters), clusters, threads, caf), flush=True)


def peers_row(X, sigma, truth, clusters, threads, caf):
    (n, d), E = X.shape, sigma * math.sqrt(bounds.error_bound_squared(ETA))
    runners = {
        "ours": lambda: iterfilter.robust_mean(X, ETA, sigma).mean,
        "transcription": lambda: transcription(X, ETA, sigma),
        **({"CAF": lambda: caf(round(ETA * n))(X)} if caf else {}),
        "gram": lambda: (X.T @ X if n >= d else X @ X.T)[0, 0],
    }
    np.random.seed(0)
    times, answers = race(runners)
    gram = times.pop("gram")
    error = {name: max(np.linalg.norm(mean - truth) for mean in answers[name]) / E for name in times}
    ours = times.pop("ours")
    cells = [f"{n:,} × {d:,}", clusters, threads, iterfilter.robust_mean(X, ETA, sigma).iterations]
    cells += [f"{1e3 * ours:.3g} ms", f"{ours / gram:.3g}", f"{error['ours']:.2f}"]
    cells += [f"**{t / ours:.2f}×**, {t / gram:.3g}, {error[name]:.2f}" for name, t in times.items()]
    return f"| {' | '.join(map(str, cells))} |"


def memory():
    for n in 10_000, 100_000, 1_000_000:
        X, sigma, _ = corrupted(n, 100, 5)
        times, answers = race({"ours": lambda X=X, sigma=sigma: iterfilter.robust_mean(X, ETA, sigma).iterations}, 0)
        tracemalloc.start()
        iterfilter.robust_mean(X, ETA, sigma)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        iterate = times["ours"] / (answers["ours"][0] + 1)
        print(f"{n:,} × 100: {1e9 * iterate / n:.0f} ns a point an iterate; peak {peak / X.nbytes:.1%} above the input")


def checks():
    for n, d in SHAPES[:3]:
        for clusters in 1, 5:
            print(f"{n:,} × {d:,}, {clusters}: {checks_row(*corrupted(n, d, clusters)[:2])}")


def checks_row(X, sigma):
    output, bad = recorded_filter(X, ETA, sigma), range(round(ETA * len(X)))
    times, answers = race(
        {
            "run": lambda: iterfilter.robust_mean(X, ETA, sigma),
            "check": lambda: check_run(Instance(X, bad, sigma=sigma), output, Claim(kind="literal")),
        }
    )
    verdicts = answers["check"][0]
    undecided = {verdict.id for verdict in verdicts if verdict.outcome == "undecided"}
    return f"{times['check'] / times['run']:.1f} times the run; ok: {verdicts.ok}; undecided: {undecided}"


def importing():
    def importer(name):
        return lambda: subprocess.run([sys.executable, "-c", f"import {name}"], check=True)

    times, _ = race({name: importer(name) for name in ("numpy", "iterfilter")}, 5)
    print(f"import iterfilter: {times['iterfilter'] / times['numpy']:.2f} times import numpy")


if __name__ == "__main__":
    parts = {"peers": peers, "memory": memory, "checks": checks, "import": importing}
    for part in sys.argv[1:] or parts:
        parts[part]()
