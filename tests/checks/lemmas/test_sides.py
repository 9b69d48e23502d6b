"""Both sides of every check, against a plain NumPy computation from the statements."""

from math import sqrt

import numpy as np
import pytest

from iterfilter_checks import Claim, Instance, Outcome, check_run
from iterfilter_checks.checking.judging import excuse
from iterfilter_checks.checking.quantities import Quantities
from iterfilter_checks.checking.run import Run
from iterfilter_checks.lemmas import LEMMAS
from iterfilter_checks.model.output import Depth, Output
from iterfilter_checks.numerics.cloud import Tier
from iterfilter_checks.numerics.interval import to_float
from tests.checks.lemmas.runs import generic, run_filter

SHOWN = Claim(kind="literal")


def expected_sides(instance, output, k):
    """The comparisons at iterate k, and at the step from it."""
    X, n, bad, eta, var = instance.X, instance.n, instance.is_bad, instance.eta, instance.sigma**2
    clean, C = ~bad, 2 * var / (1 - 2 * eta)
    removed = np.tile(X[clean].mean(axis=0), (bad.sum(), 1)) if instance.removed is None else instance.removed
    G = np.vstack([X[clean], removed])
    iterates = [np.full(n, 1 / n)] + [step["weights"] for step in output["steps"]]
    w, after = iterates[k], iterates[k + 1]
    W, W_c, W_b = w.sum(), w[clean].sum(), w[bad].sum()
    c, b = (1 / n - w)[clean].sum(), (1 / n - w)[bad].sum()
    mu, mu_g = w @ X / W, G.mean(axis=0)
    lam = np.linalg.eigvalsh((X - mu).T * w @ (X - mu) / W)[-1]
    delta = mu - mu_g
    d2 = delta @ delta
    v = output["steps"][k]["direction"] / 3
    tau = ((X - mu) @ v) ** 2
    tau_max, S_c, S_b = tau[w > 0].max(), (w * tau)[clean].sum(), (w * tau)[bad].sum()
    excess = np.concatenate([w[clean], np.zeros(bad.sum())]) - 1 / n
    T1, T2, squares = excess @ (G - mu_g) @ delta, w[bad] @ (X[bad] - mu) @ delta, n * excess @ excess
    A, B, S_g = 2 * np.mean(((G - mu_g) @ v) ** 2), 2 * (v @ delta) ** 2, np.mean(((G - mu) @ v) ** 2)
    gone = (w - after)[clean].sum(), "<", (w - after)[bad].sum()
    a, m_c, x_S = 1 - 2 * eta, w[clean] @ X[clean] / W_c, X[clean].mean(axis=0)
    to_mu_w, to_mu_g, to_x_S = (np.linalg.norm(m_c - other) for other in (mu, mu_g, x_S))
    V, g, rho = w[clean] @ ((X[clean] - m_c) @ v) ** 2, v @ (m_c - mu), (S_c + S_b) / W
    lam_S, from_x_S, root = np.linalg.eigvalsh(np.cov(X[clean].T, bias=True))[-1], np.linalg.norm(mu - x_S), sqrt(2 / a)
    at_iterate = {
        "weight-box": [(w.max(), "≤", 1 / n), (0, "≤", w.min()), (0, "≤", 0)],
        "inv": [(c, "<" if k else "≤", b)],
        "safe-output": [(sqrt(d2), "≤", sqrt(2 * eta * (C + var) / (1 - 2 * eta)))],
        "mass": [(1 - W, "≤", 2 * eta)],
        "main-lemma": [(sqrt(d2), "≤", (sqrt(W_b * lam) + sqrt(var * (1 - W_c))) / sqrt(W_c))],
        "obs1.bad": [((w[bad] == 0).sum(), "≤", eta * n)],
        "obs1.clean": [((w[clean] == 0).sum(), "≤", n * c), (n * c, "≤", n * b), (n * b, "≤", eta * n)],
        "obs3.removed": [(c + b, "≤", 2 * b), (2 * b, "≤", 2 * eta), (1 - W, "=", c + b)],
        "main-lemma.expand": [(W * d2, "=", w @ (X - mu_g) @ delta)],
        "main-lemma.centred": [(0, "=", 0)],
        "main-lemma.split": [(W_c * d2, "=", T1 + T2)],
        "main-lemma.t1": [(T1**2, "≤", squares * var * d2), (squares, "≤", 1 - W_c)],
        "main-lemma.t2": [(T2**2, "≤", W_b * W * lam * d2)],
        "main-lemma.combined": [(sqrt(d2), "≤", (sqrt(var * (1 - W_c)) + sqrt(W_b * W * lam)) / W_c)],
        "main-lemma.near-mu-w": [(to_mu_w, "≤", sqrt(W_b * lam / W_c))],
        "main-lemma.near-mu-g": [(to_mu_g, "≤", sqrt(var * (1 - W_c) / W_c))],
        "main-lemma.triangle": [(sqrt(d2), "≤", to_mu_w + to_mu_g)],
        "main-lemma.masses": [(W_b, "≤", eta), (W - eta, "≤", W_c)],
        "main-lemma.cauchy": [(sqrt(d2), "≤", sqrt((W_b + 1 - W_c) * (lam + var) / W_c))],
        "main-lemma.weighted": [(sqrt(d2), "≤", sqrt((W_b / a + 1 - W_c) * (a * lam + var) / W_c))],
        "inv.masses": [(W_b + 1 - W_c, "≤", 2 * eta), (a, "≤", W_c - W_b)],
        "obs1.steps": [(k, "≤", (w == 0).sum())],
        "worst-error": [(sqrt(d2), "≤", sqrt(var * eta / (1 - eta)) * (1 + root))],
        "worst-error.cauchy": [(sqrt(d2), "≤", sqrt(var * (1 + root) * (root * W_b + 1 - W_c) / W_c))],
        "worst-error.masses": [((root * W_b + 1 - W_c) / W_c, "≤", eta * (1 + root) / (1 - eta))],
        "kappa": [(from_x_S, "≤", sqrt(3 * eta / a * lam_S))],
        "kappa.near-x-s": [(to_x_S, "≤", sqrt(max(c, 0) * lam_S / W_c))],
        "kappa.triangle": [(from_x_S, "≤", to_mu_w + to_x_S)],
        "kappa.masses": [((1 - eta) * W_b + a * c, "≤", eta * W_c)],
        "kappa.radius": [(from_x_S, "≤", sqrt(eta * lam / (1 - eta) + eta * lam_S / a))],
        "main-lemma.k-gamma": [(sqrt(d2), "≤", (sqrt(eta * lam) + sqrt(var * (1 - W + eta))) / sqrt(W - eta))],
        "main-lemma.radius": [(sqrt(d2), "≤", sqrt(2 * eta * (lam + var) / (1 - 2 * eta)))],
        "main-lemma.sharp": [(sqrt(d2), "≤", sqrt(2 * eta * (lam + var / (1 - 2 * eta))))],
    }
    at_step = {
        "safety": [gone, gone],
        "progress": [(np.count_nonzero(after), "<", np.count_nonzero(w))],
        "score-identity": [(W * lam, "≤", S_c + S_b)],
        "score-dominance": [(S_c, "<", S_b)],
        "loop-condition": [(sqrt(C), "<", sqrt(lam))],
        "update-rule": [(0, "≤", 0)],
        "first-lemma.removed": [(gone[2], "=", S_b / tau_max), (gone[0], "=", S_c / tau_max)],
        "first-lemma.zeroed": [(0, "=", 0)],
        "second-lemma.originals": [(S_c, "≤", S_g)],
        "second-lemma.split": [(S_g, "≤", A + B)],
        "second-lemma.a": [(A, "≤", 2 * var)],
        "second-lemma.b": [(B, "≤", 2 * d2)],
        "second-lemma.closes": [(A + B, "<", W * lam / 2)],
        "second-lemma.enough": [(S_c, "<", S_b)],
        "second-lemma.parts": [(S_c, "=", V + W_c * g**2)],
        "second-lemma.scatter": [(V, "≤", var)],
        "second-lemma.gap": [(W_c * g**2, "≤", W_b * rho)],
        "second-lemma.half": [(var + W_b * rho, "<", W * rho / 2)],
    }
    return {(id, k): sides for id, sides in at_iterate.items()} | {(id, k + 1): s for id, s in at_step.items()}


