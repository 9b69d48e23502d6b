"""Which instance comes next: cover the factors on small data, climb to large data, then follow the best leads."""

import dataclasses
import math
from collections import Counter
from collections.abc import Callable
from random import Random
from typing import NamedTuple

from iterfilter.errors import InvalidParameter
from iterfilter_checks.adversaries import constructions
from iterfilter_checks.adversaries.drawing import Design, draw_recipe
from iterfilter_checks.adversaries.recipe import Recipe
from iterfilter_checks.adversaries.shapes import LADDERS, SMALL, Family, Rung
from iterfilter_checks.model.instance import Instance
from iterfilter_checks.oracle.search.blind_spot import attack_blind_spot
from iterfilter_checks.oracle.search.builder import Builder
from iterfilter_checks.oracle.search.climb import Climb
from iterfilter_checks.oracle.search.confusion import attack_confused_columns
from iterfilter_checks.oracle.search.pursuit import Pursuit
from iterfilter_checks.oracle.search.relatives import cases_of, with_a_sequence
from iterfilter_checks.oracle.search.rounds import play_rounds
from iterfilter_checks.oracle.search.steering import Steering
from iterfilter_checks.oracle.trials.caller import USUAL, Wait
from iterfilter_checks.oracle.trials.examiner import Examiner, Trial

DEFAULT_CALLS = 2_000
_TRIES = 8
# What the pursuit of branches may spend on costly cases. For a quick candidate the entries run out first.
_PURSUED_ENTRIES, _PURSUED_TIME_LIMITS = 200_000_000, 15


class Enough(Exception):
    """Ends a search."""


class _Draw(NamedTuple):
    recipe: Recipe
    levels: dict[str, str]


class _Stage(NamedTuple):
    """What a rung holds for a candidate that can afford all of it."""

    rung: Rung
    probe: Recipe
    draws: list[_Draw]
    marathon: Recipe | None

    @property
    def recipes(self) -> list[Recipe]:
        return [self.probe, *(draw.recipe for draw in self.draws), *filter(None, [self.marathon])]


