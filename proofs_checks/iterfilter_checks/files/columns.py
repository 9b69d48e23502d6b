"""Which columns are averaged, and what they are called."""

import csv
import re
from collections import Counter
from collections.abc import Sequence

from iterfilter.errors import InvalidParameter
from iterfilter_checks.files.table import quote, some

_LABEL_NAME = re.compile(r"|#|id|index|row|row[._ ]?names?|unnamed: \d+(\.\d+)?", re.I)


def is_label_name(name: str) -> bool:
    return bool(_LABEL_NAME.fullmatch(name))


def distinct_names(names: Sequence[str] | None, width: int) -> list[str]:
    """A column is known by its position, from 1, where its name is absent or shared."""
    if names is None:
        return [str(j) for j in range(1, width + 1)]
    count = Counter(names)
    return [name if name and count[name] == 1 else f"{name}[{j}]" for j, name in enumerate(names, 1)]


def choose(request: str, names: Sequence[str] | None, width: int) -> list[int]:
    """The indices that --columns asks for: names, positions from 1, and ranges such as 2-5. A name comes first."""
    chosen: list[int] = []
    for word in map(str.strip, next(csv.reader([request.replace("\n", " ")], skipinitialspace=True))):
        named = [j for j, name in enumerate(names or ()) if name == word]
        span = re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", word)
        if len(named) > 1:
            raise InvalidParameter(f"columns {some([j + 1 for j in named])} are all {quote(word)}; choose by position")
        if named:
            chosen += named
        elif span and 1 <= int(span[1]) <= int(span[2] or span[1]) <= width:
            chosen += range(int(span[1]) - 1, int(span[2] or span[1]))
        else:
            known = f", or the names {some([*map(quote, names)])}" if names else ""
            raise InvalidParameter(f"there is no column {quote(word)}; --columns takes positions 1 to {width}{known}")
    if not chosen or len(set(chosen)) < len(chosen):
        raise InvalidParameter("--columns must name at least one column, and none twice")
    return chosen
