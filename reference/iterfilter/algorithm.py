"""The lecture's loop, and the two rules that say when it stops."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice

from numpy.typing import ArrayLike

from iterfilter.arithmetic import Array
from iterfilter.problem import Problem
from iterfilter.result import Result
from iterfilter.weights import Iterate


def lecture_loop(now: Iterate, C: Fraction) -> Iterator["Step"]:
    """Down-weight along the top eigenvector while ‖Σ_w‖ > C."""
    while now.top_eigenvalue > C:
        w = now.weights
        v = now.top_eigenvector
        tau = now.scores(v)
        tau_max = tau[w > 0].max()
        after = now.with_weights((1 - tau / tau_max) * w)
        yield Step(now, after)
        now = after


@dataclass(frozen=True)
class Step:
    """One pass through the loop, from one iterate to the next."""

    before: Iterate
    after: Iterate

    @property
    def direction(self) -> Array:
        """v, the unit vector along which the points were scored."""
        return self.before.top_eigenvector

    @property
    def weights(self) -> Array:
        """The weights after the update."""
        return self.after.weights


def robust_mean(
    X: ArrayLike,
    eta: float | Fraction,
    sigma: float | None = None,
    threshold: float | None = None,
    *,
    digits: int | None = None,
    on_step: Callable[[Step], object] | None = None,
) -> Result:
    """Estimate the mean of the n × d points X, of which an adversary replaced at most a fraction `eta` < 1/2.

    `sigma` bounds the originals' standard deviation in every direction; None means that it is unknown. `threshold` is
    C/σ², by default 2/(1 − 2η). `digits` runs the same loop in mpmath. `on_step` is called after each step.
    """
    problem = Problem(X, eta, sigma, threshold, digits)
    return Result.of(problem, *_run(problem, on_step))


def steps(
    X: ArrayLike,
    eta: float | Fraction,
    sigma: float | None = None,
    threshold: float | None = None,
    *,
    digits: int | None = None,
) -> Iterator[Step]:
    """The steps that lead to the result of `robust_mean` with the same arguments."""
    problem = Problem(X, eta, sigma, threshold, digits)
    if problem.sigma is None:  # only a whole run tells which iterate is returned
        return islice(_steps(problem, problem.start), _run(problem, None)[1])
    return _steps(problem, problem.start)


def _steps(problem: Problem, start: Iterate) -> Iterator[Step]:
    """The loop's steps for as long as the mass allows. Mass is tested before μ_w is needed, as it can reach 0."""
    for count, step in enumerate(lecture_loop(start, problem.C), 1):
        if problem.sigma is None and not problem.keeps_enough_mass(step.after, count):
            return
        problem.require_mass(step.after, count)
        yield step


def _run(problem: Problem, on_step: Callable[[Step], object] | None) -> tuple[Iterate, int]:
    """The iterate to return and its number: the last one or, with σ unknown, the one with the least ‖Σ_w‖."""
    chosen, number = problem.start, 0
    for count, step in enumerate(_steps(problem, chosen), 1):
        if on_step is not None:
            on_step(step)
        if problem.sigma is not None or step.after.top_eigenvalue < chosen.top_eigenvalue:
            chosen, number = step.after, count
    return chosen, number
