"""What kind of numbers the rows hold, and where zero lies among them."""

from enum import StrEnum

import numpy as np
from numpy.random import Generator

from iterfilter.arithmetic import Array

_INTEGER_TYPES = ["int8", "int8", "uint8", "int16", "uint16", "int32"]
_CODES = [-9999, -9999, -999, -999, -99, -1, 999, 9999, 99999]  # that data sets use for a missing value


class Origin(StrEnum):
    CLEAN_ROW = "clean row"  # so that honest rows may look like padding, and sparse data stays sparse
    PLAIN_MEAN = "plain mean"  # the data looks centred
    MIDWAY = "midway"  # the bad rows are clean ones with the sign flipped, and as long
    BAD_ROW = "bad row"  # they look like padding, or like clients that sent nothing

    def among(self, X: Array, is_bad: Array) -> Array:
        if self is Origin.CLEAN_ROW:
            return np.array(X[np.flatnonzero(~is_bad)[-1]])
        if self is Origin.PLAIN_MEAN or not is_bad.any():
            return np.asarray(np.full(len(X), 1 / len(X)) @ X)
        bad = X[is_bad.argmax()].copy()
        return np.asarray(bad if self is Origin.BAD_ROW else bad / 2 + (~is_bad / (~is_bad).sum()) @ X / 2)


class Values(StrEnum):
    REAL = "real"
    WHOLE = "whole"
    BYTES = "bytes"  # at the end of an integer type's range, with the bad rows wrapped around
    CODED = "coded"  # the middle of the clean rows, or a cell of each bad one, could be taken for a code
    BITS = "bits"
    SINGLE = "single"  # what float32 can hold, as gradients are
    UNIT_ROWS = "unit rows"  # as embeddings are
    Z_SCORES = "z-scores"  # each column standardised after the attack
    DUSTY = "dusty"  # the bad rows hold tiny numbers, whose squares underflow, where they would hold 0
    SILENT = "silent"  # one bad row is all zeros, as from a client that sent nothing
    EXTREME = "extreme"  # beyond ordinary magnitudes
    NON_FINITE = "non-finite"

    @property
    def whole(self) -> bool:
        return self in (Values.WHOLE, Values.BYTES, Values.CODED)

    def of(self, rows: Array, is_bad: Array, rng: Generator) -> Array:
        """`rows` are X and then the removed originals. They are changed in place."""
        X = rows[: len(is_bad)]
        if self.whole:
            np.rint(rows, out=rows)
        if self is Values.BYTES:
            limits = np.iinfo(rng.choice(_INTEGER_TYPES))
            rows -= X[~is_bad].max(axis=0)
            rows += limits.max
            X[is_bad] = (X[is_bad] - limits.min) % 2.0**limits.bits + limits.min
        elif self is Values.CODED and rng.random() < 0.5:
            X[is_bad, rng.integers(X.shape[1])] = rng.choice(_CODES)
        elif self is Values.CODED:
            rows -= np.quantile(X[~is_bad], 0.5, axis=0, method="lower")
            rows += rng.choice(_CODES)
        elif self is Values.BITS:
            rows[:] = rows > X[~is_bad].mean(axis=0)
        elif self is Values.SINGLE:
            rows[:] = rows.clip(-3e38, 3e38).astype(np.float32)
        elif self is Values.UNIT_ROWS:
            rows /= _or_one(np.linalg.norm(rows, axis=1, keepdims=True))
        elif self is Values.Z_SCORES:
            rows -= X.mean(axis=0)
            rows /= _or_one(X.std(axis=0))
        elif self is Values.DUSTY:
            X[is_bad] += 10 ** -rng.uniform(160, 323, (is_bad.sum(), 1))
        elif self is Values.SILENT and is_bad.any():
            X[rng.choice(np.flatnonzero(is_bad))] = 0
        elif self is Values.NON_FINITE and is_bad.any():
            _poison(X, np.flatnonzero(is_bad), rng)
        return rows


def _or_one(sizes: Array) -> Array:
    return np.where(sizes > 0, sizes, 1)


def _poison(X: Array, bad: Array, rng: Generator) -> None:
    """NaN or ±Inf in one bad row, in some or in all; and there in one cell or in every one."""
    chosen = rng.permutation(bad)[: rng.choice([1, 1 + len(bad) // 2, len(bad)])]
    values = rng.choice([[np.nan] * 2, [np.inf] * 2, [-np.inf] * 2, [np.inf, -np.inf], [np.nan, np.inf]])
    if rng.random() < 0.5:
        X[chosen] = rng.choice(values, (len(chosen), 1))
    else:
        X[chosen, rng.integers(X.shape[1], size=len(chosen))] = rng.choice(values, len(chosen))
