"""What the reference does over the real numbers. Its code runs unchanged; only the arithmetic is replaced."""

from dataclasses import dataclass
from typing import Any
from unittest import mock

from iterfilter import definitions
from iterfilter.arithmetic import float64
from iterfilter.problem import Method

from ..kernel.terms import Term, i
from ..symbols import N, centre, coordinate, j, v, w, weight
from .arithmetic import symbolic, without_counting_iterators
from .passes import FastPass, Pass, fast_passes, lecture_pass
from .rules import Rule, rules
from .symbolic import term_of


@dataclass(frozen=True)
class Definitions:
    """Entry j of μ_w, entry (j, j2) of Σ_w, and τ_i about `centre` along `v`."""

    mean: Term
    covariance: Term
    score: Term


@dataclass(frozen=True)
class Trace:
    definitions: Definitions
    start: Term  # each of the first weights
    each_pass: Pass
    rules: tuple[Rule, ...]
    fast_guard: Term
    fast_passes: tuple[FastPass, ...]
    fast_rules: tuple[Rule, ...]


def trace() -> Trace:
    """Raises ProofError if the code does not have this form."""
    with without_counting_iterators():
        lecture = _start(), lecture_pass(), tuple(rules(Method.LECTURE))
        return Trace(_definitions(), *lecture, *fast_passes(), tuple(rules(Method.FAST)))


def _start() -> Term:
    arithmetic: Any = None
    with mock.patch.object(float64, "np", mock.Mock(full=lambda n, entry: entry)):
        return term_of(float64.Float64.uniform_weights(arithmetic, symbolic(N)))


def _definitions() -> Definitions:
    X, weights = symbolic(coordinate(i, j), i, j), symbolic(weight(w, i), i)
    scores = definitions.scores(X, symbolic(centre(j), j), symbolic(v(j), j))
    return Definitions(*map(term_of, (definitions.mean(X, weights), definitions.covariance(X, weights), scores)))
