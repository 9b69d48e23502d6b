"""The lecture's claims, proved with Z3 for every n, d and η < 1/2. spec/machine-proof.md says what stays trusted."""

from . import example, first_lemma, main_lemma, run, second_lemma, setting, sums, unknown_sigma
from .kernel.checker import Outcome, check
from .kernel.steps import Fact

__all__ = ["Outcome", "facts", "prove"]


def facts() -> list[Fact]:
    """The assumptions and every step of the proof."""
    chapters = (setting, sums, first_lemma, second_lemma, main_lemma, run, unknown_sigma)
    return [fact for chapter in chapters for fact in chapter.facts()]


def prove(seconds: float = 60) -> list[Outcome]:
    """Check the proof, allowing Z3 this long for each question."""
    return check(facts(), example.model(), seconds)
