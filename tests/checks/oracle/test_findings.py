"""What the oracle finds, and what it then says. The full measure of its power is a benchmark."""

import json
from types import SimpleNamespace

import numpy as np
import pytest

from iterfilter import InvalidParameter, robust_mean
from iterfilter_checks import Claim, check
from iterfilter_checks.assessment.recorded import recorded_filter
from iterfilter_checks.files.cases import Case
from iterfilter_checks.oracle.replay import replay
from iterfilter_checks.oracle.reporting.export import report_json
from iterfilter_checks.oracle.reporting.results import Status
from tests.planted.base import Filter, candidate, variant
from tests.planted.correct import CORRECT
from tests.planted.faults import FAULTS as PLANTED

SMALL = {"max_n": 60, "max_d": 6}


def with_steps(**changes):
    return SimpleNamespace(function=candidate(variant(**changes), "steps"), claim={"kind": "literal"}, depth="steps")


FAULTS = PLANTED | {
    "damped": with_steps(update=lambda run, w, tau: w * (1 - 0.9 * tau / tau.max()), max_steps=30),
    "spares-the-outliers": with_steps(update=lambda run, w, tau: w * (tau > tau.min()), max_steps=1),
    "a-hair-too-heavy": with_steps(first_weights=lambda run: Filter.first_weights(run) * (1 + 1e-9)),
    "zero-directions": with_steps(record=lambda run, v: {"direction": 0 * v, "weights": run.w}),
    "reckless": with_steps(threshold_factor=0.8),
    "loses-a-step": with_steps(weights=lambda run: Filter.first_weights(run)),
}


def on_fault(name, calls=500, **options):
    fault = FAULTS[name]
    return check(fault.function, Claim(**SMALL | fault.claim), calls=calls, **options)


@pytest.mark.parametrize(
    ("name", "id", "hint"),
    [
        ("plain-mean", "theorem", "equals the plain mean"),
        ("plain-mean", "theorem", "the error grows without limit"),
        ("threshold-times-2", "theorem", "if by design, declare threshold_factor=2"),
        ("scores-not-centred", "theorem", "only when shifted"),
        ("strides-ignored", "theorem", "only when X is not C-contiguous"),
        ("absolute-tolerance", "theorem", "absolute tolerance"),
        ("first-row-never-scored", "theorem", "the order of the rows matters"),
        ("f-rounded-down", "eta-rounding", "which int() rounds down"),
        ("overflow-of-variance", "overflow", "only at extreme magnitudes"),
        ("zero-covariance-raises", "returns", "the covariance can be zero"),
        ("mean-rounded-to-float32", "theorem", "lost precision"),
        ("weights-renormalised", "weight-box", "another scale"),
    ],
)
def test_a_finding_hints_at_the_cause_on_a_small_input(name, id, hint):
    report = on_fault(name, calls=700)
    finding = report.findings[0]
    assert finding.id == id
    assert any(hint in text for text in finding.hints), finding.hints
    assert finding.case.instance.n <= {"f-rounded-down": 49, "threshold-times-2": 25}.get(name, 5)
    assert report.calls <= 700


def test_a_trimmed_mean_is_caught_in_high_dimension():
    (finding,) = check(FAULTS["trimmed-mean"].function, fail_fast=True).findings
    assert finding.id == "theorem"
    assert finding.case.instance.d > 10


def test_a_larger_constant_is_not_a_breakdown_and_can_be_declared():
    doubled = FAULTS["threshold-times-2"].function
    report = on_fault("threshold-times-2")
    assert [report.checks[id].status for id in ("theorem", "breakdown")] == [Status.VIOLATED, Status.HOLDS]
    for claim in {"threshold_factor": 2}, {"bound_factor": 1.5}:
        assert check(doubled, Claim(**SMALL, **claim), calls=300).ok


def test_one_cause_is_shown_once_at_the_first_step_that_goes_wrong():
    report = on_fault("second-direction-first")
    finding, *others = report.findings
    assert (finding.id, finding.verdict.step) == ("score-identity", 1)
    assert [other.id for other in others] in ([], ["stopping-rule"])  # where it takes no step, none can be blamed
    assert finding.cases_failed > 20


def test_waiving_overflow_does_not_waive_the_theorem():
    known = {"overflow": "we stop at 1e30"}
    assert on_fault("overflow-of-variance", known_failures=known).ok
    assert not on_fault("plain-mean", known_failures=known | {"eta-rounding": "-", "time-limit": "-"}).ok
    assert not on_fault("plain-mean", known_failures=known | {"theorem": "a larger constant"}).ok


def test_selecting_checks_does_not_hide_a_crash():
    def crashy(X, eta, sigma):
        return robust_mean(X.reshape(len(X)), eta, sigma).mean

    report = check(crashy, Claim(**SMALL), calls=100, only=["theorem"])
    assert [finding.id for finding in report.findings] == ["returns"]
    assert report.exit_status == 1


def test_the_rounding_of_eta_is_blamed_only_when_it_is_the_cause():
    def wrong_at_49(X, eta, sigma):
        return X.mean(axis=0) if eta * len(X) % 1 else robust_mean(X, eta, sigma).mean

    report = check(wrong_at_49, Claim(**SMALL), calls=400, known_failures={"eta-rounding": "-"})
    assert [finding.id for finding in report.findings] == ["theorem"]


def test_a_known_failure_that_does_not_show_is_no_error():
    report = check(robust_mean, Claim(**SMALL), calls=100, known_failures={"overflow": "sometimes"})
    assert report.ok
    assert "not seen to fail" in str(report)


