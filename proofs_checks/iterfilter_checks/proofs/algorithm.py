"""The run is assumed to be what the trace of the code shows. From that, it is proved to be the lecture's."""

from collections.abc import Iterator

import z3

from iterfilter import bounds

from .kernel.facts import Assumption, Deduction, Fact, Induction, use, when
from .kernel.terms import Term, i, sum_below
from .stating import from_definitions
from .sums import over_points
from .symbols import (
    C,
    N,
    T,
    W,
    accepted,
    at_score,
    best,
    bounds_scores,
    centre,
    chosen,
    claimed,
    coordinate,
    count,
    d,
    eta,
    every,
    in_box,
    in_K_2eta,
    is_step,
    is_tau_max,
    is_update,
    iterate,
    j,
    j2,
    k,
    lighter,
    raised,
    returned,
    sigma_known,
    step_number,
    t,
    tau_max,
    top,
    top_variance,
    total,
    v,
    variance,
    w,
    w2,
    weight,
)
from .tracing.checks import threshold_claimed
from .tracing.reference import Definitions, Trace
from .tracing.rules import Rule


def facts(trace: Trace) -> Iterator[Fact]:
    yield from _as_traced(trace)
    yield from _definitions(trace.definitions)
    yield from _lecture_step(trace)
    yield from _rules()
    yield from _conformance()


def at_step(statement: Term, k: Term) -> Term:
    """What the trace says of any pass, said of the pass that starts at iterate k."""
    return z3.substitute(statement, (w, iterate(k)), (w2, iterate(k + 1)), (t, tau_max(k)), (best, iterate(chosen(k))))


def by_rule(rules: tuple[Rule, ...], part: str) -> Term:
    """The condition of that name, in whichever rule applies."""
    return z3.Or([z3.And(rule.when, getattr(rule, part)) for rule in rules])


def _as_traced(trace: Trace) -> Iterator[Fact]:
    loop = trace.each_pass
    one_pass = z3.And(
        loop.guard,
        every(z3.Implies(loop.mask, loop.score <= t)),
        z3.Or(count(loop.mask) == 0, count(z3.And(loop.mask, loop.score == t)) >= 1),
        every(weight(w2, i) == loop.update),
    )
    after_pass = z3.And(
        accepted(k),
        accepted(k + 1) == by_rule(trace.rules, "continues"),
        raised(k + 1) == by_rule(trace.rules, "raises"),
        chosen(k + 1) == z3.If(by_rule(trace.rules, "replaces"), k + 1, chosen(k)),
    )
    yield Assumption("loop-start", every(weight(iterate(0), i) == trace.start))
    yield Assumption("loop-step", at_step(one_pass, k), over=(k, T))
    yield Assumption("run-threshold", z3.And([z3.Implies(rule.when, C == rule.C) for rule in trace.rules]))
    yield Assumption("threshold-claimed", threshold_claimed())
    yield Assumption("run-start", z3.And(T >= 0, accepted(0), z3.Not(raised(0)), chosen(0) == 0))
    yield Assumption("run-step", at_step(after_pass, k), over=(k, T))
    yield Assumption("run-end", z3.Not(z3.And(accepted(T), at_step(loop.guard, T))))


def _definitions(traced: Definitions) -> Iterator[Fact]:
    """`definitions.py` has the textbook's formulas, whose projections are those of `symbols.py`."""
    w_i = weight(w, i)

    def mean(j: Term) -> Term:
        return total(w_i * coordinate(i, j)) / W(w)

    covariance = total(w_i * (coordinate(i, j) - mean(j)) * (coordinate(i, j2) - mean(j2))) / W(w)
    yield from over_points("defines-mean", given=[W(w) > 0], show=traced.mean == mean(j), whole=W(w))
    yield from over_points("defines-covariance", given=[W(w) > 0], show=traced.covariance == covariance, whole=W(w))
    yield Deduction("defines-score", show=traced.score == sum_below(d, (coordinate(i, j) - centre(j)) * v(j), j) ** 2)


