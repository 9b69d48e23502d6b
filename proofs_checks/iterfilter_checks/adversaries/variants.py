"""Simpler variants of an instance. Each has its ground truth and σ worked out afresh."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from iterfilter.arithmetic import Array
from iterfilter.errors import IterfilterError
from iterfilter_checks.adversaries.domain import InputDomain, rounds_exactly
from iterfilter_checks.model.claim import Sigma
from iterfilter_checks.model.instance import Instance

Changes = dict[str, Any]
_MOST_PIECES = 8


def variant(instance: Instance, changes: Changes, domain: InputDomain, tight: bool = False) -> Instance | None:
    """The instance with these changes, if a candidate may be judged on it. Unless `tight`, σ has three digits."""
    given = {name: changes.get(name, getattr(instance, name)) for name in ("X", "removed", "f", "layout")}
    try:
        with np.errstate(all="ignore"):
            X = np.asarray(given.pop("X")).astype(domain.claim.dtype, copy=False)
            least = domain.instance(X, changes.get("bad", instance.is_bad), name=instance.name, **given)
    except IterfilterError:
        return None
    sigma = least.sigma or changes.get("sigma", instance.sigma)
    if domain.claim.sigma is Sigma.ONE:
        choices = [1.0]
    elif domain.claim.kappa is not None:
        choices = [sigma]
    else:
        rounded = [float(f"{sigma * factor:.3g}") for factor in (1 - 1e-9, 1.005)[least.X.size > 400 :]]
        choices = [sigma * (1 + 1e-6)] if tight else rounded
    return next(filter(domain.admits, map(least.with_sigma, choices)), None)


def mapped(instance: Instance, transform: Callable[[Array], Array]) -> Changes:
    with np.errstate(all="ignore"):
        return {
            "X": transform(instance.X),
            "removed": None if instance.removed is None else transform(instance.removed),
        }


def centre(instance: Instance) -> Array:
    """A clean value in each column."""
    middle: Array = np.quantile(instance.X[~instance.is_bad], 0.5, axis=0, method="lower")
    return middle


def centred(instance: Instance, at: Array | float = 0.0) -> Changes:
    return mapped(instance, lambda rows: rows - centre(instance) + at)


def in_units_of(instance: Instance, unit: float) -> Changes:
    return mapped(instance, lambda rows: rows / unit) | {"sigma": instance.sigma / unit}


def nearer(instance: Instance, most: float) -> Changes:
    """With no outlier more than `most` σ from the centre in any coordinate."""
    with np.errstate(over="ignore"):
        low, high = centre(instance) - most * instance.sigma, centre(instance) + most * instance.sigma
    return {"X": np.where(instance.is_bad[:, np.newaxis], instance.X.clip(low, high), instance.X)}


def with_rows(instance: Instance, rows: Array) -> Changes:
    is_bad = instance.is_bad[rows]
    removed = None if instance.removed is None else instance.removed[np.cumsum(instance.is_bad)[rows[is_bad]] - 1]
    spare = (instance.f - len(instance.bad)) * len(rows) // instance.n
    f = int(is_bad.sum()) + spare or min(instance.f, 1)
    return {"X": instance.X[rows], "bad": is_bad, "removed": removed, "f": f}


def fewer_columns(instance: Instance) -> Iterator[Changes]:
    by_interest = np.argsort(
        -np.nan_to_num(abs(instance.X / 2 - centre(instance) / 2), nan=np.inf).max(axis=0), kind="stable"
    )
    kept = [np.sort(by_interest[:count]) for count in (1, 2, instance.d // 2, 3 * instance.d // 4)]
    kept += [np.delete(np.arange(instance.d), piece) for piece in _pieces(np.arange(instance.d))]
    for columns in kept:
        if 0 < len(columns) < instance.d:
            yield mapped(instance, partial(np.take, indices=columns, axis=1))


def fewer_rows(instance: Instance) -> Iterator[Changes]:
    clean, bad = np.flatnonzero(~instance.is_bad), instance.bad
    # Thin both groups alike, which keeps η; then one group alone.
    for clean_share, bad_share in (0.1, 0.1), (0.5, 0.5), (0.75, 0.75), (0.5, 1), (1, 0.5):
        for extra in range(3):
            rows = np.sort(np.concatenate([_spread(clean, clean_share, extra), _spread(bad, bad_share, 0)]))
            changes = with_rows(instance, rows)
            if rounds_exactly(changes["f"], len(rows)) == rounds_exactly(instance.f, instance.n):
                if len(rows) < instance.n:
                    yield changes
                break
    for piece in _pieces(np.arange(instance.n)) if instance.n > 1 else ():
        yield with_rows(instance, np.delete(np.arange(instance.n), piece))


def thinned(instance: Instance, share: float) -> Changes:
    """This share of the rows and, if there are many, of the columns."""
    clean = _spread(np.flatnonzero(~instance.is_bad), share, 1)  # one more, so that they stay the majority
    changes = with_rows(instance, np.sort(np.concatenate([clean, _spread(instance.bad, share, 0)])))
    columns = math.ceil(share * instance.d) if instance.d > 16 else instance.d
    f = min(changes["f"], (len(changes["X"]) - 1) // 2)
    return changes | {"X": changes["X"][:, :columns], "removed": None, "f": f}


def plainer(instance: Instance) -> Iterator[Changes]:
    if instance.layout != "C":
        yield {"layout": "C"}
    if instance.removed is not None:
        yield {"removed": None}
    if instance.f > len(instance.bad):
        yield {"f": len(instance.bad)}
    if centre(instance).any():
        yield centred(instance)
    if instance.least_sigma == 0 and instance.sigma != 1:  # then σ is ours to choose
        yield {"sigma": 1.0}
    if not 0.1 <= instance.sigma <= 10:
        for share in (1, 0.5):
            yield in_units_of(instance, 10.0 ** round(share * math.log10(instance.sigma)))
    if (np.diff(instance.is_bad.astype(int)) < 0).any():
        yield with_rows(instance, np.argsort(instance.is_bad, kind="stable"))


def tamer(instance: Instance) -> Iterator[Changes]:
    """Outliers brought nearer."""
    for exponent in (1, 2, 3, 4, 6, 9, 12, 18, 28, 45, 80, 120, 160, 240):
        changes = nearer(instance, 10.0**exponent)
        if np.array_equal(changes["X"], instance.X):
            return
        yield changes


def less_shifted(instance: Instance) -> Iterator[Changes]:
    """The data moved to a round place nearer the origin."""
    middle = centre(instance)
    for exponent in (1, 2, 3, 4, 6, 8, 10, 12):
        place = 10.0 ** (exponent + round(math.log10(instance.sigma)))
        if place >= abs(middle).max() / 2:
            return
        yield centred(instance, at=place * np.sign(middle))


def rounder(instance: Instance) -> Iterator[Changes]:
    """Each value kept to a few digits of its distance from the centre, or of σ if that is larger."""
    for digits in (1, 2, 3, 5) if instance.X.size <= 20_000 and not instance.non_finite else ():
        changes = mapped(instance, partial(_rounded, instance=instance, digits=digits))
        if np.array_equal(changes["X"], instance.X):
            return
        yield changes


def _rounded(rows: Array, instance: Instance, digits: int) -> Array:
    sizes = np.maximum(abs(rows / 2 - centre(instance) / 2), instance.sigma / 2)
    places = digits - 1 - np.floor(np.log10(sizes) + math.log10(2)).astype(int)
    kept = np.minimum(places + np.floor(np.log10(np.maximum(abs(rows), 1e-300))).astype(int), 16)
    # Through decimal text, so that each value is the float that its short form reads back as.
    rounded: Array = np.vectorize(lambda x, k: float(f"{x:.{k}e}") if k >= 0 else 0.0)(rows, kept)
    return rounded


def _pieces(indices: Array) -> list[Array]:
    return np.array_split(indices, min(len(indices), _MOST_PIECES))


def _spread(indices: Array, share: float, extra: int) -> Array:
    count = min(math.ceil(share * len(indices)) + extra, len(indices))
    return np.take(indices, np.linspace(0, len(indices) - 1, count).round().astype(np.intp))
