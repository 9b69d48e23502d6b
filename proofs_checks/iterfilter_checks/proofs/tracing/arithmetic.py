"""The reference's `Arithmetic` over the real numbers: it answers with the symbols of `symbols.py`."""

import inspect
import itertools
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from numbers import Number
from types import FrameType, SimpleNamespace
from typing import Any
from unittest import mock

from iterfilter import algorithm, fast

from ..kernel.terms import ProofError, Term, i
from ..symbols import iterate, mu, tau, top, top_variance, u, weight, x
from .symbolic import Symbolic

PASSES = 3  # the first may differ from the rest, and two more show that the rest are alike
_COUNTS = "the code counts its passes, so the first few do not show what all of them do"


def symbolic(term: Term, *axes: Term) -> Any:
    """A symbolic value, for code that expects a number or an array."""
    return Symbolic(term, axes)


def weights_number(k: int) -> Any:
    return symbolic(weight(iterate(k), i), i)


def name_of(weights: Any) -> Term:
    if not weights.term.decl().eq(weight):
        raise ProofError("the code measures or returns weights that the loop has not yielded")
    return weights.term.arg(0)


class RealArithmetic:
    def points(self, X: Any) -> Any:
        return X

    export = points

    def uniform_weights(self, n: object) -> Any:
        return weights_number(0)

    def mean(self, X: object, weights: Symbolic) -> Any:
        return symbolic(mu(name_of(weights), u))

    def spectrum(self, X: object, weights: Symbolic) -> Any:
        name = name_of(weights)
        return SimpleNamespace(
            top_eigenvalue=symbolic(top_variance(name)),
            top_eigenvector=top(name),
            scores=lambda along: symbolic(tau(name, along, i), i),
            projections=lambda along, C: (symbolic(x(along, i), i), C),
        )


class CounterWatch:
    """Refuses code whose ordinary numbers change from pass to pass, as a few passes would not show what all do."""

    def __init__(self) -> None:
        self._held: list[set[object]] = []

    def look_at(self, *frames: FrameType) -> None:
        names = [item for frame in frames for item in frame.f_locals.items()]
        fields = [item for _, value in names for item in getattr(value, "__dict__", {}).items()]
        self._held.append({(name, value) for name, value in names + fields if isinstance(value, Number)})
        if len(self._held) > 2 and self._held[-1] - self._held[1]:
            raise ProofError(_COUNTS)


@contextmanager
def without_counting_iterators() -> Iterator[None]:
    """`range` and `itertools` keep their counts where `CounterWatch` cannot see them."""
    refused = mock.Mock(spec=[], side_effect=ProofError(_COUNTS))
    with ExitStack() as stack:
        for module in (algorithm, fast):
            tools = [name for name, value in vars(module).items() if inspect.getmodule(value) is itertools]
            stack.enter_context(mock.patch.multiple(module, **dict.fromkeys(["range", *tools], refused)))
        yield
