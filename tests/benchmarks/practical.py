"""The first experiment of "Being Robust (in High Dimensions) Can Be Practical" (Diakonikolas et al., 2017).

Run it as `python -m tests.benchmarks.practical`.
"""

import numpy as np

import iterfilter
from iterfilter_checks import Instance
from iterfilter_checks.study.comparison.estimators import geometric_median, pruned_mean
from iterfilter_checks.text.tables import text_table

ETA = 0.1
SIGMA = 1.0  # that of the inliers' distribution; `sample` confirms that it meets Assumption ②
DIMENSIONS = (100, 200)
SEEDS = range(3)


def sample(d, seed):
    """1000d points: 90% from N(1, I), 5% uniform on {0, 1}^d, and 5% at (12, −2, 0, …, 0)."""
    rng = np.random.default_rng(seed)
    spike = np.zeros((50 * d, d))
    spike[:, :2] = 12, -2
    X = np.vstack([1 + rng.standard_normal((900 * d, d)), rng.integers(2, size=(50 * d, d)), spike])
    instance = Instance(X, bad=np.arange(900 * d, 1000 * d), sigma=SIGMA)
    assert instance.meets_assumption_2
    return instance


def excess_errors(instance):
    """Each estimator's distance from the true mean (1, …, 1), less that of the inliers' own mean."""
    X = instance.X
    centre = geometric_median(X)
    estimates = {
        "plain mean": X.mean(axis=0),
        "coordinate-wise median": np.median(X, axis=0),
        "geometric median": centre,
        "pruning by norm": pruned_mean(X, centre, instance.f),
        "filter, σ = 1": iterfilter.robust_mean(X, ETA, SIGMA).mean,
        "filter, σ unknown": iterfilter.robust_mean(X, ETA).mean,
    }
    sampling_error = np.linalg.norm(X[~instance.is_bad].mean(axis=0) - 1)
    return {name: np.linalg.norm(mean - 1) - sampling_error for name, mean in estimates.items()}


def main():
    runs = {d: [excess_errors(sample(d, seed)) for seed in SEEDS] for d in DIMENSIONS}
    rows = [["excess error: mean (least to most)", *(f"d = {d}" for d in DIMENSIONS)]]
    for name in runs[DIMENSIONS[0]][0]:
        columns = [[run[name] for run in runs[d]] for d in DIMENSIONS]
        rows.append([name, *(f"{np.mean(e):.3f} ({min(e):.3f} to {max(e):.3f})" for e in columns)])
    print(text_table(rows))


if __name__ == "__main__":
    main()
