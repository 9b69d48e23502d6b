"""The process in which a user's Python runs. It opens one parcel, and then does tasks on what was in it."""

import faulthandler
import os
import pickle
import sys
import time
import traceback
from collections.abc import Callable
from typing import IO, Any, NamedTuple

from iterfilter_checks.oracle.candidates import wire
from iterfilter_checks.oracle.candidates.places import Frame

_PID = os.getpid()


class Task(NamedTuple):
    """The worker calls `function(contents, *arguments)`."""

    function: Callable[..., object]
    arguments: tuple[object, ...]
    seconds: float


class Returned(NamedTuple):
    value: Any
    cpu_seconds: float


class Raised(NamedTuple):
    types: tuple[str, ...]  # the exception's, and its bases'
    text: str
    stack: list[Frame]
    cpu_seconds: float


def main() -> None:
    # The user's code gets an empty standard input, and all that it prints goes to standard error.
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    incoming: Any = wire.messages(requests)
    sys.path[:], parcel, seconds = next(incoming)
    contents: list[object] = []
    _perform(Task(lambda _: contents.append(pickle.loads(parcel)), (), seconds), None, answers)
    for task in incoming:
        _perform(task, contents[0], answers)
        del task  # or its array would stay in memory beside the next


def _perform(task: Task, contents: object, answers: IO[bytes]) -> None:
    # This timer needs neither signals nor the GIL, so it also ends a hang in compiled code.
    faulthandler.dump_traceback_later(task.seconds, exit=True, file=answers)
    started, status = time.process_time(), 0
    outcome: Returned | Raised
    try:
        outcome = Returned(task.function(contents, *task.arguments), time.process_time() - started)
    except BaseException as error:  # an exit or a Rust panic is no Exception
        steps = traceback.walk_tb(error.__traceback__)
        stack = [Frame(frame.f_code.co_filename, line or 0, frame.f_code.co_name) for frame, line in steps]
        types = tuple(each.__name__ for each in type(error).__mro__[:-1])
        outcome = Raised(types, str(error), stack, time.process_time() - started)
        code = error.code if isinstance(error, SystemExit) else 1
        status = code if isinstance(code, int) else int(code is not None)
    if os.getpid() != _PID:  # a forked child has unwound to here, and must not answer in its parent's place
        os._exit(status)
    faulthandler.cancel_dump_traceback_later()
    answers.writelines(wire.packed(outcome))
    answers.flush()
