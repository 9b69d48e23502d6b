"""The filter in four replaceable parts, so that an answer can be one of them."""

from collections.abc import Callable
from typing import Any

import numpy as np

from iterfilter import bounds
from iterfilter.arithmetic import Array
from iterfilter.definitions import covariance, mean, scores


def moments(X: Array, w: Array) -> tuple[Array, Array]:
    return mean(X, w), covariance(X, w)


def threshold(eta: float, sigma: float) -> float:
    return float(bounds.critical_threshold(eta) * sigma**2)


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
        mu_w, Sigma_w = part["moments"](X, w.copy())
        values, vectors = np.linalg.eigh(Sigma_w)
        if values[-1] <= part["threshold"](eta, sigma) or len(steps) == len(X):
            break
        v = vectors[:, -1]
        after = np.array(part["update"](w.copy(), part["scores"](X, mu_w, v)), dtype=float)
        steps.append({"direction": v, "weights": after})
        w = after
        if not w.any():
            break
    return {"mean": mu_w, "weights": w, "steps": steps}
