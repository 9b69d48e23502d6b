"""What points to the cause of a failure. Each hint is a plain observation, or was borne out on several inputs."""

import math
from collections.abc import Iterator
from decimal import ROUND_CEILING, Context

import numpy as np
from gmpy2 import mpq

from iterfilter import bounds
from iterfilter_checks.adversaries import variants
from iterfilter_checks.adversaries.domain import Regime
from iterfilter_checks.adversaries.recipe import Recipe
from iterfilter_checks.model.claim import Sigma
from iterfilter_checks.oracle.diagnosis.causes import Cause
from iterfilter_checks.oracle.diagnosis.cures import Cure, cure_of, cured, ordinary, relieves
from iterfilter_checks.oracle.diagnosis.prober import Prober
from iterfilter_checks.oracle.trials import catalogue
from iterfilter_checks.oracle.trials.tally import Traits

CALLS = 45
_TELLING = 9  # failures that one would expect among the cases that passed, were the size no cause


@np.errstate(all="ignore")
def hints(prober: Prober, cause: Cause, passed: list[Traits]) -> list[str]:
    about_the_input = list(_about_the_input(prober, cause))
    about_the_size = [] if prober.best.regime else _about_the_size(prober, cause, passed)
    found = [*_about_the_output(prober), *about_the_input, *about_the_size]
    if prober.check == "time-limit":
        return [*found, _about_the_time(prober, passed)]
    explained = bool(about_the_input) and not prober.examiner.claim.in_own_terms
    return found + list(_about_the_constant(prober, cause, explained))


def rounded_up(x: float, digits: int = 3) -> str:
    return f"{float(Context(prec=digits, rounding=ROUND_CEILING).create_decimal(repr(x))):.{digits + 3}g}"


def _about_the_output(prober: Prober) -> Iterator[str]:
    instance, output = prober.best.instance, prober.best.reply.output
    if output is None or output.mean is None:
        return
    if prober.check in catalogue.ON_THE_MEAN:
        error = abs(output.mean - instance.true_mean).max()
        for name, guess in (
            ("the plain mean: nothing was filtered", (instance.X / instance.n).sum(axis=0)),
            ("the coordinate-wise median", np.median(instance.X, axis=0)),
        ):
            if abs(output.mean - guess).max() <= 1e-5 * error:
                yield f"here it equals {name}"
                break
        few_digits = ((output.mean.round(6) == output.mean) & (abs(output.mean) < 1e8)).all() or (
            output.mean.astype(np.float32) == output.mean
        ).all()
        if (
            few_digits
            and error <= max(1e-6 * abs(instance.true_mean).max(), 1e-6)
            and instance.sigma < 1e-3 + error * 1e9
        ):
            yield "only the later digits are wrong: look for lost precision, as in float32 or in printing with %f or %g"
    lemma = catalogue.LEMMAS.get(prober.check)
    if lemma and lemma.hint and (hint := lemma.hint(instance, output)):
        yield hint


def _about_the_input(prober: Prober, cause: Cause) -> Iterator[str]:
    trial, instance = prober.best, prober.best.instance
    if trial.regime is Regime.OVERFLOW:
        least = min(traits.magnitude for traits in [Traits.of(instance), *cause.traits])
        safe = prober.examiner.domain.ordinary_magnitude
        only = "only " * relieves(prober, trial, Cure(ordinary, ""))
        yield f"{only}at extreme magnitudes ({least:.2g}): rescale before squaring, or declare max_magnitude={safe:g}"
    elif trial.regime is Regime.ETA_ROUNDING:
        yield f"eta * n is {instance.eta * instance.n!r} here, which int() rounds down to {instance.f - 1}; use round()"
    elif trial.regime is Regime.NON_FINITE:
        if relieves(prober, trial, Cure(ordinary, "")):
            yield "it passes with far, finite values in their place: drop such rows first, and count them against f"
    elif prober.check == "time-limit":
        return
    elif not any(example.instance.f for example in cause.examples) and prober.check in catalogue.ON_THE_MEAN:
        yield "with η = 0 the answer must be the plain mean; if that is outside your claim, declare min_eta=1e-9"
    elif cause.cure and cured(prober, trial, cause.cure):
        yield cause.cure.hint
    elif cure := cure_of(prober, trial):
        others = [example for example in cause.examples if example is not trial]
        if prober.rate is not None or any(cured(prober, example, cure) for example in others[:4]):
            yield cure.hint


