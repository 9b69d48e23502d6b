"""A Python function, run in a worker."""

import contextlib
import dataclasses
import sys
from collections.abc import Callable
from typing import Any, cast

from iterfilter_checks.oracle.candidates import sending, wire, worker
from iterfilter_checks.oracle.candidates.answering import answer
from iterfilter_checks.oracle.candidates.call import Call, CandidateError, Reply
from iterfilter_checks.oracle.candidates.candidate import Candidate, ended
from iterfilter_checks.oracle.candidates.child import Chatter, Child, Died
from iterfilter_checks.oracle.candidates.loading import Parameters, split
from iterfilter_checks.oracle.candidates.places import place_in, place_of_hang, stack_in
from iterfilter_checks.oracle.candidates.worker import Raised, Returned, Task
from iterfilter_checks.text.printable import printable

_LOAD_SECONDS = 120
_GRACE_SECONDS = 10  # a worker keeps its own time; this is for the messages, and in case its timer was disabled
# -P keeps a user's numpy.py or random.py in the working directory from shadowing the real one.
_WORKER = [sys.executable, "-P", "-c", f"from {worker.__name__} import main; main()"]


class Failed(Exception):
    """A task did not return."""

    def __init__(self, reply: Reply) -> None:
        super().__init__(reply.message)
        self.reply = reply


class PythonCandidate(Candidate):
    def __init__(self, target: Callable[..., object] | str) -> None:
        super().__init__(target)
        self.name = target.rpartition(":")[2] if isinstance(target, str) else getattr(target, "__name__", "candidate")

    def _start(self) -> Child:
        child, self.parameters = _started(self.target, self.name, self.chatter, Parameters.of, self.name)
        return child

    def _exchange(self, child: Child, call: Call) -> Reply:
        traced = not self.fresh  # a first call imports and compiles, as no other will
        task = Task(answer, (self.parameters.positional, call, traced), call.seconds)
        try:
            reply, seconds = _ask(child, task, call.seconds)
        except Failed as failure:
            return failure.reply
        return dataclasses.replace(cast(Reply, reply), seconds=seconds)


def run_once(target: str, function: Callable[..., object], *arguments: object, seconds: float) -> Any:
    """`function(what the target names, *arguments)`, in a worker of its own. What that prints goes to standard error.

    Raises CandidateError if the target cannot be loaded, and Failed if the function does not return.
    """
    child, _ = _started(target, split(target)[0], Chatter(), callable)
    try:
        return _ask(child, Task(function, arguments, seconds), seconds).value
    except (TimeoutError, Died) as ending:
        raise Failed(ended(child, ending)) from None
    finally:
        child.close()
        sys.stderr.write(printable(child.stderr.tail.decode(errors="replace").replace("\r\n", "\n")))


def _started(
    target: object, name: str, chatter: Chatter, inspect: Callable[..., object], *arguments: object
) -> tuple[Child, Any]:
    """A worker that has loaded the target, and what `inspect` says of that."""
    problems = []
    for parcel in sending.parcels(target, name):
        with contextlib.ExitStack() as cleanup:
            child = Child(_WORKER, wire.messages, chatter)
            cleanup.callback(child.close)
            try:
                _ask(child, (sys.path, parcel, _LOAD_SECONDS), _LOAD_SECONDS)
                found = _ask(child, Task(inspect, arguments, _LOAD_SECONDS), _LOAD_SECONDS).value
            except (Failed, TimeoutError, Died) as failure:
                problems.append(_load_problem(name, child, failure))
            else:
                cleanup.pop_all()
                return child, found
    raise CandidateError(problems[0])


def _ask(child: Child, request: object, seconds: float) -> Returned:
    child.send(wire.packed(request))
    outcome: Returned | Raised | wire.Hang = child.receive(seconds + _GRACE_SECONDS)
    if isinstance(outcome, wire.Hang):
        raise Failed(Reply(failed="time-limit", place=place_of_hang(stack_in(outcome.dump))))
    if isinstance(outcome, Raised):
        raise Failed(_reply_to(outcome))
    return outcome


def _reply_to(raised: Raised) -> Reply:
    place, kind = place_in(raised.stack), raised.types[0]
    message = f"raised {kind}: {' '.join(raised.text.split()):.200}" + (f" ({place[-1]})" if place else "")
    return Reply(
        failed="returns",
        message=raised.text if kind == CandidateError.__name__ else message,
        cause=kind,
        exception_types=raised.types,
        place=place,
        seconds=raised.cpu_seconds,
    )


def _load_problem(name: str, child: Child, failure: Failed | TimeoutError | Died) -> str:
    if isinstance(failure, Died):
        return f"cannot load {name}: the worker {failure}\n{child.stderr.last_lines(5)}"
    if isinstance(failure, TimeoutError) or failure.reply.failed == "time-limit":
        return f"cannot load {name}: importing it took more than {_LOAD_SECONDS} s"
    if failure.reply.cause == CandidateError.__name__:
        return str(failure)
    return f"cannot load {name}: {str(failure).removeprefix('raised ')}"
