"""The second Lemma: above C*, the bad points hold most of the score."""

from collections.abc import Iterator

import z3

from .algebra import A, shifted, y
from .kernel.facts import Deduction, Fact, use
from .setting import largest
from .stating import from_definitions, from_lines
from .sums import clean_points, originals
from .symbols import (
    W_c,
    distance_squared,
    error,
    iterate,
    k,
    m_c,
    mu,
    mu_g,
    originals_spread,
    originals_top_variance,
    top,
    top_variance,
    u,
    w,
    z,
)


def facts() -> Iterator[Fact]:
    yield from _sharp_proof()
    yield from _lecture_proof()


def _sharp_proof() -> Iterator[Fact]:
    # A has the moments of a group about its own mean, and y is its second moment about a centre at the distance z.
    yield Deduction("parallel-axes", given=[A.m1 == 0, y == shifted(A, z).m2], show=y == A.m2 + A.m0 * z**2)
    scatter = clean_points(m_c(w, u))
    yield Deduction(
        "clean-score-about",
        given=[W_c(w) > 0],
        show=clean_points(z).m2 == scatter.m2 + W_c(w) * (m_c(w, u) - z) ** 2,
        by=[
            use("clean-offset", z=m_c(w, u)),
            use("move-centre", z=m_c(w, u), z2=z),
            use("parallel-axes", A=scatter, y=clean_points(z).m2, z=m_c(w, u) - z),
        ],
    )
    yield from_definitions("second-lemma.parts", use("clean-score-about", z=mu(w, u)))
    yield from_definitions(
        "second-lemma.scatter",
        use("clean-score-about", z=mu_g(u)),
        use("square", z=m_c(w, u) - mu_g(u)),
        use("scale", t=W_c(w), p=z3.RealVal(0), P=(m_c(w, u) - mu_g(u)) ** 2),
        "about-mu-g",
        largest(originals_top_variance()),
    )
    yield from_definitions("second-lemma.gap", "pull", folded=True)
    yield from_lines("second-lemma.half")
    yield from_lines("score-dominance")


def _lecture_proof() -> Iterator[Fact]:
    now = iterate(k)
    yield from_definitions(
        "score-identity", use("total-score", w=now, u=top(now)), largest(top_variance(now), top(now)), folded=True
    )
    yield from_definitions(
        "second-lemma.originals", use("clean-plus-missing", z=mu(w, u)), use("missing-moments", z=mu(w, u))
    )
    yield Deduction(
        "originals-about",
        show=originals(z).m2 == originals_spread(u) + (mu_g(u) - z) ** 2,
        by=[
            "originals-centred",
            use("move-originals", z=mu_g(u), z2=z),
            use("parallel-axes", A=originals(mu_g(u)), y=originals(z).m2, z=mu_g(u) - z),
            use("multiply", p=originals(z).m0, q=z3.RealVal(1), t=(mu_g(u) - z) ** 2),
        ],
    )
    yield from_definitions(
        "second-lemma.split", use("originals-about", z=mu(w, u)), "about-mu-g", use("square", z=error(w, u))
    )
    yield from_definitions("second-lemma.a", largest(originals_top_variance()), folded=True)
    yield from_definitions("second-lemma.b", largest(distance_squared(w)))
    yield from_lines("second-lemma.closes")
    yield from_lines("second-lemma.enough")
