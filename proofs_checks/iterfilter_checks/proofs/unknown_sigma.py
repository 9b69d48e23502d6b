"""With σ unknown: step while w is in K_2η and λ > 0, and return the iterate in K_2η with the least λ."""

from collections.abc import Iterator

import z3

from iterfilter import bounds

from .algebra import equal, kept, p, plus, q, raise_roots, rest, roots
from .kernel.facts import Deduction, Fact, Induction, Use, use, when
from .kernel.terms import Term, i
from .main_lemma import terms
from .setting import largest
from .stating import from_definitions
from .sums import all_points, nonnegative_group, over_points
from .symbols import (
    ASSUMPTION_2,
    C_star,
    T,
    W,
    accepted,
    chosen,
    distance_squared,
    error,
    eta,
    every,
    farthest,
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
    returned,
    sigma_known,
    spread,
    top_variance,
    u,
    variance,
    w,
    w2,
    weight,
    x,
    z,
)
from .tracing.checks import Promise
from .tracing.symbolic import Symbolic, term_of

unknown = z3.Not(sigma_known)


def variance_at(k: Term) -> Term:
    return top_variance(iterate(k))


def both_bounds() -> list[tuple[Term, Term]]:
    """The (p, q) of each bound σ(√p + √q), written just as in the traced check."""
    pairs = bounds.unknown_sigma_terms(Symbolic(eta)), bounds.unknown_sigma_k_terms(Symbolic(eta))
    return [(term_of(p), term_of(q)) for p, q in pairs]


def in_units(pair: tuple[Term, Term]) -> tuple[Term, Term]:
    return pair[0] * variance, pair[1] * variance


def facts() -> Iterator[Fact]:
    yield from _choice()
    yield from _later_iterates()
    yield from _bounds()


def _choice() -> Iterator[Fact]:
    yield Deduction("starts-in-K", show=in_K_2eta(iterate(0)), by=["eta-range", "start-mass", "unit-mass"])
    yield Induction(
        "accepted-in-K",
        on=k,
        up_to=T,
        given=[unknown],
        show=z3.And(accepted(k) == in_K_2eta(iterate(k)), z3.Not(raised(k))),
        base=["run-start", "starts-in-K"],
        by=["rule-unknown-sigma"],
    )
    same = [quantity(iterate(k)) == quantity(iterate(later)) for quantity in (W, top_variance)]
    yield Deduction("same-iterate", given=[k == later], show=z3.And(same), folded=True)
    yield Induction(
        "least-so-far",
        on=later,
        up_to=T,
        given=[unknown, k >= 0],
        show=z3.And(
            chosen(later) >= 0,
            chosen(later) <= later,
            in_K_2eta(iterate(chosen(later))),
            z3.Implies(z3.And(k <= later, in_K_2eta(iterate(k))), variance_at(chosen(later)) <= variance_at(k)),
        ),
        base=[
            "run-start",
            "starts-in-K",
            *(when("same-iterate", k=each, later=z3.IntVal(0)) for each in (k, chosen(0))),
        ],
        by=[
            use("rule-unknown-sigma", k=later),
            *(when("same-iterate", k=each, later=later + 1) for each in (k, chosen(later + 1))),
            when("same-iterate", k=chosen(later + 1), later=chosen(later)),
        ],
    )
    yield Deduction(
        "chosen-in-K",
        given=[unknown],
        show=z3.And(chosen(T) >= 0, chosen(T) <= T, in_box(returned), in_K_2eta(returned), W(returned) > 0),
        by=["ranges", "run-start", use("least-so-far", k=T, later=T), use("iterates-in-box", k=chosen(T))],
    )
    # The run with the true σ stops at an iterate in K_2η, and the chosen one has no more variance than that.
    low = top_variance(returned) <= C_star()
    yield Induction(
        "run-or-chosen-low",
        on=k,
        up_to=T,
        given=[unknown, ASSUMPTION_2],
        show=z3.Or(in_run(k), low),
        by=[when("run-in-K"), use("least-so-far", later=T)],
    )
    yield Deduction("critical-nonnegative", show=C_star() >= 0, by=["ranges"])
    yield Deduction(
        "chosen-low",
        given=[unknown, ASSUMPTION_2],
        show=low,
        by=[
            *("run-start", "run-end", "threshold-used", "critical-nonnegative"),
            *(use(name, k=T) for name in ("run-or-chosen-low", "accepted-in-K")),
            use("least-so-far", k=T, later=T),
            when("run-in-K", k=T),
        ],
        folded=True,
    )


