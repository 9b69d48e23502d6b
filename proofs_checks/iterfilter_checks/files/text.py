"""Delimited text as a table. Its first lines settle how it is read, and every later row must fit."""

import math
import re
from array import array
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, compress, cycle, islice
from typing import Any

import numpy as np
import orjson
from fastnumbers import try_array

from iterfilter.errors import InvalidData
from iterfilter_checks.files.cells import decimal_mark, is_missing, is_number, value
from iterfilter_checks.files.columns import Columns
from iterfilter_checks.files.footer import require_no_footer, require_no_total, without_footer
from iterfilter_checks.files.header import Layout
from iterfilter_checks.files.records import Cut, Records, find_cut, is_row
from iterfilter_checks.files.table import MAX_VALUES, UNDIVIDED, Options, Question, Table, quote, require_at_most, some

_HEAD_LINES, _HEAD_CHARACTERS, _TAIL_LINES = 200, 100_000, 12
_BLOCK_CELLS = 8_000  # converted at once; as strings they still fit in the cache
_are_plain_labels = re.compile(r'((\w[\w.:/ -]*|"\w[\w.:/-]*")\n)*').fullmatch


def read_text(lines: Iterator[str], options: Options, on_progress: Callable[[int], object]) -> Table:
    """`on_progress` gets the number of characters in each block."""
    first = 1 + sum(1 for _ in islice(lines, options.skip))
    notes = [f"skipped lines 1 to {first - 1}, as asked"] * (first > 1)
    if options.skip_footer:
        lines = without_footer(lines, options.skip_footer, first, notes)
    head, delimiter = [*_head(lines)], options.delimiter
    if head and (declared := re.fullmatch(r'"?sep=(.)"?\W*', head[0], re.I)):  # Excel's way to name the delimiter
        head, first, delimiter = head[1:], first + 1, delimiter or declared[1]
    cut = Cut(head, first, delimiter) if delimiter else find_cut(head, first, options)
    if not cut.data:
        what = f"no numbers, up to {cut.rows[-1]}. Remove any units, and check --delimiter" if cut.rows else "no data"
        raise cut.fault or InvalidData(f"it has {what}")
    layout, records = Layout(cut, options.header), Records(cut.delimiter, first)
    above = layout.rows[0].line - first
    deque(records.cut(head[:above]), 0)  # to count these lines, and list the blank ones and the comments
    samples = [*zip(*(row.cells for row in layout.rows if row.fits(cut.width)), strict=False)][: cut.width]
    columns = Columns(layout.names, samples or [("0",)] * cut.width, options.columns)
    body = _Body(records, columns, options)

    size, ahead = _BLOCK_CELLS // cut.width + 1, iter(head[above:])
    while len(block := [*islice(chain(ahead, lines), size + _TAIL_LINES)]) == size + _TAIL_LINES:
        ahead = iter([*block[size:], *ahead])  # held back, so that a footer is seen before it is read
        body.add(block[:size], chain(ahead, lines))
        on_progress(sum(map(len, block[:size])))
    if options.skip_footer is None and not (tail := Cut(block, records.line, cut.delimiter)).fault:
        require_no_footer(tail.rows[-_TAIL_LINES:], cut.width, columns.used, options.non_finite)
    ahead = iter(block)
    while block := [*islice(ahead, size)]:
        body.add(block, ahead)

    notes += layout.notes + columns.notes + ["the decimal mark is a comma"] * (body.mark == ",")
    notes += [f"{what} {some(numbers)}" for what, numbers in records.passed.items()]
    long = (cell for j in columns.used for cell in layout.rows[0].cells[j : j + 1] if 15 < len(cell) < 300)
    if rounded := next((cell for cell in long if cell.isdecimal() and int(cell) != float(cell)), None):
        notes.append(f"integers such as {rounded} lose digits in float64; subtract an offset")
    values = np.frombuffer(body.values).reshape(-1, len(columns.used))
    table = Table(values, [columns.names[j] for j in columns.used], body.labels or None, notes)
    if options.skip_footer is None:
        require_no_total(table)
    return table


def _head(lines: Iterator[str]) -> Iterator[str]:
    rows = characters = 0
    for count, line in enumerate(lines):
        yield line
        rows, characters = rows + is_row(line), characters + len(line) * is_row(line)
        if rows >= _HEAD_LINES or count > _HEAD_CHARACTERS or (rows >= 5 and characters > _HEAD_CHARACTERS):
            return


