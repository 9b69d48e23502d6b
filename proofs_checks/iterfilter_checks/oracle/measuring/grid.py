"""The worst error that the search can force at each η and d, on three scales."""

import contextlib
import dataclasses
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from iterfilter_checks.adversaries import variants
from iterfilter_checks.adversaries.recipe import Recipe
from iterfilter_checks.adversaries.shapes import Family, Rung
from iterfilter_checks.assessment.check_run import check_run
from iterfilter_checks.checking.comparison import Outcome
from iterfilter_checks.model.claim import Claim, Inliers, Sigma, Spread
from iterfilter_checks.model.instance import Instance
from iterfilter_checks.oracle.search.search import Enough, Search
from iterfilter_checks.oracle.trials.examiner import Examiner, Trial

ETAS = 0.05, 0.1, 0.2, 0.3, 0.4
CALLS_BY_D = {1: 200, 4: 90, 32: 45, 256: 16}
UNBOUNDED = 300  # times a yardstick, which is several times what a filter needs


class Scale(StrEnum):
    SIGMA = "sigma_sqrt_eta"  # the error over σ√η
    SPECTRAL = "kappa_spectral"
    TRACE = "kappa_trace"


# They set the scale of the attacks, and nothing is held to them.
_YARDSTICKS = {
    Scale.SIGMA: {"bound": "3*sigma*sqrt(eta/(1-2*eta))"},
    Scale.SPECTRAL: {"kappa": "6*f/(n-2*f)", "spread": Spread.SPECTRAL},
    Scale.TRACE: {"kappa": "6*f/(n-2*f)", "spread": Spread.TRACE},
}


@dataclass(frozen=True)
class Worst:
    """`value` is a rigorous lower bound on the worst case, or infinite where the error has no bound."""

    value: float
    instance: Instance
    recipe: Recipe


Grid = dict[tuple[float, int], dict[Scale, Worst]]


def cells(claim: Claim) -> list[tuple[float, int]]:
    """The (η, d) within the claim's limits; a limit that cuts the grid stands in for what lies beyond it."""
    etas = {min(max(eta, claim.min_eta), claim.max_eta) for eta in ETAS} - {0}
    sides = {min(max(d, claim.min_d), claim.max_d or math.inf) for d in CALLS_BY_D}
    return [(eta, int(d)) for d in sorted(sides) for eta in sorted(etas)]


def survey(examiner: Examiner, seed: int, effort: float, on_call: Callable[[], object]) -> Grid:
    """Each cell starts from what was worst in its neighbours."""
    claim, grid = examiner.claim, Grid()
    scales = [Scale.SIGMA] if claim.sigma is Sigma.ONE or claim.inliers is Inliers.GAUSSIAN else list(Scale)
    for eta, d in cells(claim):
        grid[eta, d] = {}
        for scale in scales:
            if scale is Scale.TRACE and d == 1:  # where the two spreads are one
                found = grid[eta, d].get(Scale.SPECTRAL)
            else:
                near = [row[scale] for (e, k), row in grid.items() if scale in row and (e == eta or k == d)]
                calls = effort * CALLS_BY_D[min(CALLS_BY_D, key=lambda k: abs(math.log(k / d)))]
                found = _Cell(examiner, eta, d, scale, (seed, eta, d, str(scale)), on_call).worst(near, round(calls))
            grid[eta, d] |= {scale: found} if found else {}
    return grid


