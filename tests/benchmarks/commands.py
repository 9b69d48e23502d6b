"""Wall time of each command and public function, on small and large input: `python -m tests.benchmarks.commands`."""

import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import iterfilter
from iterfilter_checks import Instance, audit_mean, check_run
from iterfilter_checks.files.cases import Case

CANDIDATES = """\
import iterfilter
from iterfilter_checks.assessment.recorded import recorded_filter as literal
def right(X, eta, sigma): return iterfilter.robust_mean(X, eta, sigma).mean
def plain(X): return X.mean(axis=0)
def hangs(X, eta, sigma):
    while len(X) % 3 == 0: pass
    return right(X, eta, sigma)
"""
COMMANDS = """\
demo
check mine.py:right
check mine.py:literal --kind literal
check mine.py:plain
check mine.py:hangs
replay {small} mine.py:right
replay {large} mine.py:literal
vectors vectors
estimate small.csv --eta 0.08 --sigma 2
estimate large.csv --eta 0.08 --sigma 2
estimate large.npy --eta 0.08 --sigma 2
estimate large.npy --eta 0.08
audit large.npy --eta 0.08 --sigma 2 --mean mean.npy
explain
explain --adversary ladder --n 2000 --d 20 --html run.html
compare figure.svg
prove
"""


def heavy_tailed(n, d):
    """Unlike the speed benchmark's data: far from the origin, in Fortran order, with outliers at many scales."""
    rng, f = np.random.default_rng(1), n * 8 // 100
    X = np.asfortranarray(500 + rng.standard_t(5, (n, d)))
    X[:f] += rng.standard_normal((4, d))[np.arange(f) % 4] * 10 ** rng.uniform(0, 3, (f, 1))
    return Instance(X, range(f), sigma=2), X


def timed(label, run):
    started = time.perf_counter()
    run()
    print(f"{time.perf_counter() - started:8.3f} s  {label}", flush=True)


def functions(n, d):
    instance, X = heavy_tailed(n, d)
    mean = instance.true_mean
    for name, run in {
        "robust_mean": lambda: iterfilter.robust_mean(X, 0.08, 2),
        "robust_mean, σ unknown": lambda: iterfilter.robust_mean(X, 0.08),
        "steps": lambda: list(iterfilter.steps(X, 0.08, 2)),
        "check_run": lambda: check_run(instance),
        "audit_mean": lambda: audit_mean(X, 0.08, 2, mean),
        **({"robust_mean, 50 digits": lambda: iterfilter.robust_mean(X, 0.08, 2, digits=50)} if n < 1000 else {}),
    }.items():
        timed(f"{name}, {n:,} × {d}", run)


def commands(directory):
    (directory / "mine.py").write_text(CANDIDATES)
    cases = {}
    for name, shape in ("small", (150, 6)), ("large", (60_000, 40)):
        instance, X = heavy_tailed(*shape)
        np.savetxt(directory / f"{name}.csv", X, delimiter=",")
        np.save(directory / f"{name}.npy", X)
        np.save(directory / "mean.npy", instance.true_mean)
        cases[name] = Case(instance).save(directory)
    for line in COMMANDS.splitlines():
        argv = [sys.executable, "-m", "iterfilter_checks.cli", *shlex.split(line.format(**cases))]

        def run(argv=argv):
            done = subprocess.run(argv, cwd=directory, capture_output=True, text=True)
            assert not done.stderr, done.stderr

        timed(line, run)


if __name__ == "__main__":
    functions(150, 6)
    functions(60_000, 40)
    with tempfile.TemporaryDirectory() as scratch:
        commands(Path(scratch))
