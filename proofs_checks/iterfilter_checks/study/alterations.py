"""What the examples get wrong on purpose: two updates, four readings of the notes, and a bad majority."""

from functools import partial

import numpy as np

from iterfilter import definitions
from iterfilter_checks.checking import premises as given
from iterfilter_checks.checking.comparison import Comparison
from iterfilter_checks.checking.lemma import Place, Role, Scope, lemma
from iterfilter_checks.checking.quantities import Quantities
from iterfilter_checks.lemmas import LEMMAS, setting
from iterfilter_checks.model.instance import Instance
from iterfilter_checks.study.experiment import Update

MAX_OVER_ALL_POINTS = Update(
    "τ_max over the points with w_i > 0 only", lambda now: definitions.scores(now.points, now.mean, now.top_eigenvector)
)
UNCENTRED = Update("scores centred at μ_w", lambda now: (now.points @ now.top_eigenvector) ** 2 * (now.weights > 0))

_AS_WRITTEN = Place("as the notes write it", "errata.md")
misreading = partial(lemma, role=Role.STATED)


@misreading("notes.inv", _AS_WRITTEN, "c < b at every iterate", Scope.ITERATE, *LEMMAS["inv"].premises)
def strict_inv(s: Quantities) -> Comparison:
    return Comparison(s.c, "<", s.b, "c < b")


@misreading("notes.score-identity", _AS_WRITTEN, "Σ w_iτ_i = λ", Scope.STEP, *given.ITERATE)
def score_sum_is_lambda(s: Quantities) -> Comparison:
    return Comparison(s.total_score, "=", s.lam, "Σ w_iτ_i = λ")


@misreading("notes.mass", _AS_WRITTEN, "w ∈ K_η throughout", Scope.ITERATE, *LEMMAS["mass"].premises)
def stays_in_k_eta(s: Quantities) -> Comparison:
    return Comparison(1 - s.W, "≤", s.eta, "1 − W ≤ η")


hull_for_any_eta = misreading(
    "notes.convex-hull",
    _AS_WRITTEN,
    f"{LEMMAS['convex-hull'].statement}, whether or not ηn is an integer",
    Scope.ITERATE,
    given.BOX,
    setting.IN_K_ETA,
)(LEMMAS["convex-hull"].conclusion)


class Outnumbered(Instance):
    """Points of which all but the first are bad, which an Instance refuses. Every original equals the first."""

    def __init__(self, X: list[float]) -> None:
        super().__init__(X, variance=0)
        self.is_bad = np.arange(self.n) > 0
        self.bad, self.f = np.flatnonzero(self.is_bad), self.n - 1
