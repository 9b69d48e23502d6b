"""A shortcut for lines as programs write them. Their numbers are JSON's, which orjson reads fast and rounds correctly.

It accepts only what the general reader would read the same way, and leaves every fault for that reader to name.
"""

import re
from array import array

import numpy as np
import orjson

from iterfilter.arithmetic import Array

_LABELS = re.compile(r'((\w[\w.:/ -]*|"\w[\w.:/-]*")\n)*')


def plain_rows(
    lines: list[str], delimiter: str, decimal: str, labelled: bool, d: int
) -> tuple[list[str], Array] | None:
    """The labels and the numbers, if each line is d numbers, after one simple label if `labelled`."""
    labels: list[str] = []
    if labelled:
        parts = [line.partition(delimiter) for line in lines]
        lines, column = [part[2] for part in parts], "".join([part[0] + "\n" for part in parts])
        if not _LABELS.fullmatch(column):
            return None
        labels = [*map(str.strip, column.replace('"', "").splitlines())]
    text = delimiter.join(lines)
    other_mark = "." if decimal == "," else ","
    # JSON's true and false would pass for numbers.
    if "u" in text or "l" in text or decimal == delimiter or (other_mark != delimiter and other_mark in text):
        return None
    if {line.count(delimiter) for line in lines} != {d - 1}:
        return None
    try:
        values = np.frombuffer(array("d", orjson.loads(f"[{text.replace(decimal, '.').replace(delimiter, ',')}]")))
    except (ValueError, TypeError):
        return None
    return (labels, values) if len(values) == len(lines) * d else None
