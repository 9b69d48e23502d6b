"""The Main Lemma: weights of small variance have a mean near μ_g. Obs 2 is its form under INV."""

from collections.abc import Iterator

import z3

from iterfilter import bounds

from .kernel.facts import Deduction, Fact, Headline, use
from .kernel.terms import Term, reals
from .setting import INV, W, W_b, W_c, error, eta, in_box, lam, mu, mu_g, spread, t, u, variance, w, z
from .sums import bad_points, clean_points, missing

root_p, root_q, gamma = reals("root_p root_q gamma")
delta, pull, drift, kept, planted = reals("delta pull drift kept planted")


def above_roots(p: Term, q: Term) -> Term:
    """root_p ≥ √p and root_q ≥ √q. A bound by root_p + root_q for all such numbers is a bound by √p + √q."""
    return z3.And(root_p >= 0, root_p**2 >= p, root_q >= 0, root_q**2 >= q)


def within(quantity: Term, bound: Term) -> Term:
    return z3.And(-bound <= quantity, quantity <= bound)


def facts() -> Iterator[Fact]:
    # With m_c the clean mean, pull = W_c(m_c − μ_w) and drift = W_c(m_c − μ_g). kept is W_c, and planted is W_b.
    def two_parts(delta: Term, pull: Term, drift: Term, kept: Term, planted: Term, lam: Term = lam) -> Term:
        return z3.And(
            delta * kept == drift - pull,
            pull**2 <= kept * planted * lam,
            drift**2 <= kept * (1 - kept) * variance,
            *(kept > 0, kept <= 1, planted >= 0, lam >= 0),
        )

    C, G = clean_points(mu(w, u)), clean_points(mu_g(u))
    ours = {"delta": error(w, u), "pull": C.m1, "drift": G.m1, "kept": W_c(w), "planted": W_b(w)}
    parts = two_parts(delta, pull, drift, kept, planted)
    yield Deduction("scale", given=[t >= 0, z <= lam], show=t * z <= t * lam)
    yield Deduction(
        "error-in-two-parts",
        given=[in_box(w), W_c(w) > 0, spread(w, u) <= lam],
        show=two_parts(**ours),
        by=[
            "masses",
            "about-mu-w",
            use("scale", t=W(w), z=spread(w, u)),
            use("part-of-whole", A=C, B=bad_points(mu(w, u)), y=lam),
            "about-mu-g",
            use("part-of-whole", A=G, B=missing(mu_g(u)), y=variance),
            use("move-centre", z=mu(w, u), z2=mu_g(u)),
        ],
    )

    yield Deduction(
        "root", given=[kept > 0, z**2 <= kept * t, root_p >= 0, root_p**2 >= t / kept], show=within(z, root_p * kept)
    )
    yield Deduction("divide", given=[kept > 0, within(delta * kept, z * kept)], show=within(delta, z))
    yield Deduction(
        "triangle",
        given=[parts, above_roots(*bounds.main_lemma_terms(kept, planted, lam, variance))],
        show=within(delta, root_p + root_q),
        by=[
            use("root", z=pull, t=planted * lam),
            use("root", z=drift, t=variance * (1 - kept), root_p=root_q),
            use("divide", z=root_p + root_q),
        ],
    )
    yield Headline(
        "main-lemma",
        given=[
            in_box(w),
            W_c(w) > 0,
            spread(w, u) <= lam,
            above_roots(*bounds.main_lemma_terms(W_c(w), W_b(w), lam, variance)),
        ],
        show=within(error(w, u), root_p + root_q),
        by=["n-positive", "masses", "error-in-two-parts", use("triangle", **ours)],
    )

    # Over K_γ the worst case is W_b = η and W_c = 1 − γ − η.
    p, q = bounds.main_lemma_terms(kept, planted, lam, variance)
    worst_p, worst_q = bounds.k_gamma_terms(eta, gamma, lam, variance)
    masses = [gamma + eta < 1, kept >= 1 - gamma - eta]
    yield Deduction(
        "lam-nonnegative", given=[in_box(w), W_c(w) > 0, spread(w, u) <= lam], show=lam >= 0, by=["error-in-two-parts"]
    )
    yield Deduction("worst-p", given=[*masses, planted >= 0, planted <= eta, lam >= 0], show=p <= worst_p)
    yield Deduction("worst-q", given=masses, show=q <= worst_q, by=["variance-nonnegative"])
    yield Headline(
        "main-lemma.k-gamma",
        given=[in_box(w), W(w) >= 1 - gamma, gamma + eta < 1, spread(w, u) <= lam, above_roots(worst_p, worst_q)],
        show=within(error(w, u), root_p + root_q),
        by=[
            "n-positive",
            "masses",
            "lam-nonnegative",
            use("worst-p", kept=W_c(w), planted=W_b(w)),
            use("worst-q", kept=W_c(w)),
            "main-lemma",
        ],
    )

    # Cauchy–Schwarz joins the two parts, and INV bounds W_b + (1 − W_c) by 2η.
    yield Deduction("nonnegative-product", given=[t >= 0, z >= 0], show=t * z >= 0)
    yield Deduction(
        "join-parts",
        given=[parts],
        show=(drift - pull) ** 2 <= kept * (planted + 1 - kept) * (lam + variance),
        by=[
            "variance-nonnegative",
            use("nonnegative-product", t=kept, z=planted),
            use("nonnegative-product", t=kept, z=1 - kept),
            use("add-moments", A=(kept * planted, -pull, lam), B=(kept * (1 - kept), drift, variance)),
        ],
    )
    yield Deduction(
        "radius",
        given=[delta * kept == z, z**2 <= kept * t * (lam + variance), t <= 2 * eta, kept >= 1 - 2 * eta, lam >= 0],
        show=delta**2 <= bounds.radius_squared(eta, lam, variance),
        by=["eta-range", "variance-nonnegative"],
    )
    yield Headline(
        "safe-output",
        given=[in_box(w), INV(w), spread(w, u) <= lam],
        show=error(w, u) ** 2 <= bounds.radius_squared(eta, lam, variance),
        by=[
            "n-positive",
            "eta-range",
            "clean-lead",
            "error-in-two-parts",
            use("join-parts", **ours),
            use("radius", delta=error(w, u), kept=W_c(w), z=G.m1 - C.m1, t=W_b(w) + 1 - W_c(w)),
        ],
    )

    # Weighting the two parts 1 : (1 − 2η) in Cauchy–Schwarz loses nothing at the worst W_b that INV allows.
    lead = 1 - 2 * eta
    yield Deduction(
        "reweight",
        given=[parts],
        show=two_parts(delta, pull, drift, kept, planted / lead, lead * lam),
        by=["eta-range"],
    )
    yield Deduction(
        "sharp-weights",
        given=[kept - planted >= lead],
        show=planted / lead + 1 - kept <= kept * 2 * eta / lead,
        by=["eta-range"],
    )
    yield Deduction(
        "sharp-radius",
        given=[
            delta * kept == z,
            z**2 <= kept * t * (lead * lam + variance),
            t <= kept * 2 * eta / lead,
            kept > 0,
            lam >= 0,
        ],
        show=delta**2 <= bounds.sharp_radius_squared(eta, lam, variance),
        by=["eta-range", "variance-nonnegative"],
    )
    yield Deduction(
        "sharp-join",
        given=[parts, kept - planted >= lead],
        show=delta**2 <= bounds.sharp_radius_squared(eta, lam, variance),
        by=[
            "reweight",
            "sharp-weights",
            use("join-parts", planted=planted / lead, lam=lead * lam),
            use("sharp-radius", z=drift - pull, t=planted / lead + 1 - kept),
        ],
    )
    yield Headline(
        "main-lemma.sharp",
        given=[in_box(w), INV(w), spread(w, u) <= lam],
        show=error(w, u) ** 2 <= bounds.sharp_radius_squared(eta, lam, variance),
        by=["n-positive", "eta-range", "clean-lead", "error-in-two-parts", use("sharp-join", **ours)],
    )
