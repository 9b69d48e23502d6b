"""How a lemma's proof is laid out for a reader. All that is said comes from the lemmas themselves."""

from typing import NamedTuple

from iterfilter_checks.checking.lemma import Lemma, Role, Scope
from iterfilter_checks.lemmas import LEMMAS
from iterfilter_checks.study import symbols


class Cited(NamedTuple):
    """A line of a proof. If `earlier`, it is about the weights before the step."""

    id: str
    earlier: bool


class Argument(NamedTuple):
    """Lines that imply the statement `end`. If that is not the lemma itself, `shortfall` says what it lacks."""

    title: str
    lines: list[Cited]
    end: str
    shortfall: str = ""


def arguments(lemma: Lemma) -> list[Argument]:
    """The lecture's own, where it gives less; and last, one that ends in the lemma."""
    if lemma.in_the_notes is None:
        return [Argument("Proof", _cited(lemma), lemma.id)]
    end, shortfall = lemma.in_the_notes
    return [
        Argument("The lecture's proof", _cited(LEMMAS[end]), end, shortfall),
        Argument("The sharp proof", _cited(lemma), lemma.id),
    ]


def _cited(lemma: Lemma) -> list[Cited]:
    of_step = lemma.scope is Scope.STEP
    return [Cited(id, id == lemma.id or (of_step and LEMMAS[id].scope is Scope.ITERATE)) for id in lemma.proof]


def _ids(lemma: Lemma) -> list[str]:
    return [id for argument in arguments(lemma) for id in (*(line.id for line in argument.lines), argument.end)]


def symbols_of(lemma: Lemma) -> list[str]:
    """Those that a reader of its proof meets."""
    shown = [LEMMAS.get(id, lemma) for id in _ids(lemma)]
    texts = [text for each in shown for text in (each.statement, each.reason)]
    return symbols.used_in([*texts, *(premise.text for premise in lemma.premises)])


def home_of(id: str) -> str:
    """The lemma in whose proof a line stands. Any other statement has a proof of its own."""
    if id not in LEMMAS or LEMMAS[id].role is not Role.LINE:
        return id
    return next(other for other, lemma in LEMMAS.items() if id in _ids(lemma))


def _leading_to(id: str) -> list[str]:
    return [*(cause for line in LEMMAS[id].proof if line != id for cause in _leading_to(line)), id]


CAUSES_FIRST = sorted(
    dict.fromkeys([*_leading_to("theorem"), *LEMMAS]), key=lambda id: list(Scope).index(LEMMAS[id].scope)
)
TAKEN_EARLIER = sorted({line.id for lemma in LEMMAS.values() for line in _cited(lemma) if line.earlier})
