"""A filter with parts that can be broken, and instances to run it on."""

import numpy as np

from iterfilter_checks import Instance, Outcome


def run_filter(instance, threshold=None, direction=None, update=None, most_steps=50):
    X, w, steps = instance.X, np.full(instance.n, 1 / instance.n), []
    C = (threshold or 2 / (1 - 2 * instance.eta)) * instance.sigma**2
    while True:
        mean = w @ X / w.sum()
        values, vectors = np.linalg.eigh((X - mean).T * w @ (X - mean) / w.sum())
        if values[-1] <= C or len(steps) == most_steps:
            return {"mean": mean, "weights": w, "steps": steps}
        v = vectors[:, -1] if direction is None else np.array(direction, dtype=float)
        tau = ((X - mean) @ v) ** 2
        share = tau / tau[w > 0].max()
        w = (1 - share) * w if update is None else update(w, share)
        steps.append({"direction": -3 * v, "weights": w})


def generic(removed_known=True, n=60, f=3):
    """Nothing in it is 0, 1 or equal to anything else, so a wrong formula gives a wrong number."""
    rng = np.random.default_rng(1)
    originals = 1.7 * rng.standard_normal((n, 2)) + 5
    bad = 5 + np.array([[90.0, 20], [-30, 60], [40, -25]])[:f]
    return Instance(
        np.vstack([bad, originals[f:]]), range(f), removed=originals[:f] if removed_known else None, f=f + 1
    )


def violated(verdicts):
    return {verdict.id for verdict in verdicts if verdict.outcome is Outcome.VIOLATED}
