"""Known-answer files, for people who want no Python in their CI. spec/formats.md describes them."""

import json
import re
from collections.abc import Iterator
from fractions import Fraction
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any

import mpmath
import numpy as np
from gmpy2 import mpq

import iterfilter
from iterfilter.errors import InvalidParameter
from iterfilter_checks.adversaries.domain import InputDomain
from iterfilter_checks.adversaries.drawing import drawn_instances
from iterfilter_checks.checking import allowances
from iterfilter_checks.files.writing import VECTOR, write_file
from iterfilter_checks.model.claim import Claim
from iterfilter_checks.model.instance import Instance
from iterfilter_checks.numerics.interval import float_above, sqrt

DEFAULT_COUNT, MAX_COUNT = 200, 20_000
_DOMAIN = InputDomain(Claim(max_n=150, max_d=80), passes_eta=True)
_DIGITS, _PRINTED_DIGITS = 50, 30
_MPMATH_WORK = 200_000  # steps · (n·d·k + 10k³), with k = min(n, d)
_NUDGE, _NUDGES = 2.0**-42, 12  # several times the backward error of a float64 step on this many points
_NEAR_TIE = 1e-6
_SAFETY = 10


def write_vectors(
    directory: str | PathLike[str], count: int = DEFAULT_COUNT, seed: int = 0, overwrite: bool = False
) -> list[dict[str, Any]]:
    """Write one file for each vector, and return their contents. A different file is kept unless `overwrite`."""
    if not 1 <= count <= MAX_COUNT or seed < 0:
        raise InvalidParameter(f"the count must be from 1 to {MAX_COUNT:,} and the seed at least 0")
    vectors = list(_vectors(count, seed))
    files = {Path(directory, f"{vector['name']}.json"): json.dumps(vector) + "\n" for vector in vectors}
    for path, text in files.items():
        if not overwrite and path.exists() and path.read_bytes() != text.encode():
            raise InvalidParameter(f"{path} exists and differs; choose another directory, or pass --overwrite")
    Path(directory).mkdir(parents=True, exist_ok=True)
    for path, text in files.items():
        write_file(path, text.encode(), VECTOR, overwrite=overwrite)
    return vectors


def _vectors(count: int, seed: int) -> Iterator[dict[str, Any]]:
    rng = np.random.default_rng(seed)
    for number, instance in enumerate(islice(drawn_instances(_DOMAIN, seed), count), 1):
        eta, claim = mpq(instance.f, instance.n), _DOMAIN.claim
        rounding = allowances.error(instance, _DOMAIN.precision)
        yield {
            "format": "iterfilter-vector",
            "version": 1,
            "name": f"{number:04}-{re.sub('[^a-z]+', '-', instance.name)}",
            "tag": _DOMAIN.regime(instance) or "ordinary",
            "f": instance.f,
            "eta": instance.eta,
            "sigma": instance.sigma,
            "threshold": float_above(claim.threshold_at(eta)),
            "true_mean": instance.true_mean.tolist(),
            # Twice the allowance: once for the candidate's mean, and once for `true_mean`, which is rounded too.
            "bound": float_above(sqrt(claim.bound_squared(eta) * instance.variance) + 2 * rounding),
            "bound_sigma_unknown": float_above(
                sqrt(Claim(sigma="unknown").bound_squared(eta) * instance.variance) + 2 * rounding
            ),
            "expected": _expected(instance, float(rounding), rng),
            "bad": instance.bad.tolist(),
            "X": instance.X.tolist(),
        }


@np.errstate(over="ignore")
def _expected(instance: Instance, rounding: float, rng: np.random.Generator) -> dict[str, Any] | None:
    """The lecture's answer, if nudging the data hardly moves it. Near a tie, right implementations differ."""
    X, eta, sigma = instance.X, Fraction(instance.f, instance.n), instance.sigma
    side = min(X.shape)
    if (iterfilter.robust_mean(X, eta, sigma).iterations + 1) * (X.size * side + 10 * side**3) > _MPMATH_WORK:
        return None
    steps: list[iterfilter.Step] = []
    precise = iterfilter.robust_mean(X, eta, sigma, digits=_DIGITS, on_step=steps.append).mean
    if any(((step.weights > 0) & (step.weights < _NEAR_TIE * step.before.weights)).any() for step in steps):
        return None  # rounding can turn a near tie into a tie, which no nudge does
    nudge = _NUDGE * abs(X).max(axis=1, keepdims=True)
    try:
        nudged = [iterfilter.robust_mean(X + nudge * rng.uniform(-1, 1, X.shape), eta, sigma) for _ in range(_NUDGES)]
    except iterfilter.IterfilterError:  # the nudge overflowed, or broke Assumption ②
        return None
    moved = max(np.hypot.reduce(abs(result.mean - precise.astype(float))) for result in nudged)
    tolerance = _SAFETY * float(moved) + rounding + _NUDGE * sigma
    if tolerance > 1e-6 * sigma:
        return None
    return {
        "mean": precise.astype(float).tolist(),
        "mean_digits": [mpmath.nstr(x, _PRINTED_DIGITS) for x in precise],
        "tolerance": float(f"{tolerance * 1.1:.2g}"),
    }
