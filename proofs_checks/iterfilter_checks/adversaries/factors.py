"""The independent factors of a case, and how often each level is drawn."""

from collections.abc import Mapping
from enum import Enum, auto
from typing import Any, NamedTuple

from iterfilter_checks.adversaries.recipe import Aim
from iterfilter_checks.adversaries.values import Origin, Values


class Level(NamedTuple):
    """How often it is drawn in small cases, and in costly ones, which are too few to spend on what rarely tells."""

    small: float
    costly: float
    value: Any = None  # a range is drawn from on a logarithmic scale


def _named(weights: Mapping[str, tuple[float, float]]) -> dict[str, Level]:
    return {name: Level(*pair, name) for name, pair in weights.items()}


class Size(Enum):
    """Blocks, batches and shards have round lengths."""

    ANY = auto()
    ROUND = auto()
    ONE_MORE = auto()
    ONE_LESS = auto()
    ROUND_BUT_FOR_F = auto()  # the bad rows can fill the last block


_HAIR = 1e-6

# A wrong answer needs several things at once, which chance seldom brings together. So a plot narrows a few factors to
# what exposes one way of being wrong, and leaves the others free.
_LEAST_HARM = {
    "eta": ("small", "a row or two", "moderate"),
    "bad rows": ("all f",),
    "attack": ("cluster",),
    "strength": ("a hair over the bound", "at the bound"),
    "originals": ("tail", "tail+bulk", "identical"),
    "removal": ("opposite",),
    "slack": ("tight",),
    "values": ("real", "single", "silent", "extreme"),
}
_PLOTS = {
    "none": Level(14, 4, {}),
    "variance is underrated": Level(
        0.7, 3, _LEAST_HARM | {"attack": ("cluster", "smoke"), "escort": ("none", "quiet")}
    ),
    "it stops early": Level(
        0.7,
        2,
        _LEAST_HARM
        | {
            "eta": ("moderate", "large", "small"),
            "strength": ("at the bound", "beyond the bound", "far"),
            "escort": ("far", "ladder", "tied", "flock"),
        },
    ),
    "it goes on too long": Level(
        0.3,
        1.5,
        _LEAST_HARM
        | {"eta": ("small", "moderate"), "attack": ("blurred",), "escort": ("none",), "originals": ("two-point",)},
    ),
    "a cell goes unseen": Level(
        0.7,
        2.5,
        {
            "eta": ("a row or two", "small"),
            "bad rows": ("all f", "one"),
            "attack": ("loners", "camouflaged"),
            "escort": ("none",),
            "strength": ("beyond the bound", "far"),
            "heading": ("any-axis",),
        },
    ),
    "a block goes unseen": Level(
        0.3,
        1,
        {
            "eta": ("small", "moderate", "large"),
            "size": ("round but for f",),
            "bad rows": ("all f",),
            "attack": ("cluster",),
            "escort": ("none",),
            "strength": ("beyond the bound", "far"),
            "place": ("last",),
        },
    ),
    "clean rows are lost": Level(
        0.7,
        2,
        {
            "eta": ("a row or two", "small"),
            "originals": ("rare-tail",),
            "removal": ("central",),
            "slack": ("tight",),
            "values": ("real", "single", "whole"),
        },
    ),
    "the data looks innocent": Level(
        0.3,
        0.7,
        {
            "eta": ("near one half", "the most"),
            "bad rows": ("all f",),
            "attack": ("bell",),
            "escort": ("none",),
            "strength": ("beyond the bound", "far"),
        },
    ),
}

