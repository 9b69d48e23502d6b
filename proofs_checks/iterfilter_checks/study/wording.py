"""The sentences and figures that the terminal and the page share."""

import re
from collections.abc import Iterable

import numpy as np

from iterfilter.arithmetic import Array
from iterfilter_checks.checking import premises as given
from iterfilter_checks.checking.comparison import Outcome, Settled
from iterfilter_checks.checking.lemma import Lemma, Scope
from iterfilter_checks.lemmas import theorem
from iterfilter_checks.model.instance import Instance
from iterfilter_checks.numerics.interval import Real, ends, middle, show
from iterfilter_checks.study.walkthrough import Line, Moment, Standing, Walkthrough

MAX_LISTED_POINTS = 20
_GO_WITHOUT_SAYING = *given.ITERATE, *(premise for premise in theorem.PROMISED if not premise.link)
_TOP_POINTS = 8
_SHOWN_COORDINATES = 4


def unbroken(text: str) -> str:
    """The same text, in which no line ends inside an equation."""
    return re.sub(r" ([=−>≤]) ", "\N{NO-BREAK SPACE}\\1\N{NO-BREAK SPACE}", text)


def vector(values: Iterable[float]) -> str:
    entries = [f"{value + 0.0:.4g}" for value in values]
    if len(entries) == 1:
        return entries[0]
    return f"({', '.join(entries[:_SHOWN_COORDINATES])}{', …' * (len(entries) > _SHOWN_COORDINATES)})"


def true_mean(instance: Instance) -> str:
    """μ_g without its rounding."""
    return vector(instance.true_mean * (abs(instance.true_mean) > 1e-12 * instance.sigma))


def figure(x: Real) -> str:
    lo, hi = ends(x)
    return "≈ 0" if lo < hi and lo <= 0 <= hi else show(x)


def margin(comparison: Settled) -> str:
    lost_in_rounding = 0 < 10**15 * abs(middle(comparison.margin)) < abs(middle(comparison.sides[1]))
    if comparison.outcome is Outcome.WITHIN_ROUNDING or (lost_in_rounding and comparison.relation == "≤"):
        return "≈ 0"
    return figure(comparison.margin)


def name(lemma: Lemma) -> str:
    return f"{lemma.id} ({lemma.place.name.strip('()')})"


def premises(lemma: Lemma) -> str:
    return "; ".join(premise.text for premise in lemma.premises if premise not in _GO_WITHOUT_SAYING)


def place(line: Line) -> str:
    if line.lemma.scope is Scope.RESULT:
        return "at the end"
    if line.lemma.scope is Scope.STEP:
        return f"in step {line.k}"
    return f"after step {line.k}" if line.k else "at the start"


def remark(line: Line) -> str:
    """What the standing rests on: the premises that are missing, or why nothing was decided."""
    return f"needs {'; '.join(premise.text for premise in line.unmet)}" if line.unmet else line.verdict.note


def bound_name(walk: Walkthrough) -> str:
    return "bound" if walk.run.C_star < walk.run.C else "E"


def step_story(walk: Walkthrough, moment: Moment) -> str:
    """What step k saw and did, and what the loop does next."""
    run, k = walk.run, moment.k
    if "λ" not in moment.after:
        outlook = "No mass is left."
    else:
        outlook = f"‖Σ_w‖ = {figure(moment.after['λ'])} and ‖μ_w − μ_g‖ = {figure(moment.after['‖δ‖'])}"
        stops = k == walk.steps and not walk.recording.ending
        outlook = f"{'Now' if k else 'At the start'} {outlook}{'; as ‖Σ_w‖ ≤ C, the loop ends' * stops}."
    if not k:
        return unbroken(outlook)
    assert run.steps is not None
    before = {name: figure(value) for name, value in moment.before.items()}
    if update := walk.experiment.update:
        used = update.scores(walk.iterates[k - 1]).max()
        before["τ_max"] = f"{used:.4g} (the lecture's rule gives {before['τ_max']})"
    return unbroken(
        f"‖Σ_w‖ = {before['λ']} > C = {show(run.C)}, so the points are scored along "
        f"v = {vector(run.steps[k - 1].direction)}, where μ_w = {vector(walk.iterates[k - 1].mean)} and "
        f"τ_max = {before['τ_max']}. The step {_zeroing(walk, k)}, and removes "
        f"{before['clean removed']} of clean mass and {before['bad removed']} of bad. {outlook}"
    )


def _zeroing(walk: Walkthrough, k: int) -> str:
    instance = walk.run.instance
    zeroed = np.flatnonzero((walk.iterates[k].weights == 0) & (walk.iterates[k - 1].weights > 0))
    if not len(zeroed):
        return "zeroes no point"
    i, others = zeroed[0], f" with {len(zeroed) - 1:,} more" * (len(zeroed) > 1)
    return f"zeroes the {'bad' if instance.is_bad[i] else 'clean'} point {i} at {vector(instance.X[i])}{others}"


