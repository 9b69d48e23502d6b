"""Which lemmas an output is held to, and how each is judged on it."""

from collections.abc import Collection, Iterator
from functools import cache

from iterfilter_checks.checking.comparison import Comparison, Outcome
from iterfilter_checks.checking.lemma import Lemma, Scope
from iterfilter_checks.checking.quantities import Quantities
from iterfilter_checks.checking.run import Run
from iterfilter_checks.checking.verdict import Verdict
from iterfilter_checks.model.claim import Claim, Kind
from iterfilter_checks.model.output import Depth
from iterfilter_checks.numerics.cloud import Tier
from iterfilter_checks.numerics.hull import Unaffordable

_EXACT_IS_CHEAP = 2_000  # n · d; above it, the rigorous bounds have the last word wherever they have one
_CONCERN = {outcome: rank for rank, outcome in enumerate(Outcome)}


def kind_of(claim: Claim, depth: Depth) -> Kind:
    return Kind(claim.kind or (Kind.FILTER if depth is Depth.STEPS else Kind.ESTIMATOR))


@cache
def demands(kind: Kind, lemma: Lemma) -> bool:
    return kind.includes(lemma.kind)


@cache
def supplies(depth: Depth, lemma: Lemma) -> bool:
    return depth.includes(lemma.needs)


def excuse(lemma: Lemma, claim: Claim, depth: Depth) -> str:
    """Why a candidate is not held to this lemma; empty if it is, even if its output is too shallow to tell."""
    kind = kind_of(claim, depth)
    if not supplies(depth, lemma) and not supplies(kind.owes, lemma):
        return f"no {lemma.needs} were returned"
    if not demands(kind, lemma):
        return f"the claim is not of kind {lemma.kind}"
    return next(filter(None, (p.ruled_out(claim, depth) for p in lemma.premises if p.ruled_out)), "")


def judge(run: Run, lemmas: Collection[Lemma], ignoring: Collection[str] = ()) -> Iterator[Verdict]:
    """Walk through the run. Each step is judged from the run's own previous weights."""
    of_step, of_iterate, of_result = ([lemma for lemma in lemmas if lemma.scope is scope] for scope in Scope)
    for state in run.states():
        quantities = Quantities(state, run.first_tier)
        for lemma in of_iterate + (of_result if state.final else []) + (of_step if state.after else []):
            yield verdict_on(lemma, quantities, ignoring)


def verdict_on(lemma: Lemma, s: Quantities, ignoring: Collection[str] = ()) -> Verdict:
    """Measure ever more sharply until the outcome is certain, or no sharper measurement is affordable."""
    index, cheap = s.state.index, s.instance.X.size <= _EXACT_IS_CHEAP
    step = None if index is None or lemma.scope is Scope.RESULT else index + (lemma.scope is Scope.STEP)
    pure = lemma.pure and not ignoring
    while True:
        try:
            verdict = _attempt(lemma, s, ignoring, step, pure, patient=cheap and s.sharper is not None)
        except Unaffordable as reason:
            return Verdict(lemma.id, Outcome.UNDECIDED, step, note=f"too large: {reason}", pure=pure)
        confirm = verdict.outcome is Outcome.VIOLATED and s.tier is Tier.FLOAT and cheap
        if not (confirm or verdict.outcome is Outcome.UNDECIDED) or s.sharper is None:
            return verdict
        s = s.sharper


def _attempt(
    lemma: Lemma, s: Quantities, ignoring: Collection[str], step: int | None, pure: bool, patient: bool
) -> Verdict:
    for premise in lemma.premises:
        truth = (premise.optional and premise.id in ignoring) or premise.holds(s)
        if not truth:
            outcome = Outcome.UNDECIDED if truth is None else Outcome.PREMISE_NOT_MET
            return Verdict(lemma.id, outcome, step, note=f"needs {premise.text}", pure=pure)
    conclusion = lemma.conclusion(s)
    parts = [part.settled(patient) for part in ([conclusion] if isinstance(conclusion, Comparison) else conclusion)]
    parts.sort(key=lambda part: -_CONCERN[part.outcome])
    return Verdict(lemma.id, parts[0].outcome, step, tuple(parts), exact=s.tier > Tier.FLOAT, pure=pure)
