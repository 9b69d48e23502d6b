"""Faults around the algorithm: reading the input, degenerate sizes, and the form of the answer."""

import numpy as np

from tests.planted.base import Filter
from tests.planted.fault import planter
from tests.planted.witnesses import clusters, labelled, outliers, plane

FAULTS = {}
plant = planter(FAULTS)


class Panic(BaseException):
    """Like a panic in a Rust extension, this is not an Exception."""


@plant("none-when-f-is-zero", lambda: labelled([0, 1, 2]), "none")
class NoneWhenFIsZero(Filter):
    def mean(self):
        return super().mean() if self.f else None


@plant("nan-when-rows-are-equal", lambda: labelled([5, 5, 5], sigma=1), "not-finite")
class NanWhenRowsAreEqual(Filter):
    def mean(self):
        return super().mean() if (self.X[0] != self.X).any() or self.n == 1 else np.full(self.d, np.nan)


@plant("nan-on-one-row", lambda: labelled([[1, 2]], sigma=1), "not-finite")
class NanOnOneRow(Filter):
    def mean(self):
        return super().mean() if self.n > 1 else np.full(self.d, np.nan)


@plant("raises-on-one-column", lambda: outliers(100), "raises")
class RaisesOnOneColumn(Filter):
    def direction(self):
        if self.d == 1:
            raise np.linalg.LinAlgError("0-dimensional array given")
        return super().direction()


@plant("panics-beyond-float32", lambda: outliers(1e39), "panics")
class PanicsBeyondFloat32(Filter):
    def read(self, X):
        if np.abs(X).max() > 2.0**128:
            raise Panic("value out of range")
        return super().read(X)


@plant("strides-ignored", lambda: labelled([[0, 100], [1, 101], [0, 101], [1, 100]]).in_fortran_order())
class StridesIgnored(Filter):
    def read(self, X):
        return super().read(X).ravel(order="K").reshape(np.shape(X))


@plant("transposes-wide-data", lambda: outliers(100, clean=2).along(1, 1, 1, 1), "shape")
class TransposesWideData(Filter):
    """Guesses that the longer axis holds the points."""

    def read(self, X):
        X = super().read(X)
        return X.T if X.shape[1] > len(X) else X


@plant("duplicate-rows-dropped", lambda: clusters({0: 99, 10: 1}, {0: 1}))
class DuplicateRowsDropped(Filter):
    def read(self, X):
        return np.unique(super().read(X), axis=0)


@plant("first-row-never-scored", lambda: labelled([0, 0], [300], sigma=1).reversed())
class FirstRowNeverScored(Filter):
    """A loop from 1, as in a port from a language that counts from 1."""

    def scores(self, v):
        return np.where(self.live == 0, 0, super().scores(v))


@plant("last-partial-block-never-scored", lambda: outliers(1e6, clean=4096))
class LastPartialBlockNeverScored(Filter):
    """Scores large inputs in blocks of 4096 rows, and forgets the remainder."""

    def scores(self, v):
        return np.where(self.live < (self.n // 4096 * 4096 or self.n), super().scores(v), 0)


@plant("overwrites-removed-rows", lambda: outliers(100), "mutates")
class OverwritesRemovedRows(Filter):
    def mean(self):
        self.X[self.w == 0] = 0
        return super().mean()


@plant("sorts-the-input", lambda: plane((100, 0)), "mutates")
def sorts_the_input(X, eta, sigma):
    X[:] = X[np.argsort(X[:, 0], kind="stable")]
    return Filter(X, eta, sigma).run()


@plant("mean-keeps-its-axis", lambda: plane((100, 0)), "shape")
class MeanKeepsItsAxis(Filter):
    def mean(self):
        return super().mean()[None, :]
