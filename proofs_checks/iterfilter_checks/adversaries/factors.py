"""The independent factors of a case, and how a recipe is drawn from them."""

import functools
import itertools
import math
from collections.abc import Iterator, Mapping
from random import Random
from typing import Any, NamedTuple, Protocol

import numpy as np

from iterfilter_checks.adversaries.domain import InputDomain
from iterfilter_checks.adversaries.recipe import Aim, Recipe
from iterfilter_checks.adversaries.shapes import SMALL, Rung
from iterfilter_checks.adversaries.values import Origin, Values
from iterfilter_checks.model.claim import Inliers, Sigma
from iterfilter_checks.model.instance import Instance


class Level(NamedTuple):
    """How often it is drawn in small cases, and in costly ones, which are too few to spend on what rarely tells."""

    small: float
    costly: float
    value: Any = None  # a range is drawn from on a logarithmic scale


def _named(weights: Mapping[str, tuple[float, float]]) -> dict[str, Level]:
    return {name: Level(*pair, name) for name, pair in weights.items()}


_HAIR = 1e-6
_NOVELTY = 4  # what a level's weight is multiplied by, for each pair that it would be the first to make

# The plainest level of each factor comes first, as Hypothesis shrinks toward it.
FACTORS: dict[str, dict[str, Level]] = {
    "eta": {
        "moderate": Level(3, 3, (0.06, 0.2)),
        "small": Level(3, 4, (0.008, 0.06)),
        "large": Level(3, 1.5, (0.2, 0.42)),
        "near one half": Level(1, 0.4, (0.42, 0.5)),
        "the most": Level(0.8, 1.2, (0.5, 0.5)),
        "a row or two": Level(1.5, 2.5),
        "eta * n short of f": Level(0.5, 0, (0.01, 0.4)),
        "zero": Level(0.5, 1.5, (0, 0)),
    },
    "bad rows": {
        "all f": Level(14, 10),
        "one": Level(1, 1.2, (1, 1)),
        "a few": Level(1, 1, (2, 9)),
        "a share": Level(1, 0.5),
        "none": Level(0.5, 0.3, (0, 0)),
    },
    "attack": _named(
        {
            "cluster": (8, 8),
            "decoy": (2, 0.7),
            "loners": (1.5, 4),
            "smoke": (2, 2.5),
            "orthogonal": (1.5, 0.8),
            "ladder": (1.5, 0.8),
            "camouflaged": (1, 1.2),
            "blurred": (1.2, 1.2),
            "every-axis": (1, 0.7),
            "at-the-median": (0.7, 1.5),
            "two-sided": (1, 0.5),
            "scales": (1, 0.5),
            "strata": (1, 0.4),
            "ramp": (1, 0.5),
            "own-norm": (0.5, 0.3),
            "far": (0.7, 0.3),
            "near-ties": (0.7, 0.3),
            "fan": (0.5, 0.1),
            "scattered": (0.5, 0.2),
            "mirror": (0.5, 0.1),
            "copies": (0.5, 0.1),
            "extreme": (0.5, 0.1),
        }
    ),
    "escort": _named(
        {
            "none": (7, 4),
            "far": (1.2, 2),
            "ladder": (1.2, 1.5),
            "tied": (0.6, 0.7),
            "quiet": (0.6, 1),
            "flock": (0.6, 1),
        }
    ),
    # Whatever hides from a filter hides best at the least strength that breaks the bound.
    "strength": {
        "beyond the bound": Level(2, 2, (Aim.BOUND, 1.2, 4)),
        "at the bound": Level(5, 7, (Aim.BOUND, 1.02, 1.2)),
        "far": Level(1.5, 1.5, (Aim.BOUND, 4, 1e4)),
        "very far": Level(1.5, 2, (Aim.BOUND, 1e4, 1e30)),
        "over C": Level(1.5, 0.5, (Aim.THRESHOLD, 1, 1.6)),
        "a hair over C": Level(0.6, 0.1, (Aim.THRESHOLD, 1 + _HAIR, 1 + _HAIR)),
        "a hair under C": Level(0.5, 0.1, (Aim.THRESHOLD, 1 - _HAIR, 1 - _HAIR)),
        "under C": Level(1, 0.3, (Aim.THRESHOLD, 0.1, 1)),
    },
    "originals": _named(
        {
            "gaussian": (2, 2),
            "identical": (1.5, 1),
            "tail": (1.5, 1),
            "two-point": (1.5, 1),
            "rare-tail": (2.5, 4.5),
            "kept-tail": (1, 0.4),
            "hollow": (1.5, 0.6),
            "majority": (0.8, 0.2),
            "grid": (0.8, 0.3),
            "heavy-tailed": (0.8, 0.4),
            "skewed": (1, 0.7),
            "corners": (0.8, 0.6),
            "isotropic": (0.8, 0.6),
            "low-rank": (0.8, 0.4),
            "uneven": (0.8, 0.6),
            "sparse": (0.8, 0.6),
            "spikes": (0.8, 0.4),
            "tail+bulk": (1.5, 2),
            "kept-tail+bulk": (0.8, 0.3),
            "hollow+bulk": (0.8, 0.3),
        }
    ),
    "removal": _named({"opposite": (3, 3), "central": (2, 1.5), "same-side": (0.7, 0.3), "random": (0.7, 0.5)}),
    # A hair of slack lets other ground truths be confirmed in floats.
    "slack": {"tight": Level(8, 6, (1 + _HAIR, 1 + _HAIR)), "loose": Level(2, 2, (1.5, 30))},
    "heading": _named(
        {
            "first-axis": (2, 0.7),
            "any-axis": (2, 3),
            "diagonal": (2, 2),
            "alternating": (1, 1),
            "random": (1.5, 1.5),
            "thin": (0.7, 1.5),
        }
    ),
    "offset": {
        "none": Level(4, 3, (0, 0)),
        "near": Level(2, 1, (0.02, 0.25)),
        "far": Level(1.5, 1, (0.25, 1)),
        "farthest": Level(1.5, 3, (1, 1)),
        "zero at the plain mean": Level(0.5, 0.3, Origin.PLAIN_MEAN),
        "zero midway": Level(0.6, 0.3, Origin.MIDWAY),
        "zero at a bad row": Level(0.5, 0.3, Origin.BAD_ROW),
    },
    "scale": {
        "one": Level(4, 4, (1, 1)),
        "everyday": Level(2, 2, (1e-3, 1e3)),
        "small": Level(1, 1.2, (1e-14, 1e-4)),
        "large": Level(0.7, 0.7, (1e4, 1e14)),
        "any": Level(0.7, 0.4),
    },
    "values": {
        "real": Level(12, 14, Values.REAL),
        "whole": Level(1.5, 1, Values.WHOLE),
        "bytes": Level(0.8, 0.3, Values.BYTES),
        "coded": Level(0.8, 0.2, Values.CODED),
        "bits": Level(0.7, 0.3, Values.BITS),
        "single": Level(1, 1, Values.SINGLE),
        "unit rows": Level(0.7, 0.3, Values.UNIT_ROWS),
        "z-scores": Level(0.7, 0.3, Values.Z_SCORES),
        "dusty": Level(0.7, 0.2, Values.DUSTY),
        "extreme": Level(1.7, 0.5, Values.EXTREME),
        "non-finite": Level(2.6, 2, Values.NON_FINITE),
    },
    "order": _named({"as drawn": (1, 1), "shuffled": (1, 1), "sorted": (1, 0.7), "periodic": (0.3, 0.8)}),
    "place": _named(
        {
            "last": (3, 3),
            "first": (2, 1.2),
            "scattered": (3, 4),
            "block": (0.7, 0.7),
            "periodic": (0.7, 0.8),
            "sampled": (0.5, 0.8),
        }
    ),
    "layout": _named({"C": (2, 5), "F": (1, 1), "strided": (1, 0.5)}),
}


