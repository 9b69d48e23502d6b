"""Bounds on the error of someone's answer, with no ground truth.

If η and σ are right, μ_g lies in a ball around the reference's mean (Obs 2), and in a ball around the μ_w of any
weights that keep enough mass (the Main Lemma). The triangle inequality turns each ball into an upper and a lower bound.
"""

import math
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction
from functools import partial

import numpy as np
from gmpy2 import mpq
from numpy.typing import ArrayLike

from iterfilter import AssumptionViolated, InvalidData, InvalidParameter, Step, bounds, robust_mean, validation
from iterfilter.arithmetic import Array
from iterfilter.problem import Method
from iterfilter_checks.checking.allowances import LARGEST_SHARE, Precision
from iterfilter_checks.numerics.arrays import Exact, Vector, dot, exact_sum
from iterfilter_checks.numerics.cloud import Cloud, Points, Tier
from iterfilter_checks.numerics.interval import Rational, Real, float_above, lower, rational, sqrt, to_float, upper

_SHARP_ENOUGH = mpq(1, 10**6)  # the share of a bound that may be rounding before exact arithmetic is tried
_Ball = tuple[str, Real, Rational]  # its source, the answer's distance from its centre, and a radius that holds μ_g


class Conclusion(StrEnum):
    CERTIFIED = "certified"  # within E
    WITHIN_ROUNDING = "within rounding"  # within E and a negligible allowance
    UNDECIDED = "undecided"
    REFUTED = "refuted"  # beyond E and the allowance


@dataclass(frozen=True)
class Audit:
    """If η and σ are right, `lower` ≤ ‖mean − μ_g‖ ≤ `upper`.

    `allowed` is the theorem's E, and `rounding` what float64 may add to a correct filter's error. `upper_from` is
    "reference" or "weights".
    """

    conclusion: Conclusion
    lower: float
    upper: float
    allowed: float
    rounding: float
    upper_from: str
    notes: tuple[str, ...]

    @property
    def ok(self) -> bool:
        """Whether the answer is proved as good as the theorem promises. False does not mean refuted."""
        return self.conclusion in (Conclusion.CERTIFIED, Conclusion.WITHIN_ROUNDING)


def audit_mean(
    X: ArrayLike,
    eta: float | Fraction,
    sigma: float,
    mean: ArrayLike,
    weights: ArrayLike | None = None,
    *,
    non_finite: bool = False,
    on_step: Callable[[Step], object] | None = None,
) -> Audit:
    """Bound the distance from `mean` to the mean of the originals behind X. `weights` may be on any scale.

    Raises AssumptionViolated if the data is found to contradict `eta` and `sigma`. `non_finite` and `on_step` are as
    in `robust_mean`.
    """
    if sigma is None:
        raise InvalidParameter("an audit needs sigma: without it, nothing bounds the distance to the originals' mean")
    points = validation.points(X, non_finite=validation.flag("non_finite", non_finite))
    n, d = points.shape
    answer = _vector(mean, "mean", d, "column")
    if order := positions_by_name(_labels(mean, d), getattr(X, "columns", ())):
        answer = answer[order]
    w = None if weights is None else _weights(weights, n, _labels(X, n))
    share = _bad_share(validation.eta(eta), n)
    s = rational(validation.non_negative("sigma", sigma))

    finite = validation.finite_rows(points)
    filled = points if finite.all() else np.where(finite[:, np.newaxis], points, points[finite.argmax()])
    balls, notes = [], []  # bad rows may be anything, so every ball also holds for the filled points
    if w is not None:
        w = w * finite
        balls = _main_lemma_ball("weights", filled, w, answer, share, s)
        kept = f"the weights, scaled so that the largest is 1/n, keep {to_float(_mass(w)):.4g} of the mass"
        notes.append(kept if balls else f"{kept}; that is not above η, so they prove nothing")

    E = s * sqrt(bounds.error_bound_squared(share))
    exact_share = Fraction(*map(int, share.as_integer_ratio()))
    run = partial(robust_mean, points, exact_share, non_finite=non_finite, on_step=on_step)
    for method in Method.FAST, Method.LECTURE:  # the lecture's loop may be slow, but may end on a smaller ball
        reference = run(sigma, method=method)
        assert reference.radius is not None
        if math.isinf(reference.radius):
            raise InvalidParameter("sigma is so large that the bound is beyond float64; scale the data down")
        centre, radius = Exact.of(reference.mean), mpq(reference.radius)
        A = _rounding(upper(_norm(centre)) + radius, s, n, d)
        distance = _norm(centre - Exact.of(answer))
        balls.append(("reference", distance, radius))
        if lower(distance - radius) <= upper(E) and upper(distance + radius) > lower(E):  # worth another pass over X
            balls += _main_lemma_ball("reference", filled, reference.weights, answer, share, s)
        audit = _concluded(balls, E, A, share, s, notes)
        if audit.conclusion is Conclusion.UNDECIDED and method is Method.FAST:
            # With σ unknown the filter goes on below the threshold, and a lower λ gives a smaller ball.
            balls += _main_lemma_ball("reference", filled, run(method=method).weights, answer, share, s)
            audit = _concluded(balls, E, A, share, s, notes)
        if audit.conclusion is not Conclusion.UNDECIDED or not reference.iterations:
            break
    return audit


