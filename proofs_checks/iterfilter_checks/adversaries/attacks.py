"""What the adversary puts in. Each attack returns m rows; any rows at all make a valid instance."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from iterfilter.arithmetic import Array


@dataclass(frozen=True)
class Field:
    """What the adversary sees, in coordinates where μ_g = 0 and the attack comes along the first axis."""

    rng: Generator
    clean: Array
    removed: Array
    sigma: float
    aim: float  # the variance to aim for, in units of σ²
    knob: float  # in [0, 1]; each attack reads it in its own way
    reach: float  # no coordinate may be larger
    u: float  # the unit roundoff

    @property
    def m(self) -> int:
        return len(self.removed)

    @property
    def d(self) -> int:
        return int(self.clean.shape[1])

    def distance(self, count: int) -> float:
        """How far from the clean mean `count` coincident points bring the variance on their axis to the aim."""
        alpha = count / (count + len(self.clean))
        clean_part = (1 - alpha) * float((self.clean[:, 0] / self.sigma).var())
        return min(self.sigma * math.sqrt(max(self.aim - clean_part, 0) / (alpha * (1 - alpha))), self.reach)

    def far(self, share: float) -> float:
        """A distance so far along the logarithmic scale from the aim's to the greatest possible."""
        near = max(self.distance(self.m), self.sigma)
        return min(float(near ** (1 - share) * self.reach**share), self.reach)

    def place(self, distances: Array | float, axes: Array | int = 0) -> Array:
        """m points at these distances from the clean mean, along these axes."""
        points = np.tile(self.clean.mean(axis=0), (self.m, 1))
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


def two_sided(at: Field) -> Array:
    """Clusters on both sides, whose pulls on the mean cancel."""
    few = max(1, int(at.knob * at.m / 2))
    many = max(1, at.m - few)
    return at.place(at.distance(at.m) * np.where(np.arange(at.m) < few, -math.sqrt(many / few), math.sqrt(few / many)))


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
    rungs = np.geomspace(at.far(0), at.far(0.3 + 0.7 * at.knob), at.m)
    return at.place(rungs * at.signs() if at.rng.random() < 0.3 else rungs)


def ramp(at: Field) -> Array:
    """A continuous spread from the inliers outwards, with no gap to cut at."""
    heights = np.linspace(1, 0, at.m, endpoint=False) ** (0.3 + 3 * at.knob)
    return at.place(at.distance(at.m) * heights / math.sqrt(np.mean(heights**2)))


def orthogonal(at: Field) -> Array:
    """Many directions, each at the aim: a step can attend to only one."""
    directions = math.ceil(min(at.m, at.d) ** min(0.3 + at.knob, 1))
    axes = np.arange(at.m) % directions
    tilt = 1 + axes * at.rng.choice([0, 1e-9, 1e-2])  # tied, nearly tied and distinct eigenvalues
    return at.place(at.distance(at.m // directions) * tilt, axes)


def fan(at: Field) -> Array:
    """Orthogonal directions that each lean a little on every axis, so that a clean spike there is zeroed first."""
    side = min(at.m, at.d)
    ranks = np.arange(side)
    basis = np.cos(np.pi * np.outer(ranks + 0.5, ranks) / side)
    basis = basis / np.linalg.norm(basis, axis=0) * (1 + (1 + at.knob) * ranks / side / 40)[:, np.newaxis]
    points = at.place(0)
    points[:, :side] += at.distance(at.m // side) * basis[np.arange(at.m) % side]
    return points


def scattered(at: Field) -> Array:
    """Noise in all directions, at all scales."""
    sizes = at.distance(1) * 10 ** at.rng.uniform(-1, 4 * at.knob, (at.m, 1))
    return at.place(0) + sizes * at.rng.standard_normal((at.m, at.d))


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


ATTACKS: dict[str, Callable[[Field], Array]] = {
    "cluster": cluster,
    "far": far,
    "blurred": blurred,
    "camouflaged": camouflaged,
    "own-norm": own_norm,
    "two-sided": two_sided,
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
    "origin": cluster,  # moved there once the data has been shifted
}
