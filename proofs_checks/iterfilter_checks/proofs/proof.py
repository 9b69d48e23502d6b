"""The whole proof: trace the code, gather the facts, and check them."""

from collections.abc import Iterator
from contextlib import contextmanager

from iterfilter_checks.lemmas import LEMMAS

from . import (
    algebra,
    algorithm,
    fast,
    first_lemma,
    kappa,
    main_lemma,
    observations,
    second_lemma,
    setting,
    sums,
    theorem,
    tightness,
    unknown_sigma,
)
from .example import examples
from .kernel.checker import Ruling, check
from .kernel.facts import Fact, Headline
from .kernel.solver import Solver
from .kernel.terms import ProofError
from .stating import from_lines
from .tracing.checks import on_symbols
from .tracing.reference import Trace, trace

NOT_SYMBOLIC = "convex-hull"  # its check builds the subsets


def facts(traced: Trace) -> list[Fact]:
    """The assumptions and every step of the proof."""
    sections = main_lemma, first_lemma, observations, second_lemma, theorem, unknown_sigma, tightness, kappa
    with on_symbols():
        found = [*setting.facts(), *algebra.facts(), *sums.facts(), *algorithm.facts(traced)]
        found += [*(fact for section in sections for fact in section.facts()), *fast.facts(traced)]
        # A lemma that no file here mentions must follow from its lines alone.
        left = LEMMAS.keys() - {fact.name for fact in found} - {NOT_SYMBOLIC}
        return found + [from_lines(id) for id in LEMMAS if id in left]


def results() -> list[Headline]:
    """The results that `iterfilter prove` lists."""
    return [fact for fact in facts(trace()) if isinstance(fact, Headline)]


@contextmanager
def on_changed_code() -> Iterator[None]:
    """Code that has been changed may do anything to a symbolic value. Whatever it raises, the proof has failed."""
    try:
        yield
    except ProofError:
        raise
    except Exception as error:
        raise ProofError(f"the code cannot be run on symbolic values: {error!r}") from error


def prove(solver: Solver) -> Iterator[Ruling]:
    """A ruling on each fact, as it is reached. Raises ProofError if the code cannot be traced."""
    with on_changed_code():
        traced = trace()
        return check(facts(traced), examples(traced), solver)
