"""How recipes are drawn. A play narrows the menus to a region where one family of faults can show."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random

from iterfilter_checks.adversaries.attacks import ATTACKS
from iterfilter_checks.adversaries.domain import GAUSSIAN_POINTS_PER_DIMENSION, InputDomain, rounds_exactly
from iterfilter_checks.adversaries.originals import ORIGINALS, REMOVALS
from iterfilter_checks.adversaries.recipe import HEADINGS, ORDERS, Recipe
from iterfilter_checks.model.claim import Inliers

Range = tuple[float, float]

_JUST_UNDER, _JUST_OVER = (1 - 1e-6, 1 - 1e-6), (1 + 1e-6, 1 + 1e-6)
_ANY_LEVEL = (_JUST_UNDER, _JUST_OVER, (0.2, 1), (1, 4), (1, 30), (10, 1e3), (1e2, 1e8))
_ANY_ETA = ((0.02, 0.15), (0.1, 0.33), (0.1, 0.33), (0.3, 0.5))
_FEW_STEPS = tuple(attack for attack in ATTACKS if attack not in ("ladder", "scattered", "orthogonal", "fan"))
_SPREAD_OUT = ("isotropic", "corners", "gaussian", "tail+bulk", "tail+bulk", "hollow+bulk", "kept-tail+bulk", "sparse")
_HIDDEN = ("cluster", "cluster", "own-norm", "camouflaged", "blurred", "decoy", "ramp")
_MOST_N_TIMES_F = 30_000_000  # a right filter may take a step for each bad point
_FLOAT32_POINTS = 4_000  # beyond, the rounding of a float32 sum is no longer small against the bound


@dataclass(frozen=True)
class Play:
    """Sizes, η and levels are drawn on a logarithmic scale. `share` is its number of turns in a round."""

    share: int
    n: Range
    d: Range
    eta: Sequence[Range] = _ANY_ETA
    originals: Sequence[str] = tuple(ORIGINALS)
    removal: Sequence[str] = tuple(REMOVALS)
    attack: Sequence[str] = tuple(ATTACKS)
    level: Sequence[Range] = _ANY_LEVEL
    heading: Sequence[str] = HEADINGS
    full_strength: bool = False  # all f replacements are used, and σ is tight
    points_per_dimension: bool = False  # n is a multiple of d
    widest: bool = False  # the least σ and the farthest outliers, to fit the most scales in between
    extreme: bool = False
    awkward_eta: bool = False

    def draw(self, rng: Random, domain: InputDomain) -> Recipe | None:
        """None if the claim leaves no room for this play."""
        if self.extreme and domain.reach(True) <= domain.reach(False):
            return None
        size = self._size(rng, domain)
        if size is None:
            return None
        gaussian = domain.claim.inliers is Inliers.GAUSSIAN
        least, most = domain.sigma_range(self.extreme)
        scales = [(1.0, 1.0), (1.0, 1.0), (1e-3, 1e3), (1e-12, 1e12), (least, most)]
        if self.extreme:
            scales = [(1.0, 1.0), (1.0, 1.0), (least, most), (least, least**0.5), (most**0.5, most)]
        scale = least if self.widest else _logarithmic(rng, rng.choice(scales))
        return Recipe(
            *size,
            originals="gaussian" if gaussian else rng.choice(self.originals),
            removal=rng.choice(self.removal),
            attack=rng.choice(self.attack),
            level=_logarithmic(rng, rng.choice(self.level)),
            fill=1 if self.full_strength else rng.choice([1, 1, 1, 1, 1, rng.random(), 1e-9, 0]),
            originals_knob=rng.random(),
            attack_knob=1 if self.widest else rng.random(),
            heading=rng.choice(self.heading),
            shift=rng.choice([0, 0, rng.random() / 4, rng.random(), 1]),
            scale=min(max(scale, least), most),
            slack=1 if self.full_strength or gaussian or least == most else rng.choice([1] * 7 + [3]),
            extreme=self.extreme,
            order=rng.choice(ORDERS),
            layout=rng.choice(["C", "C", "F", "strided"]),
            seed=rng.randrange(2**16),
        )

    def _size(self, rng: Random, domain: InputDomain) -> tuple[int, int, int] | None:
        claim = domain.claim
        d = _within(rng, self.d, claim.min_d, claim.max_d or math.inf)
        if claim.inliers is Inliers.GAUSSIAN:  # n follows d, so keep d affordable
            d = max(claim.min_d, min(d, 128, (claim.max_n or 10**9) // GAUSSIAN_POINTS_PER_DIMENSION))
        span = (self.n[0] * d, self.n[1] * d) if self.points_per_dimension else self.n
        most = claim.max_n or math.inf
        if claim.dtype == "float32":
            most = min(most, max(_FLOAT32_POINTS, claim.min_n))
        n = _within(rng, span, domain.fewest_points(d), most)
        eta = min(_logarithmic(rng, rng.choice(self.eta)), _MOST_N_TIMES_F / n**2)
        if not claim.min_eta <= eta <= domain.max_eta:
            eta = rng.choice([domain.max_eta, rng.uniform(claim.min_eta, max(claim.min_eta, domain.max_eta))])

        sizes = domain.sizes_near(n, eta, d)
        if self.awkward_eta:
            return next(((n, d, f) for n, f in sizes if f / n * n < f), None)
        return next(((n, d, f) for n, f in sizes if rounds_exactly(f, n) or not domain.for_candidate), None)


def _logarithmic(rng: Random, span: Range) -> float:
    low, high = span
    share = rng.random()
    return low if low == high else float(low ** (1 - share) * high**share)


def _within(rng: Random, span: Range, least: float, most: float) -> int:
    """A whole number from the span or, where that lies outside the limits, from just inside them."""
    low = max(least, min(span[0], most / 1.5))
    high = min(most, max(span[1], least * 1.5))
    return int(max(least, min(_logarithmic(rng, (low, high + 1)), high)))


# The removed originals pull one way, and a cluster that the threshold barely sees pulls the other.
_AT_THE_THRESHOLD = Play(
    110,
    n=(8, 300),
    d=(1, 10),
    eta=((0.004, 0.06), (0.02, 0.15), (0.1, 0.5)),
    originals=("tail", "tail", "tail+bulk"),
    removal=("opposite",),
    attack=("cluster", "cluster", "cluster", "decoy", "decoy", "camouflaged", "ramp", "scales"),
    level=(_JUST_UNDER, _JUST_OVER, (1, 1.3), (1.1, 2), (1.1, 2), (1.5, 5), (4, 50)),
    full_strength=True,
)

_BLATANT = Play(
    1,
    n=(3, 9),
    d=(1, 3),
    originals=("gaussian", "sparse"),
    attack=("cluster",),
    level=((1e3, 1e6),),
    full_strength=True,
)

PLAYS = {
    "tiny": Play(110, n=(3, 9), d=(1, 3), eta=((0.1, 0.5),)),
    "one or two points": Play(12, n=(1, 2), d=(1, 4), eta=((0, 0),)),
    "all rows equal": Play(8, n=(2, 20), d=(1, 4), originals=("identical",), attack=("copies",)),
    "nothing to filter": Play(20, n=(1, 40), d=(1, 6), eta=((0, 0), (0, 0), (0.01, 0.5)), attack=("copies",)),
    "anything": Play(110, n=(6, 150), d=(1, 12)),
    "at the threshold": _AT_THE_THRESHOLD,
    "at the threshold, in high dimension": replace(_AT_THE_THRESHOLD, share=25, n=(6, 50), d=(15, 200)),
    "at the threshold, on many points": replace(_AT_THE_THRESHOLD, share=12, n=(300, 12_000), d=(1, 4)),
    # The clean points carry all the variance that they can, so a needless or misdirected step harms them.
    "tempting": Play(
        100,
        n=(5, 120),
        d=(1, 8),
        eta=((0.03, 0.2), (0.2, 0.5), (0.35, 0.5)),
        originals=("hollow", "kept-tail", "two-point", "hollow+bulk", "kept-tail+bulk"),
        removal=("central", "central", "opposite", "same-side"),
        attack=("cluster", "cluster", "decoy", "two-sided", "ramp", "copies", "mirror", "scales"),
        level=(_JUST_OVER, (0.05, 1), (0.4, 1), (1, 2), (1, 30)),
        full_strength=True,
    ),
    # With η small the bound is far below σ, so the mean itself shows any clean mass that goes with the outliers.
    "collateral": Play(
        90,
        n=(20, 400),
        d=(1, 4),
        eta=((0.003, 0.06),),
        originals=("two-point", "two-point", "two-point", "kept-tail", "skewed", "grid"),
        attack=("cluster", "cluster", "cluster", "cluster", "far", "two-sided", "decoy"),
        level=(_JUST_OVER, (0.3, 1), (1, 1.5), (1, 1.5), (1, 10)),
        full_strength=True,
    ),
    # Work is left after the first steps, whatever they did to the mean, the mass and the variance.
    "layers": Play(
        70,
        n=(8, 600),
        d=(2, 5),
        eta=((0.01, 0.15), (0.1, 0.45)),
        originals=("identical", "gaussian", "hollow", "tail"),
        attack=("decoy", "decoy", "strata", "scales", "orthogonal", "orthogonal"),
        level=((2, 30), (10, 1e4)),
        full_strength=True,
    ),
    "tempting, on many points": Play(
        24,
        n=(1_500, 6_000),
        d=(1, 2),
        eta=((0.04, 0.13), (0.04, 0.13), (0.01, 0.3)),
        originals=("hollow", "hollow", "two-point", "kept-tail"),
        removal=("central",),
        attack=("blurred", "blurred", "blurred", "blurred", "ramp"),
        level=((1, 4),),
        full_strength=True,
    ),
    # Steps are spent on clean points, so the run takes more than ηn of them.
    "baited": Play(
        8,
        n=(2_000, 2_200),
        d=(18, 18),
        eta=((0.0065, 0.008),),
        originals=("spikes",),
        removal=("central",),
        attack=("fan",),
        level=((2, 3),),
        full_strength=True,
    ),
    # The two halves are nearly alike, so a little clean mass lost hands the majority to a cluster beyond the bound.
    "dead heat": Play(
        50,
        n=(9, 100),
        d=(1, 2),
        eta=((0.5, 0.5), (0.45, 0.5)),
        originals=("skewed", "kept-tail", "heavy-tailed", "gaussian"),
        removal=("central", "same-side"),
        attack=("cluster",),
        level=((3, 300),),
        full_strength=True,
    ),
    "near one half": Play(25, n=(5, 200), d=(1, 6), eta=((0.4, 0.5), (0.5, 0.5)), full_strength=True),
    "high dimension": Play(
        75,
        n=(0.7, 4),
        d=(12, 120),
        eta=((0.02, 0.12), (0.08, 0.35)),
        originals=_SPREAD_OUT,
        removal=("opposite", "opposite", "central"),
        attack=(*_HIDDEN, "orthogonal"),
        level=((1, 2), (1.2, 5), (3, 100)),
        heading=("diagonal", *HEADINGS),
        full_strength=True,
        points_per_dimension=True,
    ),
    "very high dimension": Play(
        12,
        n=(1.1, 2),
        d=(190, 340),
        eta=((0.05, 0.25),),
        originals=("isotropic", "corners", "tail+bulk"),
        removal=("opposite",),
        attack=("cluster", "own-norm"),
        level=((1.2, 3), (3, 60)),
        heading=("diagonal", "diagonal", "random", "any-axis"),
        full_strength=True,
        points_per_dimension=True,
    ),
    "wide": Play(20, n=(3, 40), d=(20, 150), attack=_FEW_STEPS),
    "very wide": Play(2, n=(5, 16), d=(520, 1100), attack=("cluster", "far"), level=((3, 1e4),), full_strength=True),
    "many steps": Play(
        25,
        n=(30, 400),
        d=(1, 20),
        eta=((0.1, 0.45),),
        attack=("ladder", "ladder", "orthogonal", "scattered", "near-ties"),
        level=((2, 1e4),),
        full_strength=True,
    ),
    "many directions": Play(
        20,
        n=(2.5, 6),
        d=(8, 70),
        eta=((0.15, 0.4),),
        attack=("orthogonal", "orthogonal", "fan"),
        level=((3, 30), (1e2, 1e8)),
        full_strength=True,
        points_per_dimension=True,
    ),
    "rare outliers": Play(
        15, n=(200, 4_000), d=(1, 4), eta=((0.0002, 0.005),), attack=("far", "cluster", "strata"), full_strength=True
    ),
    "long ladder": Play(
        6,
        n=(100, 1_500),
        d=(1, 3),
        eta=((0.2, 0.4),),
        attack=("ladder",),
        level=((1e10, 1e20),),
        full_strength=True,
        widest=True,
    ),
    "very long ladder": Play(
        1,
        n=(3_000, 3_200),
        d=(1, 1),
        eta=((0.38, 0.4),),
        attack=("ladder",),
        level=((1e16, 1e20),),
        full_strength=True,
        widest=True,
    ),
    "large n": Play(18, n=(500, 12_000), d=(1, 8), eta=((0.003, 0.1), (0.05, 0.4)), attack=_FEW_STEPS),
    "very large n": Play(
        5,
        n=(20_000, 110_000),
        d=(1, 2),
        eta=((0.01, 0.3),),
        originals=("tail", "tail", "gaussian"),
        removal=("opposite",),
        attack=("cluster", "decoy"),
        level=((1.2, 3), (3, 1e4)),
        full_strength=True,
    ),
    # Where implementations switch to another code path: each corner of (n, d), with outliers that nobody may miss.
    "square": replace(_BLATANT, share=8, n=(1, 1), d=(5, 70), points_per_dimension=True),
    "large and square": replace(_BLATANT, share=1, n=(520, 600), d=(520, 600)),
    "large and wide": replace(_BLATANT, share=1, n=(260, 300), d=(310, 400)),
    "large and tall": replace(_BLATANT, share=2, n=(10_500, 12_000), d=(12, 40)),
    "large, near one half": replace(_BLATANT, share=3, n=(300, 3_000), d=(1, 4), eta=((0.47, 0.5),)),
    "large and extreme": replace(_BLATANT, share=1, n=(3_000, 4_000), d=(50, 60), attack=("far",), extreme=True),
    "extreme magnitudes": Play(
        130,
        n=(3, 60),
        d=(1, 6),
        attack=("extreme", "far", "far", "strata", "strata", "ladder", "near-ties", "decoy", "cluster", "scales"),
        level=((1, 10), (10, 1e8)),
        extreme=True,
    ),
    "awkward eta": Play(
        17,
        n=(20, 200),
        d=(1, 3),
        eta=((0.005, 0.05), (0.02, 0.4)),
        attack=("far", "ladder", "cluster"),
        level=((10, 1e6),),
        full_strength=True,
        awkward_eta=True,
    ),
}
