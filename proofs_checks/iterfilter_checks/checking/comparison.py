"""One inequality or identity between measured quantities, and what the measurements settle about it."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

from gmpy2 import mpq

from iterfilter_checks.checking.allowances import LARGEST_SHARE
from iterfilter_checks.numerics.interval import Rational, Real, ends, lower, show, sqrt, to_float, upper

_AGREEMENT = mpq(1, 10**6)  # the loosest enclosures in which an identity on large data counts as holding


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


@dataclass(slots=True)
class Comparison:
    """`left relation right`. If `squared`, both sides are held as squares and shown as their roots.

    `allowance` gives what rounding may add to the right side (to its root, if squared). A violation must exceed all
    of it, but a pass may use no more than a small share of `scale`. For an identity, `scale` is the size of its terms.
    """

    left: Real
    relation: Literal["<", "≤", "="]
    right: Real
    label: str = ""
    squared: bool = False
    allowance: Callable[[], Rational] | None = None
    scale: Real = 0
    allowed: Rational = 0  # the allowance, once it has been needed
    outcome: Outcome = Outcome.UNDECIDED

    def truth(self) -> bool | None:
        """Whether the relation holds as it stands; None if the enclosures cannot tell."""
        return _truth(self.left, self.relation, self.right)

    def settle(self, last_resort: bool) -> None:
        """Fix the outcome. `last_resort` says that no sharper measurement can follow."""
        self.outcome = self._outcome(last_resort)
        self.allowance = None  # it would keep the whole quantities in memory

    def _outcome(self, last_resort: bool) -> Outcome:
        truth = self.truth()
        if truth:
            return Outcome.HOLDS
        if truth is None and self.squared and lower(self.right) > 0 and not last_resort:
            return Outcome.UNDECIDED  # a norm at its bound may yet hold strictly
        if self.allowance is not None:
            full = self.allowance()
            self.allowed = min(full, LARGEST_SHARE * lower(self.scale))
            if self._truth_with(self.allowed):
                return Outcome.WITHIN_ROUNDING
            self.allowed = full
            return Outcome.VIOLATED if self._truth_with(full) is False else Outcome.UNDECIDED
        if truth is None and self.relation == "=" and last_resort:
            lo, hi = ends(self.left - self.right)
            if hi - lo <= _AGREEMENT * lower(self.scale):
                return Outcome.WITHIN_ROUNDING
        return Outcome.UNDECIDED if truth is None else Outcome.VIOLATED

    def _truth_with(self, extra: Rational) -> bool | None:
        slack = extra * (extra + 2 * sqrt(self.right)) if self.squared else extra
        return _truth(self.left, "≤", self.right + slack)

    @property
    def sides(self) -> tuple[Real, Real]:
        return (sqrt(self.left), sqrt(self.right)) if self.squared else (self.left, self.right)

    @property
    def margin(self) -> Real:
        left, right = self.sides
        return right - left

    @property
    def ratio(self) -> float | None:
        """Left over right, 1 at the bound; None where the right side may be 0."""
        if lower(self.right) <= 0:
            return None
        quotient = max(lower(self.left), 0) / mpq(upper(self.right))
        return to_float(sqrt(quotient) if self.squared else quotient)

    def __str__(self) -> str:
        left, right = self.sides
        violated = self.outcome is Outcome.VIOLATED
        telling_apart = (digits for digits in (4, 7, 10, 17) if show(left, digits) != show(right, digits))
        digits = next(telling_apart, 4) if violated else 4
        relation = {"<": "≮", "≤": "≰", "=": "≠"}[self.relation] if violated else self.relation
        matters = self.allowed and not (violated and 10**4 * self.allowed < upper(left))
        rounding = f" + {show(self.allowed, 2)} for rounding" if matters else ""
        label = f"{self.label}:  " if self.label else ""
        return f"{label}{show(left, digits)} {relation} {show(right, digits)}{rounding}"


def _truth(left: Real, relation: str, right: Real) -> bool | None:
    (left_lo, left_hi), (right_lo, right_hi) = ends(left), ends(right)
    if relation == "<":
        return True if left_hi < right_lo else False if left_lo >= right_hi else None
    if relation == "≤":
        return True if left_hi <= right_lo else False if left_lo > right_hi else None
    if left_hi < right_lo or right_hi < left_lo:
        return False
    return True if left_lo == left_hi == right_lo == right_hi else None
