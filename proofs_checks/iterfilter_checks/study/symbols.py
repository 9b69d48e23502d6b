"""What each symbol means, and its value in a run."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from iterfilter_checks.checking import premises as given
from iterfilter_checks.checking.premises import Premise
from iterfilter_checks.checking.quantities import Quantities
from iterfilter_checks.numerics.interval import Real, ends, sqrt


class Symbol(NamedTuple):
    """It has a value wherever it `needs` no more than is so."""

    meaning: str
    read: Callable[[Quantities], Real] | None = None
    needs: tuple[Premise, ...] = ()


_A_STEP = Premise("step", "a step", lambda s: s.state.after is not None)
_MEAN = (given.WEIGHTED,)
_STEP = given.WEIGHTED, _A_STEP
_PARTS = *_STEP, given.CLEAN_MASS

SYMBOLS = {
    "η": Symbol("the share of the n points that the adversary may replace", lambda s: s.eta),
    "S_good": Symbol("the n originals: the clean points, and those that the adversary removed"),
    "μ_g": Symbol("the mean of the originals, which is what we want"),
    "Σ_g": Symbol("the covariance of the originals"),
    "②": Symbol("the assumption that ‖Σ_g‖ ≤ σ²: the originals have at most that variance in any direction"),
    "σ²": Symbol("the bound on the originals' variance", lambda s: s.variance),
    "C": Symbol("the threshold on λ at which the filter stops", lambda s: s.C),
    "C*": Symbol("2σ²/(1 − 2η), the least threshold that is proved safe", lambda s: s.C_star),
    "W": Symbol("the mass left, Σ w_i; each weight starts at 1/n", lambda s: s.W),
    "W_c": Symbol("the mass left on the clean points", lambda s: s.W_c),
    "W_b": Symbol("the mass left on the bad points", lambda s: s.W_b),
    "c": Symbol("the clean mass removed so far", lambda s: s.c),
    "b": Symbol("the bad mass removed so far", lambda s: s.b),
    "INV": Symbol("the invariant c ≤ b"),
    "K_γ": Symbol("the weights between 0 and 1/n that keep a mass W ≥ 1 − γ"),
    "K_η": Symbol("the weights between 0 and 1/n with W ≥ 1 − η"),
    "K_2η": Symbol("the weights between 0 and 1/n with W ≥ 1 − 2η"),
    "nnz": Symbol("the number of weights that are not 0"),
    "μ_w": Symbol("the weighted mean"),
    "Σ_w": Symbol("the weighted covariance"),
    "λ": Symbol("‖Σ_w‖, the greatest weighted variance in any direction", lambda s: s.lam, _MEAN),
    "‖δ‖": Symbol("the error, where δ = μ_w − μ_g", lambda s: sqrt(s.delta_squared), _MEAN),
    "m_c": Symbol("the weighted mean of the clean points"),
    "T₁": Symbol("the pull of the missing clean mass along δ", lambda s: s.T1, _MEAN),
    "T₂": Symbol("the pull of the surviving bad mass along δ", lambda s: s.T2, _MEAN),
    "Q": Symbol("Σ n(w_i − 1/n)², over the originals", lambda s: s.excess_squares),
    "v": Symbol("the unit vector along which the step scores the points"),
    "τ_i": Symbol("the score ⟨v, x_i − μ_w⟩²"),
    "τ_max": Symbol("the greatest score of a point that has weight", lambda s: s.tau_max, _STEP),
    "ρ": Symbol("the weighted variance along v", lambda s: s.rho, _STEP),
    "A": Symbol("twice the originals' variance along v", lambda s: s.A, _STEP),
    "B": Symbol("twice the squared error along v", lambda s: s.B, _STEP),
    "V": Symbol("the clean points' scatter about m_c, along v", lambda s: s.clean_scatter, _PARTS),
    "g²": Symbol("the squared distance from m_c to μ_w, along v", lambda s: s.gap_on_v_squared, _PARTS),
    "x̄_S": Symbol("the plain mean of the clean rows"),
    "‖Σ_S‖": Symbol("the greatest variance of the clean rows in any direction", lambda s: s.lam_S),
}


# A longer name hides those within it, as W_c hides W and c, and an English word hides its letters.
_NAMES = sorted(SYMBOLS, key=len, reverse=True)
_TOKEN = re.compile("|".join(["nnz", r"_?[A-Za-z][a-z]+|A(?= [a-z]{3})", *map(re.escape, _NAMES)]))


def used_in(texts: Iterable[str]) -> list[str]:
    found = set(_TOKEN.findall(" ".join(texts).replace("σ", "σ²").replace("δ", "‖δ‖")))
    return [name for name in SYMBOLS if name in found]


def values(s: Quantities, names: Iterable[str]) -> dict[str, Real]:
    readers = {name: SYMBOLS[name].read for name in names if all(premise.holds(s) for premise in SYMBOLS[name].needs)}
    return {name: _measured(s, read) for name, read in readers.items() if read}


def _measured(s: Quantities, read: Callable[[Quantities], Real]) -> Real:
    """Sharp enough for the digits that are shown, if that is affordable."""
    lo, hi = ends(value := read(s))
    blurred = 10**5 * (hi - lo) > max(-lo, hi)
    return _measured(s.sharper, read) if blurred and s.sharper else value
