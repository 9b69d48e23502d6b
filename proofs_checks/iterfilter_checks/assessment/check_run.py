"""Judge one recorded run."""

import dataclasses
import difflib
from collections.abc import Collection
from fractions import Fraction
from typing import Any

from gmpy2 import mpq

from iterfilter import validation
from iterfilter.errors import InvalidParameter
from iterfilter_checks.assessment.recorded import recorded_filter
from iterfilter_checks.checking.comparison import Outcome
from iterfilter_checks.checking.judging import demands, judge, kind_of, supplies
from iterfilter_checks.checking.run import Run
from iterfilter_checks.checking.verdict import Verdict, Verdicts
from iterfilter_checks.lemmas import LEMMAS
from iterfilter_checks.model.claim import Claim, Kind, Sigma
from iterfilter_checks.model.instance import Instance
from iterfilter_checks.model.output import Depth, Malformed, Output
from iterfilter_checks.numerics.settings import default_arithmetic

PREMISES = {premise.id: premise for lemma in LEMMAS.values() for premise in lemma.premises if premise.optional}


@default_arithmetic()
def check_run(
    instance: Instance,
    output: Any = ...,
    claim: Claim | None = None,
    *,
    digits: int | None = None,
    only: Collection[str] | None = None,
    ignoring: Collection[str] = (),
) -> Verdicts:
    """Check every lemma that `output` allows, at every step. With no output, run the reference and check that.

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
    depth = Depth.MEAN if instance.non_finite else output.depth  # the lemmas on weights speak of real points
    lemmas = [
        lemma
        for lemma in LEMMAS.values()
        if (only is None or lemma.id in only) and supplies(depth, lemma) and (lemma.pure or demands(kind, lemma))
    ]
    return Verdicts(judge(Run(instance, output, claim, digits), lemmas, ignoring))


def _reference_run(instance: Instance, claim: Claim, digits: int | None) -> dict[str, Any]:
    eta = Fraction(instance.f, instance.n)
    if claim.sigma is Sigma.UNKNOWN:
        return recorded_filter(instance.X, eta, digits=digits, non_finite=instance.non_finite)
    threshold = float(claim.threshold_at(mpq(eta))) if claim.has_threshold else None
    return recorded_filter(instance.X, eta, instance.sigma, threshold, digits, instance.non_finite)


def require_known(what: str, names: Collection[str], known: Collection[str]) -> None:
    if isinstance(names, str):
        raise InvalidParameter(f"give a list of {what} ids, such as [{names!r}]")
    for name in names:
        if name not in known:
            close = difflib.get_close_matches(name, known, n=1)
            advice = f"did you mean {close[0]!r}?" if close else f"choose from {', '.join(known)}"
            raise InvalidParameter(f"there is no {what} called {name!r}; {advice}")
