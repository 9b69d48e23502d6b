"""Both tuned arithmetics against the notes' definitions, evaluated in exact fractions."""

from fractions import Fraction

import numpy as np
import pytest

from iterfilter import Iterate, definitions
from iterfilter.arithmetic import float64, frame
from iterfilter.arithmetic.float64 import Float64
from iterfilter.arithmetic.multiprecision import Multiprecision, exact


@np.vectorize(otypes=[object])
def fractions(x):
    return exact(x) if hasattr(x, "_mpf_") else Fraction(x)


def test_the_definitions_by_hand():
    X, w = fractions([[0, 0], [4, 2], [99, 7]]), fractions([0.375, 0.125, 0])
    mu_w = definitions.mean(X, w)
    assert mu_w.tolist() == [1, 0.5]
    assert definitions.covariance(X, w).tolist() == [[3, 1.5], [1.5, 0.75]]
    assert definitions.scores(X, mu_w, fractions([0, 1])).tolist() == [0.25, 2.25, 42.25]


def require_agreement(now, tolerance):
    X, w, v = fractions(now.points), fractions(now.weights), fractions(now.top_eigenvector)
    mu_w, Sigma_w, lam = definitions.mean(X, w), definitions.covariance(X, w), now.top_eigenvalue
    assert abs(fractions(now.mean) - mu_w).max() <= tolerance * abs(X[w > 0]).max()
    assert abs(v @ v - 1) <= tolerance
    assert abs(Sigma_w @ v - lam * v).max() <= tolerance * lam
    assert np.linalg.eigvalsh((Sigma_w / lam).astype(float))[-1] == pytest.approx(1, abs=1e-12)

    tau, got = definitions.scores(X, mu_w, v) * (w > 0), fractions(now.scores(now.top_eigenvector))
    assert abs(got / got.max() - tau / tau.max()).max() <= tolerance

    p, C = map(fractions, now.projections(now.top_eigenvector, lam))
    squares = definitions.scores(X, X[1], v)[w > 0] / lam
    assert abs((p - p[1])[w > 0] ** 2 / C * float64.HEADROOM - squares).max() <= tolerance * squares.max()


def example(shape, offset, scale):
    rng = np.random.default_rng(shape)
    X, w = (rng.standard_normal(shape) + offset) * scale, rng.random(shape[0]) / shape[0]
    X[0], w[0] = -1e300, 0
    return X, w


SHAPES = pytest.mark.parametrize("shape", [(30, 1), (30, 5), (16, 9), (6, 14)], ids=str)


@SHAPES
@pytest.mark.parametrize(("offset", "scale"), [(0, 1), (1e12, 1), (3, 1e-200), (3, 1e200)])
@pytest.mark.parametrize("in_tiles", [False, True], ids=["whole", "in tiles"])
def test_float64(shape, offset, scale, in_tiles, monkeypatch):
    if in_tiles:  # the shortcuts for large data, at a size that fractions can afford
        for module in frame, float64:
            monkeypatch.setattr(module, "TILE_ENTRIES", 16)
    X, w = example(shape, offset, scale)
    require_agreement(Iterate(X, w, Float64(X, Fraction(scale) ** 2)), Fraction(1, 10**12))


@SHAPES
def test_mpmath(shape):
    X, w = example(shape, 1e12, 1e-200)
    arithmetic = Multiprecision(50)
    now = Iterate(arithmetic.points(X), arithmetic.points(w[np.newaxis])[0], arithmetic)
    require_agreement(now, Fraction(1, 10**45))
