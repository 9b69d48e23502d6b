"""What a lemma's check says: its own premises and conclusion, run on symbols in place of measurements."""

import operator
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any
from unittest import mock

import z3

from iterfilter_checks.checking.comparison import Comparison
from iterfilter_checks.checking.lemma import Lemma, Scope
from iterfilter_checks.checking.premises import Either
from iterfilter_checks.model.claim import Bound, Claim, Sigma
from iterfilter_checks.numerics import interval

from .. import symbols as the
from ..kernel.terms import Term, conjuncts, define, i, mentions, root, variable
from ..symbols import N, T, bad, clean, count, every, iterate, k, moments, t, total, u, w, w2, weight
from .symbolic import Symbolic, branches, decide, term_of, where

any_C = variable("C", z3.RealSort())  # a lemma about any weights holds for any threshold

_RELATIONS = {"<": operator.lt, "≤": operator.le, "=": operator.eq}
_USERS_OF_INTERVALS = tuple(f"iterfilter_checks.{name}" for name in ("lemmas", "checking", "model.claim", "numerics"))


@dataclass(frozen=True)
class Promise:
    """Which of its claims a caller makes for the reference. By default, a statement covers σ known and unknown."""

    sigma_known: bool | None = None
    bound: Bound = Bound.LECTURE


@dataclass(frozen=True)
class _Extreme:
    """The greatest or least `entry` over the points with `mask`."""

    entry: Term
    greatest: bool
    mask: Term = True


def _quantities() -> dict[str, Any]:
    """The meaning of each number in `checking/quantities.py`, for weights w and a step along u to w2."""
    along = the.farthest(w)  # ⟨y, δ⟩ is the projection of y on this, times that of δ
    delta, w_i, w2_i = the.error(w, along), weight(w, i), weight(w2, i)
    missing = 1 / N - clean(w_i)
    return {
        "n": N,
        "eta": the.eta,
        "variance": the.variance,
        "one_point": 1 / N,
        "bad_mass": the.bad_mass(),
        "meets_assumption_2": the.ASSUMPTION_2,
        "in_box": the.in_box(w),
        "weighted": the.W(w) > 0,
        "w_max": _Extreme(w_i, greatest=True),
        "w_min": _Extreme(w_i, greatest=False),
        "W": the.W(w),
        "W_c": the.W_c(w),
        "W_b": the.W_b(w),
        "c": the.removed_clean(w),
        "b": the.removed_bad(w),
        "clean_zeroed": the.clean_zeroed(w),
        "bad_zeroed": the.bad_zeroed(w),
        "lam": the.top_variance(w),
        "lam_S": the.clean_top_variance(),
        "delta_squared": the.distance_squared(w),
        "m_c_to_mu_w_squared": the.m_c_to_mu_w_squared(w),
        "m_c_to_mu_g_squared": the.m_c_to_mu_g_squared(w),
        "m_c_to_x_S_squared": the.m_c_to_x_S_squared(w),
        "mu_w_to_x_S_squared": the.mu_w_to_x_S_squared(w),
        "pull": moments(w_i, the.x(along, i) - the.mu_g(along)).m1 * delta,
        "originals_pull": moments(1 / N, the.g(along, i) - the.mu_g(along)).m1 * delta,
        "excess_squares": define("Q", [w], total(N * missing**2))(w),
        "T1": define("T1", [w], -moments(missing, the.g(along, i) - the.mu_g(along)).m1 * delta)(w),
        "T2": define("T2", [w], moments(bad(w_i), the.x(along, i) - the.mu(w, along)).m1 * delta)(w),
        "tau_max": t,
        "rho": the.spread(w, u),
        "clean_score": the.clean_score(w, u),
        "bad_score": the.bad_score(w, u),
        "total_score": the.clean_score(w, u) + the.bad_score(w, u),
        "originals_score": moments(1 / N, the.g(u, i) - the.mu(w, u)).m2,
        "A": 2 * the.originals_spread(u),
        "B": define("B", [w, u], 2 * the.error(w, u) ** 2)(w, u),
        "clean_scatter": moments(clean(w_i), the.x(u, i) - the.m_c(w, u)).m2,
        "gap_on_v_squared": (the.m_c(w, u) - the.mu(w, u)) ** 2,
        "clean_removed_exactly": the.clean_loss(w, u, t),
        "bad_removed_exactly": the.bad_loss(w, u, t),
        "least_factor": _Extreme(the.factor, greatest=False, mask=w_i > 0),
        "shrinks": z3.And(the.in_box(w2), the.lighter(w2, w)),
        "clean_removed": the.removed_clean(w2) - the.removed_clean(w),
        "bad_removed": the.removed_bad(w2) - the.removed_bad(w),
        "nonzero": the.nnz(w),
        "nonzero_after": the.nnz(w2),
        "update_gap": _Extreme(z3.Abs(w2_i - the.factor * w_i), greatest=True),
        # In the traced run, at iterate k.
        "growth": _Extreme(z3.If(k < T, w2_i - w_i, 0), greatest=True),  # in the step from here
        "steps": z3.ToReal(k),
        "stepped": k > 0,
        "final": k == the.chosen(T),
        "threshold": the.claimed,
        "error_squared": the.distance_squared(w),  # the trace has shown that the mean returned is μ_w
        "mismatch_squared": z3.RealVal(0),
        "weights_gap": _Extreme(z3.If(the.sigma_known, z3.Abs(w_i - weight(iterate(T), i)), 0), greatest=True),
        # These premises hold of any exact run that returns, or are not needed.
        **dict.fromkeys(("no_underflow", "recorded", "has_mean", "finished", "bound_defined", "inv_before"), True),
    }


