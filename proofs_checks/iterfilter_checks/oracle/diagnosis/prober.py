"""Experiments on one failure, within a budget of calls."""

import math
from random import Random

import numpy as np

from iterfilter_checks.adversaries import variants
from iterfilter_checks.files.cases import Case
from iterfilter_checks.model.instance import Instance
from iterfilter_checks.oracle.trials.examiner import Examiner, Trial

RERUNS = 20
_ENTRIES_OF_A_CALL = 60_000  # a larger experiment is charged as several calls
_COST_OF_A_HANG = 12
_BRIEF = 0.1  # the share of the time limit that an experiment on a hang gets
_LUCK = 1e-3


class Prober:
    """`best` is the clearest trial so far that fails `check`. `rate` is its share of failing seeds, if answers vary."""

    def __init__(self, examiner: Examiner, failure: Trial, check: str, calls: int, rng: Random) -> None:
        self.examiner, self.best, self.check, self.calls, self.rng = examiner, failure, check, calls, rng
        self.rate: float | None = None

    def run(self, instance: Instance, seed: int, brief: bool = True) -> Trial | None:
        """None once the calls are spent."""
        caller = self.examiner.caller
        if self.calls < 1 or caller.calls_left < 1:
            return None
        before = caller.calls
        if self.check == "time-limit":
            trial = self.examiner.trial(instance, seed, caller.once(instance, seed, caller.seconds * _BRIEF**brief))
        else:
            trial = self.examiner.examine_once(instance, seed)
        self.calls -= caller.calls - before + instance.X.size // _ENTRIES_OF_A_CALL
        if trial.verdict("returns") is None:  # a new process is needed, which takes seconds if it imports PyTorch
            self.calls -= _COST_OF_A_HANG * (1 + int(2 * caller.start_seconds))
        return trial

    def afresh(self, trial: Trial, earlier: tuple[Case, ...] = ()) -> Trial | None:
        """The same call in a new process, after these."""
        caller = self.examiner.caller
        if caller.calls_left <= len(earlier) or (earlier and self.calls <= len(earlier)):
            return None
        caller.restart()
        for case in earlier:
            caller.ask(case.instance, case.seed)
        self.calls = max(self.calls - len(earlier), 1)
        return self.run(trial.instance, trial.seed, brief=False)

    def fails(self, trial: Trial | None) -> bool:
        return trial is not None and trial.violation(self.check) is not None and trial.cause == self.best.cause

    def variant(self, changes: variants.Changes, of: Trial | None = None, tight: bool = False) -> Instance | None:
        instance = (of or self.best).instance
        return variants.variant(instance, changes, self.examiner.domain, tight) if self.calls > 0 else None

    def failure_on(self, instance: Instance) -> Trial | None:
        """A failing trial. If answers vary, it must fail twice, on about as many fresh seeds as `best` would need."""
        if self.rate is None:
            trial = self.run(instance, self.best.seed)
            return trial if self.fails(trial) else None
        tries = (self.run(instance, self.rng.randrange(2**31)) for _ in range(math.ceil(2.5 / max(self.rate, 0.1))))
        failures = filter(self.fails, tries)
        return next(failures, None) and next(failures, None)

    def passes(self, instance: Instance, seed: int) -> bool:
        """Whether it no longer fails so. If answers vary, on enough seeds that luck is no explanation."""
        likely = None if self.rate is None else self.rate - math.sqrt(max(self.rate * (1 - self.rate), 0.05) / RERUNS)
        if likely is not None and likely < 0.2:
            return False
        count = 1 if likely is None else math.ceil(math.log(_LUCK) / math.log(1 - likely))
        trials = (self.run(instance, (seed + k) % 2**31) for k in range(count))
        return all(trial and trial.verdict("returns") and not trial.violation(self.check) for trial in trials)

    def measure_rate(self) -> None:
        """Set `rate` from fresh seeds, unless the first few all give the same answer."""
        reruns: list[Trial] = []
        while len(reruns) < RERUNS and (rerun := self.run(self.best.instance, self.rng.randrange(2**31))):
            reruns.append(rerun)
            if len(reruns) == 8 and all(same_answer(self.best, other) for other in reruns):
                break
        varies = not all(same_answer(self.best, other) for other in reruns)
        self.rate = sum(map(self.fails, reruns)) / len(reruns) if varies else None


def same_answer(one: Trial, other: Trial) -> bool:
    a, b = one.reply.output, other.reply.output
    if a is None or b is None or a.mean is None or b.mean is None:
        return one.reply.failed == other.reply.failed
    return np.array_equal(a.mean, b.mean)
