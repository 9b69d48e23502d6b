"""What a run returns, and the radius that it can vouch for."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from iterfilter import bounds
from iterfilter.arithmetic import Array
from iterfilter.problem import Problem
from iterfilter.weights import Iterate


@dataclass(frozen=True, eq=False)
class Result:
    """`mean` is within `radius` of the originals' mean if η and σ are right; None if σ is unknown or C < C*."""

    mean: Array
    weights: Array
    iterations: int
    radius: float | None

    @classmethod
    def of(cls, problem: Problem, final: Iterate, iterations: int) -> "Result":
        mean, export = final.mean, final.arithmetic.export
        radius = _radius(problem, final, mean) if problem.guaranteed else None
        return cls(export(mean), export(final.weights), iterations, radius)

    def _repr_html_(self) -> str:
        rows = {
            "mean": np.array2string(self.mean, precision=6, threshold=20, separator=", "),
            "radius": "none: σ is unknown or C is below C*" if self.radius is None else f"{self.radius:.6g}",
            "iterations": self.iterations,
            "mass kept": f"{float(self.weights.sum()):.4f}",
            "points at weight 0": f"{np.count_nonzero(self.weights == 0)} of {len(self.weights)}",
        }
        cells = "".join(f"<tr><th>{name}</th><td>{value}</td></tr>" for name, value in rows.items())
        return f"<table><caption>Robust mean</caption>{cells}</table>"


def _radius(problem: Problem, final: Iterate, mean: Array) -> float:
    """The sharp form of Obs 2 at the final λ, plus the rounding of λ and of the mean (derived in spec/rounding.md)."""
    assert problem.sigma is not None
    n, d = final.points.shape
    u = final.arithmetic.unit_roundoff
    lam = final.top_eigenvalue
    exact = root(bounds.sharp_radius_squared(problem.eta, lam, problem.sigma**2))
    lam_rounding = 512 * (n + d) * min(n, d) * u
    summing = 4 * (n + 2) * u * math.sqrt(min(n, d)) * root(lam)
    storing = math.sqrt(d) * ((2 * u + (4 * n * u) ** 2) * float(abs(mean).max()) + (2 + n * bool(lam)) * math.ulp(0.0))
    return float((exact + summing + storing) * (1 + lam_rounding + 2.0**-50))


def root(square: Fraction) -> float:
    """The square root of a fraction that may itself be outside the range of floats."""
    top, bottom = square.numerator, square.denominator
    half = (top.bit_length() - bottom.bit_length()) // 2
    scaled = top / (bottom << 2 * half) if half >= 0 else (top << -2 * half) / bottom
    try:
        return math.ldexp(math.sqrt(scaled), half)
    except OverflowError:
        return math.inf
