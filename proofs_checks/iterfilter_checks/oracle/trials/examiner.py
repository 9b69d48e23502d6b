"""Put one instance to a candidate, and judge what comes back."""

import dataclasses
import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from gmpy2 import mpq

from iterfilter_checks.adversaries import variants
from iterfilter_checks.adversaries.domain import InputDomain
from iterfilter_checks.checking.comparison import Outcome
from iterfilter_checks.checking.judging import judge
from iterfilter_checks.checking.run import Run
from iterfilter_checks.checking.verdict import Verdict, Verdicts
from iterfilter_checks.model.claim import Claim, Kind, Sigma
from iterfilter_checks.model.instance import Instance
from iterfilter_checks.numerics.interval import float_above
from iterfilter_checks.oracle.candidates.call import Call, CandidateError, Reply
from iterfilter_checks.oracle.candidates.candidate import Candidate, Command, Target
from iterfilter_checks.oracle.candidates.command import CommandCandidate
from iterfilter_checks.oracle.candidates.function import PythonCandidate
from iterfilter_checks.oracle.trials import catalogue
from iterfilter_checks.oracle.trials.time_limits import RETRY_FACTOR, TimeLimits

CLEAR_EXCESS = 1.15  # a counterexample that barely fails convinces nobody
_NEVER_TOO_LARGE = 2_000  # n · d
_MARGIN = 3  # on the time that one more doubling of n and d is expected to take


@dataclass(frozen=True)
class Trial:
    """`regime` is the id that answers for this instance's failures, if it is not an ordinary instance."""

    instance: Instance
    seed: int
    reply: Reply
    verdicts: Verdicts
    regime: str | None

    def charged_to(self, verdict: Verdict) -> str:
        return verdict.id if verdict.id == "time-limit" else self.regime or verdict.id

    def violation(self, id: str) -> Verdict | None:
        return next((verdict for verdict in self.verdicts.violations if verdict.id == id), None)

    def excess(self, id: str) -> float:
        """How many times over its bound this check is; infinite where there is no such number."""
        verdict = self.violation(id)
        return verdict.ratio if verdict and verdict.ratio and id in ("theorem", "stopping-rule") else math.inf


