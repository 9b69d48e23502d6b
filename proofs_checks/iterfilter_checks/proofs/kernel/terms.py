"""The language of the proofs: Z3's terms, finite sums, roots, named quantities, and variables for any value."""

from collections.abc import Sequence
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
root = z3.Function("root", z3.RealSort(), z3.RealSort())  # √; nothing is known of it below 0
_SUM = z3.Function("Σ", z3.ArraySort(z3.IntSort(), z3.RealSort()), z3.IntSort(), z3.RealSort())

# Z3 reuses the id of a term that has been freed, so every table by id holds its terms.
_definitions: dict[int, tuple[Term, Sequence[Term], Term]] = {}
_unfolded: dict[int, tuple[Term, Term]] = {}


def sum_below(limit: Term, summand: Term, index: Term = i) -> Term:
    """The sum over 0 ≤ index < limit."""
    return _SUM(z3.Lambda([index], summand), limit)


def all_below(limit: Term, statement: Term) -> Term:
    """The statement holds for every 0 ≤ i < limit."""
    return z3.ForAll([i], z3.Implies(z3.And(i >= 0, i < limit), statement))


def define(name: str, parameters: Sequence[Term], body: Term) -> Term:
    """A function that abbreviates `body`. It is new, and depends on its parameters alone, so it adds no fact."""
    function = z3.Function(name, *(parameter.sort() for parameter in parameters), body.sort())
    uses = [term.decl() for term in subterms(unfold(body), within_sums=True) if z3.is_app(term)]
    if function.get_id() in _definitions or any(map(function.eq, uses)):
        raise ProofError(f"{name} is already in use")
    if {each.get_id() for each in variables_of(body)} - {parameter.get_id() for parameter in parameters}:
        raise ProofError(f"{name} depends on a variable that is not its parameter")
    _definitions[function.get_id()] = function, tuple(parameters), body
    _unfolded.clear()
    return function


def expansion(term: Term) -> Term | None:
    """What a named quantity abbreviates; None for any other term."""
    if not z3.is_app(term) or term.decl().get_id() not in _definitions:
        return None
    _, parameters, body = _definitions[term.decl().get_id()]
    return z3.substitute(body, *zip(parameters, term.children(), strict=True))


def unfold(term: Term) -> Term:
    """The term with no named quantity left in it."""
    key = term.get_id()
    if key not in _unfolded:
        if (body := expansion(term)) is not None:
            plain = unfold(body)
        elif parts := [unfold(part) for part in term.children()]:
            array = (z3.Ast * len(parts))(*(part.as_ast() for part in parts))
            plain = z3.z3._to_expr_ref(z3.Z3_update_term(term.ctx_ref(), term.as_ast(), len(parts), array), term.ctx)
        else:
            plain = term
        _unfolded[key] = term, plain
    return _unfolded[key][1]


def is_sum(term: Term) -> bool:
    return bool(z3.is_app(term) and term.decl().eq(_SUM))


def is_root(term: Term) -> bool:
    return bool(z3.is_app(term) and term.decl().eq(root))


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


def conjuncts(statement: Term) -> list[Term]:
    if not z3.is_and(statement):
        return [statement]
    return [part for child in statement.children() for part in conjuncts(child)]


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
