"""Put one instance to a candidate, and judge what comes back."""

import copy
import dataclasses
import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import Any

import numpy as np

from iterfilter_checks.adversaries.domain import InputDomain, Regime
from iterfilter_checks.adversaries.truth import Truth, worst_truth
from iterfilter_checks.checking.comparison import Outcome
from iterfilter_checks.checking.judging import judge
from iterfilter_checks.checking.run import Run
from iterfilter_checks.checking.verdict import Verdict, Verdicts
from iterfilter_checks.files.cases import Case
from iterfilter_checks.model.claim import Claim, Kind, Sigma
from iterfilter_checks.model.instance import Instance
from iterfilter_checks.model.output import Output
from iterfilter_checks.oracle.candidates.call import CandidateError, Reply
from iterfilter_checks.oracle.candidates.candidate import Candidate, Command, Target
from iterfilter_checks.oracle.candidates.command import CommandCandidate
from iterfilter_checks.oracle.candidates.function import PythonCandidate
from iterfilter_checks.oracle.trials import catalogue
from iterfilter_checks.oracle.trials.caller import USUAL, Caller, Wait
from iterfilter_checks.oracle.trials.chance import Evidence, weigh

CLEAR_EXCESS = 1.15  # a counterexample that barely fails convinces nobody


@dataclass(frozen=True)
class Trial:
    """`worst` is the ground truth under which the mean comes nearest its bound; on a violation, `instance` has it.

    `earlier` are the calls that came before a violation in the same process, and `evidence` is what fresh seeds
    showed under a claimed failure probability.
    """

    instance: Instance
    seed: int
    reply: Reply
    verdicts: Verdicts
    regime: Regime | None
    worst: Truth | None = None
    earlier: tuple[Case, ...] = ()
    evidence: Evidence | None = None

    @property
    def cause(self) -> str:
        """Tells failures of one check apart: an exception's type, and where it was raised."""
        place = self.reply.place[-1:] if self.reply.failed == "returns" else ()
        return " ".join([self.reply.cause, *map(str, place)])

    @cached_property
    @np.errstate(all="ignore")
    def plain_error(self) -> float:
        """That of the plain mean, which is the control."""
        error = np.full(self.instance.n, 1 / self.instance.n) @ self.instance.X - self.instance.true_mean
        return float(np.sqrt(error @ error))

    def charged_to(self, verdict: Verdict) -> str:
        return verdict.id if verdict.id == "time-limit" else str(self.regime or verdict.id)

    def verdict(self, id: str) -> Verdict | None:
        return next((verdict for verdict in self.verdicts if verdict.id == id), None)

    def violation(self, id: str) -> Verdict | None:
        return next((verdict for verdict in self.verdicts.violations if verdict.id == id), None)

    def excess(self, id: str) -> float:
        """How many times over its bound this check is; infinite where there is no such number."""
        verdict = self.violation(id)
        return verdict.ratio if verdict and verdict.ratio and catalogue.LEMMAS[id].graded else math.inf


