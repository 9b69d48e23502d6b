"""Numbers and arrays that record what is done to them, and a way to follow code down every branch that they open."""

import operator
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Generic, TypeVar

import z3

from ..kernel.terms import ProofError, Term, i, sum_below
from ..symbols import d, j, j2, n, t

Value = TypeVar("Value")

_ZERO, _ONE = z3.RealVal(0), z3.RealVal(1)
_LIMIT = 2_000  # on branches, and on the tests within one, so that no trace runs for ever


def term_of(value: Any) -> Term:
    """The exact value of a symbolic or an ordinary number."""
    if isinstance(value, Symbolic):
        return value.term
    if isinstance(value, bool):
        return z3.BoolVal(value)
    return z3.RealVal(Fraction(*map(int, value.as_integer_ratio())))


# These leave out 0 and 1, so that a tolerance of 0 or a factor of 1 leaves no trace.
def _plus(a: Term, b: Term) -> Term:
    return a if b.eq(_ZERO) else a + b


def _minus(a: Term, b: Term) -> Term:
    return a if b.eq(_ZERO) else a - b


def _times(a: Term, b: Term) -> Term:
    return a if a.eq(_ZERO) or b.eq(_ONE) else b if a.eq(_ONE) else a * b


def _entrywise(operation: Callable[[Term, Term], Term]) -> Callable[["Symbolic", Any], Any]:
    def method(left: "Symbolic", right: Any) -> "Symbolic":
        shorter, longer = sorted([left.axes, getattr(right, "axes", ())], key=len)
        masks = left.mask, getattr(right, "mask", None)
        if not all(map(z3.eq, shorter[::-1], longer[::-1])) or any(mask is not None for mask in masks):
            raise ProofError("arrays of different shapes are combined")
        return Symbolic(operation(left.term, term_of(right)), longer)

    return method


class Symbolic:
    """An array given by its entry at the indices `axes`; with none, a number. `mask` says which entries were picked."""

    __array_ufunc__ = None  # NumPy must not take it for an ordinary object

    def __init__(self, term: Term, axes: tuple[Term, ...] = (), mask: Term | None = None) -> None:
        self.term, self.axes, self.mask = term, axes, mask

    __add__, __radd__ = _entrywise(_plus), _entrywise(lambda a, b: _plus(b, a))
    __sub__, __rsub__ = _entrywise(_minus), _entrywise(lambda a, b: _minus(b, a))
    __mul__, __rmul__ = _entrywise(_times), _entrywise(lambda a, b: _times(b, a))
    __truediv__, __rtruediv__ = _entrywise(operator.truediv), _entrywise(lambda a, b: b / a)
    __pow__ = _entrywise(operator.pow)
    __lt__, __le__, __gt__, __ge__ = map(_entrywise, (operator.lt, operator.le, operator.gt, operator.ge))
    __eq__, __ne__ = _entrywise(operator.eq), _entrywise(lambda a, b: z3.Not(a == b))

    def __neg__(self) -> Any:
        return 0 - self

    def __bool__(self) -> bool:
        if self.axes:
            raise ProofError("an array is used as a condition")
        return decide(self.term if z3.is_bool(self.term) else z3.Not(self.term == 0))

    def __format__(self, _: str) -> str:
        return "?"

    def __getitem__(self, mask: "Symbolic") -> "Symbolic":
        if not (z3.is_bool(mask.term) and len(self.axes) == 1 and self.axes == mask.axes and self.mask is None):
            raise ProofError("an array is indexed by something other than a mask")
        return Symbolic(self.term, self.axes, mask.term)

    def __matmul__(self, other: "Symbolic") -> "Symbolic":
        (*rows, inner), (other_inner, *columns) = self.axes, other.axes
        if not inner.eq(other_inner) or self.mask is not None or other.mask is not None:
            raise ProofError("arrays of different shapes are multiplied")
        right = other.term
        if rows and columns and rows[0].eq(columns[0]):
            if not (rows[0].eq(j) and inner.eq(i)):
                raise ProofError("the only square matrix that can be traced is d × d")
            right, columns = z3.substitute(right, (j, j2)), [j2]
        return Symbolic(_summed(self.term * right, inner), (*rows, *columns))

    @property
    def T(self) -> "Symbolic":
        return Symbolic(self.term, self.axes[::-1], self.mask)

    def sum(self) -> "Symbolic":
        (index,) = self.axes
        return Symbolic(_summed(self.term if self.mask is None else z3.If(self.mask, self.term, 0), index))

    def max(self) -> "Symbolic":
        return request("max", t, self)

    def clip(self, *, max: "Symbolic") -> "Symbolic":
        return Symbolic(capped(self.term, max.term), self.axes, self.mask)

    def setflags(self, *, write: bool) -> None:
        """Nothing can write to it anyway."""