QUANTITIES = _quantities()


class _Claim:
    """A `Claim` whose σ and threshold are the symbolic arguments of `robust_mean`."""

    def __init__(self, promise: Promise) -> None:
        self._known, self._real = promise.sigma_known, Claim(bound=promise.bound)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._real, name)

    @property
    def sigma(self) -> Sigma:
        known = decide(the.sigma_known) if self._known is None else self._known
        return Sigma.KNOWN if known else Sigma.UNKNOWN

    @property
    def threshold(self) -> Symbolic | None:
        return Symbolic(the.threshold) if self.sigma is Sigma.KNOWN and decide(the.threshold_given) else None

    def threshold_at(self, eta: object) -> Symbolic:
        return Symbolic(the.claimed)


class _Quantities:
    def __init__(self, lemma: Lemma, promise: Promise) -> None:
        self.claim: Any = _Claim(promise)
        self.C = Symbolic(any_C if lemma.pure else the.claimed * the.variance)
        self.C_star, self.tolerance = Symbolic(the.C_star()), mock.sentinel
        self.before_stop = Symbolic(z3.Or(the.sigma_known, the.low_iterates(k, self.C_star.term) == 0))
        if lemma.scope is Scope.RESULT:
            self.steps, self.final, self.before_stop = Symbolic(z3.ToReal(T)), True, Symbolic(the.sigma_known)

    def __getattr__(self, name: str) -> Any:
        value = QUANTITIES[name]
        return Symbolic(value) if z3.is_expr(value) else value

    @property
    def allowed_squared(self) -> Any:
        return Claim.bound_squared(self.claim, self.eta) * self.variance


@contextmanager
def on_symbols() -> Iterator[None]:
    """Within this, the few functions that look inside an interval take symbols instead."""
    stand_ins: dict[str, Callable[..., Any]] = {
        "sqrt": lambda x: Symbolic(root(term_of(x))),
        "square": lambda x: x**2,
        "rational": lambda x: x,
        "larger": lambda x, y: Symbolic(z3.If(term_of(x) >= term_of(y), term_of(x), term_of(y))),
        "smaller": lambda x, y: Symbolic(z3.If(term_of(x) <= term_of(y), term_of(x), term_of(y))),
    }
    real = {name: getattr(interval, name) for name in stand_ins}
    modules = [module for name, module in list(sys.modules.items()) if name.startswith(_USERS_OF_INTERVALS)]
    with ExitStack() as stack:
        for module in modules:
            for name in [name for name in real if vars(module).get(name) is real[name]]:
                stack.enter_context(mock.patch.object(module, name, stand_ins[name]))
        yield


