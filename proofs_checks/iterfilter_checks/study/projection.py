"""Points in a plane, in numbers that stay small whatever the size of the data."""

import math
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import numpy as np

from iterfilter.arithmetic import Array
from iterfilter_checks.model.instance import Instance
from iterfilter_checks.numerics.interval import rational, show
from iterfilter_checks.study import wording
from iterfilter_checks.study.walkthrough import evenly


class Origin(StrEnum):
    REMOVED = "removed"
    CLEAN = "clean"
    BAD = "bad"


MAX_MARKS = {Origin.CLEAN: 350, Origin.BAD: 150, Origin.REMOVED: 60}
_NAMES = {Origin.CLEAN: "clean points", Origin.BAD: "bad points", Origin.REMOVED: "replaced originals"}
_MAX_TOOLTIPS = 100
_VIEW = 12  # a point is in view up to this multiple of the originals' reach
_FAR = 1e5  # in the picture's units; anything farther is drawn there, in its true direction


@dataclass(frozen=True)
class Group:
    """Points of one origin. Equal rows are merged: `rows` has one index for each, and `counts` its multiplicity."""

    origin: Origin
    points: Array
    rows: Array
    counts: Array


class Projection:
    """For d ≤ 2, the data's own axes; above, a plane through μ_g. Equal rows stay apart if their `weights` differ."""

    def __init__(self, instance: Instance, weights: Array) -> None:
        self.instance, self.centre = instance, instance.true_mean
        X, is_bad, removed = instance.X, instance.is_bad, instance.removed
        self.groups = [
            self._merged(Origin.CLEAN, X, ~is_bad, weights),
            self._merged(Origin.BAD, X, is_bad & np.isfinite(X).all(axis=1), weights),
        ]
        if removed is not None:
            everyone = np.ones(len(removed), dtype=bool)
            self.groups.insert(0, self._merged(Origin.REMOVED, removed, everyone, everyone))

    def _merged(self, origin: Origin, points: Array, chosen: Array, weights: Array) -> Group:
        rows = np.flatnonzero(chosen)
        keys = np.column_stack([points[rows], weights[rows]]) + 0.0
        whole_rows = keys.view(f"V{keys.itemsize * keys.shape[1]}").ravel()  # far quicker to sort than axis=0
        _, first, counts = np.unique(whole_rows, return_index=True, return_counts=True)
        directions, sizes = _polar(points[rows[first]], self.centre)
        outwards = np.argsort(sizes / self.instance.d * np.linalg.norm(directions, axis=1), kind="stable")
        return Group(origin, points, rows[first][outwards], counts[outwards])

    @property
    def omissions(self) -> list[str]:
        notes = ["Rows that hold NaN or ±Inf are not drawn."] if self.instance.non_finite else []
        return notes + [
            f"{MAX_MARKS[group.origin]} of the {len(group.rows):,} distinct {_NAMES[group.origin]} are drawn, evenly "
            "by their rank in distance from μ_g."
            for group in self.groups
            if len(group.rows) > MAX_MARKS[group.origin]
        ]

    def picture(
        self, w: Array, zeroed: Array, means: dict[str, Array], bound: float, plane: dict[str, Array], v: Array | None
    ) -> dict[str, Any]:
        """A position times `unit` is a coordinate. `plane` names two vectors that span it, if d > 2."""
        basis = self._basis(*plane.values())
        drawn = []
        for group in self.groups:
            shown = set(evenly(range(len(group.rows)), MAX_MARKS[group.origin]))
            if group.origin is not Origin.REMOVED:
                shown.update(np.flatnonzero(zeroed[group.rows])[:3].tolist())
            drawn += [(group, int(group.rows[j]), int(group.counts[j])) for j in sorted(shown)]
        points = np.array([group.points[i] for group, i, _ in drawn] + list(means.values()))
        is_original = np.array([group.origin is not Origin.BAD for group, _, _ in drawn] + [False] * len(means))

        directions, sizes = _polar(points, self.centre)
        flat, bound = directions @ basis, min(bound, 1e306)
        reach = max(bound / 4, (abs(flat).max(axis=1) * sizes)[is_original].max()) or sizes.max() or 1.0
        unit = 10.0 ** max(math.floor(math.log10(reach)), -307)
        own_axes = self.instance.d <= 2 and abs(self.centre).max() / 1e3 <= reach
        origin = self.centre @ basis / unit if own_axes else np.zeros(2)
        with np.errstate(over="ignore"):
            offsets = flat * np.minimum(4 * (sizes / unit), _FAR)[:, np.newaxis]
        near = offsets[abs(offsets).max(axis=1) <= _VIEW * 4 * (reach / unit)]
        corners = np.vstack([near, np.full(2, bound / unit), np.full(2, -bound / unit)]) + origin

        def place(j: int) -> dict[str, Any]:
            x, y = (offsets[j] + origin).round(4).tolist()
            if abs(offsets[j]).max() <= 4 * reach / unit:
                return {"x": x, "y": y}
            distance = 4 * rational(sizes[j]) * rational(np.linalg.norm(directions[j]))
            return {"x": x, "y": y, "away": show(distance, 3)}

        marks = []
        for j, (group, i, count) in enumerate(drawn):
            mark = place(j) | {"kind": group.origin} | ({"count": count} if count > 1 else {})
            if group.origin is not Origin.REMOVED:
                mark |= {"w": float(f"{self.instance.n * w[i]:.4g}")} | ({"zeroed": True} if zeroed[i] else {})
            if len(drawn) <= _MAX_TOOLTIPS:
                mark["at"] = wording.vector(group.points[i])
            marks.append(mark)
        return {
            "marks": marks,
            **{name: place(len(drawn) + j) for j, name in enumerate(means)},
            "centre": origin.tolist(),
            "v": None if v is None else (v @ basis).tolist(),
            "flat": self.instance.d == 1,
            "bound": bound / unit,
            "unit": unit,
            "box": [corners.min(axis=0).tolist(), corners.max(axis=0).tolist()],
            "axes": self._axes(own_axes) if self.instance.d <= 2 else list(plane),
        }

    def towards(self, point: Array) -> Array:
        """The direction from μ_g, which does not overflow."""
        direction: Array = _polar(point[np.newaxis], self.centre)[0][0]
        return direction

    def _basis(self, first: Array, second: Array) -> Array:
        """d × 2, with orthonormal columns; for d = 1 the second is 0."""
        d = self.instance.d
        if d <= 2:
            return np.eye(d, 2)
        u = first / np.linalg.norm(first) if first.any() else np.eye(1, d)[0]
        across = second - (second @ u) * u
        if np.linalg.norm(across) < 1e-9:  # the two are on one line, so any second axis will do
            across = np.eye(1, d, int(abs(u).argmin()))[0] - u[abs(u).argmin()] * u
        return np.column_stack([u, across / np.linalg.norm(across)])

    def _axes(self, own: bool) -> tuple[str, str]:
        suffix = "" if own else ", from μ_g"
        return (f"x{suffix}", "weight n·w_i") if self.instance.d == 1 else (f"x₁{suffix}", f"x₂{suffix}")


def _polar(points: Array, centre: Array) -> tuple[Array, Array]:
    """Each point less the centre, as 4·size·direction, where the direction's largest entry is ±1. Nothing overflows."""
    offsets = points / 4 - centre / 4
    sizes = abs(offsets).max(axis=1)
    return offsets / np.where(sizes > 0, sizes, 1)[:, np.newaxis], sizes