class Examiner:
    """`claim` is the `declared` one, with what the candidate's parameters imply about σ."""

    def __init__(self, candidate: Candidate, claim: Claim, time_limit: object, most_calls: float = math.inf) -> None:
        self.candidate, self.declared = candidate, claim
        self.claim = dataclasses.replace(claim, sigma=claim.sigma or _sigma_implied(candidate, claim))
        self.domain = InputDomain(self.claim, passes_eta="eta" in candidate.parameters.passed)
        self.caller = Caller(candidate, self.domain, time_limit, most_calls)
        self._suspects = 0

    def under(self, changes: Mapping[str, Any]) -> "Examiner":
        """For another promise or narrower limits, with what has been learnt of the candidate's speed."""
        other = copy.copy(self)
        other.claim = dataclasses.replace(self.claim, **changes)
        other.domain = dataclasses.replace(self.domain, claim=other.claim)
        return other

    def examine(self, instance: Instance, seed: int, wait: Wait = USUAL) -> Trial:
        """Under a failure probability, a wrong answer stands as a violation only if fresh seeds bear it out."""
        trial = self.examine_once(instance, seed, wait)
        wrong = [verdict for verdict in trial.verdicts.violations if verdict.id not in catalogue.BEHAVIOUR]
        if not (wrong and self.claim.failure_probability):
            return trial
        self._suspects += 1
        seeds = Random(seed)

        def fails_again() -> bool | None:
            reply = self.caller.ask(trial.instance, seeds.randrange(2**31)) if self.caller.calls_left else None
            if reply is None:
                return None
            return any(verdict.id == wrong[0].id for verdict in self._judge(trial.instance, reply).violations)

        evidence = weigh(fails_again, self.claim.failure_probability, self._suspects)
        if not evidence.convicts:
            outcome = Outcome.UNDECIDED if evidence.cut_short else Outcome.PREMISE_NOT_MET
            excused = [Verdict(v.id, outcome, note=str(evidence)) if v in wrong else v for v in trial.verdicts]
            trial = dataclasses.replace(trial, verdicts=Verdicts(excused))
        return dataclasses.replace(trial, evidence=evidence)

    def examine_once(self, instance: Instance, seed: int, wait: Wait = USUAL) -> Trial:
        return self.trial(instance, seed, self.caller.ask(instance, seed, wait))

    def trial(self, instance: Instance, seed: int, reply: Reply | None) -> Trial:
        regime = self.domain.regime(instance)
        if reply is None or reply.failed == "memory":
            given_up = Verdict("time-limit", Outcome.UNDECIDED, note="the call was given up")
            return Trial(instance, seed, Reply(), Verdicts([given_up]), regime)
        verdicts, worst = self._judge(instance, reply), None
        theorem = next((verdict for verdict in verdicts if verdict.id == "theorem"), None)
        if theorem is not None and reply.output is not None and reply.output.mean is not None:
            worst = Truth(theorem.ratio or (math.inf if theorem.outcome is Outcome.VIOLATED else 0), instance)
            worst = worst_truth(worst, reply.output.mean, self.domain)
            if worst.ratio > 1 and theorem.outcome is not Outcome.VIOLATED:
                confirmed = self._judge(worst.instance, reply) if self._admits(worst, regime) else Verdicts()
                if any(verdict.id == "theorem" for verdict in confirmed.violations):
                    instance, verdicts = worst.instance, confirmed
                else:
                    worst = Truth(theorem.ratio or 0, instance)
        earlier = tuple(self.caller.history[:-1]) if verdicts.violations else ()
        answered = reply.failed != "time-limit"
        if regime is Regime.ETA_ROUNDING and verdicts.violations and answered and self.caller.calls_left:
            # The rounding is to blame only if the next float above η cures the failure.
            nudged = self.caller.ask(instance, seed, eta=math.nextafter(instance.eta, 1))
            if nudged and self._judge(instance, nudged).violations:
                regime = None
        return Trial(instance, seed, reply, verdicts, regime, worst, earlier)

    def _admits(self, truth: Truth, regime: Regime | None) -> bool:
        return self.domain.admits(truth.instance) and self.domain.regime(truth.instance) is regime

    def _judge(self, instance: Instance, reply: Reply) -> Verdicts:
        verdicts, output = self._behaviour(reply), reply.output
        if output is not None:
            owed = Kind(self.claim.kind or Kind.ESTIMATOR).owes
            if not reply.failed and not output.depth.includes(owed):  # or it could show its work only when right
                note = f"no {owed} came back, which a claim of kind {self.claim.kind} needs on every case"
                verdicts.append(Verdict("shape", Outcome.VIOLATED, note=note))
            output = Output(output.mean) if instance.non_finite else output
            verdicts += judge(Run(instance, output, self.claim), catalogue.lemmas_for(self.claim, output.depth))
        return Verdicts(verdicts)

    def _behaviour(self, reply: Reply) -> list[Verdict]:
        verdicts: list[Verdict] = []
        for id in ("time-limit", "returns", "shape", "finite"):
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


def _sigma_implied(candidate: Candidate, claim: Claim) -> Sigma:
    parameters = candidate.parameters
    names = set(parameters.required if claim.kappa is not None else parameters.passed + parameters.defaulted)
    if names & {"sigma", "variance"}:
        return Sigma.KNOWN
    # A threshold without σ means something only where σ = 1.
    return Sigma.ONE if claim.kappa is None and ("threshold" in names or claim.has_threshold) else Sigma.UNKNOWN
