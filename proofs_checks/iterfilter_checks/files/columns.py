"""Which columns are averaged, and what they are called."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from itertools import filterfalse, groupby, islice

from iterfilter.errors import InvalidData, InvalidParameter
from iterfilter_checks.files.cells import counts_up, is_almost_number, is_missing, is_number, value
from iterfilter_checks.files.table import Question, quote, some

is_label_name = re.compile(
    r"#|id|index|row|row[._ ]?names?|unnamed: \d+(\.\d+)?|__index_level_\d+__|.*[._ ]id|(?-i:.*[a-z](ID|Id))", re.I
).fullmatch
_names_a_time = re.compile(r"(.*[._ ])?(date|timestamp)", re.I).fullmatch
_names_a_code = re.compile(r"(.*[._ ])?(class|label|cluster|category)|target|group|name|no\.?|zip|year", re.I).fullmatch
_is_padded = re.compile(r"0\d+").fullmatch
_LABELS, _TEXT, _EMPTY, _DOUBTFUL = "it labels the rows", "it holds text", "it is empty", "?"


class Columns:
    """From the first cells of each column: which are `used`, and which gives the rows their `label`, if any.

    The `watched` were left out for holding next to nothing, so a number further down shows that to be a mistake.
    """

    def __init__(self, names: Sequence[str] | None, samples: Sequence[Sequence[str]], request: str | None) -> None:
        self.names, self._given = distinct_names(names, len(samples)), names or ()
        roles = {j: role for j, sample in enumerate(samples) if (role := _role(j, names, sample))}
        self.used = [j for j in range(len(samples)) if roles.get(j, _DOUBTFUL) is _DOUBTFUL]
        doubtful = [j for j in self.used if j in roles]
        if request is not None:
            self.used = choose(request, names, len(samples))
        elif not self.used:
            raise InvalidData("no column holds measurements. Check --delimiter, or pass --columns")
        elif 0 < len(doubtful) < len(self.used):
            which = some([quote(self.names[j]) for j in doubtful])
            readings = {"average the other columns": self.without(*doubtful), f"average {which} too": self.without()}
            raise Question(f"{which} may label the rows, and not measure anything. Choose:", readings)
        left = sorted({*range(len(samples))} - {*self.used})
        self.label = next((j for j in left if roles.get(j, _EMPTY) is not _EMPTY), None)
        self.watched = [j for j in left if request is None and roles[j] is not _LABELS and len({*samples[j]}) < 5]
        if request is None:
            self.notes = [f"column {quote(self.names[j])} is not averaged: {roles[j]}" for j in left]
        else:
            self.notes = [f"columns not chosen: {some([quote(self.names[j]) for j in left])}"] if left else []

    def without(self, *left: int, adding: Sequence[int] = ()) -> dict[str, str]:
        """The option that asks for the columns in use but these."""
        kept = sorted({*self.used, *adding} - {*left})
        runs = ([j + 1 for _, j in run] for _, run in groupby(enumerate(kept), lambda pair: pair[1] - pair[0]))
        spans = (f"{r[0]}-{r[-1]}" if r[1:] or str(r[0]) in self._given else str(r[0]) for r in runs)
        return {"columns": ",".join(spans)}


def _role(j: int, names: Sequence[str] | None, sample: Sequence[str]) -> str | None:
    """Why column j is not averaged, or may not be; None if it is."""
    name, cells = names[j] if names else None, [*filterfalse(is_missing, sample)]
    if not cells:
        return None if any("inf" in cell.lower() for cell in sample) else _EMPTY
    whole = not any(value(cell) % 1 > 0 for cell in cells)
    if (names and not name and (not any(names[:j]) or counts_up(cells))) or (name and whole and is_label_name(name)):
        return _LABELS
    if not (holds_numbers(cells) or _holds_quantities(cells)):
        return _TEXT
    coded = whole and (_names_a_code(name or "") or any(map(_is_padded, cells)) or (cells[4:] and counts_up(cells)))
    return _DOUBTFUL if coded or name == "" or _names_a_time(name or "") else None


def holds_numbers(cells: Sequence[str]) -> bool:
    """Whether over a quarter of the different cells are numbers. Among many names, one may well be 1917."""
    distinct = set(cells)
    return any(islice((cell for cell in distinct if is_number(cell)), len(distinct) // 4, None))


def _holds_quantities(cells: Sequence[str]) -> bool:
    """Such as 5% or 3 kg, which must not pass for labels. Whole numbers with varying letters, 1st and 2nd, do."""
    almost = [cell for cell in cells if is_almost_number(cell)]
    one_unit = len({re.sub(r"[\W\d]", "", cell) for cell in almost}) == 1
    return 2 * len(almost) > len(cells) and (one_unit or any("." in cell or "," in cell for cell in almost))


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
