"""The shapes of data, as ladders whose rungs double in size."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

MOST_ENTRIES = 5_000_000  # n · d


class Family(StrEnum):
    SMALL = "small"
    TALL = "tall"  # many rows, few columns
    WIDE = "wide"  # federated learning's few rows, many columns
    SQUARE = "square"
    LONG = "long"  # many rows, and dozens of columns


@dataclass(frozen=True)
class Rung:
    """Ranges for n and d. `cases` is its share of the default budget, and `steps` the length of its longest run."""

    family: Family
    n: tuple[int, int]
    d: tuple[int, int]
    cases: int
    steps: int = 0

    @property
    def entries(self) -> int:
        return self.n[1] * self.d[1]

    @cached_property
    def costly(self) -> bool:
        return self.entries > 20_000


def _past(power: int) -> tuple[int, int]:
    """Sizes up to a little past 2^power, as code changes path at round sizes. No even split fits the largest."""
    most = round(1.07 * 2**power) | 1
    return 3 * 2 ** (power - 2) if power > 12 else 2 ** (power - 1) + 1, most + 2 * (most % 5 == 0)


def _tall(power: int, cases: int) -> Rung:
    steps = {9: 220, 10: 12, 13: 2_100, 14: 1_050, 15: 300, 17: 6, 20: 2}
    return Rung(Family.TALL, _past(power), (1, 8 if power < 16 else 4 if power < 19 else 2), cases, steps.get(power, 0))


def _wide(power: int, cases: int) -> Rung:
    return Rung(
        Family.WIDE,
        (8, 50 if power < 15 else 24 if power < 18 else 12),
        _past(power),
        cases,
        {6: 17, 10: 17, 13: 17, 17: 3}.get(power, 0),
    )


def _square(power: int, cases: int) -> Rung:
    d = (2**power + 1, _past(power)[1]) if power > 7 else _past(power)
    n = d[1] // 2 if power < 9 else d[1], max(d[1] + 9, min(12 * d[1], 400_000 // d[1]))
    return Rung(Family.SQUARE, n, d, cases, {4: 17, 5: 34, 6: 68, 8: 210}.get(power, 0))


def _long(power: int, cases: int) -> Rung:
    return Rung(Family.LONG, _past(power), (10, 72 if power < 14 else 36), cases, 36 * (power == 14))


SMALL = (
    Rung(Family.SMALL, (1, 9), (1, 3), 150),
    Rung(Family.SMALL, (6, 16), (1, 16), 130),
    Rung(Family.SMALL, (17, 64), (1, 8), 210),
    Rung(Family.SMALL, (65, 300), (1, 8), 210),
)
LADDERS = (
    tuple(map(_tall, range(9, 21), (24, 24, 20, 16, 14, 12, 12, 14, 14, 4, 1, 2))),
    tuple(map(_square, range(4, 11), (24, 24, 24, 20, 10, 4, 0))),
    (
        *map(_wide, range(5, 19), (12, 12, 12, 12, 12, 12, 12, 12, 12, 12, 10, 8, 5, 2)),
        Rung(Family.WIDE, (129, 137), (8_193, 8_765), 2),  # many clients too
    ),
    tuple(map(_long, range(12, 17), (6, 4, 4, 2, 1))),
)


def beside_round_numbers(size: int) -> list[int]:
    """Indices below `size` at which a block of a round length ends or begins. The largest serve its divisors too."""
    rounds = [2 ** (size - 1).bit_length() // 2, 10 ** (len(str(size - 1)) - 1)]
    return [index for index in dict.fromkeys(r + side for side in (-1, 0) for r in rounds) if 0 < index < size - 1]
