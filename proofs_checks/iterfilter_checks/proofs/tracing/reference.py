"""What the reference does over the real numbers: its definitions, its loop, and the rules by which a run ends.

All of it runs unchanged. Only the arithmetic is replaced, by one that answers with the symbols of `setting.py`.
"""

import inspect
import itertools
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from numbers import Number
from types import SimpleNamespace
from typing import Any, Literal
from unittest import mock

import z3

from iterfilter import algorithm, definitions, problem, result, validation
from iterfilter.arithmetic import float64
from iterfilter.errors import IterfilterError
from iterfilter.weights import Iterate, Step

from ..kernel.terms import ProofError, Term, i, unfold, variable
from ..setting import (
    C,
    N,
    W,
    Weights,
    eta,
    iterate,
    mu,
    sigma,
    sigma_known,
    t,
    tau,
    threshold,
    threshold_given,
    top,
    top_variance,
    u,
    variance,
    w,
    w2,
    weight,
)
from .symbolic import Branch, Symbolic, branches, decide, j, maximum, term_of, where

PASSES = 3  # the first differs from the rest, and two more show that the rest are alike

# Coordinates, for the definitions alone: row i of X, a vector v, and a centre.
coordinate = z3.Function("coordinate", z3.IntSort(), z3.IntSort(), z3.RealSort())
v, centre = (z3.Function(name, z3.IntSort(), z3.RealSort()) for name in ("v", "centre"))
best = variable("best", Weights)  # the iterate that the run would return so far

_goes_on = z3.Function("goes_on", z3.IntSort(), z3.BoolSort())


@dataclass(frozen=True)
class Definitions:
    """Entry j of μ_w, entry (j, j2) of Σ_w, and τ_i about `centre` along `v`."""

    mean: Term
    covariance: Term
    score: Term


@dataclass(frozen=True)
class Pass:
    """While `guard` holds of w: t is the largest `score` among the i with `mask`, and weight i becomes `update`."""

    guard: Term
    mask: Term
    score: Term
    update: Term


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


@dataclass(frozen=True)
class Trace:
    definitions: Definitions
    start: Term  # each of the first weights
    each_pass: Pass
    rules: tuple[Rule, ...]


def trace() -> Trace:
    """Raises ProofError if the code does not have this form."""
    with mock.patch.object(float64, "np", mock.Mock(full=lambda n, entry: entry)):
        start = float64.Float64.uniform_weights(mock.Mock(), _number(N))
    return Trace(_definitions(), term_of(start), _each_pass(), tuple(_rules()))


def _number(term: Term, *axes: Term) -> Any:
    return Symbolic(term, axes)


def _weights(k: int) -> Any:
    return Symbolic(weight(iterate(k), i), (i,))


def _definitions() -> Definitions:
    X, weights = _number(coordinate(i, j), i, j), _number(weight(w, i), i)
    scores = definitions.scores(X, _number(centre(j), j), _number(v(j), j))
    return Definitions(*map(term_of, (definitions.mean(X, weights), definitions.covariance(X, weights), scores)))


class _RealArithmetic:
    """The reference's `Arithmetic` with no rounding."""

    def __init__(self, *_: object, **__: object) -> None:
        pass

    def points(self, X: Any) -> Any:
        return X

    export = points

    def uniform_weights(self, n: object) -> Any:
        return _weights(0)

    def mean(self, X: object, weights: Symbolic) -> Any:
        return _number(mu(_name(weights), u))

    def spectrum(self, X: object, weights: Symbolic) -> Any:
        name = _name(weights)
        return SimpleNamespace(
            top_eigenvalue=_number(top_variance(name)),
            top_eigenvector=top(name),
            scores=lambda along: _number(tau(name, along, i), i),
        )


def _name(weights: Symbolic) -> Term:
    if not weights.term.decl().eq(weight):
        raise ProofError("the loop measures weights that it has not yielded")
    return weights.term.arg(0)


def _require_alike(passes: list[set[object]]) -> None:
    if any(later - passes[1] for later in passes[2:]):
        raise ProofError("the code counts its passes, so the first few do not show what all of them do")


def _plain_numbers(*frames: Any) -> set[object]:
    return {(name, value) for frame in frames for name, value in frame.f_locals.items() if isinstance(value, Number)}


def _each_pass() -> Pass:
    def run() -> list[Term]:
        arithmetic: Any = _RealArithmetic()
        loop: Any = algorithm.lecture_loop(Iterate(mock.sentinel.X, _weights(0), arithmetic), _number(C))
        updates, held = [], []
        for k, step in enumerate(itertools.islice(loop, PASSES), 1):
            updates.append(step.after.weights.term)
            step.after.weights.term = _weights(k).term  # from here on the new weights go by their name
            held.append(_plain_numbers(loop.gi_frame))
        _require_alike(held)
        return updates

    found = list(branches(run))
    longest = max(found, key=lambda branch: len(branch.value))
    if not len(found) - 1 == len(longest.value) == len(longest.answers) == len(longest.maxima) == PASSES:
        raise ProofError("the loop does not test one condition and take one maximum in each pass")
    if any(len(branch.value) != len(branch.answers) - 1 for branch in found if branch is not longest):
        raise ProofError("the loop takes a step although its condition is false")

    passes = []
    for k, (guard, largest, update) in enumerate(zip(longest.conditions, longest.maxima, longest.value, strict=True)):
        parts = guard, z3.BoolVal(True) if largest.mask is None else largest.mask, largest.term, update
        passes.append([z3.substitute(part, (iterate(k), w), (maximum(k), t)) for part in parts])
    if not all(all(map(z3.eq, later, passes[0])) for later in passes[1:]):
        raise ProofError("a later pass of the loop does not do to its weights what the first does to its own")
    return Pass(*passes[0])


