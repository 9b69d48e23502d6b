"""A candidate in a long-lived process of its own: a Python function, or a command that speaks the protocol."""

import contextlib
import inspect
import json
import os
import shlex
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

import cloudpickle

from iterfilter_checks.oracle.call import ARGUMENTS, WORKER_VARIABLE, Call, CandidateError, Reply, pack, unpack
from iterfilter_checks.oracle.child import Chatter, Child, Died
from iterfilter_checks.oracle.loading import Parameters
from iterfilter_checks.output import Malformed, Output

PROTOCOL_VERSION = 1
_LOAD_SECONDS = 120
_GRACE_SECONDS = 0.5  # for a worker to interrupt the candidate itself, or for a command to start
_STILLBIRTHS = 8  # a command that has died this often and never answered is not a candidate


@dataclass(frozen=True)
class Command:
    """A program that speaks the protocol of spec/protocol.md. The line is split as by a shell, but no shell runs it."""

    line: str

    @property
    def argv(self) -> list[str]:
        try:
            argv = shlex.split(self.line)
        except ValueError as error:
            raise CandidateError(f"cannot read the command {self.line!r}: {error}") from None
        if not argv:
            raise CandidateError("the command is empty")
        return argv


Target: TypeAlias = Callable[..., object] | str | Command


class Candidate(ABC):
    name: str
    parameters: Parameters

    def __init__(self, target: Target) -> None:
        if WORKER_VARIABLE in os.environ:
            raise CandidateError('the file runs the oracle when imported; put that under `if __name__ == "__main__":`')
        self.target = target
        self.chatter = Chatter()
        self._child: Child | None = None

    def __enter__(self) -> Self:
        try:
            self.start()
        except BaseException:
            self.stop()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    @property
    def running(self) -> bool:
        return self._child is not None

    def start(self) -> Child:
        return self._child or self._start()

    def stop(self) -> None:
        """End the process. The next call starts another."""
        if self._child is not None:
            self._child.close()
            self._child = None

    def call(self, call: Call) -> Reply:
        child = self.start()
        try:
            return self._exchange(child, call)
        except TimeoutError:
            reply = Reply(failed="time-limit")
        except Died as death:
            last_words = child.stderr.last_lines(1)
            reply = Reply(failed="returns", message=f"{death}{last_words and ': '}{last_words:.200}", cause=str(death))
        self.stop()
        return reply

    def _spawn(self, argv: list[str], private_pipe: bool) -> Child:
        # Small matrices gain nothing from threads, which would fight the judge for the processors.
        threads = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
        env = threads | dict(os.environ) | {WORKER_VARIABLE: "1", "PYTHONUNBUFFERED": "1"}
        self._child = Child(argv, env, self.chatter, private_pipe)
        return self._child

    @abstractmethod
    def _start(self) -> Child: ...

    @abstractmethod
    def _exchange(self, child: Child, call: Call) -> Reply: ...


class PythonCandidate(Candidate):
    def __init__(self, target: Callable[..., object] | str) -> None:
        super().__init__(target)
        self.name = target.rpartition(":")[2] if isinstance(target, str) else getattr(target, "__name__", "candidate")

    def _start(self) -> Child:
        problems = []
        for source in self._sources():
            # -P keeps a user's numpy.py or random.py in the working directory from shadowing the real one.
            child = self._spawn([sys.executable, "-P", "-m", "iterfilter_checks.oracle.worker"], private_pipe=True)
            greeting = pack((self.name, source, sys.path, _LOAD_SECONDS))
            try:
                answer = unpack(next(child.ask(greeting, _LOAD_SECONDS)))
            except Died as death:
                answer = f"cannot load {self.name}: the worker {death}\n{child.stderr.last_lines(5)}"
            except TimeoutError:
                answer = f"cannot load {self.name}: importing it took more than {_LOAD_SECONDS} s"
            if isinstance(answer, Parameters):
                self.parameters = answer
                return child
            self.stop()
            problems.append(answer)
        raise CandidateError(problems[0])

    def _sources(self) -> Iterator[str | bytes]:
        """A function's own module travels by value if it can, as a test module may be impossible to import again."""
        if isinstance(self.target, str):
            yield self.target
            return
        inner = getattr(self.target, "func", self.target)  # the function inside a functools.partial
        module = sys.modules.get(getattr(inner, "__module__", None) or "")
        if module is not None and not _is_installed(module):
            with contextlib.suppress(Exception):
                yield _pickled_by_value(self.target, module)
        try:
            yield cloudpickle.dumps(self.target)
        except Exception as error:
            raise CandidateError(
                f"{self.name} cannot be sent to the worker ({error}); pass its name instead, as 'FILE.py:NAME'"
            ) from None

    def _exchange(self, child: Child, call: Call) -> Reply:
        reply: Reply = unpack(next(child.ask(pack(call), call.seconds + _GRACE_SECONDS)))
        return reply


