"""Delimited text as a table. Its first lines settle how it is read, and every later row must fit."""

import math
import re
from array import array
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, compress, cycle, islice
from typing import Any

import numpy as np

from iterfilter.errors import InvalidData
from iterfilter_checks.files.cells import common_values, decimal_mark, is_missing, is_number, plain_values, value
from iterfilter_checks.files.columns import Columns
from iterfilter_checks.files.footer import TAIL_LINES, footer_rows, require_no_summary, without_footer
from iterfilter_checks.files.header import Layout
from iterfilter_checks.files.records import Cut, Records, Row, find_cut, is_comment, is_row
from iterfilter_checks.files.table import (
    MAX_VALUES,
    UNDIVIDED,
    Options,
    Question,
    Table,
    quote,
    require_at_most,
    some,
)

_HEAD_LINES, _HEAD_CHARACTERS = 200, 100_000
_BLOCK_CELLS = 8_000  # converted at once; as strings they still fit in the cache
_are_plain_labels = re.compile(r'((\w[\w.:/ -]*|"\w[\w.:/-]*")\n)*').fullmatch


def read_text(lines: Iterator[str], options: Options, on_progress: Callable[[int], object]) -> Table:
    """`on_progress` gets the number of characters in each block."""
    first = 1 + sum(1 for _ in islice(lines, options.skip))
    notes = [f"skipped lines 1 to {first - 1}, as asked"] * (first > 1)
    if options.skip_footer:
        lines = without_footer(lines, options.skip_footer, first, notes)
    head, delimiter = _head(lines), options.delimiter
    if head and (declared := re.fullmatch(r'"?sep=(.)"?\W*', head[0], re.I)):  # Excel's way to name the delimiter
        head, first, delimiter = head[1:], first + 1, delimiter or declared[1]
    cut = Cut(head, first, delimiter) if delimiter else find_cut(head, first, options)
    if not cut.data:
        advice = "Remove any units from the cells, and check --delimiter"
        what = f"no numbers, up to {cut.rows[-1]}. {advice}" if cut.rows else "no data"
        raise cut.fault or InvalidData(f"it has {what}")
    layout = Layout(cut, options.header, [""] * first + [line * bool(is_comment(line)) for line in head])
    above = layout.rows[0].line - first
    lines = chain(head[above:], lines)
    body = _Body(layout, Records(cut.delimiter, first), lines, options)
    deque(body.records.cut(head[:above]), 0)  # to count these lines, and list the blank ones and the comments

    while block := list(islice(lines, _BLOCK_CELLS // layout.width + 1)):
        body.add(block)
        require_at_most(len(body.values), MAX_VALUES, "numbers")
        on_progress(sum(map(len, block)))

    used = body.columns.used
    values = np.frombuffer(body.values).reshape(-1, len(used))
    notes += layout.notes + body.columns.notes + ["the decimal mark is a comma"] * (body.mark == ",")
    notes += [f"{what} {some(numbers)}" for what, numbers in body.records.passed.items()]
    long = (cell for j in used for cell in layout.rows[0].cells[j : j + 1] if 15 < len(cell) < 300)
    if rounded := next((cell for cell in long if cell.isdecimal() and int(cell) != float(cell)), None):
        notes.append(f"integers such as {rounded} lose digits in float64; subtract an offset")
    table = Table(values, [body.columns.names[j] for j in used], body.labels or None, notes)
    if options.skip_footer is None:
        require_no_summary(table, body.footer())
    return table


def _head(lines: Iterator[str]) -> list[str]:
    head, count, characters = [], 0, 0
    for line in lines:
        head.append(line)
        if is_row(line):
            count, characters = count + 1, characters + len(line)
        if count >= _HEAD_LINES or len(head) > _HEAD_CHARACTERS or (count >= 5 and characters > _HEAD_CHARACTERS):
            break
    return head


class _Body:
    """The numbers and the labels so far."""

    def __init__(self, layout: Layout, records: Records, lines: Iterator[str], options: Options) -> None:
        self.width, self.records, self._lines, self.options = layout.width, records, lines, options
        self._tail, self._end = deque[str](maxlen=TAIL_LINES), 0  # the last lines seen, and the number of the next
        samples = [*zip(*(row.cells for row in layout.rows if layout.fits(row)), strict=False)][: self.width]
        self.columns = Columns(layout.names, samples or [("0",)] * self.width, options.columns)
        self._used = np.array(self.columns.used)
        self._is_used = np.isin(range(self.width), self._used).tolist()
        self._labelled = self.columns.label == 0
        self._may_be_plain = self.columns.used == [*range(self._labelled, self.width)]
        self.mark = options.decimal
        self.values = array("d")  # grows in place, so the numbers are never held twice
        self.labels: list[str] = []

    def add(self, block: list[str]) -> None:
        self._tail += block[-TAIL_LINES:]
        self._end = self.records.line + len(block)
        if self._may_be_plain and self._add_plain(block):
            self.records.line = self._end
            return
        width, lines, flat = self.width, [], []
        for number, cells in self.records.cut(block, self._lines):
            if len(cells) < width or (len(cells) > width and "".join(cells[width:]).strip()):
                fault = f"the table has {width} cells a row, and it has {len(cells)}"
                raise self._fault(number, f" ({quote(' '.join(cells).strip())}) does not fit: {fault}", {})
            lines.append(number)
            flat += cells if len(cells) == width else cells[:width]
        for j in self.columns.watched:
            self._require_no_number(j, flat[j::width], lines)
        if self.columns.label is not None:
            self.labels += map(str.strip, flat[self.columns.label :: width])

        if self.mark is None and re.search("[.,]", "".join(cells := [*compress(flat, cycle(self._is_used))])):
            self.mark = decimal_mark(cells, lines, by_spreadsheet=self.records.delimiter in "\t;" + UNDIVIDED)
        source = "".join(block if self.records.line == self._end else flat)
        values = common_values(flat, self.mark or ".", source).reshape(-1, width).take(self._used, axis=1)
        for i, k in zip(*divmod(np.flatnonzero(~np.isfinite(values)), len(self._used)), strict=True):
            j = self.columns.used[k]
            values[i, k] = self._rare_value(flat[i * width + j].strip(), values[i, k], lines[i], j)
        self.values.frombytes(values.tobytes())

    def footer(self) -> list[Row]:
        more = [*islice(self._lines, TAIL_LINES)]
        tail = Cut([*self._tail, *more], self._end - len(self._tail), self.records.delimiter)
        return footer_rows(tail, self.width, self.columns.used) if len(more) < TAIL_LINES else []

    def _add_plain(self, block: list[str]) -> bool:
        """Whole lines of plain numbers, after at most a simple label, need not be cut into cells."""
        delimiter, d, labels = self.records.delimiter, len(self._used), ""
        if self._labelled:
            parts = [line.partition(delimiter) for line in block]
            block, labels = [part[2] for part in parts], "".join([part[0] + "\n" for part in parts])
        text = delimiter.join(block)
        if (self.mark is None and "." in text) or {line.count(delimiter) for line in block} != {d - 1}:
            return False
        values = plain_values(text, delimiter, self.mark or ".", d * len(block))
        if values is None or not _are_plain_labels(labels):
            return False
        column = [*map(str.strip, labels.replace('"', "").splitlines())]
        if self.columns.watched:
            self._require_no_number(0, column, range(self.records.line, self._end))
        self.labels += column
        self.values += values
        return True

    def _require_no_number(self, j: int, cells: list[str], lines: Sequence[int]) -> None:
        if numbers := [cell for cell in dict.fromkeys(cells) if is_number(cell.strip())]:
            fault = f"{quote(numbers[0].strip())} is a number in a column of text or empty cells"
            cures = {"average the column": self.columns.without(adding=[j])}
            raise self._bad_cell(lines[cells.index(numbers[0])], j, fault, cures)

    def _rare_value(self, cell: str, common: float, line: int, j: int) -> float:
        found = common if is_missing(cell) else value(cell, self.mark or ".")
        if math.isnan(found) and not is_missing(cell):
            under = f" with the decimal mark '{self.mark}'" if is_number(cell) else ""
            raise self._bad_cell(line, j, f"{quote(cell)} is not a number{under}")
        if not math.isfinite(found) and not self.options.non_finite:
            fault = f"{quote(cell)} is not a finite float64" if cell else "the cell is empty"
            raise self._bad_cell(line, j, fault, {"count such rows as corrupted": {"non_finite": True}})
        return found

    def _bad_cell(self, line: int, j: int, fault: str, cures: dict[str, Any] | None = None) -> Question:
        others = self.columns.without(j)
        cures = (cures or {}) | ({"leave the column out": others} if others["columns"] else {})
        return self._fault(line, f", column {quote(self.columns.names[j])}: {fault}", cures)

    def _fault(self, line: int, fault: str, cures: dict[str, Any]) -> Question:
        if (footer := self.footer()) and footer[-1].line <= line:
            count = len(footer) + (self.options.skip_footer or 0)
            cures = {f"leave out the rows from line {footer[-1].line} on": {"skip_footer": count}} | cures
        return Question(f"line {line}{fault}. Correct it{', or choose:' * bool(cures)}", cures)
