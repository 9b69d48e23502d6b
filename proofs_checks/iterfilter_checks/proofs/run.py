"""The whole run, by induction on the steps: INV, Obs 1, Obs 3 and the theorem."""

from collections.abc import Iterator

import z3

from iterfilter import bounds

from .kernel.facts import Deduction, Fact, Headline, Induction, use, when
from .kernel.terms import i
from .setting import (
    INV,
    C,
    C_star,
    N,
    T,
    W,
    W_b,
    W_c,
    accepted,
    chosen,
    count,
    distance_squared,
    error,
    eta,
    farthest,
    in_box,
    in_K_2eta,
    in_run,
    is_bad,
    is_step,
    iterate,
    k,
    low_iterates,
    nnz,
    raised,
    removed_bad,
    removed_clean,
    returned,
    sigma_known,
    spread,
    step_number,
    t,
    threshold_given,
    top_variance,
    total,
    u,
    variance,
    w,
    w2,
)
from .sums import over_points


def facts() -> Iterator[Fact]:
    yield from _invariant()
    yield from _iteration_bound()
    yield from _theorem()


def _invariant() -> Iterator[Fact]:
    yield Deduction(
        "clean-lead",
        given=[in_box(w), INV(w)],
        show=z3.And(W_c(w) - W_b(w) >= 1 - 2 * eta, W_b(w) >= 0, W(w) == W_c(w) + W_b(w)),
        by=["masses"],
    )
    yield Headline(
        "mass",
        given=[in_box(w), INV(w)],
        show=in_K_2eta(w),
        by=["n-positive", "eta-range", "clean-lead"],
    )

    this_step = step_number(k)
    yield from over_points(
        "nothing-removed",
        show=z3.And(removed_clean(iterate(0)) == 0, removed_bad(iterate(0)) == 0),
        by=["n-positive", "loop-start"],
    )
    c, b = removed_clean(iterate(k)), removed_bad(iterate(k))
    yield Deduction(
        "safe-step",
        given=[in_box(w), is_step(w, w2, u, t), INV(w), spread(w, u) > C_star()],
        show=removed_clean(w2) < removed_bad(w2),
        by=["score-dominance", "safety", "losses-add-up"],
    )
    yield Induction("low-steps-nonnegative", on=k, up_to=T, show=low_iterates(k, C_star()) >= 0)
    yield Induction(
        "inv-by-induction",
        on=k,
        up_to=T,
        show=z3.Implies(in_run(k), z3.And(c <= b, z3.Implies(k > 0, c < b))),
        base=["nothing-removed"],
        by=["low-steps-nonnegative", "iterates-in-box", "lecture-step", when("safe-step", **this_step)],
    )
    yield Headline(
        "inv",
        given=[in_run(k)],
        show=z3.And(in_box(iterate(k)), c <= b, z3.Implies(k > 0, c < b)),
        by=["n-positive", "iterates-in-box", "inv-by-induction"],
    )
    yield Deduction("run-in-K", given=[in_run(k)], show=in_K_2eta(iterate(k)), by=["inv", use("mass", w=iterate(k))])


def _iteration_bound() -> Iterator[Fact]:
    # Each step zeroes a point. A zeroed point is bad, or else it has added 1/n to c.
    points = total(z3.RealVal(1))
    yield from over_points("support-small", show=nnz(w) <= points)
    yield Induction(
        "steps-zero-points",
        on=k,
        up_to=T,
        show=z3.ToReal(k) <= points - nnz(iterate(k)),
        base=[use("support-small", w=iterate(0))],
        by=["iterates-in-box", "lecture-step", use("progress", **step_number(k))],
    )
    yield from over_points(
        "zeroed-points",
        given=[in_box(w)],
        show=points - nnz(w) <= count(is_bad(i)) + N * removed_clean(w),
        by=["n-positive"],
    )
    yield Deduction(
        "few-zeroed",
        given=[in_box(w), INV(w)],
        show=points - nnz(w) <= bounds.most_steps(eta, N),
        by=["n-positive", "masses", use("scale", t=N, z=removed_clean(w), lam=eta), "few-bad", "zeroed-points"],
    )
    yield Headline(
        "iteration-bound",
        given=[in_run(k)],
        show=z3.ToReal(k) <= bounds.most_steps(eta, N),
        by=["n-positive", "eta-range", "inv", "steps-zero-points", use("few-zeroed", w=iterate(k))],
    )


def _theorem() -> Iterator[Fact]:
    safe = [sigma_known, C_star() <= C]
    yield Induction("safe-run", on=k, up_to=T, given=safe, show=in_run(k), by=["loop-condition"])
    yield Induction(
        "all-accepted",
        on=k,
        up_to=T,
        given=safe,
        show=z3.And(accepted(k), z3.Not(raised(k)), chosen(k) == k),
        base=["run-start"],
        by=[use("safe-run", k=k + 1), use("run-in-K", k=k + 1), "rule-known-sigma"],
    )
    yield Deduction(
        "returns-last",
        given=safe,
        show=z3.And(z3.Not(raised(T)), chosen(T) == T, in_run(chosen(T)), top_variance(returned) <= C),
        by=[
            "run-start",
            use("all-accepted", k=T),
            use("safe-run", k=chosen(T)),
            "run-end",
            use("same-iterate", k=chosen(T), later=T),
        ],
    )
    for name, lemma, radius_squared, bound_squared in (
        ("theorem", "safe-output", bounds.radius_squared, bounds.error_bound_squared),
        ("sharp-theorem", "main-lemma.sharp", bounds.sharp_radius_squared, bounds.sharp_error_bound_squared),
    ):
        E_squared = bound_squared(eta) * variance
        yield Deduction(
            f"{lemma}-at-critical",
            show=radius_squared(eta, C_star(), variance) <= E_squared,
            by=["eta-range", "variance-nonnegative"],
        )
        yield Deduction(
            f"{name}/along",
            given=[in_run(k), top_variance(iterate(k)) <= C_star()],
            show=error(iterate(k), u) ** 2 <= E_squared,
            by=[
                "eta-range",
                "inv",
                use("top-eigenvector", w=iterate(k)),
                use(lemma, w=iterate(k), lam=C_star()),
                f"{lemma}-at-critical",
            ],
        )
        yield Headline(
            name,
            given=[sigma_known, z3.Not(threshold_given)],
            show=z3.And(z3.Not(raised(T)), distance_squared(returned) <= E_squared),
            by=[
                "n-positive",
                "eta-range",
                "threshold-used",
                "returns-last",
                use("run-in-K", k=chosen(T)),
                use(f"{name}/along", k=chosen(T), u=farthest(returned)),
            ],
        )
