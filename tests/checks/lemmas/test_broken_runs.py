"""Each check fails on a run that deserves it."""

import numpy as np
import pytest
from gmpy2 import mpq

from iterfilter_checks import Claim, Instance, Outcome, check_run
from iterfilter_checks.checking.quantities import Quantities
from iterfilter_checks.checking.run import Weights
from iterfilter_checks.lemmas import LEMMAS
from iterfilter_checks.numerics import hull
from iterfilter_checks.numerics.exact_cloud import ExactCloud
from iterfilter_checks.numerics.float_cloud import FloatCloud
from tests.checks.lemmas.runs import generic, run_filter, violated

LITERAL = Claim(kind="literal")
GENERIC = generic(removed_known=False).replace(f=3)
RIGHT = run_filter(GENERIC)
NEAR = Instance([-1] * 4 + [1] * 4 + [0, 3], [9])  # a step here is unsafe, and no right filter takes one
# σ is far too small: the removed original was at −100.
UNDERSTATED = Instance([-9, 9] * 4 + [0, 1], [9], removed=[-100], sigma=0.1)


def stepping_to(w):
    return {"steps": [{"direction": [1, 0], "weights": w}]}


BROKEN_RUNS = {
    "weight-box": (GENERIC, run_filter(GENERIC, update=lambda w, share: (1 - share) * w / ((1 - share) @ w))),
    "safety": (GENERIC, stepping_to(np.where(np.arange(60) == 30, 0, 1 / 60))),
    "progress": (GENERIC, run_filter(GENERIC, update=lambda w, share: (1 - share / 2) * w)),
    "obs1.steps": (GENERIC, run_filter(GENERIC, update=lambda w, share: (1 - share / 2) * w)),
    "inv": (NEAR, run_filter(NEAR, threshold=1.5, most_steps=1)),
    "iteration-bound": (GENERIC, run_filter(GENERIC, update=lambda w, share: (1 - share / 2) * w)),
    "mass": (GENERIC, run_filter(GENERIC, threshold=0.5)),
    "score-identity": (GENERIC, run_filter(GENERIC, direction=[1, 0], most_steps=1)),
    "theorem": (GENERIC, GENERIC.true_mean + 1),
    "breakdown": (GENERIC, GENERIC.true_mean + 200),
    "loop-condition": (GENERIC, run_filter(GENERIC, threshold=0.5, most_steps=4)),
    "update-rule": (GENERIC, run_filter(GENERIC, update=lambda w, share: (1 - share ** (1 + 1e-9)) * w)),
    "stopping-rule": (GENERIC, run_filter(GENERIC, most_steps=2)),
    "final-weights": (GENERIC, RIGHT | {"steps": RIGHT["steps"][:-1]}),
    "weighted-mean": (GENERIC, RIGHT | {"mean": RIGHT["mean"] + 1e-10}),
}

# These are true of any weights, so only a false premise can break them.
HEAVY_CLEAN_LOSS = {"weights": np.where(np.arange(60) < 30, 1 / 60, 0)}
FALSE_PREMISES = {
    "safe-output": (GENERIC, RIGHT, "small-variance"),
    "score-dominance": (NEAR, run_filter(NEAR, threshold=1.5, most_steps=1), "large-variance"),
    "main-lemma": (UNDERSTATED, {"steps": []}, "assumption-2"),
    "obs1.clean": (GENERIC, HEAVY_CLEAN_LOSS, "inv"),
    "obs3.removed": (GENERIC, HEAVY_CLEAN_LOSS, "inv"),
    "second-lemma.a": (UNDERSTATED, run_filter(UNDERSTATED, most_steps=1), "assumption-2"),
    "second-lemma.closes": (NEAR, run_filter(NEAR, threshold=1.5, most_steps=1), "lecture-constants"),
    "second-lemma.enough": (NEAR, run_filter(NEAR, threshold=1.5, most_steps=1), "half-of-score"),
    "main-lemma.t1": (UNDERSTATED, {"steps": []}, "assumption-2"),
    "main-lemma.combined": (UNDERSTATED, {"steps": []}, "assumption-2"),
    "main-lemma.k-gamma": (UNDERSTATED, {"steps": []}, "assumption-2"),
    "main-lemma.sharp": (UNDERSTATED, {"steps": []}, "assumption-2"),
    "main-lemma.radius": (UNDERSTATED, {"steps": []}, "assumption-2"),
    "main-lemma.near-mu-g": (UNDERSTATED, {"steps": []}, "assumption-2"),
    "main-lemma.cauchy": (UNDERSTATED, {"steps": []}, "assumption-2"),
    "main-lemma.weighted": (UNDERSTATED, {"steps": []}, "assumption-2"),
    "inv.masses": (GENERIC, HEAVY_CLEAN_LOSS, "inv"),
    "second-lemma.scatter": (UNDERSTATED, run_filter(UNDERSTATED, most_steps=1), "assumption-2"),
    "second-lemma.half": (NEAR, run_filter(NEAR, threshold=1.5, most_steps=1), "large-variance"),
    "worst-error": (GENERIC, RIGHT, "stopped"),
    "worst-error.cauchy": (GENERIC, RIGHT, "stopped"),
    "worst-error.masses": (Instance([0, 0, 9], [2]), {"weights": [1 / 3, 0, 0]}, "quarter"),
    "kappa": (GENERIC, RIGHT, "stopped-for-s"),
    "kappa.masses": (GENERIC, HEAVY_CLEAN_LOSS, "inv"),
    "kappa.radius": (Instance(np.arange(60), [0]), {"weights": (np.arange(60) < 9) / 60}, "inv"),
}


