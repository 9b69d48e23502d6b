"""The strongest claim that a candidate passes: propose one, let the oracle refute it, and mend it by what was found."""

import dataclasses
import math
from collections.abc import Callable, Iterator
from typing import Any

from iterfilter_checks.adversaries.domain import InputDomain, Regime
from iterfilter_checks.model.claim import Claim, Sigma, Spread
from iterfilter_checks.oracle.diagnosis.hints import rounded_up
from iterfilter_checks.oracle.measuring.grid import Grid, Scale
from iterfilter_checks.oracle.trials.tally import Tally, Traits

# How a squared error may grow as η falls to 0 and rises to 1/2, strongest first.
_SHAPES = "f/(n-2*f)", "f*n/(n-2*f)^2", "n/(n-2*f)", "n^2/(n-2*f)^2"
_MARGIN = 1.15  # on a squared error, as what was forced is only a lower bound
_MOST_DRIFT = 2  # of a shape's constant, from the middle of the grid to an edge
_MENDINGS = 3
_POSITIVE = 1e-9  # a least η that leaves out only 0
WAIVABLE = {Regime.ETA_ROUNDING.value: "int(eta*n) can fall short of f", "input-unchanged": "it changes X"}

# From a claim, and whether to be thorough: the tally of a run on a fresh seed.
Judge = Callable[[Claim, bool], Tally]


def narrowed(claim: Claim, tally: Tally) -> Claim | None:
    """Limits that leave out every failure but a wrong constant, or None if no limit does."""
    limits: dict[str, Any] = {}
    for symptom, failures in tally.failures.items():
        traits = [each for each in failures.traits if each.eta]
        limits |= {"min_eta": max(claim.min_eta, _POSITIVE)} if len(traits) < len(failures.traits) else {}
        if symptom.charged_to == Regime.OVERFLOW:
            limits["max_magnitude"] = InputDomain(claim).ordinary_magnitude
        elif symptom.charged_to == Regime.NON_FINITE:
            limits["non_finite"] = False
        elif traits and symptom.charged_to not in ("theorem", "breakdown", *WAIVABLE):
            if (limit := _limit_against(traits, tally.passed)) is None:
                return None
            limits |= limit
    return dataclasses.replace(claim, **limits)


def _limit_against(failed: list[Traits], passed: list[Traits]) -> dict[str, float] | None:
    most, least = Traits(*map(max, zip(*failed, strict=True))), Traits(*map(min, zip(*failed, strict=True)))
    limits: list[tuple[dict[str, float], bool]] = [
        ({"min_d": most.d + 1}, most.d < 4),
        ({"min_n": most.n + 1}, most.n < 12),
        ({"max_eta": math.floor(100 * least.eta - 1) / 100}, least.eta > 0.15),
        ({"max_magnitude": 10.0 ** math.floor(math.log10(least.magnitude) / 2)}, least.magnitude > 1e8),
    ]
    return next((limit for limit, fits in limits if fits and len(passed) > len(failed)), None)


def before_breakdown(claim: Claim, grid: Grid) -> Claim | None:
    """The claim with η, or else d, kept to where the error had a bound."""
    broken = [cell for cell, row in grid.items() if any(worst.value == math.inf for worst in row.values())]
    for side, limit in enumerate(("max_eta", "max_d")):
        sound = [cell[side] for cell in grid if all(cell[side] < other[side] for other in broken)]
        if not broken or sound:
            return dataclasses.replace(claim, **{limit: max(sound)} if broken else {})  # type: ignore[arg-type]
    return None


def strongest(claim: Claim, grid: Grid, judge: Judge) -> Claim | None:
    """`claim` holds the limits. The one that comes back has passed a quick run and then a whole one."""
    for propose, constant in _proposals(claim, grid):
        for _ in range(_MENDINGS):
            proposal = propose(claim, constant)
            tally = judge(proposal, False)
            tally = tally if tally.failures else judge(proposal, True)
            if not tally.failures:
                return proposal if tally.is_telling else None
            if (mended := narrowed(claim, tally)) is None:
                return None
            ordinary = [f.worst_ratio for symptom, f in tally.failures.items() if symptom.charged_to == symptom.id]
            claim, excess = mended, max(ordinary, default=0) ** 2
            if excess > _MOST_DRIFT:
                break  # the shape is wrong, not the constant
            constant *= _MARGIN * excess if excess > 1 else 1
    return None


def _proposals(claim: Claim, grid: Grid) -> Iterator[tuple[Callable[[Claim, float], Claim], float]]:
    """Each shape that fits the grid, with its constant."""
    by_kappa = claim.sigma is Sigma.UNKNOWN and any(Scale.TRACE in row for row in grid.values())
    for by_d in (False, True):
        for shape in _SHAPES:

            def propose(limits: Claim, constant: float, shape: str = shape, by_d: bool = by_d) -> Claim:
                if by_kappa:
                    spread = Spread.TRACE if by_d else Spread.SPECTRAL
                    return dataclasses.replace(limits, kappa=f"{rounded_up(constant, 2)}*{shape}", spread=spread)
                root = rounded_up(math.sqrt(constant), 2)
                return dataclasses.replace(limits, bound=f"{root}*sigma*sqrt({'d*' * by_d}{shape})")

            scale = Scale.SIGMA if not by_kappa else Scale.TRACE if by_d else Scale.SPECTRAL
            constants = _constants(InputDomain(propose(claim, 1)), grid, scale)
            if constants and not _drifts(constants):
                yield propose, _MARGIN * max(*constants.values(), 1e-3)


def _constants(unit: InputDomain, grid: Grid, scale: Scale) -> dict[tuple[float, int], float]:
    """What the constant would have to be in each cell within the limits."""
    constants = {}
    for (eta, d), row in grid.items():
        if scale in row and eta <= unit.claim.max_eta and d <= (unit.claim.max_d or d):
            value, instance = row[scale].value, row[scale].instance
            squared = value**2 * instance.eta if scale is Scale.SIGMA else value
            constants[eta, d] = squared / unit.bound(instance.n, instance.f, d) ** 2
    return constants


def _drifts(constants: dict[tuple[float, int], float]) -> bool:
    """Whether the constant grows toward the least η or the highest d, where the oracle goes much farther."""

    def grows(part: dict[tuple[float, int], float], side: int, edge: float) -> bool:
        inner = [value for cell, value in part.items() if cell[side] != edge]
        return bool(inner) and max(part.values()) > _MOST_DRIFT * max(inner)

    etas, highest = {eta for eta, _ in constants}, max(d for _, d in constants)
    rows = [{cell: value for cell, value in constants.items() if cell[0] == eta} for eta in etas]
    # Growth with d may show only at small η, whose constants are not the greatest. One row alone could be luck.
    by_d = grows(constants, 1, highest) or sum(grows(row, 1, highest) for row in rows) > 1
    return by_d or grows(constants, 0, min(etas))
