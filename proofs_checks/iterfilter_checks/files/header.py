"""What stands above the data. Words are titles or names; numbers are data, unless they stand out from those below."""

import re
from collections.abc import Sequence
from itertools import islice, pairwise, takewhile
from statistics import median_high

from iterfilter.errors import InvalidData
from iterfilter_checks.files.cells import counts_up, is_almost_number, is_number, is_whole, is_word, value
from iterfilter_checks.files.columns import holds_numbers, is_label_name
from iterfilter_checks.files.records import Cut, Row, is_comment
from iterfilter_checks.files.table import SPACE, Question

_TELLING_COLUMNS = 1_000  # enough to tell a header from data


class Layout:
    """The first `rows` of data, and the columns' `names`, which are None without a header."""

    def __init__(self, cut: Cut, header_rows: int | None) -> None:
        self._cut, self.width = cut, cut.width
        columns = [*zip(*(row.cells for row in cut.data[1:] or cut.data), strict=True)]  # the first may be a header
        numeric = (j for j in range(self.width) if holds_numbers(columns[j]))
        self._numeric = [*islice(numeric, _TELLING_COLUMNS)] or range(self.width)
        self._corner = next(j for j in range(self.width) if any(columns[j]))  # a sheet's table may start further right
        gaps = {a: b.line - a.line for a, b in pairwise(cut.rows)}
        self._set_off = {row for row in gaps if gaps[row] > min(gaps.values())}  # by a blank line, unlike the others

        top = self._top(bool(header_rows))
        end = top + (self._header_rows(cut.rows[top:]) if header_rows is None else header_rows)
        titles, header, self.rows = cut.rows[:top], cut.rows[top:end], cut.rows[end:]
        if not self.rows:
            raise InvalidData(f"there is no data below the header on {header[-1]}")
        self._require_titles(titles, bool(header))
        self.names = max(map(self._padded, header), key=lambda names: len(set(names)), default=None)
        self.notes = [f"skipped {row} as a title" for row in titles] + [f"the header is {row}" for row in header]
        if self.names:
            self.names[0] = self.names[0].removeprefix("#") or self.names[0]
        else:
            self.names = self._commented_names() if header_rows is None else None
            self.notes.append(f"{'a commented' if self.names else 'no'} header: the data starts on {self.rows[0]}")

    def _padded(self, row: Row) -> list[str]:
        """A row that is short, as R's header is, lacks its first cells."""
        return ([""] * (self.width - len(row.cells)) + row.cells)[: self.width]

    def _measured(self, row: Row) -> list[str]:
        return [*map(self._padded(row).__getitem__, self._numeric)]

    def _is_words(self, row: Row) -> bool:
        return not any(map(is_number, self._measured(row))) and any(map(is_word, self._measured(row)))

    def _top(self, has_header: bool) -> int:
        """The table starts at the first row that fills its width, unless a blank line sets it off as a title."""
        rows, data, is_words = self._cut.rows, self._cut.data, self._is_words
        titles = [a for a, b in pairwise(rows) if a in self._set_off and (is_words(b) or not b.fits(self.width))]
        full = (row for row in rows if row.filled == self.width and not (row in titles and is_words(row)))
        top = rows.index(next(full, data[0]))
        while top and (row := rows[top - 1]).fits(self.width):  # the rows above may only lack their last cells
            if is_words(rows[top]) or not (row.has_number or any(row.cells[: row.filled - 1])):
                break
            top -= 1

        # R gives its column of row names no cell in the header. Between spaces, a title above it can have any width.
        start = rows.index(data[0]) if self._cut.delimiter == SPACE else top
        row = rows[start - 1]
        short = start and row.filled == len(row.cells) == self.width - 1 and row not in self._set_off
        quoted = all(other.text.startswith('"') and not other.is_quoted for other in data)
        labelled = quoted or 0 not in self._numeric or counts_up([other.cells[0] for other in data])
        named = labelled and (not row.has_number or row.is_quoted or counts_up(row.cells, 0))
        return start - 1 if short and not is_words(rows[start]) and (has_header or named) else top

    def _header_rows(self, rows: Sequence[Row]) -> int:
        """The rows of words, or a row of numbers that pandas or R wrote as names. What may be data is asked about."""
        words = [*map(self._measured, takewhile(self._is_words, rows[:-1]))]
        count, names = len(words), words[-1] if words else [""] * len(self._numeric)
        row, below = rows[count], [other for other in rows[count + 1 :] if other.fits(self.width)]
        cells, *rest = map(self._measured, [row, *below])
        damaged = (count > 1 or len(names) == 1) and any(map(is_almost_number, names))  # l.5
        filler = count > 1 and len(set(names)) == 1 and not _repeats(words[0])  # error,error
        if damaged or (filler and (len(names) > 1 or " " not in rows[0].text)):
            raise _header_or_data(rows[count - 1], count - 1)
        numbers = [*filter(is_number, cells)]
        if count > 1 or not below or not numbers:
            return count + (count > 1 and not any(cells))  # pandas gives the name of its index a row of its own

        corners = [self._padded(other)[self._corner] for other in [*rows[: count + 1], *below]]
        unlabelled = next((i for i, corner in enumerate(corners) if corner), 0) if all(corners[3:]) else 0
        others = (cell for other in rest for cell, own in zip(other, cells, strict=True) if is_number(own))
        positions = numbers == [*map(str, range(len(numbers)))] and (len(numbers) > 1 or unlabelled)
        by_pandas = positions and (unlabelled == 1 or not (unlabelled or any(map(is_whole, others))))
        by_r = row.is_quoted and all(map(is_whole, numbers)) and not any(other.is_quoted for other in below)
        if not count and (by_pandas or by_r or is_label_name(corners[0])):
            return 1

        signs = 0 if _repeats([*zip(names, cells, strict=True)]) else _signs_of_names(cells, rest)
        if not count or rows[0] in self._set_off:
            doubtful = signs > 1 or positions or any(map(is_word, cells))
        elif _repeats(names):  # groups
            doubtful = signs > 1 or (signs and all(map(is_whole, cells)))
        else:  # under names, an outlier is likelier than more names
            doubtful = len(cells) > 1 and signs > 3 + (len(rest) < 3)
        if doubtful or unlabelled > count:
            raise _header_or_data(row, count, or_two=not count and (unlabelled > 1 or _repeats(cells)))
        return count

    def _require_titles(self, titles: Sequence[Row], has_header: bool) -> None:
        """A line above the table must not be a row of data that went wrong, nor a header over row names."""
        for row in titles:
            numbers, n = [*map(is_number, re.findall(r'[^\s,;|"]+', row.text))], len(self._numeric)
            misfit = f"{row} does not fit: the table has {self.width} cells a row, and it fills {row.filled}"
            if not has_header and sum(numbers) == sum(numbers[-n:]) == n and len(numbers) >= self.width:
                raise InvalidData(f"{misfit}. Correct it")
            divided = self._cut.delimiter != SPACE and row.filled > 1 and not row.text.startswith(("#", "%"))
            data_like = any(is_number(cell) and (not j or not is_whole(cell)) for j, cell in enumerate(row.cells))
            short = row is titles[-1] and len(row.cells) == self.width - 1 and not has_header
            row_names = short and all(is_whole(other.cells[0]) for other in self._cut.data)
            if 2 * sum(numbers) > len(numbers) or row_names or (not has_header and (divided or data_like)):
                readings = {f"the table starts below line {titles[-1].line}": {"skip": titles[-1].line}}
                if row_names or (short and not all(numbers)):
                    readings["it names the columns, all but a first one of labels"] = {"header": True}
                raise Question(f"{misfit}. Correct it, or choose:", readings)

    def _commented_names(self) -> list[str] | None:
        """np.savetxt writes its header as a comment, and ARFF as one line for each column."""
        above = self._cut.head[: self.rows[0].line - self._cut.first]
        last = next(filter(is_comment, reversed(above)), "").lstrip("#%").strip()
        arff = re.findall(r"(?im)^@attribute\s+('[^']*'|\S+)", "".join(above))
        for names in arff, last.split(self._cut.delimiter), re.split(r"[\s,]+", last):
            if len(names) == self.width and any(names) and not any(map(is_number, names)):
                return [name.strip("\"' ") for name in names]
        return None


