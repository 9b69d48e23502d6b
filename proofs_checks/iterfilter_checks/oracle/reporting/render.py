"""A report for people: in a terminal or a notebook."""

import textwrap
from collections import defaultdict
from collections.abc import Iterator
from html import escape

import numpy as np

from iterfilter_checks.checking.comparison import Outcome
from iterfilter_checks.oracle.diagnosis.findings import Finding
from iterfilter_checks.oracle.diagnosis.reproduction import rows_text
from iterfilter_checks.oracle.reporting.results import CheckResult, Results, Status
from iterfilter_checks.oracle.trials.chance import DOUBT
from iterfilter_checks.text.printable import printable
from iterfilter_checks.text.shell import quoted
from iterfilter_checks.text.tables import html_table, text_table

_SHOWN_ENTRIES = 40


def report_text(report: Results) -> str:
    findings = [finding_text(finding) for finding in report.findings]
    parts = [_title(report), text_table(_rows(report)), "\n".join(_remarks(report)), *findings, _conclusion(report)]
    return printable("\n\n".join(filter(None, parts)))


def report_html(report: Results) -> str:
    paragraphs = [f"<p>{escape(line)}</p>" for line in _remarks(report)]
    findings = [f"<pre>{escape(finding_text(finding))}</pre>" for finding in report.findings]
    head = f"<p><strong>{escape(_conclusion(report))}</strong></p><p>{escape(_title(report))}</p>"
    return printable("".join([head, *findings, html_table(_rows(report)), *paragraphs]))


def finding_summary(finding: Finding) -> list[str]:
    verdict = finding.verdict
    step = f" at step {verdict.step}" if verdict.step else ""
    underlying = f" ({verdict.id})" if verdict.id != finding.id else ""
    also = f"; also breaks {', '.join(finding.also)}" if finding.also else ""
    head = f"{finding.id}{underlying} is violated{step} ({_count(finding.cases_failed, 'case')}{also})"
    return [head, *(f"  {label:<7}{text}" for label, text in _facts(finding))]


def _facts(finding: Finding) -> Iterator[tuple[str, str]]:
    case, instance, by_kappa = finding.case, finding.case.instance, finding.case.claim.kappa is not None
    yield "claim", finding.claimed
    yield "got", finding.verdict.detail
    for frame in finding.place[-3:] if finding.verdict.id == "time-limit" else finding.place[-1:]:
        yield "spins" if finding.verdict.id == "time-limit" else "at", f"{frame}: {frame.source}".rstrip(": ")
    data = f"{instance.n:,} × {instance.d:,} points"
    if instance.X.size <= _SHOWN_ENTRIES:
        data = f"X = {rows_text(instance.X, case.claim.dtype)}, bad rows {instance.bad.tolist()}"
    yield "input", f"{data}, η = {instance.f}/{instance.n}" + f", σ = {instance.sigma:.6g}" * (not by_kappa)
    if case.earlier:
        yield "after", f"{_count(len(case.earlier), 'earlier call')} in the same process, saved with the case"
    if finding.returned is not None:
        truth = "the other rows' mean x̄_S" if by_kappa else "the originals' mean μ_g"
        yield "mean", f"{_vector(finding.returned)}; {truth} is {_vector(instance.true_mean)}"
        if instance.removed is not None:
            places = np.unique(instance.removed[:1000, :1000], axis=0)
            where = (
                f"at {_vector(instance.removed[0])}"
                if len(places) == 1
                else ", ".join(map(_vector, instance.removed[:3]))
            )
            yield (
                "",
                f"the bad rows replaced originals {where}{', ...' * (len(places) > 1 and len(instance.removed) > 3)}",
            )
    yield from (("hint", hint) for hint in finding.hints)
    if finding.evidence:
        claimed = f"{case.claim.failure_probability:g}"
        yield "rate", f"{finding.evidence}, against a claimed {claimed}; the chance of a false alarm is under {DOUBT:g}"
    elif finding.failure_rate:
        yield "rate", f"fails on {finding.failure_rate:.0%} of fresh seeds; this one was {case.seed}"


def finding_text(finding: Finding) -> str:
    lines = finding_summary(finding)
    if finding.path:
        lines.append(f"  replay iterfilter replay {quoted(str(finding.path))} {finding.target}")
    if finding.case.instance.X.size <= _SHOWN_ENTRIES and finding.test.count("\n") <= 24:
        lines += ["", textwrap.indent(finding.test.rstrip(), "    ")]
    else:
        lines.append(f"  test   {finding.path.with_suffix('.py') if finding.path else 'in finding.test'}")
    return "\n".join(lines)


def case_counts(check: CheckResult) -> str:
    names = {
        Outcome.VIOLATED: "violated",
        Outcome.HOLDS: "held",
        Outcome.WITHIN_ROUNDING: "to rounding",
        Outcome.UNDECIDED: "undecided",
    }
    return ", ".join(f"{check.counts[outcome]} {name}" for outcome, name in names.items() if check.counts[outcome])


def _vector(values: object) -> str:
    return np.array2string(
        np.asarray(values),
        separator=", ",
        threshold=6,
        edgeitems=2,
        max_line_width=200,
        formatter={"float": "{:.10g}".format},
    )


def _count(k: int, noun: str) -> str:
    return f"{k:,} {noun}{'s' * (k != 1)}"


def _title(report: Results) -> str:
    judged = {"mean": "its mean", "weights": "its mean and weights", "steps": "every step"}[report.depth]
    return f"{report.candidate}, judged on {judged} against {report.claim}"


def _rows(report: Results) -> list[tuple[str, ...]]:
    rows: list[tuple[str, ...]] = [("check", "verdict", "cases", "worst")]
    for check in report.checks.values():
        if check.status is not Status.NOT_RUN:
            rows.append(
                (check.id, check.status, case_counts(check), "" if check.nearest is None else f"{check.nearest:.3g}")
            )
    return rows


def _remarks(report: Results) -> list[str]:
    by_reason: dict[tuple[Status, str], list[str]] = defaultdict(list)
    for check in report.checks.values():
        if check.reason:
            by_reason[check.status, check.reason].append(check.id)
    remarks = [f"{status.capitalize()} ({reason}): {', '.join(ids)}" for (status, reason), ids in by_reason.items()]
    if report.reached:
        remarks.insert(0, f"Reached (rows × columns): {', '.join(f'{n:,} × {d:,}' for n, d in report.reached)}")
    return [*remarks, *(f"Note: {note}" for note in report.notes)]


def _conclusion(report: Results) -> str:
    effort = f"{_count(report.cases, 'case')}, {_count(report.calls, 'call')}, seed {report.seed}"
    verdict = (
        "PASSED: no violation found",
        f"FAILED: {_count(len(report.findings), 'finding')}",
        f"INCONCLUSIVE: {report.empty or 'too little could be judged'}",
    )
    return f"{verdict[report.exit_status]} ({effort})"
