"""The ground truth that fits the data and makes a given answer look worst.

The candidate never sees which rows are bad, nor what they replaced. So its promise covers every set S of n − f rows
that can be completed to n originals with ‖Σ_g‖ ≤ σ². The search is in plain floats; what it finds is then confirmed.
"""

import functools
import itertools
import math
from dataclasses import dataclass

import numpy as np

from iterfilter.arithmetic import Array
from iterfilter_checks.adversaries.domain import InputDomain
from iterfilter_checks.checking import allowances
from iterfilter_checks.model.claim import Sigma, Spread
from iterfilter_checks.model.instance import Instance
from iterfilter_checks.numerics.interval import to_float

EVERY_SET_UP_TO = 16  # rows
WORTH_A_LOOK = 0.55  # of the bound; the choice of the removed originals alone gives up to 0.41
_FEW_SETS = 300  # without κ, other sets rarely fit σ, and more than these are not worth listing
_RELABEL_UP_TO = 20_000  # n · d; above it, only clean rows are tried, as they need no eigenvalue
_FAR = 1e6  # in σ; no set with a farther row is much worse than with this one


@dataclass(frozen=True)
class Truth:
    """`ratio` is the error over the bound. With no `S`, the truth is that of `given`."""

    ratio: float
    given: Instance
    S: Array | None = None
    removed: Array | None = None
    sigma: float | None = None

    @functools.cached_property
    def instance(self) -> Instance:
        if self.S is None:
            return self.given
        removed = None if self.removed is None else np.tile(self.removed, (self.given.f, 1))
        return self.given.replace(bad=~self.S, removed=removed, sigma=self.sigma)


@np.errstate(all="ignore")
def worst_truth(given: Truth, mean: Array, domain: InputDomain) -> Truth:
    """`given`, or a truth under which this mean is nearer its bound, or farther beyond.

    Large data is not searched where no truth could make it worth a look.
    """
    instance = given.given
    if not instance.f or not domain.leaves_truth_open:
        return given
    if instance.X.size > _RELABEL_UP_TO and _is_far_within(instance, mean, domain):
        return given
    view = _View(instance, mean, domain)
    if not np.isfinite(view.answer @ view.answer):
        return given
    sets = view.sets()
    hopes = view.ratios(sets)[0]
    best, best_set, best_sigma = given.ratio, None, 1.0
    for k in np.argsort(-hopes, kind="stable")[: None if domain.claim.kappa is not None else 20]:
        if not hopes[k] > best:
            break
        (ratio,), (sigma,) = view.ratios(sets[k : k + 1], view.top_variance(sets[k] > 0))
        if ratio > best:
            best, best_set, best_sigma = float(ratio), sets[k], float(sigma)
    return given if best_set is None else view.truth(best, best_set, best_sigma)


def _is_far_within(instance: Instance, mean: Array, domain: InputDomain) -> bool:
    """Where the clean rows are the only set to try, one pass gives a ceiling on the error."""
    if len(instance.bad) < instance.f or domain.claim.in_own_terms or domain.claim.sigma is Sigma.UNKNOWN:
        return False
    error = (~instance.is_bad / (instance.n - instance.f)) @ instance.finite - mean
    most = math.sqrt(error @ error) / instance.sigma + math.sqrt(instance.eta / (1 - instance.eta))
    return most < WORTH_A_LOOK * domain.bound(instance.n, instance.f, instance.d, instance.sigma)


