"""What a student asks to see: an instance, the η and C that the filter is told, and any change to the algorithm."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction

import numpy as np
from gmpy2 import mpq

from iterfilter import bounds
from iterfilter.algorithm import lecture_loop
from iterfilter.arithmetic import Array
from iterfilter.arithmetic.float64 import Float64
from iterfilter.errors import AssumptionViolated, NoMassLeft
from iterfilter.problem import Problem
from iterfilter.weights import Iterate, Step
from iterfilter_checks.checking.lemma import Lemma
from iterfilter_checks.checking.run import Run
from iterfilter_checks.lemmas import LEMMAS
from iterfilter_checks.model.claim import Claim
from iterfilter_checks.model.instance import Instance
from iterfilter_checks.model.output import Output, RecordedStep
from iterfilter_checks.numerics.interval import Rational

MAX_ENTRIES = 2_000_000  # n · d
MAX_STEPS = 2_000
MAX_WORK = 50_000_000  # steps · n · d
_EXACT_UP_TO = 64  # n · d; a run this small is measured in rationals throughout, so that 0 is shown as 0


@dataclass(frozen=True)
class Update:
    """Scores in place of the lecture's, all of which count towards τ_max, and the `premise` that this gives up."""

    premise: str
    scores: Callable[[Iterate], Array]


@dataclass(frozen=True)
class Experiment:
    """`told_eta` replaces the instance's f/n, in the filter and in every claim. `start` is n·w at the start.

    `lesson` is the id of the claim to look at. `misreading` is a statement to judge beside the true ones.
    """

    title: str
    story: str
    instance: Instance
    claim: Claim = field(default_factory=Claim)
    told_eta: Fraction | None = None
    start: tuple[float, ...] | None = None
    update: Update | None = None
    lesson: str | None = None
    misreading: Lemma | None = None

    @property
    def lemmas(self) -> dict[str, Lemma]:
        """The theorem is worded for this run's threshold."""
        above = self.claim.threshold_at(self.eta) > bounds.critical_threshold(self.eta)
        theorem = replace(
            LEMMAS["theorem"], statement=LEMMAS["theorem"].statement_under(self.claim if above else Claim())
        )
        return LEMMAS | {lemma.id: lemma for lemma in (theorem, self.misreading) if lemma}

    @property
    def eta(self) -> Rational:
        return mpq(self.instance.f, self.instance.n) if self.told_eta is None else mpq(self.told_eta)

    @property
    def C(self) -> Rational:
        return self.claim.threshold_at(self.eta) * self.instance.variance

    @property
    def first_weights(self) -> Array:
        weights: Array = np.array(self.start or np.ones(self.instance.n)) / self.instance.n
        return weights

    @property
    def obstacle(self) -> str:
        """Why its run cannot be shown, if it cannot."""
        if self.instance.non_finite:
            return "some rows hold NaN or ±Inf, of which the lemmas do not speak"
        return too_large(self.instance.n, self.instance.d)

    @property
    def departures(self) -> list[str]:
        """What every claim takes for granted, and is not so here."""
        granted = {
            "at most ηn bad points": len(self.instance.bad) <= self.eta * self.instance.n,
            "η < 1/2": 2 * self.eta < 1,
            "a start at w_i = 1/n": self.start is None,
        }
        return [text for text, true in granted.items() if not true] + ([self.update.premise] if self.update else [])


@dataclass(frozen=True)
class Recording:
    """The run of an experiment. If it returned no mean, `ending` says why."""

    run: Run
    iterates: list[Iterate]
    ending: str
    cut_short: bool


def record(experiment: Experiment) -> Recording:
    instance, start = experiment.instance, experiment.first_weights
    most, guard = min(MAX_STEPS, MAX_WORK // instance.X.size), _mass_guard(experiment)
    iterates, steps, ending, cut_short = [Iterate(instance.X, start, Float64(instance.X, None))], [], "", False
    for count, step in enumerate(_loop(experiment, iterates[0]), 1):
        if cut_short := count > most:
            ending = f"The run was cut at the limit of {most:,} steps for this size."
            break
        iterates.append(step.after.with_weights(step.weights))  # a copy that holds no spectrum in memory
        steps.append(RecordedStep(step.direction, step.weights))
        if ending := _lost_mass(guard, step.after, count):
            break
    output = Output(None if ending else iterates[-1].mean, iterates[-1].weights, tuple(steps))
    digits = 30 if instance.X.size <= _EXACT_UP_TO else None
    run = Run(instance, output, experiment.claim, digits, eta=experiment.eta, start=start, finished=not ending)
    return Recording(run, iterates, ending, cut_short)


def _lost_mass(guard: Problem, after: Iterate, count: int) -> str:
    try:
        guard.require_mass(after, count)
    except NoMassLeft:
        return f"Step {count} removed every remaining point, so there is no mean to return."
    except AssumptionViolated:
        return (
            f"Step {count} left less than 1 − 2η of the mass. By Obs 3 no choice of originals fits this η and σ, so "
            "the filter stops and returns no mean."
        )
    return ""


def too_large(n: int, d: int) -> str:
    return f"{n:,} × {d:,} points are past the limit for an explanation, n·d ≤ {MAX_ENTRIES:,}" * (n * d > MAX_ENTRIES)


def _fraction(x: Rational) -> Fraction:
    return Fraction(int(x.numerator), int(x.denominator))


def _mass_guard(experiment: Experiment) -> Problem:
    """The reference's own test of the mass. An altered algorithm proves nothing by losing mass, and runs on."""
    instance, eta = experiment.instance, experiment.eta
    if experiment.start or experiment.update or 2 * eta >= 1:
        return Problem(instance.X, 0, instance.sigma, 0, None)
    threshold = min(experiment.claim.threshold_at(eta), bounds.critical_threshold(eta))
    return Problem(instance.X, _fraction(eta), instance.sigma, _fraction(threshold), None)


def _loop(experiment: Experiment, now: Iterate) -> Iterator[Step]:
    C = _fraction(experiment.C)
    if experiment.update is None:
        yield from lecture_loop(now, C)
        return
    while now.top_eigenvalue > C:
        tau = experiment.update.scores(now)
        step = Step(now, now.with_weights((1 - tau / tau.max()) * now.weights))
        yield step
        now = step.after
