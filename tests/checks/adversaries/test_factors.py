"""The factors meet each other, and the choice of the worst ground truth is the worst."""

import itertools
import math
from collections import Counter
from random import Random

import numpy as np
import pytest
from hypothesis import find, given, settings
from hypothesis import strategies as st

from iterfilter import robust_mean
from iterfilter_checks import Claim, Instance, check, check_run, strategies
from iterfilter_checks.adversaries import constructions, drawing
from iterfilter_checks.adversaries.arrangement import HEADINGS
from iterfilter_checks.adversaries.domain import InputDomain
from iterfilter_checks.adversaries.drawing import Design, draw_recipe
from iterfilter_checks.adversaries.factors import FACTORS
from iterfilter_checks.adversaries.recipe import Aim, Recipe
from iterfilter_checks.adversaries.shapes import LADDERS, SMALL
from iterfilter_checks.adversaries.truth import Truth, worst_truth
from iterfilter_checks.adversaries.values import Origin, Values
from iterfilter_checks.oracle.search.search import Search
from tests.seeded import cases

EVERYTHING = InputDomain(Claim(non_finite=True), passes_eta=True)
FREE = FACTORS.keys() - {"plot"}  # which rules some levels out


def levels_drawn(rungs):
    design = Design(0)
    for rung in rungs:
        for _ in range(rung.cases):
            if draw_recipe(design, rung, EVERYTHING):
                yield sorted(design.picked.items())


def test_every_pair_of_levels_meets_in_a_default_run_before_it_adapts(monkeypatch):
    met, note_cost = set(), Search._note_cost

    def recording(self, rung, levels, trial):
        met.update(itertools.combinations(sorted(levels.items()), 2))
        note_cost(self, rung, levels, trial)

    monkeypatch.setattr(Search, "_note_cost", recording)
    monkeypatch.setattr(Search, "_adapt", lambda self, share: None)
    report = check(lambda X, eta, sigma: robust_mean(X, eta, sigma, non_finite=True).mean, EVERYTHING.claim)
    assert report.ok, report
    levels = sorted((factor, name) for factor in FREE for name in FACTORS[factor])
    two_regimes = {(("eta", "eta * n short of f"), ("values", name)) for name in ("extreme", "non-finite")}
    assert {pair for pair in itertools.combinations(levels, 2) if pair[0][0] != pair[1][0]} - met == two_regimes


@pytest.mark.parametrize("ladder", LADDERS[:3], ids=lambda ladder: ladder[0].family)
def test_each_family_of_shapes_meets_the_levels_that_tell(ladder):
    def share(factor, name):
        return FACTORS[factor][name].costly / sum(level.costly for level in FACTORS[factor].values())

    met = {pair for levels in levels_drawn(ladder) for pair in itertools.combinations(levels, 2)}
    common = sorted((factor, name) for factor in FREE for name in FACTORS[factor] if share(factor, name) > 0.2)
    assert len(common) > 15
    assert {pair for pair in itertools.combinations(common, 2) if pair[0][0] != pair[1][0]} - met == set()


def test_hypothesis_draws_every_level(monkeypatch):
    seen, pick = Counter(), strategies._Draws.pick

    def recording(self, factor, weights):
        name = pick(self, factor, weights)
        seen[factor, name] += 1
        return name

    monkeypatch.setattr(strategies._Draws, "pick", recording)
    domain = InputDomain(EVERYTHING.claim, for_candidate=False, passes_eta=True)

    @cases(1500)
    @given(st.data())
    def draw(data):
        draw_recipe(strategies._Draws(data.draw), SMALL[2], domain)

    draw()
    assert set(drawing._LEVELS) - set(seen) == set()


def test_hypothesis_shrinks_to_a_small_plain_instance():
    def convicts_the_plain_mean(instance):
        return bool(check_run(instance, instance.X.mean(axis=0), only=["theorem"]).violations)

    found = find(strategies.instances(), convicts_the_plain_mean, settings=settings(database=None), random=Random(0))
    assert found.n <= 6
    assert (found.d, found.layout) == (1, "C")
    assert abs(found.X).max() < 100


