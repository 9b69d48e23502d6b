"""Each formula that the proof gives a quantity has the value that the checks measure."""

from fractions import Fraction

import numpy as np
import pytest
import z3

import iterfilter
from iterfilter_checks import Claim, Instance
from iterfilter_checks.checking.quantities import Quantities
from iterfilter_checks.checking.run import Run
from iterfilter_checks.model.output import Output, RecordedStep
from iterfilter_checks.numerics.cloud import Tier
from iterfilter_checks.numerics.interval import to_float
from iterfilter_checks.proofs import symbols as the
from iterfilter_checks.proofs.kernel.model import Model
from iterfilter_checks.proofs.tracing.checks import QUANTITIES

# On a line, where every direction is the same. After one step, no two quantities are equal by accident.
SEEN = [90, 31, -17, -2, -1, 0, 1, 3, 4]
ORIGINALS = [5, -3, 2, *SEEN[3:]]
BAD, F, SIGMA = 3, 4, 3
ABOUT_THE_RESULT = {"error_squared", "mismatch_squared", "final"}
FORMULAS = {name: term for name, term in QUANTITIES.items() if z3.is_expr(term) and name not in ABOUT_THE_RESULT}


@pytest.fixture(scope="module")
def both():
    n = len(SEEN)
    steps = [RecordedStep(step.direction, step.weights) for step in iterfilter.steps(SEEN, Fraction(F, n), sigma=1)]
    instance = Instance(SEEN, range(BAD), removed=ORIGINALS[:BAD], sigma=SIGMA, f=F)
    measured = Quantities(list(Run(instance, Output(None, None, steps), Claim()).states())[1], Tier.FLOAT)

    weights = [step.weights for step in steps]
    scores = (SEEN - np.average(SEEN, weights=weights[0])) ** 2
    meanings = {
        **{norm.direction.decl().name(): lambda *_: 0 for norm in the.NORMS},
        "?w": lambda: 0,
        "?w2": lambda: 1,
        "?u": lambda: 0,
        "?k": lambda: 1,
        "?t": lambda: scores[weights[0] > 0].max(),
        "n": lambda: n,
        "eta": lambda: F / n,
        "variance": lambda: SIGMA**2,
        "claimed": lambda: 2 / (1 - 2 * F / n),
        "is_bad": lambda i: i < BAD,
        "x": lambda _, i: SEEN[i],
        "g": lambda _, i: ORIGINALS[i],
        "weight": lambda which, i: weights[which][i],
    }
    return measured, Model(meanings, {})


@pytest.mark.parametrize("name", FORMULAS)
def test_the_formula_is_what_is_measured(name, both):
    measured, model = both
    value = getattr(measured, name)
    assert float(model.value(FORMULAS[name])) == pytest.approx(
        int(value) if isinstance(value, int) else to_float(value)
    )
