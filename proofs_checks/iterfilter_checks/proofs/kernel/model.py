"""Evaluate statements exactly in one finite example, to show that the assumptions and hypotheses can be met."""

import itertools
import math
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any

import z3
from z3.z3num import Numeral

from .facts import Assumption, Fact
from .terms import ProofError, Term, body_at, i, is_root, is_sum, opened, unfold, variables_of

OPERATIONS: dict[int, Callable[..., Any]] = {
    z3.Z3_OP_TRUE: lambda: True,
    z3.Z3_OP_FALSE: lambda: False,
    z3.Z3_OP_ADD: lambda *terms: sum(terms),
    z3.Z3_OP_SUB: lambda first, *rest: first - sum(rest),
    z3.Z3_OP_UMINUS: lambda term: 0 - term,
    z3.Z3_OP_MUL: lambda *factors: math.prod(factors),
    z3.Z3_OP_DIV: lambda top, bottom: 0 if bottom == 0 else Fraction(1) * top / bottom,  # any value will do for x/0
    z3.Z3_OP_POWER: lambda base, exponent: math.prod([base] * int(exponent)),
    z3.Z3_OP_TO_REAL: Fraction,
    z3.Z3_OP_EQ: operator.eq,
    z3.Z3_OP_DISTINCT: lambda *terms: all(a != b for a, b in itertools.combinations(terms, 2)),
    z3.Z3_OP_LE: operator.le,
    z3.Z3_OP_LT: operator.lt,
    z3.Z3_OP_GE: operator.ge,
    z3.Z3_OP_GT: operator.gt,
    z3.Z3_OP_NOT: operator.not_,
    z3.Z3_OP_AND: lambda *parts: all(parts),
    z3.Z3_OP_OR: lambda *parts: any(parts),
    z3.Z3_OP_IMPLIES: lambda premise, conclusion: conclusion or not premise,
    z3.Z3_OP_ITE: lambda condition, then, otherwise: then if condition else otherwise,
}


class Model:
    """`meanings` gives each fixed symbol a function; `elements` lists terms for the values of each sort.

    The list must be complete for a declared sort. For numbers it holds the values worth trying.
    """

    def __init__(self, meanings: Mapping[str, Callable[..., Any]], elements: Mapping[Term, Sequence[Term]]) -> None:
        self._meanings = meanings
        self._elements = elements
        self._values: dict[int, tuple[Term, Any]] = {}

    def confirm(self, assumption: Assumption) -> None:
        """The assumption is true here, for every value of its variables."""
        cases = [assumption.show]
        if assumption.over is not None:
            index, limit = assumption.over
            cases = [z3.substitute(cases[0], (index, z3.IntVal(at))) for at in range(self.value(limit))]
        for case in cases:
            if any(z3.is_arith(free) for free in variables_of(case)):
                raise ProofError("it ranges over infinitely many numbers, so no example can confirm it")
            if not all(self.value(instance) for instance in self._instances(case)):
                raise ProofError("it is false in an example, so the assumptions may contradict each other")

    def exhibits(self, fact: Fact) -> bool:
        """Whether some values meet all the hypotheses. The conclusion must then be true."""
        for instance in self._instances(z3.Implies(z3.And(fact.hypotheses), fact.show)):
            if all(self.value(hypothesis) for hypothesis in instance.arg(0).children()):
                if not self.value(instance):
                    raise ProofError("its conclusion is false in an example")
                return True
        return False

    def _instances(self, statement: Term) -> Iterator[Term]:
        free = variables_of(statement)
        for values in itertools.product(*(self._elements[each.sort()] for each in free)):
            yield z3.substitute(statement, *zip(free, values, strict=True))

    def value(self, term: Term) -> Any:
        key = term.get_id()
        if key not in self._values:
            self._values[key] = term, self._compute(unfold(term))
        return self._values[key][1]

    def _compute(self, term: Term) -> Any:
        if z3.is_quantifier(term):
            limit, statement = opened(term)
            return all(self.value(z3.substitute(statement, (i, z3.IntVal(at)))) for at in range(self.value(limit)))
        if is_sum(term):
            return sum(self.value(body_at(term.arg(0), z3.IntVal(at))) for at in range(self.value(term.arg(1))))
        if is_root(term):
            return Numeral(max(self.value(term.arg(0)), 0)).root(2)  # an algebraic number, so still exact
        if z3.is_int_value(term):
            return term.as_long()
        if z3.is_rational_value(term):
            return term.as_fraction()
        symbol = term.decl()
        fixed = symbol.kind() == z3.Z3_OP_UNINTERPRETED
        operation = self._meanings.get(symbol.name()) if fixed else OPERATIONS.get(symbol.kind())
        if operation is None:
            raise ProofError(f"{symbol.name()} has no meaning in the examples")
        return operation(*map(self.value, term.children()))
