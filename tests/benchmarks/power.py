"""The oracle's power, beside a plain Hypothesis test: `python -m tests.benchmarks.power [--seeds 10] [--jobs 2]`."""

import argparse
import functools
import inspect
import math
import signal
import statistics
import time
import warnings
from concurrent.futures import ProcessPoolExecutor

import numpy as np
from gmpy2 import mpq
from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from iterfilter_checks import Claim, check
from iterfilter_checks.numerics.interval import to_float
from iterfilter_checks.oracle.campaign import DEFAULT_CALLS
from tests.planted.correct import CORRECT
from tests.planted.faults import FAULTS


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
            output = entry.function(X, **{name: values[name] for name in list(names)[1:]})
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


def on_fault(number, name):
    fault = FAULTS[name]
    by_oracle = caught(fault.function, fault.claim, fault.witness.symptom == "hang", number)
    by_mean = by_oracle
    if fault.depth != "mean":
        by_mean = caught(mean_alone(fault.function), fault.claim | {"kind": "estimator"}, False, number)
    return by_oracle, by_mean, plain_test_fails(fault, number)


def on_correct(number, name):
    started = time.perf_counter()
    report = check(CORRECT[name].function, Claim(**CORRECT[name].claim), seed=number)
    seconds = time.perf_counter() - started
    if not report.ok:
        print(report)
    return report.ok, seconds


def table(pool, job, names, seeds):
    futures = {(name, number): pool.submit(job, number, name) for number in range(seeds) for name in names}
    return {name: [futures[name, number].result() for number in range(seeds)] for name in names}


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("names", nargs="*", help="only these faults and implementations")
    args = parser.parse_args()
    faulty, right = ([name for name in known if name in (args.names or known)] for known in (FAULTS, CORRECT))
    with ProcessPoolExecutor(args.jobs, initializer=warnings.simplefilter, initargs=("ignore",)) as pool:
        faults = table(pool, on_fault, faulty, args.seeds)
        print(f"{'fault':40}{'depth':8}oracle  mean alone  plain  cases until found (median, most)")
        for name, runs in faults.items():
            oracle, mean, plain = (sum(map(bool, column)) for column in zip(*runs, strict=True))
            cases = [run[0] or math.inf for run in runs]
            waits = f"{statistics.median(cases):.0f}, {max(cases)}"
            print(f"{name:40}{FAULTS[name].depth:8}{oracle:6}{mean:12}{plain:7}  {waits}", flush=True)
        for column, label in enumerate(("the oracle", "the oracle, from the mean alone", "plain Hypothesis")):
            found = [[bool(run[column]) for run in runs] for runs in faults.values()]
            print(f"{label}: {sum(map(all, found))} of {len(found)} faults on every seed, ", end="")
            print(f"{sum(map(any, found))} on some; {sum(map(sum, found))} of {len(found) * args.seeds} runs")
        for name, runs in table(pool, on_correct, right, args.seeds).items():
            passed, seconds = zip(*runs, strict=True)
            print(f"{name:40}passed {sum(passed)} of {len(runs)}, in a median of {statistics.median(seconds):.1f} s")


if __name__ == "__main__":
    main()
