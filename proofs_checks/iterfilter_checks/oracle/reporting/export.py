"""A report for machines: JSON and JUnit XML."""

import math
from typing import Any
from xml.etree import ElementTree

from iterfilter_checks.checking.verdict import Verdict
from iterfilter_checks.oracle.diagnosis.findings import Finding
from iterfilter_checks.oracle.reporting.render import case_counts, finding_text
from iterfilter_checks.oracle.reporting.report import Report, Status
from iterfilter_checks.text.printable import printable

_JUNIT_TAGS = {Status.VIOLATED: "failure", Status.UNJUDGED: "error", Status.KNOWN: "skipped", Status.NOT_RUN: "skipped"}


def report_json(report: Report) -> dict[str, Any]:
    return {
        "format": "iterfilter-report",
        "version": 1,
        "ok": report.ok,
        "candidate": report.candidate,
        "claim": report.claim.declared(),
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
        "case": finding.case.to_json(),
        "path": finding.path and str(finding.path),
        "test": finding.test,
    }


def _finite(x: float | None) -> float | None:
    return x if x is not None and math.isfinite(x) else None


def report_junit(report: Report) -> bytes:
    suite = ElementTree.Element("testsuite", name="iterfilter", tests=str(len(report.checks)))
    for check in report.checks.values():
        case = ElementTree.SubElement(suite, "testcase", classname=printable(report.candidate), name=check.id)
        if tag := _JUNIT_TAGS.get(check.status):
            detail = ElementTree.SubElement(
                case, tag, message=printable(f"{check.status}: {check.reason or case_counts(check)}")
            )
            detail.text = printable("\n\n".join(finding_text(finding) for finding in report.findings_on(check.id)))
    for attribute, tag in ("failures", "failure"), ("errors", "error"), ("skipped", "skipped"):
        suite.set(attribute, str(len(suite.findall(f"testcase/{tag}"))))
    return bytes(ElementTree.tostring(suite, encoding="utf-8", xml_declaration=True))
