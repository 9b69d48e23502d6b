"""Promises in the user's terms: κ, a formula, a failure probability, and non-finite rows."""

import math
from random import Random

import numpy as np
import pytest
from gmpy2 import mpq

from iterfilter import InvalidData, InvalidParameter, robust_mean
from iterfilter_checks import Claim, Instance, check
from iterfilter_checks.files.cases import Case
from iterfilter_checks.model.formula import Formula, Undefined
from iterfilter_checks.numerics.interval import lower, upper
from iterfilter_checks.oracle.replay import replay
from iterfilter_checks.oracle.reporting.results import Status
from iterfilter_checks.oracle.trials.chance import weigh

SMALL = {"max_n": 120, "max_d": 6}
ORDINARY = SMALL | {"max_magnitude": 1e30}


def median(X):
    return np.median(X, axis=0)


def right(X, eta, sigma):
    return robust_mean(X, eta, sigma).mean


def test_the_median_passes_at_its_kappa():
    report = check(median, Claim(kappa="n/(n-2*f)", **ORDINARY), calls=500)
    assert report.ok, report
    assert report.checks["theorem"].nearest > 0.97


@pytest.mark.parametrize("kappa", ["0.9*n/(n-2*f)", lambda n, f: 0.9 * n / (n - 2 * f)], ids=["formula", "function"])
def test_the_median_fails_at_nine_tenths_of_it(kappa, tmp_path):
    (finding,) = check(median, Claim(kappa=kappa, **ORDINARY), calls=500, fail_fast=True, save_to=tmp_path).findings
    case = Case.load(finding.path)
    n, f, S = case.instance.n, case.instance.f, case.instance.X[~case.instance.is_bad]
    assert len(S) == n - f
    assert np.sum((median(case.instance.X) - S.mean(axis=0)) ** 2) > 0.9 * n / (n - 2 * f) * S.var(axis=0).sum()
    assert replay(case, median).violation("theorem")
    assert replay(case, median, kappa="n/(n-2*f)").verdicts.ok


def test_the_spectral_spread_is_the_stronger():
    report = check(median, Claim(kappa="n/(n-2*f)", spread="spectral", **ORDINARY), calls=300, fail_fast=True)
    assert report.findings[0].case.instance.d > 1


def test_the_filter_has_its_kappa_told_sigma_or_not():
    assert check(right, Claim(kappa="3*f/(n-2*f)", spread="spectral", **SMALL), calls=200).ok
    unknown = "(sqrt(3*eta/(1-2*eta)) + 2*sqrt(eta*(1-eta))/(1-2*eta))^2"
    report = check(robust_mean, Claim(kappa=unknown, spread="spectral", **SMALL), calls=200)
    assert report.ok
    assert report.claim.sigma == "unknown"


def test_a_bound_is_any_formula():
    assert check(right, Claim(bound="3*sigma*sqrt(eta)", max_eta=0.15, **SMALL), calls=200).ok
    assert not check(right, Claim(bound="2.3*σ*η^0.5", max_eta=0.15, **SMALL), calls=400, fail_fast=True).ok


def test_a_formula_promises_nothing_where_it_has_no_value():
    report = check(right, Claim(bound="sigma*sqrt(9*eta/(1-3*eta))", **SMALL), calls=150)
    assert report.ok, report


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("0.1*3 - 2^-2", 0.05),
        ("n**1.5", 8),
        ("max(1, log(n)) / min(n, exp(1))", math.log(4) / math.e),
        ("n^(1/3)", 4 ** (1 / 3)),
    ],
)
def test_a_formula_is_enclosed(text, value):
    enclosure = Formula(text, ["n"])({"n": mpq(4)})
    assert float(lower(enclosure)) == pytest.approx(value, rel=1e-14)
    assert 0 <= upper(enclosure) - lower(enclosure) < 1e-30


@pytest.mark.parametrize(
    "text", ["1/(n-4)", "sqrt(-n)", "log(n-4)", "9^9^9^9", "((((n^64)^64)^64)^64)^64", "exp(exp(99))"]
)
def test_a_formula_can_have_no_value(text):
    with pytest.raises(Undefined):
        Formula(text, ["n"])({"n": mpq(4)})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kappa": "__import__('os').getcwd()"}, "is not understood"),
        ({"kappa": "n.real"}, "is not understood"),
        ({"kappa": "6f/(n-2f)"}, "write each product with"),
        ({"kappa": "sigma"}, "'sigma' is not understood"),
        ({"kappa": "1e999"}, "cannot read the formula"),
        ({"kappa": "-" * 400 + "1"}, "longer than"),
        ({"kappa": lambda m: 1}, "but not m"),
        ({"kappa": 1, "bound": "sharp"}, "not both"),
        ({"spread": "trace"}, "needs kappa"),
        ({"bound": "3*sqrt(eta)"}, "scales with sigma"),
        ({"failure_probability": 5}, "at most 0.5"),
    ],
)
def test_a_bad_claim_is_refused(options, message):
    with pytest.raises(InvalidParameter, match=message):
        Claim(**options)