def assert_sides(verdict, expected):
    got = sorted((part.relation, *map(to_float, part.sides)) for part in verdict.comparisons)
    wanted = sorted((relation, left, right) for left, relation, right in expected)
    assert [row[0] for row in got] == [row[0] for row in wanted], verdict
    assert np.allclose([row[1:] for row in got], [row[1:] for row in wanted], rtol=1e-9, atol=1e-12), verdict


@pytest.mark.parametrize(("removed_known", "digits", "f"), [(True, None, 4), (False, None, 3), (True, 30, 3)])
def test_the_sides_at_each_step(removed_known, digits, f):
    instance = generic(removed_known).replace(f=f)
    output = run_filter(instance)
    early = ["small-variance", "lecture-constants", "stopped", "stopped-for-s"]
    verdicts = check_run(instance, output, SHOWN, digits=digits, ignoring=early)
    by_place = {(verdict.id, verdict.step): verdict for verdict in verdicts}
    assert len(output["steps"]) == 3
    for k in range(3):
        for place, expected in expected_sides(instance, output, k).items():
            if f > len(instance.bad) and place[0] in ("kappa", "kappa.masses", "kappa.radius"):
                assert by_place[place].outcome is Outcome.PREMISE_NOT_MET
            else:
                assert_sides(by_place[place], expected)


