"""A student's file."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from iterfilter.arithmetic import Array
from iterfilter_checks.oracle.candidates.call import CandidateError
from iterfilter_checks.oracle.candidates.loading import load
from iterfilter_checks.oracle.candidates.worker import Alarm, OutOfTime, describe

LOAD_SECONDS = 60
CALL_SECONDS = 2.0


class Wrong(Exception):
    """The answer does not pass; the message says why."""


@dataclass(frozen=True)
class Answer:
    file: str
    function: str

    @property
    def target(self) -> str:
        return f"{self.file}:{self.function}"

    def read(self, name: str) -> Any:
        """What the file defines under this name."""
        try:
            with Alarm(LOAD_SECONDS):
                return load(f"{self.file}:{name}")
        except CandidateError:
            raise
        except (Exception, SystemExit, OutOfTime) as error:
            raise CandidateError(f"cannot load {self.file}: {describe(error)}") from None

    def call(self, *arguments: object) -> Any:
        function = self.read(self.function)
        try:
            with Alarm(CALL_SECONDS):
                returned = function(*arguments)
        except OutOfTime:
            raise Wrong(f"{self.function} did not return within {CALL_SECONDS:g} s") from None
        except (Exception, SystemExit) as error:
            raise Wrong(f"{self.function} raised {describe(error)}") from None
        if returned is None:
            raise Wrong(f"{self.function} returned nothing")
        return returned

    def vector(self, length: int, *arguments: object) -> Array:
        """Call the function, which must return so many finite numbers."""
        returned = self.call(*arguments)
        try:
            vector = np.array(returned, dtype=float, ndmin=1)
        except (TypeError, ValueError, OverflowError):
            vector = np.array([])
        if vector.shape != (length,) or not np.isfinite(vector).all():
            raise Wrong(f"{self.function} must return {length} finite numbers, not {returned!r:.80}")
        return vector

    def for_worker(self) -> Any:
        return _LoadedOnArrival(self.target)


@dataclass(frozen=True)
class _LoadedOnArrival:
    """Unpickles as the student's function, which the oracle's worker thus imports from its file."""

    target: str

    def __reduce__(self) -> tuple[Callable[[str], Any], tuple[str]]:
        return load, (self.target,)
