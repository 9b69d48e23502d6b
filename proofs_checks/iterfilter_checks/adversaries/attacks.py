"""What the adversary puts in. Each attack returns m rows; any rows at all make a valid instance."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from iterfilter.arithmetic import Array

LONERS = 7  # as many as there are edges to put them at


@dataclass(frozen=True)
class Field:
    """What the adversary sees, in coordinates where μ_g = 0 and the attack comes along the first axis."""

    rng: Generator
    clean: Array
    centre: Array  # the clean mean
    along: float  # the clean variance on the first axis; this and the next lengths are in units of σ
    m: int
    sigma: float
    C: float
    aim: float  # the variance to aim for
    pull: float | None  # or else, how far to move the mean
    knob: float  # in [0, 1]; each attack reads it in its own way
    most_steps: int
    reach: float  # no coordinate may be larger
    u: float  # the unit roundoff

    @property
    def d(self) -> int:
        return int(self.clean.shape[1])

    def distance(self, count: int) -> float:
        """How far from the clean mean `count` coincident points meet the aim by themselves."""
        alpha = count / (count + len(self.clean))
        if self.pull is not None:
            return min(self.sigma * self.pull / alpha, self.reach)
        unused = max(self.aim - (1 - alpha) * self.along, 0)
        return min(self.sigma * math.sqrt(unused / (alpha * (1 - alpha))), self.reach)

    def groups(self, most: int | None = None) -> Array:
        """A number for each point, from 0 up. A group may cost a step, so there are no more than can be afforded."""
        return np.arange(self.m) % min(self.most_steps, most or self.m)

    def far(self, share: float) -> float:
        """A distance so far along the logarithmic scale from the aim's to the greatest possible."""
        near = max(self.distance(self.m), self.sigma)
        return min(float(near ** (1 - share) * self.reach**share), self.reach)

    def place(self, distances: Array | float, axes: Array | int = 0) -> Array:
        """m points at these distances from the clean mean, along these axes."""
        points = np.tile(self.centre, (self.m, 1))
        points[np.arange(self.m), axes] += distances
        return points

    def signs(self) -> Array:
        return self.rng.choice([-1.0, 1.0], self.m)


def cluster(at: Field) -> Array:
    """Duplicates of one point."""
    return at.place(at.distance(at.m))


def blurred(at: Field) -> Array:
    """A cluster of distinct points, with up to the inliers' own spread."""
    return cluster(at) + at.knob * at.sigma * at.rng.uniform(-1, 1, (at.m, at.d))


def camouflaged(at: Field) -> Array:
    """Inliers in every direction but one."""
    points = at.clean[at.rng.integers(len(at.clean), size=at.m)]
    points[:, 0] = cluster(at)[:, 0]
    return points


def own_norm(at: Field) -> Array:
    """No farther from the centre than a typical inlier, yet in high dimension far along one direction."""
    typical = float(np.median(np.linalg.norm(at.clean / at.sigma, axis=1)))
    return at.place(at.sigma * typical * (1 - at.knob**2 / 2))


def every_axis(at: Field) -> Array:
    """The same few standard deviations out in every coordinate, which is little in each."""
    spreads = (at.clean / at.sigma).std(axis=0) + 1e-9
    points: Array = at.place(0) + at.distance(at.m) * (spreads / np.linalg.norm(spreads))
    return points


def at_the_median(at: Field) -> Array:
    """A cluster that pushes the median of every column, and brings the plain mean to just the same place."""
    pushed = np.median(np.concatenate([at.clean, np.full((at.m, at.d), np.inf)]), axis=0)
    points: Array = at.place(0) + (pushed - at.centre) * (1 + len(at.clean) / at.m)
    return points


