"""Random tables, saved in the ordinary ways: the same numbers or a question that leads to them, never other numbers."""

import csv
import io
from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given, note
from hypothesis import strategies as st

from iterfilter_checks.files import Options, Question, read_table
from tests.seeded import cases

LABELS = [
    "p{}".format,
    "run {}".format,
    "{:04}.jpg".format,
    "{} High St".format,
    "Bath, Avon; {}a".format,
    "Zoë {}b".format,
    lambda i: f"2024-01-{i % 28 + 1:02} 10:30",
    lambda i: f"{i % 28 + 1}.01.2024",
    lambda i: f"{5 * i}-{5 * i + 4}",
]
WORDS = ["x{}".format, "mass {} (kg)".format, "{}00nm".format, "Größe, {}a".format]
NUMBERS = [str, lambda j: str(2024 - j), lambda j: str(4000 - 2 * j), lambda j: str(400.5 + j / 2)]


@dataclass
class Saved:
    values: list
    content: bytes
    is_clear: bool  # whether a question would be needless


def save(seed):
    rng = np.random.default_rng(seed)

    def pick(options):
        return options[rng.integers(len(options))]

    n, d = pick([3, 5, 12, 40, 230]), pick([1, 2, 3, 7])
    delimiter, places = pick(",,,;\t| "), pick([0, 1, 2, 3, 6])
    mark = pick(".,") if delimiter in ",;\t" else "."
    # Only its neighbours can show that 1.200 is a whole number, and a program that writes commas does not group.
    grouped = rng.random() < 0.25 and (delimiter in ";\t" or (delimiter == "," and (places > 0 or mark == ".")))
    X = rng.normal(pick([0, 5, 70, 9000]), pick([1, 30, 900]), (n, d))
    cells = [[f"{x:{',' * grouped}.{places}f}" for x in row] for row in X]
    values = [[float(cell.replace(",", "")) for cell in row] for row in cells]
    rows = [[cell.translate(str.maketrans(".,", ",.")) if mark == "," else cell for cell in row] for row in cells]

    # A name that is a number can be told from data only if it is unlike the data.
    name = pick([None, *WORDS, *WORDS, *(NUMBERS if d > 2 and places > 1 else [])])
    header = name and [name(j) for j in range(d)]
    label = pick([None, None, "index", pick(LABELS), pick(LABELS)] if header else [None, pick(LABELS)])
    if label:
        at = 0 if label == "index" else pick([0, 0, d])
        for i, row in enumerate(rows):
            row.insert(at, str(i) if label == "index" else label(i))
        if header:
            header.insert(at, pick(["", "id"]) if label == "index" else "what")
    title = pick([[], [], [], [["Results"], []], [["Trial 3, second try"], []], [["# made in 2024"]]])
    footer = pick([[]] * 6 + [[["Source: us"]], [["Total", *rows[0][1:]]]]) if len(rows[0]) > 1 else []

    text, quoting = io.StringIO(), pick([csv.QUOTE_MINIMAL] * 4 + [csv.QUOTE_ALL])
    text.writelines(f"{''.join(line)}\n" for line in title)
    writer = csv.writer(text, delimiter=delimiter, lineterminator=pick(["\n", "\r\n"]), quoting=quoting)
    writer.writerows([*([header] if header else []), *rows, *footer])
    is_clear = name in WORDS and places not in (0, 3) and n > 5 and d > 1 and not footer
    return Saved(values, text.getvalue().encode(pick(["utf-8", "utf-8", "utf-8-sig", "cp1252", "utf-16"])), is_clear)


def outcomes(path, **options):
    try:
        yield read_table(path, Options(**options)).values.tolist()
    except Question as question:
        for answer in question.readings.values():
            if not answer.items() <= options.items():
                yield from outcomes(path, **options | answer)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("tables") / "data.txt"


@cases(300)
@given(st.integers(0, 2**32))
def test_the_same_numbers_or_a_question(path, seed):
    saved = save(seed)
    note(saved.content[:400])
    path.write_bytes(saved.content)
    try:
        assert read_table(path).values.tolist() == saved.values
    except Question:
        assert not saved.is_clear
        assert saved.values in outcomes(path)
