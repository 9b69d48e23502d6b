"""What stands above the data: titles and a header."""

import re
from collections.abc import Sequence
from itertools import islice, pairwise

from iterfilter.errors import InvalidData
from iterfilter_checks.files.cells import is_almost_number, is_number, is_whole, is_word, likely_value
from iterfilter_checks.files.columns import counts_up, holds_numbers, is_label_name
from iterfilter_checks.files.records import Cut, Row
from iterfilter_checks.files.table import SPACE, Question

_TELLING_COLUMNS = 1_000  # enough to tell a header from data
_is_slip = re.compile(r"[lIO]\d*[.,]\d+").fullmatch  # l.5


class Layout:
    """The first `rows` of data, `width` cells wide, and the columns' `names`, which are None without a header."""

    def __init__(self, cut: Cut, header_rows: int | None, comments: Sequence[str]) -> None:
        self._cut, rows = cut, cut.rows
        self.width = max(row.filled for row in rows if len(row.cells) == cut.length)
        columns = list(zip(*(row.cells for row in cut.data[1:] or cut.data), strict=True))  # the first may be a header
        numeric = (j for j in range(self.width) if holds_numbers(columns[j]))
        self._numeric = [*islice(numeric, _TELLING_COLUMNS)] or range(self.width)
        self._corner = next(j for j in range(self.width) if any(columns[j]))  # a sheet's table may start further right

        top, count = self._top(bool(header_rows))
        count = self._header_rows(top, count) if header_rows is None else header_rows
        titles, header, self.rows = rows[:top], rows[top : top + count], rows[top + count :]
        if not self.rows:
            raise InvalidData(f"there is no data below the header on {header[-1]}")
        self._require_titles(titles, bool(header))
        self.names = self._names(header) if header else self._commented_names(comments if header_rows is None else [])
        self.notes = [f"skipped {row} as a title" for row in titles] + [f"the header is {row}" for row in header]
        if not header:
            self.notes.append(f"{'a commented' if self.names else 'no'} header: the data starts on {self.rows[0]}")

    def fits(self, row: Row) -> bool:
        return row.filled <= self.width <= len(row.cells)

    def _measured(self, row: Row) -> list[str]:
        cells = self._aligned(row)
        return [cells[j] for j in self._numeric]

    def _aligned(self, row: Row) -> list[str]:
        """A row that is short, as R's header is, lacks its first cells."""
        return ([""] * (self.width - len(row.cells)) + row.cells)[: self.width]

    def _is_words(self, row: Row) -> bool:
        return not any(map(is_number, self._measured(row))) and any(map(is_word, self._measured(row)))

    def _is_set_off(self, i: int) -> bool:
        """Whether a blank line follows row i, though not every row."""
        gaps = [b.line - a.line for a, b in pairwise(self._cut.rows[i:])]
        return gaps[0] > min(gaps)

    def _top(self, has_header: bool) -> tuple[int, int]:
        """The index of the table's first row, and how many rows of words it starts with."""
        rows = self._cut.rows
        full = [i for i, row in enumerate(rows) if row.filled == self.width]
        numbered = [i for i, row in enumerate(rows) if self.fits(row) and any(map(is_number, self._measured(row)))]
        sure = min({*full} & {*numbered} or numbered)
        start = min([numbered[0], *(i for i in full if i < sure and not self._is_words(rows[i]))])
        words = [i for i in full if i < sure and self._is_words(rows[i])]
        while words and (words[1:] or words[0] + 1 < start) and self._is_set_off(words[0]):
            del words[0]  # a title as wide as the table

        above = rows[start - 1]
        short = start and above.filled == len(above.cells) == self.width - 1 and not self._is_set_off(start - 1)
        if short and (not words or self._cut.delimiter == SPACE) and (has_header or self._heads_row_names(above)):
            return start - 1, 1
        if words:
            return words[0], next(i for i in range(words[0], sure + 1) if not self._is_words(rows[i])) - words[0]
        ends_unnamed = start and self.fits(above) and self._is_words(above) and any(above.cells[: above.filled - 1])
        return (start - 1, 1) if ends_unnamed else (start, 0)

    def _heads_row_names(self, row: Row) -> bool:
        """R gives its column of row names no cell in the header."""
        data = self._cut.data
        quoted = all(other.text.startswith('"') and not _is_quoted(other) for other in data)
        named = not row.has_number or _is_quoted(row) or counts_up(row.cells, 0)
        return named and (0 not in self._numeric or quoted or counts_up([other.cells[0] for other in data]))

    def _header_rows(self, top: int, count: int) -> int:
        """How many of the table's rows are names, when the first `count` are words."""
        *header, row = self._cut.rows[top : top + count + 1]
        below = [other for other in self._cut.rows[top + count + 1 :] if self.fits(other)]
        names, cells, rest = [*map(self._measured, header)], self._measured(row), [*map(self._measured, below)]
        corners = [self._aligned(other)[self._corner] for other in [*header, row, *below]]
        unlabelled = next((i for i, corner in enumerate(corners) if corner), 0) if all(corners[3:]) else 0

        if count > 1:  # groups, or units; unless it is a row of data such as "error,error"
            rows = count + (not any(cells))  # pandas gives the name of its index a row of its own
            if any(map(is_almost_number, names[-1])) or not (_repeats(names[0]) or len({*names[-1]}) > 1):
                raise _header_or_data(header[-1], rows, count - 1)
            return rows
        if count and len(names[0]) == 1 and (is_almost_number(names[0][0]) or _is_slip(names[0][0])):
            raise _header_or_data(header[0], 1, 0)
        if not below or not any(map(is_number, cells)):
            return count
        if count:
            under_title = self._is_set_off(top) and (any(map(is_word, cells)) or _may_be_names(cells, rest))
            if unlabelled > 1 or under_title or _may_go_on(names[0], cells, rest):
                raise _header_or_data(row, 2, 1)
            return 1

        numbers = [cell for cell in cells if is_number(cell)]
        others = [cell for other in rest for cell, own in zip(other, cells, strict=True) if is_number(own)]
        by_pandas = counts_up(numbers, 0) and (unlabelled == 1 or (numbers[1:] and not any(map(is_whole, others))))
        by_r = _is_quoted(row) and all(map(is_whole, numbers)) and not any(map(_is_quoted, below))
        if by_pandas or by_r or is_label_name(corners[0]):
            return 1
        if unlabelled or any(map(is_word, cells)) or _may_be_names(cells, rest):
            raise _header_or_data(row, 1, 0, if_two=2 * (unlabelled > 1 or _repeats(cells)))
        return 0

    def _require_titles(self, titles: Sequence[Row], has_header: bool) -> None:
        """A line above the table must not be a row of data that went wrong."""
        for row in titles:
            words = re.findall(r'[^\s,;|"]+', row.text)
            numbers, n = [*map(is_number, words)], len(self._numeric)
            misfit = f"{row} does not fit: the table has {self.width} cells a row, and it fills {row.filled}"
            if not has_header and numbers[-n:] == [True] * n and sum(numbers) == n and len(words) >= self.width:
                raise InvalidData(f"{misfit}. Correct it")
            cut = self._cut.delimiter != SPACE and row.filled > 1 and not row.text.startswith(("#", "%"))
            data_like = any(is_number(cell) and (not j or not is_whole(cell)) for j, cell in enumerate(row.cells))
            short = row is titles[-1] and len(row.cells) == self.width - 1 and not has_header
            row_names = short and all(is_whole(other.cells[0]) for other in self._cut.data)
            if 2 * sum(numbers) > len(words) or row_names or (not has_header and (cut or data_like)):
                readings = {f"the table starts below line {titles[-1].line}": {"skip": titles[-1].line}}
                if short and (row_names or not all(numbers)):
                    readings["it names the columns, all but a first one of labels"] = {"header": True}
                raise Question(f"{misfit}. Correct it, or choose:", readings)

    def _names(self, header: Sequence[Row]) -> list[str]:
        """From the first row that tells the columns apart, or else from all."""
        levels = [*map(self._aligned, header)]
        joined = [" ".join(filter(None, parts)) for parts in zip(*levels, strict=True)]
        names = next((level for level in levels if not _repeats(level)), joined)
        return [names[0].removeprefix("#") or names[0], *names[1:]]

    def _commented_names(self, comments: Sequence[str]) -> list[str] | None:
        """np.savetxt writes its header as a comment, and ARFF as one line for each column."""
        above = [line for line in comments[: self.rows[0].line] if line]
        last = above[-1].lstrip("#%").strip() if above else ""
        arff = re.findall(r"(?im)^@attribute\s+('[^']*'|\S+)", "".join(above))
        for names in arff, last.split(self._cut.delimiter), re.split(r"[\s,]+", last):
            if len(names) == self.width and any(names) and not any(map(is_number, names)):
                return [name.strip("\"' ") for name in names]
        return None


