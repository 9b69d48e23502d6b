"""The reference as a candidate that shows all its work, to be judged like any other."""

from fractions import Fraction
from typing import Any

from numpy.typing import ArrayLike

import iterfilter


def recorded_filter(
    X: ArrayLike,
    eta: float | Fraction,
    sigma: float | None = None,
    threshold: float | None = None,
    digits: int | None = None,
    non_finite: bool = False,
) -> dict[str, Any]:
    steps: list[dict[str, Any]] = []

    def record(step: iterfilter.Step) -> None:
        steps.append({"direction": step.direction, "weights": step.weights})

    result = iterfilter.robust_mean(X, eta, sigma, threshold, digits=digits, non_finite=non_finite, on_step=record)
    return {"mean": result.mean, "weights": result.weights, "steps": steps}
