"""A walk as one self-contained page. The figures and sentences are made here; the scripts only lay them out."""

import math
from typing import Any

import jinja2
import numpy as np

from iterfilter_checks.checking.lemma import Lemma, Role
from iterfilter_checks.numerics.interval import Real, middle, to_float
from iterfilter_checks.study import outline, wording
from iterfilter_checks.study.failure import SavedFailure
from iterfilter_checks.study.projection import Projection
from iterfilter_checks.study.symbols import SYMBOLS
from iterfilter_checks.study.walkthrough import Line, Moment, Walkthrough

MAX_FRAMES = 25
MAX_CHART_STEPS = 300


def page(walk: Walkthrough | None, k: int = 0, opened: str | None = None, saved: SavedFailure | None = None) -> str:
    """The page leads with a candidate's failure, if there is one. The run opens at moment k, with a lemma unfolded."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("iterfilter_checks.study", "assets"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "allow_nan": False, "separators": (",", ":")}
    return environment.get_template("page.html").render(
        saved=saved,
        failure=saved and _failure(saved),
        walk=walk,
        run=walk and _run(walk, k, opened),
        wording=wording,
        symbols=SYMBOLS,
    )


def _failure(saved: SavedFailure) -> dict[str, Any]:
    instance, answer = saved.instance, saved.answer
    uniform = np.full(instance.n, 1 / instance.n)
    projection = Projection(instance, uniform)
    found = {"answer": answer.mean if answer else None, "reference": saved.reference}
    means = {name: mean for name, mean in found.items() if mean is not None}
    plane = {f"towards the {name}": projection.towards(mean) for name, mean in means.items()}
    plane |= {name: np.zeros(instance.d) for name in ("across", "across both")[len(plane) :]}
    allowed = saved.failure and saved.failure.allowed
    picture = projection.picture(uniform, uniform == 0, means, allowed or 0, plane, None)
    notes = projection.omissions
    if instance.d > 2:
        notes.append(f"The {instance.d:,} dimensions are projected on a plane in which both errors keep their lengths.")
    return {"picture": picture | {"truth": saved.truth, "boundName": allowed and "the claimed bound"}, "notes": notes}


def _run(walk: Walkthrough, k: int, opened: str | None) -> dict[str, Any]:
    projection, d = Projection(walk.run.instance, walk.run.start), walk.run.instance.d
    shown = walk.selection(MAX_FRAMES, keep=[k])
    charted = walk.selection(MAX_CHART_STEPS, keep=shown)
    omissions = projection.omissions
    if len(shown) <= walk.steps:
        omissions.append(
            f"Every claim was judged at all {walk.steps:,} steps. The control stops at {len(shown) - 1} of them, among "
            f"them each claim's first failure, and the charts have {len(charted) - 1}; --step K adds any other."
        )
    method = "The data has one dimension, so a point's height shows its weight." if d == 1 else ""
    if d > 2:
        method = (
            f"The {d:,} dimensions are projected orthogonally, anew at each step, on the plane through μ_g that holds "
            "v and μ_w. The distances along v, which give the scores, and the error keep their true lengths."
        )
    pinned = outline.home_of(opened) if opened else next(iter(walk.failures), None)
    rest = {id: lemma.role for id, lemma in walk.lemmas.items() if id not in walk.headline_ids}
    return {
        "steps": walk.steps,
        "start": shown.index(k),
        "pinned": pinned,
        "omissions": omissions,
        "method": method,
        "lists": {
            "claims": walk.headline_ids,
            "algorithm": [id for id, role in rest.items() if role is Role.CONFORMANCE],
            "corollaries": [id for id, role in rest.items() if role is Role.COROLLARY],
        },
        "meanings": {name: symbol.meaning for name, symbol in SYMBOLS.items()},
        "statements": {id: _statement(lemma) for id, lemma in walk.lemmas.items()},
        "frames": [_frame(walk, walk.opened(j)) | {"picture": picture(walk, projection, j)} for j in shown],
        "series": [_sample(walk.moments[j]) for j in charted],
        "levels": {"eta": to_float(walk.run.eta), "C": _log(walk.run.C), "bound": _log(walk.error_bound)},
        "boundName": wording.bound_name(walk),
    }


def picture(walk: Walkthrough, projection: Projection, k: int) -> dict[str, Any]:
    """Step k."""
    before, after = walk.iterates[max(k - 1, 0)], walk.iterates[k]
    means = ({"mean": after.mean} if after.weights.any() else {}) | ({"earlier": before.mean} if k else {})
    v = walk.run.steps[max(k - 1, 0)].direction if walk.run.steps else before.top_eigenvector
    plane = {
        f"along {'v' if k else 'the top eigenvector'}, from μ_g": v,
        "across it, towards μ_w": projection.towards(next(iter(means.values()))),
    }
    zeroed = (after.weights == 0) & (before.weights > 0)
    drawn = projection.picture(after.weights, zeroed, means, to_float(walk.error_bound), plane, v if k else None)
    return drawn | {"truth": "μ_g", "boundName": wording.bound_name(walk)}


def _statement(lemma: Lemma) -> dict[str, Any]:
    statement = {"place": lemma.place.name, "text": lemma.statement, "reason": lemma.reason}
    if lemma.role is Role.LINE:
        return statement
    return statement | {
        "scope": lemma.scope,
        "given": wording.premises(lemma),
        "symbols": outline.symbols_of(lemma),
        "arguments": [argument._asdict() for argument in outline.arguments(lemma)],
    }


def _frame(walk: Walkthrough, moment: Moment) -> dict[str, Any]:
    caption, rows = wording.points_table(walk, moment.k)
    return {
        "k": moment.k,
        "story": wording.step_story(walk, moment),
        "table": {"caption": caption, "rows": rows},
        "before": {name: wording.figure(value) for name, value in moment.before.items()},
        "after": {name: wording.figure(value) for name, value in moment.after.items()},
        "lines": {id: _line(line) for id, line in moment.lines.items()},
        "earlier": {id: _line(line) for id, line in moment.earlier.items()},
    }


def _line(line: Line) -> dict[str, Any]:
    parts = [(part.label, part.figures, wording.margin(part)) for part in line.verdict.comparisons]
    return {"standing": line.standing, "remark": wording.remark(line), "parts": parts}


def _sample(moment: Moment) -> dict[str, Any]:
    after, lemma = moment.after, moment.lines["main-lemma"].verdict.comparisons
    sample: dict[str, Any] = {"k": moment.k, "c": to_float(after["c"]), "b": to_float(after["b"])}
    if "λ" in after:
        sample |= {"lambda": _log(after["λ"]), "error": _log(after["‖δ‖"])}
    return sample | ({"lemma": _log(lemma[0].sides[1])} if lemma else {})


def _log(x: Real) -> float | None:
    """log₁₀, as a variance can be far outside the range of floats; None for 0."""
    numerator, denominator = map(int, middle(x).as_integer_ratio())
    return round(math.log10(numerator) - math.log10(denominator), 4) if numerator > 0 else None
