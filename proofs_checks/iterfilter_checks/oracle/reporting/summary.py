"""From the counts of a run to the status of each check, and the notes that qualify them."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping

from iterfilter_checks.adversaries.domain import Regime
from iterfilter_checks.checking import judging
from iterfilter_checks.checking.comparison import Outcome
from iterfilter_checks.model.claim import Sigma
from iterfilter_checks.oracle.candidates.candidate import Command
from iterfilter_checks.oracle.reporting.results import CheckResult, Status
from iterfilter_checks.oracle.trials import catalogue
from iterfilter_checks.oracle.trials.chance import DOUBT
from iterfilter_checks.oracle.trials.examiner import Examiner
from iterfilter_checks.oracle.trials.tally import Tally

_ABSENT = {
    Regime.OVERFLOW: "outside the claim, or not drawn",
    Regime.ETA_ROUNDING: "eta is not a parameter, or no such case was drawn",
    Regime.NON_FINITE: "NaN and infinity in bad rows were not tried; declare non_finite to try them",
}


def check_result(id: str, examiner: Examiner, tally: Tally, only: Collection[str] | None) -> CheckResult:
    counts, nearest = tally.counts[id], tally.nearest.get(id)
    waivers = [key for key in tally.known if key.partition(":")[0] == id]
    unwaived = counts[Outcome.VIOLATED] > sum(tally.waived[key] for key in waivers) and id not in tally.known
    if only is not None and id not in only and not (id in catalogue.PREREQUISITES and counts[Outcome.VIOLATED]):
        return CheckResult(id, Status.NOT_RUN, Counter(), reason="not selected")
    if unwaived:
        return CheckResult(id, Status.VIOLATED, counts, nearest)
    if counts[Outcome.VIOLATED]:
        return CheckResult(id, Status.KNOWN, counts, nearest, "; ".join(tally.known[key] for key in waivers))
    if any(outcome.passed for outcome in +counts):
        return CheckResult(id, Status.HOLDS, counts, nearest)

    lemma, excuse = catalogue.LEMMAS.get(id), ""
    if lemma is not None:
        excuse = judging.excuse(lemma, examiner.claim, tally.depth)
    elif id == "input-unchanged" and isinstance(examiner.candidate.target, Command):
        excuse = "a command gets its own copy"
    elif (
        id in catalogue.REGIMES
        and id not in tally.regimes
        and not (id == Regime.NON_FINITE and examiner.claim.non_finite)
    ):
        excuse = _ABSENT[Regime(id)]
    if excuse or waivers:
        status = Status.NOT_RUN if only is None or waivers else Status.UNJUDGED
        return CheckResult(id, status, counts, reason=excuse or tally.known[waivers[0]])
    if lemma is not None and not judging.supplies(tally.depth, lemma):
        return CheckResult(id, Status.UNJUDGED, counts, reason=f"the claim needs {lemma.needs}, and none were returned")
    return CheckResult(id, Status.UNJUDGED, counts, reason="no case could be decided")


def why_empty(examiner: Examiner, tally: Tally, results: Mapping[str, CheckResult]) -> str:
    """Why a run with no violation shows nothing, and what to widen; empty if it shows something.

    The rule: the cases that the candidate answered must be ones that convict a control, the plain mean.
    """
    claim, domain, answered = examiner.claim, examiner.domain, tally.counts["theorem"].total()
    if not any(result.status is Status.HOLDS for result in results.values()):
        return "no check that was selected could hold; select more, or waive fewer"
    if 2 * answered < tally.ordinary_cases:
        return "most cases gave no mean to judge; mend the known failures, or narrow the claim to what is answered"
    if tally.unsettled:
        return "the calls ran out while a case seemed to fail too often; raise calls"
    if claim.max_eta == 0 or tally.is_telling:
        return ""
    if not any(traits.eta for traits in tally.passed) and answered == tally.ordinary_cases:
        narrow = "threshold" if domain.max_eta < claim.max_eta else "max_eta or max_n" if tally.cases > 9 else "calls"
        advice = f"no case could hold a bad row, so raise {narrow}"
    elif answered < tally.ordinary_cases:
        advice = "those that would were not answered, so mend the known failures"
    else:
        advice = "the claimed bound is too loose for the magnitudes allowed, or there were too few calls"
    telling = f"{tally.controls_convicted} of the {answered} answered cases convict it"
    return f"the plain mean could pass too, as {telling}: {advice}"


def notes_on(examiner: Examiner, tally: Tally, results: Mapping[str, CheckResult]) -> Iterator[str]:
    candidate, claim = examiner.candidate, examiner.claim
    if not tally.wanted & {"theorem", "breakdown"}:
        yield "theorem and breakdown are waived or not selected, so no error in the mean can fail this run"
    if claim.sigma is Sigma.UNKNOWN and not claim.in_own_terms:
        yield "the candidate is not told σ, so it is held to the wider bound for unknown σ"
    if claim.sigma is Sigma.KNOWN and claim.kappa is not None:
        yield "the candidate is told the σ of one set of n − f rows, so κ was judged on that set alone"
    if claim.sigma is Sigma.ONE:
        yield "every instance had σ = 1"
    if examiner.domain.max_eta < claim.max_eta:
        most = max(examiner.domain.max_eta - 1e-12, 0)
        yield f"threshold {claim.threshold:g} is at least C* only for η ≤ {most:.3g}, so no larger η was tried"
    if claim.failure_probability:
        yield (
            f"{tally.excused} wrong answers were put down to chance, as fresh seeds showed no rate above "
            f"{claim.failure_probability:g}; code that keeps that promise is convicted with probability under {DOUBT:g}"
        )
    if tally.counts["returns"][Outcome.VIOLATED] and not tally.counts["returns"][Outcome.HOLDS]:
        yield f"no call returned: check the adapter, and that X may be a NumPy array of {claim.dtype} (see dtype)"
    if tally.failures and not {"eta", "f"} & set(candidate.parameters.passed):
        yield "the candidate takes neither eta nor f; if it assumes an η, declare that as min_eta and max_eta"
    if tally.failures and candidate.parameters.defaulted:
        yield f"left at their defaults: {', '.join(candidate.parameters.defaulted)}"
    if examiner.caller.hang_confirmed and (skipped := tally.counts["time-limit"][Outcome.UNDECIDED]):
        yield f"after the first hang, {skipped} more cases were given up under a short limit and not judged"
    if candidate.chatter.size:
        last = candidate.chatter.last_lines(1)[-80:]
        yield f"ignored {candidate.chatter.size:,} bytes of chatter, ending in {last!r}"
    if tally.known and (unjudged := tally.ordinary_cases - tally.counts["theorem"].total()):
        yield f"{unjudged} of {tally.ordinary_cases} ordinary cases gave no mean to judge"
    if unseen := [key for key in tally.known if not tally.waived[key] and results[key.partition(":")[0]].decided]:
        yield f"listed as known failures, but not seen to fail this time: {', '.join(unseen)}"
