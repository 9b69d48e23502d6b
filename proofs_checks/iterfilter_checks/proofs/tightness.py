"""The filter's exact worst error, for η ≤ 1/4."""

from collections.abc import Iterator

from iterfilter import bounds

from .algebra import P, join_roots, kept, p, roots
from .kernel.facts import Deduction, Fact, use
from .kernel.terms import root
from .main_lemma import terms
from .stating import from_definitions, from_lines
from .symbols import W_b, W_c, eta, t, variance, w


def facts() -> Iterator[Fact]:
    k = root(bounds.critical_threshold(eta))
    yield from_definitions("worst-error.masses", "masses", folded=True)
    yield from_lines(
        "worst-error.cauchy",
        join_roots(terms(w), (k * W_b(w), 1 - W_c(w)), (k * variance / W_c(w), variance / W_c(w))),
    )
    quotient, most = (k * W_b(w) + 1 - W_c(w)) / W_c(w), eta * (1 + k) / (1 - eta)
    yield Deduction("worst-error/constant", show=(1 + k) * most == roots(*bounds.worst_error_terms(eta)), by=["ranges"])
    yield Deduction("scale-quotient", given=[kept > 0, t >= 0, p / kept <= P], show=t * p / kept <= t * P)
    yield from_lines(
        "worst-error",
        "worst-error/constant",
        use("scale-quotient", t=variance * (1 + k), p=quotient.arg(0), kept=W_c(w), P=most),
        use("multiply", p=(1 + k) * most, q=roots(*bounds.worst_error_terms(eta)), t=variance),
    )
