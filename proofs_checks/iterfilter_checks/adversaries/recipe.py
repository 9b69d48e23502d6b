"""A recipe is a few numbers and names. Building it gives an instance that meets Assumption ② by construction."""

import math
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from gmpy2 import mpq
from numpy.random import Generator

from iterfilter.arithmetic import Array
from iterfilter_checks.adversaries.arrangement import row_order, shift_direction, turned
from iterfilter_checks.adversaries.attacks import ATTACKS, BY_COLUMN, Field
from iterfilter_checks.adversaries.domain import InputDomain
from iterfilter_checks.adversaries.escorts import escort_size, escorted
from iterfilter_checks.adversaries.originals import ORIGINALS, REMOVALS
from iterfilter_checks.adversaries.values import Origin, Values
from iterfilter_checks.model.claim import Inliers, Spread
from iterfilter_checks.model.instance import Instance


class Aim(StrEnum):
    THRESHOLD = "threshold"  # the variance along the attack is `level` times C
    BOUND = "bound"  # left in, the attack makes the error `level` times the claimed bound


# The fields of a recipe that are inherited together, but for its size.
TRAITS = (
    ("originals", "originals_knob"),
    ("removal",),
    ("attack", "attack_knob"),
    ("escort", "paired"),
    ("level", "aim"),
    ("most_bad",),
    ("heading",),
    ("shift",),
    ("scale", "slack", "values"),
    ("order",),
    ("place",),
    ("layout",),
    ("sequence",),
    ("seed",),
)


@dataclass(frozen=True)
class Recipe:
    n: int
    d: int
    f: int
    originals: str = "gaussian"
    removal: str = "opposite"
    attack: str = "cluster"
    escort: str = "none"
    paired: bool = False  # whether escorts come in opposite pairs, which leave the mean where it is
    level: float = 1.0
    aim: Aim = Aim.THRESHOLD
    most_bad: int | None = None  # how many of the f replacements are used
    most_steps: int = 10**9  # about how many steps the attack may cost the lecture's loop
    originals_knob: float = 0.5
    attack_knob: float = 0.5
    heading: str = "first-axis"  # where the attack's direction ends up
    shift: float | Origin = 0.0  # from 0 (none) to 1 (the farthest that can be judged), on a logarithmic scale
    scale: float = 1.0  # about the originals' spread
    slack: float = 1.0  # σ over the least that meets Assumption ②
    values: Values = Values.REAL
    order: str = "as drawn"  # of the clean rows
    place: str = "last"  # of the bad rows
    layout: str = "C"
    sequence: str = ""  # how the oracle makes two calls of it, if it does
    seed: int = 0

    @np.errstate(all="ignore")
    def build(self, domain: InputDomain | None = None) -> Instance:
        domain = domain or InputDomain()
        rng = np.random.default_rng(self.seed)
        m = self.f if self.most_bad is None else min(self.f, self.most_bad)
        reach = domain.reach(self.values is Values.EXTREME)
        # n points span fewer than n dimensions, so wide data is made in few columns and then spread over all.
        width = self.d if domain.claim.inliers is Inliers.GAUSSIAN else min(self.d, max(2 * self.n, 128))
        originals = _standardised(ORIGINALS[self.originals](rng, self.n, width, m, self.originals_knob))
        scale = min(self.scale, reach / (1 + math.sqrt(width) * abs(originals).max()) / 4)
        originals *= scale
        gone = _lowest(REMOVALS[self.removal](rng, originals[:, 0]), m)
        removed, clean = originals.compress(gone, axis=0), originals.compress(~gone, axis=0)

        sigma = scale * self.slack
        bad = removed
        if m:
            escorts = escort_size(self.escort, m, width, self.most_steps, self.paired)
            field = self._field(rng, clean, m - escorts, sigma, reach, domain)
            bad = ATTACKS[self.attack](field).clip(-reach, reach)
            if escorts:
                bad = escorted(field, bad, self.escort, escorts, self.paired).clip(-reach, reach)
        order = row_order(clean, m, self.order, self.place, rng)
        rows = np.concatenate([clean, bad, removed]).take(np.concatenate([order, self.n + np.arange(m)]), axis=0)
        rows = turned(rows, "any-axis" if self.attack in BY_COLUMN else self.heading, self.d, rng)
        is_bad = order >= self.n - m
        if self.values is Values.EXTREME:  # a turn can take the largest rows out of range
            rows = np.nan_to_num(rows)
        if isinstance(self.shift, Origin):
            farthest = scale * domain.farthest_shift(self.n, self.f, self.d) if domain.for_candidate else math.inf
            rows -= self.shift.among(rows[: self.n], is_bad).clip(-farthest, farthest)  # beyond, nothing can be judged
        elif self.shift:
            distance = min(scale * domain.farthest_shift(self.n, self.f, self.d) ** self.shift, reach / 4)
            rows += distance * shift_direction(rows[is_bad.argmax()] - rows[is_bad.argmin()], rng)
        rows = self.values.of(rows.clip(-reach, reach, out=rows), is_bad, rng).astype(domain.claim.dtype, copy=False)

        name = f"{self.originals} originals, {self.attack if m else 'no'} attack"
        tight = domain.instance(rows[: self.n], is_bad, rows[self.n :], self.f, self.layout, name)
        return domain.with_sigma(tight, self.slack, if_zero=sigma)

    def _field(self, rng: Generator, clean: Array, m: int, sigma: float, reach: float, domain: InputDomain) -> Field:
        claim, eta = domain.claim, self.f / self.n
        C = float(claim.threshold_at(mpq(self.f, self.n)))
        along = float((clean[:, 0] / sigma).var())
        pull = None
        if self.aim is Aim.BOUND and claim.kappa is None:
            # The removed originals are placed after the answer is seen, and add this much to its error.
            gain = math.sqrt(max(1 - (1 - eta) * along, 0) * eta / (1 - eta)) * domain.leaves_truth_open
            pull = max(self.level * domain.bound(self.n, self.f, self.d) - gain, gain / 10)
        elif self.aim is Aim.BOUND:
            trace = float((clean / sigma).var(axis=0).sum()) or 1e-4
            spread = min(trace, self.slack**-2) if claim.spread is Spread.SPECTRAL else trace
            pull = self.level * domain.bound(self.n, self.f, self.d) * math.sqrt(spread)
        centre = np.full(len(clean), 1 / len(clean)) @ clean
        u = float(domain.precision.u)
        return Field(
            rng, clean, centre, along, m, sigma, C, self.level * C, pull, self.attack_knob, self.most_steps, reach, u
        )


def _standardised(points: Array) -> Array:
    """Mean 0 and, unless all are equal, ‖Σ‖ = 1."""
    points -= np.full(len(points), 1 / len(points)) @ points
    gram = points.T @ points if len(points) >= points.shape[1] else points @ points.T
    top = math.sqrt(max(np.linalg.eigvalsh(gram)[-1], 0) / len(points))
    points *= 1 / top if top > 1e-12 else 0
    return points


def _lowest(keys: Array, count: int) -> Array:
    """A mask of the lowest keys, and of the first among equals. Unlike `argpartition`, it is the same everywhere."""
    last = np.partition(keys, count)[count]
    lowest: Array = keys < last
    lowest[np.flatnonzero(keys == last)[: count - lowest.sum()]] = True
    return lowest
