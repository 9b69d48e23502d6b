"""Facts about sums over the points, each by induction on n."""

from collections.abc import Iterator, Sequence

import z3

from .algebra import cauchy_schwarz, equal, plus, shifted
from .kernel.facts import Citations, Deduction, Fact, Induction, use
from .kernel.terms import Term, i, is_sum, reals, subterms, sum_below, unfold
from .symbols import (
    Moments,
    N,
    W,
    W_b,
    W_c,
    bad,
    bad_mass,
    bad_score,
    clean,
    clean_mass,
    clean_score,
    count,
    eta,
    g,
    in_box,
    is_bad,
    m_c,
    moments,
    mu,
    mu_g,
    n,
    originals_spread,
    removed_bad,
    removed_clean,
    spread,
    total,
    u,
    w,
    weight,
    x,
    z,
)

(z2,) = reals("z2")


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


def nonnegative_group(name: str, given: Sequence[Term], a: Term, y: Term) -> Iterator[Fact]:
    """Cauchy–Schwarz for the values y_i, with weights a_i that `given` makes non-negative."""
    M = moments(a, y)
    add_point = use("add-point", A=tuple(map(partial, M)), a=a, y=y)
    return over_points(name, given=given, show=cauchy_schwarz(M), by=["one-point-light", add_point])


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
    yield from _masses()
    yield from _centring()


def _masses() -> Iterator[Fact]:
    yield Deduction("one-point-light", show=z3.And(1 / N > 0, 1 / N <= 1), by=["n-positive"])
    yield Induction("constant-sum", on=i, up_to=n, show=sum_below(i, z) == z3.ToReal(i) * z)
    yield Deduction("unit-mass", show=total(1 / N) == 1, by=["n-positive", use("constant-sum", i=n, z=1 / N)])
    shares = z3.And(N * bad_mass() == count(is_bad(i)), bad_mass() + clean_mass() == total(1 / N))
    yield from over_points("count-bad", show=shares, by=["n-positive"])
    yield Deduction(
        "shares",
        show=z3.And(bad_mass() <= eta, bad_mass() + clean_mass() == 1),
        by=["n-positive", "count-bad", "few-bad", "unit-mass"],
    )
    tally = z3.And(
        W(w) == W_c(w) + W_b(w),
        W_b(w) + removed_bad(w) == bad_mass(),
        W_c(w) + removed_clean(w) == clean_mass(),
        *(mass >= 0 for mass in (W_c(w), W_b(w), removed_clean(w), removed_bad(w))),
    )
    yield from over_points("mass-tally", given=[in_box(w)], show=tally)
    yield Deduction(
        "masses",
        given=[in_box(w)],
        show=z3.And(tally, bad_mass() <= eta, bad_mass() + clean_mass() == 1),
        by=["mass-tally", "shares"],
    )


def _centring() -> Iterator[Fact]:
    w_i = weight(w, i)
    yield from nonnegative_group("all-moments", [in_box(w)], w_i, x(u, i) - z)
    yield from nonnegative_group("clean-moments", [in_box(w)], clean(w_i), x(u, i) - z)
    yield from nonnegative_group("bad-moments", [in_box(w)], bad(w_i), x(u, i) - z)
    yield from nonnegative_group("missing-moments", [in_box(w)], 1 / N - clean(w_i), g(u, i) - z)
    yield from over_points("clean-plus-bad", show=equal(all_points(w, z), plus(clean_points(z), bad_points(z))))
    yield from over_points(
        "clean-plus-missing", show=equal(originals(z), plus(clean_points(z), missing(z))), by=["clean-are-originals"]
    )
    yield from over_points("move-centre", show=equal(clean_points(z2), shifted(clean_points(z), z - z2)))
    yield from over_points("move-originals", show=equal(originals(z2), shifted(originals(z), z - z2)))

    for name, group, mass, mean in (("offset", w_i, W(w), mu(w, u)), ("clean-offset", clean(w_i), W_c(w), m_c(w, u))):
        yield from offset(name, group, mass, mean)
    yield from over_points("originals-first-moment", show=originals(z).m1 == mu_g(u) - z * total(1 / N))
    yield Deduction(
        "originals-centred",
        show=equal(originals(mu_g(u)), Moments(1, 0, originals_spread(u))),
        by=[use("originals-first-moment", z=mu_g(u)), "unit-mass"],
    )
    yield Deduction("variance-of-w", given=[W(w) > 0], show=all_points(w, mu(w, u)).m2 == W(w) * spread(w, u))
    yield Deduction(
        "total-score",
        given=[W(w) > 0],
        show=clean_score(w, u) + bad_score(w, u) == W(w) * spread(w, u),
        by=["variance-of-w", use("clean-plus-bad", z=mu(w, u))],
    )

    # The two pictures that the lemmas use: the clean weights as a part of w, and as a part of the originals.
    C, B = clean_points(mu(w, u)), bad_points(mu(w, u))
    yield Deduction(
        "about-mu-w",
        given=[in_box(w), W(w) > 0],
        show=z3.And(cauchy_schwarz(C), cauchy_schwarz(B), equal(plus(C, B), Moments(W(w), 0, W(w) * spread(w, u)))),
        by=[
            *(use(name, z=mu(w, u)) for name in ("clean-moments", "bad-moments", "clean-plus-bad", "offset")),
            "total-score",
        ],
    )
    G, R = clean_points(mu_g(u)), missing(mu_g(u))
    yield Deduction(
        "about-mu-g",
        given=[in_box(w)],
        show=z3.And(cauchy_schwarz(G), cauchy_schwarz(R), equal(plus(G, R), Moments(1, 0, originals_spread(u)))),
        by=[
            *(use(name, z=mu_g(u)) for name in ("clean-moments", "missing-moments", "clean-plus-missing")),
            "originals-centred",
        ],
    )


def offset(name: str, weights: Term, mass: Term, mean: Term) -> Iterator[Fact]:
    """A group's first moment about z is its mass times the offset of its mean."""
    first = moments(weights, x(u, i) - z).m1
    yield from over_points(f"{name}/sum", show=first == total(weights * x(u, i)) - z * mass)
    yield Deduction(name, given=[mass > 0], show=first == mass * (mean - z), by=[f"{name}/sum"])
