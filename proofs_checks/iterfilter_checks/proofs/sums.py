"""Facts about sums over the points, each by induction on n. After these, no lemma has to look inside a sum."""

from collections.abc import Iterator, Sequence

import z3

from .kernel.facts import Citations, Deduction, Fact, Headline, Induction, use
from .kernel.terms import Term, i, is_sum, reals, subterms, sum_below, unfold
from .setting import (
    Moments,
    N,
    W,
    W_b,
    W_c,
    bad,
    clean,
    count,
    eta,
    g,
    in_box,
    is_bad,
    moments,
    mu,
    mu_g,
    n,
    removed_bad,
    removed_clean,
    spread,
    total,
    u,
    variance,
    w,
    weight,
    x,
    z,
)

A, B = Moments(*reals("A0 A1 A2")), Moments(*reals("B0 B1 B2"))
a, y, z2 = reals("a y z2")


def partial(term: Term, whole: Term | None = None) -> Term:
    """The term with its outermost sums, other than `whole`, cut off before point i."""
    sums = filter(is_sum, subterms(unfold(term), within_sums=False))
    cut = [each for each in sums if whole is None or not each.eq(unfold(whole))]
    return z3.substitute(unfold(term), *((each, each.decl()(each.arg(0), i)) for each in cut))


def over_points(
    name: str, *, given: Sequence[Term] = (), show: Term, by: Citations = (), whole: Term | None = None
) -> Iterator[Fact]:
    """Prove a statement about sums: it holds for no points, and `by` shows that adding point i keeps it."""
    yield Induction(f"{name}/partial", on=i, up_to=n, given=given, show=partial(show, whole), by=by)
    yield Deduction(name, given=given, show=show, by=["n-positive", use(f"{name}/partial", i=n)])


def cauchy_schwarz(M: Moments) -> Term:
    return z3.And(M.m0 >= 0, M.m2 >= 0, M.m1**2 <= M.m0 * M.m2)


def plus(M: Moments, other: Moments) -> Moments:
    return Moments(*(left + right for left, right in zip(M, other, strict=True)))


def equal(M: Moments, other: Moments) -> Term:
    return z3.And([left == right for left, right in zip(M, other, strict=True)])


def nonnegative_group(name: str, given: Sequence[Term], a: Term, y: Term) -> Iterator[Fact]:
    """Cauchy–Schwarz for the values y_i, with weights a_i that `given` makes non-negative."""
    M = moments(a, y)
    add_point = use("add-point", A=tuple(map(partial, M)), a=a, y=y)
    return over_points(name, given=given, show=cauchy_schwarz(M), by=[add_point])


def all_points(w: Term, z: Term) -> Moments:
    return moments(weight(w, i), x(u, i) - z)


def clean_points(z: Term) -> Moments:
    return moments(clean(weight(w, i)), x(u, i) - z)


def bad_points(z: Term) -> Moments:
    return moments(bad(weight(w, i)), x(u, i) - z)


def originals(z: Term) -> Moments:
    return moments(1 / N, g(u, i) - z)


def missing(z: Term) -> Moments:
    """What the clean weights lack of the uniform weights on the originals."""
    return moments(1 / N - clean(weight(w, i)), g(u, i) - z)


def facts() -> Iterator[Fact]:
    yield from _moments()
    yield from _masses()
    yield from _centring()


def _moments() -> Iterator[Fact]:
    yield Deduction("add-moments", given=[cauchy_schwarz(A), cauchy_schwarz(B)], show=cauchy_schwarz(plus(A, B)))
    point = Moments(a, a * y, a * y**2)
    yield Deduction("one-point", given=[a >= 0], show=cauchy_schwarz(point))
    yield Deduction(
        "add-point",
        given=[cauchy_schwarz(A), a >= 0],
        show=cauchy_schwarz(plus(A, point)),
        by=["one-point", use("add-moments", B=point)],
    )
    yield from nonnegative_group("all-moments", [in_box(w)], weight(w, i), x(u, i) - z)
    yield from nonnegative_group("clean-moments", [in_box(w)], clean(weight(w, i)), x(u, i) - z)
    yield from nonnegative_group("bad-moments", [in_box(w)], bad(weight(w, i)), x(u, i) - z)
    yield from nonnegative_group("missing-moments", [in_box(w)], 1 / N - clean(weight(w, i)), g(u, i) - z)
    # Split a whole, centred at its mean, into A and B. Then A's mean is near the centre unless A is light.
    yield Deduction(
        "part-of-whole",
        given=[cauchy_schwarz(A), cauchy_schwarz(B), A.m1 + B.m1 == 0, A.m0 > 0, A.m2 + B.m2 <= (A.m0 + B.m0) * y],
        show=z3.And(A.m1**2 <= A.m0 * B.m0 * y, y >= 0),
    )


