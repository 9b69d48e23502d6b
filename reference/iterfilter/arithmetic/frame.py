"""The points in coordinates where float64 can work on them, one cache-sized tile at a time."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from iterfilter.arithmetic import Array

TILE_ENTRIES = 2**15
_FEW_COLUMNS = 8  # NumPy is slow along rows shorter than this, so such tiles are held column by column
_SHORT_ROWS = 64  # and still pays for each row up to here
_VERY_FEW_COLUMNS = 3  # up to here the roots of the weights cost more than a symmetric product saves
_WIDE_TILE = 4096  # columns; shorter runs of memory are slow to read
_HARMLESS_ORIGIN = 2.0**969  # subtracting less than this from a float cannot overflow
_LEAST_MASS = 2.0**-20
_MIDDLE_ROWS = 101
_ALL = slice(None)


@dataclass(frozen=True)
class Frame:
    """The matrix D with rows (x_i − origin) / 2^exponent, never formed whole. With no origin, D is X itself.

    Where w_i = 0, row i of D is finite but otherwise arbitrary. `mass` is Σ w_i.
    """

    X: Array
    w: Array
    mass: float
    origin: Array | None = None
    exponent: int = 0

    @classmethod
    def of(cls, X: Array, w: Array) -> "Frame":
        """About 0. Only the ratios of the weights matter, and tiny ones would make the sums underflow."""
        mass = float(w.sum())
        return cls(X, w, mass) if mass > _LEAST_MASS else cls(X, w / mass, 1.0)

    @classmethod
    def unweighted(cls, X: Array) -> "Frame":
        return cls(X, np.broadcast_to(1.0, len(X)), len(X))

    def about(self, origin: Array | None, exponent: int = 0) -> "Frame":
        return Frame(self.X, self.w, self.mass, origin, exponent)

    @property
    def tall(self) -> bool:
        return len(self.X) >= len(self.X.T)

    def gram(self) -> tuple[Array, Array]:
        """With Y_i = √(w_i/W)·D_i: YᵀY and the weighted mean of D for a tall frame, YYᵀ and 0 for a wide one."""
        side = min(self.X.shape)
        gram, mean = np.zeros((side, side)), np.zeros(side)
        for rows, _, D in self.tiles():
            w = self.w[rows]
            if self.tall and side <= _VERY_FEW_COLUMNS:
                gram += np.multiply(D.T, w, order="C") @ D
                mean += w @ D
                continue
            roots, scratch = np.sqrt(w), None if np.may_share_memory(D, self.X) else D
            Y = np.multiply(D, roots[:, np.newaxis], out=scratch, order="F" if D.shape[1] < _FEW_COLUMNS else "K")
            if self.tall:
                gram += Y.T @ Y
                mean += roots @ Y
            else:
                gram += Y @ Y.T
        gram /= self.mass
        return gram, mean / self.mass

    def row_products(self) -> Array:
        """DDᵀ."""
        tiles = [self.X] if self._is_plain else (D for _, _, D in self.tiles())
        return sum((D @ D.T for D in tiles), np.zeros((len(self.X), len(self.X))))

    def tiles(self) -> Iterator[tuple[slice, slice, Array]]:
        """(rows, columns, that part of D). Each tile may overwrite the last."""
        X, w, origin, exponent = self.X, self.w, self.origin, self.exponent
        large = X.size > TILE_ENTRIES
        # One order gives small arrays the same bits in any layout; for large ones, transposing costs too much.
        by_columns = X.shape[1] < _FEW_COLUMNS or (large and X.strides[0] < X.strides[1])
        order: Literal["F", "C"] = "F" if by_columns else "C"
        may_overflow = exponent < 0 or (origin is not None and abs(origin).max() > _HARMLESS_ORIGIN)
        centre = origin if origin is None or exponent <= 0 else np.ldexp(origin, -exponent)
        # With the centre in every row of a tile, one flat loop subtracts it.
        repeat = centre is not None and large and self.tall and not by_columns and X.shape[1] < _SHORT_ROWS
        cuts = list(_cuts(X))
        memory = np.empty((1 + repeat, X[cuts[0]].size))  # as two blocks, they would be paged in afresh on each pass
        if repeat:
            memory[1].reshape(-1, X.shape[1])[:] = centre
        for rows, columns in cuts:
            tile = X[rows, columns]
            space = memory[0, : tile.size].reshape(tile.shape, order=order)
            if not large or tile.dtype != np.float64:
                space[...] = tile
                tile = space
            if exponent > 0:  # shrink first, or the difference could overflow
                tile = np.ldexp(tile, -exponent, out=space)
            if centre is not None:
                centres = memory[1, : tile.size].reshape(tile.shape) if repeat else centre[columns]
                tile = np.subtract(tile, centres, out=space, order=order)
            if exponent < 0:  # magnify last, or the points could
                tile = np.ldexp(tile, -exponent, out=space)
            if may_overflow:
                tile[w[rows] == 0] = 0
            yield rows, columns, tile

    def combine(self, a: Array) -> Array:
        """Σ a_i D_i."""
        if self._is_plain:
            return np.asarray(np.dot(a, self.X))
        total = np.zeros(self.X.shape[1])
        for rows, columns, D in self.tiles():
            total[columns] += a[rows] @ D
        return total

    def times(self, v: Array) -> Array:
        """⟨v, D_i⟩ for each i."""
        if self._is_plain:
            return np.asarray(np.dot(self.X, v))
        if not self.tall:
            return sum((D @ v[columns] for _, columns, D in self.tiles()), np.zeros(len(self.X)))
        p = np.empty(len(self.X))
        for rows, _, D in self.tiles():
            np.dot(D, v, out=p[rows])  # for one column, `@` is several times slower
        return p

    def project(self, v: Array) -> Array:
        """⟨v, x_i − μ_w⟩ / 2^exponent, and 0 where w_i = 0."""
        p, removed = self.times(v), np.flatnonzero(self.w == 0)
        p[removed] = 0  # they may have overflowed
        p -= self.w @ p / self.mass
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
        """max_j |D_ij| for each i."""
        reach = np.zeros(len(self.X))
        for rows, _, D in self.tiles():
            reach[rows] = np.maximum(reach[rows], abs(D).max(axis=1))
        return reach

    @property
    def _is_plain(self) -> bool:
        """Whether BLAS can read D where it lies."""
        X = self.X
        return self.origin is None and X.size > TILE_ENTRIES and X.dtype == np.float64 and X.flags.forc


def column_medians(X: Array) -> Array:
    """In each column, a value that lies among the clean ones, however wild the bad rows are."""
    half, width = len(X) // 2, max(1, TILE_ENTRIES // len(X))
    blocks = (X[:, start : start + width].T.copy() for start in range(0, X.shape[1], width))
    return np.concatenate([np.partition(block, half)[:, half].copy() for block in blocks])


@np.errstate(all="ignore")
def distances_from_middle(X: Array) -> Array:
    """How far each row is from the medians of a few rows. It is cheap, and no guarantee rests on it."""
    middle = column_medians(X[:: len(X) // _MIDDLE_ROWS + 1]).astype(np.float64)
    return Frame.unweighted(X).about(middle).reach()


def _cuts(X: Array) -> Iterator[tuple[slice, slice]]:
    """(rows, columns) of each tile. The cuts go across the longer side."""
    short, long = sorted(X.shape)
    efficient = short if long == len(X) else max(short, _WIDE_TILE)  # thinner tiles slow the Gram product
    width = max(TILE_ENTRIES // short, min(efficient, long // 16))
    width = math.ceil(long / max(long // width, 1))  # so that no sliver is left over
    for start in range(0, long, width):
        part = slice(start, start + width)
        yield (part, _ALL) if long == len(X) else (_ALL, part)
