"""The filter in four replaceable parts, so that an answer can be one of them."""

from collections.abc import Callable
from typing import Any

import numpy as np

from iterfilter import bounds
from iterfilter.arithmetic import Array


def moments(X: Array, w: Array) -> tuple[Array, Array]:
    mean = w @ X / w.sum()
    return mean, (X - mean).T * w @ (X - mean) / w.sum()


def threshold(eta: float, sigma: float) -> float:
    return float(bounds.critical_threshold(eta) * sigma**2)


def scores(X: Array, mean: Array, v: Array) -> Array:
    tau: Array = ((X - mean) @ v) ** 2
    return tau


def update(w: Array, tau: Array) -> Array:
    after: Array = (1 - tau / tau[w > 0].max()) * w
    return after


PARTS: dict[str, Callable[..., Any]] = {part.__name__: part for part in (moments, threshold, scores, update)}


def assembled(replaced: dict[str, Callable[..., Any]], X: Array, eta: float, sigma: float) -> dict[str, Any]:
    """The recorded run. It ends early rather than hang or lose all its mass, so that a wrong part can be judged."""
    part = PARTS | replaced
    w = np.full(len(X), 1 / len(X))
    steps: list[dict[str, Array]] = []
    while True:
        mean, covariance = part["moments"](X, w.copy())
        values, vectors = np.linalg.eigh(covariance)
        if values[-1] <= part["threshold"](eta, sigma) or len(steps) == len(X):
            break
        v = vectors[:, -1]
        after = np.array(part["update"](w.copy(), part["scores"](X, mean, v)), dtype=float)
        steps.append({"direction": v, "weights": after})
        w = after
        if not w.any():
            break
    return {"mean": mean, "weights": w, "steps": steps}