def _masses() -> Iterator[Fact]:
    yield Induction("constant-sum", on=i, up_to=n, show=sum_below(i, z) == z3.ToReal(i) * z)
    yield Deduction("unit-mass", show=total(1 / N) == 1, by=["n-positive", use("constant-sum", i=n, z=1 / N)])
    bad_share = total(bad(1 / N))
    yield from over_points("bad-share", show=N * bad_share == count(is_bad(i)), by=["n-positive"])
    yield Deduction("bad-share-small", show=bad_share <= eta, by=["n-positive", "bad-share", "few-bad"])
    yield from over_points(
        "mass-tally",
        given=[in_box(w)],
        show=z3.And(
            W(w) == W_c(w) + W_b(w),
            W_b(w) + removed_bad(w) == bad_share,
            W_c(w) + removed_clean(w) + bad_share == total(1 / N),
            *(mass >= 0 for mass in (W_c(w), W_b(w), removed_clean(w), removed_bad(w))),
        ),
    )
    yield Deduction(
        "masses",
        given=[in_box(w)],
        show=z3.And(
            W(w) == W_c(w) + W_b(w),
            W(w) + removed_clean(w) + removed_bad(w) == 1,
            W_b(w) + removed_bad(w) <= eta,
            *(mass >= 0 for mass in (W_c(w), W_b(w), removed_clean(w), removed_bad(w))),
        ),
        by=["mass-tally", "unit-mass", "bad-share-small"],
    )


def _centring() -> Iterator[Fact]:
    yield from over_points("clean-plus-bad", show=equal(all_points(w, z), plus(clean_points(z), bad_points(z))))
    yield from over_points(
        "clean-plus-missing", show=equal(originals(z), plus(clean_points(z), missing(z))), by=["clean-are-originals"]
    )
    yield from over_points("move-centre", show=equal(clean_points(z2), shifted(clean_points(z), z - z2)))
    yield from over_points("first-moment", show=all_points(w, z).m1 == total(weight(w, i) * x(u, i)) - z * W(w))
    yield from over_points("originals-first-moment", show=originals(z).m1 == mu_g(u) - z * total(1 / N))
    yield Deduction("offset", given=[W(w) > 0], show=all_points(w, z).m1 == W(w) * (mu(w, u) - z), by=["first-moment"])
    yield Headline(
        "score-identity",
        given=[W(w) > 0],
        show=all_points(w, mu(w, u)).m2 == W(w) * spread(w, u),
        by=["n-positive"],
    )

    # The two pictures that the lemmas use: the clean weights as a part of w, and as a part of the originals.
    C, B = clean_points(mu(w, u)), bad_points(mu(w, u))
    yield Deduction(
        "about-mu-w",
        given=[in_box(w), W(w) > 0],
        show=z3.And(cauchy_schwarz(C), cauchy_schwarz(B), equal(plus(C, B), Moments(W(w), 0, W(w) * spread(w, u)))),
        by=[
            *(use(name, z=mu(w, u)) for name in ("clean-moments", "bad-moments", "clean-plus-bad", "offset")),
            "score-identity",
        ],
    )
    G, R = clean_points(mu_g(u)), missing(mu_g(u))
    yield Deduction(
        "originals-centred", show=originals(mu_g(u)).m1 == 0, by=[use("originals-first-moment", z=mu_g(u)), "unit-mass"]
    )
    yield Deduction(
        "about-mu-g",
        given=[in_box(w)],
        show=z3.And(cauchy_schwarz(G), cauchy_schwarz(R), G.m0 + R.m0 == 1, G.m1 + R.m1 == 0, G.m2 + R.m2 <= variance),
        by=[
            *(use(name, z=mu_g(u)) for name in ("clean-moments", "missing-moments", "clean-plus-missing")),
            "unit-mass",
            "originals-centred",
            "bounded-covariance",
        ],
    )


def shifted(M: Moments, by: Term) -> Moments:
    """The moments of y + by, from those of y."""
    return Moments(M.m0, M.m1 + by * M.m0, M.m2 + 2 * by * M.m1 + by**2 * M.m0)