@pytest.mark.parametrize(
    ("claim", "bound", "threshold"),
    [
        (Claim(), sqrt(2 / 15 * (3 - 2 / 15)) * 15 / 13, 30 / 13),
        (Claim(bound_factor=3), 3 * sqrt(2 / 15 * (3 - 2 / 15)) * 15 / 13, 30 / 13),
        (Claim(bound="sharp"), sqrt(6 / 13), 30 / 13),
        (Claim(bound="sharp", threshold=9), sqrt(2 / 15 * (9 + 15 / 13)), 9),
        (Claim(threshold=9), sqrt(2 * 10 / 13), 9),
        (Claim(threshold_factor=2), sqrt(2 * (60 / 13 + 1) / 13), 60 / 13),
        (Claim(sigma="unknown"), (sqrt(2 / 13) + sqrt(3 / 15)) / sqrt(12 / 15), 30 / 13),
    ],
    ids=repr,
)
def test_the_sides_at_the_result(claim, bound, threshold):
    instance = generic()  # η = 1/15
    output = run_filter(instance)
    X, w, sigma = instance.X, output["weights"], instance.sigma
    error = np.linalg.norm(output["mean"] - np.vstack([X[3:], instance.removed]).mean(axis=0))
    expected = {
        "theorem": (error, "≤", bound * sigma),
        "breakdown": (error, "≤", 100 * max(bound, 1) * sigma),
        "iteration-bound": (3, "≤", 8 + (claim.sigma == "unknown")),
        "stopping-rule": (
            sqrt(np.linalg.eigvalsh(np.cov(X.T, aweights=w, bias=True))[-1]),
            "≤",
            sqrt(threshold) * sigma,
        ),
        "final-weights": (0, "≤", 0),
        "weighted-mean": (0, "≤", 0),
    }
    verdicts = [verdict for verdict in check_run(instance, output, claim) if verdict.step is None]
    assert {verdict.id for verdict in verdicts} == set(expected)
    for verdict in verdicts:
        assert_sides(verdict, [expected[verdict.id]])
        assert verdict.margin == pytest.approx(verdict.rhs - verdict.lhs)


