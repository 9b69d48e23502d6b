"""A walk as one self-contained page. The figures and sentences are made here; the scripts only lay them out."""

from pathlib import Path
from typing import Any

import gmpy2
import jinja2

from iterfilter_checks.checking.lemma import Role
from iterfilter_checks.numerics.interval import Real, middle, to_float
from iterfilter_checks.study import wording
from iterfilter_checks.study.projection import Projection
from iterfilter_checks.study.walkthrough import Line, Moment, Walkthrough, claim_of

MAX_FRAMES = 25
MAX_CHART_STEPS = 300


def write_page(path: Path, walk: Walkthrough, k: int, claim: str | None = None) -> None:
    path.write_text(page(walk, k, claim), encoding="utf-8")


def page(walk: Walkthrough, k: int, claim: str | None = None) -> str:
    """The page opens at moment k, with `claim` unfolded."""
    projection = Projection(walk)
    shown = walk.selection(MAX_FRAMES, keep=[k])
    charted = walk.selection(MAX_CHART_STEPS, keep=shown)
    notes = projection.notes
    if len(shown) <= walk.steps:
        notes.append(
            f"Every claim was judged at all {walk.steps:,} steps. The control stops at {len(shown) - 1} of them, among "
            f"them each claim's first failure, and the charts have {len(charted) - 1}; --step K adds any other."
        )
    headline = walk.headline_ids
    data = {
        "steps": walk.steps,
        "start": shown.index(k),
        "open": claim and claim_of(claim),
        "flat": walk.run.instance.d == 1,
        "claims": headline,
        "algorithm": [id for id, lemma in walk.lemmas.items() if lemma.role is Role.CONFORMANCE and id not in headline],
        "statements": {
            id: {
                "lecture": lemma.place.name,
                "text": lemma.statement,
                "scope": lemma.scope,
                "reason": lemma.reason,
                "proof": lemma.proof,
            }
            for id, lemma in walk.lemmas.items()
        },
        "frames": [_frame(walk, walk.opened(j)) | {"picture": projection.picture(j)} for j in shown],
        "series": [_sample(walk.moments[j]) for j in charted],
        "levels": {"eta": to_float(walk.run.eta), "C": _log(walk.run.C), "bound": _log(walk.error_bound)},
        "boundName": wording.bound_name(walk),
    }
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("iterfilter_checks.study", "assets"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "allow_nan": False, "separators": (",", ":")}
    return environment.get_template("page.html").render(
        experiment=walk.experiment,
        setting=wording.setting(walk),
        conclusion=wording.conclusion(walk),
        ok=walk.exit_status == 0,
        notes=notes,
        data=data,
    )


def _frame(walk: Walkthrough, moment: Moment) -> dict[str, Any]:
    return {
        "k": moment.k,
        "story": wording.step_story(walk, moment),
        "before": {name: wording.figure(value) for name, value in moment.before.items()},
        "after": {name: wording.figure(value) for name, value in moment.after.items()},
        "lines": {id: _line(line) for id, line in moment.lines.items()},
    }


def _line(line: Line) -> dict[str, Any]:
    parts = [(part.label, wording.sides(part), wording.margin(part)) for part in line.verdict.comparisons]
    return {"status": line.status, "remark": wording.remark(line), "parts": parts}


def _sample(moment: Moment) -> dict[str, Any]:
    after, lemma = moment.after, moment.lines["main-lemma"].verdict.comparisons
    sample: dict[str, Any] = {"k": moment.k, "c": to_float(after["c"]), "b": to_float(after["b"])}
    if "λ" in after:
        sample |= {"lambda": _log(after["λ"]), "error": _log(after["‖δ‖"])}
    return sample | ({"lemma": _log(lemma[0].sides[1])} if lemma else {})


def _log(x: Real) -> float | None:
    """log₁₀, as a variance can be far outside the range of floats; None for 0."""
    return round(float(gmpy2.log10(middle(x))), 4) if middle(x) > 0 else None
