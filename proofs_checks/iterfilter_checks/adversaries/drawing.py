"""How a recipe is drawn from the factors."""

import functools
import itertools
import math
from collections.abc import Iterator, Mapping
from random import Random
from typing import Any, Protocol

from iterfilter_checks.adversaries.domain import InputDomain
from iterfilter_checks.adversaries.factors import FACTORS, Size
from iterfilter_checks.adversaries.recipe import Aim, Recipe
from iterfilter_checks.adversaries.shapes import SMALL, Rung
from iterfilter_checks.adversaries.values import Origin, Values
from iterfilter_checks.model.claim import Inliers, Sigma
from iterfilter_checks.model.instance import Instance

_NOVELTY = 4  # what a level's weight is multiplied by, for each pair that it would be the first to make


class Source(Protocol):
    """Where the choices come from: the oracle's `Design`, or Hypothesis."""

    def pick(self, factor: str, weights: Mapping[str, float]) -> str: ...

    def share(self) -> float:
        """A number from 0 to 1."""


_LEVELS = {level: k for k, level in enumerate((factor, name) for factor, levels in FACTORS.items() for name in levels)}


_PLOTS = {_LEVELS["plot", name] for name in FACTORS["plot"]}  # a plot rules some pairs out


class Design:
    """Picks the level that has met this case's other levels least for its weight, so that pairs of levels meet soon.

    If it is to be `thorough`, it first takes levels, however light, that make new pairs or have some left to make.
    """

    def __init__(self, seed: object, thorough: bool = False) -> None:
        self.rng, self.thorough = Random(str(seed)), thorough
        self.picked: dict[str, str] = {}
        self._met = [[0] * len(_LEVELS) for _ in _LEVELS]
        self._unmet = [len(_LEVELS) - len(_PLOTS) - len(FACTORS[factor]) for factor, _ in _LEVELS]
        self._refused = [0] * len(_LEVELS)
        self._others: list[int] = []

    def pick(self, factor: str, weights: Mapping[str, float]) -> str:
        if factor in self.picked:  # the next case begins
            self.picked, self._others = {}, []
        spread, share, others, waits = len(self._others) + 1, self.rng.random, self._others, {}
        for name, weight in weights.items():
            level = _LEVELS[factor, name]
            met = self._met[level]
            counts = [met[other] for other in others]
            pressed = self.thorough and self._refused[level] <= 2 * met[level] + 8  # else the claim rules it out
            novelty = _NOVELTY ** counts.count(0) * (1 + self._unmet[level]) if pressed else 1
            waits[name] = (sum(counts) + met[level] + self._refused[level] + spread * share()) / weight / novelty
        self.picked[factor] = name = min(waits, key=waits.__getitem__)
        others.append(_LEVELS[factor, name])
        self._count(others, 1)
        return name

    def withdraw(self, picked: Mapping[str, str]) -> None:
        """That case was not put, so its pairs have not met."""
        levels = [_LEVELS[level] for level in picked.items()]
        for k, level in enumerate(levels):
            self._refused[level] += 1
            self._count(levels[: k + 1], -1)

    def _count(self, levels: list[int], times: int) -> None:
        """The last level has met each of these."""
        last, met = levels[-1], self._met[levels[-1]]
        for level in levels:
            change = (met[level] + times == 0) - (met[level] == 0)
            met[level] += times
            if change and level != last and level not in _PLOTS:
                self._unmet[level] += change
                self._unmet[last] += change

    def share(self) -> float:
        return self.rng.random()


@functools.cache
def _weights(factor: str, costly: bool, absent: frozenset[str], among: tuple[str, ...]) -> dict[str, float]:
    levels = {name: level for name, level in FACTORS[factor].items() if not among or name in among}
    weights = {name: level.costly if costly else level.small for name, level in levels.items()}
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

    plot: dict[str, tuple[str, ...]] = {}

    def pick(factor: str) -> tuple[str, Any]:
        name = source.pick(factor, _weights(factor, costly, absent, plot.get(factor, ())))
        return name, FACTORS[factor][name].value

    def within(span: tuple[float, float]) -> float:
        low, high = span
        return low if low == high else float(low ** (1 - (share := source.share())) * high**share)

    plot = pick("plot")[1]
    (eta_name, eta), form = pick("eta"), pick("size")[1]
    d = _in_form(int(within(_whole(span := domain.span("d", rung.d)))), form, span, source)
    n = _in_form(int(within(_whole(span := domain.span("n", rung.n, d)))), form, span, source)
    eta = within(eta or (1 / n, 2.9 / n))
    if not claim.min_eta <= eta <= domain.max_eta:
        eta = min(domain.max_eta, claim.min_eta + 2 * source.share() * (domain.max_eta - claim.min_eta))
    if form is Size.ROUND_BUT_FOR_F:
        clean = _round_near(n * (1 - eta), source)
        rows = clean + min(round(clean * eta / (1 - eta)), clean - 1, span[1] - clean)
        n, eta = (rows, 1 - clean / rows) if max(clean, span[0] / 2) < rows else (n, eta)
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
    if values is Values.EXTREME:  # the attack is extreme, or σ and the escorts are, or the one is against the other
        what = source.share()
        aim, level = (Aim.BOUND, within((1e30, 1e308))) if what < 0.55 else (aim, level)
        scale = scale if what < 0.3 or not scale else least if what < 0.55 else within((least, most))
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


def _round_near(size: float, source: Source) -> int:
    """The nearest power of two, or number of one digit."""
    unit = 10 ** max(int(math.log10(size)), 0)
    return int(2 ** max(round(math.log2(size)), 0) if source.share() < 0.55 else round(size / unit) * unit)


def _in_form(size: int, form: Size, span: tuple[int, int], source: Source) -> int:
    if (gap := {Size.ROUND: 0, Size.ONE_MORE: 1, Size.ONE_LESS: -1}.get(form)) is None:
        return size
    beside = _round_near(size, source) + gap
    return beside if span[0] <= beside <= span[1] else size
