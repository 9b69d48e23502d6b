"""Make a failing case as small and as round as it can be while it still fails in the same way."""

from iterfilter_checks.adversaries import variants
from iterfilter_checks.adversaries.variants import Changes
from iterfilter_checks.model.claim import Inliers
from iterfilter_checks.model.instance import Instance
from iterfilter_checks.oracle.trials.examiner import CLEAR_EXCESS, Examiner, Trial

_PASSES = (
    variants.fewer_columns,
    variants.fewer_rows,
    variants.plainer,
    variants.less_shifted,
    variants.tamer,
    variants.rounder,
)
_COST_OF_A_CALL = 20_000  # a probe of more entries than this is charged as several calls
_COST_OF_A_HANG = 8
_BRIEF = 0.1  # the share of the time limit that a probe for a hang gets


class Prober:
    """Tries variants of one failure, within a budget of calls."""

    def __init__(self, examiner: Examiner, failure: Trial, check: str, calls: int) -> None:
        self.examiner, self.best, self.check, self.calls = examiner, failure, check, calls
        self._least_excess = min(CLEAR_EXCESS, (1 + failure.excess(check)) / 2)
        self._tried = {_fingerprint(failure.instance)}

    def run(self, instance: Instance, seed: int) -> Trial:
        before = self.examiner.calls
        brief = _BRIEF * self.examiner.time_limits.seconds if self.check == "time-limit" else None
        trial = self.examiner.examine(instance, seed, brief)
        self.calls -= self.examiner.calls - before + instance.X.size // _COST_OF_A_CALL
        self.calls -= _COST_OF_A_HANG * (trial.reply.failed == "time-limit")
        return trial

    def fails(self, trial: Trial) -> bool:
        return trial.violation(self.check) is not None and trial.reply.cause == self.best.reply.cause

    def variant(self, changes: Changes) -> Instance | None:
        return variants.variant(self.best.instance, changes, self.examiner.domain) if self.calls > 0 else None

    def try_instead(self, other: Trial) -> None:
        trial = self.run(other.instance, other.seed)
        if self.fails(trial):
            self.best = trial

    def shrink(self, reserve: int) -> None:
        """Repeat each pass while it helps, and all of them while any does, until only `reserve` calls are left."""
        unfit = set()
        if self.examiner.claim.inliers is Inliers.GAUSSIAN:  # chosen or rounded rows are no longer a sample
            unfit |= {variants.fewer_rows, variants.rounder}
        if self.check == "time-limit":  # nearer outliers would turn a hang into a mere delay
            unfit.add(variants.tamer)
        before = None
        while before is not self.best:
            before = self.best
            for simpler in (simpler for simpler in _PASSES if simpler not in unfit):
                while any(self.calls > reserve and self._adopt(changes) for changes in simpler(self.best.instance)):
                    pass

    def _adopt(self, changes: Changes) -> bool:
        instance = self.variant(changes)
        if instance is None or self.examiner.regime(instance) not in (None, self.best.regime):
            return False
        if _fingerprint(instance) in self._tried:
            return False
        self._tried.add(_fingerprint(instance))
        trial = self.run(instance, self.best.seed)
        if self.fails(trial) and trial.excess(self.check) >= self._least_excess:
            self.best = trial
        return self.best is trial


def _fingerprint(instance: Instance) -> int:
    removed = None if instance.removed is None else instance.removed.tobytes()
    shape = instance.d, instance.f, instance.sigma, instance.layout
    return hash((instance.X.tobytes(), instance.is_bad.tobytes(), removed, shape))