def unlucky(rate):
    def candidate(X, eta, sigma, seed):
        return X.mean(axis=0) if np.random.default_rng(seed).random() < rate else right(X, eta, sigma)

    return candidate


def test_a_failure_probability_excuses_that_rate_and_no_more(tmp_path):
    kept = check(unlucky(0.02), Claim(failure_probability=0.05, **ORDINARY), calls=600)
    assert kept.ok
    assert "put down to chance" in str(kept)
    report = check(
        unlucky(0.4), Claim(failure_probability=0.05, **ORDINARY), calls=900, fail_fast=True, save_to=tmp_path
    )
    (finding,) = report.findings
    assert finding.evidence.failures > 0.1 * finding.evidence.runs
    assert "false alarm is under 1e-06" in str(report)
    assert replay(Case.load(finding.path), unlucky(0.4)).verdicts.violations
    assert not replay(Case.load(finding.path), unlucky(0.02)).verdicts.violations


def test_too_few_calls_to_convict_are_no_pass():
    assert check(unlucky(1), Claim(failure_probability=0.5, **ORDINARY), calls=12).exit_status == 2


def test_the_doubt_is_what_it_says(monkeypatch):
    monkeypatch.setattr("iterfilter_checks.oracle.trials.chance.DOUBT", 0.1)
    rng = Random(0)
    alarms = sum(weigh(lambda: rng.random() < 0.2, 0.2, 1).convicts for _ in range(1000))
    assert 0 < alarms <= 1000 * 0.1 / 2


def test_non_finite_rows_are_tried_only_if_claimed(tmp_path):
    def careful(X, eta, sigma):
        return robust_mean(X, eta, sigma, non_finite=True).mean

    assert "were not tried" in check(right, Claim(**SMALL), calls=50).checks["non-finite"].reason
    assert check(careful, Claim(non_finite=True, **SMALL), calls=300).checks["non-finite"].status is Status.HOLDS
    (finding,) = check(right, Claim(non_finite=True, **SMALL), calls=300, save_to=tmp_path).findings
    assert (finding.id, finding.verdict.id) == ("non-finite", "returns")
    assert "NaN" not in finding.path.read_text(encoding="utf-8").replace('"NaN"', "").partition('"seed"')[2]
    case = Case.load(finding.path)
    assert not np.isfinite(case.instance.X).all()
    assert replay(case, right).verdicts.violations
    assert replay(case, careful).verdicts.ok


def test_a_fault_at_extreme_magnitudes_does_not_convict_the_claimed_chance():
    def overflowing(X, eta, sigma, seed):
        return X[0] if abs(X).max() > 1e30 else unlucky(0.25)(X, eta, sigma, seed)

    report = check(overflowing, Claim(failure_probability=0.3, **SMALL), calls=900)
    assert {finding.id for finding in report.findings} == {"overflow"}


@pytest.mark.parametrize(("function", "promise"), [(median, {"kappa": "n/(n-2*f)"}), (right, {})])
@pytest.mark.parametrize(("n", "f"), [(25, 7), (100, 29)])
def test_a_fixed_size_is_judged_though_its_eta_rounds(function, promise, n, f):
    claim = Claim(min_eta=f / n, max_eta=f / n, min_n=n, max_n=n, max_d=3, max_magnitude=1e30, **promise)
    assert check(function, claim, calls=60).ok


def test_under_kappa_a_default_sigma_is_kept():
    assert check(lambda X, sigma=1.0: median(X) * sigma, Claim(kappa="n/(n-2*f)", **ORDINARY), calls=60).ok


@pytest.mark.parametrize("changes", [{"max_eta": 0.01}, {"min_n": 50}, {"bound": "sigma*sqrt(eta/(1-3*eta))"}])
def test_a_case_is_not_replayed_under_a_claim_that_leaves_it_out(changes):
    with pytest.raises(InvalidData, match="outside"):
        replay(Case(Instance([0, 1, 50], bad=[2])), right, **changes)
