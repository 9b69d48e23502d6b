"""Lines of text cut into cells, and the delimiter to cut them at."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from statistics import mode
from typing import Any

from iterfilter.errors import InvalidData
from iterfilter_checks.files.cells import is_number, value
from iterfilter_checks.files.columns import counts_up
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


@dataclass(frozen=True)
class Row:
    line: int
    cells: list[str]
    text: str

    def __str__(self) -> str:
        return f"line {self.line} ({quote(self.text.strip())})"

    @cached_property
    def filled(self) -> int:
        """How many cells it has, without the empty ones at its end."""
        return next((j for j in range(len(self.cells), 0, -1) if self.cells[j - 1]), 0)

    @cached_property
    def has_number(self) -> bool:
        return any(map(is_number, self.cells))


class Cut:
    """The first lines of a file, as one delimiter cuts them. `data` are the rows of the usual length with a number."""

    def __init__(self, head: Sequence[str], first: int, delimiter: str) -> None:
        self.delimiter, self.rows = delimiter, list[Row]()
        self.fault: InvalidData | None = None  # the head may end inside a quoted cell
        try:
            for line, cells in Records(delimiter, first).cut(head):
                self.rows.append(Row(line, [*map(str.strip, cells)], head[line - first]))
        except InvalidData as error:
            self.fault = error
        self.rows = [
            a for a, b in pairwise(self.rows + self.rows[-1:]) if a.filled or (not b.cells[1:] and b.has_number)
        ]
        numbered = [row for row in self.rows if row.has_number]
        self.length = mode(len(row.cells) for row in reversed(numbered)) if numbered else 0  # titles come first
        self.data = [row for row in numbered if len(row.cells) == self.length]
        self.ragged = len(self.data) < len(numbered)
        above = [row for row in self.rows if self.data and row.line < self.data[0].line]
        self.named = bool(above) and len(above[-1].cells) == self.length
        if self.named and ", " in above[-1].text and delimiter == "," and ", " not in self.data[0].text:
            self.named = False  # "Mass, kg" may be one name


def find_cut(head: Sequence[str], first: int, options: Options) -> Cut:
    """The first delimiter that cuts a number out of most lines, unless another fits as well and no header decides."""
    lines = [number for number, line in enumerate(head, first) if re.search(r"\d", line) and not is_comment(line)]
    low, text = set(lines[len(lines) // 2 :]), "".join(head)  # well below any title
    whole = Cut(head, first, UNDIVIDED)
    cuts = {d: Cut(head, first, d) for d in "\t;|, " if d in text or (d == SPACE and "\t" in text)}
    counts = {d: sum(r.line in low and len(r.cells) > 1 and r.has_number for r in cut.rows) for d, cut in cuts.items()}
    fitting = {d: cuts[d] for d in cuts if 2 * counts[d] >= len(low) > 0}
    if not fitting:  # one column, or a quote that is never closed
        return whole if whole.data else next((cuts[d] for d in cuts if cuts[d].fault and d != SPACE), whole)
    best, mark = next(iter(fitting.values())), options.decimal
    if best.delimiter == "\t" and best.ragged and SPACE in fitting and not cuts[SPACE].ragged:
        return cuts[SPACE]  # the tabs only align the columns
    if best.named or (options.header and best.data[0] is best.rows[0]):
        return best

    # What seems to part the cells may stand inside the numbers, as in 1,5 or 52,100.50 or 1 234.
    row, texts = best.data[-1], [row.text.strip() for row in best.data]
    rivals: dict[str, dict[str, Any]] = {}
    if best.delimiter not in (",", SPACE):
        if "," in fitting and cuts[","].named:
            rivals = {"it is cut at the commas": {"delimiter": ","}}
    elif marks := [m for m in mark or ".," if all(is_number(text, m) and text[0] != "," for text in texts)]:
        by_no_chance = best.ragged or all("," in text and "." in text for text in texts)
        if mark == "," or (whole.named and (mark or (by_no_chance and not counts_up([r.cells[0] for r in best.data])))):
            return whole
        rivals = {f"it is {value(texts[-1], m):.15g}": {"delimiter": UNDIVIDED, "decimal": m} for m in marks}
    elif best.delimiter == "," and SPACE in fitting:
        spaced = cuts[SPACE]
        if all(is_number(word, mark) for text in texts for word in text.split() if "," in word):
            if spaced.named or all(sum(map(is_number, other.cells)) > 1 for other in spaced.data):
                return spaced
            rivals = {"it is cut at the spaces": {"delimiter": SPACE}}
    if rivals:
        readings = {f"it is {some([*map(quote, row.cells)])}": {"delimiter": best.delimiter}} | rivals
        raise Question(f"{row} can be read in more than one way. Choose:", readings)
    return best
