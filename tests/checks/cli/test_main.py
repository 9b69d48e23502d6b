"""What every command shares: encodings, and the ways to end."""

import os
import subprocess
import sys

import numpy as np

from iterfilter_checks.cli import main, template

ITERFILTER = [sys.executable, "-m", "iterfilter_checks.cli"]


def test_pipes_get_utf_8_whatever_the_locale():
    env = {name: value for name, value in os.environ.items() if name != "PYTHONIOENCODING"}
    env |= {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert "η and σ".encode() in b" ".join(subprocess.check_output([*ITERFILTER, "--help"], env=env).split())
    refused = subprocess.run([*ITERFILTER, "exercise", "η"], env=env | {"LC_ALL": "C.UTF-8"}, capture_output=True)
    assert refused.returncode == 2
    assert "η".encode() in refused.stderr


def test_running_out_of_memory_is_a_clear_error(monkeypatch, capsys):
    monkeypatch.setattr(template, "run", lambda args: np.ones((10**9, 10**8)))
    assert main(["template", "r"]) == 2
    assert capsys.readouterr().err.startswith("iterfilter: ran out of memory: Unable to allocate")


def test_a_closed_pipe_ends_a_command_quietly():
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*ITERFILTER, "template", "r"], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"")
