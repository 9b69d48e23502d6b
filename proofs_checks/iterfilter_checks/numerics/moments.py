"""What can be measured of weighted points, at any level of rigour."""

from typing import Protocol

from iterfilter.arithmetic import Array
from iterfilter_checks.numerics.arrays import Vector
from iterfilter_checks.numerics.interval import Real


class Moments(Protocol):
    """A FloatCloud or an ExactCloud. Each takes only vectors and clouds of its own kind."""

    def mean_minus(self, other: "Moments | Array") -> Vector:
        """μ_w less a point, or less another cloud's mean."""

    def project(self, v: Vector) -> Vector:
        """⟨v, x_i − μ_w⟩ for each point."""

    def total_variance(self) -> Real:
        """The trace of Σ_w."""
