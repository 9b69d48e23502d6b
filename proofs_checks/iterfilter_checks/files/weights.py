"""Weights as CSV."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from itertools import count, repeat
from pathlib import Path

from iterfilter_checks.files.writing import WEIGHTS, write_file

FORMAT = "iterfilter-weights 1"
_SAFE = re.compile(r"(0|[1-9][0-9]{0,10})\Z|[^\W\d_]|\Z")


def write_weights(
    path: str | Path, weights: Iterable[object], labels: Sequence[str] | None, overwrite: bool = False
) -> None:
    """One line for each row of data. Only `weight` is a column that `read_table` would average."""
    columns: dict[str, Iterable[object]] = {"row": count(1)}
    if labels is not None:
        columns["id"] = map(_as_text, labels)
    columns |= {"weight": weights, "format": repeat(FORMAT)}
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(columns)
    writer.writerows(zip(*columns.values(), strict=False))
    write_file(path, text.getvalue().encode(), WEIGHTS, overwrite=overwrite)


def _as_text(label: str) -> str:
    """An apostrophe keeps a spreadsheet from running =A1 or rewriting 007. Some cut cells at a semicolon, too."""
    label = re.sub(r"(?<=[;\t\n])(?=\s*[-=+@])", "'", label)
    return label if _SAFE.match(label) else f"'{label}"
