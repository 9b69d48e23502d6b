"""The Main Lemma: weights of small variance have a mean near μ_g."""

from collections.abc import Iterator

import z3

from iterfilter import bounds

from .algebra import A, cauchy_schwarz, join_roots, raise_quotient, raise_roots, roots
from .kernel.facts import Deduction, Fact, use
from .kernel.terms import Term, i, reals
from .setting import largest
from .stating import from_definitions, from_lines
from .sums import bad_points, clean_points, missing, originals, over_points, partial
from .symbols import (
    Moments,
    N,
    W,
    W_b,
    W_c,
    clean,
    distance_squared,
    error,
    eta,
    farthest,
    g,
    in_box,
    m_c,
    m_c_to_mu_g,
    m_c_to_mu_g_squared,
    m_c_to_mu_w,
    m_c_to_mu_w_squared,
    mu,
    mu_g,
    originals_spread,
    originals_top_variance,
    spread,
    t,
    top_variance,
    total,
    u,
    variance,
    w,
    weight,
    x,
    z,
)
from .tracing.checks import QUANTITIES

p, q, y, kept = reals("p q y kept")


def terms(w: Term) -> tuple[Term, Term]:
    """The two numbers under the Main Lemma's roots."""
    return bounds.main_lemma_terms(W_c(w), W_b(w), top_variance(w), variance)


def facts() -> Iterator[Fact]:
    yield from _sharp_proof()
    yield from _lecture_proof()
    yield from _without_labels()


def _sharp_proof() -> Iterator[Fact]:
    parts, pull, drift = [in_box(w), W_c(w) > 0], m_c(w, u) - mu(w, u), m_c(w, u) - mu_g(u)
    within_w = {"A": clean_points(mu(w, u)), "B": bad_points(mu(w, u)), "rest": W_b(w), "t": W(w)}
    yield Deduction(
        "pull",
        given=parts,
        show=W_c(w) * pull**2 <= W_b(w) * spread(w, u),
        by=[
            "masses",
            "about-mu-w",
            use("clean-offset", z=mu(w, u)),
            use("part-of-whole", **within_w, z=pull, y=spread(w, u)),
        ],
    )
    within_g = {"A": clean_points(mu_g(u)), "B": missing(mu_g(u)), "rest": 1 - W_c(w), "t": z3.RealVal(1)}
    yield Deduction(
        "drift",
        given=parts,
        show=W_c(w) * drift**2 <= (1 - W_c(w)) * originals_spread(u),
        by=[
            "about-mu-g",
            use("clean-offset", z=mu_g(u)),
            use("part-of-whole", **within_g, z=drift, y=originals_spread(u)),
        ],
    )
    near_w, near_g = m_c_to_mu_w_squared(w), m_c_to_mu_g_squared(w)
    along = m_c_to_mu_w(w)
    yield from_definitions(
        "main-lemma.near-mu-w",
        "signs",
        use("pull", u=along),
        largest(near_w, along),
        largest(top_variance(w), along),
        folded=True,
    )
    along = m_c_to_mu_g(w)
    yield from_definitions(
        "main-lemma.near-mu-g",
        "signs",
        use("drift", u=along),
        largest(near_g, along),
        largest(originals_top_variance(), along),
        folded=True,
    )
    along = farthest(w)
    yield Deduction("by-way-of-m_c", show=error(w, u) ** 2 == (pull - drift) ** 2)
    yield from_definitions(
        "main-lemma.triangle",
        *(largest(each, along) for each in (near_w, near_g, distance_squared(w))),
        use("by-way-of-m_c", u=along),
        use(
            "roots-triangle", y=z3.substitute(pull, (u, along)), z=z3.substitute(drift, (u, along)), p=near_w, q=near_g
        ),
        folded=True,
    )
    yield from_lines("main-lemma", raise_roots((near_w, near_g), terms(w)))


