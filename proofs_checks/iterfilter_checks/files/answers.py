"""Someone's mean or weights, from a file or typed out. The length is known, and that settles most questions."""

import io
import json
import os
import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from iterfilter import validation
from iterfilter.errors import InvalidData
from iterfilter_checks.files.cells import is_number, value
from iterfilter_checks.files.columns import distinct_names
from iterfilter_checks.files.reading import STDIN, opened, read_stream
from iterfilter_checks.files.table import MAX_BYTES, Options, Question, Table, quote, require_at_most

_TRUTH = re.compile(rb"(?im)(?<![^\s,;\"\[])(?:(true)|false)(?![^\s,;\"\]])")


def read_vector(source: str, length: int, key: str) -> Table:
    """`length` numbers as a column, with their names as labels. Of a JSON object, they are those under `key`."""
    if source != STDIN and not os.path.exists(source):
        words = re.split(r"\s*,\s*|\s+", _as_digits(os.fsencode(source)).decode(errors="replace").strip("[]() \n"))
        if not all(is_number(word, ".") for word in words):
            raise InvalidData(f"{quote(source)} is neither a file nor a list of numbers such as 1.5,-2,3e8")
        if len(words) != length:
            raise InvalidData(f"{quote(source)} has {len(words)} numbers, but a list of {length} is needed")
        return Table(np.array([[value(word, ".")] for word in words]), ["value"])
    with opened(source) as stream:
        content = stream.read(MAX_BYTES // 4 + 1)
        require_at_most(len(content), MAX_BYTES // 4, "bytes")
        if re.match(r'\s*(\[|\{\s*")', content[:200].decode(json.detect_encoding(content), "ignore")):
            readings: list[Table | InvalidData] = [_from_json(content, key)]
        else:
            readings = [*_readings(content if b"\0" in content else _as_digits(content), Options(skip_footer=0))]
        vectors = [vector for table in readings if isinstance(table, Table) and (vector := _vector(table, length, key))]
        # Any weights give a true bound, so the likeliest will do; a mean must be the one that was meant.
        if len({vector.values.tobytes() for vector in vectors}) == 1 or (vectors and key == "weights"):
            return vectors[0]
        if isinstance(first := readings[0], Table):
            n, d = first.values.shape
            raise InvalidData(f"it has {n} × {d} numbers, but one row or column of {length} is needed")
        doubt = re.sub(r"\.( Correct it.*| Choose:)?$", "", str(first).partition("\n")[0])
        raise InvalidData(f"{doubt}. Correct it, or save it as .npy: the options for reading apply to the data only")


def _as_digits(text: bytes) -> bytes:
    return _TRUTH.sub(lambda match: b"1" if match[1] else b"0", text)


def _from_json(content: bytes, key: str) -> Table:
    try:
        found, names = json.loads(content), None
    except (ValueError, RecursionError) as error:
        raise InvalidData(f"it is not JSON: {error}") from None
    if isinstance(found, dict) and isinstance(found.get(key), list | dict):
        found, names = found[key], found.get("columns") if key == "mean" else None
    if isinstance(found, dict):
        found, names = [*found.values()], [*found]
    values = validation.points(found, key)
    return Table(values, [key], [*map(str, names)] if isinstance(names, list) and len(names) == len(values) else None)


def _readings(content: bytes, options: Options) -> Iterator[Table | InvalidData]:
    """The table, or the question and what each answer leads to. No answer may drop a line or a bad cell."""
    try:
        yield read_stream(io.BytesIO(content), options)
    except InvalidData as error:
        yield error
        answers = error.readings.items() if isinstance(error, Question) else ()
        for words, answer in answers:
            name = next(iter(answer))
            if getattr(options, name) is None and (name in ("header", "delimiter", "table") or "average" in words):
                yield from _readings(content, replace(options, **answer))


def _vector(table: Table, length: int, key: str) -> Table | None:
    X, names = table.values, table.labels
    if X.shape == (length, 2) and (X[:, 0] == np.arange(length)).all():  # a pandas Series with its index
        X = X[:, 1:]
    elif X.shape == (length + 1, 1) and X[0, 0] == 0 and key == "weights":  # or under its default name, 0
        X = X[1:]
    elif X.shape == (1, length) and length > 1:
        X, names = X.T, None if table.columns == distinct_names(None, length) else table.columns
    return Table(X, ["value"], names, table.notes) if X.shape == (length, 1) else None