def test_a_run_that_judged_nothing_is_not_green():
    assert check(lambda X: None, calls=40, known_failures={"returns": "-", "overflow": "-"}).exit_status == 2
    assert check(robust_mean, calls=40, only=["safety"]).exit_status == 2
    assert check(robust_mean, calls=40, only=[]).exit_status == 2
    report = check(lambda X, eta, sigma: robust_mean(X, eta, sigma).mean, Claim(kind="filter"), calls=40)
    assert not report.ok
    assert "the claim needs weights" in report.checks["inv"].reason


def test_a_candidate_cannot_show_its_weights_only_when_they_are_right():
    def selective(X, eta, sigma):
        result = robust_mean(X, eta, sigma)
        return result.mean if result.iterations else result

    (finding,) = check(selective, Claim(kind="filter", **SMALL), calls=200).findings
    assert "no weights came back" in finding.verdict.detail


def test_malformed_weights_do_not_hide_a_wrong_mean():
    report = check(lambda X: {"mean": X.mean(axis=0), "weights": []}, Claim(**SMALL), calls=100, only=["theorem"])
    assert report.checks["theorem"].status is report.checks["shape"].status is Status.VIOLATED


def test_a_known_failure_on_most_cases_is_not_green():
    def only_easy(X, eta, sigma):
        result = robust_mean(X, eta, sigma)
        return result.mean * (np.nan if result.iterations else 1)

    known = dict.fromkeys(["finite", "overflow", "eta-rounding"], "-")
    assert check(only_easy, Claim(**SMALL), calls=200, known_failures=known).exit_status == 2


@pytest.mark.parametrize("claim", [Claim(threshold=1.5), Claim(min_eta=0.31, max_eta=0.32, max_n=5)], ids=repr)
def test_a_claim_with_no_instances_is_refused(claim):
    with pytest.raises(InvalidParameter, match="no instance can be judged"):
        check(robust_mean, claim)


def test_a_misspelt_id_is_refused():
    with pytest.raises(InvalidParameter, match="did you mean 'overflow'"):
        check(robust_mean, known_failures={"overflows": "-"})


def test_the_same_seed_gives_the_same_report():
    first, again, other = (report_json(on_fault("cap-3", calls=200, seed=seed)) for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize("own_generator", [False, True])
def test_a_randomised_candidate_gets_fresh_seeds_and_a_failure_rate(own_generator, tmp_path):
    def flaky(X, eta, sigma):
        with open(tmp_path / "calls", "ab") as calls:  # a seed that neither the oracle nor a restart resets
            calls.write(b".")
            unlucky = (np.random.default_rng(calls.tell()) if own_generator else np.random).random() < 0.5
        return X.mean(axis=0) if unlucky else robust_mean(X, eta, sigma).mean

    finding = check(flaky, Claim(**SMALL, max_magnitude=1e9), calls=600, only=["theorem"]).findings[0]
    assert finding.failure_rate is not None
    assert own_generator or 0.1 < finding.failure_rate < 0.9
    assert replay(finding.case, flaky).verdicts.violations


@pytest.mark.parametrize("name", CORRECT)
def test_a_correct_implementation_raises_no_alarm(name):
    report = check(
        CORRECT[name].function, Claim(**{"max_n": 300, "max_d": 40} | CORRECT[name].claim), calls=300, seed=3
    )
    assert report.ok, str(report)


@pytest.mark.parametrize(
    ("name", "id"),
    [
        ("plain-mean", "theorem"),
        ("strides-ignored", "theorem"),
        ("none-when-f-is-zero", "returns"),
        ("mean-keeps-its-axis", "shape"),
        ("nan-on-one-row", "finite"),
        ("sorts-the-input", "input-unchanged"),
        ("weights-renormalised", "weight-box"),
        ("scores-not-squared", "inv"),
        ("update-squared", "mass"),
        ("threshold-times-1.1", "stopping-rule"),
        ("weights-one-step-behind", "weighted-mean"),
        ("steps-share-one-array", "progress"),
        ("damped", "iteration-bound"),
        ("update-halved", "update-rule"),
        ("second-direction-first", "score-identity"),
        ("spares-the-outliers", "safety"),
        ("a-hair-too-heavy", "weight-box"),
        ("zero-directions", "shape"),
        ("reckless", "loop-condition"),
        ("loses-a-step", "final-weights"),
    ],
)
def test_the_pasted_test_and_the_saved_case_fail_until_the_fault_is_fixed(name, id, tmp_path):
    function = FAULTS[name].function
    (finding,) = on_fault(name, calls=900, only=[id], fail_fast=True, save_to=tmp_path).findings

    def paste(tested):
        namespace = {"candidate": tested, function.__name__: tested}
        exec("\n".join(line for line in finding.test.splitlines() if not line.startswith("from tests")), namespace)
        namespace[f"test_{id.replace('-', '_')}"]()

    def fixed(X, eta=None, sigma=None):
        output = recorded_filter(X, finding.case.instance.eta, sigma)
        return output if FAULTS[name].depth != "mean" else output["mean"]

    with pytest.raises(AssertionError):
        paste(function)
    paste(fixed)

    case = Case.load(finding.path)
    assert json.loads(finding.path.read_text()) == case.to_json() == finding.case.to_json()
    assert finding.path.with_suffix(".py").read_text().endswith(finding.test)
    assert replay(case, function).violation(id)
    assert replay(case, recorded_filter).verdicts.ok
