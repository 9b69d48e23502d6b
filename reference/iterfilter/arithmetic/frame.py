"""The points in coordinates where float64 can work on them, one cache-sized tile at a time."""

import functools
import math
from collections.abc import Iterable, Iterator

import numpy as np

from iterfilter.arithmetic import Array

TILE_ENTRIES = 2**17
_ALL = slice(None)


class Frame:
    """The matrix D with rows (x_i − origin) / 2^exponent, never formed whole. With no origin, D is X itself."""

    def __init__(self, X: Array, w: Array, origin: Array | None, exponent: int = 0) -> None:
        self.X, self.origin, self.exponent = X, origin, exponent
        self.share = w / w.sum()
        self.tall = X.shape[0] >= X.shape[1]
        self.removed = w == 0
        self._only_tile = [(_ALL, _ALL, self._tile(_ALL, _ALL))] if X.size <= TILE_ENTRIES else None

    def tiles(self) -> Iterable[tuple[slice, slice, Array]]:
        """(rows, columns, that part of D), cut across the longer side."""
        return self._only_tile or self._cut()

    def _cut(self) -> Iterator[tuple[slice, slice, Array]]:
        short, long = sorted(self.X.shape)
        width = max(TILE_ENTRIES // short, min(short, long // 16))  # thinner tiles slow the Gram product
        for start in range(0, long, width):
            part = slice(start, start + width)
            rows, columns = (part, _ALL) if self.tall else (_ALL, part)
            yield rows, columns, self._tile(rows, columns)

    def _tile(self, rows: slice, columns: slice) -> Array:
        if self.origin is None:
            return self.X[rows, columns].astype(np.float64, copy=False)
        x, origin = self.X[rows, columns], self.origin[columns]
        if self.exponent > 0:  # shrink first, or the difference could overflow
            x, origin = np.ldexp(x.astype(np.float64), -self.exponent), np.ldexp(origin, -self.exponent)
        # One order gives small arrays the same bits in any layout; for large ones, transposing costs too much.
        tile: Array = np.subtract(x, origin, order="K" if self.X.size > TILE_ENTRIES else "C")
        if self.exponent < 0:  # magnify last, or the points could
            tile = np.ldexp(tile, -self.exponent)
        tile[self.removed[rows]] = 0  # they may have overflowed
        return tile

    def combine(self, a: Array) -> Array:
        """Σ a_i D_i."""
        return _joined((a[rows] @ D for rows, _, D in self.tiles()), add=self.tall)

    @np.errstate(all="ignore")
    def scores(self, v: Array) -> Array:
        """The squares of `project`, brought to their true scale unless they would then leave the range of floats."""
        p = self.project(v)
        top = math.frexp(abs(p).max())[1]
        shift = self.exponent if abs(top + self.exponent) < 400 else -top
        tau: Array = np.square(np.ldexp(p, shift) if shift else p)
        return tau

    def project(self, v: Array) -> Array:
        """⟨v, x_i − μ_w⟩ / 2^exponent, and 0 where w_i = 0."""
        p = _joined((D @ v[columns] for _, columns, D in self.tiles()), add=not self.tall)
        p[self.removed] = 0  # they may have overflowed
        p -= self.share @ p
        p[self.removed] = 0
        return p

    def reach(self) -> Array:
        """max_j |D_ij| for each i."""
        reach = np.zeros(len(self.X))
        for rows, _, D in self.tiles():
            reach[rows] = np.maximum(reach[rows], abs(D).max(axis=1))
        return reach


def _joined(parts: Iterator[Array], add: bool) -> Array:
    """The tiles' results: terms of one sum, or pieces of one vector."""
    return functools.reduce(np.add, parts) if add else np.concatenate(list(parts))
