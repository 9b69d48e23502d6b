"""Delimited text as a table, read in one pass."""

import re
from array import array
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice

import numpy as np

from iterfilter.errors import InvalidData
from iterfilter_checks.files import cells
from iterfilter_checks.files.cells import Kind, kind
from iterfilter_checks.files.columns import choose, distinct_names, is_label_name
from iterfilter_checks.files.layout import Layout
from iterfilter_checks.files.plain import plain_rows
from iterfilter_checks.files.records import Records, trimmed
from iterfilter_checks.files.table import MAX_TEXT_BYTES, MAX_VALUES, Options, Table, quote, require_at_most, some

_HEAD_LINES = 200
_HEAD_CHARACTERS = 100_000
_BLOCK_CELLS = 8_000  # converted at once; as strings they still fit in the cache
_NOT_A_MEASUREMENT = re.compile(r"date|timestamp|name|label|no\.?|.*[._ ](id|date)|(?-i:.*[a-z](ID|Id))", re.I)
_SUMMARY = re.compile(r"((grand |sub)?totals?|sum|mean|average|all|summe|gesamt):?", re.I)


def read_text(lines: Iterator[str], options: Options, on_progress: Callable[[int], object]) -> Table:
    """`on_progress` gets the number of characters in each block."""
    skipped = sum(1 for _ in islice(lines, options.skip))
    notes = [f"skipped lines 1 to {skipped}, as asked"] if skipped else []
    head = _head(lines)
    layout = Layout(head, options.skip + 1, options)
    line = layout.rows[0].line
    lines = chain(head[line - options.skip - 1 :], lines)
    body, count = _Body(layout, options), _BLOCK_CELLS // layout.width + 1
    characters = 0

    def advance(more: int) -> None:
        nonlocal characters
        characters += more
        require_at_most(characters, MAX_TEXT_BYTES, "bytes of text")
        require_at_most(len(body.values), MAX_VALUES, "numbers")
        on_progress(more)

    while (block := list(islice(lines, count))) and body.add_plain(block, line):
        line += len(block)
        advance(sum(map(len, block)))

    records = Records(chain(block, lines), layout.delimiter, line)
    footer: list[tuple[int, list[str]]] = []
    rows = _all_but_last(options.skip_footer, iter(records), footer) if options.skip_footer else iter(records)
    while body.add(islice(rows, count)):
        advance(records.characters)
        records.characters = 0
    if not body.values:
        raise InvalidData("--skip-footer leaves no rows")

    notes += layout.notes + body.notes
    for what, numbers in {
        "skipped blank lines": layout.blank + records.blank,
        "skipped comments on lines": layout.comments + records.comments,
        "skipped the footer on lines": [line for line, _ in footer],
        "a quoted cell goes on through lines": records.continued,
    }.items():
        if numbers:
            notes.append(f"{what} {some(numbers)}")
    values = np.frombuffer(body.values).reshape(-1, len(body.used))
    table = Table(values, [body.names[j] for j in body.used], body.labels or None, notes)
    if options.skip_footer is None and body.labels and _SUMMARY.fullmatch(body.labels[-1]):
        raise InvalidData(
            f"line {body.last_line} is labelled {quote(body.labels[-1])}, so it may sum up the others. Pass "
            "--skip-footer 1 to leave it out, or --skip-footer 0 to keep it"
        )
    notes += _doubts(table, options)
    return table


def _head(lines: Iterator[str]) -> list[str]:
    """Enough lines to tell the layout. Blank lines and comments do not count."""
    head, count, characters = [], 0, 0
    for line in lines:
        head.append(line)
        if line.strip(" \t\n,;") and not line.startswith("# "):
            count, characters = count + 1, characters + len(line)
        if count >= _HEAD_LINES or len(head) > _HEAD_CHARACTERS or (count >= 5 and characters > _HEAD_CHARACTERS):
            break
    return head


def _all_but_last(
    count: int, rows: Iterator[tuple[int, list[str]]], held: list[tuple[int, list[str]]]
) -> Iterator[tuple[int, list[str]]]:
    for row in rows:
        held.append(row)
        if len(held) > count:
            yield held.pop(0)


def _doubts(table: Table, options: Options) -> Iterator[str]:
    """What was averaged although it may not be data."""
    X = table.values
    for name in filter(_NOT_A_MEASUREMENT.fullmatch, table.columns if options.columns is None else ()):
        yield f"column {quote(name)} may label the rows, yet is averaged; --columns can leave it out"
    if len(X) < 5:
        return
    with np.errstate(all="ignore"):
        if options.columns is None and X.shape[1] > 1 and (np.diff(X[:, 0]) == 1).all():
            yield f"column {quote(table.columns[0])} counts the rows, yet is averaged; --columns can leave it out"
        if X[-1].any() and all(np.isclose(x[:-1].sum(), x[-1], rtol=1e-6, atol=0) for x in X.T):
            yield "the last row is the sum of the others, yet is kept; --skip-footer 1 leaves it out"


