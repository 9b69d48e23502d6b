"""The points of a run in a plane, in numbers that stay small whatever the size of the data."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from iterfilter.arithmetic import Array
from iterfilter_checks.numerics.interval import rational, show, to_float
from iterfilter_checks.study import wording
from iterfilter_checks.study.walkthrough import Walkthrough, evenly

MAX_MARKS = {"clean": 350, "bad": 150, "removed": 60}
_NAMES = {"clean": "clean points", "bad": "bad points", "removed": "replaced originals"}
_MAX_TOOLTIPS = 100
_VIEW = 12  # a point is in view up to this multiple of the originals' reach
_FAR = 1e5  # in the picture's units; anything farther is drawn there, in its true direction


@dataclass(frozen=True)
class Group:
    """Points of one kind. Equal rows are merged: `rows` has one index for each, and `counts` its multiplicity."""

    kind: str
    points: Array
    rows: Array
    counts: Array


class Projection:
    """For d ≤ 2, the data's own axes. Above, at each step, the plane through μ_g that holds v and μ_w."""

    def __init__(self, walk: Walkthrough) -> None:
        self.walk, self.instance = walk, walk.run.instance
        self.centre = self.instance.true_mean
        X, is_bad, removed = self.instance.X, self.instance.is_bad, self.instance.removed
        self.groups = [self._merged("clean", X, ~is_bad), self._merged("bad", X, is_bad)]
        if removed is not None:
            self.groups.insert(0, self._merged("removed", removed, np.ones(len(removed), dtype=bool)))

    def _merged(self, kind: str, points: Array, chosen: Array) -> Group:
        rows = np.flatnonzero(chosen)
        keys = points if kind == "removed" else np.column_stack([points, self.walk.run.start])
        _, first, counts = np.unique(keys[rows], axis=0, return_index=True, return_counts=True)
        directions, sizes = _polar(points[rows[first]], self.centre)
        outwards = np.argsort(sizes / self.instance.d * np.linalg.norm(directions, axis=1), kind="stable")
        return Group(kind, points, rows[first][outwards], counts[outwards])

    @property
    def notes(self) -> list[str]:
        """How the picture was made, and what it leaves out."""
        d = self.instance.d
        notes = ["The data has one dimension, so a point's height shows its weight."] if d == 1 else []
        if d > 2:
            notes.append(
                f"The {d:,} dimensions are projected orthogonally, anew at each step, on the plane through μ_g that "
                "holds v and μ_w. The distances along v, which give the scores, and the error keep their true lengths."
            )
        notes += [
            f"{MAX_MARKS[group.kind]} of the {len(group.rows):,} distinct {_NAMES[group.kind]} are drawn, evenly by "
            "their rank in distance from μ_g."
            for group in self.groups
            if len(group.rows) > MAX_MARKS[group.kind]
        ]
        return notes

    def picture(self, k: int) -> dict[str, Any]:
        """Step k. A position times `unit` is a coordinate on the axes."""
        run = self.walk.run
        w, earlier = self.walk.iterates[k].weights, self.walk.iterates[max(k - 1, 0)].weights
        means = {"mean": self.walk.iterates[k].mean} if w.any() else {}
        if k:
            means["earlier"] = self.walk.iterates[k - 1].mean
        v = run.steps[max(k - 1, 0)].direction if run.steps else self.walk.iterates[0].top_eigenvector
        basis = self._basis(v, next(iter(means.values())))
        zeroed = (w == 0) & (earlier > 0)

        drawn = []
        for group in self.groups:
            shown = set(evenly(range(len(group.rows)), MAX_MARKS[group.kind]))
            if group.kind != "removed":
                shown.update(np.flatnonzero(zeroed[group.rows])[:3].tolist())
            drawn += [(group, int(group.rows[j]), int(group.counts[j])) for j in sorted(shown)]
        points = np.array([group.points[i] for group, i, _ in drawn] + list(means.values()))
        is_original = np.array([group.kind != "bad" for group, _, _ in drawn] + [False] * len(means))

        directions, sizes = _polar(points, self.centre)
        flat = directions @ basis
        bound = min(to_float(self.walk.error_bound), 1e306)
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
            mark = place(j) | {"kind": group.kind} | ({"count": count} if count > 1 else {})
            if group.kind != "removed":
                mark |= {"w": float(f"{self.instance.n * w[i]:.4g}")} | ({"zeroed": True} if zeroed[i] else {})
            if len(drawn) <= _MAX_TOOLTIPS:
                mark["at"] = wording.vector(group.points[i])
            marks.append(mark)
        return {
            "marks": marks,
            **{name: place(len(drawn) + j) for j, name in enumerate(means)},
            "centre": origin.tolist(),
            "v": (v @ basis).tolist() if k else None,
            "bound": bound / unit,
            "unit": unit,
            "box": [corners.min(axis=0).tolist(), corners.max(axis=0).tolist()],
            "axes": self._axes(own_axes, k),
        }

    def _basis(self, v: Array, mean: Array) -> Array:
        """d × 2, with orthonormal columns; for d = 1 the second is 0."""
        d = self.instance.d
        if d <= 2:
            return np.eye(d, 2)
        v = v if v.any() else np.eye(1, d)[0]
        delta = _polar(mean[np.newaxis], self.centre)[0][0]
        across = delta - (delta @ v) * v
        if np.linalg.norm(across) < 1e-9:  # μ_w is on v's line, so any second axis will do
            across = np.eye(1, d, int(abs(v).argmin()))[0] - v[abs(v).argmin()] * v
        return np.column_stack([v, across / np.linalg.norm(across)])

    def _axes(self, own: bool, k: int) -> tuple[str, str]:
        if self.instance.d > 2:
            return f"along {'v' if k else 'the top eigenvector'}, from μ_g", "across it, towards μ_w"
        suffix = "" if own else ", from μ_g"
        return (f"x{suffix}", "weight n·w_i") if self.instance.d == 1 else (f"x₁{suffix}", f"x₂{suffix}")


def _polar(points: Array, centre: Array) -> tuple[Array, Array]:
    """Each point less the centre, as 4·size·direction, where the direction's largest entry is ±1. Nothing overflows."""
    offsets = points / 4 - centre / 4
    sizes = abs(offsets).max(axis=1)
    return offsets / np.where(sizes > 0, sizes, 1)[:, np.newaxis], sizes
