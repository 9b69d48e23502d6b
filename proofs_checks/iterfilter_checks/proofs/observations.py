"""INV, by induction on the steps, and the three observations."""

from collections.abc import Iterator

import z3

from iterfilter import bounds

from .kernel.facts import Deduction, Fact, Induction, use, when
from .kernel.terms import i
from .setting import largest
from .stating import from_definitions, from_lines
from .sums import over_points
from .symbols import (
    ASSUMPTION_2,
    INV,
    C,
    C_star,
    N,
    T,
    bad_zeroed,
    claimed,
    clean_zeroed,
    count,
    eta,
    in_box,
    in_K_2eta,
    in_run,
    is_bad,
    iterate,
    k,
    low_iterates,
    nnz,
    removed_bad,
    removed_clean,
    sigma_known,
    step_number,
    tau_max,
    top,
    top_variance,
    total,
    w,
)


def facts() -> Iterator[Fact]:
    yield from _invariant()
    yield from _mass()
    yield from _iteration_bound()
    yield from_lines("safe-output")


def _invariant() -> Iterator[Fact]:
    now, after = iterate(k), iterate(k + 1)
    yield from_definitions("inv.masses", "masses", folded=True)
    start = z3.And(removed_clean(iterate(0)) == 0, removed_bad(iterate(0)) == 0)
    yield from over_points("nothing-removed", show=start, by=["n-positive", "loop-start"])
    yield Deduction(
        "safe-step",
        given=[ASSUMPTION_2, k >= 0, k < T, INV(now), top_variance(now) > C_star()],
        show=removed_clean(after) < removed_bad(after),
        by=["lecture-step", largest(top_variance(now), top(now)), use("score-dominance", w=now, u=top(now)), "safety"],
        folded=True,
    )
    yield Induction("low-iterates-nonnegative", on=k, up_to=T, show=low_iterates(k, C_star()) >= 0)
    strictly = z3.And(INV(now), z3.Implies(k > 0, removed_clean(now) < removed_bad(now)))
    yield Induction(
        "inv-by-induction",
        on=k,
        up_to=T,
        given=[ASSUMPTION_2],
        show=z3.Implies(in_run(k), strictly),
        base=["nothing-removed"],
        by=["low-iterates-nonnegative", when("safe-step")],
    )
    yield Deduction(
        "above-critical",
        given=[sigma_known, claimed >= bounds.critical_threshold(eta)],
        show=C_star() <= C,
        by=["ranges", "threshold-used"],
    )
    yield Induction("safe-run", on=k, up_to=T, given=[C_star() <= C], show=in_run(k), by=["loop-step"])
    yield from_definitions("inv", when("above-critical"), when("safe-run"), "inv-by-induction", folded=True)


def _mass() -> Iterator[Fact]:
    now = iterate(k)
    yield from_definitions("obs3.removed", "masses", folded=True)
    yield Deduction(
        "run-in-K",
        given=[ASSUMPTION_2, in_run(k)],
        show=z3.And(in_box(now), INV(now), in_K_2eta(now)),
        by=["ranges", "iterates-in-box", "inv-by-induction", use("obs3.removed", w=now)],
        folded=True,
    )
    # Without σ, the run goes on past INV, but returns nothing outside K_2η.
    yield from_lines("mass", when("chosen-in-K"))


def _iteration_bound() -> Iterator[Fact]:
    now = iterate(k)
    points, zeroed = total(z3.RealVal(1)), clean_zeroed(w) + bad_zeroed(w)
    tally = z3.And(
        points == nnz(w) + zeroed,
        zeroed >= 0,
        clean_zeroed(w) <= N * removed_clean(w),
        bad_zeroed(w) <= N * removed_bad(w),
        bad_zeroed(w) <= count(is_bad(i)),
    )
    yield from over_points("zeroed-points", given=[in_box(w)], show=tally, by=["n-positive"])
    yield Deduction(
        "one-more-zero",
        given=[k >= 0, k < T],
        show=nnz(iterate(k + 1)) <= nnz(now) - 1,
        by=[
            "lecture-step",
            use("top-factor-zero", w=now, u=top(now), t=tau_max(k)),
            use("support-shrinks", **step_number(k)),
        ],
    )
    yield Induction(
        "steps-zero-points",
        on=k,
        up_to=T,
        show=z3.ToReal(k) <= points - nnz(now),
        base=["starts-in-box", use("zeroed-points", w=iterate(0))],
        by=["one-more-zero"],
    )
    yield from_definitions("obs1.steps", "steps-zero-points", use("zeroed-points", w=now), folded=True)
    yield from_definitions("obs1.bad", "zeroed-points", "few-bad", folded=True)
    yield from_definitions("obs1.clean", "zeroed-points", "masses", folded=True)

    # Without σ, each iterate but the last is in K_2η, which has no room for more zeros than that.
    most = bounds.most_steps(eta, N)
    yield Deduction(
        "few-zeros-in-K",
        given=[in_box(w), in_K_2eta(w)],
        show=zeroed <= most,
        by=["ranges", "masses", "zeroed-points", use("scale", t=N, p=removed_clean(w) + removed_bad(w), P=2 * eta)],
        folded=True,
    )
    yield Deduction("most-steps-nonnegative", show=most >= 0, by=["ranges"])
    yield Induction(
        "steps-without-sigma",
        on=k,
        up_to=T,
        given=[z3.Not(sigma_known)],
        show=z3.ToReal(k) <= most + 1,
        base=["most-steps-nonnegative"],
        by=["run-step", "accepted-in-K", "iterates-in-box", "obs1.steps", use("few-zeros-in-K", w=now)],
    )
    yield from_lines("iteration-bound", "returned-iterate", when("steps-without-sigma", k=T))
