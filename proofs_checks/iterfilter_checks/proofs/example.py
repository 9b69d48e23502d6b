"""Exact runs of the traced code that meet every assumption, which shows that they do not contradict each other."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache
from typing import Any

import z3

from iterfilter import bounds

from .algorithm import at_step, by_rule
from .kernel.model import Model
from .kernel.terms import ProofError, Term, i
from .symbols import NORMS, Direction, Weights, accepted, chosen, eta, iterate, median, t, top, u
from .tracing.reference import Trace

ORIGINALS = [-1, 1, -1, 1, 0]
SEEN = [-1, 1, -1, 1, 20]  # the first step removes the bad point, and a second would leave K_2η
MEDIAN, CAP = 1, (20 - 1) ** 2  # those of the first fast step


def examples(trace: Trace) -> list[Model]:
    return [_run(trace, sigma_known=True), _run(trace, sigma_known=False)]


def _run(trace: Trace, sigma_known: bool) -> Model:
    """A line with a single direction, on which weights are named by the number of their iterate."""
    n, loop = len(SEEN), trace.each_pass

    def value(term: Term, step: int, point: int = 0) -> Any:
        return model.value(z3.substitute(at_step(term, z3.IntVal(step)), (i, z3.IntVal(point))))

    @cache
    def length() -> int:
        for k in range(n + 1):
            if not (model.value(accepted(k)) and value(loop.guard, k)):
                return k
        raise ProofError("the run on the example does not end")

    def fast_step(point: int) -> Any:
        """The weights named −1, which a fast step makes of the first."""
        ways = (z3.If(way.when, way.update, 0) for way in trace.fast_passes)
        return value(
            z3.substitute(z3.Sum(*ways), (median, z3.RealVal(MEDIAN)), (t, z3.RealVal(CAP)), (u, only)), 0, point
        )

    only = top(iterate(0))
    meanings: dict[str, Callable[..., Any]] = {
        "n": lambda: n,
        "eta": lambda: Fraction(1, n),
        "variance": lambda: 1,
        "is_bad": lambda i: SEEN[i] != ORIGINALS[i],
        "x": lambda _, i: SEEN[i],
        "g": lambda _, i: ORIGINALS[i],
        **{norm.direction.decl().name(): lambda *_: 0 for norm in NORMS},
        "claimed": lambda: model.value(bounds.critical_threshold(eta)),
        "sigma_known": lambda: sigma_known,
        "threshold_given": lambda: False,
        "threshold": lambda: 0,
        "C": lambda: next(model.value(rule.C) for rule in trace.rules if model.value(rule.when)),
        "T": length,
        "iterate": lambda k: k,
        "weight": lambda k, i: (
            fast_step(i) if k < 0 else value(loop.update, k - 1, i) if k else value(trace.start, 0, i)
        ),
        "tau_max": lambda k: max((value(loop.score, k, i) for i in range(n) if value(loop.mask, k, i)), default=0),
        "accepted": lambda k: k == 0 or value(by_rule(trace.rules, "continues"), k - 1),
        "raised": lambda k: k > 0 and value(by_rule(trace.rules, "raises"), k - 1),
        "chosen": lambda k: (
            k if k == 0 or value(by_rule(trace.rules, "replaces"), k - 1) else model.value(chosen(k - 1))
        ),
    }
    elements: dict[Term, Sequence[Term]] = {Direction: [only]}
    model: Model = Model(meanings, elements)
    elements[Weights] = [iterate(k) for k in range(-1, length() + 1)]
    elements[z3.IntSort()] = [z3.IntVal(1), z3.IntVal(0)]
    elements[z3.RealSort()] = [z3.RealVal(CAP), z3.RealVal(MEDIAN)]
    return model
