"""The lecture's symbols for one state of a run, recomputed from the data at one level of rigour."""

from functools import cached_property

import numpy as np
from gmpy2 import mpq

from iterfilter.arithmetic import Array
from iterfilter_checks.checking import allowances
from iterfilter_checks.checking.run import State
from iterfilter_checks.numerics.arrays import Vector, dot
from iterfilter_checks.numerics.cloud import Tier
from iterfilter_checks.numerics.interval import Rational, Real, between, lower, sqrt, square, upper


class Quantities:
    """Vectors over the points cover only those with w_i > 0."""

    def __init__(self, state: State, tier: Tier) -> None:
        self.state, self.tier = state, tier
        self.run, self.instance = state.run, state.run.instance
        self.n, self.eta, self.variance = self.instance.n, self.run.eta, self.instance.variance
        self.one_point = mpq(1, self.n)  # the mass against which allowances on mass must be small
        self.premises: dict[str, bool | None] = {}

    @cached_property
    def sharper(self) -> "Quantities | None":
        tier = self.tier.next(self.n, self.instance.d)
        return None if tier is None else Quantities(self.state, tier)

    @property
    def cloud(self) -> Vector:
        return self.state.cloud.at(self.tier)

    @property
    def originals(self) -> Vector:
        return self.instance.originals.at(self.tier)

    def vector(self, values: Array) -> Vector:
        return type(self.originals).vector(values)

    def weights(self, values: Array) -> Vector:
        """Recorded weights, on the scale where they start at exactly 1/n."""
        return self.vector(values) * (1 / (self.n * self.run.unit))

    # The iterate.

    @cached_property
    def w(self) -> Vector:
        return self.weights(self.state.cloud.weights)

    @cached_property
    def bad(self) -> Array:
        is_bad: Array = self.instance.is_bad[self.state.cloud.support]
        return is_bad

    @cached_property
    def delta(self) -> Vector:
        """δ = μ_w − μ_g."""
        return self.cloud.mean_minus(self.originals)

    @cached_property
    def delta_squared(self) -> Real:
        return dot(self.delta, self.delta)

    @cached_property
    def lam(self) -> Real:
        """λ = ‖Σ_w‖."""
        lam = self.state.cloud.top_variance(self.tier, self.run.digits, (self.run.C, self.run.C_star))
        if self.tier is Tier.FLOAT or self.delta_squared == 0:
            return lam
        # The Main Lemma can hold with equality, when δ is a top eigenvector. Its exact variance then settles it.
        along_delta = dot(self.w, self.points_on_delta * self.points_on_delta) / (self.state.W * self.delta_squared)
        return between(max(lower(lam), along_delta), upper(lam))

    @cached_property
    def error_squared(self) -> Real:
        """‖returned mean − μ_g‖²."""
        error = self.originals.mean_minus(self.run.mean)
        return dot(error, error)

    @property
    def mismatch_squared(self) -> Real:
        """‖returned mean − μ_w‖²."""
        mismatch = self.cloud.mean_minus(self.run.mean)
        return dot(mismatch, mismatch)

    # The Main Lemma's proof.

    @cached_property
    def points_on_delta(self) -> Vector:
        """⟨x_i − μ_w, δ⟩."""
        return self.cloud.project(self.delta)

    @cached_property
    def originals_on_delta(self) -> Vector:
        """⟨x_i − μ_g, δ⟩ over the originals whose place is known; it is 0 for the others."""
        return self.originals.project(self.delta)

    @cached_property
    def excess(self) -> Vector:
        """w_i − 1/n over the same originals, a removed one having weight 0."""
        clean = self.state.w[~self.instance.is_bad]
        removed = np.zeros(self.n - self.unplaced - len(clean), dtype=clean.dtype)
        return self.weights(np.concatenate([clean, removed])) - self.one_point

    @property
    def unplaced(self) -> int:
        """How many removed originals are taken to lie at μ_g."""
        return self.n - len(self.instance.originals.weights)

    @cached_property
    def T1(self) -> Real:
        return dot(self.excess, self.originals_on_delta)

    @cached_property
    def T2(self) -> Real:
        return dot(self.w[self.bad], self.points_on_delta[self.bad])

    # The step.

    @cached_property
    def v(self) -> Vector:
        """The recorded direction. Squares along it are multiplied by `per_unit`, which makes it a unit vector."""
        assert self.state.step is not None
        return self.vector(self.state.step.direction)

    @cached_property
    def per_unit(self) -> Real:
        return 1 / dot(self.v, self.v)

    @cached_property
    def tau(self) -> Vector:
        projections = self.cloud.project(self.v)
        return projections * projections * self.per_unit

    @cached_property
    def tau_max(self) -> Real:
        return self.tau.max()

    @cached_property
    def weighted_scores(self) -> Vector:
        return self.w * self.tau

    @cached_property
    def clean_score(self) -> Real:
        """Σ_clean w_iτ_i."""
        return self.weighted_scores[~self.bad].sum()

    @cached_property
    def bad_score(self) -> Real:
        return self.weighted_scores[self.bad].sum()

    @property
    def total_score(self) -> Real:
        return self.clean_score + self.bad_score

    @cached_property
    def exact_factors(self) -> Vector:
        """1 − τ_i/τ_max."""
        return self.tau * (-1 / self.tau_max) + 1

    @cached_property
    def exactly_removed(self) -> Vector:
        """w_i − w′_i, had the update been exact."""
        return self.w - self.w * self.exact_factors

    # The second Lemma's proof.

    @cached_property
    def originals_on_v(self) -> Vector:
        """⟨v, x − μ_g⟩."""
        return self.originals.project(self.v)

    @cached_property
    def delta_on_v(self) -> Real:
        return dot(self.v, self.delta)

    @cached_property
    def originals_score(self) -> Real:
        """(1/n) Σ_{S_good} ⟨v, x − μ_w⟩²."""
        from_mu_w = self.originals_on_v - self.delta_on_v
        return (dot(from_mu_w, from_mu_w) + self.unplaced * square(self.delta_on_v)) * self.per_unit / self.n

    @cached_property
    def A(self) -> Real:
        """2vᵀΣ_g v."""
        return 2 * dot(self.originals_on_v, self.originals_on_v) * self.per_unit / self.n

    @cached_property
    def B(self) -> Real:
        """2⟨v, δ⟩²."""
        return 2 * square(self.delta_on_v) * self.per_unit

    # What rounding may do.

    def update_allowance(self, least_root: Rational = 0) -> Rational:
        root = max(lower(sqrt(self.tau_max)), least_root)
        return allowances.update(self.instance, self.state.w, root, self.run.precision) if root else mpq(1)

    def mass_allowance(self) -> Rational:
        """The sum of the allowances of the steps so far."""
        run, index = self.run, self.state.index
        if index is None:
            return allowances.unseen_updates(self.instance, run.precision)
        while len(run.drift) <= index:
            earlier, drift = run.state(len(run.drift) - 1), run.drift[-1]
            if earlier.in_box and earlier.w.any():
                # A right step has τ_max > σ², so a direction of no variance cannot buy a larger allowance.
                drift += Quantities(earlier, run.first_tier).update_allowance(mpq(self.instance.sigma))
            run.drift.append(drift)
        return run.drift[index]

    def mean_allowance(self) -> Rational:
        return allowances.weighted_mean(self.instance, self.state.w, self.run.precision)

    def eigenvalue_allowance(self) -> Rational:
        return allowances.eigenvalue(self.instance, self.run.precision)
