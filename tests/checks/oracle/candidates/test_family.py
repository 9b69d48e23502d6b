"""A candidate's children count towards its memory, and none outlives it."""

import multiprocessing
import signal
import subprocess
import sys
import time

import numpy as np
import psutil
import pytest

from iterfilter_checks import Command
from iterfilter_checks.oracle.candidates.function import PythonCandidate
from iterfilter_checks.text.shell import joined
from tests.checks.oracle.candidates.calls import ask, needs_posix, saved, wait_for

# One child leaves the session, one is orphaned as well, and one has lost the environment's mark.
BREEDER = """
import os, pathlib, subprocess, sys, time

def breed():
    sleep = [sys.executable, "-c", "import time; time.sleep(200)"]
    launch = f"import subprocess as s; print(s.Popen({sleep!r}, stdout=s.DEVNULL, start_new_session=True).pid)"
    unmarked = {name: value for name, value in os.environ.items() if "ITERFILTER" not in name}
    pids = [
        os.getpid(),
        subprocess.Popen(sleep, start_new_session=True).pid,
        int(subprocess.check_output([sys.executable, "-c", launch])),
        subprocess.Popen(sleep, env=unmarked).pid,
    ]
    note = pathlib.Path(__file__).with_name("note")
    note.write_text(" ".join(map(str, pids)))
    note.rename(note.with_name("pids"))

def hang(X):
    breed()
    time.sleep(200)

def crash(X):
    breed()
    time.sleep(1)
    os._exit(1)

if __name__ == "__main__":
    hang(input())
"""
IN_PYTHON = "from iterfilter_checks import Command, check; check({}, time_limit=100)"
ON_THE_COMMAND_LINE = ["-m", "iterfilter_checks.cli", "check", "mine.py:hang", "--time-limit", "100"]


def living(directory):
    def is_alive(pid):
        try:
            return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return sum(is_alive(int(pid)) for pid in (directory / "pids").read_text(encoding="ascii").split())


def started(arguments, directory):
    saved(directory / "mine.py", BREEDER)
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job would pass it on ignored
    oracle = subprocess.Popen([sys.executable, *arguments], cwd=directory, stderr=subprocess.PIPE)
    signal.signal(signal.SIGINT, inherited)
    wait_for((directory / "pids").exists)
    assert living(directory) == 4
    return oracle


@needs_posix
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_nothing_outlives_an_interrupt(stop, tmp_path):
    oracle = started(ON_THE_COMMAND_LINE, tmp_path)
    oracle.send_signal(stop)
    assert b"Traceback" not in oracle.communicate()[1]
    assert oracle.returncode == 128 + stop
    wait_for(lambda: not living(tmp_path))


@pytest.mark.parametrize(
    "target", ["mine.py:hang", Command(joined([sys.executable, "mine.py"]))], ids=["function", "command"]
)
def test_nothing_outlives_a_kill_of_the_oracle(target, tmp_path):
    oracle = started(["-c", IN_PYTHON.format(repr(target))], tmp_path)
    oracle.kill()
    oracle.communicate()
    wait_for(lambda: not living(tmp_path))


def test_nothing_outlives_a_crash_of_the_worker(tmp_path):
    with PythonCandidate(f"{saved(tmp_path / 'mine.py', BREEDER)}:crash") as candidate:
        assert ask(candidate).message == "exited with status 1"
        wait_for(lambda: not living(tmp_path))


def test_a_childs_memory_counts():
    def delegates(X):
        subprocess.run([sys.executable, "-c", "import time; held = b'x' * 400_000_000; time.sleep(100)"])

    with PythonCandidate(delegates) as candidate:
        assert ask(candidate, max_bytes=300e6).failed == "memory"


@needs_posix
def test_memory_that_forks_share_counts_once():
    def forks(X):
        held = np.ones(10**7)
        with multiprocessing.get_context("fork").Pool(4) as pool:
            pool.map(time.sleep, [0.5] * 4)
        return held[:2]

    with PythonCandidate(forks) as candidate:
        assert ask(candidate, max_bytes=250e6).failed is None
