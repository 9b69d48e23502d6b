"""`iterfilter estimate`."""

import argparse
import json
import math
import os
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from iterfilter import InvalidParameter, Result, Step, bounds, robust_mean, validation
from iterfilter.arithmetic import Array
from iterfilter.problem import Method
from iterfilter_checks.cli import data
from iterfilter_checks.files import Table
from iterfilter_checks.files.reading import STDIN
from iterfilter_checks.files.table import quote
from iterfilter_checks.files.weights import write_weights
from iterfilter_checks.files.writing import WEIGHTS, require_writable
from iterfilter_checks.model.claim import Claim
from iterfilter_checks.numerics.interval import float_above, rational, sqrt
from iterfilter_checks.text.tables import text_table

_SHOWN_COLUMNS = 200
_SHOWN_ROWS = 15
_FEWEST_ROWS, _SAMPLED_ROWS = 10, 1_000
_UNEQUAL = 20
_MANY_STEPS, _LONG_SECONDS = 10, 2  # a run of a few slow steps would gain nothing from the fast method


def add_arguments(parser: argparse.ArgumentParser) -> None:
    data.add_arguments(parser)
    parser.add_argument("--sigma", type=float, help="a bound on the originals' standard deviation in any direction")
    parser.add_argument(
        "--method",
        choices=[*map(str, Method)],
        default="lecture",
        help="fast takes bigger steps, with the same guarantee",
    )
    parser.add_argument("--threshold", type=float, help="stop at this multiple of σ² (default 2/(1 − 2η))")
    parser.add_argument("--digits", type=int, metavar="N", help="compute with N digits instead of in float64")
    parser.add_argument("--weights", metavar="OUT.csv", help="write every row's weight to this file")
    parser.add_argument("--overwrite", action="store_true", help="let --weights replace a file of another kind")


def run(args: argparse.Namespace) -> int:
    if args.digits is not None:
        validation.digits(args.digits)
    if args.weights is not None:
        _require_safe_output(args.weights, args.file, args.overwrite)
    table = data.read(args)
    table = replace(table, notes=[*table.notes, *_unequal_scales(table)])
    with data.progress("filtering", unit=" steps") as advance:
        result = robust_mean(
            table.values,
            args.eta,
            args.sigma,
            args.threshold,
            method=args.method,
            non_finite=args.non_finite,
            digits=args.digits,
            on_step=_watcher(advance, args.method),
        )
    if args.weights is not None:
        write_weights(args.weights, result.weights.astype(float).tolist(), table.labels, args.overwrite)
    print(
        json.dumps(_json(args, table, result), allow_nan=False) if args.json else "\n".join(_text(args, table, result))
    )
    return 0


def _watcher(advance: Callable[[int], object], method: str) -> Callable[[Step], None]:
    """Shows progress, and says once that the fast method exists when the lecture's turns out to be slow."""
    started, count, told = time.monotonic(), 0, method == Method.FAST

    def on_step(_: Step) -> None:
        nonlocal count, told
        advance(1)
        count += 1
        if not told and count >= _MANY_STEPS and time.monotonic() - started >= _LONG_SECONDS:
            from tqdm import tqdm

            tqdm.write(
                "iterfilter: this is taking many steps. --method fast takes few, with the same guarantee.", sys.stderr
            )
            told = True

    return on_step


@np.errstate(all="ignore")
def _plain_mean(X: Array) -> list[float]:
    """Of the rows that are finite."""
    finite = validation.finite_rows(X)
    rows = X if finite.all() else X[finite]
    mean = rows.mean(axis=0, dtype=float)
    for j in np.flatnonzero(~np.isfinite(mean)):  # the sum overflowed
        mean[j] = np.clip((rows[:, j] / len(rows)).sum(), rows[:, j].min(), rows[:, j].max())
    return [*mean.tolist()]