def _about_the_size(prober: Prober, cause: Cause, passed: list[Traits]) -> Iterator[str]:
    """A size is named only if many cases passed below it that were like the failures in the other size."""
    failed = [Traits.of(prober.best.instance), *cause.traits]
    least = {side: min(getattr(traits, side) for traits in failed) for side in ("n", "d")}
    large = [traits for traits in passed if traits.n >= least["n"] and traits.d >= least["d"]]
    rate = len(cause.traits) / (len(cause.traits) + len(large))
    for side, other, what, usual in ("d", "n", "in high dimension", 8), ("n", "d", "on many points", 100):
        below = [t for t in passed if getattr(t, side) < least[side] and getattr(t, other) >= least[other]]
        if least[side] > usual and rate * len(below) >= _TELLING:
            limit = max(k * 10**e for e in range(8) for k in (1, 2, 5) if k * 10**e < least[side])
            yield (
                f"only {what}: no failure was seen below {side} = {least[side]:,}, where {len(below):,} like cases "
                f"passed; if that is outside your claim, declare max_{side}={limit}"
            )


def _about_the_time(prober: Prober, passed: list[Traits]) -> str:
    rows = max((traits.n for traits in passed if traits.n < prober.examiner.caller.fewest_rows_late), default=0)
    limits = f"max_n={rows}, up to which every call was in time" if rows >= 8 else "max_n and max_d"
    return f"if it is only slow, or slow to start, raise the time limit, or declare {limits}"


def _about_the_constant(prober: Prober, cause: Cause, explained: bool) -> Iterator[str]:
    claim = prober.examiner.claim
    if prober.check == "breakdown":
        yield from _breakdown(prober)
    elif prober.check in ("theorem", "stopping-rule") and not explained:
        if claim.sigma is not Sigma.UNKNOWN and not claim.in_own_terms and (declaration := _threshold(prober)):
            yield f"it takes no step until the variance is higher than claimed; if by design, declare {declaration}"
        elif 1 < cause.worst_ratio < 100:  # beyond that it is a breakdown, which no constant mends
            factor = rounded_up(cause.worst_ratio * claim.bound_factor * 1.05, 2)
            yield (
                f"at worst {cause.worst_ratio:.3g} times the bound in this run, so no bound_factor below that holds: "
                f"try {factor}, or let `iterfilter measure` find a claim"
            )


def _breakdown(prober: Prober) -> Iterator[str]:
    """Whether the error follows the outliers out, twice over."""
    trial, instance = prober.best, prober.best.instance
    middle, errors = variants.centre(instance), [trial.violation("theorem")]
    for factor in (1e3, 1e6):
        with np.errstate(all="ignore"):
            farther = np.where(instance.is_bad[:, np.newaxis], middle + factor * (instance.X - middle), instance.X)
        other = prober.variant({"X": farther})
        there = other and prober.run(other, trial.seed)
        errors.append(there.violation("theorem") if there else None)
    sizes = [(verdict and verdict.lhs) or math.nan for verdict in errors]
    if sizes[2] > 100 * sizes[1] > 1e4 * sizes[0]:
        yield "the error grows without limit: moving the outliers 1000 times farther multiplies it alike"


def _threshold(prober: Prober) -> str:
    """The option that states where the candidate stops, if bisections at two η agree on one."""
    domain = prober.examiner.domain
    found = []
    for eta in 0.05, 0.25:
        n, d, f = domain.shape_near(40, eta, 1) or (0, 0, 0)
        if not f or (level := _level_of_first_step(prober, n, d, f)) is None:
            return ""
        share = mpq(f, n)
        threshold = level * float(domain.claim.threshold_at(share))
        found.append({"threshold_factor": threshold / float(bounds.critical_threshold(share)), "threshold": threshold})
    for option, value in found[0].items():
        if math.isclose(value, found[1][option], rel_tol=0.01):
            return f"{option}={rounded_up(min(value, found[1][option]))}"
    return ""


def _level_of_first_step(prober: Prober, n: int, d: int, f: int) -> float | None:
    """The greatest variance, as a multiple of the claimed C, at which a cluster was seen to be left in."""

    def left_in(level: float) -> bool:
        domain = prober.examiner.domain
        instance = Recipe(n, d, f, "tail", level=level, scale=domain.unit_scale).build(domain)
        trial = prober.run(instance, prober.best.seed) if domain.admits(instance) else None
        mean = trial and trial.reply.output and trial.reply.output.mean
        return isinstance(mean, np.ndarray) and np.allclose(mean, instance.X.mean(axis=0), 1e-4, 1e-4)

    low, high = 1.02, 1e4
    if not left_in(low) or left_in(high):
        return None
    for _ in range(14):
        middle = math.sqrt(low * high)
        low, high = (middle, high) if left_in(middle) else (low, middle)
    return low if prober.calls > 0 else None