class _Body:
    """The numbers and labels so far."""

    def __init__(self, layout: Layout, options: Options) -> None:
        self.width, self.delimiter, self.options = layout.width, layout.delimiter, options
        self.names = distinct_names(layout.names, layout.width)
        self.values = array("d")  # grows in place, so the numbers are never held twice
        self.labels: list[str] = []
        self.notes: list[str] = []
        self.last_line = 0
        self._unnamed_first_line = None if layout.names else layout.rows[0].line

        roles = {j: role for j in range(self.width) if (role := _role(j, layout, options))}
        if options.columns is not None:
            self.used = choose(options.columns, layout.names, self.width)
            others = sorted(set(range(self.width)) - set(self.used))
            roles = {j: roles[j] for j in others if j in roles}
            if others:
                self.notes.append(f"columns not chosen: {some([quote(self.names[j]) for j in others])}")
        else:
            self.used = [j for j in range(self.width) if j not in roles]
            self.notes += [f"column {quote(self.names[j])} is not averaged: {role}" for j, role in roles.items()]
        if not self.used:
            raise InvalidData(f"no column holds numbers ({some(self.notes)}). Check --delimiter, or pass --columns")
        self._used = np.array(self.used)
        self.label = next((j for j, role in roles.items() if role is not _EMPTY), None)
        self._may_be_plain = self.used == list(range(self.label == 0, self.width)) and not options.skip_footer
        self.numberless = [j for j, role in roles.items() if role is not _LABELS and options.columns is None]

        sample = [(row.line, row.cells[j]) for row in layout.rows for j in self.used if j < len(row.cells)]
        self.decimal = options.decimal or cells.decimal_mark(sample, layout.delimiter)
        if self.decimal == ",":
            self.notes.append("the decimal mark is a comma")
        for line, cell in sample:
            if 15 < len(cell) < 300 and cell.isdecimal() and int(cell) != float(cell):
                self.notes.append(f"integers such as {cell} on line {line} lose digits in float64; subtract an offset")
                break

    def add_plain(self, block: list[str], line: int) -> bool:
        """Take in the lines from this one on by the shortcut, or return False and take none."""
        found = self._may_be_plain and plain_rows(block, self.delimiter, self.decimal, self.label == 0, len(self.used))
        if found:
            labels, values = found
            if self.numberless:
                self._require_no_number(0, labels, range(line, line + len(block)))
            self.labels += labels
            self.values.frombytes(values.tobytes())
            self.last_line = line + len(block) - 1
        return bool(found)

    def add(self, rows: Iterator[tuple[int, list[str]]]) -> bool:
        """Take in these rows; False if there were none."""
        width, lines, flat = self.width, [], []
        for line, row in rows:
            lines.append(line)
            flat += row if len(row) == width else self._fitted(line, row)
        if not lines:
            return False
        self.last_line = lines[-1]
        if self.label is not None:
            self.labels += map(str.strip, flat[self.label :: width])
        for j in self.numberless:
            self._require_no_number(j, flat[j::width], lines)

        values = cells.values(flat, self.decimal).reshape(-1, width).take(self._used, axis=1)
        if not np.isfinite(values).all():
            for i, k in np.argwhere(~np.isfinite(values)).tolist():
                j = self.used[k]
                values[i, k] = self._unusual(flat[i * width + j].strip(), lines[i], j)
        self.values.frombytes(values.tobytes())
        return True

    def _fitted(self, line: int, row: list[str]) -> list[str]:
        if len(row) > self.width and not "".join(row[self.width :]).strip():
            return row[: self.width]
        raise InvalidData(
            f"line {line} ({quote(' '.join(trimmed(row)))}) does not fit: the table has {self.width} cells a row, and "
            f"it has {len(row)}. Correct it or delete it; --skip and --skip-footer pass over lines at either end"
        )

    def _require_no_number(self, j: int, column: list[str], lines: Sequence[int]) -> None:
        """A column of numbers with bad cells must not pass for text."""
        for i in np.flatnonzero(np.isfinite(cells.values(column, self.decimal))).tolist():
            if kind(column[i].strip()) is Kind.NUMBER:
                raise InvalidData(
                    f"line {lines[i]}, column {quote(self.names[j])}: {quote(column[i].strip())} is a number in a "
                    "column of text or empty cells. Correct the column, or choose those to average with --columns"
                )

    def _unusual(self, cell: str, line: int, j: int) -> float:
        value = cells.unusual_value(cell, self.decimal, grouped=self.options.decimal is not None)
        if np.isfinite(value):
            return value
        if np.isinf(value):
            fault = f"{quote(cell)} is too large for float64. Scale the data down"
        elif kind(cell) is Kind.MISSING:
            what = f"{quote(cell)} is not a finite number" if cell else "the cell is empty"
            fault = f"{what}. Fill it in, delete the row, or leave the column out with --columns"
        elif kind(cell) is Kind.NUMBER or cells.is_grouped(cell):
            fault = (
                f"{quote(cell)} is not a plain number with the decimal mark '{self.decimal}'. Name the mark with "
                "--decimal; the other may then group thousands"
            )
        else:
            fault = (
                f"{quote(cell)} is not a number. Correct it, leave the column out with --columns, or pass over "
                "lines at either end with --skip or --skip-footer"
            )
        if line == self._unnamed_first_line and kind(cell) is Kind.TEXT:
            fault += ". If this line names the columns, pass --header"
        raise InvalidData(f"line {line}, column {quote(self.names[j])}: {fault}")


_LABELS, _TEXT, _EMPTY = "it labels the rows", "it holds text", "it is empty"


def _role(j: int, layout: Layout, options: Options) -> str | None:
    """Why column j is not averaged; None if it is."""
    name = layout.names[j] if layout.names else None
    column = [row for row in layout.rows if j < len(row.cells) and row.cells[j]]
    if not column and not name:
        return _EMPTY
    if name and is_label_name(name):
        return _LABELS
    if name == "" and layout.names and not any(layout.names[:j]):
        return _LABELS
    kinds = [row.kinds[j] for row in column]
    if Kind.TEXT in kinds and not cells.is_numeric(kinds):
        return _TEXT
    if name == "" and options.columns is None:
        raise InvalidData(f"column {j + 1} has no name, so it may be labels or data. Name it, or pass --columns")
    return None
