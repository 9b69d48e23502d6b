"""What one cell of text holds, and its value if that is a number."""

import re
from collections.abc import Sequence
from enum import IntEnum, auto

import numpy as np
from fastnumbers import try_array

from iterfilter.arithmetic import Array
from iterfilter.errors import InvalidData
from iterfilter_checks.files.table import quote

NUMBER = re.compile(r"[-+−]?(\d+([.,]\d+|\.)?|[.,]\d+)([eEdD][-+]?\d+)?")
INTEGER = re.compile(r"[-+]?\d+")
_MISSING = re.compile(r"|[-–—.?]+|[-+]?(nan|inf|infinity)|<?na>?|n/a|n\.a\.|null|none|missing|#[a-z/0]+[!?]|#n/a", re.I)
_DATE_OR_TIME = re.compile(r"\d+([-/.])\w+\1\d+([ T].*)?|\d{4}-(\d\d|Q\d)|\d{4}Q\d|\d+:\d\d.*|\d+ [A-Za-z]{3,} \d+.*")
_HASH = re.compile(r"[0-9a-f-]{12,}", re.I)
_ALMOST = re.compile(r"(\W*|[A-Z]{3} )\d.*|[A-Za-z]\d*[.,]\d+")  # 5%, $5, <0.1, 1 234, 3 kg, EUR 5, l.5
_GROUPED = {
    ".": re.compile(r"[-+−]?[1-9]\d{0,2}([,'’\s]\d{3})+(\.\d*)?"),
    ",": re.compile(r"[-+−]?[1-9]\d{0,2}([.'’\s]\d{3})+(,\d*)?"),
}
_PLAIN = str.maketrans("−dD,", "-ee.")


class Kind(IntEnum):
    NUMBER = auto()
    MISSING = auto()
    ALMOST = auto()  # a number with a typo, a unit or grouped digits
    TEXT = auto()


def kind(cell: str) -> Kind:
    if NUMBER.fullmatch(cell):
        return Kind.NUMBER
    if _MISSING.fullmatch(cell):
        return Kind.MISSING
    if is_grouped(cell) or (
        _ALMOST.fullmatch(cell) and not _DATE_OR_TIME.fullmatch(cell) and not _HASH.fullmatch(cell)
    ):
        return Kind.ALMOST
    return Kind.TEXT


def is_numeric(column: Sequence[Kind]) -> bool:
    """Whether a column is meant to hold numbers, although some cells may be bad."""
    return column.count(Kind.NUMBER) + column.count(Kind.ALMOST) >= max(column.count(Kind.TEXT), 1)


def is_grouped(cell: str) -> bool:
    return any(pattern.fullmatch(cell) for pattern in _GROUPED.values())


def decimal_mark(sample: Sequence[tuple[int, str]], delimiter: str) -> str:
    """The mark that these (line, cell) pairs prove. Alone, 1,234 proves nothing, nor does 1.234 among semicolons."""
    marked = [(line, cell) for line, cell in sample if ("," in cell or "." in cell) and NUMBER.fullmatch(cell)]
    for _, cell in marked:
        if not is_grouped(cell):
            return "," if "," in cell else "."
    for line, cell in marked:
        if "," in cell or delimiter == ";":
            raise InvalidData(
                f"line {line}: {quote(cell)} may have decimals or thousands. Name the decimal mark: --decimal , or "
                "--decimal ."
            )
    return "."


def values(cells: list[str], decimal: str) -> Array:
    """Correctly rounded floats, and NaN for a cell that is not plainly a number."""
    if decimal == ",":
        cells = "\0".join(cells).replace(".", "?").replace(",", ".").split("\0")
    parsed: Array = try_array(cells, dtype=np.float64, on_fail=np.nan)
    return parsed


def unusual_value(cell: str, decimal: str, grouped: bool) -> float:
    """A second try, for a typeset minus, Fortran's exponent and, if allowed, grouped digits. NaN if it fails."""
    if grouped and (match := _GROUPED[decimal].fullmatch(cell)):
        cell = cell.replace(match[1][0], "")
    other_mark = "," if decimal == "." else "."
    return float(cell.translate(_PLAIN)) if NUMBER.fullmatch(cell) and other_mark not in cell else np.nan
