"""A candidate in a long-lived process of its own: a Python function, or a command that speaks the protocol."""

import dataclasses
import inspect
import os
import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Self, TypeAlias

from iterfilter_checks.oracle.candidates.call import Call, CandidateError, Reply
from iterfilter_checks.oracle.candidates.child import Chatter, Child, Died, OverMemory, Usage
from iterfilter_checks.oracle.candidates.family import MARK_VARIABLE
from iterfilter_checks.oracle.candidates.loading import Parameters
from iterfilter_checks.text import shell

# As Python, PyTorch, C++, Octave, MATLAB, Node and R say it.
_NO_MEMORY = re.compile(r"MemoryError|can't allocate memory|bad_alloc|[Oo]ut of memory|cannot allocate vector")


@dataclass(frozen=True)
class Command:
    """A program that speaks the protocol of spec/protocol.md. The line is split as by a shell, but no shell runs it."""

    line: str

    @property
    def argv(self) -> list[str]:
        try:
            argv = shell.split(self.line)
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
        if MARK_VARIABLE in os.environ:
            raise CandidateError('the file runs the oracle when imported; put that under `if __name__ == "__main__":`')
        self.target = target
        self.chatter = Chatter()
        self.fresh = True  # until the present process has answered a call
        self._child: Child | None = None

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    @property
    def running(self) -> bool:
        return self._child is not None

    def start(self) -> Child:
        self._child = self._child or self._start()
        return self._child

    def stop(self) -> None:
        """End the process and all that it started. The next call starts another."""
        child, self._child, self.fresh = self._child, None, True
        if child is not None:
            child.close()

    def call(self, call: Call) -> Reply:
        """A process that dies, runs out of time or memory, or is interrupted is never used again."""
        child = self.start()
        usage = child.usage = Usage(child.family, call.max_bytes)
        reusable = False
        try:
            reply = self._exchange(child, call)
            usage.sample()
            reusable = reply.failed != "time-limit"
        except (TimeoutError, OverMemory, Died) as ending:
            reply = ended(child, ending)
        finally:
            self.fresh = False
            if not reusable:
                self.stop()
        if reply.failed == "returns" and _NO_MEMORY.search(" ".join([*reply.exception_types, reply.message])):
            reply = dataclasses.replace(reply, failed="memory")
            self.stop()
        return dataclasses.replace(reply, seconds=max(reply.seconds, usage.seconds))

    @abstractmethod
    def _start(self) -> Child: ...

    @abstractmethod
    def _exchange(self, child: Child, call: Call) -> Reply:
        """The reply's `seconds` need cover only what the child's `usage` does not."""


def ended(child: Child, ending: TimeoutError | OverMemory | Died) -> Reply:
    if isinstance(ending, TimeoutError):
        return Reply(failed="time-limit")
    if isinstance(ending, OverMemory):
        return Reply(failed="memory", message=str(ending))
    last_words = child.stderr.last_lines(1)
    return Reply(failed="returns", message=f"{ending}{last_words and ': '}{last_words:.200}", cause=str(ending))


def as_typed(target: Target) -> str:
    """How the command line would name it, if it can."""
    if isinstance(target, Command):
        return shell.joined(["--command", target.line])
    if isinstance(target, str):
        return shell.quoted(target)
    file, name = getattr(inspect.getmodule(target), "__file__", None), getattr(target, "__qualname__", "")
    if not (file and name.isidentifier()):
        return "FILE.py:NAME"
    return shell.quoted(f"{from_here(Path(file))}:{name}")


def from_here(path: Path) -> str:
    """Relative, if it lies below the working directory."""
    return (path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path).as_posix()
