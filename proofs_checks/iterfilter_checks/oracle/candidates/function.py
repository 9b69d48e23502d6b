"""A Python function, run in a worker."""

import contextlib
import os
import sys
from collections.abc import Callable, Iterator
from typing import Any

import cloudpickle

from iterfilter_checks.oracle.candidates.call import Call, CandidateError, Reply, pack, unpack
from iterfilter_checks.oracle.candidates.candidate import GRACE_SECONDS, Candidate
from iterfilter_checks.oracle.candidates.child import Child, Died
from iterfilter_checks.oracle.candidates.loading import Parameters

_LOAD_SECONDS = 120


class PythonCandidate(Candidate):
    def __init__(self, target: Callable[..., object] | str) -> None:
        super().__init__(target)
        self.name = target.rpartition(":")[2] if isinstance(target, str) else getattr(target, "__name__", "candidate")

    def _start(self) -> Child:
        problems = []
        for source in self._sources():
            # -P keeps a user's numpy.py or random.py in the working directory from shadowing the real one.
            child = self._spawn(
                [sys.executable, "-P", "-m", "iterfilter_checks.oracle.candidates.worker"], private_pipe=True
            )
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
        reply: Reply = unpack(next(child.ask(pack(call), call.seconds + GRACE_SECONDS)))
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
