"""With σ unknown: step while w is in K_2η and λ > 0, and return the iterate in K_2η with the least λ."""

from collections.abc import Iterator

import z3

from iterfilter import bounds

from .kernel.facts import Citations, Deduction, Fact, Headline, Induction, use, when
from .kernel.terms import Term, i, reals
from .main_lemma import above_roots, delta, kept, root_p, root_q, within
from .setting import (
    C_star,
    T,
    W,
    accepted,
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
    later,
    lighter,
    moments,
    mu,
    raised,
    sigma_known,
    spread,
    step_number,
    t,
    top_variance,
    u,
    variance,
    w,
    w2,
    weight,
    x,
    z,
)
from .sums import all_points, equal, nonnegative_group, over_points, plus

(lost,) = reals("lost")
unknown = z3.Not(sigma_known)
answer_number = chosen(T)


def rho(k: Term) -> Term:
    return top_variance(iterate(k))


def facts() -> Iterator[Fact]:
    yield from _chosen_variance()
    yield from _later_iterates()
    yield from _bounds()


def _chosen_variance() -> Iterator[Fact]:
    yield Deduction("critical-nonnegative", show=C_star() >= 0, by=["eta-range", "variance-nonnegative"])
    yield Deduction("K-has-mass", show=bounds.least_mass(eta) > 0, by=["eta-range"])
    starts_in_K: Citations = ["run-start", use("run-in-K", k=z3.IntVal(0))]
    yield Induction(
        "accepted-in-K",
        on=k,
        up_to=T,
        given=[unknown],
        show=z3.And(accepted(k) == in_K_2eta(iterate(k)), z3.Not(raised(k))),
        base=starts_in_K,
        by=["rule-unknown-sigma"],
    )
    yield Induction(
        "least-so-far",
        on=later,
        up_to=T,
        given=[unknown, k >= 0],
        show=z3.And(
            chosen(later) >= 0,
            chosen(later) <= later,
            in_K_2eta(iterate(chosen(later))),
            z3.Implies(z3.And(k <= later, in_K_2eta(iterate(k))), rho(chosen(later)) <= rho(k)),
        ),
        base=[*starts_in_K, *(when("same-iterate", k=each, later=z3.IntVal(0)) for each in (k, chosen(0)))],
        by=[
            use("rule-unknown-sigma", k=later),
            *(when("same-iterate", k=each, later=later + 1) for each in (k, chosen(later + 1))),
            when("same-iterate", k=chosen(later + 1), later=chosen(later)),
        ],
    )
    yield Deduction(
        "chosen-in-K",
        given=[unknown],
        show=z3.And(answer_number >= 0, answer_number <= T, in_K_2eta(iterate(answer_number))),
        by=["run-start", use("least-so-far", k=T, later=T)],
    )
    yield Deduction(
        "chosen-is-least",
        given=[unknown, k >= 0, k <= T],
        show=z3.Implies(in_K_2eta(iterate(k)), rho(answer_number) <= rho(k)),
        by=[use("least-so-far", later=T)],
    )
    yield Deduction(
        "loop-exhausted",
        given=[unknown],
        show=z3.Or(z3.Not(in_K_2eta(iterate(T))), rho(T) <= 0),
        by=["run-start", use("accepted-in-K", k=T), "run-end", "threshold-used"],
    )
    # The run with the true σ stops at an iterate in K_2η, and the chosen one has no more variance than that.
    yield Induction(
        "run-or-chosen-low",
        on=k,
        up_to=T,
        given=[unknown],
        show=z3.Or(in_run(k), rho(answer_number) <= C_star()),
        by=[when("run-in-K"), "chosen-is-least"],
    )
    yield Deduction(
        "chosen-low",
        given=[unknown],
        show=z3.And(rho(answer_number) <= C_star(), spread(iterate(answer_number), u) <= C_star()),
        by=[
            "chosen-in-K",
            use("run-or-chosen-low", k=T),
            when("run-in-K", k=T),
            "loop-exhausted",
            use("chosen-is-least", k=T),
            "critical-nonnegative",
            "K-has-mass",
            use("top-eigenvector", w=iterate(answer_number)),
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
        by=[use("iterates-in-box", k=later), use("lecture-step", k=later), use("step-lightens", **step_number(later))],
    )
    yield Deduction(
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
    yield Deduction(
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
    yield Deduction(
        "small-move",
        given=[z == kept * delta, z**2 <= kept * lost * C_star(), kept >= bounds.least_mass(eta), kept + lost <= 1],
        show=delta**2 <= q * variance,
        by=["eta-range", "variance-nonnegative"],
    )
    yield Deduction(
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
    answer = iterate(answer_number)
    near = within(error(answer, u), root_p + root_q)
    roots = above_roots(*(term * variance for term in bounds.unknown_sigma_terms(eta)))

    yield Deduction("square-root", given=[t >= 0, z**2 <= t**2], show=within(z, t))
    yield Deduction(
        "first-term",
        show=bounds.error_bound_squared(eta) * variance <= bounds.unknown_sigma_terms(eta)[0] * variance,
        by=["eta-range", "variance-nonnegative"],
    )
    # Go from μ_g to the iterate at which the run with the true σ stops, and from there to the chosen one.
    yield Deduction(
        "via-stopping-point",
        given=[unknown, roots, in_run(k), k <= answer_number, rho(k) <= C_star()],
        show=near,
        by=[
            "chosen-in-K",
            "K-has-mass",
            "run-in-K",
            use("top-eigenvector", w=iterate(k)),
            "theorem/along",
            "first-term",
            use("square-root", z=error(iterate(k), u), t=root_p),
            "iterates-in-box",
            use("iterates-in-box", k=answer_number),
            use("later-is-lighter", later=answer_number),
            use("mean-moves-little", w=iterate(k), w2=answer),
            use("square-root", z=mu(answer, u) - mu(iterate(k), u), t=root_q),
        ],
    )
    yield Induction(
        "run-or-near",
        on=k,
        up_to=answer_number,
        given=[unknown, roots],
        show=z3.Or(in_run(k), near),
        base=["chosen-in-K"],
        by=["chosen-in-K", when("via-stopping-point")],
    )
    yield Headline(
        "unknown-sigma",
        given=[unknown, roots],
        show=near,
        by=[
            "n-positive",
            "chosen-in-K",
            "K-has-mass",
            "chosen-low",
            use("run-or-near", k=answer_number),
            when("via-stopping-point", k=answer_number),
        ],
    )

    terms = [term * variance for term in bounds.unknown_sigma_k_terms(eta)]
    worst = bounds.k_gamma_terms(eta, 2 * eta, C_star(), variance)
    yield Deduction(
        "K-terms",
        given=[3 * eta < 1],
        show=z3.And(worst[0] <= terms[0], worst[1] <= terms[1]),
        by=["eta-range", "variance-nonnegative"],
    )
    yield Headline(
        "unknown-sigma-K",
        given=[unknown, 3 * eta < 1, above_roots(*terms)],
        show=near,
        by=[
            "n-positive",
            "chosen-in-K",
            "K-has-mass",
            "chosen-low",
            use("iterates-in-box", k=answer_number),
            "K-terms",
            use("main-lemma.k-gamma", w=answer, gamma=2 * eta, lam=C_star()),
        ],
    )
