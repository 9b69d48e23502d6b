"""What `estimate` and `audit` share: the data file's options, progress, and how the file and bounds are reported."""

import argparse
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from decimal import ROUND_CEILING, Context, Decimal
from typing import Any

from iterfilter import validation
from iterfilter_checks.cli.numbers import fraction
from iterfilter_checks.files import Options, Table, read_table
from iterfilter_checks.files.table import DELIMITERS, some

_SHOWN_ROWS = 50


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE", help="one point a row: text, .xlsx, .npy, .npz, .mat or Parquet; - for stdin"
    )
    parser.add_argument("--eta", type=fraction, required=True, help="the largest fraction of corrupted rows, below 0.5")
    parser.add_argument("--json", action="store_true", help="print everything as one JSON document")
    parser.add_argument(
        "--non-finite", action="store_true", help="count rows with a missing, NaN or infinite cell as corrupted"
    )
    group = parser.add_argument_group("reading FILE (needed only where a message asks)")
    group.add_argument("--columns", metavar="LIST", help="those to average, by name or position from 1: x,y or 2-5")
    group.add_argument("--header", action=argparse.BooleanOptionalAction, help="whether the first row names them")
    group.add_argument("--header-rows", dest="header", type=_count, metavar="N", help="the first N rows name them")
    group.add_argument("--delimiter", type=_delimiter, metavar="CHAR", help="one character, tab, space or none")
    group.add_argument("--decimal", choices=".,", metavar="MARK", help=". or , (the other may then group thousands)")
    group.add_argument("--skip", type=_count, default=0, metavar="N", help="pass over the first N lines")
    group.add_argument("--skip-footer", type=_count, metavar="N", help="pass over the last N rows")
    group.add_argument("--encoding", metavar="NAME", help="if not UTF-8, UTF-16 or Windows-1252")
    group.add_argument("--table", metavar="NAME", help="which sheet, array or packed file, if there are several")


def _delimiter(text: str) -> str:
    delimiter = (DELIMITERS | {"\\t": "\t"}).get(text, text)
    if len(delimiter) != 1 or delimiter in '"\r\n.+-' or delimiter.isalnum():
        raise argparse.ArgumentTypeError(
            "must be tab, space, none, or one character that no number or quotation contains"
        )
    return delimiter


def _count(text: str) -> int:
    if not text.isdecimal() or len(text) > 9:
        raise argparse.ArgumentTypeError("must be a whole number from 0 to 999999999")
    return int(text)


def read(args: argparse.Namespace) -> Table:
    """The data, once the parameters are known to be worth the wait."""
    validation.eta(args.eta)
    if args.sigma is not None:
        validation.non_negative("sigma", args.sigma)
    with progress("reading", unit="B", unit_scale=True) as advance:
        options = Options(**{option.name: getattr(args, option.name) for option in fields(Options)})
        return read_table(args.file, options, advance)


@contextmanager
def progress(what: str, **style: Any) -> Iterator[Callable[[int], object]]:
    """A function to call with each amount done. Only a terminal shows it, and only after half a second."""
    if not sys.stderr.isatty():  # tqdm would show nothing, and is slow to import
        yield lambda _: None
        return
    from tqdm import tqdm

    with tqdm(desc=what, disable=None, delay=0.5, leave=False, **style) as bar:
        yield bar.update


def describe(table: Table, non_finite: bool) -> list[str]:
    n, d = table.values.shape
    lines = [f"Read {n:,} × {d:,} numbers (rows × columns).", *(f"  {note}" for note in table.notes)]
    if void := _non_finite_rows(table, non_finite):
        lines.append(f"Rows counted as corrupted, for a cell that is missing or not finite: {some(void, _SHOWN_ROWS)}.")
    return lines


def table_json(table: Table, non_finite: bool) -> dict[str, object]:
    void = _non_finite_rows(table, non_finite)
    return {"rows": len(table.values), "columns": table.columns, "notes": table.notes, "non_finite_rows": void}


def _non_finite_rows(table: Table, allowed: bool) -> list[int]:
    """Counted from 1."""
    return [*map(int, (~validation.finite_rows(table.values)).nonzero()[0] + 1)] if allowed else []


def bound(x: float, rounding: str = ROUND_CEILING) -> str:
    """Six digits, rounded so that a bound stays one."""
    return f"{Context(prec=6, rounding=rounding).plus(Decimal(x)):g}"
