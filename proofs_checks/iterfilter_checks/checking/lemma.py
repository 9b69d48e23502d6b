"""A statement of the lecture as data: its premises, its check, its proof, and what the oracle and the page need."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from typing import Any, NamedTuple, TypeAlias

from iterfilter_checks.checking.comparison import Comparison
from iterfilter_checks.checking.premises import Premise
from iterfilter_checks.checking.quantities import Quantities
from iterfilter_checks.model.claim import Claim, Kind
from iterfilter_checks.model.instance import Instance
from iterfilter_checks.model.output import Depth, Output

Conclusion: TypeAlias = Callable[[Quantities], Comparison | Sequence[Comparison]]


class Scope(StrEnum):
    """What a statement is judged on, in the order of a moment of the run."""

    STEP = "step"
    ITERATE = "iterate"
    RESULT = "result"


class Role(Enum):
    STATED = auto()  # the notes state it
    CONFORMANCE = auto()  # it ties a recorded run to the algorithm, so that the claims speak of that run
    COROLLARY = auto()  # it follows from the claims, and the oracle gains nothing by asking for it
    LINE = auto()  # it is a line of a proof


class Place(NamedTuple):
    """Where the notes have a statement, and the page in spec/ about it."""

    name: str
    page: str


class Weaker(NamedTuple):
    """The line at which the lecture's own argument ends, and how that falls short of the claim."""

    id: str
    shortfall: str


@dataclass(frozen=True, eq=False)
class Lemma:
    """`conclusion` is a plain formula over `Quantities`, so that the machine proof can run it on symbols too."""

    id: str
    place: Place
    statement: str
    scope: Scope
    premises: tuple[Premise, ...]
    conclusion: Conclusion
    role: Role = Role.LINE
    pure: bool = True  # true of any weights and direction, so it tests the mathematics rather than the candidate
    needs: Depth = Depth.WEIGHTS  # the least output that it can judge
    kind: Kind = Kind.FILTER  # the least claim that demands it

    proof: tuple[str, ...] = ()  # the ids of the lines that imply it; its own stands for itself one step earlier
    in_the_notes: Weaker | None = None
    also_called: str = ""

    # For the oracle.
    bears_on_candidates: bool = True
    has_margin: bool = False  # left over right says how near a run came to breaking it
    steers: bool = False  # the search should raise that ratio
    graded: bool = False  # a violation is the clearer, the larger that ratio is
    under_claim: Callable[[Claim], str] | None = None  # the statement, where that depends on the claim
    hint: Callable[[Instance, Output], str] | None = None  # the likely cause of a violation, or ""

    @property
    def reason(self) -> str:
        """Why it is true: the docstring of its conclusion."""
        return " ".join((self.conclusion.__doc__ or "").split())

    @property
    def in_oracle(self) -> bool:
        return self.bears_on_candidates and self.role in (Role.STATED, Role.CONFORMANCE)

    def statement_under(self, claim: Claim) -> str:
        return self.under_claim(claim) if self.under_claim else self.statement


def lemma(
    id: str, place: Place, statement: str, scope: Scope, *premises: Premise, **fields: Any
) -> Callable[[Conclusion], Lemma]:
    """Turn a function that states a conclusion into a Lemma."""
    fields.setdefault("needs", Depth.STEPS if scope is Scope.STEP else Depth.WEIGHTS)
    return lambda conclusion: Lemma(id, place, statement, scope, premises, conclusion, **fields)
