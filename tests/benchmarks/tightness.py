"""How near the adversaries come to each bound: `python -m tests.benchmarks.tightness`.

Each figure is the left side over the right, from the checks themselves, after a seeded hill climb over recipes.
"""

import dataclasses
import math
from random import Random

import numpy as np

from iterfilter import bounds, robust_mean
from iterfilter_checks import Claim, Instance, check_run
from iterfilter_checks.adversaries.domain import InputDomain
from iterfilter_checks.adversaries.drawing import Design, draw_recipe
from iterfilter_checks.adversaries.shapes import SMALL

ETAS = 0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.45
IDS = "theorem", "main-lemma", "score-dominance", "inv", "mass", "iteration-bound"
N, DRAWS, CLIMBS = 200, 600, 150


def ratios(instance, output=..., claim=None):
    verdicts = check_run(instance, output, claim, only=IDS)
    assert not verdicts.violations, verdicts
    return {id: max((v.ratio or 0 for v in verdicts if v.id == id), default=0) for id in IDS}


def nudged(recipe, rng):
    step = 10 ** rng.uniform(-3, 0)
    knobs = {k: min(max(getattr(recipe, k) + rng.gauss(0, step), 0), 1) for k in ("attack_knob", "originals_knob")}
    return dataclasses.replace(recipe, level=recipe.level * math.exp(rng.gauss(0, step)), **knobs)


def search(eta, claim, ids):
    """For each id, the best ratio and the recipe that gives it."""
    rng, domain = Random(0), InputDomain(Claim(min_n=N, max_n=N, min_eta=eta, max_eta=eta, max_d=8, max_magnitude=1e30))
    design = Design(0)
    best = dict.fromkeys(ids, (0, None))

    def attempt(recipe):
        for id, ratio in ratios(recipe.build(domain), claim=claim).items():
            if id in best and ratio > best[id][0]:
                best[id] = ratio, recipe

    for _ in range(DRAWS):
        if recipe := draw_recipe(design, SMALL[-1], domain):
            attempt(dataclasses.replace(recipe, f=round(eta * N), shift=0))
    for id in ids:
        for _ in range(CLIMBS):
            attempt(nudged(best[id][1], rng))
    return best


def dominance_at_the_edge_of_inv(eta):
    """Weights with c = b and little bad mass left. The clean mass that is gone sat at μ_g."""
    n, f = 2_000, round(eta * 2_000)
    kept = 0.001
    clean = np.concatenate([np.zeros(f), np.resize([-1.0, 1.0], n - 2 * f)])
    W = 1 - 2 * eta + 2 * kept / n
    w = np.concatenate([[kept], np.zeros(f - 1), np.ones(n - 2 * f), [kept], np.zeros(f - 1)]) / n
    far = math.sqrt(1.0001 * (2 - (1 - 2 * eta) / W) / (kept / n / W))  # σ² = 1 − 2η, so C* = 2
    instance = Instance(np.concatenate([clean, np.full(f, far)]), range(n - f, n))
    steps = [{"direction": [1], "weights": w}, {"direction": [1], "weights": w}]
    (_, verdict) = check_run(instance, {"steps": steps}, only=["score-dominance"])
    assert verdict.outcome.passed
    return verdict.ratio


def most_steps(f, tries=40):
    """f outliers in orthogonal Hadamard directions, and a few clean spikes on the axes, which are zeroed first."""
    rng, n, ranks, best = Random(0), 600 * f, np.arange(f), 0
    directions = np.where(np.bitwise_count(ranks[:, None] & ranks) % 2, -1.0, 1.0) / math.sqrt(f)
    for _ in range(tries):
        X, spikes = np.zeros((n, f)), np.arange(rng.randint(1, f // 6))
        X[:f] = directions * np.sqrt(n * rng.uniform(4.5, 6.5) * (1 + rng.uniform(0, 0.06) * ranks / f))[:, None]
        X[f + spikes, 1 + spikes] = np.sqrt(n * (1 - rng.uniform(0.05, 0.2) * spikes / len(spikes)))
        instance = Instance(X, range(f))
        best = max(best, robust_mean(X, instance.eta, instance.sigma).iterations)
    return best


def main():
    print("| η | closed-form attack | error/E♯ |", " | ".join(IDS), "| theorem, σ unknown | dominance, any weights |")
    winners = set()
    for eta in ETAS:
        best = search(eta, Claim(), IDS)
        unknown = search(eta, Claim(sigma="unknown"), ["theorem"])["theorem"][0]
        closed = math.sqrt(eta / (1 - eta) / bounds.error_bound_squared(eta)) * (1 + math.sqrt(2 / (1 - 2 * eta)))
        sharp = best["theorem"][0] * math.sqrt(bounds.error_bound_squared(eta) / bounds.sharp_error_bound_squared(eta))
        row = [closed, sharp, *(ratio for ratio, _ in best.values()), unknown, dominance_at_the_edge_of_inv(eta)]
        print(f"| {eta} |", " | ".join(f"{x:.3f}" for x in row), "|", flush=True)
        winners |= {(id, r.originals, r.removal, r.attack, round(r.level, 1)) for id, (_, r) in best.items()}
    print(*sorted(winners), sep="\n")
    for f in 16, 32, 64:
        print(f"ηn = {f}: {most_steps(f)} steps")


if __name__ == "__main__":
    main()
