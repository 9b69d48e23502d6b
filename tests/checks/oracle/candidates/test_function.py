"""A Python function in its worker."""

import faulthandler
import os
import random
import re
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from iterfilter_checks.oracle.candidates.call import CandidateError
from iterfilter_checks.oracle.candidates.child import Child
from iterfilter_checks.oracle.candidates.function import PythonCandidate
from tests.checks.oracle.candidates.calls import POINTS, ask, needs_posix, saved


def once(function, *arguments, **options):
    with PythonCandidate(function) as candidate:
        return ask(candidate, *arguments, **options)


def test_arrays_arrive_whole_and_in_the_layout_asked_for():
    def probe(X):
        return {"mean": X[-1], "weights": X[:, 0] * (1 + X.flags.f_contiguous + 2 * X.flags.c_contiguous)}

    with PythonCandidate(probe) as candidate:
        for X in (np.random.default_rng(0).random((300_000, 3)), np.float32(POINTS), POINTS[::-1], POINTS.T):
            for layout, factor in (("strided", 1), ("F", 2), ("C", 3)):
                reply = ask(candidate, X, layout=layout)
                assert np.array_equal(reply.output.mean, X[-1])
                assert np.array_equal(reply.output.weights, X[:, 0] * factor)
                assert not reply.changed_input


def test_nan_in_the_input_is_no_change_but_its_removal_is():
    def cleans_in_place_if_long(X):
        return np.nan_to_num(X, copy=len(X) < 3)[0]

    X = np.array([[1.0], [np.nan], [-np.inf]])
    with PythonCandidate(cleans_in_place_if_long) as candidate:
        assert not ask(candidate, X[:2]).changed_input
        assert ask(candidate, X).changed_input


def invert(X):
    return np.linalg.inv(np.zeros((2, 2)))


def test_an_exception_has_its_types_and_the_users_line():
    with PythonCandidate(lambda X: invert(X)) as candidate:
        reply = ask(candidate)
        assert not candidate.fresh
    assert (reply.failed, reply.cause) == ("returns", "LinAlgError")
    assert reply.exception_types == ("LinAlgError", "ValueError", "Exception", "BaseException")
    assert [frame.function for frame in reply.place] == ["<lambda>", "invert"]
    source = "return np.linalg.inv(np.zeros((2, 2)))"
    assert reply.place[-1] == (__file__, invert.__code__.co_firstlineno + 1, "invert", source)


def holds_the_gil():
    re.match(r"(a+)+b", "a" * 80)


def in_a_thread():
    ThreadPoolExecutor().submit(holds_the_gil).result()


@pytest.mark.parametrize("hang", [holds_the_gil, in_a_thread])
def test_a_hang_shows_its_line_and_its_worker_is_not_used_again(hang):
    with PythonCandidate(lambda X: hang() if len(X) == 1 else [os.getpid(), 0]) as candidate:
        assert candidate.fresh
        first = ask(candidate).output.mean[0]
        assert not candidate.fresh
        reply = ask(candidate, POINTS[:1], seconds=0.5)
        assert (reply.failed, reply.place[-1].source) == ("time-limit", 're.match(r"(a+)+b", "a" * 80)')
        assert candidate.fresh
        assert ask(candidate).output.mean[0] != first


def test_a_hang_is_found_in_a_file_with_any_name(tmp_path):
    file = saved(tmp_path / "é η" / "mine.py", "def σ(X):\n    while True: pass\n")
    assert once(f"{file}:σ", seconds=0.2).place == ((str(file), 2, "σ", "while True: pass"),)


def test_an_interrupted_worker_is_not_used_again(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with PythonCandidate(lambda X: X[0]) as candidate:
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(Child, "receive", interrupt)
            ask(candidate)
        assert candidate.fresh
        assert ask(candidate, POINTS[1:]).output.mean.tolist() == [3, 4]


def test_a_crash_is_named():
    assert once(lambda X: faulthandler._read_null()).message.startswith("crashed: ")


def test_the_cost_is_processor_time():
    def costly(X):
        started = time.process_time()
        while time.process_time() < started + 0.2:
            pass
        time.sleep(0.8)
        return X[0]

    assert 0.15 < once(costly).seconds < 0.9


def hoards(X):
    held = np.ones(5 * 10**7)
    time.sleep(60)
    return held


@pytest.mark.parametrize("greedy", [hoards, lambda X: np.ones((10**9, 10**8))])
def test_too_much_memory_ends_the_worker(greedy):
    with PythonCandidate(greedy) as candidate:
        assert ask(candidate, max_bytes=200e6).failed == "memory"
        assert not candidate.running


@needs_posix
@pytest.mark.parametrize(("leave", "status"), [(lambda: sys.exit(0), 0), (lambda: sys.exit(3), 3), (lambda: 1 / 0, 1)])
def test_a_forked_child_may_exit(leave, status):
    def forks(X):
        child = os.fork()
        return [os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), len(X)] if child else leave()

    with PythonCandidate(forks) as candidate:
        assert [ask(candidate, POINTS[:n]).output.mean.tolist() for n in (1, 2)] == [[status, 1], [status, 2]]


def test_generators_are_seeded_even_if_imported_in_the_call(tmp_path, monkeypatch):
    saved(tmp_path / "torch.py", "seed = -1\ndef manual_seed(value):\n    global seed\n    seed = value\n")
    monkeypatch.syspath_prepend(tmp_path)

    def draws(X):
        import torch

        return [torch.seed, random.random(), np.random.rand()]

    with PythonCandidate(draws) as candidate:
        for seed in (5, 6):
            wanted = [seed, random.Random(seed).random(), np.random.RandomState(seed).rand()]
            assert ask(candidate, np.ones((1, 3)), seed=seed).output.mean.tolist() == wanted


def test_any_letter_may_be_printed():
    with PythonCandidate(lambda X: print("η ≤ ½") or X[0]) as candidate:
        assert not ask(candidate).failed
    assert candidate.chatter.last_lines(1) == "η ≤ ½"


def test_a_windows_path_without_a_function_is_not_taken_for_a_module():
    with pytest.raises(CandidateError, match=r"name a Python function as FILE\.py:NAME"):
        once(r"C:\work\mine.py")
