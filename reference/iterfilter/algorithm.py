"""The lecture's loop, and the two rules that say when it stops."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike

from iterfilter import fast
from iterfilter.problem import Method, Problem
from iterfilter.result import Result
from iterfilter.weights import Iterate, Step


def lecture_loop(now: Iterate, C: Fraction) -> Iterator[Step]:
    """Down-weight along the top eigenvector while ‖Σ_w‖ > C."""
    while now.top_eigenvalue > C:
        w = now.weights
        v = now.top_eigenvector
        tau = now.scores(v)
        tau_max = tau[w > 0].max()
        after = now.with_weights((1 - tau / tau_max) * w)
        yield Step(now, after)
        now = after


def robust_mean(
    X: ArrayLike,
    eta: float | Fraction,
    sigma: float | None = None,
    threshold: float | None = None,
    *,
    method: Method | str = "lecture",
    non_finite: bool = False,
    digits: int | None = None,
    on_step: Callable[[Step], object] | None = None,
) -> Result:
    """Estimate the mean of the n × d points X, of which an adversary replaced at most a fraction `eta` < 1/2.

    `sigma` bounds the originals' standard deviation in every direction; None means that it is unknown. `threshold` is
    C/σ², by default 2/(1 − 2η). `method="fast"` takes bigger steps, with the same guarantee. With `non_finite`, rows
    that hold NaN or ±Inf start at weight 0 and count against η. `digits` runs the same loop in mpmath. `on_step` is
    called after each step.
    """
    problem = Problem(X, eta, sigma, threshold, digits, method, non_finite)
    return Result.of(problem, *_run(problem, on_step))


def steps(
    X: ArrayLike,
    eta: float | Fraction,
    sigma: float | None = None,
    threshold: float | None = None,
    *,
    method: Method | str = "lecture",
    non_finite: bool = False,
    digits: int | None = None,
) -> Iterator[Step]:
    """The steps that lead to the result of `robust_mean` with the same arguments."""
    problem = Problem(X, eta, sigma, threshold, digits, method, non_finite)
    if problem.sigma is None:  # only a whole run tells which iterate is returned
        return islice(_steps(problem, problem.start), _run(problem, None)[1])
    return _steps(problem, problem.start)


def _loop(problem: Problem, start: Iterate) -> Iterator[Step]:
    if problem.method is Method.LECTURE:
        return lecture_loop(start, problem.C)
    if problem.sigma is None:
        return fast.stages(problem, start)
    return fast.fast_loop(start, problem.C, problem.eta)


def _unsignalled(loop: Iterator[Step]) -> Iterator[Step]:
    """Weights may rightly underflow, whatever `np.seterr` says. Between steps, the caller's settings hold."""
    while True:
        with np.errstate(all="ignore"):
            step = next(loop, None)
        if step is None:
            return
        yield step


def _steps(problem: Problem, start: Iterate) -> Iterator[Step]:
    """The loop's steps for as long as the mass allows. Mass is tested before μ_w is needed, as it can reach 0."""
    for count, step in enumerate(_unsignalled(_loop(problem, start)), 1):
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