def _concluded(balls: Sequence[_Ball], E: Real, A: Rational, eta: Rational, s: Rational, notes: Sequence[str]) -> Audit:
    at_most, source = min((upper(gap + r), source) for source, gap, r in balls)
    at_least = max(mpq(0), *(lower(gap - r) for _, gap, r in balls))
    if at_least > at_most:
        raise AssumptionViolated(
            f"the data contradicts eta={float(eta):g} and sigma={float(s):g}: the originals' mean would have to "
            "lie in two balls that do not meet. Raise sigma or eta."
        )

    if at_most <= lower(E):
        conclusion = Conclusion.CERTIFIED
    elif at_most <= lower(E) + A and LARGEST_SHARE * (lower(E) or s / 10) >= A:
        conclusion = Conclusion.WITHIN_ROUNDING
    else:
        conclusion = Conclusion.REFUTED if at_least > upper(E) + A else Conclusion.UNDECIDED
    below = abs(float_above(-at_least))
    if math.isinf(below):
        below = math.nextafter(below, 0)
    return Audit(conclusion, below, float_above(at_most), float_above(E), float_above(A), source, tuple(notes))


def positions_by_name(labels: Iterable[object], columns: Iterable[object]) -> list[int] | None:
    """Where each column's entry stands in a mean with these labels; None if the labels say nothing of that."""
    own, names = [*map(str, labels)], [*map(str, columns)]
    start, end = (len(os.path.commonprefix([label[::step] for label in own])) for step in (1, -1))  # noqa: RUF071
    for key in str, str.casefold:
        wanted = [*map(key, names)]
        for spelling in own, [label[start : len(label) - end] for label in own]:  # mean_x stands for x
            position = {key(label): j for j, label in enumerate(spelling)}
            if len(position) == len(wanted) > 0 and position.keys() == {*wanted}:
                return [position[name] for name in wanted]
    known = {name.casefold() for name in names if not name.isdigit()}
    for label, name in zip(own, names, strict=False):
        if label.casefold() in known and label.casefold() != name.casefold():
            raise InvalidData(f"the mean has {label!r} where the data has {name!r}; give it exactly the columns' names")
    return None


def _labels(values: object, length: int) -> list[object]:
    """Those that pandas keeps along the axis of this length."""
    return next(([*axis] for axis in getattr(values, "axes", ()) if len(axis) == length), [])


def _vector(values: ArrayLike, name: str, length: int, what: str) -> Array:
    array = validation.points([values] if np.isscalar(values) else values, name)
    if array.shape not in ((length, 1), (1, length)):
        raise InvalidData(f"{name} must have {length} numbers, one for each {what} of X, but it has {array.size}")
    return array.astype(np.float64).ravel()


def _weights(weights: ArrayLike, n: int, rows: Sequence[object]) -> Array:
    w, own = _vector(weights, "weights", n, "row"), _labels(weights, n)
    if own != rows and {*own} == {*rows}:
        raise InvalidData(
            "weights has X's index in another order. Pass weights.loc[X.index] to match them by label, or "
            "weights.to_numpy() to match them by position"
        )
    if w.min() < 0:
        raise InvalidData(f"weights must be at least 0, but number {w.argmin()} (counting from 0) is {w.min()}")
    return w


def _bad_share(eta: Fraction, n: int) -> Rational:
    """η, but never below the f/n that it stands for: the float 0.3 is less than 3/10."""
    nearest = Fraction(round(eta * n), n)
    return rational(max(eta, nearest) if float(nearest) == eta else eta)


def _mass(w: Array) -> Rational:
    """W at the largest scale that the box allows. Neither μ_w nor λ depends on the scale."""
    top = float(w.max())
    if top > 1e290:  # the sum could overflow; dropping the tiny weights only understates it
        return _mass(np.where(w > 1, w, 0) * 2.0**-100)
    return exact_sum(w) / (len(w) * mpq(top)) if top else mpq(0)


def _main_lemma_ball(source: str, X: Array, w: Array, answer: Array, eta: Rational, sigma: Rational) -> list[_Ball]:
    """The ball around μ_w, if the weights keep enough mass for one."""
    gamma = 1 - _mass(w)
    if gamma + eta >= 1:
        return []
    cloud = Cloud(Points(np.asarray(X, dtype=np.float64)), w)
    tier = Tier.FLOAT
    while True:
        distance = _norm(cloud.at(tier).mean_minus(answer))
        p, q = bounds.k_gamma_terms(eta, gamma, cloud.top_variance(tier), sigma**2)
        radius = sqrt(p) + sqrt(q)
        finer = tier.next(*X.shape)
        if finer is None or lower(distance + radius) >= (1 - _SHARP_ENOUGH) * upper(distance + radius):
            return [(source, distance, upper(radius))]
        tier = finer


def _rounding(size: Rational, sigma: Rational, n: int, d: int) -> Rational:
    """`allowances.error` without labels: ‖μ_g‖ ≤ size, and each clean coordinate is within σ√n of μ_g's."""
    float64 = Precision.of("float64")
    return float64.gamma(2 * n + 8) * (size + sigma * upper(sqrt(mpq(n * d)))) + 2 * n * d * float64.underflow


def _norm(x: Vector) -> Real:
    return sqrt(dot(x, x))
