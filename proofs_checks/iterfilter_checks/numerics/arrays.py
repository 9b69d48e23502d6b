"""Vectors of reals with one interface: `Ball` is fast and carries its rounding error, `Exact` has none."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Self, SupportsFloat, final

import numpy as np
from gmpy2 import mpq

from iterfilter.arithmetic import Array
from iterfilter_checks.numerics.interval import (
    Interval,
    Operand,
    Rational,
    Real,
    ends,
    power_of_two,
    rational,
    sqrt,
    to_float,
    upper,
)

U = 2.0**-53
_TINY = 2.0**-900  # covers every underflow in one operation on entries of moderate size
_UP = 1 + 16 * U  # covers the rounding in computing a radius
_BLOCK_ENTRIES = 2**15  # so that a temporary stays in the cache


def gamma(k: int) -> float:
    """An upper bound on γ_k = ku/(1 − ku), the relative error of k roundings, with room for its own use (k < 10¹³)."""
    return 1.01 * k * U


def blocks(n: int, d: int, least: int = 1) -> Iterator[slice]:
    """The rows of an n × d array, a few at a time."""
    rows = max(_BLOCK_ENTRIES // d, least)
    return (slice(start, start + rows) for start in range(0, n, rows))


def exact_sum(values: Array) -> Rational:
    """The sum of rationals, or of floats that add up to less than 10³⁰⁷ in size, with no rounding."""
    total = mpq(0)
    if values.dtype == object:
        return sum(values.tolist(), total)
    if len(values) > _BLOCK_ENTRIES:
        return sum((exact_sum(values[rows]) for rows in blocks(len(values), 1)), total)
    while top := abs(values).max(initial=0):
        # Adding and subtracting this power of two leaves the leading bits, on a grid so coarse that they add exactly.
        pivot = math.ldexp(2, math.frexp(top)[1] + len(values).bit_length())
        leading = (values + pivot) - pivot
        total, values = total + rational(leading.sum()), values - leading
    return total


@np.errstate(over="ignore", under="ignore")
def scaled_difference(a: Array, b: Array) -> tuple[Array, int]:
    """(D, e) with a − b = D·2^e and |D| < 1, but for one rounding of each entry and underflow."""
    D, halved = a - b, 0
    top = max(D.max(), -D.min())
    if math.isinf(top):
        D, halved = a / 2 - b / 2, 1
        top = abs(D).max()
    exponent = math.frexp(top)[1]
    return _times_two_to(D, -exponent), exponent + halved


def _times_two_to(values: Array, exponent: int) -> Array:
    """In place. A product is several times faster than ldexp, and as exact while the factor is a float."""
    if abs(exponent) < 1000:
        values *= 2.0**exponent
    else:
        np.ldexp(values, exponent, out=values)
    return values


class Vector(ABC):
    """Sums and products are entry by entry, with a number or with a vector of the same kind."""

    @abstractmethod
    def __getitem__(self, index: Array | slice) -> Self: ...
    @abstractmethod
    def __neg__(self) -> Self: ...
    @abstractmethod
    def __abs__(self) -> Self: ...
    @abstractmethod
    def __add__(self, other: Self | Operand) -> Self: ...
    @abstractmethod
    def __mul__(self, other: Self | Operand) -> Self: ...
    @abstractmethod
    def dot(self, other: Self) -> Real: ...
    @abstractmethod
    def sum(self) -> Real: ...
    @abstractmethod
    def max(self) -> Real: ...

    def __sub__(self, other: Self | Operand) -> Self:
        return self + -other


@final
class Ball(Vector):
    """Entry i is within rad[i]·2^exponent of mid[i]·2^exponent. Entries start below 1, so none overflows."""

    def __init__(self, mid: Array, rad: Array, exponent: int) -> None:
        self.mid, self.rad, self.exponent = mid, rad, exponent

    @classmethod
    def of(cls, values: Array) -> Self:
        exponent = math.frexp(abs(values).max(initial=0))[1]
        return cls(_times_two_to(values.astype(np.float64), -exponent), np.full(len(values), _TINY), exponent)

    @classmethod
    def difference(cls, a: Array, b: Array) -> Self:
        D, exponent = scaled_difference(a, b)
        return cls(D, 2 * U * abs(D) + _TINY, exponent if D.any() else -1100)

    @staticmethod
    def _parts(x: "Ball | Operand") -> tuple[Array | float, Array | float, int]:
        if isinstance(x, Ball):
            return x.mid, x.rad, x.exponent
        lo, hi = ends(x)
        size = max(-lo, hi)
        exponent = size.numerator.bit_length() - size.denominator.bit_length()
        half_unit = power_of_two(-exponent - 1)
        mid = to_float((lo + hi) * half_unit)
        return mid, (to_float((hi - lo) * half_unit) + 2 * U * abs(mid)) * _UP + _TINY, exponent

    def __getitem__(self, index: Array | slice) -> "Ball":
        return Ball(self.mid[index], self.rad[index], self.exponent)

    def __neg__(self) -> "Ball":
        return Ball(-self.mid, self.rad, self.exponent)

    def __abs__(self) -> "Ball":
        return Ball(abs(self.mid), self.rad, self.exponent)

    def __add__(self, other: "Ball | Operand") -> "Ball":
        mid, rad, exponent = Ball._parts(other)
        if exponent <= self.exponent:
            shrink, exponent = 2.0 ** (exponent - self.exponent), self.exponent
            total, blur = self.mid + mid * shrink, self.rad + (rad * shrink + _TINY)
        else:
            shrink = 2.0 ** (self.exponent - exponent)
            total, blur = self.mid * shrink + mid, self.rad * shrink + (rad + _TINY)
        blur += U * abs(total)
        blur *= _UP
        return Ball(total, blur, exponent)

    def __mul__(self, other: "Ball | Operand") -> "Ball":
        mid, rad, exponent = Ball._parts(other)
        size = np.abs(mid)
        blur = abs(self.mid) * (rad + U * size)
        blur += self.rad * (size + rad)
        blur += _TINY
        blur *= _UP
        return Ball(self.mid * mid, blur, self.exponent + exponent)

    def dot(self, other: "Ball") -> Real:
        mine, theirs, rounding = abs(self.mid), abs(other.mid), gamma(len(self.mid) + 4)
        blur = rounding * mine.dot(theirs) + mine.dot(other.rad) + self.rad.dot(theirs) + self.rad.dot(other.rad)
        if not (blur or (self.rad.any() and other.rad.any())):  # only an exact 0 has no radius
            return mpq(0)
        return _around(self.mid.dot(other.mid), blur, len(self.mid), self.exponent + other.exponent)

    def sum(self) -> Real:
        blur = self.rad.sum() + gamma(len(self.mid)) * abs(self.mid).sum()
        return _around(self.mid.sum(), blur, len(self.mid), self.exponent)

    def max(self) -> Real:
        lo, hi = (self.mid - self.rad).max(), (self.mid + self.rad).max()
        unit = power_of_two(self.exponent)
        return Interval(rational(math.nextafter(lo, -math.inf)) * unit, rational(math.nextafter(hi, math.inf)) * unit)


def _around(total: SupportsFloat, blur: SupportsFloat, terms: int, exponent: int) -> Real:
    """A sum of so many terms, whose `blur` was itself summed in floats."""
    if not terms:
        return mpq(0)
    centre, unit = rational(float(total)), power_of_two(exponent)
    radius = rational(float(blur) * (_UP + gamma(terms)) + terms * _TINY)
    return Interval((centre - radius) * unit, (centre + radius) * unit)


@final
class Exact(Vector):
    """Python integers times one positive rational. It may also be a matrix."""

    def __init__(self, integers: Array, unit: Rational) -> None:
        self.integers, self.unit = integers, unit

    @classmethod
    def of(cls, values: Array) -> Self:
        if values.dtype == object:
            denominator = math.lcm(*(x.denominator for x in values))
            return cls(np.array([int(x * denominator) for x in values], dtype=object), mpq(1, denominator))
        mantissas, exponents = np.frexp(values)
        least = int(exponents[values != 0].min(initial=1024))
        shifts = np.maximum(exponents - least, 0).astype(object)
        return cls((mantissas * 2.0**53).astype(np.int64).astype(object) << shifts, power_of_two(least - 53))

    @staticmethod
    def _parts(x: "Exact | Operand") -> tuple[Array | int, Rational]:
        if isinstance(x, Exact):
            return x.integers, x.unit
        assert not isinstance(x, Interval)
        return int(x.numerator), mpq(1, x.denominator)

    def __getitem__(self, index: Array | slice) -> "Exact":
        return Exact(self.integers[index], self.unit)

    def __neg__(self) -> "Exact":
        return Exact(-self.integers, self.unit)

    def __abs__(self) -> "Exact":
        return Exact(abs(self.integers), self.unit)

    def __add__(self, other: "Exact | Operand") -> "Exact":
        integers, unit = Exact._parts(other)
        mine, theirs = map(int, (self.unit / unit).as_integer_ratio())
        return Exact(self.integers * mine + integers * theirs, self.unit / mine)

    def __mul__(self, other: "Exact | Operand") -> "Exact":
        integers, unit = Exact._parts(other)
        if isinstance(integers, int) and integers:  # the integers stay short if the unit takes the factor
            return Exact(self.integers if integers > 0 else -self.integers, self.unit * unit * abs(integers))
        return Exact(self.integers * integers, self.unit * unit)

    def __matmul__(self, other: "Exact") -> "Exact":
        return Exact(self.integers @ other.integers, self.unit * other.unit)

    def dot(self, other: "Exact") -> Rational:
        return (self * other).sum()

    def sum(self) -> Rational:
        return int(self.integers.sum()) * self.unit

    def max(self) -> Rational:
        return int(self.integers.max()) * self.unit

    def rationals(self) -> Array:
        return np.asarray(self.integers * np.array(self.unit, dtype=object))


def dot(a: Vector, b: Vector) -> Real:
    return a.dot(b)


def length(x: Array) -> Rational:
    """An upper bound on ‖x‖."""
    vector: Vector = Exact.of(x) if x.dtype == object else Ball.of(x)
    return upper(sqrt(dot(vector, vector))) if x.any() else mpq(0)
