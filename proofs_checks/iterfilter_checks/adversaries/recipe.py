"""A recipe is a few numbers and names. Building it gives an instance that meets Assumption ② by construction."""

import math
from dataclasses import dataclass

import numpy as np
from gmpy2 import mpq
from numpy.random import Generator

from iterfilter.arithmetic import Array
from iterfilter_checks.adversaries.attacks import ATTACKS, Field
from iterfilter_checks.adversaries.domain import InputDomain
from iterfilter_checks.adversaries.originals import ORIGINALS, REMOVALS
from iterfilter_checks.model.instance import Instance

HEADINGS = ("first-axis", "any-axis", "diagonal", "alternating", "random")
ORDERS = ("shuffled", "bad-last", "bad-first", "sorted")


@dataclass(frozen=True)
class Recipe:
    n: int
    d: int
    f: int
    originals: str = "gaussian"
    removal: str = "opposite"
    attack: str = "cluster"
    level: float = 1.0  # the variance that the attack aims for, as a multiple of C
    fill: float = 1.0  # the share of the f replacements that is used
    originals_knob: float = 0.5
    attack_knob: float = 0.5
    heading: str = "first-axis"  # where the attack's direction ends up
    shift: float = 0.0  # from 0 (none) to 1 (the farthest that can be judged), on a logarithmic scale
    scale: float = 1.0  # about σ
    slack: float = 1.0  # σ over the least that meets Assumption ②
    extreme: bool = False  # whether outliers may go beyond ordinary magnitudes
    order: str = "bad-last"
    layout: str = "C"
    seed: int = 0

    @np.errstate(over="ignore", under="ignore")
    def build(self, domain: InputDomain | None = None) -> Instance:
        domain = domain or InputDomain()
        rng = np.random.default_rng(self.seed)
        m = math.ceil(self.fill * self.f)
        reach = domain.reach(self.extreme)

        originals = _standardised(ORIGINALS[self.originals](rng, self.n, self.d, m, self.originals_knob))
        ranked = originals[np.argsort(REMOVALS[self.removal](rng, originals[:, 0]), kind="stable")]
        extent = 1 + np.linalg.norm(ranked, axis=1).max()
        scale = min(self.scale, reach / extent / 4)
        removed, clean = scale * ranked[:m], scale * ranked[m:]

        aim = self.level * float(domain.claim.threshold_at(mpq(self.f, self.n)))
        sigma = scale * self.slack
        field = Field(rng, clean, removed, sigma, aim, self.attack_knob, reach, float(domain.precision.u))
        bad = ATTACKS[self.attack](field).clip(-reach, reach) if m else removed

        rows = _turned(np.vstack([removed, clean, bad]), self.heading, rng)
        if self.shift:
            distance = min(scale * domain.farthest_shift(self.n, self.f, self.d) ** self.shift, reach / 4)
            rows += distance * rng.choice([np.ones(self.d), -np.ones(self.d), rng.uniform(-1, 1, self.d)])
        if self.attack == "origin":
            rows[self.n :] = 0
        rows = rows.clip(-reach, reach).astype(domain.claim.dtype)

        order = _order(rows[m:], self.order, rng)
        tight = Instance(
            rows[m:][order],
            order >= self.n - m,
            removed=rows[:m],
            f=self.f,
            layout=self.layout,
            name=f"{self.originals} originals, {self.attack if m else 'no'} attack",
        )
        return domain.with_sigma(tight, self.slack, if_zero=sigma)


def _standardised(points: Array) -> Array:
    """Mean 0 and, unless all are equal, ‖Σ‖ = 1."""
    points -= points.mean(axis=0)
    gram = points.T @ points if len(points) >= points.shape[1] else points @ points.T
    top = math.sqrt(max(np.linalg.eigvalsh(gram)[-1], 0) / len(points))
    return points * float(1 / top if top > 1e-12 else 0)


def _turned(rows: Array, heading: str, rng: Generator) -> Array:
    """An orthogonal map that takes the first axis to the heading."""
    d = rows.shape[1]
    if heading == "first-axis":
        return rows
    if heading == "any-axis" or d == 1:
        return np.roll(rows, rng.choice([d - 1, rng.integers(d)]), axis=1) * float(rng.choice([-1, 1]))
    alternating = (-1.0) ** np.arange(d) * (np.arange(d) < d - d % 2)  # orthogonal to the diagonal
    target = {"diagonal": np.ones(d), "alternating": alternating, "random": rng.standard_normal(d)}[heading]
    mirror = np.eye(1, d)[0] - target / np.linalg.norm(target)
    mirror /= np.linalg.norm(mirror)
    small = rows / 2**20  # so that the largest floats do not overflow on the way
    turned: Array = (small - 2 * np.outer(small @ mirror, mirror)) * 2**20
    return turned


def _order(rows: Array, order: str, rng: Generator) -> Array:
    if order == "shuffled":
        return rng.permutation(len(rows))
    if order == "sorted":
        return np.argsort(rows[:, 0], kind="stable")
    return np.arange(len(rows))[:: -1 if order == "bad-first" else 1]
