"""Executable checks of the lecture's claims, adversaries for them, and an oracle for other implementations."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from iterfilter_checks.adversaries import strategies
    from iterfilter_checks.assessment.audit import audit_mean
    from iterfilter_checks.assessment.check_run import check_run
    from iterfilter_checks.checking.comparison import Outcome
    from iterfilter_checks.model.claim import Claim
    from iterfilter_checks.model.instance import Instance
    from iterfilter_checks.oracle.campaign import check
    from iterfilter_checks.oracle.candidates.candidate import Command
    from iterfilter_checks.oracle.measuring.measure import measure
    from iterfilter_checks.oracle.pytest_items import conformance_tests

__all__ = [
    "Claim",
    "Command",
    "Instance",
    "Outcome",
    "audit_mean",
    "check",
    "check_run",
    "conformance_tests",
    "measure",
    "strategies",
]

# Imported on first use, so that a command or a worker does not wait for Hypothesis and pytest.
_HOMES = {
    "Claim": "model.claim",
    "Command": "oracle.candidates.candidate",
    "Instance": "model.instance",
    "Outcome": "checking.comparison",
    "audit_mean": "assessment.audit",
    "check": "oracle.campaign",
    "check_run": "assessment.check_run",
    "conformance_tests": "oracle.pytest_items",
    "measure": "oracle.measuring.measure",
}


def __getattr__(name: str) -> Any:
    if name == "strategies":
        return importlib.import_module(f"{__name__}.adversaries.strategies")
    if name in _HOMES:
        return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
