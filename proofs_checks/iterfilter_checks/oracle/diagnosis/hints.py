"""Guesses at the cause of a failure, each from an observation or an experiment on the smallest failing case."""

import math
from collections.abc import Iterator

import numpy as np

from iterfilter_checks.adversaries import variants
from iterfilter_checks.oracle.diagnosis.shrink import Prober
from iterfilter_checks.oracle.trials.tally import Failures

_HIGH_DIMENSION, _MANY_POINTS = 12, 300
_MOST = 0.7  # shrinking leads to η = 0 and to equal points anyway, so those hints go by all the failures


def hints(prober: Prober, failures: Failures) -> list[str]:
    return [*_about_the_output(prober), *_about_the_input(prober, failures), *_about_the_size(prober, failures)]


@np.errstate(all="ignore")
def _about_the_output(prober: Prober) -> Iterator[str]:
    instance, output = prober.best.instance, prober.best.reply.output
    if output is None or output.mean is None:
        return
    if prober.check in ("theorem", "breakdown"):
        error = abs(output.mean - instance.true_mean).max()
        for name, guess in (
            ("the plain mean: nothing was filtered", (instance.X / instance.n).sum(axis=0)),
            ("the coordinate-wise median", np.median(instance.X, axis=0)),
        ):
            if abs(output.mean - guess).max() <= 1e-5 * error:
                yield f"equals {name}"
                break
        if error <= 1e-6 * abs(instance.true_mean).max() or (
            error <= 1e-4 and (output.mean.round(6) == output.mean).all()
        ):
            yield "only the later digits are wrong: look for lost precision, as in float32 or in printing with %f or %g"
    if prober.check == "progress":
        yield "the top score must get a weight of exactly 0: w·(1 − τ/τ_max) ensures that, but w − w·τ/τ_max does not"
    if prober.check == "weight-box":
        w = output.steps[0].weights if output.steps else output.weights
        if w is not None and w.max() * instance.n > 1.001:
            scale = "sum to 1" if math.isclose(w.sum(), 1, rel_tol=1e-4) else f"reach {w.max():.3g}"
            yield f"the weights {scale}, so they are on another scale: they must start at 1/n and never be renormalised"


def _about_the_input(prober: Prober, failures: Failures) -> Iterator[str]:
    trial, instance = prober.best, prober.best.instance

    def cured_by(changes: variants.Changes) -> bool:
        other = prober.variant(changes)
        return other is not None and not prober.run(other, trial.seed).verdicts.violations

    if trial.regime == "overflow":
        yield "only at extreme magnitudes: rescale before squaring, or declare max_magnitude"
    elif trial.regime == "eta-rounding":
        yield f"eta * n is {instance.eta * instance.n!r} here, which int() rounds down to {instance.f - 1}; use round()"
    elif instance.layout != "C" and cured_by({"layout": "C"}):
        layout = "in Fortran order" if instance.layout == "F" else "strided"
        yield f"only when X is not C-contiguous: here it is {layout}"
    elif abs(variants.centre(instance)).max() > instance.sigma and cured_by(variants.centred(instance)):
        yield "only when shifted: it passes once the data is moved to the origin"
    elif not 0.5 < instance.sigma < 2 and cured_by(variants.in_units_of(instance, instance.sigma)):
        yield "it passes once scaled to σ = 1: look for an absolute tolerance, or σ confused with σ²"
    elif instance.n > 1 and cured_by(variants.with_rows(instance, np.arange(instance.n)[::-1])):
        yield "the order of the rows matters: it passes once they are reversed"
    elif failures.with_eta_zero > _MOST * failures.count:
        yield "with η = 0 the answer must be the plain mean; if that is outside your claim, declare min_eta"
    elif failures.with_no_spread > _MOST * failures.count > 2:
        yield "mostly where the clean points are all equal, so the covariance can be zero"


def _about_the_size(prober: Prober, failures: Failures) -> Iterator[str]:
    instance = prober.best.instance
    n, d = min(instance.n, failures.least_n), min(instance.d, failures.least_d)
    if d >= _HIGH_DIMENSION:
        yield f"only in high dimension: no failure was seen below d = {d}"
    elif n >= _MANY_POINTS:
        yield f"only on many points, or after many steps: no failure was seen below n = {n}"

    if prober.check == "breakdown":
        yield _breakdown(prober, failures)
    elif prober.check == "theorem" and failures.worst_ratio and d < _HIGH_DIMENSION:
        yield (
            f"at worst {failures.worst_ratio:.3g} times the bound; if your threshold is larger by design, declare it "
            "(threshold, threshold_factor or bound_factor)"
        )
    elif prober.check == "stopping-rule":
        yield "it stops early; if your threshold is larger by design, declare it (threshold or threshold_factor)"
    elif prober.check == "time-limit":
        yield "if it is only slow, raise the time limit, or declare max_n and max_d"


def _breakdown(prober: Prober, failures: Failures) -> str:
    """Whether the error follows the outliers out, or the data away from the origin."""
    trial, instance = prober.best, prober.best.instance
    middle, here = variants.centre(instance), trial.violation("theorem")
    with np.errstate(all="ignore"):
        farther = np.where(instance.is_bad[:, np.newaxis], middle + 1000 * (instance.X - middle), instance.X)
    for what, changes in (
        ("the outliers", {"X": farther}),
        ("all the data", variants.mapped(instance, lambda x: x + 999 * middle)),
    ):
        other = prober.variant(changes)
        there = other and prober.run(other, trial.seed).violation("theorem")
        if here and there and (there.lhs or 0) > 100 * (here.lhs or math.inf):
            return f"the error grows without limit: moving {what} 1000 times farther multiplies it alike"
    reached = f" (up to {failures.worst_ratio:.3g} times)" if failures.worst_ratio else ""
    return f"the error is far beyond the bound{reached}, which no reasonable threshold explains"
