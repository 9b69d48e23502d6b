"""Lines of text cut into cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from iterfilter.errors import InvalidData
from iterfilter_checks.files.cells import NUMBER

SPACE = " "
_COMMENT = re.compile(r"#+(\s|$)")  # not #N/A, a label such as #1, or a column called #
_QUOTED = re.compile(r'"[^"]*"')
_SPACED_NUMBERS = re.compile(rf"\s*([^\s,]+\s+)?{NUMBER.pattern}(\s+{NUMBER.pattern})+\s*")


class Records:
    """Iterates over (line number, cells), and lists the lines that it passes over. `first` numbers the first line."""

    def __init__(self, lines: Iterable[str], delimiter: str, first: int) -> None:
        self._lines, self._delimiter = enumerate(lines, first), delimiter
        self.blank: list[int] = []
        self.comments: list[int] = []
        self.continued: list[int] = []  # those that go on with a quoted cell
        self.characters = 0

    def __iter__(self) -> Iterator[tuple[int, list[str]]]:
        separator = None if self._delimiter == SPACE else self._delimiter
        filler = f" \t\n\xa0{self._delimiter}"
        for number, line in self._lines:
            self.characters += len(line)
            if "\0" in line:
                raise InvalidData(f"line {number} has a NUL, so it is not text. For UTF-16, pass --encoding utf-16-le")
            if not line.lstrip(filler):
                self.blank.append(number)
            elif line[0] == "#" and is_comment(line) and not line.startswith(f"#{separator}"):
                self.comments.append(number)
            elif '"' in line:
                yield number, self._unquote(number, line)
            else:
                yield number, line.split(separator)

    def _unquote(self, number: int, line: str) -> list[str]:
        if self._delimiter == SPACE:
            line = line.replace("\t", " ").strip()
        lines = chain([line], self._continuation())
        try:
            return next(csv.reader(lines, delimiter=self._delimiter, skipinitialspace=True, strict=True))
        except csv.Error as error:
            raise InvalidData(
                f'line {number} has a stray quote ({error}). Put quotes around whole cells, and write "" inside them'
            ) from None

    def _continuation(self) -> Iterator[str]:
        for number, line in self._lines:
            self.continued.append(number)
            yield line


def is_comment(line: str) -> bool:
    return bool(_COMMENT.match(line))


def trimmed(cells: Iterable[str]) -> list[str]:
    """Without padding, and without the empty cells that trailing separators make."""
    kept = [cell.strip() for cell in cells]
    while kept and not kept[-1]:
        kept.pop()
    return kept


def usual(counts: Sequence[int]) -> int:
    """The commonest. A tie goes to the later, as titles come first."""
    return Counter(reversed(counts)).most_common(1)[0][0]


def find_delimiter(lines: Sequence[str], decimal: str | None) -> str:
    """The first of tab, semicolon, bar and comma that cuts a number out of most lines; failing that, white space."""
    bare = [
        _QUOTED.sub(lambda match: "0" if any(map(str.isdigit, match[0])) else "a", line).strip(" \n")
        for line in lines
        if not is_comment(line) and any(map(str.isdigit, line))
    ]
    bare = bare[len(bare) // 2 :]  # well below any title
    for delimiter in "\t;|,":
        if delimiter == "," and (decimal == "," or all(map(_SPACED_NUMBERS.fullmatch, bare))):
            continue
        cut = [line.split(delimiter) for line in bare if delimiter in line]
        with_number = sum(any(NUMBER.fullmatch(cell.strip()) for cell in cells) for cells in cut)
        if 2 * with_number >= len(bare) > 0 or (2 * len(cut) > len(bare) and delimiter != "\t"):
            return delimiter
    return SPACE
