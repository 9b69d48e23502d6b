"""The theorem: the traced run returns, and its error is within the bound that the oracle allows."""

from collections.abc import Iterator

import z3

from iterfilter import bounds
from iterfilter_checks.model.claim import Bound

from .kernel.facts import Fact, Headline, Induction, use, when
from .stating import from_definitions, from_lines
from .symbols import (
    ASSUMPTION_2,
    C,
    C_star,
    T,
    claimed,
    eta,
    k,
    raised,
    returned,
    sigma_known,
)
from .tracing.checks import Promise


def facts() -> Iterator[Fact]:
    yield Induction(
        "never-refused",
        on=k,
        up_to=T,
        given=[ASSUMPTION_2, sigma_known, C_star() <= C],
        show=z3.Not(raised(k)),
        base=["run-start"],
        by=[use("safe-run", k=k + 1), use("run-in-K", k=k + 1), "rule-known-sigma"],
    )
    yield Headline(
        "returns",
        given=[ASSUMPTION_2, claimed >= bounds.critical_threshold(eta)],
        show=z3.Not(raised(T)),
        by=["run-start", when("above-critical"), when("never-refused", k=T), when("accepted-in-K", k=T)],
        folded=True,
    )
    yield from_lines("theorem", "returned-iterate", promise=Promise(sigma_known=True))
    yield from_lines(
        "theorem",
        "returned-iterate",
        when("inv.masses", w=returned),
        when("main-lemma.sharp", w=returned),
        promise=Promise(sigma_known=True, bound=Bound.SHARP),
        name="sharp-theorem",
    )
    yield from_definitions("breakdown", when("theorem"), when("unknown-sigma"), folded=True)