def _header_or_data(row: Row, if_header: int, if_data: int, if_two: int = 0) -> Question:
    readings = {"it names the columns": {"header": if_header}, "it is a row of data": {"header": if_data}}
    more = {"it and the next row name them": {"header": if_two}} if if_two else {}
    return Question(f"{row} may be a header or data. Choose:", readings | more)


def _may_be_names(cells: Sequence[str], rest: Sequence[Sequence[str]]) -> bool:
    """Whether numbers show a pattern, as years, wavelengths and positions do, that the rows below them lack."""
    if any(pattern(cells) and 2 * sum(map(pattern, rest)) <= len(rest) for pattern in (_are_years, _form_a_scale)):
        return True
    if _repeats(cells) or not all(is_number(cell) and cell[0] != "-" for cell in cells):
        return False
    signs = all(map(is_whole, cells)), _are_rounder(cells, rest), _lie_apart(cells, rest)
    return sum(signs) > 1 and (len(cells) > 1 or cells == ["0"])


def _may_go_on(names: Sequence[str], cells: Sequence[str], rest: Sequence[Sequence[str]]) -> bool:
    """Whether the numbers under a header may be its second row. An outlier is likelier there, so this asks more."""
    whole, rounder = all(map(is_whole, cells)), _are_rounder(cells, rest)
    if _repeats(names):
        return (whole or rounder) and not _repeats([*zip(names, cells, strict=True)])
    years = _are_years(cells) and _lie_apart(cells, rest)
    scale = min(len(rest), len(cells)) > 2 and whole and rounder and _form_a_scale(cells)
    return len({*cells}) > 1 and (years or scale)


