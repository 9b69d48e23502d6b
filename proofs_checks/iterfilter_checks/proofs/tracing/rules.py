"""How `robust_mean` drives a loop: at what threshold, when it ends the run, and which iterate it returns."""

import inspect
import itertools
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache, partial
from types import FrameType
from typing import Any, Literal
from unittest import mock

import z3

from iterfilter import algorithm, fast, problem, result, validation
from iterfilter.errors import IterfilterError
from iterfilter.problem import Method
from iterfilter.weights import Iterate, Step

from ..kernel.terms import ProofError, Term, unfold
from ..symbols import W, best, eta, iterate, mu, sigma, sigma_known, threshold, threshold_given, u, variance, w2
from .arithmetic import PASSES, CounterWatch, RealArithmetic, name_of, symbolic, weights_number
from .symbolic import Branch, branches, decide, term_of, where

_goes_on = z3.Function("goes_on", z3.IntSort(), z3.BoolSort())


@dataclass(frozen=True)
class Rule:
    """How `robust_mean` drives the loop `when` its arguments are such. It runs it at the threshold `C`.

    After a step to w2 it `raises` an error, `continues`, or else ends. It returns the mean of `best`, which is
    the first iterate until w2 `replaces` it.
    """

    when: Term
    C: Term
    raises: Term
    continues: Term
    replaces: Term


@dataclass
class _Call:
    """`robust_mean` around a loop that may take any steps. `ending` is the number of the iterate returned."""

    C: Term = None
    asked: int = 0  # how often the loop has tested its condition
    ending: int | Literal["raised", "unfinished"] = "unfinished"


class _Unfinished(Exception):
    pass


def _call(method: Method) -> _Call:
    call = _Call()

    def any_loop(now: Iterate, C: Any, *rest: Any) -> Iterator[Step]:
        if call.C is not None or not term_of(now.weights).eq(weights_number(0).term):
            raise ProofError("the loop is not run once, from the first weights")
        if not all(term_of(each).eq(eta) for each in rest):
            raise ProofError("the loop is given another η")
        call.C, watch = z3.substitute(term_of(C), (sigma**2, variance)), CounterWatch()
        for k in range(PASSES + 1):
            call.asked += 1
            if not decide(_goes_on(k)):
                return
            watch.look_at(*_callers())
            if k == PASSES:
                raise _Unfinished
            after = now.with_weights(weights_number(k + 1))
            yield Step(now, after)
            now = after

    arguments = [symbolic(eta)]
    if decide(sigma_known):
        arguments += [symbolic(sigma), symbolic(threshold) if decide(threshold_given) else None]
    elif method is Method.FAST:
        return call  # it then runs in stages, which are not traced
    module, loop = (fast, "fast_loop") if method is Method.FAST else (algorithm, "lecture_loop")
    options: dict[str, Any] = {"method": method} if method is Method.FAST else {}  # the default must be the lecture's
    try:
        with mock.patch.object(module, loop, any_loop):
            answer = algorithm.robust_mean(mock.sentinel.X, *arguments, **options)
    except IterfilterError:
        call.ending = "raised"
    except _Unfinished:
        pass
    else:
        call.ending = name_of(answer.weights).arg(0).as_long()
        if not term_of(answer.mean).eq(mu(iterate(call.ending), u)):
            raise ProofError("the mean returned is not that of the weights returned")
        if z3.simplify(term_of(answer.iterations)).as_fraction() != call.ending:
            raise ProofError("the count returned is not that of the weights returned")
    return call


def _callers() -> Iterator[FrameType]:
    frame = inspect.currentframe()
    while frame is not None:
        if frame.f_globals["__name__"].startswith("iterfilter."):
            yield frame
        frame = frame.f_back


def _counting(steps: Iterable[Any], start: int = 0) -> Iterator[tuple[Any, Any]]:
    """`enumerate` with symbolic counts, so that a test of the count shows in the trace."""
    return ((symbolic(z3.RealVal(count)), step) for count, step in enumerate(steps, start))


