"""The kinds of input on which real implementations have failed, and the corners of float64."""

import math
import sys
import tracemalloc
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from iterfilter import robust_mean, steps
from iterfilter.arithmetic import eigen
from iterfilter_checks import Claim, Instance, check_run
from tests.reference.test_algorithm import corrupted, lecture

MAX = sys.float_info.max
rng = np.random.default_rng(0)


def last(count, X, **options):
    return Instance(X, range(len(X) - count, len(X)), **options)


def gaussian_with(n, d, bad):
    return np.vstack([rng.standard_normal((n - len(bad), d)), np.broadcast_to(bad, (len(bad), d))])


GOOD = gaussian_with(50, 3, np.full((5, 1), 12.0))
INSTANCES = {
    "removed point keeps the top score": last(1, [0, 1, 1e9]),
    "a first row about which the clean ones round apart": Instance([2.0**57] + [7, 9] * 5, [0]),
    "zero covariance": last(1, [0, 0, 300]),
    "outlier first": Instance([300, 0, 0], [0]),
    "nothing to filter": Instance(rng.standard_normal((9, 2))),
    "identical rows": Instance([[0.1, 1e300]] * 7, f=2),
    "one point": Instance([[1.5, -2]]),
    **{f"outlier at {x:g}": last(1, [0, 1, x]) for x in (1e12, 1e40, 1e80, 1e155, 1e300, MAX, -MAX)},
    "both ends of the range": last(2, [[0, 1], [1, 0], [1, 1], [MAX, -MAX], [-MAX, MAX]]),
    "clean points at the end of the range": last(2, [-MAX] * 3 + [MAX, math.nextafter(MAX, 0)]),
    "a huge constant column beside a tiny one": last(1, [[1e308, 0], [1e308, 1e-200], [1e308, 1e-190]]),
    "subnormal data": last(1, [5e-324, 5e-324, 5e-324, 2e-323]),
    "small eigengap": last(8, gaussian_with(40, 100, np.ones((8, 1)))),
    "top eigenvalue is not the first": last(1, [[0, 0], [1, 0], [0, 0], [1, 0], [0.5, 1000]]),
    "shifted by 20": last(5, GOOD + 20),
    "shifted to the last digit": last(5, GOOD + 2.0**52),
    "raw moments cancel": Instance(1e9 + np.arange(3), f=1),
    "outlier at the origin": last(1, [1e6, 1e6 + 1, 0]),
    **{f"scaled by {s:g}": last(5, GOOD * s) for s in (1e-200, 1e-6, 1e4, 1e200)},
    "tiny σ and huge outliers": last(2, [0, 1e-200, 2e-200, 1e308, 1e-100]),
    "eta * n rounds down": last(1, gaussian_with(49, 1, [[1e6]])),
    "one outlier under a large budget": last(1, gaussian_with(2000, 10, [[1e6]]), f=200),
    "many outliers": last(1100, gaussian_with(11_000, 2, 30 + rng.standard_normal((1100, 1)))),
    "ladder of 300": last(300, gaussian_with(700, 1, np.geomspace(1e3, 1e308, 300)[:, None])),
    "near ties until the weights underflow": last(40, [0.0] * 60 + [1e300 * (1 - k * 2.0**-52) for k in range(40)]),
    "rounding removes more clean than bad mass": Instance([1.2e8, 119999999.99999993] + [-1, 1] * 6, [0, 1], sigma=1),
    "tied eigenvalues and scores": last(4, [[0, 0]] * 8 + [[9, 0], [-9, 0], [0, 9], [0, -9]]),
    "η just under one half": last(50, [0, 1] * 25 + [0.5] + [1e3] * 50),
    "a lone outlier as the first row": Instance(gaussian_with(3000, 2, [[1e9]])[::-1], [0]),
}


@pytest.mark.parametrize("claim", [Claim(), Claim(sigma="unknown")], ids=["σ known", "σ unknown"])
@pytest.mark.parametrize("name", INSTANCES)
def test_every_claim_holds(name, claim):
    verdicts = check_run(INSTANCES[name], claim=claim)
    assert not verdicts.violations, str(verdicts)
    assert any(verdict.id == "stopping-rule" and verdict.outcome.passed for verdict in verdicts)


@pytest.mark.parametrize("name", INSTANCES)
def test_the_mean_is_within_its_radius(name):
    instance = INSTANCES[name]
    result = robust_mean(instance.X, instance.eta, instance.sigma)
    clean = instance.X[~instance.is_bad]
    truth = [sum(map(Fraction, column)) / len(clean) for column in clean.T]
    assert sum((Fraction(x) - t) ** 2 for x, t in zip(result.mean, truth, strict=True)) <= Fraction(result.radius) ** 2


