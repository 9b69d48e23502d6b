"""What the loop needs of an arithmetic: pure functions of the points and the weights."""

from fractions import Fraction
from typing import Any, Protocol, TypeAlias

from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]  # of floats, or of mpmath's numbers
Scalar: TypeAlias = Any  # an entry of such an array

HEADROOM = 1 + Fraction(1, 2**16)  # on a bound of the clean score, for the rounding of the projections


class Spectrum(Protocol):
    @property
    def top_eigenvalue(self) -> Fraction: ...

    @property
    def top_eigenvector(self) -> Array: ...

    def scores(self, v: Array) -> Array:
        """A positive multiple of ⟨v, x_i − μ_w⟩², and 0 where w_i = 0."""

    def projections(self, v: Array, C: Fraction) -> tuple[Array, Scalar]:
        """k·⟨v, x_i − o⟩ for every row, and k²C·HEADROOM, for some o and k > 0. Only the clean rows need be right."""


class Arithmetic(Protocol):
    @property
    def unit_roundoff(self) -> float: ...

    def points(self, X: Array) -> Array: ...

    def uniform_weights(self, n: int) -> Array: ...

    def mean(self, X: Array, w: Array) -> Array: ...

    def spectrum(self, X: Array, w: Array) -> Spectrum: ...

    def export(self, values: Array) -> Array:
        """A copy for the caller to keep."""
