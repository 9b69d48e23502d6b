"""A finding is true, stands in a fresh process, and is enough to repair the code."""

import json

import numpy as np
import pytest

from iterfilter import InvalidParameter, robust_mean
from iterfilter_checks import Claim, check
from iterfilter_checks.files.cases import Case
from iterfilter_checks.oracle.replay import replay
from iterfilter_checks.oracle.reporting.export import report_json
from iterfilter_checks.oracle.reporting.render import finding_text
from iterfilter_checks.oracle.reporting.results import Status
from tests.planted.base import Filter, candidate, variant
from tests.planted.faults import FAULTS

SMALL = {"max_n": 60, "max_d": 6}
ORDINARY = SMALL | {"max_magnitude": 1e30}


def right(X, eta, sigma):
    return robust_mean(X, eta, sigma).mean


def hints_of(report):
    return [" ".join(finding.hints) for finding in report.findings]


def pasted(finding, function):
    namespace = {"candidate": function}
    exec(finding.test, namespace)
    return next(test for name, test in namespace.items() if name.startswith("test_"))


def test_separate_causes_get_separate_findings():
    def four_bugs(X, eta, sigma):
        if X.shape[1] == 2:
            raise ValueError("two columns")
        if X.shape[1] == 3:
            raise ValueError("three columns")
        as_laid_out = X.ravel(order="K").reshape(X.shape)
        return Filter(as_laid_out, eta, max(sigma, 1e-4)).run()

    report = check(four_bugs, Claim(**ORDINARY), calls=1200)
    details = [finding.verdict.detail for finding in report.findings if finding.id == "returns"]
    assert sorted("two" in detail for detail in details) == [False, True]
    assert sum("C-contiguous" in hints for hints in hints_of(report)) == 1
    assert sum("absolute tolerance" in hints for hints in hints_of(report)) == 1


def test_a_fault_that_needs_earlier_calls_saves_them_and_replays(tmp_path):
    def remembering():
        answers = {}

        def cached(X, eta, sigma):
            if X.shape not in answers:
                answers[X.shape] = right(X, eta, sigma)
            return answers[X.shape]

        return cached

    finding = check(remembering(), Claim(**ORDINARY), calls=300, fail_fast=True, save_to=tmp_path).findings[0]
    case = Case.load(finding.path)
    assert "state that is kept" in finding.hints[0]
    assert len(case.earlier) == 1
    assert replay(case, remembering()).verdicts.violations
    assert replay(case, right).verdicts.ok
    with pytest.raises(AssertionError):
        pasted(finding, remembering())()
    pasted(finding, right)()


@pytest.mark.parametrize("seed", range(3))
def test_chance_is_not_taken_for_a_cause(seed):
    def flaky(X, eta, sigma):
        return X.mean(axis=0) if np.random.random() < 0.3 else right(X, eta, sigma)

    def chaotic(X, eta, sigma):  # as by a hash of the data
        return (
            X.mean(axis=0)
            if np.random.default_rng(X.copy().view(np.uint64).ravel()[:9]).random() < 0.2
            else right(X, eta, sigma)
        )

    for function in flaky, chaotic:
        report = check(function, Claim(**ORDINARY), calls=400, seed=seed)
        assert not any(words in "".join(hints_of(report)) for words in ("order", "scaled", "shifted", "only"))
        assert all(finding.failure_rate != 0 for finding in report.findings)


def test_a_dimension_is_not_blamed_where_no_lower_one_was_tried():
    report = check(lambda X, eta, sigma: X.mean(axis=0), Claim(min_d=20, max_d=30, max_n=40), calls=150)
    assert "dimension" not in "".join(hints_of(report))


@pytest.mark.parametrize(
    ("changes", "declaration"),
    [({"threshold_factor": 3}, "threshold_factor=3"), ({"limit": lambda run: 3 * run.sigma}, "threshold=9")],
)
def test_a_hint_gives_the_threshold_to_declare(changes, declaration):
    report = check(candidate(variant(**changes)), Claim(max_eta=0.38, **SMALL), calls=700, fail_fast=True)
    assert hints_of(report)[0].endswith(f"declare {declaration}")


