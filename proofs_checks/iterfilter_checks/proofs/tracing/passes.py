"""What one pass of a loop does, read off its first few passes."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple
from unittest import mock

import z3

from iterfilter import algorithm, fast
from iterfilter.weights import Iterate

from ..kernel.terms import ProofError, Term
from ..symbols import C, eta, iterate, median, spread, t, top, top_variance, u, w
from .arithmetic import PASSES, CounterWatch, RealArithmetic, symbolic, weights_number
from .symbolic import branches, numbered, present_branch, request


@dataclass(frozen=True)
class Pass:
    """While `guard` holds of w: t is the largest `score` among the i with `mask`, and weight i becomes `update`."""

    guard: Term
    mask: Term
    score: Term
    update: Term


@dataclass(frozen=True)
class FastPass:
    """One way through the fast loop along u, taken `when` that holds.

    `median` is that of the `projection`s, t is `cap(weight, score, budget)`, and weight i becomes `update`.
    """

    when: Term
    projection: Term
    weight: Term
    score: Term
    budget: Term
    update: Term


class _Way(NamedTuple):
    """The conditions met in a pass, the functions that it called and their arguments, and the new weights."""

    conditions: tuple[Term, ...]
    called: tuple[str, ...]
    terms: tuple[Term, ...]

    @property
    def key(self) -> tuple[object, ...]:
        return self.called, len(self.conditions), *(term.get_id() for term in (*self.conditions, *self.terms))


def lecture_pass() -> Pass:
    ways = _ways(lambda start: algorithm.lecture_loop(start, symbolic(C)))
    if len(ways) != 1 or len(ways[0].conditions) != 1 or ways[0].called != ("max",):
        raise ProofError("the loop does not test one condition and take one maximum in each pass")
    return Pass(*ways[0].conditions, *ways[0].terms)


def fast_passes() -> tuple[Term, tuple[FastPass, ...]]:
    """The guard, and each way. They are said of any direction u, as the fast method's may be rough."""
    with mock.patch.multiple(fast, median=partial(request, "median", median), cap=partial(request, "cap", t)):
        ways = _ways(lambda start: fast.fast_loop(start, symbolic(C), symbolic(eta)))
    if any(way.called != ("median", "cap") for way in ways):
        raise ProofError("the fast loop does not take one median and one cap in each pass")

    def along_u(term: Term) -> Term:
        return z3.substitute(term, (top_variance(w), spread(w, u)), (top(w), u))

    passes = (FastPass(*map(along_u, (z3.And(way.conditions[1:]), *way.terms))) for way in ways)
    return along_u(ways[0].conditions[0]), tuple(passes)


def _ways(loop: Callable[[Iterate], Any]) -> list[_Way]:
    """Every way through a pass. Each pass must have the same, and the loop must end just when its guard fails."""
    found: list[dict[object, _Way]] = [{} for _ in range(PASSES)]
    endings: list[tuple[Term, ...]] = []

    def run() -> None:
        arithmetic: Any = RealArithmetic()
        steps = loop(Iterate(mock.sentinel.X, weights_number(0), arithmetic))
        branch, watch = present_branch(), CounterWatch()
        for k in range(PASSES):
            tested, asked = len(branch.answers), len(branch.requests)
            step = next(steps, None)
            requests = branch.requests[asked:]
            names = [(numbered(each, n), each) for each in (t, median) for n in range(asked, len(branch.requests))]
            general = partial(_renamed, [*names, (iterate(k), w)])
            conditions = general(*branch.conditions[tested:])
            if step is None:
                endings.append(conditions)
                return
            if not step.direction.eq(top(iterate(k))):
                raise ProofError("a step does not report the direction that it took")
            arguments = [term for function, each in requests for term in _terms(function, each)]
            way = _Way(conditions, tuple(name for name, _ in requests), general(*arguments, step.after.weights.term))
            found[k][way.key] = way
            step.after.weights.term = weights_number(k + 1).term  # from here on the new weights go by their name
            watch.look_at(steps.gi_frame)

    for _ in branches(run):
        pass
    if not found[0] or any(later.keys() != found[0].keys() for later in found):
        raise ProofError("a later pass of the loop does not do to its weights what the first does to its own")
    ways = list(found[0].values())
    guard = ways[0].conditions[:1]
    if not guard or not all(len(ending) == 1 and ending[0].eq(z3.Not(guard[0])) for ending in endings):
        raise ProofError("the loop does not end just when its first test fails")
    if not all(way.conditions and way.conditions[0].eq(guard[0]) for way in ways):
        raise ProofError("the loop takes a step although its first test fails")
    return ways


def _renamed(names: list[tuple[Term, Term]], *terms: Term) -> tuple[Term, ...]:
    return tuple(z3.substitute(term, *names) for term in terms)


def _terms(function: str, arguments: tuple[Any, ...]) -> list[Term]:
    """A maximum is over the entries that a mask picks; the other functions take whole arrays."""
    if function == "max":
        return [z3.BoolVal(True) if arguments[0].mask is None else arguments[0].mask, arguments[0].term]
    if any(each.mask is not None for each in arguments):
        raise ProofError(f"{function} is given only some of the entries")
    return [each.term for each in arguments]
