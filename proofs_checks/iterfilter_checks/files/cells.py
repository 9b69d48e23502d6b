"""What one cell of text holds, and its value if that is a number."""

import math
import re
from collections.abc import Sequence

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

_is_plain = re.compile(r"-?\d+(\.\d+)?").fullmatch  # quicker to read, which counts in a very wide table
is_whole = re.compile(r"\s*[-+]?\d+\s*").fullmatch
is_missing = re.compile(
    r"|[-–—.?]+|[-+]?(nan|inf|infinity)|<?(?-i:NA|na)>?|n/a|n\.a\.|null|none|missing|#[a-z/0]+[!?]|#n/a", re.I
).fullmatch
# 5%, $5, <0.1, (5), EUR 5, 3 kg, 1+2i, 1.5 (0.2), tensor(1.5), 1,23,456, [1, 2], 1:0.5, ½ and l.5;
# but not #1, 18-24, 12 High St or 7.jpg.
is_almost_number = re.compile(
    rf"(?!({_POINT})$)[^\w#]*([A-Z]?\$|USD|EUR|GBP|CHF)? ?"
    rf"({_POINT}|{_COMMA})(?<!\.)(\W*|\s?[^\W\d_]{{1,5}}(/\w+)?|\s?[°±].*)"
    r"|[-\d.]+[-+][\d.]+[ij]|\W*\d+[.,]\d+\s.*|[\w.]+\([-\d.]+\.[^)]*\)|\d[\d,]*,\d{3}(\.\d+)?"
    r"|\[[-\d.,e ]+\]|\d+:-?\d+\.\d+|\d* ?[¼-¾⅐-⅞¹²³⁰-⁹①-⑳]+|[lIO]\d*[.,]\d+"
).fullmatch


def is_number(cell: str, mark: str | None = None) -> bool:
    """Under this decimal mark, or under either. The other mark may group thousands."""
    return bool(_NUMBER[mark].fullmatch(cell))


def is_word(cell: str) -> bool:
    return not is_number(cell) and not is_missing(cell)


def decimal_mark(cells: Sequence[str], lines: Sequence[int], by_spreadsheet: bool) -> str | None:
    """The mark under which these lines' cells are numbers; None if they have no mark. Alone, 1,234 proves nothing."""
    width, doubtful, proofs = len(cells) // len(lines), [], []
    for i, cell in enumerate(cells):
        marks = [mark for mark in ".," if is_number(cell.strip(), mark)] if "," in cell or "." in cell else []
        doubtful += [i] * (len(marks) == 2)
        proofs += marks * (len(marks) == 1) * len(re.findall("[.,]", cell))
        if len(proofs) > 1:  # a lone 1,5 among 1.234s may be a slip
            return proofs[0]
    for i in doubtful:
        cell = cells[i].strip()
        # A program writes 1.200 only with fixed decimals, and then it does not write 950 in the same column.
        grouped = by_spreadsheet or "," in cell or (cell[-1] == "0" and any(map(is_whole, cells[i % width :: width])))
        if proofs[0] not in cell if proofs else grouped:
            readings = {f"it is {value(cell, mark):.15g}": {"decimal": mark} for mark in ".,"}
            raise Question(f"line {lines[i // width]}: {quote(cell)} may have decimals or thousands. Choose:", readings)
    return proofs[0] if proofs else "." if doubtful else None


def value(cell: str, mark: str | None = None) -> float:
    """Correctly rounded; NaN if it is not a number under this decimal mark, or under either."""
    if mark is None and _is_plain(cell):
        return float(cell)
    return next((float(cell.translate(_PLAIN[m])) for m in mark or ".," if is_number(cell, m)), math.nan)


def counts_up(cells: Sequence[str], start: float | None = None) -> bool:
    start = value(cells[0]) // 1 if start is None else start
    return all(value(cell) - i == start for i, cell in enumerate(cells))