def test_the_removed_original_is_shown():
    finding = check(FAULTS["threshold-times-2"].function, Claim(**SMALL), calls=400, fail_fast=True).findings[0]
    assert finding.case.instance.removed is not None
    assert "replaced originals at [" in finding_text(finding)


@pytest.mark.parametrize("seed", range(6))
def test_a_plain_fault_is_never_called_overflow(seed):
    def plain_far_out(X, eta, sigma):
        return (X / len(X)).sum(axis=0) if abs(X).max() > 1e4 * sigma else right(X, eta, sigma)

    report = check(plain_far_out, Claim(**SMALL), calls=100, seed=seed, fail_fast=True, only=["overflow", "theorem"])
    assert [finding.id for finding in report.findings] == ["theorem"]


def test_a_large_test_reads_the_saved_case(tmp_path):
    def lazy(X, eta, sigma):
        return X.mean(axis=0) if len(X) > 4_000 else right(X, eta, sigma)

    (finding,) = check(lazy, Claim(max_n=5_000, max_d=1), calls=300, fail_fast=True, save_to=tmp_path).findings
    assert len(finding.test) < 1_000
    with pytest.raises(AssertionError):
        pasted(finding, lazy)()
    pasted(finding, right)()


def test_a_known_failure_can_be_narrowed_to_an_exception():
    def raises(X, eta, sigma):
        if len(X) in (7, 8):
            raise KeyError if len(X) == 7 else np.linalg.LinAlgError
        return right(X, eta, sigma)

    known = {"returns:LinAlgError": "singular"}
    (finding,) = check(raises, Claim(**ORDINARY), calls=300, known_failures=known).findings
    assert "KeyError" in finding.verdict.detail
    report = check(raises, Claim(**ORDINARY), calls=300, known_failures=known | {"returns:LookupError": "a base class"})
    assert (report.ok, report.checks["returns"].status) == (True, Status.KNOWN)
    with pytest.raises(InvalidParameter, match="can be narrowed"):
        check(raises, known_failures={"theorem:KeyError": "-"})


def test_a_saved_case_keeps_the_answer(tmp_path):
    finding = check(
        FAULTS["update-halved"].function, Claim(kind="literal"), fail_fast=True, calls=99, save_to=tmp_path
    ).findings[0]
    failure = Case.load(finding.path).failure
    assert (failure.broken, failure.step, failure.answer.mean.tolist()) == ("update-rule", 1, finding.returned)
    assert json.loads(finding.path.read_text(encoding="utf-8"))["failure"]["answer"]["steps"]


def test_an_exception_is_not_charged_to_the_rounding_of_eta_and_its_place_is_in_the_json():
    def raises(X, eta, sigma):
        if X.shape[1] == 1:
            raise KeyError
        return right(X, eta, sigma)

    report = check(raises, Claim(**ORDINARY), calls=300)
    (finding,) = json.loads(json.dumps(report_json(report)))["findings"]
    assert (finding["id"], finding["also"], finding["place"][-1]["source"]) == ("returns", [], "raise KeyError")
    assert check(raises, Claim(**ORDINARY), calls=300, known_failures={"returns:KeyError": "-"}).ok


@pytest.mark.parametrize("claimed", [0, 0.02])
def test_the_pasted_test_of_a_random_fault_fails_until_it_is_fixed(claimed):
    def flaky(X, eta, sigma):
        return X.mean(axis=0) if np.random.random() < 0.25 else right(X, eta, sigma)

    finding = check(flaky, Claim(failure_probability=claimed, **ORDINARY), calls=400, fail_fast=True).findings[0]
    with pytest.raises(AssertionError):
        pasted(finding, flaky)()
    pasted(finding, right)()


def test_nan_is_not_blamed_for_a_fault_that_far_rows_show_too():
    claim = Claim(non_finite=True, **ORDINARY)
    report = check(lambda X: X.mean(axis=0), claim, calls=150, only=["non-finite"])
    assert report.findings
    assert "finite values in their place" not in "".join(hints_of(report))