def _is_installed(module: object) -> bool:
    file = getattr(module, "__file__", None)
    return file is None or "site-packages" in file or file.startswith(os.path.dirname(os.__file__))


def _pickled_by_value(function: object, module: Any) -> bytes:
    already = module.__name__ in cloudpickle.list_registry_pickle_by_value()
    cloudpickle.register_pickle_by_value(module)
    try:
        return bytes(cloudpickle.dumps(function))
    finally:
        if not already:
            cloudpickle.unregister_pickle_by_value(module)


class CommandCandidate(Candidate):
    parameters = Parameters(ARGUMENTS)

    def __init__(self, command: Command) -> None:
        super().__init__(command)
        self.name, self._argv = command.line, command.argv
        self._requests, self._has_answered, self._fresh = 0, False, True

    def _start(self) -> Child:
        self._fresh = True
        try:
            return self._spawn(self._argv, private_pipe=False)
        except OSError as error:
            raise CandidateError(f"cannot start {self._argv[0]!r}: {error.strerror}") from None

    def _exchange(self, child: Child, call: Call) -> Reply:
        self._requests += 1
        request = {"version": PROTOCOL_VERSION, "id": self._requests, "X": call.X.tolist(), **call.arguments}
        seconds, self._fresh = call.seconds + _GRACE_SECONDS * self._fresh, False
        lines = child.ask(json.dumps(request).encode(), seconds)
        try:
            answer = next(filter(None, map(self._answer_in, lines)))
        except (Died, TimeoutError) as failure:
            patience = _STILLBIRTHS if isinstance(failure, Died) else 1 if b'"mean"' in self.chatter.tail else 3
            if not self._has_answered and self._requests >= patience:
                raise CandidateError(self._silence(child, failure)) from None
            raise
        self._has_answered = True
        if answer.get("error") is not None:
            return Reply(failed="returns", message=f"answered with an error: {answer['error']!s:.200}", cause="error")
        if answer.get("mean") is None:
            return Reply(failed="returns", message="answered without a mean")
        try:
            return Reply(Output.read(answer, *call.X.shape), wrapped=True)
        except Malformed as fault:
            return Reply(failed=fault.check, message=str(fault), wrapped=True)

    def _answer_in(self, line: bytes) -> dict[str, Any] | None:
        before, brace, rest = line.partition(b"{")  # chatter may have left a line unfinished
        with contextlib.suppress(ValueError, RecursionError):
            answer = json.loads(brace + rest)
            if answer.get("id") == self._requests:
                self.chatter.add(before)
                return dict(answer)
        self.chatter.add(line + b"\n")
        return None

    def _silence(self, child: Child, failure: Exception) -> str:
        printed = child.stderr.last_lines(12) or self.chatter.last_lines(3)
        what = failure if isinstance(failure, Died) else "sent no line with the request's id in time"
        return (
            f"{self.name!r} never answered: it {what}. It must "
            'reply to each line of input with one line, {"id": <the same id>, "mean": [...]}, and flush its output.'
            + (f" It printed:\n{printed}" if printed else "")
        )


def as_typed(target: Target) -> str:
    """How the command line would name it, if it can."""
    if isinstance(target, Command):
        return shlex.join(["--command", target.line])
    if isinstance(target, str):
        return shlex.quote(target)
    file, name = getattr(inspect.getmodule(target), "__file__", None), getattr(target, "__qualname__", "")
    return shlex.quote(f"{os.path.relpath(file)}:{name}") if file and name.isidentifier() else "FILE.py:NAME"


def candidate_for(target: Target) -> Candidate:
    if isinstance(target, Command):
        return CommandCandidate(target)
    if not (isinstance(target, str) or callable(target)):
        raise CandidateError(f"a candidate is a function, 'FILE.py:NAME' or a Command, not {target!r:.60}")
    return PythonCandidate(target)
