"""The named examples, run again in fractions by a loop that shares no code with the product."""

from fractions import Fraction as F

import numpy as np
import pytest

from iterfilter import bounds
from iterfilter_checks import check_run
from iterfilter_checks.lemmas import LEMMAS
from iterfilter_checks.study.examples import DEFAULT, EXAMPLES
from iterfilter_checks.study.walkthrough import Standing, Walkthrough


def fraction(x):
    return F(int(x.numerator), int(x.denominator))


class OnALine:
    """An example with d = 1, so that v = 1 and everything is rational."""

    def __init__(self, name, *, centred=True, support_only=True):
        example = EXAMPLES[name]
        instance = example.instance
        self.x, self.n, self.bad = [F(x) for x in instance.X[:, 0]], instance.n, set(instance.bad.tolist())
        self.clean = set(range(self.n)) - self.bad
        kept = [self.x[i] for i in self.clean]
        given = instance.removed
        originals = kept + ([sum(kept) / len(kept)] * len(self.bad) if given is None else [F(x) for x in given[:, 0]])
        self.mu_g = sum(originals) / self.n
        self.spread = sum((x - self.mu_g) ** 2 for x in originals) / self.n
        self.eta = fraction(example.eta)
        self.variance = fraction(instance.variance)
        self.threshold = F(example.claim.threshold or bounds.critical_threshold(self.eta))
        self.weights = [[F(share) / self.n for share in example.start or [1] * self.n]]
        while self.lam(w := self.weights[-1]) > self.threshold * self.variance:
            tau = [(x - self.mean(w) * centred) ** 2 for x in self.x]
            top = max(t for t, weight in zip(tau, w, strict=True) if weight or not support_only)
            self.weights.append([(1 - t / top) * weight for t, weight in zip(tau, w, strict=True)])
        self.first, self.last, self.steps = self.weights[0], self.weights[-1], len(self.weights) - 1
        self.error = abs(self.mean(self.last) - self.mu_g)
        premises = {
            "assumption-2": self.spread <= self.variance,
            "inv": self.lost(self.first, self.clean) <= self.lost(self.first, self.bad),
            "threshold": self.threshold >= bounds.critical_threshold(self.eta),
            "clean-majority": 2 * self.eta < 1,
            "count": len(self.bad) <= self.eta * self.n,
            "support": support_only,
            "centring": centred,
        }
        self.unmet = [premise for premise, holds in premises.items() if not holds]

    def mean(self, w):
        return sum(weight * x for weight, x in zip(w, self.x, strict=True)) / sum(w)

    def score(self, w, rows):
        return sum(w[i] * (self.x[i] - self.mean(w)) ** 2 for i in rows)

    def lam(self, w):
        return self.score(w, range(self.n)) / sum(w)

    def lost(self, w, rows):
        return sum(F(1, self.n) - w[i] for i in rows)


def rerun(name):
    return OnALine(name, centred=name != "without-centring", support_only=name != "without-support")


ON_A_LINE = [name for name, example in EXAMPLES.items() if example.instance.d == 1]
PREMISES = ["assumption-2", "inv", "threshold", "clean-majority", "support", "centring"]


@pytest.mark.parametrize("name", ON_A_LINE)
def test_the_run_shown_is_the_exact_run(name):
    shown = [iterate.weights for iterate in Walkthrough(EXAMPLES[name]).iterates]
    np.testing.assert_allclose(shown, np.array(rerun(name).weights, dtype=float), rtol=1e-12)


@pytest.mark.parametrize("name", ON_A_LINE)
def test_only_the_premise_in_the_name_is_dropped(name):
    assert rerun(name).unmet == ([name.removeprefix("without-")] if name.startswith("without-") else [])


@pytest.mark.parametrize("premise", PREMISES)
def test_the_lesson_fails_and_is_confirmed_in_rationals(premise):
    walk = Walkthrough(EXAMPLES[f"without-{premise}"])
    assert walk.failures[walk.experiment.lesson].verdict.exact
    assert walk.exit_status == 1


@pytest.mark.parametrize(
    ("premise", "error"), [("assumption-2", F(9, 2)), ("inv", 9), ("clean-majority", 9), ("centring", 9)]
)
def test_the_theorem_breaks(premise, error):
    run = rerun(f"without-{premise}")
    assert run.error == error
    assert run.error**2 > bounds.error_bound_squared(run.eta) * run.variance


