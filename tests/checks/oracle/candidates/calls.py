import sys
import time

import numpy as np
import pytest

from iterfilter_checks import Command
from iterfilter_checks.oracle.candidates.call import Call
from iterfilter_checks.text.shell import joined

POINTS = np.array([[1.0, 2.0], [3.0, 4.0], [5.0, 9.0]])
ARGUMENTS = {"eta": 0.25, "sigma": 2.0, "variance": 4.0, "f": 1, "threshold": 6.0, "seed": 7}
needs_posix = pytest.mark.skipif(sys.platform == "win32", reason="this needs fork or POSIX signals")


def ask(candidate, X=POINTS, *, layout="C", seed=7, seconds=60, arguments=ARGUMENTS, **limits):
    candidate.start()
    wanted = {name: arguments[name] for name in candidate.parameters.passed}
    return candidate.call(Call(X, layout, wanted, seed, seconds, **limits))


def saved(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def python_program(directory, code):
    return Command(joined([sys.executable, str(saved(directory / "a program.py", code))]))


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
