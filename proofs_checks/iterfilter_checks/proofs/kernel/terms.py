"""The language of the proofs: Z3's terms, finite sums, and variables that stand for any value."""

from typing import Any, TypeAlias

import z3

Term: TypeAlias = Any  # a Z3 expression; Z3 ships no types


class ProofError(Exception):
    """A step does not follow, or is not well formed."""


def variable(name: str, sort: Term) -> Term:
    """A fact holds for every value of its variables. Any other symbol is fixed, and cannot be substituted for."""
    return z3.Const(f"?{name}", sort)


def reals(names: str) -> list[Term]:
    return [variable(name, z3.RealSort()) for name in names.split()]


i = variable("i", z3.IntSort())
_SUM = z3.Function("Σ", z3.ArraySort(z3.IntSort(), z3.RealSort()), z3.IntSort(), z3.RealSort())


def sum_below(limit: Term, summand: Term, index: Term = i) -> Term:
    """The sum over 0 ≤ index < limit. All that is known of it is Σ(0) = 0 and Σ(m + 1) = Σ(m) + summand(m)."""
    return _SUM(z3.Lambda([index], summand), limit)


def all_below(limit: Term, statement: Term) -> Term:
    """The statement holds for every 0 ≤ i < limit."""
    return z3.ForAll([i], z3.Implies(z3.And(i >= 0, i < limit), statement))


def is_sum(term: Term) -> bool:
    return bool(z3.is_app(term) and term.decl().eq(_SUM))


def body_at(binder: Term, index: Term) -> Term:
    """What a summand or an `all_below` says at one index."""
    return z3.substitute_vars(binder.body(), index)


def opened(statement: Term) -> tuple[Term, Term]:
    """The limit of an `all_below`, and what it says at i."""
    if statement.is_forall() and statement.num_vars() == 1 and statement.var_sort(0) == i.sort():
        body = body_at(statement, i)
        if z3.is_implies(body) and z3.is_and(body.arg(0)) and z3.is_lt(bound := body.arg(0).children()[-1]):
            limit = bound.arg(1)
            if all_below(limit, body.arg(1)).eq(statement) and not mentions(limit, i):
                return limit, body.arg(1)
    raise ProofError("the only quantifier allowed is all_below")


def mentions(term: Term, symbol: Term) -> bool:
    return not z3.substitute(term, (symbol, z3.FreshConst(symbol.sort()))).eq(term)


def subterms(*terms: Term, within_sums: bool) -> list[Term]:
    """Each subterm once. Those within a binder may hold its bound index."""
    found: dict[int, Term] = {}
    pending = list(terms)
    while pending:
        term = pending.pop()
        if term.get_id() not in found:
            found[term.get_id()] = term
            if within_sums or not z3.is_quantifier(term):
                pending += term.children()
    return list(found.values())


def variables_of(*terms: Term) -> list[Term]:
    constants = filter(z3.is_const, subterms(*terms, within_sums=True))
    return [constant for constant in constants if constant.decl().name().startswith("?")]
