"""Wall time of each command and public function, on a small and a large input.

python -m tests.benchmarks.commands [WORD]    # only the rows that contain WORD
"""

import shlex
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

import iterfilter
from iterfilter.sampling import true_mean_guarantee
from iterfilter_checks import Instance, audit_mean, check, check_run, cli
from iterfilter_checks.files import read_table
from iterfilter_checks.files.cases import Case

SHAPES = {"small": (150, 6), "large": (60_000, 40)}
CANDIDATES = """\
import iterfilter
from iterfilter_checks.assessment.recorded import recorded_filter as literal
def right(X, eta, sigma): return iterfilter.robust_mean(X, eta, sigma).mean
def plain(X): return X.mean(axis=0)
def hangs(X, eta, sigma):
    while len(X) % 3 == 0: pass
    return right(X, eta, sigma)
"""
ONCE = """\
demo
check mine.py:right
check mine.py:literal --kind literal
check mine.py:plain
check mine.py:hangs
measure mine.py:right
template octave
vectors vectors
explain
explain --adversary ladder --n 2000 --d 20 --html run.html
exercise
compare figure.svg
prove
prove --coq
"""
AT_EACH_SIZE = """\
replay {size}.json mine.py:right
replay {size}.json mine.py:literal
estimate {size}.csv --eta 0.08 --sigma 2
estimate {size}.npy --eta 0.08 --sigma 2
estimate {size}.npy --eta 0.08 --sigma 2 --method fast --weights weights.csv
estimate {size}.npy --eta 0.08
estimate {size}.npy --eta 0.08 --method fast
audit {size}.npy --eta 0.08 --sigma 2 --mean {size}-mean.npy
"""


def heavy_tailed(n, d):
    """Unlike the speed benchmark's data: far from the origin, in Fortran order, with outliers at many scales."""
    rng, f = np.random.default_rng(1), n * 8 // 100
    X = np.asfortranarray(500 + rng.standard_t(5, (n, d)))
    X[:f] += rng.standard_normal((4, d))[np.arange(f) % 4] * 10 ** rng.uniform(0, 3, (f, 1))
    return Instance(X, range(f), sigma=2), X


def functions(directory, size):
    """Also saves the inputs of this size for the commands."""
    instance, X = heavy_tailed(*SHAPES[size])
    mean = instance.true_mean
    np.savetxt(directory / f"{size}.csv", X, delimiter=",")
    np.save(directory / f"{size}.npy", X)
    np.save(directory / f"{size}-mean.npy", mean)
    Case(instance).save(directory).rename(directory / f"{size}.json")
    calls = {
        "robust_mean": lambda: iterfilter.robust_mean(X, 0.08, 2),
        "robust_mean, fast": lambda: iterfilter.robust_mean(X, 0.08, 2, method="fast"),
        "robust_mean, σ unknown": lambda: iterfilter.robust_mean(X, 0.08),
        "robust_mean, σ unknown, fast": lambda: iterfilter.robust_mean(X, 0.08, method="fast"),
        "steps": lambda: sum(1 for _ in iterfilter.steps(X, 0.08, 2)),
        "true_mean_guarantee": lambda: true_mean_guarantee(1000 * len(X), X.shape[1], 0.08, 2),
        "Instance": lambda: Instance(X, instance.bad).sigma,
        "check_run": lambda: check_run(instance),
        "audit_mean": lambda: audit_mean(X, 0.08, 2, mean),
        "read_table": lambda: read_table(directory / f"{size}.csv"),
    }
    if size == "small":
        calls["robust_mean, 50 digits"] = lambda: iterfilter.robust_mean(X, 0.08, 2, digits=50)
        calls["check"] = lambda: check(iterfilter.robust_mean)
    return {f"{name} ({size})": call for name, call in calls.items()}


def command(directory, line):
    """Status 1 is a fault that was found. Any higher status means that the time is not that of the work."""
    argv = [sys.executable, "-m", "iterfilter_checks.cli", *shlex.split(line)]
    done = subprocess.run(argv, cwd=directory, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode > 1 or "Traceback" in done.stderr:
        print(f"FAILED with status {done.returncode}: {(done.stderr or done.stdout).strip().splitlines()[-1]}")


def main(word=""):
    lines = [*ONCE.splitlines(), *(line for size in SHAPES for line in AT_EACH_SIZE.format(size=size).splitlines())]
    assert {line.split()[0] for line in lines} >= cli.COMMANDS.keys(), "a command is not timed"
    print(*(f"{size}: {n:,} × {d}" for size, (n, d) in SHAPES.items()), sep="; ")
    with tempfile.TemporaryDirectory() as scratch:
        directory = Path(scratch)
        (directory / "mine.py").write_text(CANDIDATES, encoding="utf-8")
        rows = functions(directory, "small") | functions(directory, "large")
        rows |= {f"iterfilter {line}": partial(command, directory, line) for line in lines}
        for label, run in rows.items():
            if word in label:
                started = time.perf_counter()
                run()
                print(f"{time.perf_counter() - started:8.3f} s  {label}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
