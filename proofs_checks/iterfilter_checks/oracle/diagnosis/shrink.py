"""Make a failing case as small and as round as it can be while it still fails in the same way."""

from iterfilter_checks.adversaries import variants
from iterfilter_checks.model.claim import Inliers
from iterfilter_checks.model.instance import Instance
from iterfilter_checks.oracle.diagnosis.prober import Prober
from iterfilter_checks.oracle.trials.examiner import CLEAR_EXCESS

_PASSES = (
    variants.fewer_columns,
    variants.fewer_rows,
    variants.plainer,
    variants.less_shifted,
    variants.tamer,
    variants.rounder,
)


def shrink(prober: Prober, reserve: int) -> None:
    """Repeat each pass while it helps, and all of them while any does, until only `reserve` calls are left."""
    least_excess = min(CLEAR_EXCESS, (1 + prober.best.excess(prober.check)) / 2)
    tried = {_fingerprint(prober.best.instance)}

    def adopted(changes: variants.Changes) -> bool:
        instance = prober.variant(changes)
        if instance is None or prober.examiner.domain.regime(instance) not in (None, prober.best.regime):
            return False
        if (fingerprint := _fingerprint(instance)) in tried:
            return False
        tried.add(fingerprint)
        trial = prober.failure_on(instance)
        if trial and trial.excess(prober.check) >= least_excess:
            prober.best = trial
        return prober.best is trial

    unfit = set()
    if prober.examiner.claim.inliers is Inliers.GAUSSIAN:  # chosen or rounded rows are no longer a sample
        unfit |= {variants.fewer_rows, variants.rounder}
    if prober.check == "time-limit":  # nearer outliers would turn a hang into a mere delay
        unfit.add(variants.tamer)
    before = None
    while before is not prober.best:
        before = prober.best
        for simpler in (simpler for simpler in _PASSES if simpler not in unfit):
            while prober.calls > reserve and any(
                prober.calls > reserve and adopted(changes) for changes in simpler(prober.best.instance)
            ):
                pass


def _fingerprint(instance: Instance) -> int:
    """Of what the candidate sees, and of whether removed originals are named."""
    return hash(
        (instance.X.tobytes(), instance.d, instance.f, instance.sigma, instance.layout, instance.removed is None)
    )
