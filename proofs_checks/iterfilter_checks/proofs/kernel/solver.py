"""Turn formulas into polynomial arithmetic, and ask Z3 whether a goal follows from them.

Each sum, root, function value, quotient and `all_below` becomes one unknown. That forgets information and adds none,
so whatever follows here does follow.
"""

from collections.abc import Sequence

import z3

from .model import OPERATIONS
from .terms import ProofError, Term, body_at, conjuncts, i, is_root, is_sum, opened


class Solver:
    """It allows Z3 `seconds` for each question, and remembers the answers."""

    def __init__(self, seconds: float) -> None:
        self._milliseconds = max(1, round(1000 * seconds))
        self._translated: dict[int, tuple[Term, Term, dict[int, Term]]] = {}
        self._function_values: dict[int, tuple[Term, Term]] = {}
        self._answers: dict[int, tuple[Term, bool]] = {}
        # Most steps only join earlier ones, which needs no reasoning about products. Solver 2 is named because
        # the default one starts on them in spite of `arith.nl`, and can then stall.
        self._linear = z3.Then(z3.With("simplify", som=True), z3.With("smt", **{"arith.solver": 2, "arith.nl": False}))

    def follows(self, known: Sequence[Term], goal: Term) -> bool:
        """Raises ProofError if Z3 does not decide."""
        question = z3.Implies(z3.And(known), goal)
        if question.get_id() not in self._answers:
            stated = {part.get_id() for part in conjuncts(question.arg(0))}
            left = [part for part in conjuncts(goal) if part.get_id() not in stated]
            answer = not any(self._satisfiable([*known, z3.Not(part)]) for part in left)
            self._answers[question.get_id()] = question, answer
        return self._answers[question.get_id()][1]

    def _satisfiable(self, formulas: Sequence[Term]) -> bool:
        known: dict[int, Term] = {}
        query = z3.And([self._translate(formula, known) for formula in formulas] + list(known.values()))
        if self._ask(self._linear.solver(), query) == z3.unsat:
            return False
        # In a context of its own, the search does not depend on what was proved before.
        context = z3.Context()
        nonlinear = z3.Tactic("qfnra-nlsat", context).solver()
        answer = self._ask(nonlinear, z3.substitute(query, *self._function_values.values()).translate(context))
        if answer == z3.unknown:
            raise ProofError(f"Z3 answered unknown ({nonlinear.reason_unknown()})")
        return bool(answer == z3.sat)

    def _ask(self, solver: z3.Solver, query: Term) -> Term:
        solver.set(timeout=self._milliseconds, ctrl_c=False)
        solver.add(query)
        return solver.check()

    def _translate(self, term: Term, known: dict[int, Term]) -> Term:
        """The polynomial form of a term. What is known about its new unknowns is added to `known`."""
        if term.get_id() not in self._translated:
            own: dict[int, Term] = {}
            self._translated[term.get_id()] = term, self._rewrite(term, own), own
        _, polynomial, own = self._translated[term.get_id()]
        known.update(own)
        return polynomial

    def _rewrite(self, term: Term, known: dict[int, Term]) -> Term:
        def unknown() -> Term:
            return z3.FreshConst(term.sort())

        if z3.is_quantifier(term):
            opened(term)
            holds = unknown()
            known[term.get_id()] = z3.Implies(holds, self._translate(body_at(term, i), known))
            return holds
        if is_sum(term):
            return z3.RealVal(0) if term.arg(1).eq(z3.IntVal(0)) else unknown()
        if term.num_args() == 0:
            return term
        if term.decl().kind() == z3.Z3_OP_UNINTERPRETED and not is_root(term):
            self._function_values[term.get_id()] = term, unknown()
            return term
        parts = [self._translate(part, known) for part in term.children()]
        if is_root(term):
            value = unknown()
            known[term.get_id()] = z3.Implies(parts[0] >= 0, z3.And(value >= 0, value * value == parts[0]))
            return value
        if z3.is_div(term):  # nothing is known about a quotient by 0
            quotient = unknown()
            known[term.get_id()] = z3.Implies(parts[1] != 0, quotient * parts[1] == parts[0])
            return quotient
        if term.decl().kind() == z3.Z3_OP_POWER:  # Z3's own power is partial, and outside polynomial arithmetic
            base, exponent = parts
            if not (z3.is_rational_value(exponent) and exponent.is_int_value() and exponent.as_long() > 0):
                raise ProofError("an exponent must be a positive whole number")
            return z3.Product([base] * exponent.as_long())
        if term.decl().kind() not in OPERATIONS:
            raise ProofError(f"{term.decl().name()} is not in the language of the proofs")
        return term.decl()(*parts)
