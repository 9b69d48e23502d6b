"""Two cases in a row, so alike that a cache, a buffer or a warm start may take one for the other."""

import dataclasses
from random import Random

import numpy as np
from numpy.random import Generator

from iterfilter.arithmetic import Array
from iterfilter_checks.adversaries import variants
from iterfilter_checks.adversaries.arrangement import least_sampled
from iterfilter_checks.adversaries.domain import InputDomain
from iterfilter_checks.adversaries.recipe import Recipe
from iterfilter_checks.model.claim import Sigma
from iterfilter_checks.model.instance import Instance

Pair = tuple[Instance | None, Instance | None]
_FAR = 1e3  # in σ


def _calm(case: Instance) -> Array:
    """X as it was before the attack."""
    X = case.X.copy()
    X[case.bad] = X[np.flatnonzero(~case.is_bad)[: len(case.bad)]] if case.removed is None else case.removed
    return X


def _with(case: Instance, X: Array, domain: InputDomain) -> Instance:
    return case.replace(X=X.astype(domain.claim.dtype, copy=False))


def sigma_falls(case: Instance, domain: InputDomain, rng: Generator) -> Pair:
    return case.with_sigma(case.sigma * 10 * _FAR) if domain.claim.sigma is Sigma.KNOWN else None, case


def rows_reverse(case: Instance, domain: InputDomain, rng: Generator) -> Pair:
    return case.replace(**variants.with_rows(case, np.arange(case.n)[::-1])), case


def attack_begins(case: Instance, domain: InputDomain, rng: Generator) -> Pair:
    return _with(case, _calm(case), domain), case


def one_cell_changes(case: Instance, domain: InputDomain, rng: Generator) -> Pair:
    calm = _with(case, X := _calm(case), domain)
    X[rng.permutation(case.bad)[:1], rng.integers(case.d)] += min(_FAR * case.n * case.sigma, domain.reach(False))
    return calm, _with(case, X, domain)


def the_mean_moves(case: Instance, domain: InputDomain, rng: Generator) -> Pair:
    """By cells that a sample is likely to pass over: those of one column, or of some of the rows."""
    calm = _with(case, X := _calm(case), domain)
    rows = least_sampled(case.n, rng)[: case.n // 5] if case.n > case.d else slice(None)
    X[rows, rng.integers(case.d)] += _FAR * case.sigma
    moved = variants.variant(case, {"X": X, "removed": X[case.bad]}, domain)
    sigma = max((moved or calm).sigma, calm.sigma)
    return calm.with_sigma(sigma), moved and moved.with_sigma(sigma)


def signs_flip(case: Instance, domain: InputDomain, rng: Generator) -> Pair:
    calm = _with(case, X := _calm(case), domain)
    X[case.bad] *= -1
    return calm, _with(case, X, domain)


def roles_change(case: Instance, domain: InputDomain, rng: Generator) -> Pair:
    """The rows that will matter most are the bad ones at first."""
    X, clean = _calm(case), np.flatnonzero(~case.is_bad)
    ranks = np.argsort(-abs(X - X[clean[len(clean) // 2]]).max(axis=1), kind="stable")
    is_bad = np.isin(np.arange(case.n), ranks[: int(min(domain.max_eta, 0.3) * case.n)])
    X[is_bad] += _FAR * case.sigma
    return variants.variant(case, {"X": X, "bad": is_bad, "removed": None, "f": int(is_bad.sum())}, domain), case


def shape_shrinks(case: Instance, domain: InputDomain, rng: Generator) -> Pair:
    """At first there is one more row or column, of larger numbers."""
    rows = int(rng.integers(2))
    X = np.pad(_calm(case), ((0, rows), (0, 1 - rows)), "edge")
    extra = X[-1] if rows else X[:, -1]
    extra += _FAR * case.n * case.sigma * rng.standard_normal(len(extra))
    return variants.variant(case, {"X": X, "bad": np.pad(case.is_bad, (0, rows)), "removed": None}, domain), case


_OF_ONE_SHAPE = sigma_falls, rows_reverse, attack_begins, one_cell_changes, the_mean_moves, signs_flip, roles_change
SEQUENCES = {each.__name__: each for each in (*_OF_ONE_SHAPE, shape_shrinks)}


def with_a_sequence(recipe: Recipe, rng: Random, chance: float = 0.14) -> Recipe:
    return dataclasses.replace(recipe, sequence=rng.choice(list(SEQUENCES))) if rng.random() < chance else recipe


@np.errstate(all="ignore")
def cases_of(recipe: Recipe, case: Instance, domain: InputDomain) -> list[Instance]:
    """The recipe's case and any relative, in the order in which they are to be sent."""
    if not (recipe.sequence and case.magnitude <= domain.ordinary_magnitude):
        return [case]
    return [each for each in SEQUENCES[recipe.sequence](case, domain, np.random.default_rng(recipe.seed)) if each]
