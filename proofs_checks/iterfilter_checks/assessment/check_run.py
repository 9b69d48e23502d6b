"""Judge one recorded run."""

import dataclasses
import difflib
from collections.abc import Collection, Iterator
from fractions import Fraction
from typing import Any

from gmpy2 import mpq

from iterfilter import validation
from iterfilter.errors import InvalidParameter
from iterfilter_checks.assessment.recorded import recorded_filter
from iterfilter_checks.checking.comparison import Outcome
from iterfilter_checks.checking.lemma import Lemma
from iterfilter_checks.checking.quantities import Quantities
from iterfilter_checks.checking.run import Run
from iterfilter_checks.checking.verdict import Verdict, Verdicts
from iterfilter_checks.lemmas import LEMMAS
from iterfilter_checks.model.claim import Claim, Kind, Sigma
from iterfilter_checks.model.instance import Instance
from iterfilter_checks.model.output import Depth, Malformed, Output
from iterfilter_checks.numerics.interval import lower

PREMISES = {premise.id: premise for lemma in LEMMAS.values() for premise in lemma.premises if premise.optional}


def check_run(
    instance: Instance,
    output: Any = ...,
    claim: Claim | None = None,
    *,
    digits: int | None = None,
    only: Collection[str] | None = None,
    ignoring: Collection[str] = (),
) -> Verdicts:
    """Check every claim that `output` allows, at every step. With no output, run the reference and check that.

    `digits` measures in rationals and mpmath from the start. `only` selects checks by id. `ignoring` names premises
    to take for granted, to see what breaks without them.
    """
    if not isinstance(instance, Instance):
        raise InvalidParameter("check_run needs to know which rows are bad: pass Instance(X, bad=[...])")
    claim = claim or Claim()
    if digits is not None:
        validation.digits(digits, instance.X.shape)
    require_known("check", only or (), LEMMAS)
    require_known("premise", ignoring, PREMISES)
    if output is ...:
        claim = dataclasses.replace(claim, kind=claim.kind or Kind.LITERAL)
        output = _reference_run(instance, claim, digits)
    try:
        output = Output.read(output, instance.n, instance.d, keep_digits=True)
    except Malformed as fault:
        return Verdicts([Verdict(fault.check, Outcome.VIOLATED, note=str(fault))])

    kind = kind_of(claim, output.depth)
    lemmas = [
        lemma
        for lemma in LEMMAS.values()
        if (only is None or lemma.id in only) and supplies(output.depth, lemma) and (lemma.pure or demands(kind, lemma))
    ]
    return Verdicts(judge(Run(instance, output, claim, digits), lemmas, ignoring))


def _reference_run(instance: Instance, claim: Claim, digits: int | None) -> dict[str, Any]:
    eta = Fraction(instance.f, instance.n)
    if claim.sigma is Sigma.UNKNOWN:
        return recorded_filter(instance.X, eta, digits=digits)
    threshold = float(claim.threshold_at(mpq(eta))) if claim.has_threshold else None
    return recorded_filter(instance.X, eta, instance.sigma, threshold, digits)


def kind_of(claim: Claim, depth: Depth) -> Kind:
    return Kind(claim.kind or (Kind.FILTER if depth is Depth.STEPS else Kind.ESTIMATOR))


def demands(kind: Kind, lemma: Lemma) -> bool:
    return kind.includes(lemma.kind)


def supplies(depth: Depth, lemma: Lemma) -> bool:
    return depth.includes(lemma.needs)


def require_known(what: str, names: Collection[str], known: Collection[str]) -> None:
    if isinstance(names, str):
        raise InvalidParameter(f"give a list of {what} ids, such as [{names!r}]")
    for name in names:
        if name not in known:
            close = difflib.get_close_matches(name, known, n=1)
            advice = f"did you mean {close[0]!r}?" if close else f"choose from {', '.join(known)}"
            raise InvalidParameter(f"there is no {what} called {name!r}; {advice}")


def judge(run: Run, lemmas: Collection[Lemma], ignoring: Collection[str] = ()) -> Iterator[Verdict]:
    """Walk through the run. Each step is judged from the run's own previous weights."""
    of_iterate, of_result, of_step = (
        [lemma for lemma in lemmas if lemma.scope == scope] for scope in ("iterate", "result", "step")
    )
    sigma_unknown = run.claim.sigma is Sigma.UNKNOWN
    inv_throughout = within_theorem = True
    underflowed = False
    for state in run.states():
        if state.step is not None:
            state.underflowed = underflowed = underflowed or state.least_weight < 2 * mpq(run.precision.least_normal)
        state.inv_throughout = inv_throughout
        state.within_theorem = within_theorem and not (sigma_unknown and state.index is None)
        quantities = Quantities(state, run.first_tier)
        for lemma in of_iterate + (of_result if state.final else []) + (of_step if state.step else []):
            yield lemma.judge(quantities, ignoring)
        if state.step is not None:
            inv_throughout = inv_throughout and state.in_box and state.c <= state.b
            if sigma_unknown and within_theorem:
                within_theorem = state.in_box and state.W > 0 and lower(quantities.lam) > run.C_star
