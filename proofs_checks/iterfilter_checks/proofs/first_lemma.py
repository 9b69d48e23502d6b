"""The first Lemma: what one step does to any weights in the box, along any direction."""

from collections.abc import Iterator

import z3

from .kernel.facts import Deduction, Fact, Headline, use
from .kernel.terms import i, reals
from .setting import (
    W,
    at_score,
    bad,
    bad_score,
    bounds_scores,
    clean,
    clean_score,
    in_box,
    is_step,
    lighter,
    mu,
    nnz,
    removed_bad,
    removed_clean,
    spread,
    t,
    tau,
    total,
    u,
    w,
    w2,
    weight,
    x,
    z,
)
from .sums import over_points

score, before = reals("score before")


def facts() -> Iterator[Fact]:
    step = [in_box(w), is_step(w, w2, u, t)]
    w_i, w2_i = weight(w, i), weight(w2, i)

    after = (1 - score / t) * before
    yield Deduction(
        "one-weight",
        given=[t > 0, before >= 0, score >= 0, z3.Implies(before > 0, score <= t)],
        show=z3.And(
            after >= 0, after <= before, (before - after) * t == before * score, z3.Implies(score == t, after == 0)
        ),
    )
    yield Deduction("square", show=z**2 >= 0)
    this_weight = [use("square", z=x(u, i) - mu(w, u)), use("one-weight", score=tau(w, u, i), before=w_i)]
    yield Deduction("step-keeps-box", given=step, show=in_box(w2), by=this_weight)
    yield Deduction("step-lightens", given=step, show=lighter(w2, w), by=this_weight)
    yield Headline(
        "weight-box",
        given=step,
        show=z3.And(in_box(w2), lighter(w2, w)),
        by=["n-positive", "step-keeps-box", "step-lightens"],
    )

    # Any set loses its score divided by τ_max.
    clean_loss, bad_loss = total(clean(w_i - w2_i)), total(bad(w_i - w2_i))
    yield from over_points("clean-loss", given=step, show=clean_loss * t == clean_score(w, u), by=this_weight)
    yield from over_points("bad-loss", given=step, show=bad_loss * t == bad_score(w, u), by=this_weight)
    yield Deduction("cancel", given=[t > 0, before * t < score * t], show=before < score)
    yield Headline(
        "safety",
        given=[*step, clean_score(w, u) < bad_score(w, u)],
        show=clean_loss < bad_loss,
        by=["n-positive", "clean-loss", "bad-loss", use("cancel", before=clean_loss, score=bad_loss)],
    )
    yield from over_points(
        "losses-add-up",
        show=z3.And(removed_clean(w2) == removed_clean(w) + clean_loss, removed_bad(w2) == removed_bad(w) + bad_loss),
    )

    # The points at τ_max drop to 0, and no point comes back.
    at_maximum = at_score(w, u, t)
    yield from over_points("support-shrinks", given=step, show=nnz(w2) + at_maximum <= nnz(w), by=this_weight)
    yield Headline("progress", given=step, show=nnz(w2) <= nnz(w) - 1, by=["n-positive", "support-shrinks"])

    # The loop never divides by zero.
    yield from over_points(
        "scores-bounded", given=[in_box(w), bounds_scores(w, u, t)], show=total(w_i * tau(w, u, i)) <= W(w) * t
    )
    yield Headline(
        "step-defined",
        given=[in_box(w), W(w) > 0, spread(w, u) > 0, bounds_scores(w, u, t)],
        show=t > 0,
        by=["n-positive", "scores-bounded", "score-identity"],
    )
