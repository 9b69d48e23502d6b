"""The oracle as pytest items."""

import functools
from collections.abc import Callable, Collection, Mapping
from typing import Any

import pytest

from iterfilter.errors import IterfilterError
from iterfilter_checks.files.cases import CASE_DIRECTORY
from iterfilter_checks.model.claim import Claim
from iterfilter_checks.oracle.campaign import check, validated_known_failures
from iterfilter_checks.oracle.candidates.candidate import Target
from iterfilter_checks.oracle.reporting.render import case_counts, finding_text
from iterfilter_checks.oracle.reporting.report import Report
from iterfilter_checks.oracle.reporting.results import Status
from iterfilter_checks.oracle.trials import catalogue
from iterfilter_checks.text.printable import printable


def conformance_tests(
    candidate: Target,
    claim: Claim | None = None,
    *,
    only: Collection[str] | None = None,
    known_failures: Mapping[str, str] | None = None,
    **options: Any,
) -> Callable[..., None]:
    """A test function with one item for each check id. Assign it to a name that starts with `test_`.

    The options are those of `check`. The oracle runs once in each process, when the first item needs it.
    """
    validated_known_failures(known_failures, only)
    options.setdefault("save_to", CASE_DIRECTORY)

    @functools.cache
    def report() -> Report | IterfilterError:
        try:
            return check(candidate, claim, only=only, known_failures=known_failures, **options)
        except IterfilterError as error:
            return error

    @pytest.mark.parametrize("check_id", [id for id in catalogue.CHECKS if only is None or id in only] or ["none"])
    def test(check_id: str) -> None:
        outcome = report()
        if isinstance(outcome, IterfilterError):
            pytest.fail(str(outcome), pytrace=False)
        holds_emptily = check_id in catalogue.ON_THE_MEAN and outcome.checks[check_id].status is Status.HOLDS
        if outcome.empty and (outcome.exit_status == 2 or holds_emptily):
            pytest.fail(f"inconclusive: {outcome.empty}", pytrace=False)
        unselected = [id for id in catalogue.PREREQUISITES if only is not None and id not in only]
        result = outcome.checks[
            next((id for id in unselected if outcome.checks[id].status is Status.VIOLATED), check_id)
        ]
        if result.status is Status.NOT_RUN:
            pytest.skip(result.reason)
        if result.status is Status.KNOWN:
            pytest.xfail(result.reason)
        if result.status is not Status.HOLDS:
            findings = outcome.findings_on(result.id)
            details = [finding_text(f) if f.id == result.id else f"the same cause as {f.id}" for f in findings]
            message = "\n\n".join([f"{result.id}: {result.reason or case_counts(result)}", *details])
            pytest.fail(printable(message), pytrace=False)

    return test
