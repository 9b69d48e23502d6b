"""Whatever a candidate does, it is named, and the run goes on."""

import functools
import os
import subprocess
import sys
import threading
import time

import gmpy2
import numpy as np
import pytest

from iterfilter import robust_mean
from iterfilter_checks import Claim, Outcome, check
from iterfilter_checks.adversaries.recipe import Recipe
from iterfilter_checks.oracle.candidates.call import CandidateError
from iterfilter_checks.oracle.trials import caller
from iterfilter_checks.oracle.trials.examiner import Examiner, candidate_for

QUICK = {"claim": Claim(max_n=40, max_d=4), "calls": 150}
UNPICKLABLE = threading.Lock()


@pytest.fixture(autouse=True)
def short_warm_up(monkeypatch):
    monkeypatch.setattr(caller, "WARM_UP_SECONDS", 1.5)


def misbehaving(act):
    """Right, but for a few sizes of input."""

    def candidate(X, eta, sigma):
        return act(X) if 3 <= len(X) <= 6 else robust_mean(X, eta, sigma).mean

    return candidate


class PanicException(BaseException):
    pass


def panic(X):
    raise PanicException("index out of bounds")


def spin(X):
    while True:
        pass


def overwrite(X):
    mean = np.median(X, axis=0)
    X[0] += abs(X[0]) + 1
    return mean


@pytest.mark.parametrize(
    ("act", "id", "words"),
    [
        (lambda X: 1 / 0, "returns", "ZeroDivisionError: division by zero (test_isolation.py, line"),
        (panic, "returns", "PanicException: index out of bounds"),
        (lambda X: sys.exit(3), "returns", "SystemExit: 3"),
        (lambda X: os._exit(4), "returns", "exited with status 4"),
        (lambda X: input(), "returns", "EOFError"),
        (lambda X: None, "returns", "returned None"),
        (lambda X: X[0] * np.nan, "finite", "nan"),
        (lambda X: X, "shape", "has shape ("),
        (lambda X: {"weights": np.ones(len(X))}, "shape", "no mean"),
        (overwrite, "input-unchanged", "modified"),
        (spin, "time-limit", "no answer within"),
    ],
)
def test_misbehaviour_is_named_and_the_run_goes_on(act, id, words):
    report = check(misbehaving(act), Claim(max_n=40, max_d=4), calls=60, time_limit=0.25)
    (finding,) = [finding for finding in report.findings if finding.id == id]
    assert words in finding.verdict.detail
    assert finding.case.instance.n <= 6
    assert report.checks["theorem"].counts[Outcome.HOLDS] > 20
    assert report.exit_status == 1
    assert report.calls <= 60


def test_a_hang_shows_its_line_and_hides_no_other_fault():
    def two_faults(X, eta, sigma):
        while X.shape[1] == 1 and abs(X).max() > 1e6 * sigma:
            pass
        return X.mean(axis=0) if len(X) > 30 else robust_mean(X, eta, sigma).mean

    report = check(two_faults, Claim(max_n=40, max_d=4, max_magnitude=1e30), calls=200, time_limit=0.25)
    assert {finding.id for finding in report.findings} == {"time-limit", "theorem"}
    assert "in two_faults: " in str(report)


@pytest.mark.parametrize("first_use", [lambda X: True, lambda X: X.shape[1] == 3], ids=["at once", "later"])
def test_a_warm_up_is_no_hang(first_use):
    compiled = []

    def compiles(X, eta, sigma):
        if first_use(X) and not compiled:
            time.sleep(0.8)
            compiled.append(True)
        return robust_mean(X, eta, sigma).mean

    report = check(compiles, time_limit=0.1, **QUICK)
    assert report.ok, report
    assert report.checks["time-limit"].counts[Outcome.UNDECIDED] == 0


def test_the_callers_settings_raise_no_alarm():
    with np.errstate(all="raise"), gmpy2.context(precision=24):
        assert check(robust_mean, Claim(kind="filter", max_n=40, max_d=4), calls=100).ok


def test_chatter_is_ignored_and_named(capfd):
    def chatty(X, eta, sigma):
        print("x" * 100_000, end="")
        os.write(1, b"\x1b[2J from C\n")
        return robust_mean(X, eta, sigma).mean

    report = check(chatty, **QUICK)
    assert report.ok
    assert "chatter" in str(report)
    assert "\x1b" not in str(report)
    assert capfd.readouterr().out == ""


def test_one_slow_call_raises_no_alarm(tmp_path):
    def stalls_once(X, eta, sigma):
        if not (tmp_path / "stalled").exists():
            (tmp_path / "stalled").touch()
            time.sleep(60)
        return robust_mean(X, eta, sigma).mean

    report = check(stalls_once, time_limit=0.5, **QUICK)
    assert report.ok
    assert report.calls == report.cases + 1


def test_a_candidate_that_is_merely_slow_on_large_input_does_not_hang():
    def slow(X, eta, sigma):
        time.sleep((X.size / 3_000) ** 2)
        return robust_mean(X, eta, sigma).mean

    report = check(slow, Claim(max_d=1), calls=150, time_limit=1.5)
    assert report.ok
    assert "too slow to judge" in str(report)


@pytest.mark.parametrize(("f", "bad"), [(3_000, None), (14_999, None), (14_999, 3)])
def test_work_so_steep_that_only_a_hundredth_is_answered_is_no_hang(f, bad):
    def steep(X, eta, sigma):
        time.sleep((len(X) / 400) ** 2)
        return X.mean(axis=0)

    with candidate_for(steep) as running:
        asker = Examiner(running, Claim(), time_limit=1).caller
        assert asker.ask(Recipe(9, 1, 1).build(), 0).output
        assert asker.ask(Recipe(30_000, 1, f, most_bad=bad).build(), 0) is None
    assert (asker.too_large, asker.hang_confirmed) == ([(30_000, 1)], False)


def test_a_hang_on_large_input_is_not_taken_for_slowness():
    def cliff(X, eta, sigma):
        time.sleep(60 if X.size > 2_500 else 0.005 * (X.size > 600))
        return robust_mean(X, eta, sigma).mean

    report = check(cliff, Claim(max_d=1), calls=150, time_limit=0.8, fail_fast=True)
    assert [finding.id for finding in report.findings] == ["time-limit"]


def uses_a_lock(X, eta, sigma):
    with UNPICKLABLE:
        return robust_mean(X, eta, sigma)


class Estimator:
    def __call__(self, X, /, eta, *, variance, verbose=False, **others):
        assert not others
        return {"mean": robust_mean(X, eta, variance**0.5).mean.tolist()}


@pytest.mark.parametrize(
    "candidate",
    [
        lambda X, f, sigma, /: robust_mean(X, f / len(X), sigma).mean,
        lambda X, sigma, threshold: robust_mean(X, 0.4999, sigma, threshold).mean,
        functools.partial(robust_mean, digits=None),
        Estimator(),
        uses_a_lock,
        "iterfilter:robust_mean",
    ],
)
def test_any_callable_works(candidate):
    assert check(candidate, **QUICK).ok


def test_a_function_from_a_notebook_works():
    code = (
        "import iterfilter, iterfilter_checks\n"
        "k = 1\n"
        "def f(X, eta): return k * iterfilter.robust_mean(X, eta).mean\n"
        "print(iterfilter_checks.check(f, calls=20).ok)"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "True\n"


def test_an_unknown_parameter_gets_an_adapter():
    def mine(X, eps, sigma): ...

    with pytest.raises(
        CandidateError, match=r"def adapter\(X, eta, sigma\):\n +return mine\(X, eps=eta, sigma=sigma\)"
    ):
        check(mine)
