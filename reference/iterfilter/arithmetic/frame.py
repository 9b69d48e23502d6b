"""The points in coordinates where float64 can work on them, one cache-sized tile at a time."""

import copy
import math
from collections.abc import Iterator
from typing import Literal

import numpy as np

from iterfilter.arithmetic import Array

TILE_ENTRIES = 2**16
_FEW_COLUMNS = 24  # NumPy is slow along rows shorter than this, so such tiles are held column by column
_HARMLESS_ORIGIN = 2.0**969  # subtracting less than this from a float cannot overflow
_MIDDLE_ROWS = 101
_ALL = slice(None)


class Frame:
    """The matrix D with rows (x_i − origin) / 2^exponent, never formed whole. With no origin, D is X itself."""

    def __init__(self, X: Array, w: Array, origin: Array | None = None, exponent: int = 0) -> None:
        self.X, self.origin, self.exponent = X, origin, exponent
        self.share = w / w.sum()
        self.removed = w == 0
        self.tall = X.shape[0] >= X.shape[1]

    def about(self, origin: Array | None, exponent: int = 0) -> "Frame":
        """The same weighted points in other coordinates."""
        other = copy.copy(self)
        other.origin, other.exponent = origin, exponent
        return other

    def tiles(self, factors: Array | None = None) -> Iterator[tuple[slice, slice, Array]]:
        """(rows, columns, that part of D with each row times its factor). Each tile overwrites the one before."""
        X, origin, exponent = self.X, self.origin, self.exponent
        large = X.size > TILE_ENTRIES
        if large and origin is None and factors is None and X.dtype == np.float64 and X.flags.forc:
            yield _ALL, _ALL, X
            return
        may_overflow = exponent < 0 or (origin is not None and abs(origin).max() > _HARMLESS_ORIGIN)
        # One order gives small arrays the same bits in any layout; for large ones, transposing costs too much.
        by_columns = X.shape[1] < _FEW_COLUMNS or (large and X.strides[0] < X.strides[1])
        order: Literal["F", "C"] = "F" if by_columns else "C"
        space: Array = np.empty(0)
        for rows, columns in _cuts(X):
            tile = X[rows, columns]
            if space.shape != tile.shape:
                space = np.empty(tile.shape, order=order)
            if not large or tile.dtype != np.float64:
                space[...] = tile
                tile = space
            if exponent > 0:  # shrink first, or the difference could overflow
                tile = np.ldexp(tile, -exponent, out=space)
            if origin is not None:
                centre = np.ldexp(origin[columns], -exponent) if exponent > 0 else origin[columns]
                tile = np.subtract(tile, centre, out=space, order=order)
            if exponent < 0:  # magnify last, or the points could
                tile = np.ldexp(tile, -exponent, out=space)
            if may_overflow:
                tile[self.removed[rows]] = 0
            if factors is not None:
                tile = np.multiply(tile, factors[rows, np.newaxis], out=space, order=order)
            yield rows, columns, tile

    def combine(self, a: Array) -> Array:
        """Σ a_i D_i."""
        total = np.zeros(self.X.shape[1])
        for rows, columns, D in self.tiles():
            total[columns] += a[rows] @ D
        return total

    def times(self, v: Array) -> Array:
        """⟨v, D_i⟩ for each i."""
        p = np.zeros(len(self.X))
        for rows, columns, D in self.tiles():
            p[rows] += D @ v[columns]
        return p

    def project(self, v: Array) -> Array:
        """⟨v, x_i − μ_w⟩ / 2^exponent, and 0 where w_i = 0."""
        p, removed = self.times(v), np.flatnonzero(self.removed)
        p[removed] = 0  # they may have overflowed
        p -= self.share @ p
        p[removed] = 0
        return p

    @np.errstate(all="ignore")
    def scores(self, v: Array) -> Array:
        """The squares of `project`, brought to their true scale unless they would then leave the range of floats."""
        p = self.project(v)
        top = math.frexp(max(p.max(), -p.min()))[1]
        shift = self.exponent if abs(top + self.exponent) < 400 else -top
        tau: Array = np.square(np.ldexp(p, shift) if shift else p, out=p)
        return tau

    def reach(self) -> Array:
        """max_j |D_ij| for each i, and 0 where w_i = 0."""
        reach = np.zeros(len(self.X))
        for rows, _, D in self.tiles():
            reach[rows] = np.maximum(reach[rows], abs(D).max(axis=1))
        reach[self.removed] = 0
        return reach


def column_medians(X: Array) -> Array:
    """In each column, a value that lies among the clean ones, however wild the bad rows are."""
    half, width = len(X) // 2, max(1, TILE_ENTRIES // len(X))
    blocks = (X[:, start : start + width].T.copy() for start in range(0, X.shape[1], width))
    return np.concatenate([np.partition(block, half)[:, half].copy() for block in blocks])


@np.errstate(all="ignore")
def distances_from_middle(X: Array) -> Array:
    """How far each row is from the medians of a few rows. It is cheap, and no guarantee rests on it."""
    middle = column_medians(X[:: len(X) // _MIDDLE_ROWS + 1]).astype(np.float64)
    return Frame(X, np.ones(len(X)), middle).reach()


def _cuts(X: Array) -> Iterator[tuple[slice, slice]]:
    """(rows, columns) of each tile. The cuts go across the longer side."""
    short, long = sorted(X.shape)
    width = max(TILE_ENTRIES // short, min(short, long // 16))  # thinner tiles slow the Gram product
    for start in range(0, long, width):
        part = slice(start, start + width)
        yield (part, _ALL) if long == len(X) else (_ALL, part)
