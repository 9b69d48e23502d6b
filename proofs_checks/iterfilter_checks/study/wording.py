"""The sentences and figures that the terminal and the page share."""

from collections.abc import Iterable

from iterfilter_checks.enclosures.interval import Real, ends, middle, show
from iterfilter_checks.lemmas import premises as given
from iterfilter_checks.lemmas.comparison import Comparison, Outcome
from iterfilter_checks.lemmas.lemma import Lemma
from iterfilter_checks.study.walk import Line, Status, Walk

_SHOWN_COORDINATES = 4


def vector(values: Iterable[float]) -> str:
    entries = [f"{value + 0.0:.4g}" for value in values]
    if len(entries) == 1:
        return entries[0]
    return f"({', '.join(entries[:_SHOWN_COORDINATES])}{', …' * (len(entries) > _SHOWN_COORDINATES)})"


def figure(x: Real) -> str:
    lo, hi = ends(x)
    return "≈ 0" if lo < hi and lo <= 0 <= hi else show(x)


def sides(comparison: Comparison) -> str:
    """The comparison without its label."""
    return str(comparison).removeprefix(f"{comparison.label}:  ")


def margin(comparison: Comparison) -> str:
    lost_in_rounding = 0 < 10**15 * abs(middle(comparison.margin)) < abs(middle(comparison.sides[1]))
    if comparison.outcome is Outcome.WITHIN_ROUNDING or (lost_in_rounding and comparison.relation == "≤"):
        return "≈ 0"
    return figure(comparison.margin)


def name(lemma: Lemma) -> str:
    return f"{lemma.id} ({lemma.lecture.strip('()')})"


def place(line: Line) -> str:
    if line.lemma.scope == "result":
        return "at the end"
    if line.lemma.scope == "step":
        return f"in step {line.k}"
    return f"after step {line.k}" if line.k else "at the start"


def remark(line: Line) -> str:
    """What the status rests on: the premises that are missing, or why nothing was decided."""
    return f"needs {'; '.join(premise.text for premise in line.unmet)}" if line.unmet else line.verdict.note


def setting(walk: Walk) -> dict[str, str]:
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
        "E" if run.C <= run.C_star else "error bound": show(walk.error_bound),
        "μ_g": vector(instance.true_mean),
    }


def missing_premises(walk: Walk) -> list[str]:
    """What the theorem assumes of a run, and this one lacks."""
    scene = walk.scene(0)
    doubts = {False: "", None: " (too close to call)"}
    lacking = [p.text + doubts[holds] for p in given.RUN if (holds := p.holds(scene)) in doubts]
    return walk.experiment.departures + lacking


def conclusion(walk: Walk) -> list[str]:
    """The outcome first, in one sentence."""
    run, last = walk.run, walk.moments[-1]
    ending = run.ending or (
        f"After {walk.steps:,} step{'s' * (walk.steps != 1)} the filter returns μ_w = {vector(run.iterates[-1].mean)}, "
        f"which is {figure(last.after['‖δ‖'])} from μ_g; the bound is {show(walk.error_bound)}."
    )
    missing = missing_premises(walk)
    lacks = [f"This run does without: {'; '.join(missing)}."] if missing else []
    if not walk.failures:
        statuses = [line.status for moment in walk.moments for line in moment.lines.values()]
        undecided = statuses.count(Status.UNDECIDED)
        doubt = f" ({undecided:,} of {len(statuses):,} checks undecided)" if undecided else ""
        outcome = "The theorem could not be judged" if walk.exit_status == 2 else "No claim fails"
        return [f"{outcome}{doubt}.", *lacks, ending]

    first, *later = walk.failures.values()
    part = first.verdict.comparisons[0]
    compared = part.label or first.lemma.statement
    sentences = [f"First to fail: {name(first.lemma)}, {place(first)}. {compared}:  {sides(part)}."]
    if any(premise.text not in missing for premise in first.unmet):
        sentences.append(f"It {remark(first)}, which is false here.")
    elif not missing and first.lemma is not walk.experiment.misreading:
        sentences.append("Its premises are met, so this is a fault in iterfilter: please report it.")
    if later:
        lacks.append(f"Then: {', '.join(f'{line.lemma.id} {place(line)}' for line in later)}.")
    return [*sentences, *lacks, ending]
