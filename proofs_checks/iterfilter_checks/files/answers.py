"""Someone's mean and weights, from a file or typed out."""

import os
import re
from collections.abc import Sequence

import numpy as np

from iterfilter.errors import InvalidData
from iterfilter_checks.files.cells import NUMBER
from iterfilter_checks.files.reading import STDIN, read_table
from iterfilter_checks.files.table import Options, Table, quote, some


def read_vector(source: str, length: int, names: Sequence[str] = ()) -> Table:
    """One row or column of `length` numbers, as a column. If it carries these `names`, it is put in their order."""
    if source != STDIN and not os.path.exists(source):
        words = re.split(r"\s*,\s*|\s+", source.strip("[]() \n"))
        if not all(NUMBER.fullmatch(word) and word.isascii() and "d" not in word.lower() for word in words):
            raise InvalidData(f"{quote(source)} is neither a file nor a list of numbers such as 1.5,-2,3e8")
        table = Table(np.array([[float(word)] for word in words]), ["1"])
    elif source.lower().endswith(".json"):
        raise InvalidData(f"{quote(source)} is JSON; give the numbers as CSV or .npy, or type them: --mean=-1.5,2")
    else:
        try:
            table = read_table(source, Options(skip_footer=0))
        except InvalidData as error:
            table = _settle_header(source, length, error)
    n, d = table.values.shape
    if (n, d) not in ((length, 1), (1, length)):
        raise InvalidData(f"{quote(source)} has {n} × {d} numbers, but one row or column of {length} is needed")

    values, notes = table.values.reshape(-1, 1), list(table.notes)
    own = list(table.columns if n == 1 else table.labels or ())
    if own != list(names) and sorted(own) == sorted(names) and not all(map(str.isdigit, own)):
        position = {name: j for j, name in enumerate(own)}
        values = values[[position[name] for name in names]]
        notes.append(f"its entries were matched by name to the columns {some([*map(quote, names)])}")
    return Table(values, ["value"], None, notes)


def _settle_header(source: str, length: int, error: InvalidData) -> Table:
    """The length tells whether a first row such as 0 is pandas' header."""
    if os.path.isfile(source):
        for header in False, True:
            try:
                table = read_table(source, Options(header=header, skip_footer=0))
            except InvalidData:
                continue
            if table.values.size == length:
                return table
    raise InvalidData(f"{error}. (Those options apply to the data only: correct this file, or save it as .npy.)")
