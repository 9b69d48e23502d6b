"""Ask the candidate which two columns it cannot tell apart, as a sketch or a hash cannot, and attack between them.

One far row lies on a column, and each clean row on its own share of the others. They are all alike to right code, so a
row that the step treats differently holds a column that is mixed up with the first. Its share is then split again.
"""

import math
from collections.abc import Callable
from random import Random

import numpy as np

from iterfilter.arithmetic import Array
from iterfilter_checks.adversaries.domain import InputDomain
from iterfilter_checks.model.claim import Sigma
from iterfilter_checks.model.instance import Instance
from iterfilter_checks.oracle.trials.examiner import Trial

_ROWS = 12
_UNEQUAL = 1e-10  # the least relative difference of two weights that is not rounding


def attack_confused_columns(ask: Callable[[Instance], Trial | None], domain: InputDomain, d: int, rng: Random) -> None:
    """It takes one call if none are confused."""
    n, d, f = domain.shape_near(_ROWS, 1 / _ROWS, d) or (0, 0, 0)
    if not f or d <= n or domain.claim.sigma is Sigma.UNKNOWN or not domain.leaves_truth_open:
        return
    draws, length = np.random.default_rng(rng.getrandbits(32)), 0.9 * math.sqrt(n - 1)

    def answer(X: Array) -> Array | None:
        given = domain.instance(X.astype(domain.claim.dtype), np.arange(n) == 0, None, f, "C", "two confused columns")
        trial = ask(given.with_sigma(1.0))
        return trial.reply.output.mean if trial and trial.reply.output else None

    columns = draws.permutation(d)
    first, suspects = columns[0], columns[1:]
    while len(suspects) > 1:
        others = np.setdiff1d(columns[1 : 2 * n], suspects)[: max(n - 1 - len(suspects), 0)]  # so that each row has one
        shares, X = np.array_split(np.concatenate([suspects, others]), n - 1), np.zeros((n, d))
        X[0, first] = 10 * length
        for row, share in zip(X[1:], shares, strict=True):
            row[share] = draws.choice([-1, 1], len(share)) * length / math.sqrt(len(share))
        if (mean := answer(X)) is None:
            return
        weights = X[1:] @ mean
        oddness = abs(weights - np.median(weights))
        if not oddness.max() > _UNEQUAL * weights.max():
            return
        suspects = shares[oddness.argmax()]
    distance = (1.05 * domain.bound(n, f, d) - math.sqrt(f / (n - f))) * n
    for sign in 1, -1:
        X = np.zeros((n, d))
        X[0, [first, suspects[0]]] = distance / math.sqrt(2), sign * distance / math.sqrt(2)
        answer(X)