def _lecture_proof() -> Iterator[Fact]:
    along = farthest(w)

    def there(term: Term) -> Term:
        return z3.substitute(term, (u, along))

    delta, Q = error(w, along), QUANTITIES["excess_squares"]
    R = Moments(*map(there, missing(mu_g(u))))
    pictures = [use("about-mu-w", u=along), use("about-mu-g", u=along)]
    first = there(total(weight(w, i) * (x(u, i) - mu_g(u))))
    yield from_definitions(
        "main-lemma.expand", use("offset", u=along, z=mu_g(along)), use("multiply", p=first, q=W(w) * delta, t=delta)
    )
    yield from_definitions(
        "main-lemma.centred",
        use("originals-centred", u=along),
        use("multiply", p=there(originals(mu_g(u)).m1), q=z3.RealVal(0), t=delta),
    )
    bad_first = there(bad_points(mu(w, u)).m1)
    yield from_definitions(
        "main-lemma.split",
        *pictures,
        use("move-centre", u=along, z=mu(w, along), z2=mu_g(along)),
        use("multiply", p=W_c(w) * delta, q=bad_first - R.m1, t=delta),
    )

    # Cauchy–Schwarz between what each original lacks and its offset.
    lack, offset = 1 / N - clean(weight(w, i)), g(u, i) - mu_g(u)
    sums, point = Moments(Q, missing(mu_g(u)).m1, originals_spread(u)), (N * lack**2, lack * offset, 1 / N * offset**2)
    yield Deduction("lack-and-offset", show=cauchy_schwarz(Moments(N * y**2, y * z, 1 / N * z**2)), by=["n-positive"])
    add_point = [use("lack-and-offset", y=lack, z=offset), use("add-moments", A=tuple(map(partial, sums)), B=point)]
    yield from over_points("lack-moments", show=cauchy_schwarz(sums), by=add_point)
    yield Deduction("small-square", given=[y >= 0, y <= 1 / N], show=N * y**2 <= y, by=["n-positive"])
    yield from over_points("lack-squares", given=[in_box(w)], show=total(lack) >= Q, by=[use("small-square", y=lack)])
    yield Deduction("stretch", given=[cauchy_schwarz(A), A.m2 <= y], show=(A.m1 * z) ** 2 <= A.m0 * y * z**2)
    yield from_definitions(
        "main-lemma.t1",
        *pictures,
        "lack-squares",
        use("lack-moments", u=along),
        largest(originals_top_variance(), along),
        use("stretch", A=tuple(map(there, sums)), y=variance, z=delta),
    )
    yield from_definitions(
        "main-lemma.t2",
        *pictures,
        largest(top_variance(w), along),
        use("scale", t=W(w), p=spread(w, along), P=top_variance(w)),
        use("stretch", A=tuple(map(there, bad_points(mu(w, u)))), y=W(w) * top_variance(w), z=delta),
    )

    # t stands for ‖δ‖², and y and z for T₂ and T₁.
    yield Deduction(
        "cancel-square",
        given=[t >= 0, y >= 0, kept > 0, (kept * t) ** 2 <= y * t],
        show=t <= y / kept**2,
    )
    yield Deduction(
        "two-terms",
        given=[t >= 0, p >= 0, q >= 0, kept > 0, kept * t == z + y, y**2 <= p * t, z**2 <= q * t],
        show=t <= roots(p, q) / kept**2,
        by=[
            "roots-defined",
            "roots-scale",
            use("roots-triangle", z=-z, p=p * t, q=q * t),
            use("equal-squares", p=kept * t, q=z + y),
            use("cancel-square", y=roots(p, q)),
        ],
    )
    yield Deduction("equal-squares", given=[p == q], show=p**2 == q**2)
    size = distance_squared(w)
    yield from_lines(
        "main-lemma.combined",
        use("scale", t=variance * size, p=Q, P=1 - W_c(w)),
        use(
            "two-terms",
            t=size,
            kept=W_c(w),
            y=QUANTITIES["T2"],
            z=QUANTITIES["T1"],
            p=W_b(w) * W(w) * top_variance(w),
            q=variance * (1 - W_c(w)),
        ),
    )


def _without_labels() -> Iterator[Fact]:
    lam, a = top_variance(w), 1 - 2 * eta
    yield from_definitions("main-lemma.masses", "masses", folded=True)
    yield from_lines("main-lemma.k-gamma", raise_roots(terms(w), bounds.k_gamma_terms(eta, 1 - W(w), lam, variance)))
    yield from_lines("main-lemma.cauchy", join_roots(terms(w), (W_b(w), 1 - W_c(w)), (lam / W_c(w), variance / W_c(w))))
    yield from_lines("main-lemma.radius", raise_quotient((W_b(w) + 1 - W_c(w), W_c(w)), (2 * eta, a), lam + variance))
    yield from_lines(
        "main-lemma.weighted", join_roots(terms(w), (W_b(w) / a, 1 - W_c(w)), (a * lam / W_c(w), variance / W_c(w)))
    )
    yield from_lines(
        "main-lemma.sharp", raise_quotient((W_b(w) / a + 1 - W_c(w), W_c(w)), (2 * eta, a), a * lam + variance)
    )
