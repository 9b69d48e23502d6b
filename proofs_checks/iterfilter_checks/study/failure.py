"""What a candidate did on a saved case, beside the truth and the reference."""

from fractions import Fraction
from functools import cached_property

import iterfilter
from iterfilter.arithmetic import Array
from iterfilter.errors import IterfilterError
from iterfilter_checks.assessment.check_run import check_run
from iterfilter_checks.files.cases import Case
from iterfilter_checks.model.claim import Claim, Kind
from iterfilter_checks.numerics.arrays import dot
from iterfilter_checks.numerics.cloud import Tier
from iterfilter_checks.numerics.interval import sqrt
from iterfilter_checks.study import wording
from iterfilter_checks.text.printable import printable

_LONGEST_TEXT = 600
_OF_ANY_SAFE_STEP = "weight-box", "safety", "progress"  # whatever the candidate knows of σ


class SavedFailure:
    """Without the `reference`'s mean from a run at hand, its fast method gives one, at any size."""

    def __init__(self, case: Case, name: str, reference: Array | None = None) -> None:
        self.case, self.failure, self.instance, self.name = case, case.failure, case.instance, name
        self.answer = self.failure.answer if self.failure else None
        self.reference = self._fast_reference() if reference is None else reference
        self._reference_name = "the reference" + " (fast)" * (reference is None)
        self.truth = "μ_g" if case.claim.kappa is None else "x̄_S"

    def _fast_reference(self) -> Array | None:
        X, eta, sigma = self.instance.X, Fraction(self.instance.f, self.instance.n), self.instance.sigma
        try:
            return iterfilter.robust_mean(X, eta, sigma, method="fast", non_finite=True).mean
        except IterfilterError:  # the case's σ does not fit its points
            return None

    @property
    def headline(self) -> str:
        if self.failure is None:
            return f"A candidate failed the check “{_text(self.case.check)}” on these points."
        return f"{_text(self.failure.candidate)} broke {_text(self.failure.broken)} on these points."

    @property
    def facts(self) -> list[tuple[str, str]]:
        """What was claimed and what came of it, as pairs of a heading and a sentence."""
        if self.failure is None:
            return [("answer", "This case does not hold it. `iterfilter replay` runs a candidate on the case.")]
        facts = [("claimed", _text(self.failure.claimed)), ("got", _text(self.failure.detail))]
        if self.wrong_step is not None:
            facts.append(("first wrong", self.wrong_step[1]))
        if calls := len(self.case.earlier):
            facts.append(("after", f"{calls:,} earlier call{'s' * (calls > 1)}, which the case holds too"))
        return facts + [("hint", _text(hint)) for hint in self.failure.hints]

    @cached_property
    def wrong_step(self) -> tuple[int, str] | None:
        """The first of the candidate's own steps that breaks a check, and how."""
        steps = self.answer.steps if self.answer else None
        if self.failure is None or not steps:
            return None
        verdicts = check_run(
            self.instance, self.answer, Claim(kind=Kind.FILTER, dtype=self.case.claim.dtype), only=_OF_ANY_SAFE_STEP
        )
        wrong = [(verdict.step, verdict.id, verdict.detail) for verdict in verdicts.violations]
        wrong.insert(0, (self.failure.step, _text(self.failure.broken), _text(self.failure.detail)))
        numbered = [(k, id, detail) for k, id, detail in wrong if k and 0 < k <= len(steps)]
        if not numbered:
            return None
        k, id, detail = min(numbered, key=lambda each: each[0])
        return (
            k,
            f"step {k} of {len(steps):,}, along v = {wording.vector(steps[k - 1].direction)}, breaks {id}. {detail}",
        )

    @property
    def means(self) -> dict[str, Array]:
        means = {"its answer": self.answer.mean if self.answer else None, self._reference_name: self.reference}
        return {name: mean for name, mean in means.items() if mean is not None}

    @property
    def table(self) -> list[tuple[str, ...]]:
        instance = self.instance
        originals = instance.originals.at(Tier.FLOAT.next(instance.n, instance.d) or Tier.FLOAT)
        rows = [("", "mean", f"distance from {self.truth}")]
        for name, mean in self.means.items():
            error = originals.mean_minus(mean)
            rows.append((name, wording.vector(mean), wording.figure(sqrt(dot(error, error)))))
        allowed = self.failure and self.failure.allowed
        bound = "" if allowed is None else f"at most {allowed:.4g} was claimed"
        return [*rows, (self.truth, wording.true_mean(instance), bound)]


def _text(stored: str) -> str:
    """A case is anybody's file."""
    return printable(stored if len(stored) <= _LONGEST_TEXT else f"{stored[:_LONGEST_TEXT]}…")
