"""A recorded run as a sequence of states, with the masses, which need no geometry and are always exact."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from gmpy2 import mpq

from iterfilter import bounds
from iterfilter.arithmetic import Array
from iterfilter_checks.checking import allowances
from iterfilter_checks.checking.allowances import LARGEST_SHARE, Precision
from iterfilter_checks.model.claim import Claim, Sigma
from iterfilter_checks.model.instance import Instance
from iterfilter_checks.model.output import Output, RecordedStep
from iterfilter_checks.numerics.arrays import exact_sum
from iterfilter_checks.numerics.cloud import Cloud, Tier
from iterfilter_checks.numerics.interval import Rational, Real, lower, rational


class Run:
    """An output, the instance that it came from and the claim that it is held to.

    An experiment may have told the filter another `eta` than f/n, begun at other weights, or not have `finished`.
    """

    def __init__(
        self,
        instance: Instance,
        output: Output,
        claim: Claim,
        digits: int | None = None,
        *,
        eta: Rational | None = None,
        start: Array | None = None,
        finished: bool = True,
    ) -> None:
        self.instance, self.claim, self.finished, self._start = instance, claim, finished, start
        self.eta = mpq(instance.f, instance.n) if eta is None else eta
        self.threshold: Rational = claim.threshold_at(self.eta)
        self.C: Rational = self.threshold * instance.variance
        self.C_star: Rational = bounds.critical_threshold(self.eta) * instance.variance

        arrays = [output.mean, output.weights, *(array for step in output.steps or () for array in step)]
        bits = [int(x._mpf_[3]) for a in arrays if a is not None and a.dtype == object for x in a]
        # The output's own numbers tell its precision; `digits` only sharpens the measuring.
        self.precision = Precision(max(53, *bits)) if bits else Precision.of(claim.dtype)
        self.first_tier = Tier.MPMATH if bits or digits else Tier.FLOAT
        self.digits = max(digits or 40, self.precision.bits // 3) + 20
        self._in_rationals = bool(bits)

        def plain(array: Array) -> Array:
            return np.array([*map(rational, array)]) if bits else array

        self.mean = None if output.mean is None else plain(output.mean)
        self.steps = None if output.steps is None else [RecordedStep(*map(plain, step)) for step in output.steps]
        self.returned = None if output.weights is None else plain(output.weights)

    @cached_property
    def rise_allowed(self) -> Rational:
        """The share of itself by which a weight may rise, and still count as within its bounds."""
        return min(allowances.box(self.instance, self.precision), LARGEST_SHARE)

    @cached_property
    def unit(self) -> Rational:
        """The rounded 1/n from which mass is measured, so that the lemmas see exactly 1/n."""
        n, recorded = self.instance.n, [self.returned, *(step.weights for step in self.steps or ())]
        heaviest = (rational(w.max()) for w in recorded if w is not None)
        return max([self.precision.rounded(mpq(1, n)), *(w for w in heaviest if w * n <= 1 + self.rise_allowed)])

    @cached_property
    def per_weight(self) -> Rational:
        """Takes recorded weights to the scale where they start at exactly 1/n."""
        return 1 / (self.instance.n * self.unit)

    @cached_property
    def clean_first(self) -> Array:
        """An order of the rows in which the clean and the bad ones are slices."""
        return np.argsort(self.instance.is_bad, kind="stable")

    @cached_property
    def start(self) -> Array:
        if self._start is not None:
            return self._start
        return np.full(self.instance.n, self.unit if self._in_rationals else float(self.unit))

    def iterate(self, k: int) -> "Weights":
        """The weights after k recorded steps."""
        assert self.steps is not None
        w = self.steps[k - 1].weights if k else self.start
        earlier = self.steps[k - 2].weights if k > 1 else self.start
        return Weights(self, w, earlier, self.steps[k].direction if k < len(self.steps) else None)

    def state(self, k: int, past: "Past", now: "Weights | None" = None) -> "State":
        now = now or self.iterate(k)
        if now.direction is not None:
            return State(self, now, self.iterate(k + 1), k, past, final=False)
        return State(self, now, None, k, past, final=self.returned is None or np.array_equal(self.returned, now.w))

    def states(self) -> Iterator["State"]:
        """Each recorded iterate, then the result if that is not the last of them."""
        past = Past()
        if self.steps is not None:
            now = None
            for k in range(len(self.steps) + 1):
                state = self.state(k, past, now)
                yield state
                if state.final:
                    return
                past, now = state.past_of_next if state.after else past, state.after
        result = Weights(self, self.start if self.returned is None else self.returned, self.start, None)
        yield State(self, result, None, None, past._replace(before_stop=self.claim.sigma is not Sigma.UNKNOWN), True)


class Weights:
    """Recorded weights w, those before them, and the direction of the step that was taken from them."""

    def __init__(self, run: Run, w: Array, earlier: Array, direction: Array | None) -> None:
        self.run, self.w, self.earlier, self.direction = run, w, earlier, direction

    @cached_property
    def cloud(self) -> Cloud:
        hint = None if self.w.dtype == object else self.direction
        total = (self.W_c + self.W_b) / self.run.per_weight if self.in_box else None
        return Cloud(self.run.instance.points, self.w, hint, total, self.run.clean_first)

    @cached_property
    def clean_cloud(self) -> Cloud:
        total = self.W_c / self.run.per_weight if self.in_box else None
        return Cloud(self.run.instance.points, self.w * ~self.run.instance.is_bad, total=total)

    def top_variance(self, tier: Tier) -> Real:
        return self.cloud.top_variance(tier, self.run.digits, (self.run.C, self.run.C_star))

    @cached_property
    def extremes(self) -> tuple[Rational, Rational]:
        return rational(self.w.min()), rational(self.w.max())

    @cached_property
    def in_box(self) -> bool:
        return self.extremes[0] >= 0 and self.extremes[1] <= self.run.unit

    @cached_property
    def growth(self) -> Rational:
        """The most by which a weight has risen, as a share of its new value."""
        risen = self.w > self.earlier
        if not risen.any():
            return mpq(0)
        w, earlier = self.w[risen].clip(0, 1), self.earlier[risen].clip(0, 1)
        size = np.maximum(w, self.run.precision.least_normal or w + (w == 0))
        return rational(((w - earlier) / size).max())

    @cached_property
    def least_positive(self) -> Rational:
        return rational(self.cloud.weights.min(initial=1))

    @cached_property
    def zeroed(self) -> tuple[int, int]:
        """How many clean points, and how many bad ones, have weight 0."""
        zero = self.w == 0
        bad = int(np.count_nonzero(zero[self.run.instance.bad]))
        return int(np.count_nonzero(zero)) - bad, bad

    @cached_property
    def clean_living(self) -> int:
        return int(np.count_nonzero((self.w > 0) & ~self.run.instance.is_bad))

    @cached_property
    def W_c(self) -> Rational:
        return exact_sum(self.w[~self.run.instance.is_bad]) * self.run.per_weight

    @cached_property
    def W_b(self) -> Rational:
        return exact_sum(self.w[self.run.instance.bad]) * self.run.per_weight

    @cached_property
    def b(self) -> Rational:
        return mpq(len(self.run.instance.bad), self.run.instance.n) - self.W_b

    @cached_property
    def c(self) -> Rational:
        return 1 - self.W_c - self.W_b - self.b


class Past(NamedTuple):
    """What the earlier iterates were like."""

    inv: bool = True  # each had INV
    before_stop: bool = True  # with σ unknown, each had λ > C*, so that a filter that knew σ would have come here
    no_underflow: bool = True  # no weight was so small that its record may differ from what the run used


@dataclass(frozen=True)
class State:
    """Iterate `index` (None if its place is unknown), and the weights `after` the step from it, if one was taken."""

    run: Run
    now: Weights
    after: Weights | None
    index: int | None
    past: Past
    final: bool

    @cached_property
    def no_underflow(self) -> bool:
        return self.past.no_underflow and self.now.least_positive >= 2 * mpq(self.run.precision.least_normal)

    @property
    def past_of_next(self) -> Past:
        run, now, before_stop = self.run, self.now, self.past.before_stop
        if before_stop and run.claim.sigma is Sigma.UNKNOWN:
            before_stop = now.in_box and now.extremes[1] > 0 and lower(now.top_variance(run.first_tier)) > run.C_star
        return Past(self.past.inv and now.in_box and now.c <= now.b, before_stop, self.no_underflow)
