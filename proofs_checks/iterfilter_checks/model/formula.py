"""A user's formula, such as 6*f/(n - 2*f). It is parsed and enclosed, never run: saved cases carry it."""

import ast
import functools
import operator
from collections.abc import Callable, Collection, Mapping
from fractions import Fraction

import gmpy2
from gmpy2 import mpq

from iterfilter.errors import InvalidParameter
from iterfilter_checks.numerics.interval import (
    Operand,
    Real,
    between,
    ends,
    larger,
    lower,
    smaller,
    sqrt,
    square,
    upper,
)

MAX_LENGTH = 300
_SPELLINGS = str.maketrans({"^": "**", "η": "eta", "σ": "sigma", "−": "-", "·": "*", "×": "*"})
_BITS = 128


class Undefined(ArithmeticError):
    """The formula has no value here, so the claim promises nothing."""


def _rising(name: str, x: Real) -> Real:
    """MPFR's function of that name, with every rounding directed outwards."""
    found = []
    for end, way in zip(ends(x), (gmpy2.RoundDown, gmpy2.RoundUp), strict=True):
        with gmpy2.context(precision=_BITS, round=way):
            value = getattr(gmpy2, name)(gmpy2.mpfr(end))
        if not gmpy2.is_finite(value) or abs(gmpy2.get_exp(value)) > 4096:
            raise Undefined
        found.append(mpq(value))
    return between(*found)


def _root(x: Real) -> Real:
    if lower(x) < 0:
        raise Undefined
    return sqrt(x)


def _power(x: Real, p: Operand) -> Real:
    exponent = lower(p)
    if exponent != upper(p) or exponent.denominator > 2 or abs(exponent) > 64:
        return mpq(0) if x == 0 and exponent > 0 else _rising("exp", p * _rising("log", x))
    if exponent < 0:
        return 1 / _power(x, -exponent)
    if exponent.denominator == 2:
        return _power(_root(x), 2 * exponent)
    return (square(_power(x, int(exponent // 2))) if exponent > 1 else mpq(1)) * (x if exponent % 2 else 1)


_OPERATORS: dict[type, Callable[..., Real]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: _power,
    ast.USub: operator.neg,
}
_FUNCTIONS: dict[tuple[str, int], Callable[..., Real]] = {
    ("sqrt", 1): _root,
    ("log", 1): functools.partial(_rising, "log"),
    ("exp", 1): functools.partial(_rising, "exp"),
    ("min", 2): smaller,
    ("max", 2): larger,
}
_Evaluate = Callable[[Mapping[str, Real]], Real]


class Formula:
    """`names` are the variables that it uses, out of those `allowed`."""

    def __init__(self, text: str, allowed: Collection[str]) -> None:
        self.names: set[str] = set()
        self._allowed = allowed
        try:
            if len(text) > MAX_LENGTH:
                raise SyntaxError(f"it is longer than {MAX_LENGTH} characters")
            self._evaluate = self._compiled(ast.parse(text.translate(_SPELLINGS).strip(), mode="eval").body)
        except (SyntaxError, ValueError) as error:
            raise InvalidParameter(
                f"cannot read the formula {text!r:.80}: {error.args[0]}. It may use numbers, {', '.join(allowed)}, "
                "+ - * / ^, sqrt, log, exp, and min or max of two; write each product with *"
            ) from None

    def __call__(self, values: Mapping[str, Real]) -> Real:
        try:
            return self._evaluate(values)
        except ZeroDivisionError:
            raise Undefined from None

    def _compiled(self, node: ast.expr) -> _Evaluate:
        match node:
            case ast.Constant(int() | float() as number):
                value = mpq(Fraction(repr(number)))  # as it was typed: 0.1 is a tenth
                return lambda _: value
            case ast.Name(name) if name in self._allowed:
                self.names.add(name)
                return operator.itemgetter(name)
            case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
                return self._applied(_OPERATORS[type(op)], [left, right])
            case ast.UnaryOp(op, operand) if type(op) in _OPERATORS:
                return self._applied(_OPERATORS[type(op)], [operand])
            case ast.Call(ast.Name(name), arguments, []) if (name, len(arguments)) in _FUNCTIONS:
                return self._applied(_FUNCTIONS[name, len(arguments)], arguments)
        raise SyntaxError(f"{ast.unparse(node)!r:.40} is not understood")

    def _applied(self, function: Callable[..., Real], nodes: list[ast.expr]) -> _Evaluate:
        operands = [self._compiled(node) for node in nodes]

        def evaluate(values: Mapping[str, Real]) -> Real:
            result = function(*(operand(values) for operand in operands))
            # Nested powers would otherwise grow without limit.
            if any(max(abs(end.numerator), end.denominator).bit_length() > 10**5 for end in ends(result)):
                raise Undefined
            return result

        return evaluate
