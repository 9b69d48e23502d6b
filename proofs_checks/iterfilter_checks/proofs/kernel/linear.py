"""Multiply out a polynomial formula, and take each product as one new unknown. What follows from that does follow."""

from collections import defaultdict
from fractions import Fraction
from itertools import product
from math import prod
from typing import TypeAlias

import z3

from .terms import Term

Monomial: TypeAlias = tuple[int, ...]  # the ids of its factors, in order
Expansion: TypeAlias = dict[Monomial, Fraction]


class Lineariser:
    def __init__(self) -> None:
        self._unknowns: dict[Monomial, Term] = {(): z3.RealVal(1)}
        self._linear: dict[int, tuple[Term, Term]] = {}
        self._expansions: dict[int, tuple[Term, Expansion]] = {}

    def __call__(self, term: Term) -> Term:
        key = term.get_id()
        if key not in self._linear:
            if z3.is_mul(term) and z3.is_real(term):
                parts = [z3.RealVal(times) * self._unknown(each) for each, times in self._expand(term).items() if times]
                linear = z3.Sum(parts) if parts else z3.RealVal(0)
            else:
                linear = term.decl()(*map(self, term.children())) if term.num_args() else term
            self._linear[key] = term, linear
        return self._linear[key][1]

    def _unknown(self, monomial: Monomial) -> Term:
        if monomial not in self._unknowns:
            self._unknowns[monomial] = z3.FreshReal()
        return self._unknowns[monomial]

    def _expand(self, term: Term) -> Expansion:
        key = term.get_id()
        if key not in self._expansions:
            self._expansions[key] = term, self._multiply_out(term)
        return self._expansions[key][1]

    def _multiply_out(self, term: Term) -> Expansion:
        if z3.is_rational_value(term):
            return {(): term.as_fraction()}
        kind = term.decl().kind()
        if kind not in (z3.Z3_OP_ADD, z3.Z3_OP_SUB, z3.Z3_OP_UMINUS, z3.Z3_OP_MUL):
            self._unknowns[(term.get_id(),)] = self(term)
            return {(term.get_id(),): Fraction(1)}
        parts = [self._expand(part) for part in term.children()]
        result: Expansion = defaultdict(Fraction)
        if kind == z3.Z3_OP_MUL:
            for picked in product(*(part.items() for part in parts)):
                monomials, coefficients = zip(*picked, strict=True)
                result[tuple(sorted(sum(monomials, ())))] += prod(coefficients)
            return result
        for position, part in enumerate(parts):
            sign = -1 if kind == z3.Z3_OP_UMINUS or (kind == z3.Z3_OP_SUB and position) else 1
            for monomial, coefficient in part.items():
                result[monomial] += sign * coefficient
        return result
