"""What a proof is made of. These are only records: `checker.py` decides whether they follow."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TypeAlias

import z3

from .terms import Term


@dataclass(frozen=True)
class Use:
    """A fact cited by name, with terms in place of some of its variables."""

    name: str
    values: tuple[tuple[str, Term], ...]
    conditional: bool


Citations: TypeAlias = Iterable[str | Use]


def use(name: str, /, **values: Term) -> Use:
    """A tuple given for `A` stands for the variables A0, A1, …"""
    return Use(name, tuple(values.items()), conditional=False)


def when(name: str, /, **values: Term) -> Use:
    """Cite a fact within a proof by cases: it gives its conclusion only in the cases that meet its hypotheses."""
    return Use(name, tuple(values.items()), conditional=True)


def citations(references: Citations) -> list[Use]:
    return [use(reference) if isinstance(reference, str) else reference for reference in references]


@dataclass(frozen=True)
class Fact:
    """`show` holds for all values of the variables that meet the hypotheses."""

    name: str
    show: Term

    def __post_init__(self) -> None:
        # A fact must say the same when it is cited as when it was checked, so it keeps no list or generator.
        for name, value in vars(self).items():
            if isinstance(value, Iterable) and not isinstance(value, str | z3.AstRef):
                object.__setattr__(self, name, tuple(value))

    @property
    def hypotheses(self) -> list[Term]:
        return []

    @property
    def cited(self) -> list[str]:
        return []


@dataclass(frozen=True)
class Assumption(Fact):
    """Taken without proof. With `over=(k, limit)` it is assumed for 0 ≤ k < limit only."""

    over: tuple[Term, Term] | None = None

    @property
    def hypotheses(self) -> list[Term]:
        return [] if self.over is None else [self.over[0] >= 0, self.over[0] < self.over[1]]


@dataclass(frozen=True)
class Deduction(Fact):
    """`show` follows from `given` and the facts in `by`. Each of those may lean on the ones before it.

    If `folded`, it follows with each named quantity taken as a bare symbol, of which only those facts are known.
    """

    given: Iterable[Term] = ()
    by: Citations = ()
    folded: bool = False

    @property
    def hypotheses(self) -> list[Term]:
        return list(self.given)

    @property
    def cited(self) -> list[str]:
        return [each.name for each in citations(self.by)]


class Headline(Deduction):
    """A result to be listed. Its conclusion must be well defined, and an example must meet its hypotheses."""


@dataclass(frozen=True)
class Induction(Fact):
    """`show` holds for 0 ≤ on ≤ up_to: `base` proves it at 0, and `by` carries it from `on` to `on + 1`."""

    on: Term = field(kw_only=True)
    up_to: Term = field(kw_only=True)
    given: Iterable[Term] = ()
    base: Citations = ()
    by: Citations = ()

    @property
    def hypotheses(self) -> list[Term]:
        return [*self.given, self.on >= 0, self.on <= self.up_to]

    @property
    def cited(self) -> list[str]:
        return [each.name for each in citations([*self.base, *self.by])]
