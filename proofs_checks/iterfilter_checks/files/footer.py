"""What stands below the data: notes, and rows that sum up the others."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import takewhile

import numpy as np

from iterfilter_checks.files.cells import is_number
from iterfilter_checks.files.records import Cut, Row, is_row
from iterfilter_checks.files.table import Question, Table, quote

TAIL_LINES = 12
_TOTALS = {"Total", "TOTAL", "total", "Subtotal", "Grand Total"}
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


def footer_rows(tail: Cut, width: int, used: Sequence[int]) -> list[Row]:
    """Of a file's last rows, those at the very end that are not data; the last comes first."""

    def is_footer(row: Row) -> bool:
        if not row.filled <= width <= len(row.cells) or not any(is_number(row.cells[j]) for j in used):
            return True
        label = next(filter(None, row.cells))
        return bool(_names_a_summary(label)) and sum(label in other.cells for other in tail.rows) == 1

    return [] if tail.fault else [*takewhile(is_footer, reversed(tail.rows))]


@np.errstate(all="ignore")
def require_no_summary(table: Table, footer: Sequence[Row]) -> None:
    X, keep = table.values, {"keep every row": {"skip_footer": 0}}
    if any(row.has_number for row in footer) and len(footer) < len(X):
        leave = {f"leave out the rows from line {footer[-1].line} on": {"skip_footer": len(footer)}}
        raise Question(f"{footer[-1]} may sum up the others. Choose:", leave | keep)
    if len(X) > 3 and X.size > 4 and X[-1].any() and all(np.isclose(x[:-1].sum(), x[-1], 1e-6, 0) for x in X.T):
        raise Question("the last row is the sum of the others. Choose:", {"leave it out": {"skip_footer": 1}} | keep)
    if totals := _TOTALS.intersection(table.labels or ()):
        raise Question(f"a row labelled {quote(min(totals))} may sum up others. Delete it, or choose:", keep)
