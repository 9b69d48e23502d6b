"""The whole run, by induction on the steps: INV, Obs 1, Obs 3 and the theorem."""

from collections.abc import Iterator

import z3

from iterfilter import bounds

from .kernel.steps import Fact, Induction, Step, use, when
from .kernel.terms import i
from .setting import (
    INV,
    C_star,
    N,
    T,
    W,
    W_b,
    W_c,
    count,
    error,
    eta,
    in_box,
    in_K_2eta,
    in_run,
    is_bad,
    is_step,
    iterate,
    k,
    low_steps,
    nnz,
    removed_bad,
    removed_clean,
    spread,
    step_number,
    t,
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
    yield Step(
        "clean-lead",
        given=[in_box(w), INV(w)],
        show=z3.And(W_c(w) - W_b(w) >= 1 - 2 * eta, W_b(w) >= 0, W(w) == W_c(w) + W_b(w)),
        by=["masses"],
    )
    yield Step(
        "mass",
        claim="under INV, w is in K_2η",
        given=[in_box(w), INV(w)],
        show=in_K_2eta(w),
        by=["eta-range", "clean-lead"],
    )

    this_step = step_number(k)
    yield Induction(
        "iterates-in-box",
        on=k,
        up_to=T,
        show=in_box(iterate(k)),
        base=["n-positive", "loop-start"],
        by=["loop-step", use("step-keeps-box", **this_step)],
    )
    yield from over_points(
        "nothing-removed", show=z3.And(removed_clean(iterate(0)) == 0, removed_bad(iterate(0)) == 0), by=["loop-start"]
    )
    c, b = removed_clean(iterate(k)), removed_bad(iterate(k))
    yield Step(
        "safe-step",
        given=[in_box(w), is_step(w, w2, u, t), INV(w), spread(w, u) > C_star()],
        show=removed_clean(w2) < removed_bad(w2),
        by=["score-dominance", "safety", "losses-add-up"],
    )
    yield Induction("low-steps-nonnegative", on=k, up_to=T, show=low_steps(k) >= 0)
    yield Induction(
        "inv-by-induction",
        on=k,
        up_to=T,
        show=z3.Implies(in_run(k), z3.And(c <= b, z3.Implies(k > 0, c < b))),
        base=["nothing-removed"],
        by=["low-steps-nonnegative", "iterates-in-box", "loop-step", when("safe-step", **this_step)],
    )
    yield Step(
        "inv",
        claim="at every iterate of a run c ≤ b, and c < b once a step was taken",
        given=[in_run(k)],
        show=z3.And(in_box(iterate(k)), c <= b, z3.Implies(k > 0, c < b)),
        by=["iterates-in-box", "inv-by-induction"],
    )
    yield Step("run-in-K", given=[in_run(k)], show=in_K_2eta(iterate(k)), by=["inv", use("mass", w=iterate(k))])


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
        by=["iterates-in-box", "loop-step", use("progress", **step_number(k))],
    )
    yield from over_points(
        "zeroed-points",
        given=[in_box(w)],
        show=points - nnz(w) <= count(is_bad(i)) + N * removed_clean(w),
        by=["n-positive"],
    )
    yield Step(
        "few-zeroed",
        given=[in_box(w), INV(w)],
        show=points - nnz(w) <= bounds.most_steps(eta, N),
        by=["n-positive", "masses", use("scale", t=N, z=removed_clean(w), lam=eta), "few-bad", "zeroed-points"],
    )
    yield Step(
        "iteration-bound",
        claim="a run takes at most 2ηn steps",
        given=[in_run(k)],
        show=z3.ToReal(k) <= bounds.most_steps(eta, N),
        by=["eta-range", "inv", "steps-zero-points", use("few-zeroed", w=iterate(k))],
    )


def _theorem() -> Iterator[Fact]:
    for name, symbol, lemma, radius_squared, bound_squared in (
        ("theorem", "E", "safe-output", bounds.radius_squared, bounds.error_bound_squared),
        ("sharp-theorem", "E♯", "sharp-output", bounds.sharp_radius_squared, bounds.sharp_error_bound_squared),
    ):
        E_squared = bound_squared(eta) * variance
        yield Step(
            f"{lemma}-at-critical",
            show=radius_squared(eta, C_star(), variance) <= E_squared,
            by=["eta-range", "variance-nonnegative"],
        )
        yield Step(
            name,
            claim=f"a run that stops at λ ≤ C* has ‖μ_w − μ_g‖ ≤ {symbol}",
            given=[in_run(k), spread(iterate(k), u) <= C_star()],
            show=error(iterate(k), u) ** 2 <= E_squared,
            by=[
                "eta-range",
                "inv",
                use("clean-lead", w=iterate(k)),
                use(lemma, w=iterate(k), lam=C_star()),
                f"{lemma}-at-critical",
            ],
        )