class Examiner:
    def __init__(self, candidate: Candidate, claim: Claim, seconds: float, most_calls: float = math.inf) -> None:
        self.candidate, self.declared = candidate, claim
        self.claim = dataclasses.replace(claim, sigma=claim.sigma or _sigma_implied(candidate, claim))
        self.domain = InputDomain(self.claim)
        self.time_limits = TimeLimits(seconds)
        self.calls, self.most_calls = 0, most_calls
        self.on_time_out: Callable[[], object] = lambda: None

    def arguments(self, instance: Instance, seed: int) -> dict[str, Any]:
        """What the candidate is given besides X."""
        known = self.claim.sigma is not Sigma.UNKNOWN
        values = {
            "eta": instance.eta,
            "sigma": instance.sigma if known else None,
            "variance": float_above(instance.variance) if known else None,
            "f": instance.f,
            "threshold": float_above(self.claim.threshold_at(mpq(instance.f, instance.n))) if known else None,
            "seed": seed,
        }
        return {name: values[name] for name in self.candidate.parameters.passed}

    def examine(self, instance: Instance, seed: int, seconds: float | None = None) -> Trial:
        """A time-out is a violation if it outlasts a retry, or the `seconds` given. Otherwise it is undecided."""
        certain = seconds is not None
        seconds = seconds or self.time_limits.limit(instance)
        reply = self._call(instance, seed, seconds)
        if reply.failed == "time-limit" and not certain and not self.time_limits.hang_confirmed:
            self.on_time_out()
            self.candidate.stop()  # the interruption may have left it in any state
            if self._is_merely_slow(instance, seed, seconds):
                self.time_limits.too_large.append(instance.X.shape)
            elif self.calls < self.most_calls:
                seconds *= RETRY_FACTOR
                reply = self._call(instance, seed, seconds)
                certain = self.time_limits.hang_confirmed = reply.failed == "time-limit"

        regime = self.regime(instance)
        if reply.failed == "time-limit":
            outcome = Outcome.VIOLATED if certain else Outcome.UNDECIDED
            verdicts = Verdicts([Verdict("time-limit", outcome, note=f"no answer within {seconds:.3g} s")])
            return Trial(instance, seed, reply, verdicts, regime)
        verdicts = self._judge(instance, reply)
        if regime == "eta-rounding" and verdicts.violations and self.calls < self.most_calls:
            # The rounding is to blame only if the next float above η cures the failure.
            nudged = self._call(instance, seed, seconds, eta=math.nextafter(instance.eta, 1))
            if nudged.failed != "time-limit" and self._judge(instance, nudged).violations:
                regime = None
        return Trial(instance, seed, reply, verdicts, regime)

    def _judge(self, instance: Instance, reply: Reply) -> Verdicts:
        verdicts = self._behaviour(reply)
        if reply.output is not None:
            promised = Kind(self.claim.kind or Kind.ESTIMATOR).owes
            if not reply.failed and not reply.output.depth.includes(promised):  # even on the cases it gets wrong
                note = f"no {promised} came back, which a claim of kind {self.claim.kind} needs on every case"
                verdicts.append(Verdict("shape", Outcome.VIOLATED, note=note))
            lemmas = catalogue.lemmas_for(self.claim, reply.output.depth)
            verdicts += judge(Run(instance, reply.output, self.claim), lemmas)
        return Verdicts(verdicts)

    def _is_merely_slow(self, instance: Instance, seed: int, seconds: float) -> bool:
        """Whether the time on parts of a large instance grows smoothly toward the limit. A hang is a cliff."""
        before = took = math.inf
        for share in (1 / 16, 1 / 8, 1 / 4, 1 / 2) if instance.X.size > _NEVER_TOO_LARGE else ():
            part = variants.variant(instance, variants.thinned(instance, share), self.domain)
            if part and self.calls < self.most_calls:
                self.candidate.start()
                started = time.monotonic()
                if self._call(part, seed, seconds).failed == "time-limit":
                    self.candidate.stop()
                    break
                before, took = took, time.monotonic() - started
        return took < math.inf and _MARGIN * took * max(took / before, 1) > seconds

    def regime(self, instance: Instance) -> str | None:
        regime = self.domain.regime(instance)
        return None if regime == "eta-rounding" and "eta" not in self.candidate.parameters.passed else regime

    def _call(self, instance: Instance, seed: int, seconds: float, **changes: float) -> Reply:
        X = instance.X.astype(self.claim.dtype, copy=False)
        self.calls += 1
        started = time.monotonic()
        restarted = not self.candidate.running
        reply = self.candidate.call(Call(X, instance.layout, self.arguments(instance, seed) | changes, seed, seconds))
        elapsed = time.monotonic() - started
        if reply.failed != "time-limit" and not restarted:
            self.time_limits.note_finished(instance, elapsed)
        elif reply.failed != "time-limit" or self.time_limits.hang_confirmed:
            self.time_limits.lost += elapsed
        if reply.output is not None and reply.output.mean is None:
            return Reply(failed="shape", message="weights or steps came back, but no mean")
        return reply

    def _behaviour(self, reply: Reply) -> list[Verdict]:
        verdicts = [Verdict("time-limit", Outcome.HOLDS)]
        for id in ("returns", "shape", "finite"):
            if reply.failed == id:
                return [*verdicts, Verdict(id, Outcome.VIOLATED, note=reply.message)]
            verdicts.append(Verdict(id, Outcome.HOLDS))
        if reply.changed_input:
            verdicts.append(Verdict("input-unchanged", Outcome.VIOLATED, note="X was modified in place"))
        elif not isinstance(self.candidate.target, Command):
            verdicts.append(Verdict("input-unchanged", Outcome.HOLDS))
        return verdicts


def candidate_for(target: Target) -> Candidate:
    if isinstance(target, Command):
        return CommandCandidate(target)
    if not (isinstance(target, str) or callable(target)):
        raise CandidateError(f"a candidate is a function, 'FILE.py:NAME' or a Command, not {target!r:.60}")
    return PythonCandidate(target)


def _sigma_implied(candidate: Candidate, claim: Claim) -> str:
    names = {*candidate.parameters.passed, *candidate.parameters.defaulted}
    if names & {"sigma", "variance"}:
        return "known"
    # A threshold without σ means something only where σ = 1.
    return "one" if "threshold" in names or (claim.threshold, claim.threshold_factor) != (None, None) else "unknown"
