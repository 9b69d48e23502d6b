"""Turn what callers pass into checked values, or say where and why that fails."""

import numbers
import sys
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from iterfilter.arithmetic import Array
from iterfilter.errors import InvalidData, InvalidParameter, TooLarge

MAX_SIDE = 20_000  # min(n, d): the eigenproblem is dense, and a matrix of this side takes 3.2 GB
MAX_DIGITS = 1_000
MAX_MPMATH_SIDE = 100  # min(n, d); mpmath's eigensolver is cubic in it
MAX_MPMATH_WORK = 20_000_000  # n · d · min(n, d), the multiplications in one covariance

_REAL: Any = (float, numbers.Real, Decimal, np.bool_)


def non_negative(name: str, value: Any) -> Fraction:
    """The exact value of a finite real number that is at least 0."""
    if isinstance(value, np.generic | np.ndarray) and value.ndim == 0:
        value = value.item()
    if isinstance(value, bool) or not isinstance(value, _REAL):
        raise InvalidParameter(f"{name} must be one real number, not {value!r:.60}")
    if value != value or not 0 <= value <= sys.float_info.max:
        raise InvalidParameter(f"{name} must be finite and at least 0, not {value}")
    return Fraction(value if isinstance(value, int | Fraction | Decimal) else float(value))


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


def points(X: Any, name: str = "X") -> Array:
    """X as an n × d array of finite reals. A numeric array is not copied."""
    if hasattr(X, "mask") and np.ma.is_masked(X):
        raise InvalidData(f"{name}{np.argwhere(X.mask)[0].tolist()} is masked; drop that row or fill the value")
    try:
        array = np.asarray(X)
    except (ValueError, TypeError, RuntimeError) as error:
        raise InvalidData(_why_not_a_table(X, name, error)) from None
    if array.ndim not in (1, 2):
        got = f"shape {array.shape}" if array.ndim else f"a single {type(X).__name__}"
        raise InvalidData(f"{name} must be n × d with one point a row, or a 1-D list of n numbers; got {got}")
    if array.size == 0:
        raise InvalidData(f"{name} is empty: its shape is {array.shape}")
    if array.ndim == 1:
        array = array[:, np.newaxis]
    if min(array.shape) > MAX_SIDE:
        raise TooLarge(f"{name} is {array.shape[0]} × {array.shape[1]}; the limit is min(n, d) ≤ {MAX_SIDE:,}")

    with np.errstate(over="ignore", invalid="ignore"):
        if array.dtype.kind == "c":
            raise InvalidData(f"{name} is complex; pass the real and imaginary parts as separate columns")
        if array.dtype.kind not in "fiub":
            objects, array = array, _from_objects(array, name)
            _require_exact_integers(objects, array, name)
        elif array.dtype.itemsize > 8:
            array = array.astype(np.float64)
        if array.dtype.kind in "iu":
            _require_exact_integers(array, array, name)
        elif not np.isfinite(array.sum()):  # one pass with no temporary; a sum that merely overflows gets a closer look
            _require_finite(array, name)
    return array


def _why_not_a_table(X: Any, name: str, error: Exception) -> str:
    if isinstance(X, list | tuple):
        lengths = [len(row) if hasattr(row, "__len__") else 1 for row in X]
        for i, length in enumerate(lengths):
            if length != lengths[0]:
                return f"{name} is ragged: row {i} has {length} values, but row 0 has {lengths[0]}"
    return f"{name} is not a table of numbers: {error}"


def _from_objects(array: Array, name: str) -> Array:
    if array.dtype.kind != "O":
        raise InvalidData(f"{name} holds text or dates (dtype {array.dtype}); pass only numeric columns")
    if not all(issubclass(kind, _REAL) for kind in set(map(type, array.flat))):
        for (i, j), value in np.ndenumerate(array):
            if not isinstance(value, _REAL):
                raise InvalidData(f"{name} has {value!r:.60} at row {i}, column {j}, which is not a real number")
    try:
        return array.astype(np.float64)
    except OverflowError:
        i, j = np.argwhere(abs(array) > sys.float_info.max)[0]
        raise InvalidData(f"{name} has a number too large for float64 at row {i}, column {j}") from None


def _require_finite(array: Array, name: str) -> None:
    finite_rows = np.isfinite(array.min(axis=1)) & np.isfinite(array.max(axis=1))
    if not finite_rows.all():
        i = int(finite_rows.argmin())
        j = int(np.isfinite(array[i]).argmin())
        raise InvalidData(
            f"{name} has {array[i, j]} at row {i}, column {j} (counting from 0), and every value must be finite; "
            "drop such rows or fill the values"
        )


def _require_exact_integers(given: Array, numeric: Array, name: str) -> None:
    """Rounding a huge outlier is harmless. Rounding the bulk of a column, such as timestamps, changes its spread."""
    if max(float(numeric.max()), -float(numeric.min())) >= 2**53:
        for j, column in enumerate(numeric.T):
            sizes = abs(column.astype(np.float64))
            bulk = given[(sizes >= 2**53) & (sizes < 2 * np.median(sizes)), j]
            if any(float(x) != x for x in bulk.tolist()):
                raise InvalidData(
                    f"column {j} of {name} holds integers beyond 2**53, whose last digits float64 would lose; "
                    "subtract a common offset first"
                )
