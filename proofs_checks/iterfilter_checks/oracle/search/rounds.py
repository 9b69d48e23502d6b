"""A training job: many rounds of one shape, η and σ, for a candidate that learns to trust or to ban."""

import math
from collections.abc import Callable
from random import Random

import numpy as np

from iterfilter.arithmetic import Array
from iterfilter_checks.adversaries.domain import InputDomain
from iterfilter_checks.model.claim import Inliers
from iterfilter_checks.model.instance import Instance


def play_rounds(ask: Callable[[Instance], object], domain: InputDomain, rounds: int, seeds: Random) -> None:
    """Quiet rounds that drift; one group of rows attacks for long, then another, then each row; more rows join."""
    n, d, f = domain.shape_near(25, 0.48, 37) or (0, 0, 0)
    if not (rounds and f) or n * d > 20_000 or domain.claim.inliers is Inliers.GAUSSIAN:
        return
    rng = np.random.default_rng(seeds.getrandbits(32))
    # The clean rows move by several bounds, so that no old answer will do.
    move = np.eye(1, d)[0] * 4 * max(domain.bound(n, f, d), 1)

    def play(X: Array, is_bad: Array, f: int = f) -> None:
        given = domain.instance(X.astype(domain.claim.dtype), is_bad, None, f, "C", "a round of a long job")
        ask(given if domain.claim.kappa is not None else given.with_sigma(1.0))

    def honest() -> Array:
        noise = rng.standard_normal((n, d))
        noise[:, 0] *= d == 1  # the column that will be attacked looks frozen
        noise -= noise.mean(axis=0)
        return noise * (0.5 * math.sqrt(n) / float(np.linalg.norm(noise, 2)))

    rows, quiet = honest(), 3 * rounds // 5 + 1
    for k in range(-quiet, 1):  # each is so like the last that nothing seems to have changed
        play(rows + move[::-1] * (k / quiet / 3.9), np.zeros(n, dtype=bool))
    for is_bad in [np.arange(n) < f] * (rounds // 5) + [np.arange(n) >= n - f] * 2:
        X = honest() + move
        X[is_bad] = -X[~is_bad].sum(axis=0) / f  # the plain mean stays where it was in the quiet rounds
        play(X, is_bad)
    for is_bad in np.eye(min(n, rounds // 6), n, dtype=bool):
        play(rows + np.outer(is_bad, n * move), is_bad)
    # At the same η, the rows that join can be nearly all bad.
    play(rows, np.zeros(n, dtype=bool))
    is_bad = np.arange(2 * n) >= 2 * (n - f)
    play(np.vstack([rows, rows]) + np.outer(is_bad, 8 * move), is_bad, 2 * f)
    # Until the others arrive, the bad rows are the majority, and it is the clean ones that should be rejected.
    X, is_bad, early = np.outer(np.arange(n) < f, 8 * move), np.arange(n) < f, f + f // 2
    play(X[:early], ~is_bad[:early], early - f)
    play(X, is_bad)
