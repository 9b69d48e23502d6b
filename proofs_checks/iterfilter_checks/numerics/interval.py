"""Real numbers, known exactly (a rational) or between two rationals (an interval)."""

import math
from typing import Any, TypeAlias

import gmpy2
from gmpy2 import mpq

Rational: TypeAlias = Any  # gmpy2.mpq, or an int. Never mix it with a float: the result would be rounded.
Real: TypeAlias = Any  # a Rational or an Interval

_ROOT_BITS = 256


def rational(x: Any) -> Rational:
    """The exact value of a finite int, float, fraction or mpmath number."""
    if hasattr(x, "_mpf_"):
        sign, mantissa, exponent, _ = x._mpf_
        return (-1) ** sign * mpq(mantissa) * power_of_two(exponent)
    return mpq(x.item() if hasattr(x, "item") else x)


def power_of_two(exponent: int) -> Rational:
    return mpq(1 << exponent) if exponent >= 0 else mpq(1, 1 << -exponent)


def ends(x: Real) -> tuple[Rational, Rational]:
    if isinstance(x, Interval):
        return x.lo, x.hi
    if not isinstance(x, mpq | int):
        raise TypeError(f"{x!r} may have been rounded")
    return x, x


def lower(x: Real) -> Rational:
    return ends(x)[0]


def upper(x: Real) -> Rational:
    return ends(x)[1]


def between(lo: Rational, hi: Rational) -> Real:
    return lo if lo == hi else Interval(lo, hi)


class Interval:
    """Some real number in [lo, hi]. The ends are exact, so the operations need no directed rounding."""

    __slots__ = ("hi", "lo")

    def __init__(self, lo: Rational, hi: Rational) -> None:
        self.lo, self.hi = lo, hi

    def __repr__(self) -> str:
        return f"[{show(self.lo, 17)}, {show(self.hi, 17)}]"

    def __neg__(self) -> "Interval":
        return Interval(-self.hi, -self.lo)

    def __add__(self, other: Real) -> "Interval":
        lo, hi = ends(other)
        return Interval(self.lo + lo, self.hi + hi)

    def __sub__(self, other: Real) -> "Interval":
        lo, hi = ends(other)
        return Interval(self.lo - hi, self.hi - lo)

    def __rsub__(self, other: Real) -> Real:
        return -self + other

    def __mul__(self, other: Real) -> Real:
        lo, hi = ends(other)
        corners = self.lo * lo, self.lo * hi, self.hi * lo, self.hi * hi
        return between(min(corners), max(corners))

    def __truediv__(self, other: Real) -> Real:
        return self * _reciprocal(other)

    def __rtruediv__(self, other: Real) -> Real:
        return _reciprocal(self) * other

    __radd__ = __add__
    __rmul__ = __mul__


def _reciprocal(x: Real) -> Real:
    lo, hi = ends(x)
    if lo <= 0 <= hi:
        raise ZeroDivisionError("the divisor may be 0")
    return between(mpq(1) / hi, mpq(1) / lo)


def square(x: Real) -> Real:
    lo, hi = ends(x)
    return between(max(lo, -hi, 0) ** 2, max(-lo, hi) ** 2)


def sqrt(x: Real) -> Real:
    """The root of a number known to be at least 0. It is exact for the square of a rational."""
    lo, hi = ends(x)
    return between(_root_ends(max(lo, 0))[0], _root_ends(hi)[1])


def _root_ends(x: Rational) -> tuple[Rational, Rational]:
    root, remainder = gmpy2.isqrt_rem(x.numerator * x.denominator << 2 * _ROOT_BITS)
    denominator = x.denominator << _ROOT_BITS
    return mpq(root, denominator), mpq(root + bool(remainder), denominator)


def sum_of_roots_squared(p: Real, q: Real) -> Real:
    """(√p + √q)², with one root only, so that a rational result is exact."""
    return p + q + 2 * sqrt(p * q)


def larger(x: Real, y: Real) -> Real:
    return between(max(lower(x), lower(y)), max(upper(x), upper(y)))


def smaller(x: Real, y: Real) -> Real:
    return -larger(-x, -y)


def middle(x: Real) -> Rational:
    return mpq(sum(ends(x))) / 2


def to_float(x: Real) -> float:
    """A float near x, for display and steering; ±inf beyond the range of floats."""
    return float(gmpy2.mpfr(middle(x)))


def float_above(x: Real) -> float:
    nearest = to_float(upper(x))
    return nearest if math.isinf(nearest) or mpq(nearest) >= upper(x) else math.nextafter(nearest, math.inf)


def show(x: Real, digits: int = 4) -> str:
    """x in decimal, at any magnitude."""
    nearest = to_float(x)
    if 1e-300 < abs(nearest) < 1e300 or middle(x) == 0:
        return f"{nearest:.{digits}g}"
    return f"{gmpy2.mpfr(middle(x)):.{digits}g}"
