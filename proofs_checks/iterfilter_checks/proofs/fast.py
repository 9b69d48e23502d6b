"""The fast rule: each traced pass is safe, given the contracts of `median` and `cap`."""

from collections.abc import Iterator

import z3

from iterfilter import bounds

from .algebra import A, B, cauchy_schwarz, equal, kept, p, plus, q, rest, roots, y
from .algorithm import by_rule
from .kernel.facts import Citations, Deduction, Fact, Headline, Use, use, when
from .kernel.terms import Term, i, mentions, reals
from .setting import largest
from .sums import nonnegative_group, originals, over_points
from .symbols import (
    ASSUMPTION_2,
    INV,
    C,
    C_star,
    N,
    W,
    W_b,
    bad_mass,
    clean,
    clean_score,
    count,
    distance_squared,
    eta,
    every,
    g,
    in_box,
    in_K_2eta,
    lam,
    lighter,
    median,
    moments,
    mu,
    mu_g,
    nnz,
    originals_top_variance,
    removed_bad,
    removed_clean,
    sigma_known,
    spread,
    t,
    top,
    top_variance,
    total,
    u,
    variance,
    w,
    w2,
    weight,
    x,
    z,
)
from .tracing.checks import Promise, is_allowed
from .tracing.passes import FastPass
from .tracing.reference import Trace
from .tracing.symbolic import capped
from .unknown_sigma import both_bounds, in_units, scaled_roots, smaller_bound

(score,) = reals("score")


def facts(trace: Trace) -> Iterator[Fact]:
    yield from _median()
    yield from _mean()
    yield from _safety(trace)
    yield from _same_driver(trace)
    yield from _unknown_sigma()


def is_median(values: Term) -> Term:
    """The contract of `fast.median`."""
    return z3.And(2 * count(values >= median) >= N, 2 * count(values <= median) >= N)


def _cap_contract(way: FastPass) -> tuple[Term, Term]:
    """What `fast.cap` needs, and what it then promises."""
    needs = z3.And(way.budget >= 0, total(way.weight * way.score) > way.budget)
    attained = count(z3.And(way.weight > 0, way.score == t)) >= 1
    return needs, z3.And(attained, total(way.weight * capped(way.score, t)) > way.budget)


def _median() -> Iterator[Fact]:
    """About the median, the originals' score is at most C*: a share of 1/2 − η of them lies on its far side."""
    whole, offset = originals(median), g(u, i) - median
    # A has the points beyond the median, and B the rest. Only B can put the mean z to the near side.
    yield Deduction(
        "cantelli",
        given=[
            *(cauchy_schwarz(A), cauchy_schwarz(B), A.m0 + B.m0 == 1, A.m2 + B.m2 == y),
            *(A.m1 + B.m1 == z, z3.Or(z3.And(A.m1 >= 0, z <= 0), z3.And(A.m1 <= 0, z >= 0)), y - z**2 <= variance),
        ],
        show=A.m0 * y <= variance,
    )
    yield Deduction(
        "over-share", given=[kept * y <= variance, 2 * kept >= 1 - 2 * eta, y >= 0], show=y <= C_star(), by=["ranges"]
    )
    yield Deduction(
        "half-less-eta", given=[N * z >= p - N * q, 2 * p >= N, q <= eta], show=2 * z >= 1 - 2 * eta, by=["ranges"]
    )
    sides = {"above": (x(u, i) >= median, 1), "below": (x(u, i) <= median, -1)}
    for side, (beyond, sign) in sides.items():
        share = clean(z3.If(beyond, 1 / N, 0))
        far, near = moments(share, offset), moments(1 / N - share, offset)
        yield from nonnegative_group(f"{side}/far", [], share, offset)
        yield from nonnegative_group(f"{side}/near", [], 1 / N - share, offset)
        split = z3.And(equal(whole, plus(far, near)), sign * far.m1 >= 0, N * far.m0 >= count(beyond) - N * bad_mass())
        yield from over_points(f"{side}/split", show=split, by=["n-positive", "one-point-light", "clean-are-originals"])
        yield Deduction(
            f"mean-not-{side}",
            given=[ASSUMPTION_2, is_median(x(u, i)), sign * (mu_g(u) - median) <= 0],
            show=whole.m2 <= C_star(),
            by=[
                *(f"{side}/{part}" for part in ("far", "near", "split")),
                "unit-mass",
                "shares",
                largest(originals_top_variance()),
                *(use(name, z=median) for name in ("originals-about", "originals-offset")),
                use("cantelli", A=far, B=near, y=whole.m2, z=mu_g(u) - median),
                use("half-less-eta", z=far.m0, p=count(beyond), q=bad_mass()),
                use("over-share", kept=far.m0, y=whole.m2),
            ],
        )
    yield Deduction("originals-offset", show=originals(z).m1 == mu_g(u) - z, by=["originals-first-moment", "unit-mass"])
    yield Deduction(
        "clean-score-about-median",
        given=[ASSUMPTION_2, in_box(w), is_median(x(u, i))],
        show=moments(clean(weight(w, i)), x(u, i) - median).m2 <= C_star(),
        by=[
            *(when(f"mean-not-{side}") for side in sides),
            *(use(name, z=median) for name in ("clean-plus-missing", "missing-moments")),
        ],
    )


