"""What is assumed of the data, the signs of the symbols, and the box in which the weights stay."""

from collections.abc import Iterator

import z3

from .kernel.facts import Assumption, Deduction, Fact, Use, use, when
from .kernel.terms import Term, i
from .stating import from_definitions, part_by_part
from .sums import nonnegative_group
from .symbols import (
    NORMS,
    N,
    W,
    W_b,
    W_c,
    clean,
    clean_mass,
    clean_spread,
    clean_top_variance,
    count,
    eta,
    every,
    g,
    in_box,
    is_bad,
    mu,
    n,
    removed_bad,
    removed_clean,
    spread,
    threshold,
    top_variance,
    u,
    variance,
    w,
    x,
    x_S,
    z,
)


def largest(value: Term, u: Term | None = None) -> Use:
    """Cite that a norm is the largest of its projections: at least that along u, and equal to it along its own."""
    place = dict(zip("w", value.children(), strict=False)) | ({} if u is None else {"u": u})
    return use(f"norm/{value.decl().name()}", **place)


def facts() -> Iterator[Fact]:
    yield Assumption("n-positive", n >= 1)
    yield Assumption("eta-range", z3.And(eta >= 0, 2 * eta < 1))
    yield Assumption("variance-nonnegative", variance >= 0)
    yield Assumption("threshold-nonnegative", threshold >= 0)
    yield Assumption("few-bad", count(is_bad(i)) <= eta * N)
    yield Assumption("clean-are-originals", every(z3.Or(is_bad(i), x(u, i) == g(u, i))))
    for value, along, direction in NORMS:
        attained = value == z3.substitute(along, (u, direction))
        yield Assumption(f"norm/{value.decl().name()}", z3.And(along <= value, attained))

    yield Deduction(
        "ranges",
        show=z3.And(n >= 1, eta >= 0, 2 * eta < 1, variance >= 0, clean_mass() > 0),
        by=["n-positive", "eta-range", "variance-nonnegative", "shares"],
    )
    yield from _signs()
    yield from part_by_part(from_definitions("weight-box", "iterates-in-box", when("lecture-step")))


def _signs() -> Iterator[Fact]:
    """All that a proof from the lines shown may take for granted about any weights."""
    yield Deduction(
        "spread-nonnegative",
        given=[in_box(w), W(w) > 0],
        show=spread(w, u) >= 0,
        by=[use("all-moments", z=mu(w, u))],
    )
    yield from nonnegative_group("S-moments", [], clean(1 / N), x(u, i) - z)
    yield Deduction("clean-spread-nonnegative", show=clean_spread(u) >= 0, by=["ranges", use("S-moments", z=x_S(u))])
    squares = [norm.value for norm in NORMS if norm.value.decl().name().endswith("squared")]
    yield Deduction(
        "squares-nonnegative", show=z3.And([each >= 0 for each in squares]), by=map(largest, squares), folded=True
    )
    yield Deduction(
        "signs",
        given=[in_box(w)],
        show=z3.And(
            W(w) == W_c(w) + W_b(w),
            W(w) <= 1,
            *(each >= 0 for each in (W_c(w), W_b(w), removed_clean(w), removed_bad(w), clean_top_variance(), *squares)),
            z3.Implies(W(w) > 0, top_variance(w) >= 0),
        ),
        by=[
            "masses",
            "squares-nonnegative",
            when("spread-nonnegative"),
            largest(top_variance(w)),
            "clean-spread-nonnegative",
            largest(clean_top_variance()),
        ],
        folded=True,
    )