def _formula(condition: Any) -> Term:
    if isinstance(condition, Comparison):
        return _compared(condition.left, condition.relation, condition.right)
    if isinstance(condition, Either):
        either = list(map(_formula, condition))
        return z3.BoolVal(True) if any(map(z3.is_true, either)) else z3.Or(either)
    if isinstance(condition, list | tuple):
        return z3.And([part for part in map(_formula, condition) if not z3.is_true(part)])
    return term_of(condition)


def _compared(left: Any, relation: str, right: Any) -> Term:
    extreme = next((side for side in (left, right) if isinstance(side, _Extreme)), None)
    if extreme is None:
        return _RELATIONS[relation](term_of(left), term_of(right))
    a, b = (extreme.entry if side is extreme else term_of(side) for side in (left, right))
    bounds_all = operator.le if extreme.greatest == (extreme is left) else operator.ge
    if relation == "=":
        return z3.And(every(z3.Implies(extreme.mask, bounds_all(a, b))), count(z3.And(extreme.mask, a == b)) >= 1)
    holds = _RELATIONS[relation](a, b)
    if bounds_all is operator.ge:  # a least entry on the left, or a greatest on the right: one point is enough
        return count(z3.And(extreme.mask, holds)) >= 1
    return every(holds if extreme.mask is True else z3.Implies(extreme.mask, holds))


def _over_all_branches(condition: Callable[[], Any]) -> Term:
    return where([(branch.answers, branch.value) for branch in branches(lambda: _formula(condition()))])


def threshold_claimed() -> Term:
    """`claimed` is what `Claim.threshold_at` makes of the arguments."""
    claim: Any = _Claim(Promise())
    eta: Any = Symbolic(the.eta)
    return _over_all_branches(lambda: Symbolic(the.claimed) == Claim.threshold_at(claim, eta))


def is_allowed(error_squared: Term, promise: Promise) -> Term:
    """The squared error is within the bound that the oracle allows under this promise."""
    claim: Any = _Claim(promise)
    eta: Any = Symbolic(the.eta)
    return _over_all_branches(
        lambda: Symbolic(error_squared) <= Claim.bound_squared(claim, eta) * Symbolic(the.variance)
    )


def place_of(lemma: Lemma) -> dict[str, Term]:
    """What w, w2, u and t are in a lemma's statement: any, if it is pure, and else those of the traced run."""
    if lemma.pure:
        return {}
    return {"w": the.returned} if lemma.scope is Scope.RESULT else the.step_number(k)


def statement(lemma: Lemma, promise: Promise) -> tuple[list[Term], Term]:
    """The hypotheses and the conclusion. Call it within `on_symbols`."""
    s: Any = _Quantities(lemma, promise)
    given = [_over_all_branches(partial(premise.condition, s)) for premise in lemma.premises]
    show = _over_all_branches(partial(lemma.conclusion, s))
    if lemma.pure:
        context = [the.is_tau_max(w, u, t)] if mentions(z3.And(*given, show), t) else []
    elif lemma.scope is Scope.RESULT:
        context = [z3.Not(the.raised(T))]
    else:
        context = [k >= 0, k < T if lemma.scope is Scope.STEP else k <= T]
    if promise.sigma_known is not None:
        context.append(the.sigma_known if promise.sigma_known else z3.Not(the.sigma_known))
    pairs = [(variable(name, value.sort()), value) for name, value in place_of(lemma).items()]
    *given, show = (z3.substitute(each, *pairs) for each in [*context, *given, show])
    return [part for each in given for part in conjuncts(each) if not z3.is_true(part)], show
