"""What stands below the data: notes, and rows that sum up the others."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import takewhile

import numpy as np

from iterfilter_checks.files.cells import is_number
from iterfilter_checks.files.records import Row, is_row
from iterfilter_checks.files.table import Question, Table, quote

_KEEP = {"keep every row": {"skip_footer": 0}}
_names_a_summary = re.compile(
    r"(grand |sub)?total(s|e)?\b.*|(25|50|75)%"
    r"|(sum|mean|average|avg|median|sd|std|stdev|min|max|count|all|summe|gesamt):?",
    re.I,
).fullmatch


def without_footer(lines: Iterator[str], count: int, first: int, notes: list[str]) -> Iterator[str]:
    held, rows = deque[str](), 0
    for line in lines:
        held.append(line)
        rows += is_row(line)
        while rows > count:
            rows, first = rows - is_row(held[0]), first + 1
            yield held.popleft()
    notes.append(f"skipped the footer on lines {first} to {first + len(held) - 1}")


def require_no_footer(tail: Sequence[Row], width: int, used: Sequence[int], non_finite: bool) -> None:
    def is_measured(row: Row) -> bool:
        return row.fits(width) and any(is_number(row.cells[j]) for j in used)

    def is_footer(row: Row) -> bool:
        label = next(filter(None, row.cells), "")
        return not is_measured(row) or bool(_names_a_summary(label) and sum(label in r.cells for r in tail) == 1)

    if 0 < len(footer := [*takewhile(is_footer, reversed(tail))]) < len(tail):
        leave = {f"leave out the rows from line {footer[-1].line} on": {"skip_footer": len(footer)}}
        if not all(row.fits(width) for row in footer):
            raise Question(f"the end, from {footer[-1]} on, does not fit the table. Correct it, or choose:", leave)
        if any(map(is_measured, footer)):
            raise Question(f"{footer[-1]} may sum up the others. Choose:", leave | _KEEP)
        if not non_finite:
            cure = {"count such rows as corrupted": {"non_finite": True}}
            raise Question(f"{footer[-1]} has no measurements. Correct it, or choose:", leave | cure)


@np.errstate(all="ignore")
def require_no_total(table: Table) -> None:
    X = table.values
    if len(X) > 3 and X.size > 4 and X[-1].any() and all(np.isclose(x[:-1].sum(), x[-1], 1e-6, 0) for x in X.T):
        raise Question("the last row is the sum of the others. Choose:", {"leave it out": {"skip_footer": 1}} | _KEEP)
    if totals := {"Total", "TOTAL", "total", "Subtotal", "Grand Total"}.intersection(table.labels or ()):
        raise Question(f"a row labelled {quote(min(totals))} may sum up others. Delete it, or choose:", _KEEP)
