"""From the first lines of a file: where its table starts, and whether it has a header."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from iterfilter.errors import InvalidData
from iterfilter_checks.files.cells import INTEGER, NUMBER, Kind, is_numeric, kind
from iterfilter_checks.files.columns import is_label_name
from iterfilter_checks.files.records import SPACE, Records, find_delimiter, trimmed, usual
from iterfilter_checks.files.table import Options, quote


@dataclass(frozen=True)
class Row:
    line: int
    cells: list[str]
    text: str

    def __str__(self) -> str:
        return f"line {self.line} ({quote(self.text.strip())})"

    @cached_property
    def kinds(self) -> list[Kind]:
        return [kind(cell) for cell in self.cells]


class Layout:
    """The layout of a file whose lines from number `first` on start with `head`.

    `rows` are the first rows of data; `blank` and `comments` are lines above them. `names` is None without a header.
    """

    def __init__(self, head: Sequence[str], first: int, options: Options) -> None:
        self.notes: list[str] = []
        self._head, self._first, self._options = head, first, options
        declared = re.fullmatch(r'"?sep=(.)"?\W*', head[0], re.I) if head else None
        self.delimiter = options.delimiter or (declared[1] if declared else find_delimiter(head, options.decimal))
        if declared:
            self.notes.append(f"line {first} names the delimiter")
        self._records = Records(head, self.delimiter, first)
        rows = [row for row in self._rows() if row.cells and not (declared and row.line == first)]
        lengths = [len(row.cells) for row in rows if set(row.kinds) & {Kind.NUMBER, Kind.ALMOST}]
        if not lengths:
            where = f"it has no numbers on lines {first} to {first + len(head) - 1}"
            raise InvalidData(f"{where}; check --delimiter, --skip and --encoding" if rows else "it has no data")
        self.width = usual(lengths)
        full = [row for row in rows if len(row.cells) == self.width]
        below = full[1:] or full  # the first may be the header
        self._numeric = [j for j in range(self.width) if is_numeric([row.kinds[j] for row in below])]

        header, start = self._find_header(rows)
        for title in rows[: start - (header is not None)]:
            self._skip_title(title, header)
        self.rows = rows[start:]
        if not self.rows:
            raise InvalidData(f"there is no data below the header on {header}")
        if header is None and options.header is not False:
            header = self._commented_header()
        self.names = None if header is None else self._names(header)
        self.notes.append(f"the header is {header}" if header else f"no header: the data starts on {self.rows[0]}")
        if header is None or len(header.cells) == 1:
            self._consider_decimal_commas(rows[0] is not self.rows[0])
        above = set(range(first, self.rows[0].line)) - {header and header.line}
        self.blank = [line for line in self._records.blank if line in above]
        self.comments = [line for line in self._records.comments if line in above]

    def _rows(self) -> list[Row]:
        rows: list[Row] = []
        try:
            rows.extend(Row(line, trimmed(cells), self._head[line - self._first]) for line, cells in self._records)
        except InvalidData:  # the head may end inside a quoted cell; a real fault is met again with the whole file
            if len(rows) < 3:
                raise
        return rows

    def _is_data(self, row: Row) -> bool:
        """Whether it has a number where numbers belong, or no name there."""
        kinds = {row.kinds[j] for j in self._numeric if j < len(row.cells)}
        return len(row.cells) == self.width and (Kind.NUMBER in kinds or Kind.TEXT not in kinds)

    def _is_wide(self, row: Row) -> bool:
        """Whether it has too many cells for a title. Between spaces, a title can have any number."""
        return len(row.cells) == self.width or (len(row.cells) > self.width and self.delimiter != SPACE)

    def _find_header(self, rows: list[Row]) -> tuple[Row | None, int]:
        """The header, and the index of the first row of data."""
        k = next((i for i, row in enumerate(rows) if self._is_data(row)), len(rows) - 1)
        wide = [i for i in range(k) if self._is_wide(rows[i])]
        if self._options.header is False:
            return None, min([*wide, k])
        if k and self._ends_unnamed(rows[k - 1], rows[k]) and not wide:
            return replace(rows[k - 1], cells=(rows[k - 1].cells + [""] * self.width)[: self.width]), k
        if k and self._is_short_header(rows[k - 1], rows[k:]) and (self.delimiter == SPACE or not wide):
            return rows[k - 1], k
        single_spaced = any(a.line + 1 == b.line for a, b in pairwise(rows[k:]))
        while len(wide) > 1 and single_spaced and rows[wide[0]].line + 1 in self._records.blank:
            del wide[0]  # a title as wide as the table, set off by a blank line
        if wide:  # the first of them, so that a row of typos cannot pass for the header
            named = self._options.header or Kind.NUMBER not in rows[wide[0]].kinds
            return (rows[wide[0]], wide[0] + 1) if named else (None, wide[0])
        if self._options.header or self._is_header_of_numbers(rows[k], rows[k + 1 :]):
            return rows[k], k + 1
        return None, k

    def _ends_unnamed(self, row: Row, below: Row) -> bool:
        """Whether it is a header whose last cells are empty, unlike those below."""
        aligned = row.text.count(self.delimiter) == below.text.count(self.delimiter) and self.delimiter != SPACE
        ends_empty = row.text.rstrip("\n ").endswith((self.delimiter, '""'))
        return aligned and ends_empty and row.kinds.count(Kind.TEXT) > 1 and Kind.NUMBER not in row.kinds

    def _is_short_header(self, row: Row, below: Sequence[Row]) -> bool:
        """R's write.table gives the column of row names no cell in the header."""
        if len(row.cells) != self.width - 1:
            return False
        if self._options.header:
            return True
        if Kind.NUMBER in row.kinds and not (_counts_from(0, row.cells) or _all_quoted(row)):
            return False
        labels = [other.cells[0] for other in below]
        quoted = all(other.text.startswith('"') and not _all_quoted(other) for other in below)
        return 0 not in self._numeric or quoted or _counts_from(0, labels) or _counts_from(1, labels)

    def _is_header_of_numbers(self, row: Row, below: Sequence[Row]) -> bool:
        """Whether a first row that could be data is a header, such as pandas' 0,1,2. In doubt, ask."""
        if not below or not self._numeric:
            return False
        if is_label_name(row.cells[0]) and row.cells[0] and Kind.NUMBER in row.kinds:
            return True
        if not row.cells[0] and _counts_from(0, row.cells[1:]) and below[0].cells[0]:
            return True
        cells = [row.cells[j] for j in self._numeric if j < len(row.cells)]
        rest = [other.cells[j] for other in below for j in self._numeric if j < len(other.cells)]
        if _all_quoted(row) and not any(map(_all_quoted, below)) and all(map(INTEGER.fullmatch, cells)):
            return True
        kinds = {row.kinds[j] for j in self._numeric if j < len(row.cells)}
        if Kind.ALMOST in below[0].kinds:  # an oddity that the next row shares, such as a unit, is no sign of a header
            kinds.discard(Kind.ALMOST)
        if kinds & {Kind.TEXT, Kind.ALMOST} or (not row.cells[0] and below[0].cells[0]):
            j = next(j for j in [*self._numeric, 0] if j < len(row.cells) and row.kinds[j] is not Kind.NUMBER)
            raise InvalidData(
                f"{row} is neither a clear header nor a row of numbers: column {j + 1} has {quote(row.cells[j])}. "
                "Correct it, or pass --header if the line names the columns, or --skip to pass over it"
            )
        if not all(map(INTEGER.fullmatch, cells)):
            return False
        whole = sum(bool(INTEGER.fullmatch(cell)) for cell in rest)
        if _counts_from(0, cells) and len(cells) > 1 and not whole:
            return True
        unlike_the_rest = 4 * whole < len(rest)
        rising = len(cells) > 1 and all(float(a) < float(b) for a, b in pairwise(cells))
        years = rising and float(cells[0]) >= 1800 and float(cells[-1]) <= 2200 and not _all_years(rest)
        if years or (rising and unlike_the_rest) or (_counts_from(0, cells) and (rising or unlike_the_rest)):
            raise InvalidData(f"{row} may be a header or data. Pass --header or --no-header")
        return False

    def _skip_title(self, row: Row, header: Row | None) -> None:
        words = [word for word in re.split(r'[\s,;|"]+', row.text) if word]
        numbers = sum(bool(NUMBER.fullmatch(word)) for word in words)
        cut = self.delimiter != SPACE and len(row.cells) > 1 and not row.text.startswith(("#", "%"))
        decimals = any(NUMBER.fullmatch(cell) and not INTEGER.fullmatch(cell) for cell in row.cells)
        if 2 * numbers > len(words) or (header is None and (cut or decimals or Kind.NUMBER in row.kinds[:1])):
            raise InvalidData(
                f"{row} does not fit: the table has {self.width} cells a row, and it fills {len(row.cells)}. "
                f"Correct it, or pass --skip {row.line} if it is a title"
            )
        self.notes.append(f"skipped {row} as a title")

    def _commented_header(self) -> Row | None:
        """np.savetxt writes its header as a comment."""
        above = [line for line in self._records.comments if line < self.rows[0].line]
        if above:
            text = self._head[above[-1] - self._first]
            bare = text.lstrip("#").lstrip(" ")
            for cells in trimmed(bare.split(self.delimiter)), re.split(r"[\s,]+", bare.strip()):
                if len(cells) == self.width and any(cells) and not any(map(NUMBER.fullmatch, cells)):
                    return Row(above[-1], [cell.strip('"') for cell in cells], text)
        return None

    def _names(self, header: Row) -> list[str]:
        names = [""] * (self.width - len(header.cells)) + header.cells
        if names[0].startswith("#") and len(names[0]) > 1:
            names[0] = names[0][1:]
        self.width = len(names)
        return names

    def _consider_decimal_commas(self, has_top_line: bool) -> None:
        """1,5 is two columns or one number."""
        if self.delimiter != "," or self._options.delimiter or self._options.decimal:
            return
        if all(re.fullmatch(r"-?\d+(,\d+)?", row.text.strip()) for row in self.rows) and self.width == 2:
            if has_top_line or any(re.search(r"^-0,|,0\d", row.text) for row in self.rows):
                raise InvalidData(
                    f"{self.rows[0]} may be two columns or one number. "
                    "Pass --delimiter , for two or --decimal , for one"
                )
            self.notes.append("read as two columns of integers; for one column with decimal commas, pass --decimal ,")


def _counts_from(start: int, cells: Sequence[str]) -> bool:
    return bool(cells) and all(cell == str(i) for i, cell in enumerate(cells, start))


def _all_quoted(row: Row) -> bool:
    return row.text.count('"') >= 2 * len(row.cells)


def _all_years(cells: Sequence[str]) -> bool:
    return all(re.fullmatch(r"(18|19|20|21)\d\d", cell) for cell in cells)
