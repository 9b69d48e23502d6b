"""`iterfilter audit`."""

import argparse
import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from decimal import ROUND_FLOOR

from iterfilter import InvalidParameter
from iterfilter_checks.assessment.audit import Audit, Conclusion, audit_mean, positions_by_name
from iterfilter_checks.cli import data
from iterfilter_checks.files import Table
from iterfilter_checks.files.answers import read_vector
from iterfilter_checks.files.reading import STDIN

_ENDINGS = {
    Conclusion.CERTIFIED: (0, "CERTIFIED: the answer is within E."),
    Conclusion.WITHIN_ROUNDING: (0, "CERTIFIED WITHIN ROUNDING: the answer is within E and what float64 may add."),
    Conclusion.REFUTED: (1, "REFUTED: the answer is farther than the theorem allows, or else η or σ is wrong."),
    Conclusion.UNDECIDED: (2, "UNDECIDED: these bounds neither put the answer within E nor rule that out."),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    data.add_arguments(parser)
    parser.add_argument("--sigma", type=float, required=True, help="a bound on the originals' standard deviation")
    parser.add_argument(
        "--mean", required=True, help="the answer: a file, the output of estimate --json, or numbers: --mean=-1.5,2"
    )
    parser.add_argument(
        "--weights", metavar="FILE", help="the answer's weights on any scale, or True and False, one for each row"
    )


def run(args: argparse.Namespace) -> int:
    if [args.file, args.mean, args.weights].count(STDIN) > 1:
        raise InvalidParameter("only one of FILE, --mean and --weights can be standard input")
    table = data.read(args)
    n, d = table.values.shape
    given = {"mean": _by_name(read_vector(args.mean, d, "mean"), table.columns)}
    if args.weights is not None:
        given["weights"] = read_vector(args.weights, n, "weights")
    with data.progress("filtering", unit=" steps") as advance:
        vectors = {name: vector.values for name, vector in given.items()}
        audit = audit_mean(
            table.values, args.eta, args.sigma, **vectors, non_finite=args.non_finite, on_step=lambda _: advance(1)
        )

    notes = [f"--{name}: {note}" for name, vector in given.items() for note in vector.notes]
    table = replace(table, notes=[*table.notes, *notes, *audit.notes])
    if args.json:
        found = {name: None if value == math.inf else value for name, value in asdict(audit).items()}
        top = {"format": "iterfilter-audit", "version": 1, "eta": args.eta, "sigma": args.sigma, "ok": audit.ok}
        print(json.dumps(top | found | data.table_json(table, args.non_finite), allow_nan=False))
    else:
        print("\n".join([*data.describe(table, args.non_finite), *_text(args, audit)]))
    return _ENDINGS[audit.conclusion][0]


def _by_name(mean: Table, columns: Sequence[str]) -> Table:
    order = positions_by_name(mean.labels or (), columns)
    if order is None or order == sorted(order):
        return mean
    return replace(mean, values=mean.values[order], notes=[*mean.notes, "its entries were matched by name"])


def _text(args: argparse.Namespace, audit: Audit) -> Iterator[str]:
    yield f"\nIf η = {args.eta:g} and σ = {args.sigma:g} are right, the answer's distance from the originals' mean is"
    yield f"  at least {data.bound(audit.lower, ROUND_FLOOR)}"
    yield f"  at most  {data.bound(audit.upper)}, by way of the {audit.upper_from}"
    yield f"The theorem allows E = {audit.allowed:.6g}, and rounding may add {audit.rounding:.2g}."
    yield f"\n{_ENDINGS[audit.conclusion][1]}"
    if audit.conclusion is Conclusion.UNDECIDED:
        yield "A correct answer can end here." + (" Its --weights may settle it." if args.weights is None else "")
