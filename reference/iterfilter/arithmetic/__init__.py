"""What the loop needs of an arithmetic: pure functions of the points and the weights."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple, Protocol, TypeAlias

from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]  # of floats, or of mpmath's numbers


class Spectrum(NamedTuple):
    top_eigenvalue: Fraction
    top_eigenvector: Array
    scores: Callable[[Array], Array]  # v ↦ a positive multiple of ⟨v, x_i − μ_w⟩², and 0 where w_i = 0


class Arithmetic(Protocol):
    @property
    def unit_roundoff(self) -> float: ...

    def points(self, X: Array) -> Array: ...

    def uniform_weights(self, n: int) -> Array: ...

    def mean(self, X: Array, w: Array) -> Array: ...

    def spectrum(self, X: Array, w: Array) -> Spectrum: ...

    def export(self, values: Array) -> Array:
        """A copy for the caller to keep."""
