"""Functions reach the worker, and its pools, from wherever they were written."""

import functools
import multiprocessing
import pickle
import subprocess
import sys

import cloudpickle
import pytest

from iterfilter_checks.oracle.candidates.function import PythonCandidate
from tests.checks.oracle.candidates.calls import ask, saved

METHODS = [method for method in multiprocessing.get_all_start_methods() if method != "forkserver"]
POOLED = """
import functools, multiprocessing, threading
import numpy as np

@functools.lru_cache
def factorial(k):
    return k * factorial(k - 1) if k else 1

def share(X):
    global SHARED
    SHARED = X

class Column:
    def total(self, j):
        return SHARED[:, j].sum() * factorial(3)

def pooled(X, method):
    with multiprocessing.get_context(method).Pool(1, share, [X]) as pool:
        return np.add(pool.map(Column().total, range(2)), pool.map(factorial, [1, 2]))

def verify(function, methods):
    from iterfilter_checks.oracle.candidates.call import Call
    from iterfilter_checks.oracle.candidates.function import PythonCandidate

    with PythonCandidate(lambda X: function(X, methods[len(X) - 1])) as candidate:
        for n in range(1, len(methods) + 1):
            reply = candidate.call(Call(np.ones((n, 2)), "C", {}, 0, 60))
            assert reply.output, reply
            assert reply.output.mean.tolist() == [6 * n + 1, 6 * n + 2]
"""
LOCKED = """
LOCK = threading.Lock()

def locked(X, method):
    with LOCK:
        return pooled(X, method)
"""
UNSENDABLE = """
LOCAL = threading.local()

def unsendable(X, method):
    LOCAL.used = True
    return pooled(X, method)
"""


def python(*arguments, cwd):
    done = subprocess.run([sys.executable, *arguments], cwd=cwd, capture_output=True, timeout=200)
    assert done.returncode == 0, (done.stdout + done.stderr).decode(errors="replace")


def test_pools_work_in_a_test_module_that_no_other_process_can_import(tmp_path):
    tests = f"def test_it():\n    verify(pooled, {METHODS})\n    verify(locked, {METHODS})\n"
    saved(tmp_path / "test" / "test_mine.py", POOLED + LOCKED + tests)  # Python has its own package `test`
    python("-m", "pytest", "--import-mode=importlib", "test", cwd=tmp_path)


def test_pools_work_in_a_script(tmp_path):
    main = f"if __name__ == '__main__':\n    verify(pooled, {METHODS})\n    verify(unsendable, {METHODS})\n"
    python(saved(tmp_path / "script.py", POOLED + UNSENDABLE + main), cwd=tmp_path)


@pytest.mark.skipif("fork" not in METHODS, reason="without fork, no pool can run a notebook's functions")
def test_pools_work_in_a_notebook(tmp_path):
    python("-c", POOLED + LOCKED + "verify(locked, ['fork'])", cwd=tmp_path)


def test_pools_work_in_a_named_file(tmp_path):
    file = saved(tmp_path / "mine.py", POOLED + f"def mine(X):\n    return sum(pooled(X, m) for m in {METHODS})\n")
    with PythonCandidate(f"{file}:mine") as candidate:
        assert ask(candidate).output.mean.tolist() == [55 * len(METHODS), 92 * len(METHODS)]


@functools.cache
def doubled(k):
    return 2 * k


def test_a_cached_helper_can_be_pickled_again_as_joblib_does():
    with PythonCandidate(lambda X: pickle.loads(cloudpickle.dumps(lambda: [doubled(1), 0]))()) as candidate:
        assert ask(candidate).output.mean.tolist() == [2, 0]


SETTINGS = {"factor": 1}


def scaled(X):
    return X[0] * SETTINGS["factor"]


def test_the_worker_sees_what_was_changed_since_import(monkeypatch):
    monkeypatch.setitem(SETTINGS, "factor", 10)
    with PythonCandidate(scaled) as candidate:
        assert ask(candidate).output.mean.tolist() == [10, 20]