class Search:
    """It draws from plain seeded generators: under Hypothesis, what a seed gives depends on the modules imported.

    Each trial goes to `on_trial`, which ends the search by raising Enough. Each family of costly shapes has its
    own generator, so what a slow candidate misses of one changes nothing in the others.
    """

    def __init__(self, examiner: Examiner, seed: object, on_trial: Callable[[Trial], object]) -> None:
        self.examiner, self.domain, self.seed, self._on_trial = examiner, examiner.domain, seed, on_trial
        self.steering = Steering(self.domain, seed)
        self._pursuit = Pursuit(self.domain, seed, self.attempt)
        self._entries, self._seconds = 0, 0.0
        self._builder = Builder(self.domain)
        self.left_out: list[tuple[int, ...]] = []  # the first shape of each ladder that was not affordable
        self._designs = {family: Design((seed, str(family)), family is Family.SMALL) for family in Family}
        self._seeds = Random(f"{seed} seeds")
        self._slow: list[tuple[int, int]] = []
        self._tried: Counter[tuple[str, str]] = Counter()
        self._stalled: Counter[tuple[str, str]] = Counter()

    def run(self, calls: int) -> None:
        """Spread over about so many calls, and then without end."""
        try:
            self._cover(calls / DEFAULT_CALLS)
        finally:
            self._builder.expect([])
        self._adapt(calls / DEFAULT_CALLS)

    def _cover(self, share: float) -> None:
        for rung in SMALL:  # smallest first, so that a fault is first met on a small input
            self.explore(rung, math.ceil(share * rung.cases / 2))
        for fewest in constructions.fewest_rows(self.domain):
            self.attempt(SMALL[0], fewest)
        for _ in range(math.ceil(share * 100)):
            self.follow_up()
        for d in (2, 3, 8, 40)[: int(8 * share)]:
            attack_blind_spot(self.ask, self.domain, 200, d, self._seeds)
        play_rounds(self.ask, self.domain, int(share * 170), self._seeds)
        for rung in SMALL:
            self.explore(rung, math.ceil(share * rung.cases / 2))
        for recipe in constructions.baited(self.domain, self._seeds, int(4 * share)):
            self.attempt(SMALL[-1], recipe)
        for ladder in LADDERS:
            self._climb(ladder, share)

    def _adapt(self, share: float) -> None:
        idle = self._entries = self._seconds = 0
        while idle < 200:
            for _ in range(10):
                self._pursue(share)
            followed = sum(self.follow_up() for _ in range(3))
            idle = 0 if self.explore(self._seeds.choice(SMALL), 1) or followed else idle + 1
        raise InvalidParameter(
            f"no instance can be judged within {self.domain.claim}. η = f/n must be possible for some n in range, a "
            "threshold must be at least 2/(1 − 2η), a formula must have a value, and in float32 n can be a few "
            "thousand at most."
        )

    def ask(self, instance: Instance, wait: Wait = USUAL) -> Trial | None:
        """None if the instance is outside the claim, or as large as one that was too slow."""
        if not (self._affords(instance.n, instance.d) and self.domain.admits(instance)):
            return None
        trial = self.examiner.examine(instance, self._seeds.randrange(2**31), wait)
        self._entries, self._seconds = self._entries + instance.X.size, self._seconds + trial.reply.seconds
        self._on_trial(trial)
        return trial

    def attempt(self, rung: Rung, recipe: Recipe | None, wait: Wait = USUAL) -> Trial | None:
        if recipe is None or not self._affords(recipe.n, recipe.d):
            return None
        trial = None
        for instance in cases_of(recipe, self._builder.build(recipe), self.domain):
            trial = self.ask(instance, wait)
        self.steering.note(rung, recipe, trial)
        if trial:
            self._pursuit.note(rung, recipe, trial)
        return trial

    def explore(self, rung: Rung, count: int) -> int:
        """Put so many cases drawn from the factors. Returns how many could be put."""
        done = 0
        for _ in range(_TRIES):
            if done < count:
                draws = self._draw(rung, count - done)
                self._builder.expect(draw.recipe for draw in draws)
                done += self._put(rung, draws)
        return done

    def _design(self, rung: Rung) -> Design:
        return self._designs[rung.family if rung.costly else Family.SMALL]

    def _draw(self, rung: Rung, calls: int) -> list[_Draw]:
        design, draws = self._design(rung), list[_Draw]()
        for _ in range(calls):
            shapes = rung
            # What a candidate keeps from one call is most often used on the next of the same shape.
            if draws and design.rng.random() < (0.3 if rung.costly else 0.15):
                n, d = draws[-1].recipe.n, draws[-1].recipe.d
                shapes = dataclasses.replace(rung, n=(n, n), d=(d, d))
            if recipe := draw_recipe(design, shapes, self.domain):
                draws.append(_Draw(with_a_sequence(recipe, design.rng), design.picked))
            else:
                design.withdraw(design.picked)
        return draws

    def _put(self, rung: Rung, draws: list[_Draw], most_steps: int = 10**9) -> int:
        done = 0
        for recipe, levels in draws:
            recipe = dataclasses.replace(recipe, most_steps=min(recipe.most_steps, most_steps))
            if not self._is_hazardous(levels) and (trial := self.attempt(rung, recipe)):
                done += 1
                self._note_cost(rung, levels, trial)
            else:
                self._design(rung).withdraw(levels)
        return done

    def follow_up(self, rung: Rung | None = None) -> bool:
        """Vary one of the best leads, from this rung or from any cheap one."""
        for _ in range(_TRIES):
            if (lead := self.steering.choose(rung)) is None:
                break
            recipe, instance = self.steering.vary(lead)
            if instance is not None and (trial := self.ask(instance)):
                self.steering.note(lead.rung, recipe, trial, lead)
                return True
        return False

    def _pursue(self, share: float) -> None:
        time_limits = self._seconds / self.examiner.caller.seconds
        spent = max(self._entries / _PURSUED_ENTRIES, time_limits / _PURSUED_TIME_LIMITS)
        if (rung := self._pursuit.pursue(costly=spent < share)) and rung.costly:
            self._exhaust(rung, 2)

    def _exhaust(self, rung: Rung, count: int) -> None:
        """Costly leads are followed at once, as they are too large to keep."""
        for _ in range(count):
            self.follow_up(rung)
        self.steering.forget(rung)

    def _climb(self, ladder: tuple[Rung, ...], share: float) -> None:
        climb = Climb(self.domain, self.examiner.caller.seconds, share)
        stages = [
            _Stage(rung, probe, self._draw(rung, rung.cases), constructions.marathon(rung, self.domain, self._seeds))
            for rung in climb.rungs(ladder)
            if (probe := constructions.probe(rung, self.domain, self._seeds))
        ]
        self._builder.expect(recipe for stage in stages for recipe in stage.recipes)
        for height, (rung, probe, draws, marathon) in enumerate(stages):
            wait = climb.wait_for(probe)
            trial = wait and self.attempt(rung, probe, wait)
            if trial is None or trial.verdict("returns") is None:
                if wait is None or trial or not self._affords(probe.n, probe.d):
                    self.left_out.append((probe.n, probe.d))
                    return
                continue
            count = climb.cases(rung, probe, trial.reply.seconds)
            if not climb.dear:
                self._pursuit.allow(rung)
            self._put(rung, draws[:count], most_steps=4 if climb.dear else 10**9)
            if marathon and (count > 1 or not climb.dear) and (wait := climb.wait_for_steps(marathon)):
                self.attempt(rung, marathon, wait)
            if count >= 4 and rung.entries < (2_000_000 if height % 2 and rung.family is not Family.TALL else 200_000):
                attack_blind_spot(self.ask, self.domain, probe.n, max(probe.d, 2), self._seeds)
            if count >= 2 and rung.family is Family.WIDE and rung.costly:
                attack_confused_columns(self.ask, self.domain, probe.d, self._seeds)
            if rung.costly:
                self._exhaust(rung, count // 2)

    def _affords(self, n: int, d: int) -> bool:
        """Not if it is about as large as a shape that timed out, or as three that were slow."""

        def dwarfs(shape: tuple[int, ...]) -> bool:
            rows, columns = shape
            return (4 * n >= 3 * rows or rows <= 64 < columns) and (4 * d >= 3 * columns or columns <= min(16, rows))

        return not any(map(dwarfs, self.examiner.caller.too_large)) and sum(map(dwarfs, self._slow)) < 3

    def _note_cost(self, rung: Rung, levels: dict[str, str], trial: Trial) -> None:
        self._tried.update(levels.items())
        if not self.examiner.candidate.running:
            self._stalled.update(levels.items())
        instance, caller = trial.instance, self.examiner.caller
        slow = rung.family is Family.SMALL and trial.reply.seconds > max(caller.seconds / 4, 20 * caller.quickest)
        if slow and not self.domain.claims_size(instance):
            self._slow.append((instance.n, instance.d))
            self.left_out += [(instance.n, instance.d)] * (len(self._slow) == 3)

    def _is_hazardous(self, levels: dict[str, str]) -> bool:
        """Levels that mostly hang or crash are passed over, so that the run goes on to find other faults."""
        return any(self._stalled[level] >= max(3, 0.35 * self._tried[level]) for level in levels.items())
