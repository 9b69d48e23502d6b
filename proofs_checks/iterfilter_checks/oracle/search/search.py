"""Which instance comes next: a fixed share for each play, and variations on those that came nearest a bound."""

import dataclasses
import itertools
import math
from collections.abc import Iterator
from random import Random
from typing import Any

from iterfilter.errors import InvalidParameter
from iterfilter_checks.adversaries.domain import InputDomain
from iterfilter_checks.adversaries.plays import PLAYS, Play
from iterfilter_checks.adversaries.recipe import Recipe
from iterfilter_checks.model.instance import Instance
from iterfilter_checks.oracle.trials.examiner import Trial

_STEERED_EVERY = 3
_STEER_TOWARD = ("theorem", "stopping-rule", "inv")
_LARGEST_STEERED = 6_000  # n · d
_TRIES = 6
_LARGE_ETA = 0.15


class Search:
    """Draws from a plain seeded generator: under Hypothesis, what a seed gives depends on the modules imported."""

    def __init__(self, domain: InputDomain, seed: int, takes_eta: bool) -> None:
        self.domain, self.rng = domain, Random(seed)
        self._plays = [play for play in PLAYS.values() if takes_eta or not play.awkward_eta]
        self._champions: dict[tuple[object, ...], tuple[float, Play, Recipe]] = {}
        self._latest: tuple[Play, Recipe] | None = None

    def instances(self) -> Iterator[Instance]:
        """Without end. Call `learn` with the trial of each before asking for the next."""
        for count, play in enumerate(self._schedule(), 1):
            if instance := self._admitted(play, None):
                yield instance
            if self._champions and count % (_STEERED_EVERY - 1) == 0:
                champions = list(self._champions.values())
                ((_, its_play, champion),) = self.rng.choices(
                    champions, [min(ratio, 1) + 0.01 for ratio, *_ in champions]
                )
                if instance := self._admitted(its_play, champion):
                    yield instance
            if self._latest is None and count > 100:
                break
        raise InvalidParameter(
            f"no instance can be judged within {self.domain.claim}. η = f/n must be possible for some n in range, "
            "a threshold must be at least 2/(1 − 2η), and in float32 n can be a few thousand at most."
        )

    def learn(self, trial: Trial) -> None:
        instance = trial.instance
        if self._latest is None or instance.X.size > _LARGEST_STEERED or trial.regime:
            return
        # One for each play, or the attack that always comes near the bound would crowd out all others.
        niche = self._latest[0], instance.eta > _LARGE_ETA
        for verdict in trial.verdicts:
            if verdict.id in _STEER_TOWARD and (ratio := verdict.ratio):
                key = verdict.id, *niche
                if key not in self._champions or ratio > self._champions[key][0]:
                    self._champions[key] = ratio, *self._latest

    def _schedule(self) -> Iterator[Play]:
        """Each play at even intervals. The small ones begin, so that a fault is first met on a small input."""
        turns = [((k + 0.3 * (play.share < 15)) / play.share, play) for play in self._plays for k in range(play.share)]
        ordered = [play for _, play in sorted(turns, key=lambda turn: turn[0])]
        for play in itertools.cycle(ordered):
            if not self._plays:
                return
            if play in self._plays:
                yield play

    def _admitted(self, play: Play, parent: Recipe | None) -> Instance | None:
        for _ in range(_TRIES):
            recipe = play.draw(self.rng, self.domain)
            if recipe is None:
                if parent is None:
                    self._plays.remove(play)
                return None
            if parent is not None:
                recipe = self._varied(parent, recipe)
            instance = recipe.build(self.domain)
            if self.domain.admits(instance):
                self._latest = play, recipe
                return instance
        return None

    def _varied(self, parent: Recipe, stranger: Recipe) -> Recipe:
        """The parent with its numbers nudged, and perhaps one trait of a stranger."""
        rng = self.rng
        step = rng.choice([0.02, 0.1, 0.5])
        traits = rng.choice(
            [(), (), (), ("n", "d", "f"), ("originals",), ("attack",), ("removal",), ("seed", "heading")]
        )
        changes: dict[str, Any] = {
            "level": parent.level * math.exp(rng.gauss(step / 2, step)),
            "attack_knob": min(max(parent.attack_knob + rng.gauss(0, step / 3), 0), 1),
            "originals_knob": min(max(parent.originals_knob + rng.gauss(0, step / 3), 0), 1),
        }
        return dataclasses.replace(parent, **changes, **{trait: getattr(stranger, trait) for trait in traits})
