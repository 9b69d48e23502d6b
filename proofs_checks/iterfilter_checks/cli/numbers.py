"""Numbers as people type them."""

from fractions import Fraction


def number(typed: str) -> Fraction:
    """A decimal as it was typed, so that 0.1 is 1/10; a quotient of two; or a percentage."""
    top, slash, bottom = (typed[:-1], "/", "100") if typed.endswith("%") else typed.partition("/")
    try:
        return Fraction(repr(float(top))) / Fraction(repr(float(bottom)) if slash else 1)
    except ZeroDivisionError:
        raise ValueError(typed) from None


def fraction(typed: str) -> float:
    try:
        return float(number(typed))
    except OverflowError:
        raise ValueError(typed) from None
