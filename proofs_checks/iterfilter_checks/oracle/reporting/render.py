"""A report for people: in a terminal or a notebook."""

import textwrap
from collections import defaultdict
from html import escape

import numpy as np

from iterfilter_checks.checking.comparison import Outcome
from iterfilter_checks.oracle.diagnosis.findings import Finding
from iterfilter_checks.oracle.diagnosis.reproduction import rows_text
from iterfilter_checks.oracle.reporting.report import CheckResult, Report, Status
from iterfilter_checks.text.printable import printable
from iterfilter_checks.text.shell import quoted
from iterfilter_checks.text.tables import html_table, text_table

_SHOWN_ENTRIES = 40


def report_text(report: Report) -> str:
    findings = [finding_text(finding) for finding in report.findings]
    parts = [_title(report), text_table(_rows(report)), "\n".join(_remarks(report)), *findings, _conclusion(report)]
    return printable("\n\n".join(filter(None, parts)))


def report_html(report: Report) -> str:
    paragraphs = [f"<p>{escape(line)}</p>" for line in _remarks(report)]
    findings = [f"<pre>{escape(finding_text(finding))}</pre>" for finding in report.findings]
    head = f"<p><strong>{escape(_conclusion(report))}</strong></p><p>{escape(_title(report))}</p>"
    return printable("".join([head, *findings, html_table(_rows(report)), *paragraphs]))


def finding_summary(finding: Finding) -> list[str]:
    instance, verdict = finding.case.instance, finding.verdict
    step = f" at step {verdict.step}" if verdict.step else ""
    underlying = f" ({verdict.id})" if verdict.id != finding.id else ""
    shown = instance.X.size <= _SHOWN_ENTRIES
    data = (
        f"X = {rows_text(instance, finding.case.claim.dtype)}, bad rows {instance.bad.tolist()}"
        if shown
        else f"{instance.n} × {instance.d} points"
    )
    facts = [
        ("claim", finding.claimed),
        ("got", verdict.detail),
        ("input", f"{data}, η = {instance.f}/{instance.n}, σ = {instance.sigma:.6g}"),
    ]
    if finding.returned is not None:
        facts.append(("mean", f"{_vector(finding.returned)}; the originals' mean μ_g is {_vector(instance.true_mean)}"))
    facts += [("hint", hint) for hint in finding.hints]
    if finding.failure_rate is not None:
        facts.append(("rate", f"fails on {finding.failure_rate:.0%} of fresh seeds; this one was {finding.case.seed}"))
    also = f"; also breaks {', '.join(finding.also)}" if finding.also else ""
    head = f"{finding.id}{underlying} is violated{step} ({_count(finding.cases_failed, 'case')}{also})"
    return [head, *(f"  {label:<7}{text}" for label, text in facts)]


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


def _title(report: Report) -> str:
    judged = {"mean": "its mean", "weights": "its mean and weights", "steps": "every step"}[report.depth]
    return f"{report.candidate}, judged on {judged} against {report.claim}"


def _rows(report: Report) -> list[tuple[str, ...]]:
    rows: list[tuple[str, ...]] = [("check", "verdict", "cases", "worst")]
    for check in report.checks.values():
        if check.status is not Status.NOT_RUN:
            rows.append(
                (check.id, check.status, case_counts(check), "" if check.nearest is None else f"{check.nearest:.3g}")
            )
    return rows


def _remarks(report: Report) -> list[str]:
    by_reason: dict[tuple[Status, str], list[str]] = defaultdict(list)
    for check in report.checks.values():
        if check.reason:
            by_reason[check.status, check.reason].append(check.id)
    remarks = [f"{status.capitalize()} ({reason}): {', '.join(ids)}" for (status, reason), ids in by_reason.items()]
    return [*remarks, *(f"Note: {note}" for note in report.notes)]


def _conclusion(report: Report) -> str:
    effort = f"{_count(report.cases, 'case')}, {_count(report.calls, 'call')}, seed {report.seed}"
    verdict = (
        "PASSED: no violation found",
        f"FAILED: {_count(len(report.findings), 'finding')}",
        "INCONCLUSIVE: too little could be judged",
    )
    return f"{verdict[report.exit_status]} ({effort})"