class _Body:
    """The numbers and the labels so far."""

    def __init__(self, records: Records, columns: Columns, options: Options) -> None:
        self.records, self.columns, self.non_finite, self.mark = records, columns, options.non_finite, options.decimal
        self._is_used = np.isin(range(len(columns.names)), columns.used).tolist()
        self._may_be_plain = columns.used == [*range(columns.label == 0, len(columns.names))]
        self.values, self.labels = array("d"), list[str]()  # it grows in place, so the numbers are never held twice

    def add(self, block: list[str], more: Iterable[str]) -> None:
        if not (self._may_be_plain and self._add_plain(block)):
            self._add_cells(block, more)
        require_at_most(len(self.values), MAX_VALUES, "numbers")

    def _add_plain(self, block: list[str]) -> bool:
        """Numbers as programs write them, after at most a simple label, are JSON's numbers, which orjson reads fast."""
        delimiter, d, labels, mark = self.records.delimiter, len(self.columns.used), "", self.mark or "."
        if self.columns.label == 0:
            parts = [line.partition(delimiter) for line in block]
            block, labels = [part[2] for part in parts], "".join([part[0] + "\n" for part in parts])
        text, column = delimiter.join(block), [*map(str.strip, labels.replace('"', "").splitlines())]
        if "u" in text or "l" in text or (self.mark != "." and "." in text) or mark == delimiter:  # true, false
            return False
        if {line.count(delimiter) for line in block} != {d - 1} or not _are_plain_labels(labels):
            return False
        try:
            values = array("d", orjson.loads(f"[{text.replace(mark, '.').replace(delimiter, ',')}]"))
        except (ValueError, TypeError):
            return False
        if len(values) != d * len(block) or (self.columns.watched and any(map(is_number, set(column)))):
            return False
        self.values += values
        self.labels += column
        self.records.line += len(block)
        return True

    def _add_cells(self, block: list[str], more: Iterable[str]) -> None:
        width, used, lines, flat = len(self._is_used), self.columns.used, [], []
        end = self.records.line + len(block)  # unless a quoted cell goes on
        for number, row in self.records.cut(block, more):
            if len(row) < width or (len(row) > width and "".join(row[width:]).strip()):
                fault = f"does not fit: the table has {width} cells a row, and it has {len(row)}"
                raise Question(f"line {number} ({quote(' '.join(row).strip())}) {fault}. Correct it")
            lines.append(number)
            flat += row if len(row) == width else row[:width]
        for j in self.columns.watched:
            if cell := next((cell for cell in dict.fromkeys(flat[j::width]) if is_number(cell.strip())), None):
                fault = f"{quote(cell.strip())} is a number in a column of text or empty cells"
                cure = {"average the column": self.columns.without(adding=[j])}
                raise self._bad_cell(lines[flat[j::width].index(cell)], j, fault, cure)
        if self.columns.label is not None:
            self.labels += map(str.strip, flat[self.columns.label :: width])

        if self.mark is None and re.search("[.,]", "".join(cells := [*compress(flat, cycle(self._is_used))])):
            self.mark = decimal_mark(cells, lines, by_spreadsheet=self.records.delimiter in "\t;" + UNDIVIDED)
        cells = flat
        if (
            not (text := "".join(block if self.records.line == end else flat)).isascii() or "\0" in text
        ):  # fastnumbers would take ½ and ① for numbers
            cells = [cell if cell.isascii() and "\0" not in cell else "" for cell in cells]
        if self.mark == "," and cells:
            cells = "\0".join(cells).replace(".", "?").replace(",", ".").split("\0")
        values = try_array(cells, dtype=np.float64, on_fail=np.nan).reshape(-1, width).take(used, axis=1)
        for i, k in np.argwhere(~np.isfinite(values)).tolist():
            values[i, k] = self._rare_value(flat[i * width + used[k]].strip(), values[i, k], lines[i], used[k])
        self.values.frombytes(values.tobytes())

    def _rare_value(self, cell: str, common: float, line: int, j: int) -> float:
        found = common if is_missing(cell) else value(cell, self.mark or ".")
        if math.isnan(found) and not is_missing(cell):
            under = f" with the decimal mark '{self.mark}'" if is_number(cell) else ""
            raise self._bad_cell(line, j, f"{quote(cell)} is not a number{under}", {})
        if not math.isfinite(found) and not self.non_finite:
            fault = f"{quote(cell)} is not a finite float64" if cell else "the cell is empty"
            raise self._bad_cell(line, j, fault, {"count such rows as corrupted": {"non_finite": True}})
        return found

    def _bad_cell(self, line: int, j: int, fault: str, cures: dict[str, Any]) -> Question:
        cures |= {"leave the column out": self.columns.without(j)} if self.columns.used != [j] else {}
        place = f"line {line}, column {quote(self.columns.names[j])}"
        return Question(f"{place}: {fault}. Correct it{', or choose:' * bool(cures)}", cures)