@pytest.mark.parametrize(
    ("premise", "scores"),
    [("assumption-2", (15, 3)), ("inv", (6, 3)), ("clean-majority", (12, 6)), ("threshold", (F(26, 3), F(16, 3)))],
)
def test_the_clean_score_is_the_larger(premise, scores):
    run = rerun(f"without-{premise}")
    assert (run.score(run.first, run.clean), run.score(run.first, run.bad)) == scores
    assert run.lost(run.last, run.clean) > run.lost(run.last, run.bad)


def test_without_the_support_the_run_is_too_long_and_the_lectures_is_not():
    run = rerun("without-support")
    assert run.steps > bounds.most_steps(run.eta, run.n)
    assert all(w[3] > 0 for w in run.weights)
    assert OnALine("without-support").steps == 2


def test_with_centring_the_same_points_are_filtered_correctly():
    assert OnALine("without-centring").error == 0


def test_errata():
    run = rerun("erratum-strict-inv")
    assert run.lost(run.first, run.clean) == run.lost(run.first, run.bad) == 0

    run = rerun("erratum-score-sum")
    w = run.weights[1]
    assert (run.steps, sum(w), run.lam(w), run.score(w, range(5))) == (2, F(33, 49), F(5400, 121), F(16200, 539))

    run = rerun("erratum-k-eta")
    assert bounds.least_mass(run.eta) <= sum(run.last) == F(1, 2) < 1 - run.eta

    run = rerun("erratum-convex-hull")
    least_large_subset = min(size for size in range(run.n + 1) if size >= (1 - run.eta) * run.n)
    assert 1 - run.eta <= sum(run.last) == F(2, 3) < F(least_large_subset, run.n)


@pytest.mark.parametrize("name", [name for name in EXAMPLES if name.startswith("erratum-")])
def test_only_the_literal_reading_fails(name):
    walk = Walkthrough(EXAMPLES[name])
    assert list(walk.failures) == [walk.experiment.misreading.id]
    assert walk.experiment.misreading.id.removeprefix("notes.") in LEMMAS


def test_the_strongest_attack_attains_the_main_lemma_at_the_threshold():
    run = rerun("strongest-attack")
    assert run.steps == 0
    assert run.spread == run.variance
    assert run.lam(run.first) == bounds.critical_threshold(run.eta) * run.variance
    assert bounds.main_lemma_terms(1 - run.eta, run.eta, run.lam(run.first), run.variance) == (4, 1)
    assert run.error == 2 + 1
    assert Walkthrough(EXAMPLES["strongest-attack"]).moments[0].lines["main-lemma"].verdict.margin == 0


def test_no_estimator_can_tell_the_mirror_images_apart():
    run = rerun("no-estimator")
    assert sorted(run.x) == sorted(-x for x in run.x)
    assert run.spread == run.variance
    assert run.mu_g**2 == run.variance * 2 * run.eta / (1 - 2 * run.eta) == 4


def test_more_than_eta_n_steps():
    instance = EXAMPLES["more-than-eta-n-steps"].instance
    assert F(10 * 140**2 * 499, 500**2) == fraction(instance.variance)  # Σ_g has rank 1
    verdicts = check_run(instance, digits=50, only=["iteration-bound", "loop-condition", "theorem"])
    assert verdicts.ok
    assert next(v.lhs for v in verdicts if v.id == "iteration-bound") == 11 > instance.f
    assert Walkthrough(EXAMPLES["more-than-eta-n-steps"]).steps == 11


def test_the_default_example_is_as_its_story_says():
    walk = Walkthrough(EXAMPLES[DEFAULT])
    X = walk.run.instance.X
    assert X.mean(axis=0).tolist() == [1, 2]
    assert ((X - [1, 2]).T @ (X - [1, 2]) / 12).tolist() == [[37, 0], [0, 15.5]]
    originals = np.vstack([X[:9], walk.run.instance.removed])
    assert not originals.sum(axis=0).any()
    assert (originals.T @ originals / 12).tolist() == [[2, 0], [0, 2]]
    assert (walk.steps, walk.moments[1].before["τ_max"]) == (3, 256)


@pytest.mark.parametrize("name", [name for name in EXAMPLES if not name.startswith(("without-", "erratum-"))])
def test_the_other_examples_meet_every_premise_and_every_line(name):
    walk = Walkthrough(EXAMPLES[name])
    statuses = {line.standing for k in (0, min(1, walk.steps), walk.steps) for line in walk.opened(k).lines.values()}
    assert statuses <= {Standing.HOLDS, Standing.WITHIN_ROUNDING, Standing.SILENT}
    assert walk.exit_status == 0
