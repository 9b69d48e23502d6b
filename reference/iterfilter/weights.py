"""Weights on the points, and what the lecture derives from them: W, μ_w, ‖Σ_w‖, v and τ."""

from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property

from iterfilter.arithmetic import Arithmetic, Array, Scalar, Spectrum


@dataclass(frozen=True, eq=False)
class Iterate:
    """The state of the loop. Each derived quantity is computed when it is first read."""

    points: Array = field(repr=False)
    weights: Array
    arithmetic: Arithmetic = field(repr=False)

    def __post_init__(self) -> None:
        self.weights.setflags(write=False)

    def with_weights(self, weights: Array) -> "Iterate":
        return Iterate(self.points, weights, self.arithmetic)

    @cached_property
    def mass(self) -> Scalar:
        """W = Σ w_i."""
        return self.weights.sum()

    @property
    def mean(self) -> Array:
        """μ_w = Σ w_i x_i / W."""
        return self.arithmetic.mean(self.points, self.weights)

    @property
    def top_eigenvalue(self) -> Fraction:
        """λ = ‖Σ_w‖, as a fraction because the variance of floats can lie far outside their range."""
        return self._spectrum.top_eigenvalue

    @property
    def top_eigenvector(self) -> Array:
        """A unit v with Σ_w v = λv, for λ > 0."""
        return self._spectrum.top_eigenvector

    def scores(self, v: Array) -> Array:
        """τ_i = ⟨v, x_i − μ_w⟩² where w_i > 0. Near the ends of the range of floats all are scaled alike."""
        return self._spectrum.scores(v)

    def projections(self, v: Array, C: Fraction) -> tuple[Array, Scalar]:
        """⟨v, x_i⟩ for every row, and C. Floats measure both from an origin and in a unit that suit the clean rows."""
        return self._spectrum.projections(v, C)

    @cached_property
    def _spectrum(self) -> Spectrum:
        return self.arithmetic.spectrum(self.points, self.weights)


@dataclass(frozen=True)
class Step:
    """One pass through the loop, from one iterate to the next."""

    before: Iterate
    after: Iterate

    @property
    def direction(self) -> Array:
        """v, the unit vector along which the points were scored."""
        return self.before.top_eigenvector

    @property
    def weights(self) -> Array:
        """The weights after the update."""
        return self.after.weights