def _later_iterates() -> Iterator[Fact]:
    yield Induction(
        "weights-fall",
        on=later,
        up_to=T,
        given=[k >= 0],
        show=every(z3.Implies(k <= later, weight(iterate(later), i) <= weight(iterate(k), i))),
        by=[use("lecture-step", k=later)],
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
    move, groups = mu(w2, u) - centre, {"A": all_points(w2, centre), "B": moments(difference, x(u, i) - centre)}
    yield Deduction(
        "part-near-whole",
        given=[in_box(w2), lighter(w2, w), W(w2) > 0],
        show=z3.And(W(w2) * move**2 <= (W(w) - W(w2)) * spread(w, u), W(w2) <= W(w)),
        by=[
            *(use(name, w=w2, z=centre) for name in ("all-moments", "offset")),
            *(use(name, z=centre) for name in ("dropped-moments", "kept-plus-dropped", "offset")),
            "variance-of-w",
            use("part-of-whole", **groups, rest=W(w) - W(w2), t=W(w), z=move, y=spread(w, u)),
        ],
    )
    yield Deduction(
        "small-move",
        given=[kept * z <= rest * p, p >= 0, p <= lam, kept >= bounds.least_mass(eta), kept + rest <= 1, rest >= 0],
        show=z <= lam * 2 * eta / (1 - 2 * eta),
        by=["eta-range"],
    )
    along = farthest(w2)
    moved = z3.substitute(move, (u, along))
    yield Deduction("by-way-of-w", show=error(w2, u) ** 2 == (error(w, u) - (centre - mu(w2, u))) ** 2)
    yield Deduction(
        "mean-moves-little",
        given=[
            *(in_box(w), distance_squared(w) <= p, top_variance(w) <= lam),
            *(in_box(w2), lighter(w2, w), in_K_2eta(w2), lam * 2 * eta / (1 - 2 * eta) <= q),
        ],
        show=distance_squared(w2) <= roots(p, q),
        by=[
            "ranges",
            "masses",
            *(use(name, u=along) for name in ("part-near-whole", "spread-nonnegative", "by-way-of-w")),
            *(largest(each, along) for each in (top_variance(w), distance_squared(w), distance_squared(w2))),
            use("small-move", kept=W(w2), rest=W(w) - W(w2), z=moved**2, p=spread(w, along)),
            use("roots-triangle", y=error(w, along), z=mu(w, along) - mu(w2, along)),
        ],
        folded=True,
    )


def scaled_roots(pair: tuple[Term, Term]) -> list[Use]:
    """Cite that σ² comes out of (√(pσ²) + √(qσ²))², and that the root is real."""
    return [use("roots-defined", p=pair[0], q=pair[1]), use("roots-scale", p=pair[0], q=pair[1], t=variance)]


def smaller_bound(error_squared: Term) -> Use:
    """Cite that an error within both bounds is within the smaller."""
    first, second = (roots(*pair) for pair in both_bounds())
    return when("within-smaller", z=error_squared, p=first, q=second, t=variance)


def _bounds() -> Iterator[Fact]:
    first, second = both_bounds()
    stop = iterate(k)

    # Go from μ_g to the iterate at which the run with the true σ stops, and from there to the chosen one.
    near = distance_squared(returned) <= roots(*in_units(first))
    yield Deduction(
        "via-stopping-point",
        given=[unknown, ASSUMPTION_2, in_run(k), k <= chosen(T), top_variance(stop) <= C_star()],
        show=near,
        by=[
            *("ranges", "chosen-in-K", "run-in-K"),
            use("safe-output", w=stop, C=C_star()),
            use("later-is-lighter", later=chosen(T)),
            use("first-term", z=distance_squared(stop)),
            use("mean-moves-little", w=stop, w2=returned, lam=C_star(), p=in_units(first)[0], q=in_units(first)[1]),
        ],
        folded=True,
    )
    yield Deduction(
        "first-term",
        given=[z <= bounds.radius_squared(eta, C_star(), variance)],
        show=z <= in_units(first)[0],
        by=["ranges"],
    )
    yield Induction(
        "run-or-near",
        on=k,
        up_to=chosen(T),
        given=[unknown, ASSUMPTION_2],
        show=z3.Or(in_run(k), near),
        base=["chosen-in-K"],
        by=["chosen-in-K", when("via-stopping-point")],
    )

    yield Deduction(
        "near-in-K",
        given=[ASSUMPTION_2, 3 * eta < 1, in_box(w), in_K_2eta(w), top_variance(w) <= C_star()],
        show=z3.And(distance_squared(w) <= roots(*second) * variance, second[0] * second[1] >= 0),
        by=[
            "ranges",
            "signs",
            "main-lemma.masses",
            "main-lemma",
            raise_roots(terms(w), in_units(second)),
            *scaled_roots(second),
        ],
        folded=True,
    )
    yield from_definitions(
        "theorem",
        *("chosen-in-K", "chosen-low"),
        use("run-or-near", k=chosen(T)),
        when("via-stopping-point", k=chosen(T)),
        *scaled_roots(first),
        when("near-in-K", w=returned),
        smaller_bound(distance_squared(returned)),
        folded=True,
        promise=Promise(sigma_known=False),
        name="unknown-sigma",
    )