# The plainest level of each factor comes first, as Hypothesis shrinks toward it.
FACTORS: dict[str, dict[str, Level]] = {
    "plot": _PLOTS,
    "eta": {
        "moderate": Level(3, 3, (0.06, 0.2)),
        "small": Level(3, 4, (0.008, 0.06)),
        "large": Level(3, 1.5, (0.2, 0.42)),
        "near one half": Level(1, 0.4, (0.42, 0.5)),
        "the most": Level(0.8, 1.2, (0.5, 0.5)),
        "a row or two": Level(1.5, 2.5),
        "eta * n short of f": Level(0.5, 0, (0.01, 0.4)),
        "zero": Level(0.5, 1.5, (0, 0)),
    },
    "size": {
        "any": Level(8, 3, Size.ANY),
        "round": Level(1.2, 2, Size.ROUND),
        "one more": Level(1.2, 2.5, Size.ONE_MORE),
        "one less": Level(0.6, 0.5, Size.ONE_LESS),
        "round but for f": Level(0.6, 0.5, Size.ROUND_BUT_FOR_F),
    },
    "bad rows": {
        "all f": Level(14, 10),
        "one": Level(1, 1.2, (1, 1)),
        "a few": Level(1, 1, (2, 9)),
        "a share": Level(1, 0.5),
        "none": Level(0.5, 0.3, (0, 0)),
    },
    "attack": _named(
        {
            "cluster": (8, 8),
            "decoy": (2, 0.7),
            "loners": (1.5, 4),
            "smoke": (2, 2.5),
            "orthogonal": (1.5, 0.8),
            "ladder": (1.5, 0.8),
            "camouflaged": (1, 1.2),
            "blurred": (1.2, 1.2),
            "every-axis": (1, 0.7),
            "at-the-median": (0.7, 1.5),
            "two-sided": (1, 0.5),
            "bell": (0.5, 0.2),
            "scales": (1, 0.5),
            "strata": (1, 0.4),
            "ramp": (1, 0.5),
            "own-norm": (0.5, 0.3),
            "far": (0.7, 0.3),
            "near-ties": (0.7, 0.3),
            "fan": (0.5, 0.1),
            "scattered": (0.5, 0.2),
            "mirror": (0.5, 0.1),
            "copies": (0.5, 0.1),
            "extreme": (0.5, 0.1),
        }
    ),
    "escort": _named(
        {
            "none": (7, 4),
            "far": (1.2, 2),
            "ladder": (1.2, 1.5),
            "tied": (0.6, 0.7),
            "quiet": (0.6, 1),
            "flock": (0.6, 1),
        }
    ),
    # Whatever hides from a filter hides best at the least strength that breaks the bound.
    "strength": {
        "beyond the bound": Level(2, 2, (Aim.BOUND, 1.2, 4)),
        "at the bound": Level(5, 7, (Aim.BOUND, 1.02, 1.2)),
        "a hair over the bound": Level(1, 3, (Aim.BOUND, 1.004, 1.02)),
        "far": Level(1.5, 1.5, (Aim.BOUND, 4, 1e4)),
        "very far": Level(1.5, 2, (Aim.BOUND, 1e4, 1e30)),
        "over C": Level(1.5, 0.5, (Aim.THRESHOLD, 1, 1.6)),
        "a hair over C": Level(0.6, 0.1, (Aim.THRESHOLD, 1 + _HAIR, 1 + _HAIR)),
        "a hair under C": Level(0.5, 0.1, (Aim.THRESHOLD, 1 - _HAIR, 1 - _HAIR)),
        "under C": Level(1, 0.3, (Aim.THRESHOLD, 0.1, 1)),
    },
    "originals": _named(
        {
            "gaussian": (2, 2),
            "identical": (1.5, 1),
            "tail": (1.5, 1),
            "two-point": (1.5, 1),
            "rare-tail": (2.5, 4.5),
            "kept-tail": (1, 0.4),
            "hollow": (1.5, 0.6),
            "majority": (0.8, 0.2),
            "grid": (0.8, 0.3),
            "heavy-tailed": (0.8, 0.4),
            "skewed": (1, 0.7),
            "corners": (0.8, 0.6),
            "isotropic": (0.8, 0.6),
            "low-rank": (0.8, 0.4),
            "uneven": (0.8, 0.6),
            "sparse": (0.8, 0.6),
            "spikes": (0.8, 0.4),
            "tail+bulk": (1.5, 2),
            "kept-tail+bulk": (0.8, 0.3),
            "hollow+bulk": (0.8, 0.3),
        }
    ),
    "removal": _named({"opposite": (3, 3), "central": (2, 1.5), "same-side": (0.7, 0.3), "random": (0.7, 0.5)}),
    # A hair of slack lets other ground truths be confirmed in floats.
    "slack": {"tight": Level(8, 6, (1 + _HAIR, 1 + _HAIR)), "loose": Level(2, 2, (1.5, 30))},
    "heading": _named(
        {
            "first-axis": (2, 0.7),
            "any-axis": (2, 3),
            "diagonal": (2, 2),
            "alternating": (1, 1),
            "random": (1.5, 1.5),
            "thin": (0.7, 1.5),
            "few axes": (0.6, 1.2),
        }
    ),
    "offset": {
        "none": Level(3, 2, (0, 0)),
        "zero at a clean row": Level(1.5, 1.5, Origin.CLEAN_ROW),
        "near": Level(2, 1, (0.02, 0.25)),
        "far": Level(1.5, 1, (0.25, 1)),
        "farthest": Level(1.5, 3, (1, 1)),
        "zero at the plain mean": Level(0.5, 0.3, Origin.PLAIN_MEAN),
        "zero midway": Level(0.6, 0.3, Origin.MIDWAY),
        "zero at a bad row": Level(0.5, 0.3, Origin.BAD_ROW),
    },
    "scale": {
        "one": Level(4, 4, (1, 1)),
        "everyday": Level(2, 2, (1e-3, 1e3)),
        "small": Level(1, 1.2, (1e-14, 1e-4)),
        "large": Level(0.7, 0.7, (1e4, 1e14)),
        "any": Level(0.7, 0.6),
        "least": Level(0.7, 0.8, (0, 0)),
    },
    "values": {
        "real": Level(12, 12, Values.REAL),
        "whole": Level(1.5, 1, Values.WHOLE),
        "bytes": Level(0.8, 0.8, Values.BYTES),
        "coded": Level(0.8, 0.2, Values.CODED),
        "bits": Level(0.7, 0.5, Values.BITS),
        "single": Level(1, 1, Values.SINGLE),
        "unit rows": Level(0.7, 0.3, Values.UNIT_ROWS),
        "z-scores": Level(0.7, 0.3, Values.Z_SCORES),
        "silent": Level(0.6, 1, Values.SILENT),
        "dusty": Level(0.7, 0.2, Values.DUSTY),
        "extreme": Level(1.7, 0.5, Values.EXTREME),
        "non-finite": Level(2.6, 2, Values.NON_FINITE),
    },
    "order": _named({"as drawn": (1, 1), "shuffled": (1, 1), "sorted": (1, 0.7), "periodic": (0.3, 0.8)}),
    "place": _named(
        {
            "last": (3, 3),
            "first": (2, 1.2),
            "scattered": (3, 4),
            "block": (0.7, 0.7),
            "periodic": (0.7, 1.8),
            "sampled": (0.5, 0.8),
            "unsampled": (0.5, 1.5),
        }
    ),
    "layout": _named({"C": (2, 5), "F": (1, 1), "strided": (1, 0.5)}),
}
