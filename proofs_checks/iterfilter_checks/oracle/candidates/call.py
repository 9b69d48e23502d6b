"""One call of a candidate, as it crosses the process boundary."""

import base64
import pickle
from dataclasses import dataclass
from typing import Any

from iterfilter.arithmetic import Array
from iterfilter.errors import IterfilterError
from iterfilter_checks.model.output import Output

ARGUMENTS = ("eta", "sigma", "variance", "f", "threshold", "seed")
WORKER_VARIABLE = "ITERFILTER_WORKER"


class CandidateError(IterfilterError):
    """The candidate cannot be loaded or called at all."""


@dataclass(frozen=True)
class Call:
    X: Array
    layout: str
    arguments: dict[str, Any]  # those that the candidate wants
    seed: int
    seconds: float


@dataclass(frozen=True)
class Reply:
    """What could be read of the output, and the id of any check that `failed`. `cause` tells such failures apart."""

    output: Output | None = None
    failed: str | None = None
    message: str = ""
    cause: str = ""
    changed_input: bool = False
    wrapped: bool = False  # the mean came inside a mapping or an object


def pack(message: object) -> bytes:
    return base64.b64encode(pickle.dumps(message))


def unpack(line: bytes) -> Any:
    """Only for lines from our own worker or its parent, never from a file."""
    return pickle.loads(base64.b64decode(line))
