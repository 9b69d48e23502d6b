"""The oracle's power, beside a plain Hypothesis test.

python -m tests.benchmarks.power [--seeds 0 1 2] [--parts blind planted correct] [--jobs 2] [NAME ...]
"""

import argparse
import copy
import functools
import inspect
import math
import signal
import statistics
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple

import numpy as np
from gmpy2 import mpq
from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from iterfilter_checks import Claim, check
from iterfilter_checks.numerics.interval import to_float
from iterfilter_checks.oracle.search.search import DEFAULT_CALLS
from tests.planted import blind, correct, faults


class Entry(NamedTuple):
    function: Callable
    claim: dict
    depth: str = "mean"


BLIND_CLAIM = {"max_magnitude": 1e60}
PARTS = {
    "blind": {name: Entry(function, BLIND_CLAIM) for name, (function, _) in blind.FAULTS.items()},
    "planted": {name: Entry(fault.function, fault.claim, fault.depth) for name, fault in faults.FAULTS.items()},
    "correct": {name: Entry(right.function, right.claim) for name, right in correct.CORRECT.items()}
    | {name: Entry(function, BLIND_CLAIM) for name, function in blind.CORRECT.items()},
}


@st.composite
def plain_case(draw):
    n, d = draw(st.integers(1, 40)), draw(st.integers(1, 5))
    originals = draw(arrays(np.float64, (n, d), elements=st.floats(-100, 100)))
    bad = draw(arrays(np.float64, (draw(st.integers(0, (n - 1) // 2)), d), elements=st.floats(-1e6, 1e6)))
    return originals, bad


@functools.cache
def plain_cases(number):
    """What a plain Hypothesis test would try. Up to its first failure that does not depend on the candidate."""
    drawn = []

    @seed(number)
    @settings(max_examples=DEFAULT_CALLS, database=None, deadline=None, suppress_health_check=list(HealthCheck))
    @given(plain_case())
    def record(case):
        drawn.append(case)

    record()
    return drawn


def plain_test_fails(entry, number):
    """Whether the function raises, hangs for a second, or returns a mean beyond its bound."""
    names = inspect.signature(entry.function).parameters
    claim = Claim(**({} if {"sigma", "variance"} & set(names) else {"sigma": "unknown"}) | entry.claim)
    function = copy.deepcopy(entry.function)  # it may keep state
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    for originals, bad in plain_cases(number):
        n, f = len(originals), len(bad)
        if f / n > claim.max_eta:
            continue
        sigma = 1.001 * np.linalg.norm(originals - originals.mean(axis=0), 2) / math.sqrt(n) + 1e-3
        values = {
            "eta": f / n,
            "f": f,
            "sigma": sigma,
            "variance": sigma**2,
            "threshold": 2 * n / (n - 2 * f),
            "seed": 0,
        }
        X = np.vstack([bad, originals[f:]]).astype(claim.dtype)
        signal.alarm(1)
        try:
            output = function(X, **{name: values[name] for name in list(names)[1:]})
            error = np.linalg.norm((output["mean"] if isinstance(output, dict) else output) - originals.mean(axis=0))
        except BaseException:
            return True
        finally:
            signal.alarm(0)
        if not error <= sigma * math.sqrt(to_float(claim.bound_squared(mpq(f, n)))) + 1e-3:
            return True
    return False


def mean_alone(function):
    @functools.wraps(function)
    def stripped(*arguments, **keywords):
        return function(*arguments, **keywords)["mean"]

    return stripped


def caught(function, claim, hangs, number):
    """The number of cases up to the first finding, or None. A time-out counts only for a fault that is a hang."""
    report = check(function, Claim(**claim), seed=number, fail_fast=True)
    return report.cases if any(hangs or finding.id != "time-limit" for finding in report.findings) else None


def on_fault(part, number, name):
    fault = PARTS[part][name]
    hangs = part == "planted" and faults.FAULTS[name].witness.symptom == "hang"
    by_mean = by_oracle = caught(fault.function, fault.claim, hangs, number)
    if fault.depth != "mean":
        by_mean = caught(mean_alone(fault.function), fault.claim | {"kind": "estimator"}, False, number)
    return by_oracle, by_mean, plain_test_fails(fault, number)


def on_correct(part, number, name):
    started = time.perf_counter()
    report = check(PARTS[part][name].function, Claim(**PARTS[part][name].claim), seed=number)
    if not report.ok:
        print(report, flush=True)
    return report.ok, time.perf_counter() - started


def show_faults(table):
    print(f"{'fault':44}oracle  mean alone  plain  cases until found")
    for name, runs in table.items():
        oracle, mean, plain = (sum(map(bool, column)) for column in zip(*runs, strict=True))
        print(f"{name:44}{oracle:6}{mean:12}{plain:7}  {[run[0] for run in runs]}")
    for column, label in enumerate(("the oracle", "the oracle, from the mean alone", "plain Hypothesis")):
        found = np.array([[bool(run[column]) for run in runs] for runs in table.values()])
        print(f"{label}: of {len(found)} faults, {found.all(1).sum()} on every seed and {found.any(1).sum()} on some")
        print(f"  by seed: {found.sum(0).tolist()}", flush=True)


def show_correct(table):
    for name, runs in table.items():
        passed, seconds = zip(*runs, strict=True)
        print(f"{name:44}passed {sum(passed)} of {len(runs)}, in a median of {statistics.median(seconds):.1f} s")


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--seeds", type=int, nargs="+", default=range(10))
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("names", nargs="*", help="only these faults and implementations")
    args = parser.parse_args()
    with ProcessPoolExecutor(args.jobs, initializer=warnings.simplefilter, initargs=("ignore",)) as pool:
        for part in args.parts:
            job, show = (on_correct, show_correct) if part == "correct" else (on_fault, show_faults)
            names = [name for name in PARTS[part] if name in (args.names or PARTS[part])]
            futures = {name: [pool.submit(job, part, number, name) for number in args.seeds] for name in names}
            if futures:
                show({name: [future.result() for future in runs] for name, runs in futures.items()})


if __name__ == "__main__":
    main()
