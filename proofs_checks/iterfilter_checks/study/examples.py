"""The named examples. Each is given exactly: its points are whole numbers, and its σ² is a rational."""

from fractions import Fraction

import numpy as np

from iterfilter_checks.model.claim import Claim
from iterfilter_checks.model.instance import Instance
from iterfilter_checks.study import alterations
from iterfilter_checks.study.experiment import Experiment

DEFAULT = "three-outliers"

_CLEAN = [[1, 1], [-1, 1], [1, -1], [-1, -1], [2, 1], [-2, 1], [2, -1], [-2, -1], [1, 2]]
_REMOVED = [[-1, 2], [1, -2], [-1, -2]]


def _in_the_plane(bad: list[list[float]]) -> Instance:
    """Twelve originals with μ_g = 0 and Σ_g = 2I, of which three are replaced."""
    return Instance(_CLEAN + bad, [9, 10, 11], removed=_REMOVED, variance=2)


def _one_clean_point_first() -> Instance:
    X = np.zeros((500, 10))
    X[:10], X[10] = np.diag(np.arange(1001, 1011)), 140
    return Instance(X, np.arange(10), removed=np.zeros((10, 10)), variance=Fraction("391.216"))


_ONE_OUTLIER = Instance([0, 0, 9], [2], variance=1)
_TWO_OUTLIERS = Instance([0, 0, 0, 15, 30], [3, 4], variance=1)

EXAMPLES = {
    DEFAULT: Experiment(
        "Three outliers, three steps",
        "Twelve originals have mean 0 and covariance 2I, and the adversary replaces three of them. The first step can "
        "be done by hand: μ_w = (1, 2) and Σ_w = diag(37, 15.5), so v is the first axis and τ_max = 16².",
        _in_the_plane([[17, 2], [5, 13], [-11, 7]]),
    ),
    "outlier-1e300": Experiment(
        "An outlier at 1e300",
        "One bad point is so far away that ‖Σ_w‖ is beyond the range of floats, and drags μ_w so far that all the "
        "other points get the same score. The first step removes it; the other two outliers only show afterwards.",
        _in_the_plane([[1e300, 2], [5, 13], [-11, 7]]),
    ),
    "without-assumption-2": Experiment(
        "Without Assumption ②, the filter turns on the clean points",
        "The clean points 0 and 9 spread far more than σ = 1 admits. The bad point hides at 0, so the clean point at "
        "9 looks like the outlier.",
        Instance([0, 9, 0], [2], variance=1),
        lesson="score-dominance",
    ),
    "without-inv": Experiment(
        "Without INV, the bad points can outweigh the clean",
        "The run starts from n·w = (1/2, 0, 1): clean mass is gone, and no bad mass. The bad point now holds most of "
        "the weight, and the last clean point is the one that is removed.",
        _ONE_OUTLIER,
        start=(0.5, 0, 1),
        lesson="score-dominance",
    ),
    "without-threshold": Experiment(
        "With C below C*, a step can be unsafe",
        "C is 2σ², and C* is 6σ². The variance 14 is above C but is mostly the clean points' own, so the step removes "
        "more clean mass than bad.",
        Instance([-3, 3, 6], [2], variance=6),
        Claim(threshold=2),
        lesson="inv",
    ),
    "without-clean-majority": Experiment(
        "Without η < 1/2, the bad points pass for the clean",
        "All three originals are 0, so σ = 0, and two are replaced by 9. The same points could come from originals at "
        "9 with one replaced by 0, and the filter sides with the majority.",
        alterations.Outnumbered([0, 9, 9]),
        lesson="score-dominance",
    ),
    "without-support": Experiment(
        "With τ_max over all points, the filter crawls",
        "The point at 30 is removed in step 1, yet goes on setting τ_max. No later step zeroes a point: the weight at "
        "15 only shrinks, and the run outlasts 2ηn = 4 steps.",
        _TWO_OUTLIERS,
        update=alterations.MAX_OVER_ALL_POINTS,
        lesson="progress",
    ),
    "without-centring": Experiment(
        "Without centring, the filter removes what is far from the origin",
        "The scores are ⟨v, x_i⟩², not ⟨v, x_i − μ_w⟩². The clean points lie at 9 and the bad one at the origin, so "
        "one step removes all the clean mass and none of the bad.",
        Instance([9, 9, 0], [2], variance=1),
        update=alterations.UNCENTRED,
        lesson="safety",
    ),
    "erratum-strict-inv": Experiment(
        "Erratum: INV is not strict at the start",
        "The notes write INV with <. Before the first step nothing has been removed, and 0 < 0 is false. It holds "
        "with ≤, and strictly from step 1 on.",
        _ONE_OUTLIER,
        misreading=alterations.strict_inv,
        lesson="notes.inv",
    ),
    "erratum-score-sum": Experiment(
        "Erratum: the scores add up to Wλ, not λ",
        "Σ_w is divided by the mass W, and the sum of the weighted scores is not. The two agree in step 1, where "
        "W = 1, and differ in step 2.",
        _TWO_OUTLIERS,
        misreading=alterations.score_sum_is_lambda,
        lesson="notes.score-identity",
    ),
    "erratum-k-eta": Experiment(
        "Erratum: w stays in K_2η, not in K_η",
        "The step that removes the bad point also takes a quarter of each clean weight. Half of the mass is gone, "
        "which is more than η = 1/3.",
        _ONE_OUTLIER,
        misreading=alterations.stays_in_k_eta,
        lesson="notes.mass",
    ),
    "erratum-convex-hull": Experiment(
        "Erratum: K_η is the hull of the large subsets only if ηn is an integer",
        "With n = 4 and η = 2/5, a large subset has at least 3 points, so any mixture of them has mass at least 3/4. "
        "The step leaves mass 2/3, which is in K_η.",
        Instance([0, 0, 0, 8], [3], variance=1),
        told_eta=Fraction(2, 5),
        misreading=alterations.hull_for_any_eta,
        lesson="notes.convex-hull",
    ),
    "strongest-attack": Experiment(
        "The strongest attack known: the Main Lemma with equality",
        "The adversary removes the original at −4 and puts a point at 8, where ‖Σ_w‖ is exactly C*. No step is taken, "
        "and both the removal and the insertion pull μ_w the same way.",
        Instance([0, 0, 0, 8], [3], removed=[-4], variance=3),
        lesson="main-lemma",
    ),
    "no-estimator": Experiment(
        "No estimator can promise less than σ√(2η/(1 − 2η))",
        "Here 3 is bad and replaced an original at −3, so μ_g = −2. The mirror image gives the very same points, with "
        "μ_g = 2. Any answer is at least 2 = σ√(2η/(1 − 2η)) from one of the two.",
        Instance([-3, 0, 3], [2], removed=[-3], variance=2),
        lesson="theorem",
    ),
    "more-than-eta-n-steps": Experiment(
        "A run can take more than ηn steps",
        "Ten bad points lie on ten axes, and one clean point on the diagonal. The first step goes along the diagonal "
        "and zeroes the clean point; then each bad point needs a step of its own.",
        _one_clean_point_first(),
        lesson="iteration-bound",
    ),
}
