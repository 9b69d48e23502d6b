"""The search adapts to the candidate, climbs as far as it can afford, and never passes on nothing."""

import numpy as np
import pytest

from iterfilter import robust_mean
from iterfilter_checks import Claim, check
from iterfilter_checks.adversaries.domain import InputDomain
from iterfilter_checks.adversaries.recipe import Recipe
from iterfilter_checks.adversaries.shapes import LADDERS
from iterfilter_checks.oracle.search.climb import Climb
from tests.planted.base import Filter, candidate, power_iteration

SMALL = {"max_n": 60, "max_d": 6}
WIDE = LADDERS[2]


def plain(X, eta, sigma):
    return (X / len(X)).sum(axis=0)


def right(X, eta, sigma):
    return robust_mean(X, eta, sigma).mean


@pytest.mark.parametrize(
    ("claim", "advice"),
    [
        (Claim(threshold=2), "raise threshold"),
        (Claim(max_eta=0.01, max_n=50), "raise max_eta or max_n"),
        (Claim(max_n=2), "raise max_eta or max_n"),
        (Claim(bound_factor=1e6, max_magnitude=100, **SMALL), "too loose"),
    ],
    ids=repr,
)
def test_a_run_that_would_pass_the_plain_mean_is_not_green(claim, advice):
    report = check(plain, claim, calls=100)
    assert report.exit_status == 2
    assert advice in report.empty
    assert report.empty in str(report).splitlines()[-1]


def test_eta_zero_may_be_asked_for():
    assert check(plain, Claim(max_eta=0, **SMALL), calls=100).ok


def test_a_candidate_cannot_pass_by_answering_only_the_easy_cases():
    def gives_up(X, eta, sigma):
        result = robust_mean(X, eta, sigma)
        if result.iterations and np.linalg.norm((result.mean - X.mean(axis=0)) / sigma) > 10:
            raise RuntimeError
        return result.mean

    report = check(gives_up, Claim(**SMALL), calls=200, only=["breakdown"], known_failures={"returns": "-"})
    assert report.exit_status == 2
    assert "were not answered" in report.empty


def test_a_fixed_start_of_the_eigensolver_is_learnt_and_attacked():
    class FixedStart(Filter):
        def direction(self):
            start = np.random.default_rng(5).standard_normal(self.d)
            return power_iteration(self.Z, start, 60) if self.n >= 190 and self.d > 1 else super().direction()

    claim = Claim(max_n=200, max_d=3, max_magnitude=1e30)
    report = check(candidate(FixedStart), claim, calls=400, fail_fast=True)
    assert report.findings[0].case.instance.name == "a blind spot"


def test_an_attack_spread_thinly_over_blocks_of_columns_is_found():
    def in_blocks(X, eta, sigma):
        return np.concatenate([right(X[:, j : j + 300], eta, sigma) for j in range(0, X.shape[1], 300)])

    report = check(in_blocks, Claim(max_n=24, max_d=1100), calls=500, fail_fast=True)
    assert "only in high dimension" in " ".join(report.findings[0].hints)
    assert max(d for _, d in report.reached) > 300


def rungs_climbed(claim, seconds):
    climb = Climb(InputDomain(claim), time_limit=2, share=1)
    for rung in climb.rungs(WIDE):
        probe = Recipe(20, rung.d[1], 1)
        wait = climb.wait_for(probe)
        if wait is None or (wait.gamble and seconds(probe.d) > wait.seconds):
            return
        yield rung.d[1], climb.cases(rung, probe, seconds(probe.d)), rung.cases


def test_cubic_work_is_left_out_before_it_takes_long_and_linear_work_is_not():
    def cubic(d):
        return 1e-3 + 3e-10 * d**3

    *_, (d, cases, share) = rungs_climbed(Claim(), cubic)
    assert 1_000 < d < 3_000
    assert cases < share
    assert all(cases == share for _, cases, share in rungs_climbed(Claim(), lambda d: 1e-3 + 2e-6 * d))
    assert max(rungs_climbed(Claim(), lambda d: 1e-3 + 2e-6 * d))[0] > 250_000
    assert max(rungs_climbed(Claim(max_d=20_000), cubic))[0] > 17_000


def test_too_much_memory_is_a_violation_only_at_a_claimed_size():
    def greedy(X, eta, sigma):
        np.empty(2**50 if X.shape[1] > 300 else 1)
        return right(X, eta, sigma)

    report = check(greedy, Claim(max_n=20), calls=400)
    assert report.ok
    assert "too much memory" in str(report)
    (finding,) = check(greedy, Claim(max_n=20, max_d=600), calls=400, fail_fast=True).findings
    assert (finding.id, "out of memory" in finding.verdict.detail) == ("returns", True)