def _lecture_step(trace: Trace) -> Iterator[Fact]:
    loop, this_step, now = trace.each_pass, step_number(k), iterate(k)
    in_loop = [k >= 0, k < T]
    yield Deduction("guard-holds", given=in_loop, show=top_variance(now) > C, by=["loop-step"])

    # The mask picks some point, so the maximum is attained.
    at_maximum = count(z3.And(loop.mask, loop.score == t))
    yield from over_points(
        "mask-is-support",
        given=[in_box(w)],
        show=z3.And(count(loop.mask) >= 0, count(loop.mask) >= W(w), at_maximum <= at_score(w, top(w), t)),
        by=["n-positive", "one-point-light"],
    )
    alive = [*in_loop, in_box(now), W(now) > 0]
    yield Deduction("bounded-by-tau-max", given=alive, show=bounds_scores(now, top(now), tau_max(k)), by=["loop-step"])
    yield Deduction(
        "tau-max-positive",
        given=alive,
        show=tau_max(k) > 0,
        by=[
            "threshold-used",
            "guard-holds",
            "bounded-by-tau-max",
            use("step-defined", w=now, u=top(now), t=tau_max(k)),
        ],
    )
    yield Deduction("updates", given=alive, show=is_update(*this_step.values()), by=["loop-step", "tau-max-positive"])
    yield Deduction(
        "one-lecture-step",
        given=alive,
        show=is_step(*this_step.values()),
        by=[
            "loop-step",
            "bounded-by-tau-max",
            "tau-max-positive",
            "updates",
            use("mask-is-support", w=now, t=tau_max(k)),
        ],
    )

    # An iterate that is accepted has mass, so every step is defined.
    yield Deduction("starts-in-box", show=in_box(iterate(0)), by=["n-positive", "loop-start"])
    yield from over_points("start-mass", show=W(iterate(0)) == total(1 / N), by=["n-positive", "loop-start"])
    yield Induction(
        "iterates-in-box",
        on=k,
        up_to=T,
        show=z3.And(in_box(now), z3.Implies(accepted(k), W(now) > 0)),
        base=["starts-in-box", "start-mass", "unit-mass"],
        by=["run-step", "one-lecture-step", use("step-keeps-box", **this_step), use("masses", w=iterate(k + 1))],
    )
    after, tau_max_k = iterate(k + 1), is_tau_max(now, top(now), tau_max(k))
    yield Deduction(
        "lecture-step",
        given=in_loop,
        show=z3.And(
            *(in_box(now), W(now) > 0, in_box(after), lighter(after, now)),
            *(is_step(*this_step.values()), tau_max(k) > 0, tau_max_k, is_update(*this_step.values())),
        ),
        by=[
            *("run-step", "iterates-in-box", "one-lecture-step"),
            *(use(name, **this_step) for name in ("step-keeps-box", "step-lightens")),
        ],
    )


def _rules() -> Iterator[Fact]:
    yield Deduction(
        "threshold-used",
        show=z3.And(
            C >= 0,
            z3.Implies(sigma_known, claimed * variance == C),
            z3.Implies(z3.Not(sigma_known), z3.And(C == 0, claimed == bounds.critical_threshold(eta))),
        ),
        by=["ranges", "threshold-nonnegative", "run-threshold", "threshold-claimed"],
    )
    new, in_loop = iterate(k + 1), [k >= 0, k < T]
    yield Deduction(
        "rule-known-sigma",
        given=[*in_loop, sigma_known, in_K_2eta(new)],
        show=z3.Not(raised(k + 1)),
        by=["eta-range", "run-step"],
    )
    gain = top_variance(iterate(chosen(k))) - top_variance(new)
    yield Deduction(
        "rule-unknown-sigma",
        given=[*in_loop, z3.Not(sigma_known)],
        show=z3.And(
            accepted(k + 1) == in_K_2eta(new),
            z3.Not(raised(k + 1)),
            z3.Or(
                z3.And(chosen(k + 1) == k + 1, in_K_2eta(new), gain >= 0),
                z3.And(chosen(k + 1) == chosen(k), z3.Implies(in_K_2eta(new), gain <= 0)),
            ),
        ),
        by=["eta-range", "run-step"],
    )
    yield Induction(
        "accepted-unless-raised",
        on=k,
        up_to=T,
        given=[sigma_known],
        show=z3.Or(raised(k), z3.And(accepted(k), chosen(k) == k)),
        base=["run-start"],
        by=["run-step"],
    )
    yield Deduction(
        "returned-iterate",
        given=[z3.Not(raised(T))],
        show=z3.And(
            *(chosen(T) >= 0, chosen(T) <= T, in_box(returned), W(returned) > 0),
            z3.Implies(sigma_known, z3.And(chosen(T) == T, top_variance(returned) <= C)),
        ),
        by=[
            *("run-start", "run-end"),
            when("accepted-unless-raised", k=T),
            use("iterates-in-box", k=T),
            when("chosen-in-K"),
        ],
        folded=True,
    )


def _conformance() -> Iterator[Fact]:
    """The traced run passes the checks that tie a recorded run to the algorithm."""
    yield from_definitions("loop-condition", "guard-holds", "threshold-used", folded=True)
    yield from_definitions("update-rule", "lecture-step")
    yield from_definitions("stopping-rule", "returned-iterate", "threshold-used", when("chosen-low"), folded=True)
    yield from_definitions("final-weights", "returned-iterate", folded=True)
    yield from_definitions("weighted-mean")
