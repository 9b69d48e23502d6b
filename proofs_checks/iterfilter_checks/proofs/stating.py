"""Turn a lemma's check into a fact of the same name. A lemma that has lines is proved from those lines."""

from collections.abc import Iterator
from dataclasses import replace

from iterfilter_checks.checking.lemma import Lemma, Role, Scope
from iterfilter_checks.lemmas import LEMMAS

from .kernel.facts import Citations, Deduction, Headline, Use, when
from .kernel.terms import Term, conjuncts, variables_of
from .symbols import claimed, variance
from .tracing.checks import Promise, place_of, statement

ANY_RUN = Promise()


def from_definitions(
    id: str, *by: str | Use, folded: bool = False, promise: Promise = ANY_RUN, name: str = ""
) -> Deduction:
    """A lemma that the page takes in one stride. Its proof may use anything."""
    return _fact(LEMMAS[id], name or id, promise, ["ranges", *by], folded)


def part_by_part(fact: Deduction) -> Iterator[Deduction]:
    """Prove each part of the conclusion on its own, as the kernel takes one statement about every point at a time."""
    parts = [
        Deduction(f"{fact.name}/{number}", part, fact.given, fact.by, fact.folded)
        for number, part in enumerate(conjuncts(fact.show), 1)
    ]
    yield from parts
    yield replace(fact, by=["ranges", *(part.name for part in parts)], folded=True)


def from_lines(id: str, *by: str | Use, promise: Promise = ANY_RUN, name: str = "") -> Deduction:
    """A lemma whose proof the page shows. Nothing is known of its symbols but their signs, its lines, and `by`."""
    lemma = LEMMAS[id]
    place = place_of(lemma)
    lines = [LEMMAS[line] for line in lemma.proof if line != id]
    shown = [_cite(line, lemma) for line in lines if line.pure or not lemma.pure]
    signs = [when("signs", **_only(place, "w"))]
    if lemma.scope is Scope.STEP:
        signs.append(when("total-score", **_only(place, "w", "u")))
    # Lines about the masses go first, as the premises of the others follow from them.
    shown.sort(key=lambda line: not line.name.endswith(".masses"))
    return _fact(lemma, name or id, promise, ["ranges", *signs, *shown, *by], folded=True)


def _only(values: dict[str, Term], *names: str) -> dict[str, Term]:
    return {name: value for name, value in values.items() if name in names}


def _cite(line: Lemma, within: Lemma) -> Use:
    """The line, said of the weights that the lemma is about."""
    given, show = statement(line, ANY_RUN)
    values = place_of(within) | ({} if within.pure else {"C": claimed * variance})
    if within.scope is Scope.RESULT:
        values["k"] = values["w"].arg(0)
    return when(line.id, **_only(values, *(free.decl().name()[1:] for free in variables_of(*given, show))))


def _fact(lemma: Lemma, name: str, promise: Promise, by: Citations, folded: bool) -> Deduction:
    given, show = statement(lemma, promise)
    kind = Headline if lemma.role in (Role.STATED, Role.COROLLARY) else Deduction
    return kind(name, show, given, by, folded)