@np.errstate(all="ignore")
def _unequal_scales(table: Table) -> list[str]:
    """One σ serves all directions, so outliers in a narrow column can hide under the spread of a wide one."""
    sample = table.values[:: len(table.values) // _SAMPLED_ROWS + 1, :_SHOWN_COLUMNS].astype(float)
    sample = sample[validation.finite_rows(sample)]
    if len(sample) < _FEWEST_ROWS:
        return []
    spreads = np.subtract(*np.quantile(sample / 2, [0.75, 0.25], axis=0))
    widest, narrowest = int(spreads.argmax()), int(np.where(spreads > 0, spreads, np.inf).argmin())
    if (ratio := spreads[widest] / spreads[narrowest]) > _UNEQUAL:
        return [
            f"column {quote(table.columns[widest])} spreads {ratio:.3g} times as widely as "
            f"{quote(table.columns[narrowest])}, whose outliers may therefore go unnoticed; bring the columns to "
            "like scales, or estimate them apart with --columns"
        ]
    return []


def _require_safe_output(output: str, source: str, overwrite: bool) -> None:
    if output == STDIN:
        raise InvalidParameter("--weights needs a file name; --json prints the weights")
    if os.path.isfile(output) and os.path.samestat(
        os.stat(output), os.stat(sys.stdin.fileno() if source == STDIN else source)
    ):
        raise InvalidParameter(f"--weights {output} would overwrite the input; name another file")
    require_writable(output, WEIGHTS, overwrite)


def _json(args: argparse.Namespace, table: Table, result: Result) -> dict[str, object]:
    return {
        "format": "iterfilter-estimate",
        "version": 1,
        **{name: getattr(args, name) for name in ("eta", "sigma", "threshold", "method", "digits")},
        **data.table_json(table, args.non_finite),
        "mean": result.mean.astype(float).tolist(),
        "mean_digits": None if args.digits is None else _decimals(result.mean, args.digits),
        "plain_mean": _plain_mean(table.values),
        "radius": None if result.radius == math.inf else result.radius,
        "guarantee": _guarantee(args, result),
        "iterations": result.iterations,
        "labels": table.labels,
        "weights": result.weights.astype(float).tolist(),
        "weights_digits": None if args.digits is None else _decimals(result.weights, args.digits),
    }


def _decimals(values: Array, digits: int | None) -> list[str]:
    """Enough digits to tell each number from its neighbours, so that the radius holds for what is printed."""
    if digits is None:
        return [*map(repr, values.tolist())]
    import mpmath  # slow to import

    return [mpmath.nstr(x, digits + 3) for x in values]


def _text(args: argparse.Namespace, table: Table, result: Result) -> Iterator[str]:
    yield from data.describe(table, args.non_finite)
    robust = _decimals(result.mean[:_SHOWN_COLUMNS], args.digits)
    means = zip(map(_shown, table.columns), robust, map(repr, _plain_mean(table.values)), strict=False)
    yield "\n" + text_table([("column", "robust mean", "plain mean"), *means])
    if len(table.columns) > _SHOWN_COLUMNS:
        yield f"and {len(table.columns) - _SHOWN_COLUMNS:,} more, which --json gives"
    yield "\n" + _guarantee(args, result)

    w = result.weights.astype(float)
    if not result.iterations:
        yield "\nNo step was taken, so the two means are the same."
        return
    yield f"\nSteps: {result.iterations}. Weight removed: {1 - w.sum():.2%}. The rows most down-weighted:"
    rows = [("row", "label" if table.labels else "", "weight kept")]
    for i in np.argsort(w, kind="stable")[:_SHOWN_ROWS]:
        rows.append((str(i + 1), _shown(table.labels[i]) if table.labels else "", f"{100 * len(w) * w[i]:.3g}%"))
    yield text_table(rows)
    yield "Clean rows lose weight too, so a low weight does not prove that a row is corrupt."


def _guarantee(args: argparse.Namespace, result: Result) -> str:
    share = f"If at most {100 * args.eta:g}% of the rows were replaced"
    if args.sigma is None:
        factor = float_above(sqrt(Claim(sigma="unknown").bound_squared(rational(args.eta))))
        return (
            f"{share}, the robust mean is within {data.bound(factor)}·σ of the originals' mean,\n"
            "apart from rounding. "
            "σ is their largest standard deviation in any direction; pass --sigma to get a radius."
        )
    if result.radius is None:
        critical = data.bound(bounds.critical_threshold(args.eta))
        return f"Nothing is guaranteed: the threshold {args.threshold:g} is below 2/(1 − 2η) = {critical}."
    return (
        f"{share}, and the originals' standard deviation is at most {args.sigma:g} in every direction,\n"
        f"the robust mean is within {data.bound(result.radius)} of their mean. The run confirms neither assumption."
    )


def _shown(name: str) -> str:
    """A file's text must not drive the terminal."""
    return name if name.isprintable() and len(name) <= 60 else quote(name)
