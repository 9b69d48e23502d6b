"""Spend calls on the branches of the candidate's code that few cases have taken.

A shortcut for large or special data is met by a handful of the drawn cases, which are too few to break it. So cases
that took it are crossed with fresh ones, and those that take it again join them. In time the factors meet behind the
branch as they do elsewhere.
"""

import dataclasses
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import NamedTuple

from iterfilter_checks.adversaries.domain import InputDomain
from iterfilter_checks.adversaries.drawing import Design, draw_recipe
from iterfilter_checks.adversaries.recipe import TRAITS, Recipe
from iterfilter_checks.adversaries.shapes import MOST_ENTRIES, SMALL, Family, Rung
from iterfilter_checks.adversaries.truth import WORTH_A_LOOK
from iterfilter_checks.oracle.search.relatives import with_a_sequence
from iterfilter_checks.oracle.trials.examiner import Trial

_ENOUGH, _ENOUGH_IF_CHEAP = 300, 120  # cases for a branch, with or without harm
_HOPELESS = 24  # misses in a row
_LEAPS = 3  # a branch that small cases take is to be tried on so many large ones of each family
_LEAP_ENTRIES = 600_000
_TIGHT = 0.85  # the greatest grip


class _Case(NamedTuple):
    rung: Rung
    recipe: Recipe

    def entries(self) -> int:
        return self.recipe.n * self.recipe.d


@dataclass
class _Takers:
    """The cases that took a branch. Those with an attack that does harm if it is left in are the ones that count."""

    first: Recipe
    harmless: list[_Case] = field(default_factory=list)
    harmful: list[_Case] = field(default_factory=list)
    cheap: bool = False  # whether a small case took it; if so, large ones are only counted
    large: Counter[Family] = field(default_factory=Counter)


@dataclass
class _Effort:
    """`grip` is the chance that a child keeps each trait. It sinks for as long as children still take the branch."""

    grip: float = 0.3
    calls: int = 0
    misses_in_a_row: int = 0


class Pursuit:
    def __init__(self, domain: InputDomain, seed: object, attempt: Callable[[Rung, Recipe], Trial | None]) -> None:
        self.domain, self._design, self._attempt = domain, Design((seed, "pursuit")), attempt
        self._takers: dict[Hashable, _Takers] = {}
        self._efforts: dict[Recipe, _Effort] = defaultdict(_Effort)  # branches that one case found share one
        self._heights: dict[Family, Rung] = {}  # to leap to
        self._most_n, self._most_d = SMALL[-1].n[1], SMALL[-1].d[1]

    def allow(self, rung: Rung) -> None:
        """The candidate can afford many cases there."""
        self._most_n, self._most_d = max(self._most_n, rung.n[1]), max(self._most_d, rung.d[1])
        if rung.costly and rung.entries < _LEAP_ENTRIES:
            self._heights[rung.family] = rung

    def note(self, rung: Rung, recipe: Recipe, trial: Trial) -> None:
        case, harmful = _Case(rung, recipe), _is_harmful(trial)
        for branch in _branches(trial):
            takers = self._takers.get(branch) or self._takers.setdefault(branch, _Takers(recipe))
            takers.cheap |= not rung.costly
            if takers.cheap and rung.costly:
                takers.large[rung.family] += harmful and case.entries() > _LEAP_ENTRIES / 20
            else:
                (takers.harmful if harmful else takers.harmless).append(case)

    def pursue(self, costly: bool) -> Rung | None:
        """Try once for the branch that has had least attention. Unless `costly`, only a cheap case will do."""
        open_ = {branch: takers for branch, takers in self._takers.items() if self._is_open(takers, costly)}
        if not open_:
            return None
        branch, takers = min(open_.items(), key=lambda item: self._attention(item[1]))
        effort, rng = self._efforts[takers.first], self._design.rng
        parent = min(rng.choices(takers.harmful or takers.harmless, k=2), key=_Case.entries)
        leaps = [rung for family, rung in self._heights.items() if takers.large[family] < _LEAPS]
        if costly and takers.cheap and leaps and effort.calls < _LEAPS * len(self._heights):
            rung, grip = leaps[effort.calls % len(leaps)], _TIGHT
        else:
            rung, grip = self._near(parent), effort.grip
        trial = self._attempt(rung, child) if (child := self._child(parent.recipe, rung, grip)) else None
        taken = trial is not None and branch in _branches(trial)
        effort.calls += 1
        effort.misses_in_a_row = 0 if trial and taken and _is_harmful(trial) else effort.misses_in_a_row + 1
        if rung.entries == parent.entries():
            effort.grip = min(max(effort.grip + (-0.1 if taken else 0.1), 0), _TIGHT)
        return rung

    def _near(self, parent: _Case) -> Rung:
        n, d, family = parent.recipe.n, parent.recipe.d, parent.rung.family
        if self._design.rng.random() < 0.5 and 2 * parent.entries() < MOST_ENTRIES:
            return Rung(family, _around(n, self._most_n), _around(d, self._most_d), 0)
        return Rung(family, (n, n), (d, d), 0)

    def _child(self, parent: Recipe, rung: Rung, grip: float) -> Recipe | None:
        rng = self._design.rng
        if (stranger := draw_recipe(self._design, rung, self.domain)) is None:
            return None
        kept = [name for names in TRAITS if rng.random() < grip for name in names]
        kept += ["f"] * ((stranger.n, stranger.d) == (parent.n, parent.d) and rng.random() < grip)
        child = dataclasses.replace(stranger, **{name: getattr(parent, name) for name in kept})
        return with_a_sequence(child, rng, 0.6 if child.sequence else 0.15)

    def _is_open(self, takers: _Takers, costly: bool) -> bool:
        enough = _ENOUGH_IF_CHEAP if takers.cheap else _ENOUGH
        hopeful = self._efforts[takers.first].misses_in_a_row < _HOPELESS
        return hopeful and max(len(takers.harmful), len(takers.harmless)) < enough and (costly or takers.cheap)

    def _attention(self, takers: _Takers) -> float:
        """Small cases are many, so a branch that they take is less of a blank than its count suggests."""
        return (len(takers.harmful) / 2 + self._efforts[takers.first].calls) * (2 if takers.cheap else 1)


def _around(size: int, most: int) -> tuple[int, int]:
    return max(int(size / 1.5), 1), max(min(int(size * 1.4), most), size)


def _branches(trial: Trial) -> list[Hashable]:
    """A slice takes a short cut with no jump, so to be well past a size that the code names is a branch too."""
    trace, sides = trial.reply.trace, enumerate(trial.instance.X.shape)
    return [*trace.branches, *((axis, size) for axis, side in sides for size in trace.sizes if side > 2 * size)]


def _is_harmful(trial: Trial) -> bool:
    """The choice of the removed originals can add the rest."""
    theorem = trial.verdict("theorem")
    return bool(trial.instance.f and theorem and theorem.rhs and not trial.plain_error < WORTH_A_LOOK * theorem.rhs)
