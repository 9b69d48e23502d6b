"""The whole proof: trace the code, gather the facts, and check them."""

from collections.abc import Iterator

from . import algorithm, first_lemma, main_lemma, run, second_lemma, setting, sums, unknown_sigma
from .example import examples
from .kernel.checker import Ruling, check
from .kernel.facts import Fact, Headline
from .kernel.solver import Solver
from .kernel.terms import ProofError
from .tracing.reference import Trace, trace


def facts(traced: Trace) -> list[Fact]:
    """The assumptions and every step of the proof."""
    chapters = (sums, first_lemma, second_lemma, main_lemma, run, unknown_sigma)
    return [*setting.facts(), *algorithm.facts(traced), *(fact for chapter in chapters for fact in chapter.facts())]


def results() -> list[Headline]:
    """The results that `iterfilter prove` lists."""
    return [fact for fact in facts(trace()) if isinstance(fact, Headline)]


def prove(solver: Solver) -> Iterator[Ruling]:
    """A ruling on each fact, as it is reached. Raises ProofError if the code cannot be traced."""
    try:
        traced = trace()
        return check(facts(traced), examples(traced), solver)
    except ProofError:
        raise
    except Exception as error:  # code that has been changed may do anything to a symbolic value
        raise ProofError(f"the code cannot be run on symbolic values: {error!r}") from error