def off_centre(monkeypatch):
    for cloud in FloatCloud, ExactCloud:
        monkeypatch.setattr(cloud, "project", lambda self, v, right=cloud.project: right(self, v) + 1000)


def wrong(owner, name, change):
    right = getattr(owner, name).func
    return lambda monkeypatch: monkeypatch.setattr(owner, name, property(lambda self: change(right(self))))


def one_subset_short(monkeypatch):
    def decompose(kept, right=hull.decompose):
        coefficients, subsets = right(kept)
        return coefficients, subsets & (np.arange(60) != 7)

    monkeypatch.setattr(hull, "decompose", decompose)


# These have no premise to falsify: they break when the quantity that they speak of is computed wrongly.
WRONG_QUANTITIES = {
    "convex-hull": one_subset_short,
    "first-lemma.removed": wrong(Quantities, "_shares_removed", lambda removed: removed * mpq(1, 2)),
    "first-lemma.zeroed": wrong(Quantities, "tau_max", lambda tau_max: 2 * tau_max),
    "obs1.bad": wrong(Weights, "zeroed", lambda counts: (0, sum(counts) + 2)),
    "second-lemma.originals": wrong(Quantities, "originals_score", lambda score: score / 2),
    "second-lemma.split": wrong(Quantities, "originals_score", lambda score: 3 * score),
    "second-lemma.b": wrong(Quantities, "B", lambda B: 2 * B),
    "main-lemma.expand": off_centre,
    "main-lemma.centred": off_centre,
    "main-lemma.split": wrong(Quantities, "T1", lambda T1: -T1),
    "main-lemma.near-mu-w": wrong(Quantities, "lam", lambda lam: lam / 100),
    "main-lemma.triangle": wrong(Quantities, "m_c_to_mu_w_squared", lambda squared: squared / 2),
    "main-lemma.masses": wrong(Weights, "W_b", lambda W_b: 2 * W_b),
    "second-lemma.parts": wrong(Quantities, "clean_scatter", lambda scatter: scatter / 2),
    "second-lemma.gap": wrong(Quantities, "rho", lambda rho: rho / 100),
    "kappa.near-x-s": wrong(Quantities, "lam_S", lambda lam: lam / 10**4),
    "kappa.triangle": wrong(Quantities, "m_c_to_mu_w_squared", lambda squared: squared / 2),
    "main-lemma.t2": wrong(Quantities, "lam", lambda lam: lam / 100),
}


def test_every_check_is_shown_failing():
    assert {*BROKEN_RUNS, *FALSE_PREMISES, *WRONG_QUANTITIES} == set(LEMMAS)


def test_the_right_run_passes_every_check():
    verdicts = check_run(GENERIC, RIGHT, LITERAL)
    assert verdicts.ok
    assert {verdict.id for verdict in verdicts if verdict.outcome.passed} == set(LEMMAS)


@pytest.mark.parametrize("id", BROKEN_RUNS)
def test_a_broken_run_violates(id):
    verdicts = check_run(*BROKEN_RUNS[id], LITERAL)
    assert id in violated(verdicts)
    assert not verdicts.ok
    assert all(verdict.exact for verdict in verdicts.violations)
    assert not any(LEMMAS[other].pure for other in violated(verdicts))


@pytest.mark.parametrize("id", FALSE_PREMISES)
def test_a_false_premise_violates_only_when_ignored(id):
    instance, output, premise = FALSE_PREMISES[id]
    assert violated(check_run(instance, output, only=[id], ignoring=[premise])) == {id}
    honest = check_run(instance, output, only=[id])
    assert not honest.violations
    assert Outcome.PREMISE_NOT_MET in {verdict.outcome for verdict in honest}


@pytest.mark.parametrize("id", WRONG_QUANTITIES)
def test_a_wrong_quantity_violates(id, monkeypatch):
    WRONG_QUANTITIES[id](monkeypatch)
    assert violated(check_run(GENERIC, RIGHT, only=[id])) == {id}
