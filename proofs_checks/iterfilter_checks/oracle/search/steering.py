"""Leads: the cases on which the candidate came nearest a bound, and variations on them."""

import dataclasses
import math
from dataclasses import dataclass
from random import Random
from typing import Any

import numpy as np
from gmpy2 import mpq

import iterfilter
from iterfilter.arithmetic import Array
from iterfilter_checks.adversaries import variants
from iterfilter_checks.adversaries.domain import InputDomain
from iterfilter_checks.adversaries.drawing import Design, affordable_steps, draw_recipe
from iterfilter_checks.adversaries.recipe import Recipe
from iterfilter_checks.adversaries.shapes import Rung
from iterfilter_checks.adversaries.truth import WORTH_A_LOOK, Truth
from iterfilter_checks.model.claim import Inliers, Sigma
from iterfilter_checks.model.instance import Instance
from iterfilter_checks.oracle.trials import catalogue
from iterfilter_checks.oracle.trials.examiner import Trial

_STEER_TOWARD = {id for id, lemma in catalogue.LEMMAS.items() if lemma.steers and id not in catalogue.ON_THE_MEAN}
_AS_EXPECTED = 0.3  # scales the score of an answer that the reference gives too
_FADING = 0.985  # for each variation that did no better
_BY_HAND_UP_TO = 4_000  # n · d
_GROWN_UP_TO = 30_000
_GROWTHS = [
    (3, 3, 1),
    (3, 3, 1),
    (2, 1, 1),
    (1, 1, 3),
    (2, 2, 2),
]  # of n, f and d, as a faint fault often grows with one
_TRAITS = [
    ("n", "d", "f", "most_steps"),
    ("originals",),
    ("attack",),
    ("removal",),
    ("seed", "heading"),
    ("slack",),
    ("escort", "paired"),
]


@dataclass
class Lead:
    score: float
    rung: Rung
    recipe: Recipe
    truth: Truth
    niche: tuple[object, ...]
    misses: int = 0


