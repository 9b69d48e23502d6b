"""Take what users of NumPy, pandas and PyTorch hold, or say how to convert it. Only NumPy is imported."""

import numbers
import sys
from collections.abc import Iterator, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from iterfilter.arithmetic import Array
from iterfilter.errors import InvalidData

REAL: Any = (float, numbers.Real, Decimal, np.bool_)
_EXACT_INTEGERS = 2**53
_HARMLESS = Fraction(1, 2**20)  # the share of the data's spread by which rounding to float64 may move two rows apart


def exactly(number: Any) -> Fraction:
    """The value of a finite real number of any type."""
    if isinstance(number, np.generic):
        number = number.item()
    exact = number if hasattr(number, "as_integer_ratio") else float(number)
    return Fraction(*map(int, exact.as_integer_ratio()))


def as_array(X: Any, name: str) -> Array:
    """X as an array of one or two dimensions, with no value changed."""
    if hasattr(X, "toarray"):
        raise InvalidData(f"{name} is a sparse matrix, and the filter works on dense rows: pass {name}.toarray()")
    if isinstance(X, np.ma.MaskedArray) and np.ma.is_masked(X):
        X = np.where(np.ma.getmaskarray(X), None, X.data)  # type: ignore[call-overload]
    if isinstance(X, list | tuple) and X and isinstance(X[0], Iterator):  # such as each model's `parameters()`
        raise InvalidData(f"each point of {name} is an iterator: pass [list(row) for row in {name}]")
    try:
        plain = _without_tensors(X)
        array = np.asarray(plain)
    except (ValueError, TypeError, RuntimeError) as error:
        raise InvalidData(
            _layers(X, name) or _ragged(X, name) or f"{name} is not a table of numbers: {error}"
        ) from None
    if (array.dtype == object or array.ndim > 2) and (advice := _layers(X, name)):
        raise InvalidData(advice)
    if array.ndim not in (1, 2):
        got = f"shape {array.shape}" if array.ndim else f"a single {type(X).__name__}"
        raise InvalidData(
            f"{name} must be n × d with one point a row, or a 1-D list of n numbers; got {got}{_reshaping(X, name)}"
        )
    if array.dtype == np.float64 and _may_have_rounded_integers(plain, array):
        return np.asarray(plain.astype(object) if hasattr(plain, "iloc") else plain, dtype=object)
    return array


def as_numbers(given: Array, name: str) -> Array:
    """An n × d array in a type that float64 can stand for. What is missing becomes NaN."""
    if given.dtype.kind == "c":
        raise InvalidData(f"{name} is complex; pass the real and imaginary parts as separate columns")
    if given.dtype.kind in "iu" and _has_large_values(given):
        _require_harmless_rounding(given, given.astype(np.float64), name)
    if np.can_cast(given.dtype, np.float64):
        return given if given.dtype.kind in "fiub" else given.astype(np.float64)  # such as a bfloat16 of JAX's
    if given.dtype.names:
        raise InvalidData(f"{name} has named fields: pass numpy.lib.recfunctions.structured_to_unstructured({name})")
    if given.dtype.kind not in "fO":
        raise InvalidData(f"{name} holds text or dates (dtype {given.dtype}); pass only numeric columns")
    exact = _real_objects(given, name) if given.dtype == object else given
    try:
        rounded = exact.astype(np.float64)
    except OverflowError:
        rounded = np.where(abs(exact) > sys.float_info.max, np.inf, exact).astype(np.float64)
    for i, j in np.argwhere(np.isinf(rounded)):
        if abs(exact[i, j]) != np.inf:
            raise InvalidData(f"{name} has a number too large for float64 at row {i}, column {j}")
    _require_harmless_rounding(exact, rounded, name)
    return rounded


def _is_tensor(x: object) -> bool:
    return hasattr(x, "requires_grad") and hasattr(x, "element_size")


def _without_tensors(X: Any) -> Any:
    """From any device, and with or without gradients. NumPy lacks bfloat16, all of whose values float32 has."""
    if _is_tensor(X):
        return (X.float() if X.is_floating_point() and X.element_size() < 4 else X).numpy(force=True)
    first = X
    while isinstance(first, list | tuple) and first:
        first = first[0]
    return [_without_tensors(row) for row in X] if _is_tensor(first) else X


