"""The lecture's symbols for one state of a run, recomputed from the data at one level of rigour."""

from functools import cached_property

import numpy as np
from gmpy2 import mpq

from iterfilter.arithmetic import Array
from iterfilter_checks.checking.run import State, Weights
from iterfilter_checks.checking.tolerances import Tolerances
from iterfilter_checks.model.claim import Sigma
from iterfilter_checks.model.formula import Undefined
from iterfilter_checks.numerics.arrays import Vector, dot
from iterfilter_checks.numerics.cloud import Tier
from iterfilter_checks.numerics.hull import Mixture, mixture
from iterfilter_checks.numerics.interval import ZERO, Rational, Real, between, lower, rational, square, upper
from iterfilter_checks.numerics.moments import Moments


class Quantities:
    """A lemma reads only the public numbers and facts. Vectors cover the points with w_i > 0, clean ones first."""

    def __init__(self, state: State, tier: Tier) -> None:
        run, instance, index = state.run, state.run.instance, state.index
        self.state, self.tier, self.run, self.instance, self._now = state, tier, run, instance, state.now
        self.premises: dict[object, bool | None] = {}

        self.n, self.eta, self.variance, self.claim = instance.n, run.eta, instance.variance, run.claim
        self.threshold, self.C, self.C_star = run.threshold, run.C, run.C_star  # the threshold is C/σ²
        self.one_point, self.bad_mass = mpq(1, self.n), mpq(len(instance.bad), self.n)
        self.eta_n_whole = (self.eta * self.n).denominator == 1
        self.originals_at_clean_mean = instance.removed is None  # so that μ_g is x̄_S

        self.recorded, self.stepped = index is not None, bool(index)  # it is a recorded iterate, and not the first
        self.steps = len(run.steps or ()) if index is None else index
        self.inv_before, self.before_stop = state.past.inv, state.past.before_stop
        self.final, self.finished, self.has_mean = state.final, run.finished, run.mean is not None

    @cached_property
    def sharper(self) -> "Quantities | None":
        tier = self.tier.next(self.n, self.instance.d)
        return None if tier is None else Quantities(self.state, tier)

    @property
    def tolerance(self) -> Tolerances:
        return Tolerances(self.state, self)

    @property
    def _cloud(self) -> Moments:
        return self._now.cloud.at(self.tier)

    @property
    def _originals(self) -> Moments:
        return self.instance.originals.at(self.tier)

    def _vector(self, values: Array) -> Vector:
        return self.tier.vector(values)

    @property
    def meets_assumption_2(self) -> bool | None:
        return self.instance.meets_assumption_2

    # The weights.

    @property
    def in_box(self) -> bool:
        return self._now.in_box

    @property
    def weighted(self) -> bool:
        return self.w_min >= 0 and self.w_max > 0

    @property
    def no_underflow(self) -> bool:
        return self.state.no_underflow

    @property
    def w_min(self) -> Rational:
        return self._now.extremes[0]

    @property
    def w_max(self) -> Rational:
        return self._now.extremes[1]

    @property
    def growth(self) -> Rational:
        """The most by which a weight rose in the step that led here, as a share of itself."""
        return self._now.growth

    @property
    def W_c(self) -> Rational:
        return self._now.W_c

    @property
    def W_b(self) -> Rational:
        return self._now.W_b

    @property
    def W(self) -> Rational:
        return self.W_c + self.W_b

    @property
    def c(self) -> Rational:
        """The clean mass removed."""
        return self._now.c

    @property
    def b(self) -> Rational:
        return self._now.b

    @property
    def clean_zeroed(self) -> int:
        """How many clean points have weight 0."""
        return self._now.zeroed[0]

    @property
    def bad_zeroed(self) -> int:
        return self._now.zeroed[1]

    @property
    def mixture(self) -> Mixture:
        return mixture(self._now.w, self.run.unit)

    # Their mean and variance.

    @cached_property
    def _w(self) -> Vector:
        return self._vector(self._now.cloud.weights)

    @property
    def _clean(self) -> slice:
        return slice(self._now.clean_living)

    @property
    def _bad(self) -> slice:
        return slice(self._clean.stop, None)

    def _weighted_sum(self, x: Vector, points: slice = slice(None)) -> Real:
        """Σ w_i x_i. Here and below a constant multiplies the sum, which is far cheaper than multiplying each term."""
        return dot(self._w[points], x[points]) * self.run.per_weight

    @cached_property
    def _delta(self) -> Vector:
        return self._cloud.mean_minus(self._originals)

    @cached_property
    def delta_squared(self) -> Real:
        """‖δ‖², where δ = μ_w − μ_g."""
        return _norm_squared(self._delta)

    @cached_property
    def lam(self) -> Real:
        """λ = ‖Σ_w‖."""
        lam = self._now.top_variance(self.tier)
        if self.tier is Tier.FLOAT or self.delta_squared == 0:
            return lam
        # The Main Lemma can hold with equality, when δ is a top eigenvector. Its exact variance then settles it.
        along_delta = self._weighted_sum(self._on_delta * self._on_delta) / (self.W * self.delta_squared)
        return between(max(lower(lam), lower(along_delta)), upper(lam))

    # The lecture's proof of the Main Lemma. A removed original has weight 0.

    @cached_property
    def _on_delta(self) -> Vector:
        """⟨x_i − μ_w, δ⟩."""
        return self._cloud.project(self._delta)

    @cached_property
    def _originals_on_delta(self) -> Vector:
        """⟨x_i − μ_g, δ⟩ over the originals whose place is known; it is 0 for the others."""
        return self._originals.project(self._delta)

    @cached_property
    def _excess(self) -> Vector:
        """w_i − 1/n over the same originals."""
        clean = self._now.w[~self.instance.is_bad]
        removed = np.zeros(self.n - self._unplaced - len(clean), dtype=clean.dtype)
        return self._vector(np.concatenate([clean, removed])) * self.run.per_weight - self.one_point

    @property
    def _unplaced(self) -> int:
        """How many removed originals are taken to lie at μ_g."""
        return self.n - len(self.instance.originals.weights)

    @property
    def pull(self) -> Real:
        """Σ w_i⟨x_i − μ_g, δ⟩."""
        return self._weighted_sum(self._on_delta + self.delta_squared)

    @property
    def originals_pull(self) -> Real:
        """(1/n) Σ_{S_good} ⟨x − μ_g, δ⟩."""
        return self._originals_on_delta.sum() * self.one_point

    @property
    def excess_squares(self) -> Real:
        """Σ_{S_good} n(w_i − 1/n)²."""
        if self.in_box and self.c == 0:  # only the removed originals count, which floats could not show
            return self.bad_mass
        return self.n * _norm_squared(self._excess) + self._unplaced * self.one_point

    @cached_property
    def T1(self) -> Real:
        return dot(self._excess, self._originals_on_delta)

    @cached_property
    def T2(self) -> Real:
        return self._weighted_sum(self._on_delta, self._bad)

    # The sharp proofs. m_c is the weighted mean of the clean points, and x̄_S their plain mean.

    @cached_property
    def _clean_part(self) -> Moments:
        if self.W_b == 0:
            return self._cloud
        return self._now.clean_cloud.at(self.tier)

    @cached_property
    def _gap(self) -> Vector:
        return self._clean_part.mean_minus(self._cloud)

    @cached_property
    def m_c_to_mu_w_squared(self) -> Real:
        return ZERO if self.W_b == 0 else _norm_squared(self._gap)

    @cached_property
    def m_c_to_mu_g_squared(self) -> Real:
        return _norm_squared(self._clean_part.mean_minus(self._originals))

    @cached_property
    def m_c_to_x_S_squared(self) -> Real:
        return ZERO if self.c == 0 else _norm_squared(self._clean_part.mean_minus(self.instance.clean.at(self.tier)))

    @cached_property
    def mu_w_to_x_S_squared(self) -> Real:
        return _norm_squared(self._cloud.mean_minus(self.instance.clean.at(self.tier)))

    @cached_property
    def lam_S(self) -> Real:
        """‖Σ_S‖, the top variance of the clean rows."""
        return self.instance.clean_variance(self.tier)

    # The step.

    @property
    def _after(self) -> Weights:
        assert self.state.after is not None
        return self.state.after

    @cached_property
    def _v(self) -> Vector:
        """The recorded direction. Squares along it are multiplied by `_per_unit`, which makes it a unit vector."""
        assert self._now.direction is not None
        return self._vector(self._now.direction)

    @cached_property
    def _per_unit(self) -> Real:
        return 1 / _norm_squared(self._v)

    @cached_property
    def _squares(self) -> Vector:
        projections = self._cloud.project(self._v)
        return projections * projections

    @cached_property
    def tau(self) -> Vector:
        return self._squares * self._per_unit

    @cached_property
    def tau_max(self) -> Real:
        return self._squares.max() * self._per_unit

    @cached_property
    def clean_score(self) -> Real:
        """Σ_clean w_iτ_i."""
        return self._weighted_sum(self._squares, self._clean) * self._per_unit

    @cached_property
    def bad_score(self) -> Real:
        return self._weighted_sum(self._squares, self._bad) * self._per_unit

    @cached_property
    def total_score(self) -> Real:
        return self.clean_score + self.bad_score

    @cached_property
    def rho(self) -> Real:
        """ρ = vᵀΣ_w v."""
        return self.total_score / self.W

    @property
    def shrinks(self) -> bool:
        return self._after.in_box and self._after.growth <= self.run.rise_allowed

    @property
    def clean_removed(self) -> Rational:
        """Σ_clean (w_i − w′_i), as recorded."""
        return self._after.c - self.c

    @property
    def bad_removed(self) -> Rational:
        return self._after.b - self.b

    @property
    def nonzero(self) -> int:
        return self.n - sum(self._now.zeroed)

    @property
    def nonzero_after(self) -> int:
        return self.n - sum(self._after.zeroed)

    @cached_property
    def _factors(self) -> Vector:
        """1 − τ_i/τ_max."""
        return self._squares * (-self._per_unit / self.tau_max) + 1

    @cached_property
    def _shares_removed(self) -> Vector:
        return -self._factors + 1

    @cached_property
    def clean_removed_exactly(self) -> Real:
        """Σ_clean (w_i − w′_i), had the update been exact."""
        return self._weighted_sum(self._shares_removed, self._clean)

    @cached_property
    def bad_removed_exactly(self) -> Real:
        return self._weighted_sum(self._shares_removed, self._bad)

    @property
    def least_factor(self) -> Real:
        return -(-self._factors).max()

    @property
    def update_gap(self) -> Real:
        """max |w′_i/w_i − (1 − τ_i/τ_max)|, with the quotient rounded once."""
        recorded: Array = self._after.w[self._now.cloud.support] / self._now.cloud.weights
        if recorded.dtype == object:
            recorded = np.array([*map(self.run.precision.rounded, recorded)])
        return abs(self._vector(recorded) - self._factors).max()

    # The proofs of the second Lemma.

    def _along_v_squared(self, x: Vector) -> Real:
        return square(dot(self._v, x)) * self._per_unit

    @cached_property
    def _originals_on_v(self) -> Vector:
        """⟨v, x − μ_g⟩."""
        return self._originals.project(self._v)

    @cached_property
    def originals_score(self) -> Real:
        """(1/n) Σ_{S_good} ⟨v, x − μ_w⟩²."""
        placed = _norm_squared(self._originals_on_v - dot(self._v, self._delta)) * self._per_unit
        return (placed + self._unplaced * self._along_v_squared(self._delta)) * self.one_point

    @cached_property
    def A(self) -> Real:
        """2vᵀΣ_g v."""
        return 2 * _norm_squared(self._originals_on_v) * self._per_unit * self.one_point

    @cached_property
    def B(self) -> Real:
        """2⟨v, δ⟩²."""
        return 2 * self._along_v_squared(self._delta)

    @cached_property
    def clean_scatter(self) -> Real:
        """Σ_clean w_i⟨v, x_i − m_c⟩²."""
        projections = self._clean_part.project(self._v)
        return self._weighted_sum(projections * projections, self._clean) * self._per_unit

    @cached_property
    def gap_on_v_squared(self) -> Real:
        """⟨v, m_c − μ_w⟩²."""
        return ZERO if self.W_b == 0 else self._along_v_squared(self._gap)

    # The result.

    @cached_property
    def error_squared(self) -> Real:
        """‖returned mean − μ_g‖²."""
        assert self.run.mean is not None
        return _norm_squared(self._originals.mean_minus(self.run.mean))

    @property
    def mismatch_squared(self) -> Real:
        """‖returned mean − μ_w‖²."""
        assert self.run.mean is not None
        return _norm_squared(self._cloud.mean_minus(self.run.mean))

    @property
    def weights_gap(self) -> Rational:
        """max |w_i − iterate_i|, for the last iterate or, with σ unknown, the nearest."""
        iterates = [self.run.start, *(step.weights for step in self.run.steps or ())]
        eligible = iterates if self.claim.sigma is Sigma.UNKNOWN else iterates[-1:]
        return min(rational(abs(w - self._now.w).max()) for w in eligible)

    @cached_property
    def allowed_squared(self) -> Real:
        """The square of the error that the claim allows."""
        if self.claim.in_own_terms:
            return self.claim.allowed_squared(self.instance, self.tier)
        return self.claim.bound_squared(self.eta) * self.variance  # an experiment's η may not be f/n

    @property
    def bound_defined(self) -> bool:
        try:
            return self.allowed_squared is not None
        except Undefined:
            return False


def _norm_squared(x: Vector) -> Real:
    return dot(x, x)
