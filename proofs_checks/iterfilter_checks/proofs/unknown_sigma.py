"""With σ unknown: step while w is in K_2η and λ > 0, and return the iterate in K_2η with the least λ."""

from collections.abc import Iterator

import z3

from iterfilter import bounds

from .first_lemma import lighter
from .kernel.steps import Fact, Induction, Step, use, when
from .kernel.terms import i, reals, variable
from .main_lemma import above_roots, delta, kept, root_p, root_q, within
from .setting import (
    C_star,
    T,
    W,
    chosen,
    error,
    eta,
    every,
    in_box,
    in_K_2eta,
    in_run,
    iterate,
    k,
    lam,
    moments,
    mu,
    rho,
    spread,
    step_number,
    t,
    u,
    variance,
    w,
    w2,
    weight,
    x,
    z,
)
from .sums import all_points, equal, nonnegative_group, over_points, plus

later = variable("later", z3.IntSort())
(lost,) = reals("lost")


def facts() -> Iterator[Fact]:
    yield from _chosen_variance()
    yield from _later_iterates()
    yield from _bounds()


def _chosen_variance() -> Iterator[Fact]:
    yield Step("critical-nonnegative", show=C_star() >= 0, by=["eta-range", "variance-nonnegative"])
    yield Step("K-has-mass", show=bounds.least_mass(eta) > 0, by=["eta-range"])
    # The run with the true σ stops at an iterate in K_2η, and the chosen one has no more variance than that.
    yield Induction(
        "run-or-chosen-low",
        on=k,
        up_to=T,
        show=z3.Or(in_run(k), rho(chosen) <= C_star()),
        by=[when("run-in-K"), "chosen-is-least"],
    )
    yield Step(
        "chosen-low",
        show=z3.And(rho(chosen) <= C_star(), spread(iterate(chosen), u) <= C_star()),
        by=[
            "chosen-in-K",
            use("run-or-chosen-low", k=T),
            when("run-in-K", k=T),
            "loop-exhausted",
            use("chosen-is-least", k=T),
            "critical-nonnegative",
            "K-has-mass",
            use("top-eigenvector", k=chosen),
        ],
    )


def _later_iterates() -> Iterator[Fact]:
    # Weights only fall.
    yield Induction(
        "weights-fall",
        on=later,
        up_to=T,
        given=[k >= 0],
        show=every(z3.Implies(k <= later, weight(iterate(later), i) <= weight(iterate(k), i))),
        by=[use("iterates-in-box", k=later), use("loop-step", k=later), use("step-lightens", **step_number(later))],
    )
    yield Step(
        "later-is-lighter",
        given=[k >= 0, k <= later, later <= T],
        show=lighter(iterate(later), iterate(k)),
        by=["weights-fall"],
    )

    # So later weights w2 are a part of earlier ones w. If they keep most of the mass, their mean stays near μ_w.
    difference = weight(w, i) - weight(w2, i)
    yield from nonnegative_group("dropped-moments", [lighter(w2, w)], difference, x(u, i) - z)
    yield from over_points(
        "kept-plus-dropped", show=equal(all_points(w, z), plus(all_points(w2, z), moments(difference, x(u, i) - z)))
    )
    centre = mu(w, u)
    part, dropped = all_points(w2, centre), moments(difference, x(u, i) - centre)
    yield Step(
        "part-near-whole",
        given=[in_box(w2), lighter(w2, w), W(w2) > 0, spread(w, u) <= lam],
        show=z3.And(part.m1**2 <= W(w2) * dropped.m0 * lam, W(w2) + dropped.m0 == W(w)),
        by=[
            use("all-moments", w=w2, z=centre),
            *(use(name, z=centre) for name in ("dropped-moments", "kept-plus-dropped", "offset")),
            "score-identity",
            use("scale", t=W(w), z=spread(w, u)),
            use("part-of-whole", A=part, B=dropped, y=lam),
        ],
    )
    _, q = bounds.unknown_sigma_terms(eta)
    yield Step(
        "small-move",
        given=[z == kept * delta, z**2 <= kept * lost * C_star(), kept >= bounds.least_mass(eta), kept + lost <= 1],
        show=delta**2 <= q * variance,
        by=["eta-range", "variance-nonnegative"],
    )
    yield Step(
        "mean-moves-little",
        given=[in_box(w), in_box(w2), lighter(w2, w), in_K_2eta(w2), spread(w, u) <= C_star()],
        show=(mu(w2, u) - centre) ** 2 <= q * variance,
        by=[
            "K-has-mass",
            "masses",
            use("part-near-whole", lam=C_star()),
            use("offset", w=w2, z=centre),
            use("small-move", z=part.m1, kept=W(w2), lost=dropped.m0, delta=mu(w2, u) - centre),
        ],
    )


def _bounds() -> Iterator[Fact]:
    answer = iterate(chosen)
    near = within(error(answer, u), root_p + root_q)
    roots = above_roots(*(term * variance for term in bounds.unknown_sigma_terms(eta)))

    yield Step("square-root", given=[t >= 0, z**2 <= t**2], show=within(z, t))
    yield Step(
        "first-term",
        show=bounds.error_bound_squared(eta) * variance <= bounds.unknown_sigma_terms(eta)[0] * variance,
        by=["eta-range", "variance-nonnegative"],
    )
    # Go from μ_g to the iterate at which the run with the true σ stops, and from there to the chosen one.
    yield Step(
        "via-stopping-point",
        given=[roots, in_run(k), k <= chosen, rho(k) <= C_star()],
        show=near,
        by=[
            "chosen-in-K",
            "K-has-mass",
            "run-in-K",
            "top-eigenvector",
            "theorem",
            "first-term",
            use("square-root", z=error(iterate(k), u), t=root_p),
            "iterates-in-box",
            use("iterates-in-box", k=chosen),
            use("later-is-lighter", later=chosen),
            use("mean-moves-little", w=iterate(k), w2=answer),
            use("square-root", z=mu(answer, u) - mu(iterate(k), u), t=root_q),
        ],
    )
    yield Induction(
        "run-or-near",
        on=k,
        up_to=chosen,
        given=[roots],
        show=z3.Or(in_run(k), near),
        base=["chosen-in-K"],
        by=["chosen-in-K", when("via-stopping-point")],
    )
    yield Step(
        "unknown-sigma",
        claim="with σ unknown, ‖μ_w − μ_g‖ ≤ σ(√(2η(3 − 2η)) + 2√η)/(1 − 2η)",
        given=[roots],
        show=near,
        by=[
            "chosen-in-K",
            "K-has-mass",
            "chosen-low",
            use("run-or-near", k=chosen),
            when("via-stopping-point", k=chosen),
        ],
    )

    terms = [term * variance for term in bounds.unknown_sigma_k_terms(eta)]
    worst = bounds.k_gamma_terms(eta, 2 * eta, C_star(), variance)
    yield Step(
        "K-terms",
        given=[3 * eta < 1],
        show=z3.And(worst[0] <= terms[0], worst[1] <= terms[1]),
        by=["eta-range", "variance-nonnegative"],
    )
    yield Step(
        "unknown-sigma-K",
        claim="with σ unknown and η < 1/3, ‖μ_w − μ_g‖ ≤ (√(ηC*) + σ√(3η)) / √(1 − 3η)",
        given=[3 * eta < 1, above_roots(*terms)],
        show=near,
        by=[
            "chosen-in-K",
            "K-has-mass",
            "chosen-low",
            use("iterates-in-box", k=chosen),
            "K-terms",
            use("main-lemma-K", w=answer, gamma=2 * eta, lam=C_star()),
        ],
    )
