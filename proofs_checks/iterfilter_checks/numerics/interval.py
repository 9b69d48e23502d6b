"""Real numbers, known exactly (a rational) or between two rationals (an interval)."""

import math
from functools import lru_cache
from typing import TypeAlias

import gmpy2
from gmpy2 import mpq

Rational: TypeAlias = mpq  # never mix it with a float: the result would be rounded

ZERO = mpq(0)
_ROOT_BITS = 256


class Interval:
    """Some real number in [lo, hi]. The ends are exact, so the operations need no directed rounding."""

    __slots__ = ("hi", "lo")

    def __init__(self, lo: Rational, hi: Rational) -> None:
        self.lo, self.hi = lo, hi

    def __repr__(self) -> str:
        return f"[{show(self.lo, 17)}, {show(self.hi, 17)}]"

    def __neg__(self) -> "Interval":
        return Interval(-self.hi, -self.lo)

    def __add__(self, other: "Operand") -> "Interval":
        lo, hi = ends(other)
        return Interval(self.lo + lo, self.hi + hi)

    def __sub__(self, other: "Operand") -> "Interval":
        lo, hi = ends(other)
        return Interval(self.lo - hi, self.hi - lo)

    def __rsub__(self, other: Rational | int) -> "Real":
        return -self + other

    def __mul__(self, other: "Operand") -> "Real":
        lo, hi = ends(other)
        if self.lo >= 0 and lo >= 0:
            return between(self.lo * lo, self.hi * hi)
        corners = self.lo * lo, self.lo * hi, self.hi * lo, self.hi * hi
        return between(min(corners), max(corners))

    def __truediv__(self, other: "Operand") -> "Real":
        return self * _reciprocal(other)

    def __rtruediv__(self, other: Rational | int) -> "Real":
        return _reciprocal(self) * other

    __radd__ = __add__
    __rmul__ = __mul__


Real: TypeAlias = Rational | Interval
Operand: TypeAlias = Real | int


def rational(x: object) -> Rational:
    """The exact value of a finite int, float, fraction or mpmath number."""
    if isinstance(x, float):
        return mpq(*x.as_integer_ratio())  # a few times faster than mpq(x)
    if hasattr(x, "_mpf_"):
        sign, mantissa, exponent, _ = x._mpf_
        return mpq(-mantissa if sign else mantissa) * power_of_two(exponent)
    return mpq(x.item() if hasattr(x, "item") else x)  # type: ignore[arg-type]


@lru_cache(maxsize=1024)
def power_of_two(exponent: int) -> Rational:
    return mpq(1 << exponent) if exponent >= 0 else mpq(1, 1 << -exponent)


def ends(x: Operand) -> tuple[Rational, Rational]:
    if isinstance(x, Interval):
        return x.lo, x.hi
    if isinstance(x, mpq):
        return x, x
    if isinstance(x, int):
        return mpq(x), mpq(x)
    raise TypeError(f"{x!r} may have been rounded")


def lower(x: Operand) -> Rational:
    return ends(x)[0]


def upper(x: Operand) -> Rational:
    return ends(x)[1]


def between(lo: Rational, hi: Rational) -> Real:
    return lo if lo == hi else Interval(lo, hi)


def _reciprocal(x: Operand) -> Real:
    lo, hi = ends(x)
    if lo <= 0 <= hi:
        raise ZeroDivisionError("the divisor may be 0")
    return between(mpq(1) / hi, mpq(1) / lo)


def square(x: Operand) -> Real:
    lo, hi = ends(x)
    return between(max(lo, -hi, ZERO) ** 2, max(-lo, hi) ** 2)


def sqrt(x: Operand) -> Real:
    """The root of a number known to be at least 0. It is exact for the square of a rational."""
    lo, hi = ends(x)
    return between(_root_ends(max(lo, ZERO))[0], _root_ends(hi)[1])


@lru_cache(maxsize=64)
def _root_ends(x: Rational) -> tuple[Rational, Rational]:
    root, remainder = gmpy2.isqrt_rem(x.numerator * x.denominator << 2 * _ROOT_BITS)
    denominator = x.denominator << _ROOT_BITS
    return mpq(root, denominator), mpq(root + bool(remainder), denominator)


def sum_of_roots_squared(p: Real, q: Real) -> Real:
    """(√p + √q)², with one root only, so that a rational result is exact."""
    return p + q + 2 * sqrt(p * q)


def larger(x: Operand, y: Operand) -> Real:
    return between(max(lower(x), lower(y)), max(upper(x), upper(y)))


def smaller(x: Operand, y: Operand) -> Real:
    return -larger(-x, -y)


def middle(x: Operand) -> Rational:
    return (x.lo + x.hi) / 2 if isinstance(x, Interval) else lower(x)


def to_float(x: Operand) -> float:
    """The float nearest to the middle of x, whatever gmpy2's context; ±inf beyond the range of floats."""
    numerator, denominator = middle(x).as_integer_ratio()
    try:
        return int(numerator) / int(denominator)
    except OverflowError:
        return math.inf if numerator > 0 else -math.inf


def float_above(x: Operand) -> float:
    nearest = to_float(upper(x))
    return nearest if math.isinf(nearest) or mpq(nearest) >= upper(x) else math.nextafter(nearest, math.inf)


def show(x: Operand, digits: int = 4) -> str:
    """x in decimal, at any magnitude."""
    nearest = to_float(x)
    if 1e-300 < abs(nearest) < 1e300 or middle(x) == 0:
        return f"{nearest:.{digits}g}"
    with gmpy2.context(precision=64):
        return f"{gmpy2.mpfr(middle(x)):.{digits}g}"