class Source(Protocol):
    """Where the choices come from: the oracle's `Design`, or Hypothesis."""

    def pick(self, factor: str, weights: Mapping[str, float]) -> str: ...

    def share(self) -> float:
        """A number from 0 to 1."""


_LEVELS = {level: k for k, level in enumerate((factor, name) for factor, levels in FACTORS.items() for name in levels)}


@functools.cache
def _columns(factor: str) -> slice:
    first = _LEVELS[factor, next(iter(FACTORS[factor]))]
    return slice(first, first + len(FACTORS[factor]))


class Design:
    """Picks the level that has met this case's other levels least for its weight, so that pairs of levels meet soon.

    If it is to be `thorough`, it first takes levels that make pairs never seen, however light they are.
    """

    def __init__(self, seed: object, thorough: bool = False) -> None:
        self.rng, self.thorough = Random(str(seed)), thorough
        self.picked: dict[str, str] = {}
        self._met = np.zeros((len(_LEVELS), len(_LEVELS)))
        self._others: list[int] = []

    def pick(self, factor: str, weights: Mapping[str, float]) -> str:
        if factor in self.picked:  # the next case begins
            self.picked, self._others = {}, []
        columns, others = _columns(factor), self._others
        met = self._met[others, columns]
        counts = (met.sum(axis=0) + self._met.diagonal()[columns]).tolist()
        new = (met == 0).sum(axis=0).tolist() if self.thorough else [0] * len(counts)
        waits = {
            name: (count + (len(others) + 1) * self.rng.random()) / weights[name] / _NOVELTY**pairs
            for name, count, pairs in zip(FACTORS[factor], counts, new, strict=True)
            if name in weights
        }
        self.picked[factor] = name = min(waits, key=waits.__getitem__)
        others.append(_LEVELS[factor, name])
        self._met[others, others[-1]] += 1
        return name

    def withdraw(self) -> None:
        """The last case was not put, so its pairs have not met."""
        for k, level in enumerate(self._others):
            self._met[self._others[: k + 1], level] -= 1
        self._others = []

    def share(self) -> float:
        return self.rng.random()


