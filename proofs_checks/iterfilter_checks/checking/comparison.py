"""One inequality or identity between measured quantities, and what the measurements settle about it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal, NamedTuple

from gmpy2 import mpq

from iterfilter_checks.checking.allowances import LARGEST_SHARE
from iterfilter_checks.numerics.interval import ZERO, Operand, Rational, Real, ends, lower, show, sqrt, to_float, upper

_AGREEMENT = mpq(1, 10**6)  # the loosest enclosures in which two sides that overlap count as equal


class Outcome(StrEnum):
    """In rising order of concern."""

    HOLDS = "holds"
    WITHIN_ROUNDING = "holds within rounding"
    PREMISE_NOT_MET = "premise not met"
    UNDECIDED = "undecided"
    VIOLATED = "violated"

    @property
    def passed(self) -> bool:
        return self in (Outcome.HOLDS, Outcome.WITHIN_ROUNDING)


class Tolerance(NamedTuple):
    """`allowance` is what a candidate's rounding may add to the right side (to its root, if that is squared).

    A violation must exceed all of it, but a pass may use only a small share of `scale`. With no allowance, the sides
    are the checks' own and may be equal, which enclosures cannot show; `scale` is then the usual size of such terms.
    """

    scale: Operand
    allowance: Rational | None = None


@dataclass(slots=True)
class Comparison:
    """`left relation right`. If `squared`, both sides are held as squares and shown as their roots."""

    left: Operand
    relation: Literal["<", "≤", "="]
    right: Operand
    label: str = ""
    squared: bool = False
    tolerance: Callable[[], Tolerance] | None = None  # worked out only if the comparison does not hold outright

    def truth(self) -> bool | None:
        """Whether the relation holds as it stands; None if the enclosures cannot tell."""
        return _truth(self.left, self.relation, self.right)

    def settled(self, patient: bool = False) -> "Settled":
        """If `patient`, a sharper measurement is cheap, so sides that may be equal are left undecided for it."""
        outcome, allowed = self._outcome(patient)
        return Settled(self.left, self.relation, self.right, self.label, self.squared, None, outcome, allowed)

    def _outcome(self, patient: bool) -> tuple[Outcome, Rational]:
        truth = self.truth()
        if truth:
            return Outcome.HOLDS, ZERO
        as_it_stands = Outcome.UNDECIDED if truth is None else Outcome.VIOLATED
        if self.tolerance is None or (truth is None and patient and self.squared and lower(self.right) > 0):
            return as_it_stands, ZERO
        scale, allowance = self.tolerance()
        if allowance is None:
            lo, hi = ends(ZERO + self.left - self.right)
            agree = truth is None and not patient and hi - lo <= _AGREEMENT * lower(scale)
            return Outcome.WITHIN_ROUNDING if agree else as_it_stands, ZERO
        share = min(allowance, LARGEST_SHARE * lower(scale))
        if self._truth_with(share):
            return Outcome.WITHIN_ROUNDING, share
        return Outcome.VIOLATED if self._truth_with(allowance) is False else Outcome.UNDECIDED, allowance

    def _truth_with(self, extra: Rational) -> bool | None:
        slack = extra * (extra + 2 * sqrt(self.right)) if self.squared else extra
        return _truth(self.left, "≤", self.right + slack)


@dataclass(slots=True)
class Settled(Comparison):
    """A comparison with its outcome, and the allowance that this rests on."""

    outcome: Outcome = Outcome.UNDECIDED
    allowed: Rational = ZERO

    @property
    def sides(self) -> tuple[Real, Real]:
        return (sqrt(self.left), sqrt(self.right)) if self.squared else (ZERO + self.left, ZERO + self.right)

    @property
    def margin(self) -> Real:
        left, right = self.sides
        return right - left

    @property
    def ratio(self) -> float | None:
        """Left over right, 1 at the bound; None where the right side may be 0."""
        if lower(self.right) <= 0:
            return None
        quotient = max(lower(self.left), ZERO) / upper(self.right)
        ratio = to_float(quotient)
        return ratio if not self.squared else math.sqrt(ratio) if ratio < math.inf else to_float(sqrt(quotient))

    @property
    def figures(self) -> str:
        """The two sides, with enough digits to show a violation."""
        left, right = self.sides
        violated = self.outcome is Outcome.VIOLATED
        telling_apart = (digits for digits in (4, 7, 10, 17) if show(left, digits) != show(right, digits))
        digits = next(telling_apart, 4) if violated else 4
        relation = {"<": "≮", "≤": "≰", "=": "≠"}[self.relation] if violated else self.relation
        matters = self.allowed and not (violated and 10**4 * self.allowed < upper(left))
        rounding = f" + {show(self.allowed, 2)} for rounding" if matters else ""
        return f"{show(left, digits)} {relation} {show(right, digits)}{rounding}"

    def __str__(self) -> str:
        return f"{self.label}:  {self.figures}" if self.label else self.figures


def _truth(left: Operand, relation: str, right: Operand) -> bool | None:
    (left_lo, left_hi), (right_lo, right_hi) = ends(left), ends(right)
    if relation == "<":
        return True if left_hi < right_lo else False if left_lo >= right_hi else None
    if relation == "≤":
        return True if left_hi <= right_lo else False if left_lo > right_hi else None
    if left_hi < right_lo or right_hi < left_lo:
        return False
    return True if left_lo == left_hi == right_lo == right_hi else None
