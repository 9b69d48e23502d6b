"""A report for machines: JSON and JUnit XML."""

import math
from typing import Any
from xml.etree import ElementTree

from iterfilter_checks.checking.verdict import Verdict
from iterfilter_checks.oracle.diagnosis.findings import Finding
from iterfilter_checks.oracle.reporting.render import case_counts, finding_text
from iterfilter_checks.oracle.reporting.results import Results, Status
from iterfilter_checks.oracle.trials.chance import DOUBT
from iterfilter_checks.text.printable import printable

_JUNIT_TAGS = {Status.VIOLATED: "failure", Status.UNJUDGED: "error", Status.KNOWN: "skipped", Status.NOT_RUN: "skipped"}


def report_json(report: Results) -> dict[str, Any]:
    return {
        "format": "iterfilter-report",
        "version": 1,
        "ok": report.ok,
        "candidate": report.candidate,
        "claim": {name: "a function" if callable(x) else x for name, x in report.claim.declared().items()},
        "depth": report.depth,
        "seed": report.seed,
        "cases": report.cases,
        "calls": report.calls,
        "checks": [
            {
                "id": check.id,
                "status": check.status.lower(),
                "cases": dict(check.counts),
                "nearest": _finite(check.nearest),
                "reason": check.reason,
            }
            for check in report.checks.values()
        ],
        "findings": [_finding_json(finding) for finding in report.findings],
        "notes": report.notes,
        "reached": [{"n": n, "d": d} for n, d in report.reached],
        "empty": report.empty if report.exit_status == 2 else "",
    }


def verdict_json(verdict: Verdict) -> dict[str, Any]:
    return {
        "id": verdict.id,
        "outcome": verdict.outcome,
        "step": verdict.step,
        "detail": verdict.detail,
        "got": _finite(verdict.lhs),
        "allowed": _finite(verdict.rhs),
        "confirmed": "observed" if not verdict.comparisons else "exactly" if verdict.exact else "with rounding bounds",
    }


def _finding_json(finding: Finding) -> dict[str, Any]:
    return verdict_json(finding.verdict) | {
        "id": finding.id,
        "broken": finding.verdict.id,
        "claim": finding.claimed,
        "returned": finding.returned,
        "cases_failed": finding.cases_failed,
        "also": finding.also,
        "hints": finding.hints,
        "failure_rate": finding.failure_rate,
        "evidence": finding.evidence
        and {"failures": finding.evidence.failures, "runs": finding.evidence.runs, "doubt": DOUBT},
        "place": [frame._asdict() for frame in finding.place],
        "case": finding.case.to_json(),
        "path": finding.path and str(finding.path),
        "test": finding.test,
    }


def _finite(x: float | None) -> float | None:
    return x if x is not None and math.isfinite(x) else None


def report_junit(report: Results) -> bytes:
    rows = [
        (check.id, _JUNIT_TAGS.get(check.status), f"{check.status}: {check.reason or case_counts(check)}", details)
        for check in report.checks.values()
        for details in ["\n\n".join(map(finding_text, report.findings_on(check.id)))]
    ]
    empty = [("conclusive", "error", report.empty, "")] if report.empty and report.exit_status == 2 else []
    return _junit(report.candidate, rows + empty, report.seconds)


def error_junit(candidate: str, message: str) -> bytes:
    """For a run that did not finish, so that no earlier green file is left to speak for it."""
    return _junit(candidate, [("conclusive", "error", message, "")], 0)


def _junit(candidate: str, rows: list[tuple[str, str | None, str, str]], seconds: float) -> bytes:
    """A row is a test's name, the tag of its trouble if it has any, a message and details. One run served them all."""
    tags = [tag for _, tag, _, _ in rows]
    counts = {"failures": tags.count("failure"), "errors": tags.count("error"), "skipped": tags.count("skipped")}
    totals = {"name": "iterfilter", "tests": str(len(rows)), "time": f"{seconds:.3f}"} | {
        k: str(v) for k, v in counts.items()
    }
    root = ElementTree.Element("testsuites", totals)
    suite = ElementTree.SubElement(root, "testsuite", totals)
    for name, tag, message, details in rows:
        case = ElementTree.SubElement(
            suite, "testcase", classname=printable(candidate), name=name, time=f"{seconds / len(rows):.3f}"
        )
        if tag:
            ElementTree.SubElement(case, tag, message=printable(message)).text = printable(details)
    return bytes(ElementTree.tostring(root, encoding="utf-8", xml_declaration=True))
