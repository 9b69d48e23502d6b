"""The top eigenpair of Σ_w in a frame."""

import math
from typing import Any, NamedTuple

import numpy as np

from iterfilter.arithmetic import Array
from iterfilter.arithmetic.frame import Frame

RESIDUAL_TOLERANCE = 1e-10  # an iterative answer has ‖Σ_w v − λv‖ ≤ this · λ
_SAFE_RANGE = 1e-150, 1e150  # of a variance whose terms, and whose square, neither overflow nor vanish
_MOST_CANCELLATION = 64  # the trace about the origin may be this many times min(n, d)·λ


class Eigenpair(NamedTuple):
    value: float
    vector: Array
    accurate: bool  # if not, the frame's scale or origin cost digits, and the caller should choose a better one


def dense(frame: Frame, row_products: Array | None = None) -> Eigenpair:
    """Factorise the smaller Gram matrix of the rows √(w_i/W)·(x_i − μ_w). `row_products` is DDᵀ, if it is at hand."""
    s = np.sqrt(frame.share)
    if row_products is None:
        gram, offset = _weighted_gram(frame, s)
    else:
        gram = np.where(frame.removed | frame.removed[:, np.newaxis], 0, row_products * s * s[:, np.newaxis])
    about_origin = float(gram.trace())
    if not _SAFE_RANGE[0] < about_origin < _SAFE_RANGE[1]:  # in a rescaled frame, only if Σ_w = 0
        return Eigenpair(0.0, np.eye(1, frame.X.shape[1])[0], accurate=False)

    # Move the centre from the frame's origin to μ_w.
    if frame.tall:
        gram -= offset[:, np.newaxis] * offset
    else:
        gram -= s[:, np.newaxis] * (s @ gram)
        gram -= (gram @ s)[:, np.newaxis] * s

    values, vectors = np.linalg.eigh(gram)
    lam, v = float(values[-1]), vectors[:, -1]
    if not frame.tall:
        v = frame.combine(s * (v - s * (s @ v)))
        v /= math.sqrt(v @ v)
    return Eigenpair(lam, v, about_origin < _MOST_CANCELLATION * len(gram) * lam)


def _weighted_gram(frame: Frame, s: Array) -> tuple[Array, Array]:
    """With Y_i = s_i D_i: YᵀY and sᵀY for a tall frame, YYᵀ for a wide one."""
    gram: Any = 0
    offset: Any = 0
    for rows, _, D in frame.tiles():
        Y = D * s[rows, np.newaxis]
        if frame.tall:
            gram += Y.T @ Y
            offset += s[rows] @ Y
        else:
            gram += Y @ Y.T
    return gram, offset


def lanczos(frame: Frame, above: float, seed: int) -> Eigenpair | None:
    """A converged eigenpair with λ > `above`, if a few products with Σ_w find one. It never decides to stop."""
    q: Array = np.random.default_rng(seed).standard_normal(frame.X.shape[1:])
    basis, images = np.empty((0, len(q))), np.empty((0, len(q)))
    for products in range(1, min(frame.X.shape) // 24):  # beyond that, `dense` is cheaper
        for _ in range(2):  # twice is enough for orthogonality
            q = q - (basis @ q) @ basis
        q /= math.sqrt(q @ q)
        image = frame.combine(frame.share * frame.project(q))
        if not abs(image).max() < _SAFE_RANGE[1]:
            return None
        basis, images = np.vstack([basis, q]), np.vstack([images, image])
        values, vectors = np.linalg.eigh(basis @ images.T)
        lam, v = float(values[-1]), vectors[:, -1] @ basis
        q = vectors[:, -1] @ images - lam * v
        large = lam > max(above, _SAFE_RANGE[0])
        if math.sqrt(q @ q) <= RESIDUAL_TOLERANCE * lam or (products >= 4 and not large):
            return Eigenpair(lam, v, accurate=True) if large else None
    return None
