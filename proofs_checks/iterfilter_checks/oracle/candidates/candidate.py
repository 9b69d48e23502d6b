"""A candidate in a long-lived process of its own: a Python function, or a command that speaks the protocol."""

import inspect
import os
import shlex
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self, TypeAlias

from iterfilter_checks.oracle.candidates.call import WORKER_VARIABLE, Call, CandidateError, Reply
from iterfilter_checks.oracle.candidates.child import Chatter, Child, Died
from iterfilter_checks.oracle.candidates.loading import Parameters

GRACE_SECONDS = 0.5  # for a worker to interrupt the candidate itself, or for a command to start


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
        self.fresh = True  # until the present process has answered a call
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
        self.fresh = True

    def call(self, call: Call) -> Reply:
        child = self.start()
        try:
            reply = self._exchange(child, call)
            if reply.failed != "time-limit":
                self.fresh = False
                return reply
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


def as_typed(target: Target) -> str:
    """How the command line would name it, if it can."""
    if isinstance(target, Command):
        return shlex.join(["--command", target.line])
    if isinstance(target, str):
        return shlex.quote(target)
    file, name = getattr(inspect.getmodule(target), "__file__", None), getattr(target, "__qualname__", "")
    return shlex.quote(f"{os.path.relpath(file)}:{name}") if file and name.isidentifier() else "FILE.py:NAME"
