"""A student's file."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from iterfilter.arithmetic import Array
from iterfilter_checks.oracle.candidates.answering import as_plain_data, plain_result
from iterfilter_checks.oracle.candidates.function import Failed, run_once
from iterfilter_checks.oracle.candidates.sending import Named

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
        return self._run(name, as_plain_data)

    def call(self, *arguments: object) -> Any:
        returned = self._run(self.function, plain_result, *arguments)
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
        return Named(self.target)

    def _run(self, name: str, task: Callable[..., object], *arguments: object) -> Any:
        try:
            return run_once(f"{self.file}:{name}", task, *arguments, seconds=CALL_SECONDS)
        except Failed as failure:
            if failure.reply.failed != "time-limit":
                raise Wrong(f"{name} {failure}") from None
            where = "".join(f" ({frame})" for frame in failure.reply.place[-1:])
            raise Wrong(f"{name} did not return within {CALL_SECONDS:g} s{where}") from None
