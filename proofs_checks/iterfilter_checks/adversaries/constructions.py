"""The few cases that the factors cannot give, because the mathematics ties their sizes together."""

import itertools
from collections.abc import Iterator
from random import Random
from typing import Any

from iterfilter_checks.adversaries.attacks import LONERS
from iterfilter_checks.adversaries.domain import InputDomain
from iterfilter_checks.adversaries.recipe import Aim, Recipe
from iterfilter_checks.adversaries.shapes import Family, Rung
from iterfilter_checks.model.claim import Inliers


def probe(rung: Rung, domain: InputDomain, rng: Random) -> Recipe | None:
    """One step on the rung's largest size, to price it. It may be the only case there, so it is as telling as can be.

    With many rows, the bound can be so small that losing a handful breaks it. With many columns, an attack can be so
    thin that no part of them shows it.
    """
    n, d = min(rung.n[1], max(rung.n[0], 20)) if rung.family is Family.WIDE else rung.n[1], rung.d[1]
    traits: dict[str, Any] = {
        "heading": "thin",
        "place": rng.choice(["first", "last", "scattered"]),
        "level": 1.05 if rung.family is Family.SQUARE else 1.1,
        "shift": 1,
        "slack": 1 + 1e-6,
    }
    if rung.family is not Family.TALL:
        eta = 0.04 if n > 64 or d.bit_length() % 2 else 0.15  # on every other rung, room for an escort
        return _recipe(domain, rng, n, d, eta, originals="tail+bulk", escort="quiet", paired=True, **traits)
    traits |= {"level": 30, "order": rng.choice(["as drawn", "periodic"]), "originals_knob": 0.45}
    return _recipe(domain, rng, n, d, 1 / n, originals="rare-tail", removal="central", **traits)


def marathon(rung: Rung, domain: InputDomain, rng: Random) -> Recipe | None:
    """Many steps, down from the farthest scale, to a lone row at each edge of the rows and columns, and a cluster.

    To stop short of those rows is fatal, to overlook one is, and so is to go on after them or fall back on a median.
    """
    if not rung.steps:
        return None
    n, d = rung.n[1], rung.d[1]
    if rung.family is Family.SQUARE:
        n, d = (5 * rung.steps + 60, d) if rung.steps < 100 else (5 * rung.steps // 2, rung.steps + 2)
    elif rung.family is Family.TALL:
        n = min(n, 5 * rung.steps // 2) if rung.steps > 2_000 else n
        d = 1 if n > 400_000 or rung.steps > 1_000 else LONERS if rung.steps < 30 else 2
    paired = rung.steps < 100 and n >= 5 * rung.steps + 60
    traits: dict[str, Any] = {"escort": "ladder", "paired": paired, "most_steps": rung.steps + 1, "heading": "any-axis"}
    traits |= {"scale": domain.sigma_range(False)[0] if rung.steps > 20 * d else domain.unit_scale}
    if 100 < rung.steps < n / 40:  # there is room for an attack that only just breaks the bound
        return _recipe(domain, rng, n, 1, 0.12, originals="tail", level=1.02, slack=1 + 1e-6, **traits)
    traits |= {"place": "scattered", "removal": "central", "order": "shuffled"}
    eta = min(((1 + paired) * rung.steps + LONERS) / n + 0.05 * (30 < rung.steps < 1_000), 0.48)
    return _recipe(domain, rng, n, d, eta, originals="two-point", attack="loners", **traits)


def fewest_rows(domain: InputDomain) -> Iterator[Recipe]:
    """One row or two, which leave no room for a bad one."""
    for n, d in itertools.product((1, 2), dict.fromkeys(domain.span("d", (1, 3)))):
        if domain.allows_size(n, 0, d):
            yield Recipe(n, d, 0, scale=domain.unit_scale, shift=0.05)


def baited(domain: InputDomain, rng: Random, count: int) -> Iterator[Recipe | None]:
    """Steps are spent on clean points, so that a run takes more than ηn of them."""
    for _ in range(count):
        knobs = {"originals_knob": rng.uniform(0.5, 1), "attack_knob": rng.random(), "level": rng.uniform(2, 3)}
        traits = {"originals": "spikes", "removal": "central", "attack": "fan", "aim": Aim.THRESHOLD}
        yield _recipe(domain, rng, 2_100, 18, 0.0075, **traits, **knobs) if domain.allows_size(2_100, 16, 18) else None


def _recipe(domain: InputDomain, rng: Random, n: int, d: int, eta: float, **traits: Any) -> Recipe | None:
    shape = domain.shape_near(n, eta, d)
    if domain.claim.inliers is Inliers.GAUSSIAN:
        traits["originals"] = "gaussian"
    traits = {"aim": Aim.BOUND, "scale": domain.unit_scale, "seed": rng.getrandbits(32), **traits}
    return shape and Recipe(*shape, **traits)
