"""Turn formulas into polynomial arithmetic, and ask Z3 whether a goal follows from them.

Each sum, root, function value, quotient and `all_below` becomes one unknown. That forgets information and adds none,
so whatever follows here does follow.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import NamedTuple

import z3

from .linear import Lineariser
from .model import OPERATIONS
from .terms import ProofError, Term, body_at, conjuncts, i, is_root, is_sum, opened


class _Polynomial(NamedTuple):
    """A term in polynomial form, with the unknowns in it and, by id, what is known of those that are new."""

    term: Term
    form: Term
    unknowns: frozenset[int]
    known: dict[int, Term]


class Solver:
    """It allows Z3 `seconds` for each question, and remembers the answers."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._translated: dict[int, _Polynomial] = {}
        self._function_values: dict[int, tuple[Term, Term]] = {}
        self._roots: set[int] = set()
        self._answers: dict[tuple[int, bool], tuple[Term, bool]] = {}
        self._linear = Lineariser()

    def follows(self, known: Sequence[Term], goal: Term, plainly: bool = False) -> bool:
        """If `plainly`, by linear arithmetic alone. Otherwise it raises ProofError if Z3 does not decide."""
        question = z3.Implies(z3.And(known), goal)
        key = question.get_id(), plainly
        if key not in self._answers:
            self._answers[key] = question, self._follows(conjuncts(question.arg(0)), conjuncts(goal), plainly)
        return self._answers[key][1]

    def _follows(self, known: list[Term], goals: list[Term], plainly: bool) -> bool:
        stated = {part.get_id() for part in known}
        left = [self._translate(z3.Not(goal)) for goal in goals if goal.get_id() not in stated]
        premises = list(map(self._translate, known)) if left else []
        for denial in left:
            # Most steps only join earlier ones, which needs no reasoning about products.
            linear = z3.SimpleSolver()
            linear.set(ctrl_c=False)
            linear.add(*map(self._linear, _query([*premises, denial])))
            if linear.check() == z3.unsat:
                continue
            if plainly:
                return False
            # The search is steep in the number of unknowns, so try first with those of the goal, then with no roots.
            near = [premise for premise in premises if premise.unknowns <= denial.unknowns]
            rational = [premise for premise in premises if not premise.known.keys() & self._roots]
            attempts = {tuple(map(id, some)): some for some in (near, rational, premises)}
            if all(self._satisfiable([*some, denial]) for some in attempts.values()):
                return False
        return True

    def _satisfiable(self, formulas: list[_Polynomial]) -> bool:
        values = [
            self._function_values[key] for each in formulas for key in each.unknowns & self._function_values.keys()
        ]
        context = z3.Context()  # in one of its own, the search does not depend on what was proved before
        nonlinear = z3.Tactic("qfnra-nlsat", context).solver()
        nonlinear.set(ctrl_c=False)
        nonlinear.add(z3.substitute(z3.And(_query(formulas)), *values).translate(context))
        # Waiting here lets Ctrl-C through, and does without Z3's own timer, which hangs under Wine.
        with ThreadPoolExecutor(1) as pool:
            answer = pool.submit(nonlinear.check)
            try:
                wait([answer], self._seconds)
            finally:
                while not answer.done():
                    context.interrupt()
                    wait([answer], 0.01)
        if answer.result() == z3.unknown:
            raise ProofError(f"Z3 answered unknown ({nonlinear.reason_unknown()})")
        return bool(answer.result() == z3.sat)

    def _translate(self, term: Term) -> _Polynomial:
        key = term.get_id()
        if key not in self._translated:
            self._translated[key] = self._rewrite(term)
        return self._translated[key]

    def _rewrite(self, term: Term) -> _Polynomial:
        key = term.get_id()
        if z3.is_quantifier(term):
            opened(term)
            at_i, holds = self._translate(body_at(term, i)), z3.FreshBool()
            return _Polynomial(term, holds, at_i.unknowns | {key}, at_i.known | {key: z3.Implies(holds, at_i.form)})
        if is_sum(term):
            value = z3.RealVal(0) if term.arg(1).eq(z3.IntVal(0)) else z3.FreshReal()
            return _Polynomial(term, value, frozenset([key]), {})
        kind = term.decl().kind()
        if term.num_args() == 0:
            return _Polynomial(term, term, frozenset([key] if kind == z3.Z3_OP_UNINTERPRETED else []), {})

        children = list(map(self._translate, term.children()))
        parts = [child.form for child in children]
        known = {each: fact for child in children for each, fact in child.known.items()}
        if is_root(term):
            self._roots.add(key)
            form = z3.FreshReal()
            known[key] = z3.Implies(parts[0] >= 0, z3.And(form >= 0, form * form == parts[0]))
        elif kind == z3.Z3_OP_UNINTERPRETED:
            form = term.decl()(*parts)
            self._function_values[key] = form, z3.FreshConst(term.sort())
            return _Polynomial(term, form, frozenset([key]), {})
        elif kind == z3.Z3_OP_DIV:  # nothing is known about a quotient by 0
            form = z3.FreshReal()
            known[key] = z3.Implies(parts[1] != 0, form * parts[1] == parts[0])
        elif kind == z3.Z3_OP_POWER:  # Z3's own power is partial, and outside polynomial arithmetic
            base, exponent = parts
            if not (
                z3.is_real(base)
                and z3.is_rational_value(exponent)
                and exponent.is_int_value()
                and exponent.as_long() > 0
            ):
                raise ProofError("a power must have a real base and a positive whole exponent")
            form = z3.Product([base] * exponent.as_long())
        elif kind in OPERATIONS and not (kind == z3.Z3_OP_MUL and z3.is_int(term)):
            form = term.decl()(*parts)
        else:
            raise ProofError(f"{term.decl().name()} is not in the language of the proofs")
        return _Polynomial(term, form, frozenset().union(*(child.unknowns for child in children)), known)


def _query(formulas: list[_Polynomial]) -> list[Term]:
    known = {key: fact for formula in formulas for key, fact in formula.known.items()}
    return [*(formula.form for formula in formulas), *known.values()]
