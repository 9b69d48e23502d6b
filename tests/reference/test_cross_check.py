"""float64 against mpmath, one step at a time from the same weights: whole runs may rightly part at a tie."""

from fractions import Fraction

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import iterfilter
from iterfilter.arithmetic.multiprecision import Multiprecision, exact
from iterfilter_checks import Claim
from iterfilter_checks.adversaries import strategies
from tests.seeded import cases

PRECISE = Multiprecision(60)


def precisely(values):
    return PRECISE.points(np.asarray(values)[np.newaxis])[0]


def test_each_step_agrees_with_mpmath():
    compared = []

    @cases(500)
    @given(st.one_of(strategies.instances(Claim(max_n=30, max_d=6), extreme=True), strategies.dense_instances()))
    def run(instance):
        points = PRECISE.points(instance.X)
        for step in iterfilter.steps(instance.X, Fraction(instance.f, instance.n), instance.sigma):
            w, v = precisely(step.before.weights), precisely(step.direction)
            twin = iterfilter.Iterate(points, w, PRECISE)
            lam = twin.top_eigenvalue
            assert abs(step.before.top_eigenvalue - lam) <= lam / 10**11

            # v is compared through its variance, as any vector of a tied eigenspace is right.
            along_v = ((points - points[w.argmax()]) @ v) * (w > 0)
            along_v -= w @ along_v / w.sum()
            assert exact(w @ along_v**2 / w.sum()) >= lam * (1 - Fraction(1, 10**11))

            tau = twin.scores(v)
            expected = (1 - tau / tau[w > 0].max()) * w
            assert all(abs(precisely(step.weights) - expected) <= 1e-11 * w + 5e-324)

            typical = w @ abs(points) / w.sum()
            assert all(abs(precisely(step.before.mean) - twin.mean) <= 1e-14 * typical + 2e-322)
            compared.append(step)

    run()
    assert len(compared) > 100