def test_no_check_is_left_out():
    instance = generic()
    covered = {id for id, _ in expected_sides(instance, run_filter(instance), 0)}
    assert set(LEMMAS) - covered - {id for id, lemma in LEMMAS.items() if lemma.scope == "result"} == {"convex-hull"}


def test_what_each_tolerance_is_measured_against():
    instance = generic()
    X, sigma = instance.X, instance.sigma
    lam = np.linalg.eigvalsh(np.cov(X.T, bias=True))[-1]
    expected = {
        **dict.fromkeys(["weight", "step", "inv", "mass"], 1 / 60),
        **dict.fromkeys(["growth", "factor", "masses"], 1),
        "threshold": sigma * sqrt(30 / 13),
        "variances": lam + sigma**2,
        "total_score": lam,
        "mean": sigma,
        "error": sigma * sqrt(86) / 13,
    }
    run = Run(instance, Output.read(run_filter(instance), 60, 2), SHOWN)
    tolerances = Quantities(next(run.states()), Tier.FLOAT).tolerance
    assert {name: to_float(getattr(tolerances, name)().scale) for name in expected} == pytest.approx(expected)
    assert tolerances.far_error(49).scale == 7


def test_which_checks_are_pure_mathematics():
    lines = {id for id in LEMMAS if "." in id} - {"obs1.steps"}
    pure = {id for id, lemma in LEMMAS.items() if lemma.pure}
    assert pure == lines | {"convex-hull", "safe-output", "score-dominance", "main-lemma", "worst-error", "kappa"}


def test_what_the_oracle_and_the_page_are_told():
    def having(field):
        return {id for id, lemma in LEMMAS.items() if getattr(lemma, field)}

    assert having("graded") == {"theorem", "stopping-rule"}
    assert having("steers") == having("graded") | {"inv"}
    assert having("has_margin") == having("steers") | {"mass", "safety", "score-dominance", "main-lemma", "safe-output"}
    assert having("in_oracle") == {id for id in LEMMAS if "." not in id} - {"convex-hull", "worst-error", "kappa"}
    links = {premise.id for lemma in LEMMAS.values() for premise in lemma.premises if premise.link}
    assert links == {"assumption-2", "threshold", "inv", "inv-or-run", "large-variance", "bad-score-larger"}


@pytest.mark.parametrize(
    ("id", "claim", "depth", "expected"),
    [
        ("theorem", Claim(), Depth.MEAN, ""),
        ("inv", Claim(), Depth.MEAN, "no weights were returned"),
        ("inv", Claim(kind="filter"), Depth.MEAN, ""),
        ("inv", Claim(), Depth.WEIGHTS, "the claim is not of kind filter"),
        ("inv", Claim(kind="filter", sigma="unknown"), Depth.WEIGHTS, "σ is unknown"),
        ("inv", Claim(sigma="unknown"), Depth.STEPS, ""),
        ("loop-condition", Claim(kind="literal", sigma="unknown"), Depth.STEPS, "σ is unknown"),
    ],
)
def test_why_a_candidate_is_not_held_to_a_lemma(id, claim, depth, expected):
    assert excuse(LEMMAS[id], claim, depth) == expected


def test_the_hint_on_weights_that_are_on_another_scale():
    def hint(weights):
        return LEMMAS["weight-box"].hint(Instance([0, 1, 2, 9], [3]), Output(None, np.array(weights)))

    assert hint([1 / 3, 1 / 3, 1 / 3, 0]).startswith("the weights sum to 1,")
    assert hint([1, 1, 0.5, 0]).startswith("the weights reach 1,")
    assert hint([0.25, 0.2502, -1, 0]) == ""
