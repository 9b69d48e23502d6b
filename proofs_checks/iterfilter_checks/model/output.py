"""What a candidate returned, read into plain arrays."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from itertools import starmap
from typing import Any, NamedTuple, Self

import numpy as np

from iterfilter.arithmetic import Array
from iterfilter.errors import IterfilterError

_ADVICE = "return the mean alone, or a dict with the keys mean and, optionally, weights and steps"


class Ranked(StrEnum):
    """Each member includes those before it."""

    @property
    def rank(self) -> int:
        return list(type(self)).index(self)

    def includes(self, other: Self) -> bool:
        return self.rank >= other.rank


class Depth(Ranked):
    """How much of its work an output shows."""

    MEAN = "mean"
    WEIGHTS = "weights"
    STEPS = "steps"


class Malformed(IterfilterError):
    """The output cannot be judged. `check` is the id of the check that this violates."""

    salvaged: "Output | None" = None  # the mean, if only the rest is at fault

    def __init__(self, check: str, message: str) -> None:
        super().__init__(message)
        self.check = check


class RecordedStep(NamedTuple):
    direction: Array
    weights: Array


@dataclass(frozen=True)
class Output:
    """Arrays of float64, or of mpmath's numbers."""

    mean: Array | None
    weights: Array | None = None
    steps: tuple[RecordedStep, ...] | None = None

    @property
    def depth(self) -> Depth:
        return Depth.STEPS if self.steps is not None else Depth.MEAN if self.weights is None else Depth.WEIGHTS

    @classmethod
    def read(cls, returned: Any, n: int, d: int, *, keep_digits: bool = False) -> "Output":
        """From a mean, or from a mapping or object with `mean`, `weights` and `steps`."""
        if returned is None:
            raise Malformed("returns", "returned None")
        mean, weights, steps = (part_of(returned, name) for name in Depth)
        if mean is None and weights is None and steps is None:
            if isinstance(returned, Mapping) or (isinstance(returned, tuple) and returned and np.iterable(returned[0])):
                raise Malformed("shape", f"returned a {type(returned).__name__} with no `mean`; {_ADVICE}")
            mean = returned

        def vector(value: Any, name: str, length: int) -> Array:
            return _vector(value, name, length, keep_digits)

        def step(k: int, given: Any) -> RecordedStep:
            direction = vector(part_of(given, "direction"), f"the direction of step {k}", d)
            if not direction.any():
                raise Malformed("shape", f"the direction of step {k} is the zero vector")
            return RecordedStep(direction, vector(part_of(given, "weights"), f"the weights of step {k}", n))

        mean = None if mean is None else vector(mean, "the mean", d)
        try:
            weights = None if weights is None else vector(weights, "the weights", n)
            # A mere count of steps is not a record of them.
            return cls(
                mean, weights, tuple(starmap(step, enumerate(steps, 1))) if isinstance(steps, Iterable) else None
            )
        except Malformed as fault:
            fault.salvaged = None if mean is None else cls(mean)
            raise


def part_of(whole: Any, name: str) -> Any:
    part = whole.get(name) if isinstance(whole, Mapping) else getattr(whole, name, None)
    return None if callable(part) else part  # the `mean` of an array is a method


def _vector(value: Any, name: str, length: int, keep_digits: bool) -> Array:
    if value is None:
        raise Malformed("shape", f"{name} is missing")
    if not isinstance(value, np.ndarray) and hasattr(value, "tolist"):
        value = value.tolist()  # a tensor, on whatever device and whether or not it tracks gradients
    try:
        if np.ma.is_masked(value):
            raise Malformed("finite", f"{name} has masked entries")
        given = np.array(value, ndmin=1)
        if given.dtype.kind == "c" and not given.imag.any():  # as from np.linalg.eig
            given = given.real
        if given.dtype.kind not in "fiubO":
            raise TypeError
        floats = given.astype(np.float64)
    except (TypeError, ValueError, OverflowError):
        raise Malformed("shape", f"{name} is not an array of real numbers: {value!r:.80}") from None
    if floats.shape != (length,):
        raise Malformed("shape", f"{name} has shape {np.shape(value)}, not ({length},)")
    if not np.isfinite(floats).all():
        raise Malformed("finite", f"{name} has {floats[~np.isfinite(floats)][0]} in it")
    return given if keep_digits and hasattr(given[0], "_mpf_") else floats