def _layers(X: object, name: str) -> str | None:
    """Advice, if each point is a model's list or dictionary of arrays."""
    row = X[0] if isinstance(X, list | tuple) and X else None
    layers, each = (list(row.values()), "row.values()") if isinstance(row, Mapping) else (row, "row")
    if not isinstance(layers, list | tuple) or not any(getattr(layer, "ndim", 0) for layer in layers):
        return None
    join = "torch.cat" if _is_tensor(layers[0]) else "np.concatenate"
    return (
        f"each point of {name} is split into layers; join them: "
        f"[{join}([layer.flatten() for layer in {each}]) for row in {name}]"
    )


def _reshaping(X: Any, name: str) -> str:
    if isinstance(X, Iterator):
        return f": pass list({name})"
    if not isinstance(X, list | tuple) and not getattr(X, "ndim", 0):
        return ""
    flat = "x.flatten()" if len(X) and hasattr(X[0], "flatten") else "np.ravel(x)"
    return f". If each {name}[i] is one point, pass [{flat} for x in {name}]"


def _ragged(X: object, name: str) -> str | None:
    rows = X if isinstance(X, list | tuple) else []
    lengths = [len(row) if getattr(row, "ndim", hasattr(row, "__len__")) else 1 for row in rows]
    for i, length in enumerate(lengths):
        if length != lengths[0]:
            return f"{name} is ragged: row {i} has {length} values, but row 0 has {lengths[0]}"
    return None


def _real_objects(given: Array, name: str) -> Array:
    if all(issubclass(kind, REAL) for kind in set(map(type, given.flat))):
        return given
    real = given.copy()
    for (i, j), value in np.ndenumerate(given):
        if value is None or type(value).__name__ == "NAType":  # pandas.NA
            real[i, j] = np.nan
        elif not isinstance(value, REAL):
            nested = given.shape[1] == 1 and np.iterable(value) and not isinstance(value, str | bytes | Mapping)
            cure = f". If each cell is one point, pass list({name}) from that one column" if nested else ""
            raise InvalidData(f"{name} has {value!r:.60} at row {i}, column {j}, which is not a real number{cure}")
    return real


def _may_have_rounded_integers(X: Any, floats: Array) -> bool:
    """Lists and pandas give up their integers as floats, if there is a float or a missing value among them."""
    if hasattr(X, "iloc"):
        whole = [dtype.kind != "f" for dtype in (X.dtypes if X.ndim == 2 else [X.dtype])]
        return _has_large_values(floats.reshape(len(X), len(whole))[:, whole])
    return isinstance(X, list | tuple) and _has_large_values(floats)


def _has_large_values(array: Array) -> bool:
    ends = np.fmax.reduce(array, axis=None, initial=0), np.fmin.reduce(array, axis=None, initial=0)
    return any(abs(float(end)) >= _EXACT_INTEGERS for end in ends)


def _require_harmless_rounding(exact: Array, rounded: Array, name: str) -> None:
    """Rounding a huge outlier is harmless. Rounding a column far from 0, such as timestamps, blurs its spread."""
    finite = np.isfinite(rounded).all(axis=1)
    exact, rounded = exact[finite], rounded[finite]
    if not len(exact):
        return
    middle = np.quantile(rounded, 0.5, axis=0, method="lower")
    gaps = np.minimum(abs(rounded - middle), sys.float_info.max)
    spread = np.quantile(gaps, 0.5, axis=0, method="lower").max()
    for j in np.flatnonzero(np.spacing(abs(middle)) > float(_HARMLESS) * spread):
        centre = exactly(exact[gaps[:, j].argmin(), j])
        for x in map(exactly, set(exact[:, j].tolist())):
            blur = Fraction(float(x)) - Fraction(middle[j]) - (x - centre)
            if abs(blur) > _HARMLESS * max(abs(x - centre), Fraction(spread)):
                raise InvalidData(
                    f"the values in column {j} of {name} differ in digits that float64 would lose; "
                    "subtract a common offset first, such as one of the rows, or rescale them if they are tiny"
                )