def _header_or_data(row: Row, above: int, or_two: bool = False) -> Question:
    readings = {"it names the columns": {"header": above + 1}, "it is a row of data": {"header": above}}
    more = {"it and the next row name them": {"header": above + 2}} if or_two else {}
    return Question(f"{row} may be a header or data. Choose:", readings | more)


def _signs_of_names(cells: Sequence[str], rest: Sequence[Sequence[str]]) -> int:
    """How far numbers differ from the `rest` as years, wavelengths and positions do. A pattern counts twice."""
    pattern = any(has(cells) and 2 * sum(map(has, rest)) <= len(rest) for has in (_are_years, _form_a_scale))
    if not all(value(cell) >= 0 for cell in cells) or (len(cells) == 1 and cells[0] != "0"):
        return 2 * pattern
    rounder = max(map(_places, cells)) < median_high(_places(cell) for row in rest for cell in row)
    columns = ([value(cell) for cell in column if is_number(cell)] or [0] for column in zip(*rest, strict=True))
    near = (2 * min(c) - max(c) <= value(x) <= 2 * max(c) - min(c) for x, c in zip(cells, columns, strict=True))
    return 2 * pattern + all(map(is_whole, cells)) + rounder + (len(rest) > 1 and not any(near))


def _are_years(cells: Sequence[str]) -> bool:
    return all(re.fullmatch(r"(18|19|20|21)\d\d", cell) for cell in cells)


def _form_a_scale(cells: Sequence[str]) -> bool:
    """Whether they go one way, in even steps or for long."""
    steps = [b - a for a, b in pairwise(map(value, cells))]
    one_way = all(step > 0 for step in steps) or all(step < 0 for step in steps)
    return one_way and len(steps) > 1 and (len(steps) > 4 or max(map(abs, steps)) <= 1.01 * min(map(abs, steps)))


def _places(cell: str) -> int:
    return len(match[1]) if (match := re.search(r"[.,](\d+)[^.,]*$", cell)) else 0


def _repeats(cells: Sequence[object]) -> bool:
    return len(set(cells)) < len(cells)
