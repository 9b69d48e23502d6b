"""Arrays of reals with one interface: `Ball` is fast and carries its rounding error, `Exact` has none."""

import math
from collections.abc import Iterator
from itertools import chain
from typing import Any, Self, TypeAlias

import gmpy2
import numpy as np
from gmpy2 import mpq

from iterfilter.arithmetic import Array
from iterfilter_checks.numerics.interval import Interval, Rational, Real, between, ends, power_of_two

U = 2.0**-53
_TINY = 2.0**-900  # covers every underflow in one operation on entries of moderate size
_UP = 1 + 16 * U  # covers the rounding in computing a radius


def gamma(k: int) -> float:
    """An upper bound on γ_k = ku/(1 − ku), the relative error of k roundings, with room for its own use (k < 10¹³)."""
    return 1.01 * k * U


def exact_sum(values: Array) -> Rational:
    """The sum of floats or rationals, with no rounding."""
    terms = values.tolist()
    if values.dtype == object:
        return sum(terms, mpq(0))

    def parts() -> Iterator[float]:
        found: list[float] = []
        while part := math.fsum(chain(terms, found)):  # fsum rounds correctly, so each part is 2⁵³ times smaller
            found.append(-part)
            yield part

    return sum(map(mpq, parts()), mpq(0))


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


class Ball:
    """Entry i is within rad[i]·2^exponent of mid[i]·2^exponent. Entries start below 1, so none overflows."""

    def __init__(self, mid: Any, rad: Any, exponent: int) -> None:
        self.mid, self.rad, self.exponent = mid, rad, exponent

    @classmethod
    def of(cls, values: Array) -> Self:
        exponent = math.frexp(abs(values).max(initial=0))[1]
        return cls(_times_two_to(values.astype(np.float64), -exponent), np.full(len(values), _TINY), exponent)

    @classmethod
    def difference(cls, a: Array, b: Array) -> Self:
        D, exponent = scaled_difference(a, b)
        return cls(D, 2 * U * abs(D) + _TINY, exponent if D.any() else -1100)

    @classmethod
    def _scalar(cls, x: Real) -> Self:
        lo, hi = ends(x)
        size = mpq(max(-lo, hi))
        exponent = size.numerator.bit_length() - size.denominator.bit_length()
        half_unit = power_of_two(-exponent - 1)
        mid = float((lo + hi) * half_unit)
        return cls(mid, (float((hi - lo) * half_unit) + 2 * U * abs(mid)) * _UP + _TINY, exponent)

    def __getitem__(self, index: Any) -> "Ball":
        return Ball(self.mid[index], self.rad[index], self.exponent)

    def __neg__(self) -> "Ball":
        return Ball(-self.mid, self.rad, self.exponent)

    def __abs__(self) -> "Ball":
        return Ball(abs(self.mid), self.rad, self.exponent)

    def __add__(self, other: Any) -> "Ball":
        other = other if isinstance(other, Ball) else Ball._scalar(other)
        big, small = (self, other) if self.exponent >= other.exponent else (other, self)
        shrink = 2.0 ** (small.exponent - big.exponent)
        mid = big.mid + small.mid * shrink
        return Ball(mid, (big.rad + small.rad * shrink + U * abs(mid)) * _UP + _TINY, big.exponent)

    def __sub__(self, other: Any) -> "Ball":
        return self.__add__(-other)

    def __mul__(self, other: Any) -> "Ball":
        other = other if isinstance(other, Ball) else Ball._scalar(other)
        size = abs(other.mid)
        rad = abs(self.mid) * (other.rad + U * size) + self.rad * (size + other.rad)
        return Ball(self.mid * other.mid, rad * _UP + _TINY, self.exponent + other.exponent)

    def sum(self) -> Real:
        rounding = gamma(len(self.mid))
        radius = mpq((self.rad.sum() + rounding * abs(self.mid).sum()) * (_UP + rounding))
        total, unit = mpq(self.mid.sum()), power_of_two(self.exponent)
        return between((total - radius) * unit, (total + radius) * unit)

    def max(self) -> Real:
        lo, hi = (self.mid - self.rad).max(), (self.mid + self.rad).max()
        unit = power_of_two(self.exponent)
        return Interval(mpq(math.nextafter(lo, -math.inf)) * unit, mpq(math.nextafter(hi, math.inf)) * unit)


class Exact:
    """Python integers times one positive rational."""

    def __init__(self, integers: Any, unit: Rational) -> None:
        self.integers, self.unit = integers, unit

    @classmethod
    def of(cls, values: Array) -> Self:
        if values.dtype == object:
            denominator = gmpy2.lcm(1, *(x.denominator for x in values))
            return cls(np.array([int(x * denominator) for x in values], dtype=object), mpq(1, denominator))
        mantissas, exponents = np.frexp(values)
        least = int(exponents[values != 0].min(initial=1024))
        shifts = np.maximum(exponents - least, 0).astype(object)
        return cls((mantissas * 2.0**53).astype(np.int64).astype(object) << shifts, power_of_two(least - 53))

    @classmethod
    def _scalar(cls, x: Rational) -> Self:
        return cls(int(x.numerator), mpq(1, x.denominator))

    def __getitem__(self, index: Any) -> "Exact":
        return Exact(self.integers[index], self.unit)

    def __neg__(self) -> "Exact":
        return Exact(-self.integers, self.unit)

    def __abs__(self) -> "Exact":
        return Exact(abs(self.integers), self.unit)

    def __add__(self, other: Any) -> "Exact":
        other = other if isinstance(other, Exact) else Exact._scalar(other)
        ratio = self.unit / other.unit
        mine, theirs = int(ratio.numerator), int(ratio.denominator)
        return Exact(self.integers * mine + other.integers * theirs, self.unit / mine)

    def __sub__(self, other: Any) -> "Exact":
        return self.__add__(-other)

    def __mul__(self, other: Any) -> "Exact":
        if isinstance(other, Exact):
            return Exact(self.integers * other.integers, self.unit * other.unit)
        return Exact(self.integers * gmpy2.sign(other), self.unit * abs(other or 1))

    def __matmul__(self, other: "Exact") -> "Exact":
        return Exact(self.integers @ other.integers, self.unit * other.unit)

    def sum(self) -> Rational:
        return self.integers.sum() * self.unit

    def max(self) -> Rational:
        return self.integers.max() * self.unit

    def rationals(self) -> Array:
        return self.integers * self.unit  # type: ignore[no-any-return]


Vector: TypeAlias = Any  # a Ball or an Exact; the two are never mixed


def dot(a: Vector, b: Vector) -> Real:
    return (a * b).sum()