def rules(method: Method) -> Iterator[Rule]:
    """One for each kind of arguments. For the fast method, only those with σ."""
    stand_ins: list[tuple[object, dict[str, Any]]] = [
        (validation, {"eta": _same, "points": _same, "non_negative": lambda name, value: value}),
        (problem, {"Float64": lambda *_, **__: RealArithmetic(), "MASS_ROUNDING": 0, "float": _same, "len": _same}),
        (algorithm, {"enumerate": _counting}),
        (result, {"_radius": lambda *_: None}),
    ]
    with ExitStack() as stack:
        for module, names in stand_ins:
            stack.enter_context(mock.patch.multiple(module, **names))
        calls = list(branches(partial(_call, method)))

    groups: dict[tuple[bool, ...], list[Branch[_Call]]] = {}
    for branch in calls:
        before_loop = itertools.takewhile(lambda asked: not asked[0].eq(_goes_on(0)), branch.answers)
        groups.setdefault(tuple(answer for _, answer in before_loop), []).append(branch)
    for answers, group in groups.items():
        if method is Method.FAST and not answers[0]:
            continue
        if group[0].value.C is None:
            raise ProofError("for some arguments the loop is never run")
        rule = _first_pass(group, len(answers))
        _require_followed(rule, group)
        yield rule


def _same(value: Any, *_: object, **__: object) -> Any:
    return value


def _first_pass(group: list[Branch[_Call]], before_loop: int) -> Rule:
    """The rule, read off the branches on which the loop takes exactly one step."""
    one_step = [
        ([asked for asked in branch.answers[before_loop:] if not asked[0].decl().eq(_goes_on)], branch.value)
        for branch in group
        if [answer for condition, answer in branch.answers if condition.decl().eq(_goes_on)] in ([True], [True, False])
    ]

    def condition(happens: Callable[[_Call], bool]) -> Term:
        formula = where([(answers, z3.BoolVal(happens(call))) for answers, call in one_step])
        return z3.substitute(formula, (unfold(W(iterate(1))), W(w2)), (iterate(1), w2), (iterate(0), best))

    return Rule(
        when=z3.And(group[0].conditions[:before_loop]),
        C=group[0].value.C,
        raises=condition(lambda call: call.ending == "raised"),
        continues=condition(lambda call: call.asked == 2),
        replaces=condition(lambda call: call.ending == 1),
    )


def _require_followed(rule: Rule, group: list[Branch[_Call]]) -> None:
    """On every branch, a run by the rule ends as the code did, if its conditions get the same answers."""

    @cache
    def after_step(k: int, chosen: int) -> list[Term]:
        names = (w2, iterate(k)), (best, iterate(chosen))
        return [unfold(z3.substitute(each, *names)) for each in (rule.raises, rule.continues, rule.replaces)]

    goes_on = [_goes_on(k).get_id() for k in range(PASSES + 1)]

    def ending(answers: dict[int, bool]) -> int | str:
        chosen = 0
        for k in range(PASSES):
            if not answers.get(goes_on[k]):
                return chosen
            raises, continues, replaces = (_truth(each, answers) for each in after_step(k + 1, chosen))
            chosen = k + 1 if replaces else chosen
            if raises or not continues:
                return "raised" if raises else chosen
        return "unfinished" if answers.get(goes_on[PASSES]) else chosen

    for branch in group:
        if ending({unfold(each).get_id(): answer for each, answer in branch.answers}) != branch.value.ending:
            raise ProofError("robust_mean does not treat a later step as it does the first")


def _truth(formula: Term, answers: dict[int, bool]) -> bool:
    """The value of a formula that `where` built, reading its conditions in the order in which the code tests them."""
    if formula.get_id() in answers:
        return answers[formula.get_id()]
    kind, parts = formula.decl().kind(), (_truth(part, answers) for part in formula.children())
    if kind == z3.Z3_OP_IMPLIES:
        return not next(parts) or next(parts)
    if kind == z3.Z3_OP_NOT:
        return not next(parts)
    if kind not in (z3.Z3_OP_AND, z3.Z3_OP_TRUE, z3.Z3_OP_FALSE):
        raise ProofError("robust_mean does not test after a later step what it tests after the first")
    return kind != z3.Z3_OP_FALSE and all(parts)
