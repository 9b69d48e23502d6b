"""Lines of text cut into cells, and the delimiter to cut them at."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise
from statistics import mode
from typing import Any

from iterfilter.errors import InvalidData
from iterfilter_checks.files.cells import counts_up, is_number, value
from iterfilter_checks.files.table import SPACE, UNDIVIDED, Options, Question, quote, some

# Not #N/A, a label such as #1, or a column called #. The lines with @ are those above an ARFF file's data.
is_comment = re.compile(r"[#%]+(\s|$)|@(relation|attribute|data)\b", re.I).match


def is_row(line: str) -> bool:
    return bool(line.strip(" \t\n,;")) and not is_comment(line)


class Records:
    """Cuts lines, and lists in `passed` the numbers of those that start no row."""

    def __init__(self, delimiter: str, line: int) -> None:
        self.delimiter, self.line = delimiter, line  # the number of the next line
        self.passed: dict[str, list[int]] = defaultdict(list)

    def cut(self, lines: Iterable[str], more: Iterable[str] = ()) -> Iterator[tuple[int, list[str]]]:
        """Each row's line number and cells. A quoted cell that is open at the end goes on into `more`."""
        lines, spaced, filler = iter(lines), self.delimiter == SPACE, f" \t\n\xa0{self.delimiter}"
        for line in lines:
            number, self.line = self.line, self.line + 1
            if not line.lstrip(filler):
                self.passed["skipped blank lines"].append(number)
            elif line[0] in "#%@" and is_comment(line) and (spaced or line[1:2] != self.delimiter):
                self.passed["skipped comments on lines"].append(number)
            elif '"' not in line and (line.isascii() or not spaced):  # split() would cut at a no-break space
                yield number, line.split(None if spaced else self.delimiter)
            else:
                text = chain([line.replace("\t", " ").strip() if spaced else line], self._go_on(chain(lines, more)))
                try:
                    yield number, next(csv.reader(text, delimiter=self.delimiter, skipinitialspace=True, strict=True))
                except csv.Error as error:
                    cure = 'Put quotes around whole cells, and write "" inside them'
                    raise InvalidData(f"line {number} has a stray quote ({error}). {cure}") from None

    def _go_on(self, lines: Iterable[str]) -> Iterator[str]:
        for line in lines:
            self.passed["a quoted cell goes on through lines"].append(self.line)
            self.line += 1
            yield line


class Row:
    def __init__(self, line: int, cells: list[str], text: str) -> None:
        self.line, self.cells, self.text = line, [*map(str.strip, cells)], text.strip()
        self.filled = next((j for j in range(len(cells), 0, -1) if self.cells[j - 1]), 0)  # without empty last cells
        self.has_number = any(map(is_number, self.cells))
        self.is_quoted = text.count('"') >= 2 * len(cells)

    def __str__(self) -> str:
        return f"line {self.line} ({quote(self.text)})"

    def fits(self, width: int) -> bool:
        return self.filled <= width <= len(self.cells)


class Cut:
    """The first lines of a file, as one delimiter cuts them. `data` are the rows of the usual length with a number."""

    def __init__(self, head: Sequence[str], first: int, delimiter: str) -> None:
        self.head, self.first, self.delimiter, rows = head, first, delimiter, list[Row]()
        self.fault: InvalidData | None = None  # the head may end inside a quoted cell
        try:
            rows += (Row(line, cells, head[line - first]) for line, cells in Records(delimiter, first).cut(head))
        except InvalidData as error:
            self.fault = error
        self.rows = [a for a, b in pairwise(rows + rows[-1:]) if a.filled or (not b.cells[1:] and b.has_number)]
        self.numbered = numbered = [row for row in self.rows if row.has_number]
        length = mode(len(row.cells) for row in reversed(numbered)) if numbered else 0  # titles come first
        self.data = [row for row in numbered if len(row.cells) == length]
        self.ragged = len(self.data) < len(numbered)
        self.width = max((row.filled for row in self.rows if len(row.cells) == length), default=0)
        above = self.rows[: self.rows.index(self.data[0])] if self.data else []
        self.named = bool(above) and len(above[-1].cells) == length
        if self.named and ", " in above[-1].text and delimiter == "," and ", " not in self.data[0].text:
            self.named = False  # "Mass, kg" may be one name


def find_cut(head: Sequence[str], first: int, options: Options) -> Cut:
    """The first delimiter that cuts a number out of most lines, unless another fits as well and no header decides."""
    lines = [number for number, line in enumerate(head, first) if re.search(r"\d", line) and not is_comment(line)]
    middle, text = [0, *lines][len(lines) // 2], "".join(head)  # well below any title
    cuts = [Cut(head, first, d) for d in "\t;|, " if d in text or (d == SPACE and "\t" in text)]
    fitting = [c for c in cuts if 4 * sum(r.line > middle and len(r.cells) > 1 for r in c.numbered) >= len(lines) > 0]
    whole, mark = Cut(head, first, UNDIVIDED), options.decimal
    if not fitting:  # one column, or a quote that is never closed
        return whole if whole.data else next((cut for cut in cuts if cut.fault and cut.delimiter != SPACE), whole)
    best, *others = fitting
    if best.delimiter == "\t" and best.ragged and fitting[-1].delimiter == SPACE and not fitting[-1].ragged:
        return fitting[-1]  # the tabs only align the columns
    if best.named or (options.header and best.data[0] is best.rows[0]):
        return best

    # What seems to part the cells may stand inside the numbers, as in 1,5 or 52,100.50 or 1 234.
    row, texts = best.data[-1], [row.text for row in best.data]
    rivals: dict[str, dict[str, Any]] = {}
    if marks := [m for m in mark or ".," if all(is_number(text, m) for text in texts)]:
        by_no_chance = best.ragged or all("," in text and "." in text for text in texts)
        if mark == "," or (whole.named and (mark or (by_no_chance and not counts_up([r.cells[0] for r in best.data])))):
            return whole
        rivals = {f"it is {value(row.text, m):.15g}": {"delimiter": UNDIVIDED, "decimal": m} for m in marks}
    for other in others:
        inside = best.delimiter == "," and all(is_number(w, mark) for text in texts for w in text.split() if "," in w)
        if inside and (other.named or all(sum(map(is_number, text.split())) > 1 for text in texts)):
            return other
        if inside or (other.named and other.delimiter == ","):
            rivals[f"it is {some([*map(quote, other.data[-1].cells)])}"] = {"delimiter": other.delimiter}
    if rivals:
        readings = {f"it is {some([*map(quote, row.cells)])}": {"delimiter": best.delimiter}} | rivals
        raise Question(f"{row} can be read in more than one way. Choose:", readings)
    return best
