"""The one rule that is not the lecture's: bigger safe steps, ending on the same test. spec/fast.md has the proofs."""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from iterfilter import bounds
from iterfilter.arithmetic import Array, Scalar
from iterfilter.problem import Problem
from iterfilter.weights import Iterate, Step

_LEAST_BUDGET = 1e-300  # a smaller sum of floats may have lost its terms to underflow


def fast_loop(now: Iterate, C: Fraction, eta: Fraction) -> Iterator[Step]:
    """While ‖Σ_w‖ > C, step with the scores capped so low that the clean ones can only just not outweigh the bad."""
    while now.top_eigenvalue > C:
        w = now.weights
        v = now.top_eigenvector
        p, clean_score = now.projections(v, C)
        tau = (p - median(p)) ** 2
        if w @ tau <= 2 * clean_score:  # too near C for the median's bound; the second Lemma's always serves
            tau = now.scores(v)
            clean_score = (w @ tau) * bounds.clean_share(eta, now.top_eigenvalue, C)
        t = cap(w, tau, 2 * clean_score)
        after = now.with_weights((1 - tau.clip(max=t) / t) * w)
        yield Step(now, after)
        now = after


def median(p: Array) -> Scalar:
    """A value with at least half of the p_i at or above it, and at least half at or below it."""
    n = len(p)
    split = np.partition(p, n // 2)  # several times quicker than `np.median`, which asks for three places
    return (split[: (n + 1) // 2].max() + split[n // 2]) / 2


def cap(w: Array, tau: Array, budget: Scalar) -> Scalar:
    """The least score t of a surviving point with Σ w_i·min(τ_i, t) > budget, or τ_max if rounding leaves none.

    That sum is concave in t, so Newton's method rises to the answer, and the scores that it passes drop out.
    """
    budget = max(budget, _LEAST_BUDGET)
    while (above := (tau > budget / w.sum()) & (w > 0)).any() and not above.all():
        budget -= (w * ~above) @ tau
        kept = np.flatnonzero(above)
        w, tau = w[kept], tau[kept]
    return tau.min() if above.all() else tau[w > 0].max()


def stages(problem: Problem, now: Iterate) -> Iterator[Step]:
    """With σ unknown, run the loop to ever lower thresholds. Each run that stays in K_2η counts as one step."""
    C = bounds.STAGE_MARGIN * bounds.critical_threshold(problem.eta) * problem.core().top_eigenvalue
    while now.top_eigenvalue > 0:
        C = min(C, now.top_eigenvalue / bounds.STAGE_RATIO)
        for count, step in enumerate(fast_loop(now, C, problem.eta), 1):
            if not problem.keeps_enough_mass(step.after, count):
                return
        yield Step(now, step.after)
        now = step.after