@pytest.mark.parametrize("originals", ["tail", "gaussian", "hollow", "tail+bulk"])
@pytest.mark.parametrize("escort", ["none", "quiet"])
def test_an_attack_at_the_bound_just_convicts_the_plain_mean(originals, escort):
    recipe = Recipe(300, 4, 20, originals, escort=escort, paired=True, level=1.05, aim=Aim.BOUND, slack=1.000001)
    instance, domain = recipe.build(), InputDomain(Claim(sigma="known"))
    truth = worst_truth(Truth(0, instance), instance.X.mean(axis=0), domain)
    (verdict,) = check_run(truth.instance, instance.X.mean(axis=0), only=["theorem"]).violations
    assert 1.03 < verdict.ratio == pytest.approx(truth.ratio, rel=0.01) and verdict.ratio < 1.12


@pytest.mark.parametrize("rung", [rung for ladder in LADDERS for rung in ladder if rung.steps and rung.entries < 3e5])
def test_a_marathon_takes_its_steps(rung):
    instance = constructions.marathon(rung, InputDomain(), Random(0)).build()
    assert robust_mean(instance.X, instance.eta, instance.sigma).iterations > rung.steps


@pytest.mark.parametrize("origin", Origin)
@pytest.mark.parametrize("heading", HEADINGS)
def test_the_largest_rows_stay_finite_however_they_are_turned_and_shifted(heading, origin):
    for seed in range(20):
        traits = {"attack": "extreme", "values": Values.EXTREME, "heading": heading, "shift": origin, "seed": seed}
        assert np.isfinite(Recipe(3, 3, 1, attack_knob=0.1, **traits).build().X).all()


def test_near_one_half_the_shift_leaves_an_ordinary_mean_its_digits():
    recipe, domain = Recipe(135_343, 2, 67_671, shift=1), InputDomain(Claim(sigma="known"))
    near = recipe.build(domain)
    clean = near.X[~near.is_bad]
    assert domain.admits(near)
    assert abs(clean.mean(axis=0) - clean[0] - (clean - clean[0]).mean(axis=0)).max() < 1e-3 * near.sigma
    assert not domain.admits(near.replace(X=near.X + 1e13, removed=None, sigma=None))


def test_the_removed_originals_go_opposite_the_error():
    instance = Instance([0] * 9 + [3], bad=[9], sigma=1)
    truth = worst_truth(Truth(0, instance), np.array([0.3]), InputDomain(Claim(sigma="known")))
    assert truth.instance.true_mean == pytest.approx([-1 / 3], rel=1e-3)  # −σ√(η/(1 − η))
    assert truth.instance.meets_assumption_2


@pytest.mark.parametrize("spread", ["trace", "spectral"])
@pytest.mark.parametrize("seed", range(12))
def test_kappa_is_judged_on_the_worst_of_all_sets(spread, seed):
    rng = np.random.default_rng(seed)
    n, d = rng.integers(3, 11), rng.choice([1, 2, 3, 30])
    f, X, answer = rng.integers(1, (n + 1) // 2), rng.standard_t(2, (n, d)), rng.standard_normal(d)

    def kappa(rows):
        values = np.linalg.eigvalsh(np.atleast_2d(np.cov(X[rows].T, bias=True)))
        return np.sum((X[rows].mean(axis=0) - answer) ** 2) / (values.sum() if spread == "trace" else values[-1])

    domain = InputDomain(Claim(kappa=1, spread=spread, sigma="unknown"))
    truth = worst_truth(Truth(0, Instance(X, range(f))), answer, domain)
    worst = max(kappa(list(rows)) for rows in itertools.combinations(range(n), n - f))
    assert (truth.ratio, kappa(truth.S)) == pytest.approx((math.sqrt(worst), worst))
