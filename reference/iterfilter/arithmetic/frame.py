"""The points in coordinates where float64 can work on them, one cache-sized tile at a time."""

from collections.abc import Iterable, Iterator

import numpy as np

from iterfilter.arithmetic import Array

_TILE_ENTRIES = 2**17
_ALL = slice(None)


class Frame:
    """The matrix D with rows (x_i − origin) / 2^exponent, and 0 where w_i = 0. It is never formed whole."""

    def __init__(self, X: Array, w: Array, origin: Array, exponent: int = 0) -> None:
        self.X, self.w, self.origin, self.exponent = X, w, origin, exponent
        self.tall = X.shape[0] >= X.shape[1]
        self._removed = w == 0
        self._only_tile = [(_ALL, _ALL, self._tile(_ALL, _ALL))] if X.size <= _TILE_ENTRIES else None

    def tiles(self) -> Iterable[tuple[slice, slice, Array]]:
        """(rows, columns, that part of D), cut across the longer side."""
        return self._only_tile or self._cut()

    def _cut(self) -> Iterator[tuple[slice, slice, Array]]:
        short, long = sorted(self.X.shape)
        width = max(_TILE_ENTRIES // short, min(short, long // 16))  # thinner tiles slow the Gram product
        for start in range(0, long, width):
            part = slice(start, start + width)
            rows, columns = (part, _ALL) if self.tall else (_ALL, part)
            yield rows, columns, self._tile(rows, columns)

    def _tile(self, rows: slice, columns: slice) -> Array:
        x, origin = self.X[rows, columns], self.origin[columns]
        if self.exponent > 0:  # shrink first, or the difference could overflow
            x, origin = np.ldexp(x, -self.exponent, dtype=np.float64), np.ldexp(origin, -self.exponent)
        tile: Array = np.subtract(x, origin, order="C")  # one order, so one result for every memory layout
        if self.exponent < 0:  # magnify last, or the points could
            tile = np.ldexp(tile, -self.exponent)
        tile[self._removed[rows]] = 0
        return tile

    def combine(self, a: Array) -> Array:
        """Σ a_i D_i."""
        total = np.zeros(self.X.shape[1])
        for rows, columns, D in self.tiles():
            total[columns] += a[rows] @ D
        return total

    @np.errstate(all="ignore")
    def project(self, v: Array) -> Array:
        """⟨v, x_i − μ_w⟩ / 2^exponent, and 0 where w_i = 0."""
        p = np.zeros(len(self.X))
        for rows, columns, D in self.tiles():
            p[rows] += D @ v[columns]
        p -= self.w @ p / self.w.sum()
        p[self._removed] = 0
        return p

    def reach(self) -> Array:
        """max_j |D_ij| for each i."""
        reach = np.zeros(len(self.X))
        for rows, _, D in self.tiles():
            reach[rows] = np.maximum(reach[rows], abs(D).max(axis=1))
        return reach