def smoke(at: Field) -> Array:
    """A cluster whose points also lift other directions to just under C, which leaves an eigensolver a small gap."""
    points, count = cluster(at), min(at.m, at.d) - 1
    if count:
        noise = at.rng.standard_normal((at.m, count))
        noise = np.linalg.qr(noise - noise.mean(axis=0))[0]
        taken = (at.clean[:, 1 : count + 1] / at.sigma).var(axis=0).max()
        room = max((0.99 - 0.25 * at.knob**2) * at.C - taken, 0)
        points[:, 1 : count + 1] += at.sigma * math.sqrt(room * (at.m + len(at.clean))) * noise
    return points


def loners(at: Field) -> Array:
    """A few single points that each meet the aim, on separate axes and scales. The others form a cluster that does."""
    points = at.place(at.distance(max(at.m - LONERS, 1)))
    ranks = at.rng.permutation(min(at.m, LONERS))
    distances = 1.3 * at.distance(1) * (2 + 8 * at.knob) ** (ranks // at.d) * (1 + ranks / 16)
    points[: len(ranks)] = at.centre
    points[np.arange(len(ranks)), ranks % at.d] += distances
    return points


def two_sided(at: Field) -> Array:
    """Clusters on both sides, whose pulls on the mean cancel."""
    few = max(1, int(at.knob * at.m / 2))
    many = max(1, at.m - few)
    return at.place(at.distance(at.m) * np.where(np.arange(at.m) < few, -math.sqrt(many / few), math.sqrt(few / many)))


def bell(at: Field) -> Array:
    """A third of all rows far out on both sides, which gives the data a Gaussian's skewness and kurtosis."""
    count = min(at.m, 2 * max(round((at.m + len(at.clean)) / 6), 1))
    sides = (-1.0) ** np.arange(at.m) * (np.arange(at.m) < count - count % 2)
    return at.place(at.distance(at.m) * (1 + sides * 10 ** (2 + 2 * at.knob)))


def decoy(at: Field) -> Array:
    """A few far points to draw the first steps, and a cluster that is at the aim once they are gone."""
    paired = at.m > 2 and at.rng.random() < 0.5  # in opposite pairs, the decoys leave the mean where it is
    few = 2 * max(1, int(at.knob**2 * (at.m - 1) / 2)) if paired else max(1, int(at.knob**2 * at.m))
    is_decoy = np.arange(at.m) < few
    near = at.distance(max(1, at.m - few))
    away = max(at.far(at.rng.uniform(0.1, 1) ** 3), min(near * at.rng.uniform(2, 10), at.reach))
    sides = (-1.0) ** np.arange(at.m) if paired else at.rng.choice([-1.0, 1.0])
    points = at.place(np.where(is_decoy, away * sides, near), is_decoy * at.rng.integers(at.d))
    points[is_decoy, 0] += near * ((at.m - few) / (at.m - few + len(at.clean)))  # about the mean of all the others
    return points


def strata(at: Field) -> Array:
    """A few clusters at unrelated scales: each is invisible until the farther ones are gone."""
    groups = 2 + int(3 * at.knob)
    distances = np.array([at.far(share) for share in (1, at.rng.random() / 8, *at.rng.random(groups - 2))])
    group = np.arange(at.m) % groups
    return at.place((distances * at.rng.choice([-1, 1], groups))[group], at.rng.integers(at.d, size=groups)[group])


def scales(at: Field) -> Array:
    """A few clusters, each several times farther than the last."""
    groups = 2 + int(4 * at.knob)
    group = np.arange(at.m) % groups
    axes = at.rng.integers(at.d, size=groups) * at.rng.integers(2)
    return at.place(at.distance(at.m) * at.rng.uniform(1.5, 30) ** group, axes[group])


def ladder(at: Field) -> Array:
    """Every point at its own scale, so that a step removes only one."""
    group = at.groups()
    count, near = group.max() + 1, max(at.distance(at.m // (group.max() + 1)), at.sigma)
    ratio = min(1.1 * 30 ** (at.knob**2), (at.reach / near) ** (1 / count))
    rungs = near * ratio ** np.arange(count)
    return at.place((rungs * at.signs()[:count] if at.rng.random() < 0.3 else rungs)[group])


def ramp(at: Field) -> Array:
    """A continuous spread from the inliers outwards, with no gap to cut at."""
    group = at.groups()
    heights = (1 - group / (group.max() + 1)) ** (0.3 + 3 * at.knob)
    return at.place(at.distance(at.m) * heights / (heights.mean() if at.pull else math.sqrt(np.mean(heights**2))))


def orthogonal(at: Field) -> Array:
    """Many directions, each at the aim: a step can attend to only one."""
    directions = math.ceil(min(at.m, at.d, at.most_steps) ** min(0.3 + at.knob, 1))
    axes = np.arange(at.m) % directions
    tilt = 1 + axes * at.rng.choice([0, 1e-9, 1e-2, 1e-2])  # tied, nearly tied and distinct eigenvalues
    return at.place(at.distance(at.m // directions) * tilt, axes)


def fan(at: Field) -> Array:
    """Orthogonal directions that each lean a little on every axis, so that a clean spike there is zeroed first."""
    side = min(at.m, at.d, at.most_steps)
    ranks = np.arange(side)
    basis = np.cos(np.pi * np.outer(ranks + 0.5, ranks) / side)
    basis = basis / np.linalg.norm(basis, axis=0) * (1 + (1 + at.knob) * ranks / side / 40)[:, np.newaxis]
    points = at.place(0)
    points[:, :side] += at.distance(at.m // side) * basis[np.arange(at.m) % side]
    return points


def scattered(at: Field) -> Array:
    """Noise in all directions, at all scales."""
    sizes = at.distance(1) * 10 ** at.rng.uniform(-1, 4 * at.knob, (at.m, 1))
    points: Array = at.place(0) + (sizes * at.rng.standard_normal((at.m, at.d)))[at.groups()]
    return points


def near_ties(at: Field) -> Array:
    """Far points a few roundings apart, which a step leaves with tiny weights that still matter."""
    gaps = at.rng.integers(0, 1 + min(at.m, 30), at.m) * at.u * at.rng.choice([2, 1e2, 1e4])
    return at.place(at.far(at.knob) * (1 - gaps))


def copies(at: Field) -> Array:
    """Duplicates of the outermost clean point, which shares their fate."""
    return at.clean[np.full(at.m, at.clean[:, 0].argmax())].copy()


def mirror(at: Field) -> Array:
    """The outermost clean points reflected, so that nothing tells which side is the bad one."""
    middle = np.median(at.clean, axis=0)
    outermost = at.clean[np.argsort(-abs(at.clean - middle)[:, 0], kind="stable")[: at.m]]
    reflected: Array = 2 * middle - outermost
    return reflected


def far(at: Field) -> Array:
    return at.place(at.far(at.knob**2))


def extreme(at: Field) -> Array:
    """As large as the claim allows, in every coordinate."""
    points: Array = at.reach * at.rng.choice([-1.0, 1.0, 0.6, 0.0], (at.m if at.knob < 0.5 else 1, at.d)) + at.place(0)
    return points


BY_COLUMN = "every-axis", "at-the-median"  # these aim at the columns, so they must not be turned
ATTACKS: dict[str, Callable[[Field], Array]] = {
    "cluster": cluster,
    "far": far,
    "blurred": blurred,
    "camouflaged": camouflaged,
    "own-norm": own_norm,
    "every-axis": every_axis,
    "at-the-median": at_the_median,
    "smoke": smoke,
    "loners": loners,
    "two-sided": two_sided,
    "bell": bell,
    "decoy": decoy,
    "scales": scales,
    "strata": strata,
    "ladder": ladder,
    "ramp": ramp,
    "orthogonal": orthogonal,
    "fan": fan,
    "scattered": scattered,
    "near-ties": near_ties,
    "mirror": mirror,
    "copies": copies,
    "extreme": extreme,
}
