"""Changes to a failing input that each take one cause away, and what it means if the failure goes with it."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from iterfilter_checks.adversaries import variants
from iterfilter_checks.adversaries.variants import Changes
from iterfilter_checks.model.instance import Instance
from iterfilter_checks.oracle.diagnosis.prober import Prober
from iterfilter_checks.oracle.trials.examiner import Trial


class Cure(NamedTuple):
    change: Callable[[Instance], Changes | None]  # None where the cause is absent
    hint: str


def _contiguous(instance: Instance) -> Changes | None:
    return None if instance.layout == "C" else {"layout": "C"}


def _at_the_origin(instance: Instance) -> Changes | None:
    return variants.centred(instance) if abs(variants.centre(instance)).max() > instance.sigma else None


def _at_unit_scale(instance: Instance) -> Changes | None:
    return None if 0.5 < instance.sigma < 2 else variants.in_units_of(instance, instance.sigma)


def _jittered(instance: Instance) -> Changes | None:
    clean = instance.X[~instance.is_bad]
    if (clean != clean[0]).any():
        return None
    noise = np.random.default_rng(0).uniform(-1, 1, instance.X.shape) * ~instance.is_bad[:, np.newaxis]
    return {"X": instance.X + noise * instance.sigma * (0.01 if instance.removed is not None else 1)}


def _reordered(instance: Instance) -> Changes | None:
    """Reversed, but with a clean row at each end, as a slip at one end may be at the other too."""
    rows = np.arange(instance.n)[::-1]
    if instance.n > 2 and instance.is_bad[rows[0]]:
        rows = np.roll(rows, 1 + int(instance.is_bad.argmin()))
    return variants.with_rows(instance, rows) if instance.n > 1 else None


def _in_one_place(instance: Instance) -> Changes | None:
    bad = instance.X[instance.bad]
    if not len(bad) or (bad == bad[0]).all():
        return None
    return {"X": np.where(instance.is_bad[:, np.newaxis], (bad / len(bad)).sum(axis=0), instance.X)}


def _with_near_outliers(instance: Instance) -> Changes | None:
    changes = variants.nearer(instance, 1e3 * instance.n)
    return None if np.array_equal(changes["X"], instance.X) else changes


CURES = (
    Cure(_contiguous, "only when X is not C-contiguous: a copy in C order passes"),
    Cure(_at_the_origin, "only when shifted: it passes once the data is moved to the origin"),
    Cure(_at_unit_scale, "it passes once scaled to σ = 1: look for an absolute tolerance, or σ confused with σ²"),
    Cure(_jittered, "only when the clean points are all equal, so the covariance can be zero"),
    Cure(_reordered, "the order of the rows matters: it passes in another"),
    Cure(
        _in_one_place, "it passes once the bad rows lie in one place: look for a stop that comes before the last step"
    ),
    Cure(
        _with_near_outliers, "it passes once the outliers are nearer: look for cancellation, or a weight that is not 0"
    ),
)


def relieves(prober: Prober, trial: Trial, cure: Cure) -> bool:
    with np.errstate(all="ignore"):
        changes = cure.change(trial.instance)
    other = changes and prober.variant(changes, trial, tight=True)
    return isinstance(other, Instance) and prober.passes(other, trial.seed)


def cured(prober: Prober, trial: Trial, cure: Cure) -> bool:
    """On the case and on two near copies, which must fail without it: some failures go with any change at all."""

    def on_a_copy(unit: float) -> bool:
        copy = prober.variant(variants.in_units_of(trial.instance, unit), trial, tight=True)
        failure = copy and prober.run(copy, trial.seed)
        return isinstance(failure, Trial) and bool(failure.violation(prober.check)) and relieves(prober, failure, cure)

    # Where answers vary, `passes` has repeated the experiment already.
    return relieves(prober, trial, cure) and (prober.rate is not None or all(map(on_a_copy, (1 + 2**-12, 1 + 2**-11))))


def cure_of(prober: Prober, trial: Trial) -> Cure | None:
    return next((cure for cure in CURES if cured(prober, trial, cure)), None)


def ordinary(instance: Instance) -> Changes:
    """The same attack with finite values of everyday size."""
    with np.errstate(all="ignore"):
        unit = 1.0 if 1e-3 < instance.sigma < 1e3 else 2.0 ** round(math.log2(instance.sigma))
        centre, reach = variants.centre(instance) / unit, 1e5 * instance.sigma / unit
        changes = variants.in_units_of(instance, unit)
        far = np.nan_to_num(changes["X"] - centre, nan=1e300)
        size = abs(far).max(axis=1, keepdims=True)
        return changes | {"X": np.where(size > reach, centre + far / size * reach, changes["X"])}
