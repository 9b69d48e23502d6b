"""The first Lemma: what one step does to any weights in the box, along any direction."""

from collections.abc import Iterator

import z3

from .kernel.facts import Deduction, Fact, use
from .kernel.terms import i, reals
from .stating import from_definitions, from_lines, part_by_part
from .sums import over_points
from .symbols import (
    W,
    at_score,
    bad_loss,
    bad_score,
    bounds_scores,
    clean_loss,
    clean_score,
    count,
    factor,
    in_box,
    is_step,
    is_tau_max,
    is_update,
    k,
    lighter,
    mu,
    nnz,
    removed_bad,
    removed_clean,
    spread,
    step_number,
    t,
    tau,
    total,
    u,
    w,
    w2,
    weight,
    x,
)

score, before = reals("score before")


def facts() -> Iterator[Fact]:
    step, w_i = [in_box(w), is_step(w, w2, u, t)], weight(w, i)

    after = (1 - score / t) * before
    yield Deduction(
        "one-weight",
        given=[t > 0, before >= 0, score >= 0, z3.Implies(before > 0, score <= t)],
        show=z3.And(
            after >= 0, after <= before, (before - after) * t == before * score, z3.Implies(score == t, after == 0)
        ),
    )
    this_weight = [use("square", z=x(u, i) - mu(w, u)), use("one-weight", score=tau(w, u, i), before=w_i)]
    yield Deduction("step-keeps-box", given=step, show=in_box(w2), by=this_weight)
    yield Deduction("step-lightens", given=step, show=lighter(w2, w), by=this_weight)

    # Any set loses its score divided by τ_max.
    losses = z3.And(clean_loss(w, u, t) * t == clean_score(w, u), bad_loss(w, u, t) * t == bad_score(w, u))
    yield from over_points("losses", given=[t > 0, in_box(w), is_tau_max(w, u, t)], show=losses, by=this_weight)
    yield from_definitions("first-lemma.removed", "losses", folded=True)
    added = (
        removed_clean(w2) == removed_clean(w) + clean_loss(w, u, t),
        removed_bad(w2) == removed_bad(w) + bad_loss(w, u, t),
    )
    yield from over_points("losses-add-up", given=[is_update(w, w2, u, t)], show=z3.And(added))
    this_step = step_number(k)
    yield from_lines("safety", "lecture-step", use("losses-add-up", **this_step))

    # The points at τ_max drop to 0, and no point comes back.
    at_zero = count(z3.And(w_i > 0, factor == z3.RealVal(0)))
    yield from over_points("top-factor-zero", given=[t > 0], show=at_score(w, u, t) <= at_zero)
    yield from part_by_part(from_definitions("first-lemma.zeroed", "top-factor-zero"))
    yield from over_points("support-shrinks", given=step, show=nnz(w2) + at_zero <= nnz(w), by=this_weight)
    yield from_lines("progress", "lecture-step", use("support-shrinks", **this_step))

    # The loop never divides by zero.
    yield from over_points(
        "scores-bounded", given=[in_box(w), bounds_scores(w, u, t)], show=total(w_i * tau(w, u, i)) <= W(w) * t
    )
    yield Deduction(
        "step-defined",
        given=[in_box(w), W(w) > 0, spread(w, u) > 0, bounds_scores(w, u, t)],
        show=t > 0,
        by=["scores-bounded", "variance-of-w"],
    )
