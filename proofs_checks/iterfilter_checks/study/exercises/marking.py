"""The ways to mark an answer. Each returns the evidence for a pass, or raises Wrong."""

from collections.abc import Callable, Collection, Iterator
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

import iterfilter
from iterfilter import definitions
from iterfilter.arithmetic import Array
from iterfilter_checks.assessment.check_run import check_run
from iterfilter_checks.model.claim import Claim, Kind, Sigma
from iterfilter_checks.model.instance import Instance
from iterfilter_checks.oracle.campaign import check
from iterfilter_checks.oracle.candidates.candidate import Target
from iterfilter_checks.oracle.reporting.render import finding_summary
from iterfilter_checks.oracle.reporting.report import Report
from iterfilter_checks.oracle.reporting.results import Status
from iterfilter_checks.study.exercises import frame
from iterfilter_checks.study.exercises.answer import Answer, Wrong

STEP_CLAIMS = ("weight-box", "progress", "safety")
HIDDEN_SHARE = 0.9  # of E
EAGER_THRESHOLD = 1.5  # C/σ²
_CALLS = 400


def part_is_right(part: str, answer: Answer) -> str:
    """The filter with this part replaced must be the lecture's, step by step."""
    # A crash or a wrong shape is easier to understand here than from inside the loop.
    got, wanted = _form(answer.call(*_probe(part))), _form(frame.PARTS[part](*_probe(part)))
    if got != wanted:
        raise Wrong(f"for 5 points in 2 dimensions, {answer.function} must return {wanted}, not {got}")
    return _passed(_oracle(_with_part(part, answer), Kind.LITERAL, fail_fast=True))


def filter_is_right(answer: Answer) -> str:
    return _passed(_oracle(answer.target, Kind.FILTER, fail_fast=True, sigma=Sigma.UNKNOWN))


def prediction_is_right(part: str, asked: Callable[..., Array], answer: Answer) -> str:
    """The part must have the fault that was asked for, and BREAKS must name what the oracle then finds violated."""
    expected = asked(*_probe(part))
    if not np.allclose(answer.vector(len(expected), *_probe(part)), expected):
        raise Wrong(f"{answer.function} does not make the change that the task describes")
    predicted = answer.read("BREAKS")
    if not isinstance(predicted, str) or predicted not in STEP_CLAIMS:
        raise Wrong(f"set BREAKS to one of {', '.join(map(repr, STEP_CLAIMS))}")
    report = _oracle(_with_part(part, answer), Kind.FILTER, only=["returns", predicted])
    if report.findings_on("returns") or report.checks["returns"].status is not Status.HOLDS:
        raise Wrong(f"a crash is not a broken lemma\n{_findings(report)}")
    if report.checks[predicted].status is not Status.VIOLATED:
        raise Wrong(f"the change is right, but {predicted} survived all {report.cases} cases")
    return f"as you predicted,\n{_findings(report)}"


def attack_forces_an_unsafe_step(answer: Answer) -> str:
    evidence = []
    for f, scale, along, centre in _arenas():
        clean = centre + scale * np.outer(np.resize([-1, 1], 20 - f), along)
        instance = _attacked(answer, clean, np.tile(centre, (f, 1)))
        claim = Claim(threshold=EAGER_THRESHOLD)
        first_step = check_run(instance, _first_step(instance), claim, only=["inv"], ignoring=["threshold"])[-1]
        if first_step.step != 1:
            raise Wrong(f"at η = {instance.eta:g} the filter took no step: ‖Σ_w‖ must exceed {EAGER_THRESHOLD}σ²")
        evidence.append(f"η = {instance.eta:g}, {first_step}")
        if first_step.outcome.passed:
            raise Wrong(f"the first step was safe. {evidence[-1]}")
    return "\n  ".join(["the first step was unsafe each time.", *evidence])