def capped(value: Term, cap: Term) -> Term:
    return z3.If(value <= cap, value, cap)


def request(function: str, answer: Term, *arguments: Symbolic) -> Symbolic:
    """Stand in for a function that is known by its contract alone. The branch keeps what it was asked."""
    requests = present_branch().requests
    requests.append((function, tuple(Symbolic(each.term, each.axes, each.mask) for each in arguments)))
    return Symbolic(numbered(answer, len(requests) - 1))


def numbered(answer: Term, number: int) -> Term:
    return z3.Real(f"{answer}{number}")


def _summed(summand: Term, index: Term) -> Term:
    return sum_below(n if index.eq(i) else d, summand, index)


@dataclass
class Branch(Generic[Value]):
    """One way through a function: each condition that it tested, with the answer, and what it then returned."""

    script: list[bool]
    answers: list[tuple[Term, bool]] = field(default_factory=list)
    tests: int = 0
    requests: list[tuple[str, tuple[Symbolic, ...]]] = field(default_factory=list)
    value: Value = field(init=False)

    @property
    def conditions(self) -> list[Term]:
        return [condition if answer else z3.Not(condition) for condition, answer in self.answers]


_branch: ContextVar[Branch[Any]] = ContextVar("branch")


def present_branch() -> Branch[Any]:
    return _branch.get()


def decide(condition: Term) -> bool:
    """The answer that the present branch gives to a condition."""
    branch = present_branch()
    branch.tests += 1
    if branch.tests > _LIMIT:
        raise ProofError("the code does not end")
    for earlier, answer in branch.answers:
        if earlier.eq(condition):
            return answer
    position = len(branch.answers)
    branch.answers.append((condition, position < len(branch.script) and branch.script[position]))
    return branch.answers[-1][1]


def branches(function: Callable[[], Value]) -> Iterator[Branch[Value]]:
    """Run the function once for each way of answering the conditions that it tests."""
    scripts: list[list[bool]] = [[]]
    for _ in range(_LIMIT):
        branch: Branch[Value] = Branch(scripts.pop())
        token = _branch.set(branch)
        try:
            branch.value = function()
        finally:
            _branch.reset(token)
        taken = [answer for _, answer in branch.answers]
        scripts += [[*taken[:position], True] for position in range(len(branch.script), len(taken))]
        yield branch
        if not scripts:
            return
    raise ProofError("the code has too many branches")


def where(outcomes: list[tuple[list[tuple[Term, bool]], Term]]) -> Term:
    """Join what holds at the end of each branch into one formula. A test that makes no difference is left out."""
    answers, holds = outcomes[0]
    if not answers:
        return holds
    condition = answers[0][0]
    yes, no = (where([(rest[1:], end) for rest, end in outcomes if rest[0][1] is side]) for side in (True, False))
    if yes.eq(no):
        return yes
    for test, here, there in ((condition, yes, no), (z3.Not(condition), no, yes)):
        if z3.is_false(there):
            return test if z3.is_true(here) else z3.And(test, here)
    for test, here, there in ((condition, yes, no), (z3.Not(condition), no, yes)):
        if z3.is_true(here):
            return z3.Implies(z3.Not(test) if test is condition else condition, there)
    if z3.is_bool(yes):
        return z3.And(z3.Implies(condition, yes), z3.Implies(z3.Not(condition), no))
    return z3.If(condition, yes, no)