@pytest.mark.parametrize(
    "name", ["near ties until the weights underflow", "tiny σ and huge outliers", "subnormal data"]
)
def test_the_callers_floating_point_settings_neither_matter_nor_change(name):
    instance, seen = INSTANCES[name], []
    for sigma in instance.sigma, None:
        expected = robust_mean(instance.X, instance.eta, sigma)
        with np.errstate(all="raise"):
            result = robust_mean(instance.X, instance.eta, sigma, on_step=lambda _: seen.append(np.geterr()["under"]))
            for step in steps(instance.X, instance.eta, sigma):
                assert np.isfinite([*step.after.mean, *step.before.scores(step.direction)]).all()
        assert np.array_equal(result.mean, expected.mean)
    assert set(seen) == {"raise"}


def test_identical_rows_come_back_exactly():
    for x in 100, 0.1, 5e-324, MAX:
        assert robust_mean([x] * 3, 0.3, 0).mean.tolist() == [x]
    assert robust_mean([[1e308, 1e-300], [-1e308, 3e-300]], 0, 1e308).mean.tolist() == [0, pytest.approx(2e-300, abs=0)]


def test_every_container_and_layout_gives_the_same_bits():
    X = np.round(corrupted(200, 7)[0] * 100)
    original, expected = X.copy(), robust_mean(X, 0.1, 130)
    read_only = X.copy()
    read_only.setflags(write=False)
    forms = [
        X.tolist(),
        np.asfortranarray(X),
        np.repeat(X, 2, axis=1)[:, ::2],
        X[::-1].copy()[::-1],
        read_only,
        np.ma.array(X),
        *(X.astype(dtype) for dtype in (np.int16, np.int64, np.float32, np.longdouble, ">f8", object)),
        pd.DataFrame(X),
        pd.DataFrame(X).astype("Int64"),
    ]
    assert expected.iterations > 1
    for form in forms:
        result = robust_mean(form, 0.1, 130)
        assert np.array_equal(result.mean, expected.mean)
        assert np.array_equal(result.weights, expected.weights)
    assert np.array_equal(X, original)


@pytest.mark.parametrize("dtype", [np.uint8, np.int64, np.uint64, np.float16, np.float32])
def test_narrow_types_do_not_wrap_or_overflow(dtype):
    most = (np.finfo if np.dtype(dtype).kind == "f" else np.iinfo)(dtype).max
    assert robust_mean(np.array([most, 0, 1], dtype), 1 / 3, 0.5).mean == pytest.approx([0.5], abs=0.01)


def test_one_huge_integer_beside_large_exact_ones():
    assert robust_mean(np.array([5 * 10**15, 5 * 10**15 + 2, 2**63 - 1]), 1 / 3, 1).mean == pytest.approx(
        5e15 + 1, abs=1
    )


def test_the_iterative_solver_has_no_fixed_start_to_hide_from():
    start = np.random.default_rng(0).standard_normal(400)
    start /= np.linalg.norm(start)
    hidden = np.eye(400)[0] - start[0] * start
    X = np.vstack([1000 * hidden, -1000 * hidden, 100 * start, -100 * start, np.zeros((396, 400))])
    assert not check_run(Instance(X, range(4), sigma=1), only=["score-identity"]).violations


@pytest.mark.parametrize("shape", [(50, 60_000), (60_000, 50)])
@pytest.mark.parametrize("outlier", [1e3, 1e300])
@pytest.mark.parametrize("method", ["lecture", "fast"])
def test_memory_stays_far_below_the_inputs(shape, outlier, method):
    X = np.random.default_rng(1).standard_normal(shape)
    X[:5] = outlier
    tracemalloc.start()
    result = robust_mean(X, 0.1, 40, method=method)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 3
    assert np.allclose(result.mean, X[5:].mean(axis=0), atol=0.02)


@pytest.mark.parametrize("shape", [(900, 420), (420, 900)])
@pytest.mark.parametrize("scale", [1, 1e-200, 1e200])
def test_the_iterative_solver_steps_and_only_a_factorisation_stops(shape, scale, monkeypatch):
    X, sigma = corrupted(*shape)
    X[: len(X) // 10] *= 30
    expected = [w for w, _ in lecture(X, 2.5 * sigma**2)]
    answers, lanczos = [], eigen.lanczos
    monkeypatch.setattr(eigen, "lanczos", lambda *arguments: answers.append(lanczos(*arguments)) or answers[-1])
    taken = list(steps(X * scale, 0.1, sigma * scale))
    assert any(answers)
    assert answers[-1] is None
    assert len(taken) == len(expected) - 1
    assert taken[0].weights == pytest.approx(expected[1], abs=1e-10)
