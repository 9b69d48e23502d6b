"""Run one saved case against a candidate."""

import dataclasses
from typing import Any

import numpy as np

from iterfilter.errors import InvalidData
from iterfilter_checks.files.cases import Case
from iterfilter_checks.model.claim import Sigma
from iterfilter_checks.oracle.campaign import validated_seconds
from iterfilter_checks.oracle.candidates.candidate import Target
from iterfilter_checks.oracle.trials.examiner import Examiner, Trial, candidate_for
from iterfilter_checks.oracle.trials.time_limits import DEFAULT_SECONDS

_SEEDS = 100  # for a case that failed only on some: a candidate's own generator cannot be rewound


def replay(case: Case, candidate: Target, time_limit: float = DEFAULT_SECONDS, **claim_changes: Any) -> Trial:
    """The first trial that fails, or else the last."""
    if not case.instance.meets_assumption_2:
        raise InvalidData(
            f"the case's σ is below its originals' spread, {case.instance.least_sigma}, so nothing is promised"
        )
    with candidate_for(candidate) as running:
        examiner = Examiner(running, dataclasses.replace(case.claim, **claim_changes), validated_seconds(time_limit))
        with np.errstate(over="ignore"):
            representable = np.array_equal(case.instance.X.astype(examiner.claim.dtype), case.instance.X)
        if not representable or (examiner.claim.sigma is Sigma.ONE and case.instance.sigma != 1):
            raise InvalidData(f"the case is outside {examiner.claim}")
        for offset in range(_SEEDS if case.randomised else 1):
            trial = examiner.examine(case.instance, (case.seed + offset) % 2**31)
            if trial.verdicts.violations:
                break
    return trial
