"""The top eigenpair of Σ_w in a frame."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from iterfilter.arithmetic import Array
from iterfilter.arithmetic.frame import Frame

_SAFE_RANGE = 1e-150, 1e150  # of a variance whose terms, and whose square, neither overflow nor vanish
_MOST_CANCELLATION = 64  # the trace about the origin may be this many times min(n, d)·λ
_STALLED = 1e-10  # a residual this small leaves no new direction to search


class Eigenpair(NamedTuple):
    value: float
    vector: Callable[[], Array]  # the last iterate of a run does not need it, and it can cost more than the value
    accurate: bool  # if not, the frame's scale or origin cost digits, and the caller should choose a better one


def dense(frame: Frame, row_products: Array | None = None, *, likely_last: bool) -> Eigenpair:
    """Factorise the smaller Gram matrix of the rows √(w_i/W)·(x_i − μ_w). `row_products` is DDᵀ, if it is at hand."""
    gram, offset = frame.gram() if row_products is None else (_weighted(row_products, frame), np.zeros(0))
    about_origin = float(gram.trace())
    if not _SAFE_RANGE[0] < about_origin < _SAFE_RANGE[1]:  # in a rescaled frame, only if Σ_w = 0
        return Eigenpair(0.0, lambda: np.eye(1, frame.X.shape[1])[0], accurate=False)

    # Move the centre from the frame's origin to μ_w.
    if frame.tall:
        gram -= offset[:, np.newaxis] * offset
    else:
        s = np.sqrt(frame.w / frame.mass)
        gram -= s[:, np.newaxis] * (s @ gram)
        gram -= (gram @ s)[:, np.newaxis] * s

    lam, top = _top_later(gram) if likely_last else _top_now(gram)
    vector = top if frame.tall else lambda: _from_rows(frame, s, top())
    return Eigenpair(lam, vector, about_origin < _MOST_CANCELLATION * len(gram) * lam)


def _top_now(gram: Array) -> tuple[float, Callable[[], Array]]:
    values, vectors = np.linalg.eigh(gram)
    top = vectors[:, -1].copy()  # not a view that keeps every eigenvector alive
    return float(values[-1]), lambda: top


def _top_later(gram: Array) -> tuple[float, Callable[[], Array]]:
    return float(np.linalg.eigvalsh(gram)[-1]), lambda: _top_now(gram)[1]()


def _from_rows(frame: Frame, s: Array, u: Array) -> Array:
    """The eigenvector of YᵀY that belongs to the eigenvector u of YYᵀ."""
    v = frame.combine(s * (u - s * (s @ u)))
    return v / math.sqrt(v @ v)


def _weighted(row_products: Array, frame: Frame) -> Array:
    s, removed = np.sqrt(frame.w / frame.mass), frame.w == 0
    return np.where(removed | removed[:, np.newaxis], 0, row_products * s * s[:, np.newaxis])


def lanczos(frame: Frame, above: float, tolerance: float, seed: int) -> Eigenpair | None:
    """λ = vᵀΣ_w v > `above` with ‖Σ_w v − λv‖ ≤ tolerance·λ, if a few products find it. It never decides to stop."""
    q: Array = np.random.default_rng(seed).standard_normal(frame.X.shape[1:])
    basis, images = np.empty((0, len(q))), np.empty((0, len(q)))
    for products in range(1, min(frame.X.shape) // 24):  # beyond that, `dense` is cheaper
        for _ in range(2):  # twice is enough for orthogonality
            q = q - (basis @ q) @ basis
        q /= math.sqrt(q @ q)
        image = frame.combine(frame.w * frame.project(q)) / frame.mass
        if not abs(image).max() < _SAFE_RANGE[1]:
            return None
        basis, images = np.vstack([basis, q]), np.vstack([images, image])
        values, vectors = np.linalg.eigh(basis @ images.T)
        lam, v = float(values[-1]), vectors[:, -1] @ basis
        q = vectors[:, -1] @ images - lam * v
        large = lam > max(above, _SAFE_RANGE[0])
        residual = math.sqrt(q @ q)
        if large and residual <= tolerance * lam:
            return Eigenpair(lam, v.copy, accurate=True)
        if not large and (products >= 4 or residual <= _STALLED * lam):
            return None
    return None
