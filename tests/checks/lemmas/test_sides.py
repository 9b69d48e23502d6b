"""Both sides of every check, against a plain NumPy computation from the statements."""

from math import sqrt

import numpy as np
import pytest

from iterfilter_checks import Claim, check_run
from iterfilter_checks.lemmas import LEMMAS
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
    w, earlier, after = iterates[k], iterates[max(k - 1, 0)], iterates[k + 1]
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
    at_iterate = {
        "weight-box": [(w.max(), "≤", 1 / n), (0, "≤", w.min()), ((w - earlier).max(), "≤", 0)],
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
        "main-lemma.combined": [(W_c * sqrt(d2), "≤", sqrt(var * (1 - W_c)) + sqrt(W_b * W * lam))],
        "main-lemma.k-gamma": [(sqrt(d2), "≤", (sqrt(eta * lam) + sqrt(var * (1 - W + eta))) / sqrt(W - eta))],
        "main-lemma.radius": [(sqrt(d2), "≤", sqrt(2 * eta * (lam + var) / (1 - 2 * eta)))],
        "main-lemma.sharp": [(sqrt(d2), "≤", sqrt(2 * eta * (lam + var / (1 - 2 * eta))))],
    }
    at_step = {
        "safety": [gone, gone],
        "progress": [(np.count_nonzero(after), "<", np.count_nonzero(w))],
        "score-identity": [(W * lam, "≤", S_c + S_b)],
        "score-dominance": [(S_c, "<", S_b)],
        "loop-condition": [(sqrt(C), "≤", sqrt(lam))],
        "update-rule": [(0, "≤", 0)],
        "first-lemma.removed": [(gone[2], "=", S_b / tau_max), (gone[0], "=", S_c / tau_max)],
        "first-lemma.zeroed": [(0, "=", 0)],
        "obs1.steps": [(k + 1, "≤", (after == 0).sum())],
        "second-lemma.originals": [(S_c, "≤", S_g)],
        "second-lemma.split": [(S_g, "≤", A + B)],
        "second-lemma.a": [(A, "≤", 2 * var)],
        "second-lemma.b": [(B, "≤", 2 * d2)],
        "second-lemma.closes": [(A + B, "<", W * lam / 2)],
        "second-lemma.enough": [(S_c, "<", S_b)],
    }
    return {(id, k): sides for id, sides in at_iterate.items()} | {(id, k + 1): s for id, s in at_step.items()}


def assert_sides(verdict, expected):
    got = sorted((part.relation, *map(to_float, part.sides)) for part in verdict.comparisons)
    wanted = sorted((relation, left, right) for left, relation, right in expected)
    assert [row[0] for row in got] == [row[0] for row in wanted], verdict
    assert np.allclose([row[1:] for row in got], [row[1:] for row in wanted], rtol=1e-9, atol=1e-12), verdict


@pytest.mark.parametrize(("removed_known", "digits"), [(True, None), (False, None), (True, 30)])
def test_the_sides_at_each_step(removed_known, digits):
    instance = generic(removed_known)
    output = run_filter(instance)
    verdicts = check_run(instance, output, SHOWN, digits=digits, ignoring=["small-variance", "lecture-constants"])
    by_place = {(verdict.id, verdict.step): verdict for verdict in verdicts}
    assert len(output["steps"]) == 3
    for k in range(3):
        for place, expected in expected_sides(instance, output, k).items():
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


def test_what_each_allowance_and_identity_is_measured_against():
    instance = generic()
    X, sigma, output = instance.X, instance.sigma, run_filter(instance)
    lam = np.linalg.eigvalsh(np.cov(X.T, bias=True))[-1]
    delta = np.linalg.norm(X.mean(axis=0) - instance.true_mean)
    expected = {
        **dict.fromkeys(["weight-box", "safety", "inv", "mass", "final-weights"], 1 / 60),
        **dict.fromkeys(["update-rule", "first-lemma.removed", "first-lemma.zeroed"], 1),
        **dict.fromkeys(["loop-condition", "stopping-rule"], sigma * sqrt(30 / 13)),
        **{f"main-lemma.{id}": delta * (delta + sqrt(lam + sigma**2)) for id in ("expand", "centred", "split")},
        "score-identity": lam,
        "weighted-mean": sigma,
        "theorem": sigma * sqrt(86) / 13,
        "breakdown": 100 * sigma,
    }
    first = {verdict.id: verdict for verdict in reversed(check_run(instance, output, SHOWN))}
    for id, verdict in first.items():
        scales = [to_float(part.scale) for part in verdict.comparisons if to_float(part.scale)]
        count = (id in expected) + (id == "first-lemma.removed")
        assert scales == pytest.approx([expected.get(id)] * count), id


def test_which_checks_are_pure_mathematics():
    lines = {id for id in LEMMAS if "." in id} - {"obs1.steps"}
    pure = {id for id, lemma in LEMMAS.items() if lemma.pure}
    assert pure == lines | {"convex-hull", "safe-output", "score-dominance", "main-lemma"}
