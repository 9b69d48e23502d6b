"""One exact run that meets every assumption, which shows that they do not contradict each other."""

from fractions import Fraction

import z3

from .kernel.model import Model
from .setting import Direction, Weights, iterate, v

ORIGINALS = [-1, 1, -1, 1, 0]
SEEN = [-1, 1, -1, 1, 20]
STEPS = 2  # the first removes the bad point; the second leaves K_2η


def model() -> Model:
    """A line with a single direction, on which weights are named by the number of their iterate."""
    n = len(SEEN)
    iterates, largest = [[Fraction(1, n)] * n], []
    for _ in range(STEPS):
        w = iterates[-1]
        mean = sum(w[i] * SEEN[i] for i in range(n)) / sum(w, Fraction(0))
        tau = [(point - mean) ** 2 for point in SEEN]
        largest.append(max(tau[i] for i in range(n) if w[i] > 0))
        iterates.append([(1 - tau[i] / largest[-1]) * w[i] for i in range(n)])
    return Model(
        meanings={
            "n": lambda: n,
            "eta": lambda: Fraction(1, n),
            "variance": lambda: 1,
            "is_bad": lambda i: SEEN[i] != ORIGINALS[i],
            "x": lambda _, i: SEEN[i],
            "g": lambda _, i: ORIGINALS[i],
            "weight": lambda k, i: iterates[k][i],
            "T": lambda: STEPS,
            "iterate": lambda k: k,
            "v": lambda _: 0,
            "tau_max": lambda k: largest[k],
            "chosen": lambda: 1,
        },
        elements={
            Direction: [v(0)],
            Weights: [iterate(k) for k in range(STEPS + 1)],
            z3.IntSort(): [z3.IntVal(k) for k in (1, 0)],
            z3.RealSort(): [z3.RealVal(number) for number in (largest[0], Fraction(1, 2))],
        },
    )