def _mean() -> Iterator[Fact]:
    """About μ_w, the second Lemma's lines bound the clean share of the score."""
    share = bounds.clean_share(eta, lam, C)
    yield Deduction("share-below-half", given=[C >= 0, lam > C], show=z3.And(share >= 0, 2 * share < 1), by=["ranges"])
    yield Deduction(
        "share-is-enough",
        given=[C_star() <= C, lam > C, kept <= 1, 2 * rest <= kept - (1 - 2 * eta), z == kept * lam],
        show=variance + rest * lam <= z * share,
        by=["ranges"],
    )
    rho, scores = spread(w, u), moments(weight(w, i), x(u, i) - mu(w, u)).m2
    share = bounds.clean_share(eta, rho, C)
    yield Deduction(
        "part-of-positive",
        given=[p > 0, q > 0, z == p * q, y >= 0, 2 * y < 1],
        show=z3.And(z * y >= 0, 2 * (z * y) < z),
    )
    yield Deduction(
        "clean-score-about-mean",
        given=[ASSUMPTION_2, in_box(w), INV(w), C_star() <= C, rho > C],
        show=z3.And(clean_score(w, u) <= scores * share, scores * share >= 0, 2 * (scores * share) < scores),
        by=[
            *("ranges", "signs", "inv.masses", "critical-nonnegative", "variance-of-w"),
            *(f"second-lemma.{line}" for line in ("parts", "scatter", "gap")),
            use("share-is-enough", lam=rho, kept=W(w), rest=W_b(w), z=scores),
            use("share-below-half", lam=rho),
            use("part-of-positive", p=W(w), q=rho, z=scores, y=share),
        ],
    )


def _safety(trace: Trace) -> Iterator[Fact]:
    before = [ASSUMPTION_2, in_box(w), INV(w), C_star() <= C, trace.fast_guard]
    safe = z3.And(in_box(w2), lighter(w2, w), removed_clean(w2) < removed_bad(w2), nnz(w2) < nnz(w))
    clean_lost, bad_lost = removed_clean(w2) - removed_clean(w), removed_bad(w2) - removed_bad(w)
    contracts = []
    for number, way in enumerate(trace.fast_passes, 1):
        name, w_i, cut = f"fast-way-{number}", weight(w, i), capped(way.score, t)
        needs, promises = _cap_contract(way)
        updated = every(weight(w2, i) == way.update)
        contracts += [is_median(way.projection), z3.Implies(way.when, z3.And(z3.Implies(needs, promises), updated))]
        clean_part, capped_total = total(clean(w_i) * way.score), total(way.weight * cut)

        yield Deduction(f"{name}/score", show=way.score >= 0)
        yield Deduction(
            f"{name}/budget",
            given=[*before, is_median(way.projection), way.when],
            show=z3.And(needs, 2 * clean_part <= way.budget),
            by=["critical-nonnegative", f"clean-score-about-{'median' if mentions(way.score, median) else 'mean'}"],
        )
        yield from over_points(
            f"{name}/cap-positive",
            given=[in_box(w)],
            show=z3.Implies(t <= 0, capped_total <= 0),
            by=[when("scale", t=w_i, p=cut, P=z3.RealVal(0))],
        )

        step = [in_box(w), t > 0, updated]
        this_weight: list[str | Use] = [
            f"{name}/score",
            use("one-weight", score=cut, before=w_i),
            use("scale", t=w_i, p=cut, P=way.score),
        ]
        yield Deduction(f"{name}/box", given=step, show=in_box(w2), by=this_weight)
        yield Deduction(f"{name}/lighter", given=step, show=lighter(w2, w), by=this_weight)
        tally = z3.And(
            clean_lost * t <= clean_part,
            (clean_lost + bad_lost) * t == capped_total,
            nnz(w2) + count(z3.And(way.weight > 0, way.score == t)) <= nnz(w),
        )
        yield from over_points(f"{name}/tally", given=step, show=tally, by=this_weight)
        yield Deduction(
            name,
            given=[*before, *contracts[-2:], way.when],
            show=z3.And(safe, t > 0),
            by=[
                *(f"{name}/{part}" for part in ("budget", "cap-positive", "box", "lighter", "tally")),
                use("cancel", p=clean_lost, P=bad_lost),
            ],
        )
    ways = [when(f"fast-way-{number}") for number in range(1, len(trace.fast_passes) + 1)]
    yield Headline("fast-safety", given=[*before, *contracts], show=safe, by=["ranges", *ways])