class _View:
    """The rows Y and the answer, from a clean row and in units of σ. A set is a row of shares that sum to 1."""

    def __init__(self, instance: Instance, mean: Array, domain: InputDomain) -> None:
        self.instance, self.claim = instance, domain.claim
        self.n, self.f, self.eta = instance.n, instance.f, instance.eta
        self.origin = instance.finite[instance.is_bad.argmin()]
        self.Y = instance.finite - self.origin
        self.Y /= instance.sigma
        self.Y.clip(-_FAR, _FAR, out=self.Y)
        self.answer = (mean - self.origin) / instance.sigma
        self.squares = np.einsum("ij,ij->i", self.Y, self.Y)
        self.usable = np.isfinite(instance.X).all(axis=1) if instance.non_finite else np.ones(self.n, dtype=bool)
        self.bound = domain.bound(self.n, self.f, instance.d, instance.sigma)
        self.rounding = to_float(allowances.error(instance, domain.precision)) / instance.sigma

    def sets(self) -> Array:
        n, f, small = self.n, self.f, self.instance.X.size <= _RELABEL_UP_TO
        if small and n <= EVERY_SET_UP_TO and (self.claim.kappa is not None or math.comb(n, f) <= _FEW_SETS):
            every = _every_set(n, f)
            return every[~every[:, ~self.usable].any(axis=1)] if self.instance.non_finite else every
        clean = ~self.instance.is_bad
        centre = clean @ self.Y / clean.sum()
        error = self.answer - centre
        toward = self.Y @ error - centre @ error
        costs = [np.where(clean, toward, np.inf)]
        if small:
            # To first order, a row lowers the ratio by lying toward the answer and by adding to the spread.
            spread = self.squares - 2 * self.Y @ centre + centre @ centre if self._by_trace else toward**2
            costs += [toward, spread, 2 * toward / (error @ error) + spread / (spread[clean].mean() or 1e-300)]
        sets = np.zeros((len(costs), n))
        for shares, cost in zip(sets, costs, strict=True):
            shares[np.argpartition(np.where(self.usable, cost, np.nan), n - f)[: n - f]] = 1 / (n - f)
        return sets

    @property
    def _by_trace(self) -> bool:
        return self.claim.kappa is not None and self.claim.spread is not Spread.SPECTRAL

    def ratios(self, sets: Array, top: float | None = None) -> tuple[Array, Array]:
        """For each set, the ratio and the σ that it needs. Without ‖Σ_S‖, a lower bound on that stands in."""
        Y, answer = self._narrow
        means = sets @ Y
        errors = means - answer
        error = np.sqrt(np.einsum("ij,ij->i", errors, errors))
        on_error = errors @ Y.T - np.einsum("ij,ij->i", errors, means)[:, np.newaxis]
        along = np.einsum("ij,ij,ij->i", sets, on_error, on_error) / np.maximum(error**2, 1e-300)
        trace = np.maximum(sets @ self.squares - np.einsum("ij,ij->i", means, means), 0)
        lam = np.maximum(along, trace / min(Y.shape)) if top is None else np.full(len(sets), top)
        error = np.maximum(error - self.rounding, 0)
        if self.claim.kappa is not None:
            return np.nan_to_num(error / (self.bound * np.sqrt(trace if self._by_trace else lam))), np.ones(len(sets))
        # With f removed originals in one place, μ_g can lie √(odds·(σ² − along)) beyond the mean of S.
        odds, along, lam = self.eta / (1 - self.eta), (1 - self.eta) * along, (1 - self.eta) * lam
        variance = np.ones(len(sets))
        if self.claim.sigma is Sigma.UNKNOWN:  # then σ is ours to choose too, but rounding must stay small against it
            best = np.minimum(along + odds * along**2 / np.maximum(error**2, 1e-300), 1e3 * np.maximum(lam, 1e-300))
            least = (np.maximum(200 * self.rounding, error / 1e3) / self.bound) ** 2
            variance = np.maximum(np.maximum(best, lam) * (1 + 1e-5), least)
        ratio = (error + np.sqrt(odds * np.maximum(variance - along, 0))) / (self.bound * np.sqrt(variance))
        return np.nan_to_num(ratio * (lam <= variance)), np.sqrt(variance)

    @functools.cached_property
    def _narrow(self) -> tuple[Array, Array]:
        """The same geometry in at most n + 1 columns, where there are many sets to try."""
        if self.n > EVERY_SET_UP_TO or not self.n + 1 < self.Y.shape[1] <= _RELABEL_UP_TO / self.n:
            return self.Y, self.answer
        R = np.asarray(np.linalg.qr(np.vstack([self.Y, self.answer]).T, mode="r")).T
        return R[:-1], R[-1]

    def top_variance(self, S: Array) -> float:
        """‖Σ_S‖, or an upper bound on it."""
        told = self.claim.kappa is None and self.claim.sigma is not Sigma.UNKNOWN
        if self._by_trace or self.instance.X.size > _RELABEL_UP_TO or (told and not S[self.instance.bad].any()):
            return (1 - 1e-12) / (1 - self.eta)
        Z = self._narrow[0][S]
        Z = Z - Z.mean(axis=0)
        return max(float(np.linalg.eigvalsh(Z.T @ Z if len(Z) > Z.shape[1] else Z @ Z.T)[-1]), 0) / len(Z)

    def truth(self, ratio: float, shares: Array, sigma: float) -> Truth:
        instance = self.instance
        if self.claim.kappa is not None:
            return Truth(ratio, instance, shares > 0)
        # The shifts s of μ_g that fit are those with s·sᵀ ⪯ odds·M, where M = σ²I − (1 − η)Σ_S.
        centre = shares @ self.Y
        u = centre - self.answer
        u = u / (math.sqrt(u @ u) or 1)
        weighted = shares * (self.Y @ u - centre @ u)
        Mu = sigma**2 * u - (1 - self.eta) * (weighted @ self.Y - weighted.sum() * centre)
        room = float(u @ Mu)
        shift = Mu * math.sqrt(self.eta / (1 - self.eta) / room) * (1 - 1e-4) if room > 1e-6 * sigma**2 else 0
        removed = self.origin + instance.sigma * (centre + shift / self.eta)
        return Truth(ratio, instance, shares > 0, removed, instance.sigma * sigma)


@functools.cache
def _every_set(n: int, f: int) -> Array:
    sets = np.full((math.comb(n, f), n), 1 / (n - f))
    np.put_along_axis(sets, np.array(list(itertools.combinations(range(n), f))), 0, axis=1)
    return sets