def attack_nears_the_bound(answer: Answer) -> str:
    evidence = []
    for f, scale, along, centre in _arenas():
        instance = _attacked(answer, np.tile(centre, (40 - f, 1)), np.tile(centre - scale * along, (f, 1)))
        (verdict,) = check_run(instance, only=["theorem"])
        share = verdict.ratio or 0
        evidence.append(f"η = {instance.eta:g}: the error is {share:.3f} E")
        if share < HIDDEN_SHARE:
            raise Wrong(f"at {evidence[-1]}, short of {HIDDEN_SHARE} E")
    return "\n  ".join(["the filter was pushed close to its bound each time.", *evidence])


def _oracle(
    candidate: Target,
    kind: Kind,
    *,
    only: Collection[str] | None = None,
    fail_fast: bool = False,
    sigma: Sigma = Sigma.KNOWN,
) -> Report:
    """On small, tame instances: these exercises are about the mathematics, not about overflow."""
    claim = Claim(kind=kind, sigma=sigma, max_n=30, max_d=4, max_magnitude=1e4)
    return check(candidate, claim, calls=_CALLS, only=only, fail_fast=fail_fast, time_limit=1)


def _with_part(part: str, answer: Answer) -> Target:
    return partial(frame.assembled, {part: answer.for_worker()})


def _passed(report: Report) -> str:
    if not report.ok:
        raise Wrong(_findings(report))
    held = [check.id for check in report.checks.values() if check.status is Status.HOLDS]
    return f"{len(held)} checks held on {report.cases} adversarial cases."


def _findings(report: Report) -> str:
    if report.findings:
        # An exercise has no claim to declare.
        return "\n".join(line for line in finding_summary(report.findings[0]) if "declare" not in line)
    unjudged = [check for check in report.checks.values() if check.status is Status.UNJUDGED]
    return f"{unjudged[0].id} could not be judged: {unjudged[0].reason}" if unjudged else "too little could be judged"


def _probe(part: str) -> tuple[Any, ...]:
    """Fresh arguments for a part, in the middle of a run: the point with the top score is already at weight 0."""
    X = np.array([[3.0, 1], [4, 3], [5, 2], [9, 7], [40, 20]])
    w = np.array([0.2, 0.19, 0.18, 0.1, 0])
    mean, v = frame.moments(X, w)[0], np.array([0.8, 0.6])
    arguments = {
        "moments": (X, w),
        "threshold": (0.1, 2.0),
        "scores": (X, mean, v),
        "update": (w, definitions.scores(X, mean, v)),
    }
    return arguments[part]


def _form(value: Any) -> str:
    several = isinstance(value, tuple | list) and not all(map(np.isscalar, value))
    shapes = [np.array(each, dtype=object).shape for each in (value if several else [value])]
    return " and ".join(f"an array of shape {shape}" if shape else "one number" for shape in shapes)


def _arenas() -> Iterator[tuple[int, float, Array, Array]]:
    """f, a scale, a direction and a centre. They vary so that one lucky point cannot pass."""
    yield 2, 1.0, np.array([1.0, 0]), np.zeros(2)
    yield 4, 5.0, np.array([0.6, -0.8]), np.array([10.0, 3])
    yield 2, 0.25, np.array([0.0, 0, -1]), np.array([-1.0, 2, 7])


def _attacked(answer: Answer, clean: Array, removed: Array) -> Instance:
    """The adversary replaces every removed original by the one point that the answer gives."""
    (f, d), n = removed.shape, len(clean) + len(removed)
    honest = Instance(np.vstack([clean, removed]), bad=np.arange(n - f, n), removed=removed)
    point = answer.vector(d, clean.copy(), removed.copy(), honest.eta, honest.sigma)
    return honest.replace(X=np.vstack([clean, np.tile(point, (f, 1))]))


def _first_step(instance: Instance) -> dict[str, Any]:
    steps = iterfilter.steps(instance.X, instance.eta, instance.sigma, EAGER_THRESHOLD)
    return {"steps": list(islice(steps, 1))}