class Steering:
    """It keeps one lead for each niche, or one attack that always comes near the bound would crowd out all others."""

    def __init__(self, domain: InputDomain, seed: object) -> None:
        self.domain, self._design = domain, Design((seed, "steering"))
        self.rng: Random = self._design.rng
        self.leads: dict[tuple[object, ...], Lead] = {}
        self.enough = 1.5  # a lead so far beyond its bound has made its point, and calls go to other faults

    def note(self, rung: Rung, recipe: Recipe, trial: Trial | None, parent: Lead | None = None) -> None:
        if trial is None or trial.worst is None or trial.regime or not trial.instance.f:
            return
        scores = {"theorem": self._suspicion(trial, trial.worst.ratio)}
        for verdict in trial.verdicts:
            if verdict.id in _STEER_TOWARD and (ratio := verdict.ratio):
                scores[verdict.id] = max(scores.get(verdict.id, 0), 0.8 * ratio)
        place = recipe.attack, rung.family, rung.costly, int(5 * math.sqrt(trial.instance.eta))
        for check, score in scores.items():
            niche = parent.niche if parent and parent.niche[0] == check else (check, *place)
            if niche not in self.leads or score > self.leads[niche].score:
                truth = dataclasses.replace(trial.worst, given=trial.worst.given.unmeasured())
                misses = parent.misses if parent and score < 1.002 * parent.score else 0
                self.leads[niche] = Lead(score, rung, recipe, truth, niche, misses)

    def _suspicion(self, trial: Trial, ratio: float) -> float:
        """Right code too nears the bound, just under C. What tells is to be near it and unlike the reference."""
        claim, instance, output = self.domain.claim, trial.instance, trial.reply.output
        if claim.in_own_terms or claim.sigma is Sigma.UNKNOWN or ratio > 1:
            return ratio
        if (
            (ratio < WORTH_A_LOOK and instance.X.size > _GROWN_UP_TO)
            or ratio < 0.42
            or output is None
            or output.mean is None
        ):
            return _AS_EXPECTED * ratio
        threshold = float(claim.threshold_at(mpq(instance.f, instance.n)))
        try:
            expected = iterfilter.robust_mean(instance.X, instance.eta, instance.sigma, threshold).mean
        except iterfilter.IterfilterError:
            return ratio
        apart = np.linalg.norm(expected - output.mean) / instance.sigma
        return ratio * (1 if apart > 0.02 * self.domain.bound(instance.n, instance.f, instance.d) else _AS_EXPECTED)

    def choose(self, rung: Rung | None) -> Lead | None:
        """One of the best from this rung, if any is worth its cost; or else from the cheap rungs."""
        leads = [lead for lead in self.leads.values() if lead.score < self.enough]
        leads = [lead for lead in leads if (lead.rung is rung if rung else not lead.rung.costly)]
        if rung is not None:
            leads = [lead for lead in leads if lead.niche[0] == "theorem" and WORTH_A_LOOK < lead.score < 1]
        leads.sort(key=lambda lead: -lead.score * _FADING**lead.misses)
        lead = leads[min(int(self.rng.expovariate(0.5)), len(leads) - 1)] if leads else None
        if lead is None or (
            lead.score < _AS_EXPECTED and not self.domain.claim.in_own_terms and self.rng.random() < 0.9
        ):
            return None  # nothing is suspicious, so new ground is the better use of a call
        lead.misses += 1
        return lead

    def forget(self, rung: Rung) -> None:
        self.leads = {niche: lead for niche, lead in self.leads.items() if lead.rung is not rung}

    def vary(self, lead: Lead) -> tuple[Recipe, Instance | None]:
        step = self.rng.choice([0.02, 0.1, 0.1, 0.5])
        small = lead.truth.given.X.size <= _BY_HAND_UP_TO and self.domain.claim.inliers is Inliers.ANY
        if small and self.rng.random() < 0.6:
            instance = lead.truth.instance
            return lead.recipe, variants.variant(instance, {"X": self._moved(instance, step)}, self.domain, tight=True)
        recipe = self._crossed(lead, step)
        return recipe, recipe.build(self.domain)

    def _crossed(self, lead: Lead, step: float) -> Recipe:
        """The recipe with its numbers nudged, and perhaps one trait of a stranger."""
        rng, recipe = self.rng, lead.recipe
        changes: dict[str, Any] = {
            "level": min(recipe.level * math.exp(rng.gauss(step / 2, step)), 1e30),
            "attack_knob": min(max(recipe.attack_knob + rng.gauss(0, step / 3), 0), 1),
            "originals_knob": min(max(recipe.originals_knob + rng.gauss(0, step / 3), 0), 1),
        }
        rows, bad, columns = rng.choice(_GROWTHS)
        if rng.random() < 0.25 and rows * recipe.n * columns * recipe.d <= _GROWN_UP_TO:
            d = self.domain.span("d", (columns * recipe.d,) * 2)[1]
            if size := self.domain.size_near(rows * recipe.n, recipe.f * bad / (rows * recipe.n), d):
                changes |= {"n": size[0], "f": size[1], "d": d, "most_steps": affordable_steps(size[0], d)}
        elif rng.random() < 0.6 and (stranger := draw_recipe(self._design, lead.rung, self.domain)):
            changes |= {trait: getattr(stranger, trait) for trait in rng.choice(_TRAITS)}
        return dataclasses.replace(recipe, **changes)

    @np.errstate(all="ignore")
    def _moved(self, instance: Instance, step: float) -> Array:
        """X after one move by hand, which can reach what no recipe gives."""
        rng = np.random.default_rng(self.rng.getrandbits(32))
        X, centre = instance.X.copy(), instance.X[~instance.is_bad].mean(axis=0)
        one = rng.choice(instance.bad) if len(instance.bad) and rng.random() < 0.6 else rng.integers(instance.n)
        alike = (X[one] == X).all(axis=1)
        rows = [instance.is_bad, instance.is_bad, alike, alike, ~instance.is_bad, np.arange(instance.n) == one][
            rng.integers(6)
        ]
        move = rng.random()
        if move < 0.55:  # farther or nearer
            X[rows] = centre + (X[rows] - centre) * math.exp(rng.normal(step / 3, step))
        elif move < 0.8:  # aside
            reach = max(float(np.linalg.norm(X[one] - centre)), instance.sigma)
            X[rows] += step * reach * rng.standard_normal(instance.d) / math.sqrt(instance.d)
        else:  # some of these rows join another
            X[rng.permutation(np.flatnonzero(alike))[: math.ceil(step * alike.sum())]] = X[rng.integers(instance.n)]
        return X
