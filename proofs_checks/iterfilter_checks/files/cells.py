"""What one cell of text holds, and its value if that is a number."""

import math
import re
from array import array
from collections.abc import Sequence
from contextlib import suppress

import orjson

from iterfilter_checks.files.table import Question, quote


def _number(fraction: str, thousands: str) -> str:
    groups = "|".join(rf"(?:[{separator}]\d{{3}})+" for separator in (thousands, "'’", " \xa0\u202f\u2009"))
    plain = rf"(?:\d+(?:{fraction})?|(?=.\d){fraction})(?:[eEdD][-+]?\d+)?"
    return rf"[-+−]?(?:{plain}|[1-9]\d?\d?(?:{groups})(?:{fraction})?)"


_POINT, _COMMA = _number(r"\.\d*", ","), _number(r",\d+", ".")
_NUMBER = {".": re.compile(_POINT), ",": re.compile(_COMMA), None: re.compile(f"{_POINT}|{_COMMA}")}
_PLAIN = {
    ".": str.maketrans("−dD", "-ee", ",'’ \xa0\u202f\u2009"),
    ",": str.maketrans("−dD,", "-ee.", ".'’ \xa0\u202f\u2009"),
}

is_whole = re.compile(r"[-+]?\d+").fullmatch
is_missing = re.compile(
    r"|[-–—.?]+|[-+]?(nan|inf|infinity)|<?(?-i:NA|na)>?|n/a|n\.a\.|null|none|missing|#[a-z/0]+[!?]|#n/a", re.I
).fullmatch
# 5%, $5, <0.1, (5), EUR 5, 3 kg, 1+2i, 1.5 (0.2), tensor(1.5), 1,23,456 and ½; but not #1, 18-24, 12 High St or 7.jpg.
is_almost_number = re.compile(
    rf"(?!({_POINT})$)[^\w#]*([A-Z]?\$|USD|EUR|GBP|CHF)? ?"
    rf"({_POINT}|{_COMMA})(?<!\.)(\W*|\s?[^\W\d_]{{1,5}}(/\w+)?|\s?[°±].*)"
    r"|[-\d.]+[-+][\d.]+[ij]|\W*\d+[.,]\d+\s.*|[\w.]+\([-\d.]+\.[^)]*\)|\d[\d,]*,\d{3}(\.\d+)?|\d* ?[¼-¾⅐-⅞¹²³⁰-⁹①-⑳]+"
).fullmatch


def is_number(cell: str, mark: str | None = None) -> bool:
    """Under this decimal mark, or under either. The other mark may group thousands."""
    return bool(_NUMBER[mark].fullmatch(cell))


def is_word(cell: str) -> bool:
    return not is_number(cell) and not is_missing(cell)


def decimal_mark(cells: Sequence[str], lines: Sequence[int], by_spreadsheet: bool) -> str | None:
    """The mark under which these lines' cells are numbers; None if they have no mark. Alone, 1,234 proves nothing."""
    marked = [cell for cell in cells if ("," in cell or "." in cell) and is_number(cell)]
    proofs = [cell for cell in marked if not (is_number(cell, ".") and is_number(cell, ","))]
    width = len(cells) // len(lines)
    if not marked:
        return None
    if proofs:
        mark, other = (".", ",") if is_number(proofs[0], ".") else (",", ".")
        doubtful = [cell for cell in marked if other in cell]
        if len(proofs) > 1 or other in proofs[0] or not doubtful:  # a lone 1,5 among 1.234s may be a slip
            return mark
    else:
        doubtful = [cell for cell in marked if by_spreadsheet or "," in cell]
        # A program writes 1.200 only with fixed decimals, and then it does not write 950 in the same column.
        for column in (cells[j::width] for j in range(width)):
            doubtful += [cell for cell in column if "." in cell and cell[-1] == "0"] * any(map(is_whole, column))
        if not doubtful:
            return "."
    readings = {f"it is {value(doubtful[0], mark):.15g}": {"decimal": mark} for mark in ".,"}
    line = lines[cells.index(doubtful[0]) // width]
    raise Question(f"line {line}: {quote(doubtful[0])} may have decimals or thousands. Choose:", readings)


def value(cell: str, mark: str) -> float:
    """Correctly rounded; NaN if it is not a number under this decimal mark."""
    if mark == "." and "_" not in cell:
        with suppress(ValueError):
            return float(cell)
    return float(cell.translate(_PLAIN[mark])) if is_number(cell, mark) else math.nan


def plain_values(text: str, delimiter: str, mark: str, count: int) -> "array[float] | None":
    """A shortcut for `count` cells as programs write them. They are JSON's numbers, which orjson reads fast."""
    if "u" in text or "l" in text or (mark == "," and (delimiter == "," or "." in text)):  # true and false are JSON
        return None
    try:
        values = array("d", orjson.loads(f"[{text.replace(mark, '.').replace(delimiter, ',')}]"))
    except (ValueError, TypeError):
        return None
    return values if len(values) == count else None
