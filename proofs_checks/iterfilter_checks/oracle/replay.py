"""Run one saved case against a candidate."""

import dataclasses
from typing import Any

import numpy as np

from iterfilter.errors import InvalidData
from iterfilter_checks.files.cases import Case
from iterfilter_checks.model.claim import Bound, Sigma
from iterfilter_checks.numerics.settings import default_arithmetic
from iterfilter_checks.oracle.candidates.candidate import Target
from iterfilter_checks.oracle.trials.caller import DEFAULT_SECONDS
from iterfilter_checks.oracle.trials.examiner import Examiner, Trial, candidate_for

_SEEDS = 100  # for a case that failed only on some: a candidate's own generator cannot be rewound


@default_arithmetic()
def replay(case: Case, candidate: Target, time_limit: float = DEFAULT_SECONDS, **claim_changes: Any) -> Trial:
    """The first trial that fails, or else the last."""
    instance = case.instance
    if not instance.meets_assumption_2:
        raise InvalidData(
            f"the case's σ is below its originals' spread, {instance.least_sigma}, so nothing is promised"
        )
    if claim_changes.keys() & {"kappa", "bound"}:  # one promise takes the place of the other
        spread = case.claim.spread if "kappa" in claim_changes else None
        claim_changes = {"kappa": None, "spread": spread, "bound": Bound.LECTURE} | claim_changes
    with candidate_for(candidate) as running:
        examiner = Examiner(running, dataclasses.replace(case.claim, **claim_changes), time_limit)
        claim = examiner.claim
        with np.errstate(over="ignore"):
            representable = np.array_equal(instance.finite.astype(claim.dtype), instance.finite)
        within = examiner.domain.allows_size(instance.n, instance.f, instance.d)
        within &= max(instance.magnitude, 1 / (instance.sigma or 1)) <= (claim.max_magnitude or np.inf)
        if not representable or (claim.sigma is Sigma.ONE and instance.sigma != 1) or (claim_changes and not within):
            raise InvalidData(f"the case is outside {claim}")
        if claim.kappa is not None and case.claim.kappa is None:
            instance = examiner.domain.instance(instance.X, instance.is_bad, None, instance.f, instance.layout)
        for earlier in case.earlier:
            examiner.caller.ask(earlier.instance, earlier.seed)
        for offset in range(_SEEDS if case.randomised else 1):
            trial = examiner.examine(instance, (case.seed + offset) % 2**31)
            if trial.verdicts.violations:
                break
    return trial
