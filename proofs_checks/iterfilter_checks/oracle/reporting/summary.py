"""From the counts of a run to the status of each check, and the notes that qualify them."""

from collections.abc import Collection, Iterator, Mapping

from iterfilter_checks.checking import judging
from iterfilter_checks.checking.comparison import Outcome
from iterfilter_checks.checking.judging import supplies
from iterfilter_checks.model.claim import Sigma
from iterfilter_checks.oracle.candidates.candidate import Command
from iterfilter_checks.oracle.reporting.report import CheckResult, Status
from iterfilter_checks.oracle.trials import catalogue
from iterfilter_checks.oracle.trials.examiner import Examiner
from iterfilter_checks.oracle.trials.tally import Tally


def check_result(
    id: str, examiner: Examiner, tally: Tally, only: Collection[str] | None, known: Mapping[str, str]
) -> CheckResult:
    counts, nearest = tally.counts[id], tally.nearest.get(id)
    if only is not None and id not in only and not (id in catalogue.PREREQUISITES and counts[Outcome.VIOLATED]):
        return CheckResult(id, Status.NOT_RUN, type(counts)(), reason="not selected")
    if counts[Outcome.VIOLATED]:
        return CheckResult(id, Status.KNOWN if id in known else Status.VIOLATED, counts, nearest, known.get(id, ""))
    if id == "theorem" and 2 * counts.total() < tally.ordinary_cases:  # known failures must not hollow out a pass
        return CheckResult(id, Status.UNJUDGED, counts, nearest, "most cases gave no mean to judge")
    if any(outcome.passed for outcome in +counts):
        return CheckResult(id, Status.HOLDS, counts, nearest)

    lemma, excuse = catalogue.LEMMAS.get(id), ""
    if lemma is not None:
        excuse = judging.excuse(lemma, examiner.claim, tally.depth)
    elif id == "input-unchanged" and isinstance(examiner.candidate.target, Command):
        excuse = "a command gets its own copy"
    elif id in catalogue.REGIMES and id not in tally.regimes:
        excuse = "outside the claim, or eta is not a parameter"
    if excuse or id in known:
        return CheckResult(
            id, Status.NOT_RUN if only is None or id in known else Status.UNJUDGED, counts, reason=excuse or known[id]
        )
    shallow = lemma is not None and not supplies(tally.depth, lemma)
    reason = (
        f"the claim needs {lemma.needs}, and none were returned" if lemma and shallow else "no case could be decided"
    )
    return CheckResult(id, Status.UNJUDGED, counts, reason=reason)


def notes_on(
    examiner: Examiner, tally: Tally, results: Mapping[str, CheckResult], known: Collection[str]
) -> Iterator[str]:
    candidate, claim = examiner.candidate, examiner.claim
    if claim.sigma is Sigma.UNKNOWN:
        yield "the candidate is not told σ, so it is held to the wider bound for unknown σ"
    if claim.sigma is Sigma.ONE:
        yield "every instance had σ = 1"
    if examiner.domain.max_eta < claim.max_eta:
        most = examiner.domain.max_eta
        yield f"threshold {claim.threshold:g} is at least C* only for η ≤ {most:.3g}, so no larger η was tried"
    if tally.counts["returns"][Outcome.VIOLATED] and not tally.counts["returns"][Outcome.HOLDS]:
        yield f"no call returned: check the adapter, and that X may be a NumPy array of {claim.dtype} (see dtype)"
    if tally.failures and not {"eta", "f"} & set(candidate.parameters.passed):
        yield "the candidate takes neither eta nor f; if it assumes an η, declare that as min_eta and max_eta"
    if tally.failures and candidate.parameters.defaulted:
        yield f"left at their defaults: {', '.join(candidate.parameters.defaulted)}"
    if examiner.time_limits.too_large:
        shapes = " or ".join(f"{n} × {d}" for n, d in examiner.time_limits.too_large)
        yield f"cases of about {shapes} points were too slow to judge; a higher time limit would include them"
    if examiner.time_limits.hang_confirmed and (skipped := tally.counts["time-limit"][Outcome.UNDECIDED]):
        yield f"after the first hang, {skipped} more cases were given up under a short limit and not judged"
    if candidate.chatter.size:
        last = candidate.chatter.last_lines(1)[-80:]
        yield f"ignored {candidate.chatter.size:,} bytes of chatter, ending in {last!r}"
    if known and (unjudged := tally.ordinary_cases - tally.counts["theorem"].total()):
        yield f"{unjudged} of {tally.ordinary_cases} ordinary cases gave no mean to judge"
    if unseen := [id for id in known if results[id].status is Status.HOLDS]:
        yield f"listed as known failures, but not seen to fail this time: {', '.join(unseen)}"
