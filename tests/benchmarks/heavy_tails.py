"""Check each event in the proof of spec/true-mean.md on heavy-tailed, corrupted draws.

Run as `python -m tests.benchmarks.heavy_tails`. Every law has covariance ⪯ I, so σ = 1.
"""

import argparse
import math
import sys

import numpy as np

import iterfilter
from iterfilter import bounds
from iterfilter.sampling import true_mean_guarantee

TRUE_MEAN = 3.0  # in every coordinate


def student(rng, n, d, _epsilon, freedom=2.5):
    return rng.standard_normal((n, d)) * np.sqrt((freedom - 2) / rng.chisquare(freedom, (n, 1)))


def pareto(rng, n, d, _epsilon, shape=2.5):
    return (rng.pareto(shape, (n, d)) - 1 / (shape - 1)) * (shape - 1) * math.sqrt((shape - 2) / shape)


def spikes(rng, n, d, chance):
    """With this chance a draw is √(d/chance) along a random axis, and otherwise 0; then centred."""
    draws = np.zeros((n, d))
    rows = np.flatnonzero(rng.random(n) < chance)
    draws[rows, rng.integers(d, size=len(rows))] = math.sqrt(d / chance)
    return draws - math.sqrt(chance / d)


LAWS = {
    "Student t, 2.5 degrees": student,
    "Pareto, shape 2.5": pareto,
    "one spike in n": lambda rng, n, d, _epsilon: spikes(rng, n, d, 1 / n),
    "spikes just inside R": lambda rng, n, d, epsilon: spikes(rng, n, d, epsilon),
    "spikes just outside R": lambda rng, n, d, epsilon: spikes(rng, n, d, 0.97 * epsilon),
}
EVENTS = ("far draws", "covariance", "shift", "filter", "total")


def covariance_norm(points):
    centred = points - points.mean(axis=0)
    return np.linalg.eigvalsh(centred.T @ centred / len(points))[-1]


def corrupt(rng, draws, eta, plan):
    """Replace the draws lowest along a direction: a tenth by blatant outliers, the rest by a cluster that can hide."""
    direction = rng.standard_normal(draws.shape[1])
    direction /= np.linalg.norm(direction)
    rows = np.argsort(draws @ direction)[: int(eta * len(draws))]
    seen = draws.copy()
    if len(rows):
        room = plan.sigma**2 * bounds.critical_threshold(plan.eta) - 1
        seen[rows] = TRUE_MEAN + math.sqrt(room / eta) * direction
        seen[rows[::10]] = TRUE_MEAN + 1e4 * direction
    return seen


def trial(law, rng, n, d, eta, plan):
    """Each quantity over its bound, so that the event holds if the ratio is at most 1."""
    draws = TRUE_MEAN + law(rng, n, d, plan.epsilon)
    far = np.linalg.norm(draws - TRUE_MEAN, axis=1) > plan.cutoff
    originals = np.where(far[:, None], TRUE_MEAN, draws)
    mu_g = originals.mean(axis=0)
    seen = corrupt(rng, draws, eta, plan)
    mean = iterfilter.robust_mean(seen, plan.eta, plan.sigma).mean
    return {
        "raw covariance": covariance_norm(draws) / plan.sigma**2,
        "plain mean": np.linalg.norm(seen.mean(axis=0) - TRUE_MEAN) / plan.radius,
        "far draws": far.mean() / plan.far_fraction,
        "covariance": covariance_norm(originals) / plan.sigma**2,
        "shift": np.linalg.norm(mu_g - TRUE_MEAN) / plan.shift,
        "filter": np.linalg.norm(mean - mu_g) / (plan.sigma * math.sqrt(bounds.sharp_error_bound_squared(plan.eta))),
        "total": np.linalg.norm(mean - TRUE_MEAN) / plan.radius,
    }


def simulate(law, n, d, eta, trials, seed=0):
    plan = true_mean_guarantee(n, d, eta, 1.0)
    rows = [trial(law, np.random.default_rng([seed, number]), n, d, eta, plan) for number in range(trials)]
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    n, d, eta = 20_000, 20, 0.05
    print(true_mean_guarantee(n, d, eta, 1.0))
    print("| law | ② fails on raw draws |", " | ".join(EVENTS), "|")
    failures = 0
    for name, law in LAWS.items():
        ratios = simulate(law, n, d, eta, args.trials, args.seed)
        worst = " | ".join(f"{ratios[event].max():.2f}" for event in EVENTS)
        print(f"| {name} | {np.sum(ratios['raw covariance'] > 1)} | {worst} |")
        failures += np.any([ratios[event] > 1 for event in EVENTS], axis=0).sum()
    print(f"Some event failed in {failures} of {args.trials * len(LAWS)} trials; the theorem allows a chance of 1%.")
    return int(failures > 0.01 * args.trials * len(LAWS))


if __name__ == "__main__":
    sys.exit(main())
