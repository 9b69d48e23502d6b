"""Whatever float64 claims to enclose must contain the exact value."""

from fractions import Fraction

import numpy as np
import pytest
from gmpy2 import mpq
from hypothesis import given
from hypothesis import strategies as st

from iterfilter_checks import Claim
from iterfilter_checks.adversaries import strategies
from iterfilter_checks.numerics.arrays import Ball, Exact, dot, exact_sum
from iterfilter_checks.numerics.cloud import Cloud, Points, Tier
from iterfilter_checks.numerics.interval import Interval, ends, float_above, show, sqrt, square, to_float
from tests.seeded import cases

FLOATS = st.floats(allow_nan=False, allow_infinity=False)
INSTANCES = st.one_of(strategies.instances(Claim(max_n=30, max_d=8), extreme=True), strategies.dense_instances())


def contains(outer, inner):
    return ends(outer)[0] <= ends(inner)[0] and ends(inner)[1] <= ends(outer)[1]


@cases(400)
@given(st.lists(st.tuples(FLOATS, FLOATS), min_size=1, max_size=6), st.fractions())
def test_balls_contain_the_exact_result(pairs, scalar):
    def results(vector):
        a, b = (vector.of(np.array(column)) for column in zip(*pairs, strict=True))
        mixed = (a - b) * mpq(scalar) * a + mpq(scalar)
        return dot(a, b), mixed.sum(), mixed.max(), abs(-mixed).max(), (a + b)[:1].sum()

    exact = results(Exact)
    assert exact[0] == sum(Fraction(a) * Fraction(b) for a, b in pairs)
    assert all(map(contains, results(Ball), exact))


@cases(200)
@given(st.lists(st.floats(-1e300, 1e300)))
def test_sums_are_exact(values):
    assert exact_sum(np.array(values)) == sum(map(Fraction, values))


def test_a_sum_of_several_blocks_is_exact():
    values = np.random.default_rng(0).standard_normal(70_000) ** 9
    assert exact_sum(values) == sum(map(mpq, values.tolist()))


@cases(400)
@given(INSTANCES, st.integers(0, 2**16), st.sampled_from([0, 3, 320]), st.booleans(), st.booleans())
def test_float_measurements_contain_the_exact_ones(instance, seed, decades, hinted, summed):
    rng = np.random.default_rng(seed)
    w = 10 ** -rng.uniform(0, decades, instance.n)
    v = rng.standard_normal(instance.d)
    cloud = Cloud(
        instance.points, w, v if hinted else None, exact_sum(w) if summed else None, rng.permutation(instance.n)
    )

    def measured(tier):
        at = cloud.at(tier)
        delta = at.mean_minus(instance.originals.at(tier))
        scores = at.project(tier.vector(v))
        return dot(delta, delta), dot(scores, scores), scores.max(), at.project(delta).max()

    assert all(map(contains, measured(Tier.FLOAT), measured(Tier.EXACT)))
    assert contains(cloud.top_variance(Tier.FLOAT), cloud.top_variance(Tier.MPMATH))


@pytest.mark.parametrize("shape", [(300, 7), (7, 300)])
def test_the_eigenvalue_is_enclosed_tightly(shape):
    X = np.random.default_rng(0).standard_normal(shape)
    cloud = Cloud(Points(X + 1e3), np.ones(len(X)))
    expected = np.linalg.norm(X - X.mean(axis=0), 2) ** 2 / len(X)
    for tier, width in (Tier.FLOAT, 1e-11), (Tier.MPMATH, 1e-50):
        lo, hi = ends(cloud.top_variance(tier))
        assert to_float(lo) == pytest.approx(expected)
        assert hi - lo < width * lo


def test_interval_arithmetic():
    a, b = Interval(mpq(-1), mpq(2)), Interval(mpq(3), mpq(4))
    results = a + b, a - b, 1 - b, a * b, a / b, 12 / b, square(a), square(-b)
    assert [*map(ends, results)] == [
        (2, 6),
        (-5, -1),
        (-3, -2),
        (-4, 8),
        (mpq(-1, 3), mpq(2, 3)),
        (3, 4),
        (0, 4),
        (9, 16),
    ]
    with pytest.raises(ZeroDivisionError):
        b / a
    with pytest.raises(TypeError, match="rounded"):
        a + 0.1


def test_roots_are_exact_or_enclosed():
    assert sqrt(mpq(9, 49)) == mpq(3, 7)
    lo, hi = ends(sqrt(2))
    assert lo**2 < 2 < hi**2 < 2 + 1e-15


def test_numbers_beyond_floats_can_be_shown():
    assert show(mpq(10) ** 600 * 3) == "3e+600"
    assert to_float(mpq(10) ** 600) == np.inf
    assert float_above(mpq(1, 10**600)) == 5e-324
    assert float_above(mpq(1, 3)) > Fraction(1, 3)
