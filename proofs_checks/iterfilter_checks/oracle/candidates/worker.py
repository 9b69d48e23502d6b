"""The process in which a Python candidate runs. It reads calls on standard input and answers on a private pipe."""

import faulthandler
import os
import pickle
import random
import signal
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from iterfilter.arithmetic import Array
from iterfilter_checks.model.output import Malformed, Output, part_of
from iterfilter_checks.oracle.candidates.call import Call, CandidateError, Reply, pack, unpack
from iterfilter_checks.oracle.candidates.loading import Parameters, load

_ORPHAN_SECONDS = 5  # past the limit, the parent would have killed us; if it has not, it is gone


class OutOfTime(BaseException):
    """Raised inside the candidate, which is much cheaper than starting a new worker."""


class Alarm:
    def __init__(self, seconds: float) -> None:
        self.seconds, self.armed, self.rang = seconds, False, False

    def __enter__(self) -> None:
        faulthandler.dump_traceback_later(self.seconds + _ORPHAN_SECONDS, exit=True, file=2)  # needs no GIL
        signal.signal(signal.SIGALRM, self._ring)
        self.armed = True
        signal.setitimer(signal.ITIMER_REAL, self.seconds)

    def __exit__(self, *_: object) -> None:
        self.armed = False
        signal.setitimer(signal.ITIMER_REAL, 0)
        faulthandler.cancel_dump_traceback_later()

    def _ring(self, *_: object) -> None:
        if self.armed:
            self.rang = True
            raise OutOfTime


def laid_out(X: Array, layout: str) -> Array:
    if layout == "strided":
        return np.repeat(np.repeat(X, 2, axis=0), 2, axis=1)[::2, ::2]
    return np.array(X, order="F" if layout == "F" else "C")


def answer(function: Callable[..., Any], parameters: Parameters, call: Call) -> Reply:
    random.seed(call.seed)
    np.random.seed(call.seed)
    if torch := sys.modules.get("torch"):
        torch.manual_seed(call.seed)
    X, keywords = laid_out(call.X, call.layout), dict(call.arguments)
    positional = [keywords.pop(name) for name in parameters.positional if name in keywords]
    alarm, wrapped = Alarm(call.seconds), False
    try:
        with alarm:
            returned = function(X, *positional, **keywords)
            wrapped = part_of(returned, "mean") is not None
            output = Output.read(returned, *call.X.shape)
        reply = Reply(output, changed_input=not np.array_equal(X, call.X), wrapped=wrapped)
    except Malformed as fault:
        reply = Reply(fault.salvaged, failed=fault.check, message=str(fault), wrapped=wrapped)
    except BaseException as error:  # an exit or a Rust panic is no Exception
        reply = Reply(failed="returns", message=f"raised {describe(error)}", cause=type(error).__name__)
    return Reply(failed="time-limit") if alarm.rang else reply


def describe(error: BaseException) -> str:
    """The exception, and the last line outside this package and the installed libraries that it passed."""
    ours = str(Path(__file__).parents[2])
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not frame.filename.startswith(("<frozen", ours, os.path.dirname(os.__file__)))
    ]
    frames = [frame for frame in frames if "site-packages" not in frame.filename] or frames
    place = ""
    if frames:  # a function that came by value has no file
        file = "" if frames[-1].filename.startswith("<") else f"{Path(frames[-1].filename).name}, "
        place = f" ({file}line {frames[-1].lineno}, in {frames[-1].name})"
    return f"{type(error).__name__}: {' '.join(str(error).split()):.200}{place}"


def main() -> None:
    # The candidate gets an empty standard input, and its subprocesses do not inherit the answers' pipe.
    calls, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(int(sys.argv.pop()), "wb")
    os.set_inheritable(answers.fileno(), False)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def send(message: object) -> None:
        answers.write(pack(message) + b"\n")
        answers.flush()

    name, source, sys.path[:], seconds = unpack(calls.readline())
    try:
        with Alarm(seconds):
            function = load(source) if isinstance(source, str) else pickle.loads(source)
        parameters = Parameters.of(function, name)
    except CandidateError as error:
        return send(str(error))
    except BaseException as error:
        return send(f"cannot load {name}: {describe(error)}")
    send(parameters)
    for line in calls:
        send(answer(function, parameters, unpack(line)))
    return None


if __name__ == "__main__":
    main()