def _same_driver(trace: Trace) -> Iterator[Fact]:
    """With σ known, the fast loop has the lecture's guard, and `robust_mean` drives both alike."""
    alike = [
        by_rule(trace.fast_rules, part) == by_rule(trace.rules, part) for part in ("raises", "continues", "replaces")
    ]
    thresholds = [z3.Implies(rule.when, C == rule.C) for rule in trace.fast_rules]
    guard = z3.substitute(trace.fast_guard, (u, top(w))) == trace.each_pass.guard
    yield Deduction("fast-driver", given=[sigma_known], show=z3.And(guard, *alike, *thresholds), by=["run-threshold"])


def _unknown_sigma() -> Iterator[Fact]:
    """w starts the first stage with C < C*. The run returns it, or later weights w2 in K_2η with λ ≤ C*."""
    high, promise = bounds.STAGE_RATIO * C_star(), Promise(sigma_known=False)
    first, second = both_bounds()
    own = bounds.fast_unknown_sigma_terms(eta)
    start = [ASSUMPTION_2, in_box(w), INV(w), top_variance(w) <= high]
    later = [in_box(w2), lighter(w2, w), in_K_2eta(w2), top_variance(w2) <= C_star()]

    yield Deduction(
        "stage-radius",
        given=[z <= bounds.sharp_radius_squared(eta, lam, variance), lam <= high],
        show=z <= own[0] * variance,
        by=["ranges"],
    )
    yield Deduction(
        "stage-start",
        given=start,
        show=z3.And(distance_squared(w) <= own[0] * variance, W(w) > 0),
        by=[
            "ranges",
            "signs",
            "inv.masses",
            "main-lemma.sharp",
            use("stage-radius", z=distance_squared(w), lam=top_variance(w)),
        ],
        folded=True,
    )
    yield Deduction(
        "stage-end",
        given=[*start, *later],
        show=distance_squared(w2) <= roots(*own) * variance,
        by=[
            "ranges",
            "stage-start",
            *scaled_roots(own),
            use("mean-moves-little", lam=high, p=in_units(own)[0], q=in_units(own)[1]),
        ],
        folded=True,
    )

    # Each pair is a bound that holds in some range of η, and one of the lecture's loop that is no smaller there.
    comparisons = {
        "start/first": (z3.BoolVal(True), own[0], roots(*first)),
        "start/second": (3 * eta < 1, own[0], roots(*second)),
        "end/large-eta": (4 * eta >= 1, roots(*own), roots(*first)),
        "end/small-eta": (4 * eta < 1, roots(*second), roots(*first)),
    }
    least = 2 * eta / (1 - 3 * eta)
    yield Deduction("without-root", given=[3 * eta < 1], show=own[0] <= sum(second) + 2 * least, by=["eta-range"])
    hints: dict[str, Citations] = {
        "start/second": ["without-root", use("root-above", t=least, p=second[0], q=second[1])]
    }
    cited: list[Use] = []
    for name, (range_of_eta, low, above) in comparisons.items():
        yield Deduction(
            f"stage-{name}", given=[range_of_eta], show=low <= above, by=["eta-range", *hints.get(name, [])]
        )
        cited += [when(f"stage-{name}"), when("scale", t=variance, p=low, P=above)]
    yield Deduction(
        "stage-roots",
        show=z3.And(first[0] * first[1] >= 0, z3.Implies(3 * eta < 1, second[0] * second[1] >= 0)),
        by=["eta-range"],
    )
    yield Headline(
        "fast-unknown-sigma",
        given=start,
        show=z3.And(
            is_allowed(distance_squared(w), promise),
            z3.Implies(z3.And(later), is_allowed(distance_squared(w2), promise)),
        ),
        by=[
            *("ranges", "stage-roots", "stage-start"),
            *(when("stage-end"), when("near-in-K", w=w2), *cited),
            *(smaller_bound(distance_squared(each)) for each in (w, w2)),
        ],
        folded=True,
    )
