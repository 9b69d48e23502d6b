"""The search follows what the candidate's code and answers give away."""

import sys
from collections import Counter

import numpy as np
import pytest

from iterfilter import robust_mean
from iterfilter_checks import Claim, check, check_run
from iterfilter_checks.adversaries.domain import InputDomain
from iterfilter_checks.adversaries.recipe import Aim, Recipe
from iterfilter_checks.oracle.candidates.tracing import tracing
from iterfilter_checks.oracle.search.builder import Builder
from iterfilter_checks.oracle.search.relatives import SEQUENCES, cases_of
from iterfilter_checks.oracle.search.search import Search

DOMAIN = InputDomain(Claim(sigma="known"))
BLOCK = 4_096


def right(X, eta, sigma):
    return robust_mean(X, eta, sigma).mean


def trace_of(function, *arguments):
    with tracing(True) as trace:
        function(*arguments)
    return trace


def gated(n):
    return [start for start in range(0, n, BLOCK) if n > 10 and n % 2]


@pytest.mark.skipif(sys.gettrace() is not None, reason="a debugger or a coverage tool is tracing")
def test_a_trace_tells_the_parts_of_a_condition_and_a_second_pass_apart():
    trace_of(gated, 1)  # Python 3.12.1 reports no instructions the first time
    paths = [frozenset(trace_of(gated, n).branches) for n in (4, 12, 13, BLOCK + 1, 15)]
    assert len(set(paths)) == 4
    assert paths[2] == paths[4]
    assert list(trace_of(gated, 4).sizes) == [BLOCK]
    assert not trace_of(np.median, [1, 2]).branches
    assert sys.gettrace() is None


def test_another_tracer_is_left_alone():
    def debugger(*_):
        return None

    before = sys.gettrace()
    sys.settrace(debugger)
    try:
        assert not trace_of(gated, 13).branches
        assert sys.gettrace() is debugger
    finally:
        sys.settrace(before)


def shapes_asked(function, claim, monkeypatch):
    shapes, ask = Counter(), Search.ask

    def recording(self, instance, *wait):
        shapes[instance.X.shape] += 1
        return ask(self, instance, *wait)

    with monkeypatch.context() as patch:
        patch.setattr(Search, "ask", recording)
        assert check(function, claim, calls=600).ok
    return shapes


def test_calls_gather_behind_a_branch_that_few_cases_take(monkeypatch):
    def with_a_branch(X, eta, sigma):
        return right(X.copy() if len(X) > 200 else X, eta, sigma)

    claim = Claim(max_n=300, max_d=3)
    plain, branching = (shapes_asked(function, claim, monkeypatch) for function in (right, with_a_branch))
    assert sum(k for (n, _), k in branching.items() if n > 200) > 2 * sum(k for (n, _), k in plain.items() if n > 200)


def test_calls_gather_past_a_size_that_the_code_names(monkeypatch):
    def with_a_slice(X, eta, sigma):
        return right(np.concatenate([X[:700], X[700:]]), eta, sigma)

    claim = Claim(max_n=2_500, max_d=2)
    plain, slicing = (shapes_asked(function, claim, monkeypatch) for function in (right, with_a_slice))
    assert sum(k for (n, _), k in slicing.items() if n > 1_400) > 2 * sum(k for (n, _), k in plain.items() if n > 1_400)


def test_columns_that_a_sketch_mixes_up_are_learnt_and_attacked():
    def sketched(X, eta, sigma):
        if X.shape[1] < 2_000:
            return right(X, eta, sigma)
        rng, Y = np.random.default_rng(3), X - X[np.argsort(abs(X).max(axis=1))[len(X) // 2]]
        slots, signs = rng.integers(400, size=X.shape[1]), rng.choice([-1, 1], X.shape[1])
        sketch = np.array([np.bincount(slots, signs * row, 400) for row in Y])
        return np.average(X, axis=0, weights=robust_mean(sketch, eta, sigma).weights)

    claim = Claim(min_n=12, max_n=12, min_d=1_000, max_d=2_500, min_eta=0.08, max_eta=0.09, max_magnitude=1e6)
    report = check(sketched, claim, calls=1_000, fail_fast=True)
    assert report.findings[0].case.instance.name == "two confused columns"


def sample(X):
    return X.shape, X[::10].tobytes()


@pytest.mark.parametrize(
    ("sequence", "key", "kept"),
    [
        ("sigma_falls", lambda X, sigma: X.tobytes(), "mean"),
        ("rows_reverse", lambda X, sigma: np.sort(X, axis=0).tobytes(), "weights"),
        ("attack_begins", lambda X, sigma: (X.shape, sigma), "weights"),
        ("one_cell_changes", lambda X, sigma: (sample(X), sigma), "weights"),
        ("the_mean_moves", lambda X, sigma: (sample(X), sigma), "mean"),
        ("signs_flip", lambda X, sigma: (abs(X).tobytes(), sigma), "weights"),
        ("roles_change", lambda X, sigma: X.shape, "weights"),
    ],
)
def test_a_sequence_convicts_a_cache_with_too_short_a_key(sequence, key, kept):
    recipe = Recipe(200, 2, 3, "rare-tail", level=3, aim=Aim.BOUND, shift=0.3, sequence=sequence)
    first, second = cases_of(recipe, recipe.build(DOMAIN), DOMAIN)
    assert DOMAIN.admits(first) and DOMAIN.admits(second)
    assert key(first.X, first.sigma) == key(second.X, second.sigma)
    stale = robust_mean(first.X, first.eta, first.sigma)
    mean = stale.mean if kept == "mean" else np.average(second.X, axis=0, weights=stale.weights)
    assert check_run(second, mean, only=["theorem"]).violations


@pytest.mark.parametrize("sequence", SEQUENCES)
@pytest.mark.parametrize("shape", [(1, 1, 0), (3, 1, 1), (9, 40, 4), (60, 2, 0)])
def test_every_sequence_gives_valid_cases_at_any_shape(sequence, shape):
    recipe = Recipe(*shape, sequence=sequence)
    cases = cases_of(recipe, recipe.build(DOMAIN), DOMAIN)
    assert cases
    assert all(case.meets_assumption_2 for case in cases)


def test_building_ahead_changes_no_case_whatever_is_passed_over_or_put_in():
    recipes, builder = [Recipe(30, 2, 3, seed=seed) for seed in range(8)], Builder(DOMAIN)
    builder.expect(recipes[:7])
    for k in (1, 2, 7, 5, 0, 5, 6):
        assert np.array_equal(builder.build(recipes[k]).X, recipes[k].build(DOMAIN).X)