@dataclass
class _Call:
    """`robust_mean` around a loop that may take any steps. `ending` is the number of the iterate returned."""

    C: Term = None
    asked: int = 0  # how often the loop has tested its condition
    ending: int | Literal["raised", "unfinished"] = "unfinished"


class _Unfinished(Exception):
    pass


def _call() -> _Call:
    call = _Call()

    def any_loop(now: Iterate, C: Any) -> Iterator[Step]:
        if call.C is not None or not term_of(now.weights).eq(_weights(0).term):
            raise ProofError("the loop is not run once, from the first weights")
        call.C, held = z3.substitute(term_of(C), (sigma**2, variance)), []
        for k in range(PASSES + 1):
            call.asked += 1
            if not decide(_goes_on(k)):
                return
            held.append(_plain_numbers(*_callers()))
            _require_alike(held)
            if k == PASSES:
                raise _Unfinished
            after = now.with_weights(_weights(k + 1))
            yield Step(now, after)
            now = after

    arguments = [_number(eta)]
    if decide(sigma_known):
        arguments += [_number(sigma), _number(threshold) if decide(threshold_given) else None]
    try:
        with mock.patch.object(algorithm, "lecture_loop", any_loop):
            answer = algorithm.robust_mean(mock.sentinel.X, *arguments)
    except IterfilterError:
        call.ending = "raised"
    except _Unfinished:
        pass
    else:
        call.ending = _name(answer.weights).arg(0).as_long()  # type: ignore[arg-type]
        if not term_of(answer.mean).eq(mu(iterate(call.ending), u)):
            raise ProofError("the mean returned is not that of the weights returned")
        if z3.simplify(term_of(answer.iterations)).as_fraction() != call.ending:
            raise ProofError("the count returned is not that of the weights returned")
    return call


def _callers() -> Iterator[Any]:
    frame = inspect.currentframe()
    while frame is not None:
        if frame.f_globals["__name__"].startswith("iterfilter."):
            yield frame
        frame = frame.f_back


def _counting(steps: Iterable[Any], start: int = 0) -> Iterator[tuple[Any, Any]]:
    """`enumerate` with symbolic counts, so that a test of the count shows in the trace."""
    return ((_number(z3.RealVal(count)), step) for count, step in enumerate(steps, start))


def _rules() -> Iterator[Rule]:
    stand_ins: list[tuple[object, dict[str, Any]]] = [
        (validation, {"eta": _same, "points": _same, "non_negative": lambda name, value: value}),
        (problem, {"Float64": _RealArithmetic, "MASS_ROUNDING": 0, "float": _same, "len": _same}),
        (algorithm, {"enumerate": _counting}),
        (result, {"_radius": lambda *_: None}),
    ]
    with ExitStack() as stack:
        for module, names in stand_ins:
            stack.enter_context(mock.patch.multiple(module, **names))
        calls = list(branches(_call))

    groups: dict[tuple[bool, ...], list[Branch[_Call]]] = {}
    for branch in calls:
        before_loop = itertools.takewhile(lambda asked: not asked[0].eq(_goes_on(0)), branch.answers)
        groups.setdefault(tuple(answer for _, answer in before_loop), []).append(branch)
    for answers, group in groups.items():
        if group[0].value.C is None:
            raise ProofError("for some arguments the loop is never run")
        rule = _first_pass(group, len(answers))
        if any(_follow(rule, branch) != branch.value.ending for branch in group):
            raise ProofError("robust_mean does not treat a later step as it does the first")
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


def _follow(rule: Rule, branch: Branch[_Call]) -> int | str:
    """How a run by the rule ends, if its conditions have the answers that they have on this branch."""
    answers = [(unfold(condition), z3.BoolVal(answer)) for condition, answer in branch.answers]

    def holds(condition: Term, k: int) -> bool:
        instance = unfold(z3.substitute(condition, (w2, iterate(k)), (best, iterate(chosen))))
        truth = z3.simplify(z3.substitute(instance, *answers))
        if not (z3.is_true(truth) or z3.is_false(truth)):
            raise ProofError("robust_mean does not test after a later step what it tests after the first")
        return bool(z3.is_true(truth))

    chosen = 0
    for k in range(1, PASSES + 1):
        if not holds(_goes_on(k - 1), k):
            return chosen
        if holds(rule.raises, k):
            return "raised"
        goes_on = holds(rule.continues, k)
        chosen = k if holds(rule.replaces, k) else chosen
        if not goes_on:
            return chosen
    return "unfinished" if holds(_goes_on(PASSES), PASSES) else chosen
