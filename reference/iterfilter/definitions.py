"""μ_w, Σ_w and τ, as the notes write them. Row i of X is the point x_i.

They are exact on arrays of fractions. In floats they can overflow or cancel, so the loop gets the same quantities from
`arithmetic/`, which the tests hold to these.
"""

from iterfilter.arithmetic import Array


def mean(X: Array, w: Array) -> Array:
    """μ_w = Σ w_i x_i / Σ w_i."""
    mu_w: Array = w @ X / w.sum()
    return mu_w


def covariance(X: Array, w: Array) -> Array:
    """Σ_w = Σ w_i (x_i − μ_w)(x_i − μ_w)ᵀ / Σ w_i."""
    centred = X - mean(X, w)
    Sigma_w: Array = (w * centred.T) @ centred / w.sum()
    return Sigma_w


def scores(X: Array, mu_w: Array, v: Array) -> Array:
    """τ_i = ⟨v, x_i − μ_w⟩²."""
    tau: Array = ((X - mu_w) @ v) ** 2
    return tau