class _Cell:
    def __init__(
        self, examiner: Examiner, eta: float, d: int, scale: Scale, seed: object, on_call: Callable[[], object]
    ) -> None:
        claim = examiner.claim
        # Few rows cannot come near every η, so then any η down to half of it stands for it.
        least = max(
            eta * (0.96 if (claim.max_n or 100) >= 100 and not examiner.caller.too_large else 0.5), claim.min_eta
        )
        magnitude = min(claim.max_magnitude or math.inf, examiner.domain.ordinary_magnitude)
        limits = {"min_eta": least, "max_eta": eta, "min_d": d, "max_d": d, "max_magnitude": magnitude}
        self.examiner = examiner.under(limits | _YARDSTICKS[scale] | {"non_finite": False, "failure_probability": 0})
        self.domain, self.eta, self.d, self.scale = self.examiner.domain, eta, d, scale
        self.search, self._on_call = Search(self.examiner, seed, self._record), on_call
        self.search.steering.enough = math.inf
        self.rung = Rung(Family.SMALL, (20, 200 if d < 32 else 2 * d), (d, d), 0)
        self.best: Trial | None = None
        self._best_value = -1.0

    def _record(self, trial: Trial) -> None:
        self._on_call()
        if trial.worst and not trial.regime and trial.instance.f:
            value = self._value(trial.worst.ratio, trial.instance)
            if value > self._best_value:
                self.best, self._best_value = trial, value
            if trial.worst.ratio > UNBOUNDED:
                raise Enough

    def _value(self, ratio: float, instance: Instance) -> float:
        error = ratio * self.domain.bound(instance.n, instance.f, instance.d)
        return error / math.sqrt(instance.eta) if self.scale is Scale.SIGMA else error * error

    def worst(self, near: list[Worst], calls: int) -> Worst | None:
        search = self.search
        with contextlib.suppress(Enough):
            search.explore(dataclasses.replace(self.rung, n=(5, 20)), calls // 8)
            search.explore(self.rung, calls // 4)
            for recipe in self._starts(near):
                search.attempt(self.rung, recipe)
            self._carry_over([worst.instance for worst in near if worst.instance.d < self.d])
            self._push(self._leader(), halvings=min(7, calls // 5))
            for _ in range(calls // 2):
                search.follow_up()
        if self.best is None or self.best.worst is None:
            return None
        for instance in self.best.worst.instance, self.best.instance:
            # The search was in plain floats, but the figure is not.
            (verdict,) = check_run(instance, self.best.reply.output, self.examiner.claim, only=["theorem"])
            if verdict.comparisons and self.domain.admits(instance):
                ratio = verdict.ratio or (math.inf if verdict.outcome is Outcome.VIOLATED else 0)
                value = math.inf if ratio > UNBOUNDED else self._value(ratio, instance)
                return Worst(value, instance.unmeasured(), self._leader() or Recipe(instance.n, self.d, instance.f))
        return None

    def _carry_over(self, narrower: list[Instance]) -> None:
        """What was worst with fewer columns, with zeros in the others."""
        if narrower:
            zeros = (0, 0), (0, self.d - narrower[-1].d)
            padded = variants.mapped(narrower[-1], lambda rows: np.pad(rows, zeros))
            if instance := variants.variant(narrower[-1], padded, self.domain, tight=True):
                self.search.ask(instance)

    def _leader(self) -> Recipe | None:
        leads = [lead for lead in self.search.steering.leads.values() if lead.niche[0] == "theorem"]
        return max(leads, key=lambda lead: lead.score).recipe if leads else None

    def _starts(self, near: list[Worst]) -> Iterator[Recipe]:
        """The neighbours' worst recipes, and those that are worst for a filter, for a median and for a selection."""
        many = 1_000 if self.d < 32 else 2 * self.d
        plain = Recipe(many, 1, 0, slack=1 + 1e-6, scale=self.domain.unit_scale)
        known = [
            dataclasses.replace(plain, n=100, originals="tail+bulk", level=1 - 1e-5),
            dataclasses.replace(plain, originals="majority", level=100),
            dataclasses.replace(plain, originals="corners", attack="every-axis", level=100),
            dataclasses.replace(plain, originals="isotropic", attack="own-norm"),
        ]
        for recipe in [worst.recipe for worst in near[-3:]] + known * (self.domain.claim.inliers is Inliers.ANY):
            n = min(recipe.n, many)
            if size := self.domain.size_near(self.domain.span("n", (n, n), self.d)[0], self.eta, self.d):
                yield dataclasses.replace(recipe, n=size[0], f=size[1], d=self.d, most_steps=8)

    def _push(self, recipe: Recipe | None, halvings: int) -> None:
        """Strengthen an attack for as long as that pays, and then bisect for where the candidate notices it."""
        if recipe is None:
            return

        def ratio(level: float) -> float:
            trial = self.search.attempt(self.rung, dataclasses.replace(recipe, level=level))
            return trial.worst.ratio if trial and trial.worst else 0

        level, best, factor = recipe.level, ratio(recipe.level), 4.0
        for _ in range(halvings + 3):
            if level < 1e30 and (stronger := ratio(level * factor)) > best * 1.001:
                level, best = level * factor, stronger
            else:
                factor = math.sqrt(factor)
