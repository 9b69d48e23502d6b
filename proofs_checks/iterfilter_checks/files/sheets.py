"""A sheet of a workbook, as the text that the one reader of tables takes."""

import csv
import io
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import IO

from iterfilter_checks.files.cells import is_number
from iterfilter_checks.files.table import MAX_VALUES, Options, Table, chosen_table, quote, require_at_most
from iterfilter_checks.files.text import read_text

_TELLING_ROWS = 200


def read_workbook(stream: IO[bytes], options: Options, on_progress: Callable[[int], object]) -> Table:
    from python_calamine import CalamineWorkbook

    stream.seek(0)
    book = CalamineWorkbook.from_filelike(stream)
    sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names}
    name = chosen_table(
        [name for name, sheet in sheets.items() if _has_numbers(sheet.to_python(nrows=_TELLING_ROWS))], options, "sheet"
    )
    require_at_most(sheets[name].total_height * sheets[name].total_width, MAX_VALUES, "cells")
    text = io.StringIO()
    rows = sheets[name].to_python(skip_empty_area=False)  # so that a line's number is the row's
    csv.writer(text, lineterminator="\n").writerows([*map(_as_text, row)] for row in rows)
    text.seek(0)
    table = read_text(text, replace(options, delimiter=","), on_progress)
    return replace(table, notes=[f"the sheet is {quote(name)}", *table.notes])


def _has_numbers(rows: Iterable[Iterable[object]]) -> bool:
    return any(is_number(_as_text(cell)) for row in rows for cell in row)


def _as_text(cell: object) -> str:
    if not isinstance(cell, float):
        return " ".join(str(cell).split())
    text = repr(cell).removesuffix(".0")
    return f"{text}0" if text[-4:-3] == "." and is_number(text, ",") else text  # 1.2340 cannot be thousands
