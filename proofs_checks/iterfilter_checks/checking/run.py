"""A recorded run as a sequence of states, with the quantities that need no geometry and are always exact."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from gmpy2 import mpq

from iterfilter import bounds
from iterfilter.arithmetic import Array
from iterfilter_checks.checking.allowances import Precision
from iterfilter_checks.model.claim import Claim
from iterfilter_checks.model.instance import Instance
from iterfilter_checks.model.output import Output, RecordedStep
from iterfilter_checks.numerics.arrays import exact_sum
from iterfilter_checks.numerics.cloud import Cloud, Tier
from iterfilter_checks.numerics.interval import Rational, rational

_rationals = np.frompyfunc(rational, 1, 1)


class Run:
    """An output, the instance that it came from and the claim that it is held to."""

    def __init__(self, instance: Instance, output: Output, claim: Claim, digits: int | None = None) -> None:
        self.instance, self.claim = instance, claim
        self.eta: Rational = mpq(instance.f, instance.n)
        self.C: Rational = claim.threshold_at(self.eta) * instance.variance
        self.C_star: Rational = bounds.critical_threshold(self.eta) * instance.variance

        arrays = [a for a in (output.mean, output.weights, *sum(output.steps or (), ())) if a is not None]
        bits = [int(x._mpf_[3]) for a in arrays if a.dtype == object for x in a]
        # The output's own numbers tell its precision; `digits` only sharpens the measuring.
        self.precision = Precision(max(53, *bits)) if bits else Precision.of(claim.dtype)
        self.first_tier = Tier.MPMATH if bits or digits else Tier.FLOAT
        self.digits = max(digits or 40, self.precision.bits // 3) + 20

        def plain(array: Array) -> Array:
            return _rationals(array) if bits else array

        self.mean = None if output.mean is None else plain(output.mean)
        self.steps = None if output.steps is None else [RecordedStep(*map(plain, step)) for step in output.steps]
        returned = None if output.weights is None else plain(output.weights)

        # Mass is measured from the rounded 1/n at which the weights start, so the lemmas see exactly 1/n.
        self.unit: Rational = self.precision.rounded(mpq(1, instance.n))
        first = self.steps[0].weights if self.steps else returned
        if first is not None and self.unit < rational(first.max()) <= self.weight_ceiling:
            self.unit = rational(first.max())
        self.uniform = np.full(instance.n, self.unit if bits else float(self.unit))
        self.returned = returned
        self.drift: list[Rational] = [2 * self.precision.u]  # the allowance on mass after each step, as far as needed

    @property
    def weight_ceiling(self) -> Rational:
        return (1 + 4 * self.precision.u) / self.instance.n

    def weight_allowance(self) -> Rational:
        return self.weight_ceiling - mpq(1, self.instance.n)

    def state(self, k: int) -> "State":
        """Iterate k of a run with recorded steps."""
        assert self.steps is not None
        w = self.steps[k - 1].weights if k else self.uniform
        earlier = self.steps[k - 2].weights if k > 1 else self.uniform
        return State(self, w, earlier, k, self.steps[k] if k < len(self.steps) else None)

    def states(self) -> Iterator["State"]:
        """Each recorded iterate, then the result if that is not the last of them."""
        if self.steps is not None:
            state = self.state(0)
            while state.step is not None:
                yield state
                state = state.successor
            state.final = self.returned is None or np.array_equal(self.returned, state.w)
            yield state
            if state.final:
                return
        result = State(self, self.uniform if self.returned is None else self.returned, self.uniform, None, None)
        result.final = True
        yield result


class State:
    """Weights w, those before them, and the step taken from them. `index` is None if their place is unknown."""

    def __init__(self, run: Run, w: Array, earlier: Array, index: int | None, step: RecordedStep | None) -> None:
        self.run, self.w, self.earlier, self.index, self.step = run, w, earlier, index, step
        self.final = False
        self.within_theorem = True  # false once a run that does not know σ has passed an iterate with λ ≤ C*
        self.inv_throughout = True
        self.underflowed = False  # true once a weight was so small that its record may differ from what the run used

    @cached_property
    def successor(self) -> "State":
        assert self.index is not None
        return self.run.state(self.index + 1)

    @cached_property
    def cloud(self) -> Cloud:
        hint = self.step.direction if self.step is not None and self.w.dtype != object else None
        return Cloud(self.run.instance.points, self.w, hint)

    @cached_property
    def extremes(self) -> tuple[Rational, Rational]:
        return rational(self.w.min()), rational(self.w.max())

    @cached_property
    def in_box(self) -> bool:
        return bool(self.extremes[0] >= 0 and self.extremes[1] <= self.run.unit)

    @cached_property
    def growth(self) -> Rational:
        """The most by which a weight has risen. A difference of floats has the right sign."""
        with np.errstate(over="ignore"):
            return rational((self.w - self.earlier).clip(-1, 1).max())

    @property
    def factors(self) -> Array:
        """w′_i/w_i over the support, rounded once."""
        factors: Array = self.successor.w[self.cloud.support] / self.cloud.weights
        return np.frompyfunc(self.run.precision.rounded, 1, 1)(factors) if self.w.dtype == object else factors

    @property
    def least_weight(self) -> Rational:
        """The least that is positive, or 1."""
        return rational(self.cloud.weights.min(initial=1))

    @cached_property
    def zeroed(self) -> tuple[int, int]:
        """How many clean points, and how many bad ones, have weight 0."""
        zero = self.w == 0
        bad = int(np.count_nonzero(zero[self.run.instance.bad]))
        return int(np.count_nonzero(zero)) - bad, bad

    @cached_property
    def W_c(self) -> Rational:
        return exact_sum(self.w[~self.run.instance.is_bad]) / (self.run.instance.n * self.run.unit)

    @cached_property
    def W_b(self) -> Rational:
        return exact_sum(self.w[self.run.instance.bad]) / (self.run.instance.n * self.run.unit)

    @property
    def W(self) -> Rational:
        return self.W_c + self.W_b

    @property
    def c(self) -> Rational:
        """The clean mass removed."""
        return 1 - self._bad_fraction - self.W_c

    @property
    def b(self) -> Rational:
        """The bad mass removed."""
        return self._bad_fraction - self.W_b

    @property
    def _bad_fraction(self) -> Rational:
        return mpq(len(self.run.instance.bad), self.run.instance.n)