@functools.cache
def _weights(factor: str, costly: bool, absent: frozenset[str]) -> dict[str, float]:
    weights = {name: level.costly if costly else level.small for name, level in FACTORS[factor].items()}
    return {name: weight for name, weight in weights.items() if weight and (factor == "attack" or name not in absent)}


def draw_recipe(source: Source, rung: Rung, domain: InputDomain) -> Recipe | None:
    """None if the claim allows no size near the one drawn."""
    claim, costly, gaussian = domain.claim, rung.costly, domain.claim.inliers is Inliers.GAUSSIAN
    unless = {
        "non-finite": claim.non_finite,
        "extreme": domain.reach(True) > domain.reach(False),
        "eta * n short of f": domain.passes_eta,
        "dusty": claim.kappa is None,  # κ has no σ to say what is tiny
    } | dict.fromkeys(("whole", "bytes", "coded", "bits", "unit rows", "z-scores"), not gaussian)
    absent = frozenset(name for name, present in unless.items() if not present)

    def pick(factor: str) -> tuple[str, Any]:
        name = source.pick(factor, _weights(factor, costly, absent))
        return name, FACTORS[factor][name].value

    def within(span: tuple[float, float]) -> float:
        low, high = span
        return low if low == high else float(low ** (1 - (share := source.share())) * high**share)

    eta_name, eta = pick("eta")
    d = int(within(_whole(domain.span("d", rung.d))))
    n = int(within(_whole(domain.span("n", rung.n, d))))
    if source.share() > 0.7:
        n, d = _beside_round(n, domain.span("n", rung.n, d), source), _beside_round(d, domain.span("d", rung.d), source)
    eta = within(eta or (1 / n, 2.9 / n))
    if not claim.min_eta <= eta <= domain.max_eta:
        eta = min(domain.max_eta, claim.min_eta + 2 * source.share() * (domain.max_eta - claim.min_eta))
    size = domain.size_near(n, eta, d, awkward := eta_name == "eta * n short of f")
    if awkward:  # a case is in one regime at most, so that a failure is charged to the right one
        absent |= {"non-finite", "extreme"}
    if size is None:
        return None
    n, f = size

    count_name, count = pick("bad rows")
    values = pick("values")[1]
    aim, *strength = pick("strength")[1]
    least, most = domain.sigma_range(values is Values.EXTREME)
    scale = within(pick("scale")[1] or (least, most))
    level = within((strength[0], strength[1]))
    if values.whole:
        scale = within((0.5, 30)) * min(max(scale, 1), 1e4) if values is Values.WHOLE else within((0.5, 4))
    if values is Values.EXTREME and source.share() < 0.45:  # the attack is extreme, or else σ and the escorts are
        aim, level = Aim.BOUND, within((1e30, 1e308))
    elif values is Values.EXTREME:
        scale = within((least, most))
    originals, slack = pick("originals")[1], within(pick("slack")[1])
    slack = 1 if gaussian else slack
    return Recipe(
        n,
        d,
        f,
        originals="gaussian" if gaussian else originals,
        removal=pick("removal")[1],
        attack=pick("attack")[1],
        escort=(escort := pick("escort")[1]),
        paired=escort in ("tied", "quiet") or source.share() > 0.4,
        level=level,
        aim=aim,
        most_bad=None if count_name == "all f" else int(within(count or (1, f + 1))),
        most_steps=affordable_steps(n, d),
        originals_knob=source.share(),
        attack_knob=source.share(),
        heading=pick("heading")[1],
        shift=offset if isinstance(offset := pick("offset")[1], Origin) else within(offset),
        scale=min(max(scale, least), most) / (slack if claim.sigma is Sigma.ONE else 1),
        slack=slack,
        values=values,
        order=pick("order")[1],
        place=pick("place")[1],
        layout=pick("layout")[1],
        seed=int(source.share() * 2**32),
    )


def drawn_instances(domain: InputDomain, seed: int) -> Iterator[Instance]:
    """Small instances that a candidate may be judged on, without end."""
    design = Design(seed)
    for rung in itertools.cycle(SMALL):
        recipe = draw_recipe(design, rung, domain)
        if recipe is not None and domain.admits(instance := recipe.build(domain)):
            yield instance


def affordable_steps(n: int, d: int, seconds: float = 0.008) -> int:
    """How many steps of the lecture's loop fit in about so many seconds, by a fixed model of their cost."""
    side = min(d, max(n, 512))  # as if the covariance were formed
    return max(5, int(seconds / (8e-5 + n * d * (1e-8 + 5e-11 * side) + 4e-10 * side**3)))


def _whole(span: tuple[int, int]) -> tuple[float, float]:
    return span[0], span[1] + 0.999


def _beside_round(size: int, span: tuple[int, int], source: Source) -> int:
    """The nearest power of two or number of one digit, or its neighbour, if that is in the span."""
    unit = 10 ** int(math.log10(size))
    nearest = 2 ** round(math.log2(size)) if source.share() < 0.6 else round(size / unit) * unit
    beside = nearest + (1, 0, 1, -1, 1)[int(source.share() * 4)]
    return int(beside) if span[0] <= beside <= span[1] else size
