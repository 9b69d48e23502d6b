"""What a proof is made of. These are only records: `checker.py` decides whether they follow."""

from collections.abc import Sequence
from dataclasses import dataclass

import z3

from .terms import Term


@dataclass(frozen=True)
class Use:
    """A fact cited by name, with terms in place of some of its variables."""

    name: str
    values: dict[str, Term]
    conditional: bool = False


def use(name: str, /, **values: Term) -> Use:
    """A tuple given for `A` stands for the variables A0, A1, …"""
    return Use(name, values)


def when(name: str, /, **values: Term) -> Use:
    """Cite a fact within a proof by cases: it gives its conclusion only in the cases that meet its hypotheses."""
    return Use(name, values, conditional=True)


@dataclass(frozen=True)
class Assumption:
    """Taken without proof. With `over=(k, limit)` it is assumed for 0 ≤ k < limit only."""

    name: str
    show: Term
    over: tuple[Term, Term] | None = None

    @property
    def hypotheses(self) -> list[Term]:
        return [] if self.over is None else [self.over[0] >= 0, self.over[0] < self.over[1]]


@dataclass(frozen=True, kw_only=True)
class _Proved:
    given: Sequence[Term] = ()
    show: Term
    by: Sequence[str | Use] = ()
    claim: str = ""  # a headline result says here, in the lecture's symbols, what it shows


@dataclass(frozen=True)
class Step(_Proved):
    """`show` follows from `given` and the facts in `by`. Each of those may lean on the ones before it."""

    name: str

    @property
    def hypotheses(self) -> list[Term]:
        return list(self.given)


@dataclass(frozen=True)
class Induction(_Proved):
    """`show` holds for 0 ≤ on ≤ up_to: `base` proves it at 0, and `by` carries it from `on` to `on + 1`."""

    name: str
    on: Term
    up_to: Term
    base: Sequence[str | Use] = ()

    @property
    def hypotheses(self) -> list[Term]:
        return [*self.given, self.on >= 0, self.on <= self.up_to]


Fact = Assumption | Step | Induction


def citations(references: Sequence[str | Use]) -> list[Use]:
    return [use(reference) if isinstance(reference, str) else reference for reference in references]


def cited_names(fact: Fact) -> list[str]:
    if isinstance(fact, Assumption):
        return []
    return [cited.name for cited in citations([*fact.by, *(fact.base if isinstance(fact, Induction) else ())])]


def conjuncts(statement: Term) -> list[Term]:
    return (
        [part for child in statement.children() for part in conjuncts(child)] if z3.is_and(statement) else [statement]
    )
