"""The setting: the box in which the weights stay, and the hull of the large subsets."""

import math

from iterfilter_checks.checking import premises as given
from iterfilter_checks.checking.comparison import Comparison
from iterfilter_checks.checking.lemma import Place, Role, Scope, lemma
from iterfilter_checks.checking.premises import Premise
from iterfilter_checks.checking.quantities import Quantities
from iterfilter_checks.model.instance import Instance
from iterfilter_checks.model.output import Output

IN_K_ETA = Premise("k-eta", "w ∈ K_η", lambda s: s.eta >= 1 - s.W)
WHOLE = Premise("whole", "ηn an integer", lambda s: s.eta_n_whole)


def _on_another_scale(instance: Instance, output: Output) -> str:
    w = output.steps[0].weights if output.steps else output.weights
    if w is None or w.max() * instance.n <= 1.001:
        return ""
    scale = "sum to 1" if math.isclose(w.sum(), 1, rel_tol=1e-4) else f"reach {w.max():.3g}"
    return f"the weights {scale}, so they are on another scale: they must start at 1/n and never be renormalised"


@lemma(
    "weight-box",
    Place("the bounds on w", "setting.md#weights"),
    "0 ≤ w′_i ≤ w_i ≤ 1/n",
    Scope.ITERATE,
    role=Role.STATED,
    pure=False,
    hint=_on_another_scale,
)
def weight_box(s: Quantities) -> list[Comparison]:
    """A step multiplies each weight by 1 − τ_i/τ_max, which lies between 0 and 1 wherever w_i > 0."""
    return [
        Comparison(s.w_max, "≤", s.one_point, "max w_i ≤ 1/n", tolerance=s.tolerance.weight),
        Comparison(0, "≤", s.w_min, "0 ≤ min w_i"),
        Comparison(s.growth, "≤", 0, "the greatest relative rise of a weight ≤ 0", tolerance=s.tolerance.growth),
    ]


@lemma(
    "convex-hull",
    Place("the note on K_η", "setting.md#the-convex-hull"),
    "w ∈ K_η is a convex combination of the (1/n)·1_S with |S| ≥ (1 − η)n",
    Scope.ITERATE,
    given.BOX,
    WHOLE,
    IN_K_ETA,
    role=Role.STATED,
    bears_on_candidates=False,
)
def convex_hull(s: Quantities) -> list[Comparison]:
    """Lay the missing parts 1 − n·w_i end to end, and slide over them a comb with teeth 1 apart. Each position leaves
    out at most ηn points, and the positions average to w."""
    mixture = s.mixture
    return [
        Comparison((1 - s.eta) * s.n, "≤", mixture.smallest_subset, "(1 − η)n ≤ min |S|"),
        Comparison(mixture.gap, "=", 0, "max |mixture − w| = 0"),
        Comparison(0, "≤", mixture.least_coefficient, "0 ≤ the least coefficient"),
        Comparison(mixture.total, "=", 1, "Σ coefficients = 1"),
    ]
