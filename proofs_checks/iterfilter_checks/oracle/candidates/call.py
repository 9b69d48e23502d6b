"""One call of a candidate, as it crosses the process boundary."""

import math
from dataclasses import dataclass, field
from typing import Any

from iterfilter.arithmetic import Array
from iterfilter.errors import IterfilterError
from iterfilter_checks.model.output import Output
from iterfilter_checks.oracle.candidates.places import Frame
from iterfilter_checks.oracle.candidates.tracing import Trace

ARGUMENTS = ("eta", "sigma", "variance", "f", "threshold", "seed")


class CandidateError(IterfilterError):
    """The candidate cannot be loaded or called at all."""


@dataclass(frozen=True)
class Call:
    X: Array
    layout: str
    arguments: dict[str, Any]  # those that the candidate wants
    seed: int
    seconds: float  # by the clock
    max_bytes: float = math.inf  # for the process and its children together


@dataclass(frozen=True)
class Reply:
    """What could be read of the output, and the id of any check that `failed`, or "memory"."""

    output: Output | None = None
    failed: str | None = None
    message: str = ""
    cause: str = ""  # tells failures of one check apart; for an exception, the name of its type
    exception_types: tuple[str, ...] = ()  # that name, and those of its base classes
    place: tuple[Frame, ...] = ()  # the user's last few frames at an exception or a hang, innermost last
    changed_input: bool = False
    wrapped: bool = False  # the mean came inside a mapping or an object
    seconds: float = 0.0  # of processor time
    trace: Trace = field(default_factory=Trace)
