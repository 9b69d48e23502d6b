"""Turn what callers pass into checked values, or say where and why that fails."""

import sys
from enum import StrEnum
from fractions import Fraction
from typing import Any, TypeVar

import numpy as np

from iterfilter import conversion
from iterfilter.arithmetic import Array
from iterfilter.errors import InvalidData, InvalidParameter, TooLarge

MAX_SIDE = 20_000  # min(n, d): the eigenproblem is dense, and a matrix of this side takes 3.2 GB
MAX_DIGITS = 1_000
MAX_MPMATH_SIDE = 100  # min(n, d); mpmath's eigensolver is cubic in it
MAX_MPMATH_WORK = 20_000_000  # n · d · min(n, d), the multiplications in one covariance

Choice = TypeVar("Choice", bound=StrEnum)


def non_negative(name: str, value: Any) -> Fraction:
    """The exact value of a finite real number that is at least 0."""
    if getattr(value, "ndim", None) == 0:  # a scalar of NumPy's or of PyTorch's
        value = value.item()
    if isinstance(value, bool) or not isinstance(value, conversion.REAL):
        raise InvalidParameter(f"{name} must be one real number, not {value!r:.60}")
    if value != value or not 0 <= value <= sys.float_info.max:
        raise InvalidParameter(f"{name} must be finite and at least 0, not {value}")
    return conversion.exactly(value)


def eta(value: object) -> Fraction:
    fraction = non_negative("eta", value)
    if 2 * fraction.numerator >= fraction.denominator:
        raise InvalidParameter(
            f"eta is the fraction of corrupted points (0.1 for 10%) and must be below 1/2, not {value}: "
            "from 1/2 on, no method can tell which half is clean"
        )
    return fraction


def digits(value: object, shape: tuple[int, ...] = (1, 1)) -> int:
    """A working precision, if mpmath can afford it on points of this shape."""
    if not isinstance(value, int | np.integer) or value < 15:
        raise InvalidParameter(f"digits must be a whole number from 15 to {MAX_DIGITS}, not {value!r}")
    n, d = shape
    if value > MAX_DIGITS or min(n, d) > MAX_MPMATH_SIDE or n * d * min(n, d) > MAX_MPMATH_WORK:
        raise TooLarge(
            f"digits={value} on {n} × {d} points is past the limit: at most {MAX_DIGITS} digits, min(n, d) ≤ "
            f"{MAX_MPMATH_SIDE} and n·d·min(n, d) ≤ {MAX_MPMATH_WORK:,}. Leave digits out to run in float64."
        )
    return int(value)


def choice(name: str, value: object, choices: type[Choice]) -> Choice:
    if not isinstance(value, str) or value not in list(choices):
        raise InvalidParameter(f"{name} must be one of {', '.join(choices)}, not {value!r:.60}")
    return choices(value)


def flag(name: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise InvalidParameter(f"{name} must be True or False, not {value!r:.60}")
    return bool(value)


@np.errstate(all="ignore")
def points(X: object, name: str = "X", *, non_finite: bool = False) -> Array:
    """X as an n × d array of reals. A numeric array is not copied. With `non_finite`, a missing value becomes NaN."""
    given = conversion.as_array(X, name)
    if given.size == 0:
        raise InvalidData(f"{name} is empty: its shape is {given.shape}")
    if given.ndim == 1:
        given = given[:, np.newaxis]
    if min(given.shape) > MAX_SIDE:
        raise TooLarge(f"{name} is {given.shape[0]} × {given.shape[1]}; the limit is min(n, d) ≤ {MAX_SIDE:,}")
    array = conversion.as_numbers(given, name)
    if not non_finite and not (finite := finite_rows(array)).all():
        i = int(finite.argmin())
        j = int(np.isfinite(array[i]).argmin())
        cure = ", or pass non_finite=True to count them as corrupted" if name == "X" else ""
        raise InvalidData(
            f"{name} has {given[i, j]} at row {i}, column {j} (counting from 0), and every value must be finite; "
            f"drop such rows or fill the values{cure}"
        )
    return array


@np.errstate(all="ignore")
def finite_rows(array: Array) -> Array:
    """Which rows are free of NaN and ±Inf."""
    if array.dtype.kind != "f" or np.isfinite(np.einsum("ij->", array)):  # one pass; a sum may also merely overflow
        return np.ones(len(array), dtype=bool)
    finite: Array = np.isfinite(array.min(axis=1)) & np.isfinite(array.max(axis=1))
    return finite
