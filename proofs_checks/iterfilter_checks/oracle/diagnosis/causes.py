"""Sort the failures of a run by cause. Symptoms that come together are joined, and experiments tell causes apart."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from random import Random

from iterfilter_checks.adversaries.domain import Regime
from iterfilter_checks.oracle.diagnosis.cures import Cure, cure_of, ordinary, relieves
from iterfilter_checks.oracle.diagnosis.prober import Prober, same_answer
from iterfilter_checks.oracle.trials import catalogue
from iterfilter_checks.oracle.trials.examiner import Examiner, Trial
from iterfilter_checks.oracle.trials.tally import Failures, Symptom, Tally, Traits, obscurity

_CALLS_TO_SORT = 100  # for each symptom
_RERUNS = 8  # that must agree, as causes cannot be told apart where answers vary
_INCURABLE = 8  # examples, after which no more are tried


@dataclass(frozen=True)
class Cause:
    """`examples` come clearest first, and `cure` worked on each. `traits` are those of all cases with the symptom."""

    symptom: Symptom
    examples: list[Trial]
    count: int
    also: set[str]
    traits: list[Traits]
    worst_ratio: float
    cure: Cure | None = None


def causes_of(examiner: Examiner, tally: Tally, rng: Random) -> list[Cause]:
    joined: dict[Symptom, Cause] = {}
    by_priority = sorted(
        tally.failures.items(), key=lambda item: (item[0].charged_to != item[0].id, -len(item[1].traits))
    )
    for symptom, failures in by_priority:
        cause = Cause(
            symptom, failures.examples, len(failures.traits), set(failures.also), failures.traits, failures.worst_ratio
        )
        cause = _in_the_ordinary(examiner, cause, rng) if symptom.charged_to != symptom.id else cause
        host = next((known for known in joined if _follows_from(cause.symptom, failures, known)), None)
        if host is None:
            joined[cause.symptom] = cause
        else:
            joined[host] = replace(
                joined[host], count=joined[host].count + cause.count, also=joined[host].also | cause.also
            )
    return [part for cause in joined.values() for part in _split(examiner, cause, rng)]


def _follows_from(symptom: Symptom, failures: Failures, known: Symptom) -> bool:
    """Whether it is the same symptom, or a lemma that mostly fails together with that one."""
    together = known.id in catalogue.LEMMAS and 2 * failures.also[known.charged_to] > len(failures.traits)
    return symptom == known or (symptom.id in catalogue.LEMMAS and together)


def _in_the_ordinary(examiner: Examiner, cause: Cause, rng: Random) -> Cause:
    """A regime is to blame only for failures that go once the input is ordinary."""
    plain = cause.symptom._replace(charged_to=cause.symptom.id)
    if cause.symptom.charged_to == Regime.ETA_ROUNDING:  # each was tried with the next η already
        return cause
    prober = Prober(examiner, cause.examples[0], cause.symptom.id, 8, rng)
    own, shared = [], []
    for example in cause.examples[: 2 if examiner.claim.failure_probability else 4]:
        instance = prober.variant(ordinary(example.instance), example, tight=True)
        trial = instance and prober.run(instance, example.seed)
        if trial and example.evidence and trial.verdicts.violations:  # one wrong answer may be the claimed chance
            trial = examiner.examine(trial.instance, trial.seed) if examiner.caller.calls_left else None
        if trial and trial.regime is None and trial.verdicts.violations:
            shared.append(trial)
        elif trial:
            own.append(example)
    if len(own) > len(shared) or not shared:
        return replace(cause, examples=own or cause.examples)
    # Ordinary input may show the same fault by another symptom, as an exception for a wrong mean.
    first = shared[0].verdicts.violations[0]
    symptom = (
        plain if prober.fails(shared[0]) else Symptom(first.id, first.id, shared[0].cause * (first.id == "returns"))
    )
    alike = [trial for trial in shared if trial.violation(symptom.id)]
    return replace(cause, symptom=symptom, examples=alike, traits=list(map(Traits.of, (t.instance for t in alike))))


def _split(examiner: Examiner, cause: Cause, rng: Random) -> Iterator[Cause]:
    """Examples that different changes cure have different causes, where two or more agree."""
    first, check = cause.examples[0], cause.symptom.id
    prober = Prober(examiner, first, check, min(_CALLS_TO_SORT, int(examiner.caller.calls_left) // 5), rng)
    sortable = check != "time-limit" and cause.symptom.charged_to == check and len(cause.examples) > 2
    reruns = (prober.run(first.instance, rng.randrange(2**31)) for _ in range(_RERUNS))
    if not (sortable and all(again and same_answer(first, again) for again in reruns)):
        yield cause
        return
    groups: dict[Cure | bool, list[Trial]] = defaultdict(list)
    for example in cause.examples:
        if len(groups.get(False, ())) > _INCURABLE:
            break
        known = (key for key, alike in groups.items() if isinstance(key, Cure) and len(alike) > 1)
        cure = next((key for key in known if relieves(prober, example, key)), None) or cure_of(prober, example)
        if prober.calls > 0 and example.excess(check) > 1.01:
            at_zero = not example.instance.f and check in catalogue.ON_THE_MEAN  # where the bound itself is 0
            groups[cure or at_zero].append(example)
    sizes = Counter({key: len(examples) for key, examples in groups.items() if len(examples) > 1})
    rest = cause.count - sum(sizes.values())
    for rank, (key, size) in enumerate(sizes.most_common()):
        count = size + rest * (rank == 0)  # the cases that were not tried go to the commonest cause
        cure = key if isinstance(key, Cure) else None
        yield replace(cause, examples=sorted(groups[key], key=obscurity), count=count, cure=cure)
    if not sizes:
        yield cause