def _repeats(cells: Sequence[object]) -> bool:
    return len(set(cells)) < len(cells)


def _are_rounder(cells: Sequence[str], rest: Sequence[Sequence[str]]) -> bool:
    """Whether they have fewer decimals than half of the numbers below."""
    most, places = max(map(_places, cells)), [_places(cell) for row in rest for cell in row if cell]
    return 2 * sum(count > most for count in places) >= len(places)


def _are_years(cells: Sequence[str]) -> bool:
    return all(re.fullmatch(r"(18|19|20|21)\d\d", cell) for cell in cells)


def _form_a_scale(cells: Sequence[str]) -> bool:
    """Whether they count from 0, or go one way in even steps or for long."""
    steps = [b - a for a, b in pairwise(map(likely_value, cells))]
    one_way = all(step > 0 for step in steps) or all(step < 0 for step in steps)
    even = len(steps) > 1 and max(map(abs, steps)) <= 1.01 * min(map(abs, steps))
    return one_way and (even or len(steps) > 4 or list(cells) == ["0", "1"])


def _lie_apart(cells: Sequence[str], rest: Sequence[Sequence[str]]) -> bool:
    """Whether each is farther from the rest of its column than the column is wide."""
    columns = ([likely_value(cell) for cell in column if is_number(cell)] for column in zip(*rest, strict=True))
    pairs = zip(map(likely_value, cells), columns, strict=False)
    return len(rest) > 1 and all(c and not 2 * min(c) - max(c) <= x <= 2 * max(c) - min(c) for x, c in pairs)


def _places(cell: str) -> int:
    return len(match[1]) if (match := re.search(r"[.,](\d+)[^.,]*$", cell)) else 0


def _is_quoted(row: Row) -> bool:
    return row.text.count('"') >= 2 * len(row.cells)