def points_table(walk: Walkthrough, k: int) -> tuple[str, list[tuple[str, ...]]]:
    """A caption, and the points with the scores that step k gave them: all, or those that it cut most."""
    instance, before, after = walk.run.instance, walk.iterates[max(k - 1, 0)], walk.iterates[k]
    caption, listed = "The points", np.arange(min(instance.n, MAX_LISTED_POINTS))
    if instance.n > MAX_LISTED_POINTS and k:
        living = np.flatnonzero(before.weights > 0)
        listed = living[np.argsort(after.weights[living] / before.weights[living], kind="stable")[:_TOP_POINTS]]
        caption = f"The {len(listed)} points with the top scores, of {instance.n:,}"
    elif instance.n > MAX_LISTED_POINTS:
        caption = f"The first {len(listed)} points, of {instance.n:,}"
    columns = {"n·w_i": [f"{instance.n * w:.4g}" for w in before.weights[listed]]}
    if k:
        columns |= {"τ_i": _scores(walk, k, listed), "n·w′_i": [f"{instance.n * w:.4g}" for w in after.weights[listed]]}
    rows = [("i", "x_i", "label", *columns)]
    for i, *cells in zip(listed, *columns.values(), strict=True):
        rows.append((str(i), vector(instance.X[i]), "bad" if instance.is_bad[i] else "clean", *cells))
    if instance.removed is not None and instance.n <= MAX_LISTED_POINTS:
        rows += [("", vector(original), "removed", *[""] * len(columns)) for original in instance.removed]
    return caption, rows


def _scores(walk: Walkthrough, k: int, listed: Array) -> list[str]:
    if update := walk.experiment.update:
        return [f"{tau:.4g}" for tau in update.scores(walk.iterates[k - 1])[listed]]
    s = walk.quantities(k - 1)
    support = s.state.now.cloud.support
    return [figure(s.tau[support == i].sum()) if i in support else "–" for i in listed]


def setting(walk: Walkthrough) -> dict[str, str]:
    run, instance = walk.run, walk.run.instance
    return {
        "n": f"{instance.n:,}",
        "d": f"{instance.d:,}",
        "bad points": f"{len(instance.bad):,}",
        "η": show(run.eta),
        "σ²": show(instance.variance),
        "‖Σ_g‖": show(instance.original_variance(run.first_tier)),
        "C": show(run.C),
        "C*": show(run.C_star),
        bound_name(walk): show(walk.error_bound),
        "μ_g": true_mean(instance),
    }


def missing_premises(walk: Walkthrough) -> list[str]:
    """What the theorem assumes of a run, and this one lacks."""
    quantities = walk.quantities(0)
    doubts = {False: "", None: " (too close to call)"}
    lacking = [p.text + doubts[holds] for p in given.RUN if (holds := p.holds(quantities)) in doubts]
    return walk.experiment.departures + lacking


def conclusion(walk: Walkthrough) -> list[str]:
    """The outcome first, in one sentence."""
    last, mean = walk.moments[-1], walk.iterates[-1]
    ending = walk.recording.ending or (
        f"After {walk.steps:,} step{'s' * (walk.steps != 1)} the filter returns μ_w = {vector(mean.mean)}, "
        f"which is {figure(last.after['‖δ‖'])} from μ_g; the bound is {show(walk.error_bound)}."
    )
    missing = missing_premises(walk)
    lacks = [f"This run does without: {'; '.join(missing)}."] if missing else []
    if not walk.failures:
        undecided = [id for id in walk.lemmas if any(line.standing is Standing.UNDECIDED for line in walk.history(id))]
        doubt = [f"Not always decided at this size and precision: {', '.join(undecided)}."] if undecided else []
        outcome = "The theorem could not be judged" if walk.exit_status == 2 else "No claim fails"
        return [f"{outcome}.", *doubt, *lacks, ending]

    first, *later = walk.failures.values()
    part = first.verdict.comparisons[0]
    compared = part.label or first.lemma.statement
    sentences = [f"First to fail: {name(first.lemma)}, {place(first)}. {compared}:  {part.figures}."]
    if any(premise.text not in missing for premise in first.unmet):
        sentences.append(f"It {remark(first)}, which is false here.")
    elif not missing and first.lemma is not walk.experiment.misreading:
        sentences.append("Its premises are met, so this is a fault in iterfilter: please report it.")
    if later:
        lacks.append(f"Then: {', '.join(f'{line.lemma.id} {place(line)}' for line in later)}.")
    return [*sentences, *lacks, ending]
