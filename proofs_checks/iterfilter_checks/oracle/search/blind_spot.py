"""Ask the candidate where its eigensolver starts, and then attack at right angles.

Three equal clusters at the corners of a triangle tie every direction in their plane, so an iterative solver returns the
shadow of its start. If that has the angle φ, the step along it moves the mean toward the angle π − 2φ.
"""

import math
from collections.abc import Callable
from random import Random

import numpy as np
from gmpy2 import mpq

from iterfilter.arithmetic import Array
from iterfilter_checks.adversaries.domain import InputDomain
from iterfilter_checks.model.claim import Sigma
from iterfilter_checks.model.instance import Instance
from iterfilter_checks.oracle.trials.examiner import Trial


def attack_blind_spot(
    ask: Callable[[Instance], Trial | None], domain: InputDomain, n: int, d: int, rng: Random
) -> None:
    """Two calls of about this shape. Their seeds differ, so a start drawn afresh for each call gives nothing away."""
    n, d, f = domain.shape_near(n, min(max(0.02, 6.2 / n), 0.45), d) or (0, 0, 0)
    if f < 3 or d < 2 or domain.claim.sigma is Sigma.UNKNOWN or not domain.leaves_truth_open:
        return
    C, plane = float(domain.claim.threshold_at(mpq(f, n))), rng.sample(range(d), 2)

    def instance(points: Array) -> Instance:
        """The points as complex numbers in the plane, after clean rows at 0."""
        X = np.zeros((n, d), dtype=domain.claim.dtype)
        X[n - len(points) :, plane] = np.column_stack([points.real, points.imag])
        return domain.instance(X, np.arange(n) >= n - len(points), None, f, "C", "a blind spot").with_sigma(1.0)

    corners = np.exp(2j * np.pi / 3 * np.arange(f - f % 3))
    trial = ask(instance(corners * math.sqrt(1.15 * C * 2 * n / len(corners))))
    if trial is None or trial.reply.output is None or trial.reply.output.mean is None:
        return
    start = np.exp(-0.5j * np.angle(-complex(*trial.reply.output.mean[plane])))
    # A cluster across the start breaks the bound, and its spread along the start gives the solver something to find.
    m, eta = f - f % 2, f / n
    distance = (1.08 * domain.bound(n, f, d) - math.sqrt(eta / (1 - eta))) * n / m
    ask(instance(start * (1j * distance + (-1.0) ** np.arange(m) * math.sqrt(0.97 * C * n / m))))
