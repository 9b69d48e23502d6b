"""Text as people and programs save it: the right numbers, or a refusal that names the place and the cure."""

import contextlib
from decimal import Decimal, localcontext
from math import inf, nan
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from iterfilter import InvalidData, IterfilterError, TooLarge
from iterfilter_checks.files import Options, Question, read_table

X = [[1.5, -2.25], [3.0, 4.5], [0.125, 6000.0]]
QUICK = settings(max_examples=300, deadline=None, derandomize=True, database=None)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("text") / "data.txt"

    def read(content, **options):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, Options(**options))

    return read


def rows(separator=",", labels=("", "", ""), end="\n", decimal="."):
    cells = [separator.join(repr(x).replace(".", decimal) for x in row) for row in X]
    return "".join(f"{label}{separator if label else ''}{row}{end}" for label, row in zip(labels, cells, strict=True))


R = ['"1"', '"2"', '"3"']
NAMED = {
    "plain": "a,b\n" + rows(),
    "BOM and CRLF": "\ufeffa,b\r\n" + rows(end="\r\n"),
    "CR": "a,b\r" + rows(end="\r"),
    "doubled CR": "a,b\r\r\n" + rows(end="\r\r\n"),
    "no last newline": "a,b\n" + rows().strip(),
    "blank rows": "\n,\na,b\n\n" + rows(end="\n , \n"),
    "tabs": "a\tb\n" + rows("\t"),
    "bars": "a|b\n" + rows("|"),
    "aligned": "   a    b\n" + rows("    ", end="  \n"),
    "padded tabs": "a \t b\n" + rows("  \t "),
    "padded": "a, b\n" + rows(" , "),
    "decimal commas": "a;b\n" + rows(";", decimal=","),
    "decimal commas and spaces": "a b\n" + rows(" ", decimal=","),
    "sep line": "sep=;\na;b\n" + rows(";", decimal=","),
    "trailing separators": "a,b,\n" + rows(end=",\n"),
    "trailing separators below": "a,b\n" + rows(end=",,\n"),
    "trailing separator above": "a,b,\n" + rows(),
    "quoted": '"a","b"\n"1.5","-2.25"\n"3","4.5"\n"0.125","6000"\n',
    "quoted decimal commas": 'a,b\n"1,5","-2,25"\n3,"4,5"\n"0,125",6000\n',
    "title": "Trial 3 of 2024\n\na,b\n" + rows(),
    "padded title": "Trial;\n;\na;b\n" + rows(";"),
    "wide title": "Trial, second try\n\na,b\n" + rows(),
    "spaced title": "The second trial\na b\n" + rows(" "),
    "comments": "# made in 2024\na,b\n" + rows() + "# the end\n",
    "savetxt": "# a b\n" + rows(" "),
    "savetxt with commas": "# notes\n# a,b\n" + rows(),
    "hash": "#a,b\n" + rows(),
    "write.csv": '"","a","b"\n' + rows(labels=R),
    "write.csv2": '"";"a";"b"\n' + rows(";", R, decimal=","),
    "write.table": '"a" "b"\n' + rows(" ", R),
    "write.table of a subset": '"a"\t"b"\n' + rows("\t", ['"7"', '"2"', '"40"']),
    "write.table unquoted": "a b\n" + rows(" ", "123"),
    "write.table with decimal commas": '"a" "b"\n' + rows(" ", R, decimal=","),
    "id": "ID,a,b\n" + rows(labels=["17", "4", "9"]),
    "number sign": "#,a,b\n" + rows(labels="123"),
    "saved twice by pandas": ",Unnamed: 0,a,b\n" + rows(labels=["0,0", "1,1", "2,2"]),
    "text": "town,a,b\n" + rows(labels=["Le Mans", '"Bath, Avon"', '"two\nlines"']),
    "dates": "day,a,b\n" + rows(labels=["2024-01-02", "3/1/2024", "04.01.2024"]),
    "hashes": "key,a,b\n" + rows(labels=["12ab34cd56ef", "98ab34cd56ef", "ffab34cd56ef"]),
    "labels that end in numbers": "s\ta\tb\n" + rows("\t", ["run 1", "run 2", "run 3"]),
    "empty first column": ",a,b\n" + rows(labels="   "),
    "Windows-1252": ("Größe in €\n\nOrt;a;b\n" + rows(";", "ÄÖÜ", decimal=",")).encode("cp1252"),
    "Excel's Unicode Text": ("a\tb\r\n" + rows("\t", end="\r\n")).encode("utf-16"),
    "file names": "file,a,b\n" + rows(labels=["0000.jpg", "0001.jpg", "0002.jpg"]),
    "age groups": "age,a,b\n" + rows(labels=["18-24", "25-34", "65+"]),
    "addresses": "where,a,b\n" + rows(labels=["12 High St", "3 Mill Lane", "221b Baker St"]),
    "an empty column": "a,c,b\n" + rows(",,"),
    "a column of NA": "a,c,b\n" + rows(",NA,"),
    "places": "place,a,b\n" + rows(labels=["1st", "2nd", "3rd"]),
    "a key": "user_id,a,b\n" + rows(labels=["17", "4", "9"]),
    "units": "a,b\ncm,kg\n" + rows(),
    "groups of columns": ",size,size\n,a,b\n" + rows(labels="012"),
    "details of the export": "Rate,100,\nBy,me,\ns,a,b\n" + rows(labels="xyz"),
    "ARFF": "% 1. Title\n%  4.3 7.9 5.84\n@relation r\n@attribute a real\n@attribute 'b' real\n@data\n" + rows(),
    "other spellings": "a b\n+1.5 −2.25\n3. 4.5D+00\n.125 6E3\n",
}


@pytest.mark.parametrize("text", NAMED.values(), ids=NAMED)
def test_saved_forms_give_the_same_table(read, text):
    table = read(text)
    assert (table.values.tolist(), table.columns) == (X, ["a", "b"])


@pytest.mark.parametrize("separator", [",", ";", "\t", " ", ", "])
@pytest.mark.parametrize("labels", [("", "", ""), "xyz"])
def test_no_header(read, separator, labels):
    table = read(rows(separator, labels))
    assert table.values.tolist() == X
    assert "no header" in table.notes[0]


@pytest.mark.parametrize("shape", [(1, 2), (6, 2), (300, 40)])
@pytest.mark.parametrize("sep", [",", ";", "\t", " "])
@pytest.mark.parametrize("index", [True, False])
def test_pandas_default_header(read, shape, sep, index):
    values = np.random.default_rng(0).normal(size=shape)
    text = pd.DataFrame(values).to_csv(sep=sep, index=index, decimal="," if sep == ";" else ".")
    assert np.array_equal(read(text).values, values)


@pytest.mark.parametrize(
    ("text", "options", "values"),
    [
        ("5\n", {}, [[5]]),
        ("x\n1.5\n2\n", {}, [[1.5], [2]]),
        ("0\n1\n2\n", {}, [[0], [1], [2]]),
        (",0\n0,1.5\n1,2.5\n", {}, [[1.5], [2.5]]),
        ("a,b\n1,2\n3,4\n", {}, [[1, 2], [3, 4]]),
        ("1,2,3\n4,5,6\n", {}, [[1, 2, 3], [4, 5, 6]]),
        ("1,5 2,5\n3,5 4,25\n", {}, [[1.5, 2.5], [3.5, 4.25]]),
        ("salary\n52,100.50\n48,250.00\n61,900.25\n", {}, [[52100.5], [48250], [61900.25]]),
        ("weight\n7,5\n8\n6,25\n9,5\n", {}, [[7.5], [8], [6.25], [9.5]]),
        ("a;b\n1.200;0,5\n950;1\xa0234,25\n", {}, [[1200, 0.5], [950, 1234.25]]),
        ("a,b\n1.234,2.500\n3.100,4.321\n", {}, [[1.234, 2.5], [3.1, 4.321]]),
        ("  up down\n1931 2.5 1.5\n1932 3.5 2.5\n", {}, [[2.5, 1.5], [3.5, 2.5]]),
        ("  1.5\t2.5\n\t3.5\t4.5\n\t5.5\t6.5\n", {}, [[1.5, 2.5], [3.5, 4.5], [5.5, 6.5]]),
        ("a\tb\n1.200E+03\t2.500E+00\n", {}, [[1200, 2.5]]),
        ("400nm,410nm\n1,2\n3,4\n", {}, [[1, 2], [3, 4]]),
        ("0,1,2,label\n1.5,2.5,.5,cat\n3.5,4.5,.5,dog\n", {}, [[1.5, 2.5, 0.5], [3.5, 4.5, 0.5]]),
        ("Id,Vg\n0.25,1\n0.5,2\n", {}, [[0.25, 1], [0.5, 2]]),
        ("Trial 3 of 2024\nx\n1.5\n2\n", {}, [[1.5], [2]]),
        ('s,a\n"p\nq",1.5\n"r\ns",2\n', {}, [[1.5], [2]]),
        ("class\n3\n5\n", {}, [[3], [5]]),
        ("90,-40\n0.5,1.5\n-0.5,0.5\n", {}, [[90, -40], [0.5, 1.5], [-0.5, 0.5]]),
        ("100,100\n0.5,1.5\n-0.5,0.5\n", {}, [[100, 100], [0.5, 1.5], [-0.5, 0.5]]),
        ("a,b\n1,NA\n,2\n3,4\n-inf,1\n", {"non_finite": True}, [[1, nan], [nan, 2], [3, 4], [-inf, 1]]),
        ("x\n1,5\n2,25\n", {"decimal": ","}, [[1.5], [2.25]]),
        ("a;b\n1.234;2\n", {"decimal": ","}, [[1234, 2]]),
        ("a;b\n1.234;2\n", {"decimal": "."}, [[1.234, 2]]),
        ("a;b\n1,234;1 234,5\n", {"decimal": ","}, [[1.234, 1234.5]]),
        ('a,b\n"1,234",2\n', {"decimal": "."}, [[1234, 2]]),
        ("0,1\n5,7\n", {"header": True}, [[5, 7]]),
        ("0,1\n5,7\n", {"header": False, "delimiter": ","}, [[0, 1], [5, 7]]),
        ('"2019" "2020"\n"x" 5 7\n"y" 6 8\n', {}, [[5, 7], [6, 8]]),
        ("id,2019,2020\nx,5,7\n", {}, [[5, 7]]),
        ("2 3\n1 2 3\n4 5 6\n", {"skip": 1}, [[1, 2, 3], [4, 5, 6]]),
        ("s,a\nx,1\nTotal,1\n", {"skip_footer": 1}, [[1]]),
        ("s,a\nx,1\nTotal,1\n", {"skip_footer": 0}, [[1], [1]]),
        ("id,a,b,c\n9,1,NA,3\n", {"columns": "c,1-2"}, [[3, 9, 1]]),
        ("é,b\n1,2\n".encode("cp1252"), {"encoding": "cp1252"}, [[1, 2]]),
        ("a\tb\n1\t2\n".encode("utf-16"), {"encoding": "utf-16"}, [[1, 2]]),
    ],
)
def test_small_files_and_the_cures(read, text, options, values):
    np.testing.assert_array_equal(read(text, **options).values, np.array(values, float), strict=True)


def answers(read, text, **options):
    """The numbers, and the options that gave them, for every way to answer the questions about this text."""
    try:
        return [(read(text, **options).values.tolist(), options)]
    except Question as question:
        return [found for more in question.readings.values() for found in answers(read, text, **options | more)]


FLOATS, BELOW = "1.5,2.5,3.5\n1.25,2.75,3\n", [[1.5, 2.5, 3.5], [1.25, 2.75, 3]]
QUESTIONS = [
    ("1,2\n3,4\n", [[1, 2], [3, 4]], [[1.2], [3.4]]),
    ("Mass, kg\n7,5\n8,2\n", [[7, 5], [8, 2]], [[7.5], [8.2]]),
    ("x\n1,5\n2,25\n", [[5], [25]], [[1.5], [2.25]]),
    ("salary\n52,100\n48,250\n", [[52, 100], [48, 250]], [[100], [250]], [[52100], [48250]], [[52.1], [48.25]]),
    ("Stadt\tEinwohner\nA\t950\nB\t1.200\n", [[950], [1.2]], [[950], [1200]]),
    ("Stadt,Einwohner\nA,950\nB,1.200\n", [[950], [1.2]], [[950], [1200]]),
    ("a;b\n1,234;5\n", [[1234, 5]], [[1.234, 5]]),
    ("a;b\n" + "1;2\n" * 5000 + "1.234;5\n", *([[1, 2]] * 5000 + [[x, 5]] for x in (1.234, 1234))),
    ("city,2024,2023\nA,1.5,2.5\nB,1.6,2.4\n", [[1.5, 2.5], [1.6, 2.4]], [[2024, 2023], [1.5, 2.5], [1.6, 2.4]]),
    *(
        (f"{','.join(map(str, names))}\n{FLOATS}", BELOW, [names, *BELOW])
        for names in ([4000, 3998, 3996], [400.5, 401.0, 401.5], [17, 4, 9])
    ),
    ("0,1,2\n5,3,8\n", [[5, 3, 8]], [[0, 1, 2], [5, 3, 8]]),
    ("0\n0.5\n0.25\n", [[0.5], [0.25]], [[0], [0.5], [0.25]]),
    ("A,A,B\n1,2,1\n" + FLOATS, BELOW, [[1, 2, 1], *BELOW]),
    ("A,B,C\n1,2,3\n" + FLOATS * 2, BELOW * 2, [[1, 2, 3], *BELOW * 2]),
    (",7,7\n,1,2\nx,.5,.25\ny,3,4\n", *([*top, [0.5, 0.25], [3, 4]] for top in ([[1, 2]], [[7, 7], [1, 2]], []))),
    ("2 2\nthe 0.5 0.25\nof 3 4\n", [[0.5, 0.25], [3, 4]]),
    ("code,x\n02134,1.5\n10001,2\n", [[1.5], [2]], [[2134, 1.5], [10001, 2]]),
    ("up down\n1931 2.5 1.5\n1940 3.5 2.5\n", [[1931, 2.5, 1.5], [1940, 3.5, 2.5]], [[2.5, 1.5], [3.5, 2.5]]),
    ("2 3\n1 2 3\n4 5 6\n", [[1, 2, 3], [4, 5, 6]], [[2, 3], [5, 6]]),
    ("x,class\n1.5,0\n2.5,1\n", [[1.5], [2.5]], [[1.5, 0], [2.5, 1]]),
    ("0,1,label\n.5,1.5,7\n.25,2.5,7\n", [[0.5, 1.5], [0.25, 2.5]], [[0.5, 1.5, 7], [0.25, 2.5, 7]]),
    ("k,a\n1,5\n2,5\n3,5\n4,5\n5,5\n", [[5]] * 5, [[k, 5] for k in range(1, 6)]),
    ("a,b,\n1.5,2,3\n4.5,5,6\n", [[1.5, 2], [4.5, 5]], [[1.5, 2, 3], [4.5, 5, 6]]),
    ("a,b\n1,5%\n2,6%\n", [[1], [2]]),
    ("".join(f"{k:e} 5\n" for k in range(5)), [[5]] * 5, [[k, 5] for k in range(5)]),
    ("s,a\nx,1\ny,2\nTotal,3\n", [[1], [2]], [[1], [2], [3]]),
    ("s,a\nx,1\ny,3\nMean,2\nSD,1.4\n\nSource: us\n", [[1], [3]]),
    ("s,a\nx,1\ny,3\nMean,2\n" + ",\n" * 40, [[1], [3]], [[1], [3], [2]]),
    ("a,b\n1,5\n1,5\n3,5\n5,15\n", [[1, 5], [1, 5], [3, 5]], [[1, 5], [1, 5], [3, 5], [5, 15]]),
]


@pytest.mark.parametrize(("text", "readings"), [(q[0], q[1:]) for q in QUESTIONS], ids=lambda x: ascii(x)[:30])
def test_a_doubtful_file_gets_a_question_whose_answers_give_each_reading(read, text, readings):
    found = answers(read, text)
    assert all(options for _, options in found)
    assert [values for values, _ in found] == list(readings)


LONG = "1.5,2.5\n" * 9000


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no data"),
        ("a,b\n", "no numbers"),
        *(
            (f"a,b\n1,2\n3,{cell}\n5,6\n", "line 3, column 'b'.*--non-finite")
            for cell in ["", "NA", "nan", "inf", "#N/A", "1e999"]
        ),
        *(
            (f"a,b\n1,{cell}\n3,{other}\n", "line 2, column 'b'")
            for cell in ["1_0", "0x10", "5%", "$5", "3 kg", "1+2i", "½", "²", "①", "tensor(1.5)", "[1.5 2]"]
            for other in (4, cell)
            if other == 4 or cell not in ("1_0", "0x10")
        ),
        ("a,b\n1,inf\n2,inf\n", "line 2, column 'b'"),
        ("a,b\n#N/A,2\n3,4\n", "line 2, column 'a'"),
        ("a,b\n1,ND\n2,ND\n3,0.5\n", "line 2, column 'b'.*--columns 1"),
        ("a,b\n" + "1,soon\n" * 300 + "1,2\n", "line 302, column 'b'"),
        ("a,b\noops,oops\n1,2\n3,4\n", "line 2"),
        ('x\n""\n1\n2\n', "line 2, column 'x': the cell is empty"),
        ('x\n1\n""\n2\n', "line 3, column 'x': the cell is empty"),
        (LONG + "1.5,x\n", "line 9001, column '2'"),
        (LONG + "1.5\n1,2,3\n", "line 9001.*does not fit"),
        (LONG + '"1.5,2\n3,4\n', "line 9001 has a stray quote"),
        ("a,b\n" + "[" * 100_000 + ",2\n3,4\n", "line 2, column 'a'"),
        ("1.5,2.x\n3,4\n5,6\n", "line 1.*--header"),
        ("l.5\n2.5\n3.5\n", "line 1"),
        ("NA\n2.5\n3.5\n", "line 1"),
        ("1.5 2.5\n3,4.5\n5,6.5\n", "line 1.*Correct it$"),
        ("New York 1 2\nAyr 3 4\nEly 5 6\n", "line 1.*Correct it$"),
        ("1.5,2.5\n1,2,3\n4,5,6\n", "line 1.*--skip 1"),
        ("a,b\n1.5,2,3\n4.5,5,6\n", "line 1"),
        ("a;b\n1,5;1.234\n", "line 2.*--decimal"),
        ("a;b\n1,5;2,5\n1.5;2\n", "line 3, column 'a'.*decimal mark"),
        ("s,a\nTotal,3\nx,1\ny,2\n", "'Total'.*--skip-footer 0"),
        (b"[[1, 2],\n [3, 4],\n [5, 6]]", "JSON"),
        (bytes(100), "neither text"),
    ],
    ids=lambda value: ascii(value)[-30:],
)
def test_refusals(read, text, message):
    with pytest.raises(InvalidData, match=f"(?s){message}"):
        read(text)


def test_a_column_that_starts_late_can_be_kept(read):
    text = "a,b\n" + "1,\n" * 300 + "1,2\n"
    assert [values[-1] for values, _ in answers(read, text, non_finite=True)] == [[1, 2], [1]]


def test_a_quoted_cell_may_go_on_into_the_next_block(read):
    text = "s,a\n" + '"p\nq\nr",1.5\n' * 20_000
    table = read(text)
    assert (table.values.tolist(), table.labels) == ([[1.5]] * 20_000, ["p\nq\nr"] * 20_000)
    with pytest.raises(Question, match=r"line 60002 .* may sum up"):
        read(text + "Mean,1.5\n")


def test_a_last_row_without_numbers_is_a_note_or_corrupted(read):
    found = answers(read, "s,a\nx,1\ny,2\nz,\n")
    assert [(len(values), options) for values, options in found] == [(2, {"skip_footer": 1}), (3, {"non_finite": True})]


def test_a_word_is_not_a_missing_cell(read):
    with pytest.raises(InvalidData, match="'oops' is not a number"):
        read("a,b\n1,2\n3,oops\n5,6\n", non_finite=True)


def test_all_that_is_left_out_is_reported(read):
    table = read("x\nMy title\n\nid,s,a\n7,p,1\n\n# aside\n8,q,2\nend\n", skip=1, skip_footer=1)
    notes = "\n".join(table.notes)
    for part in "lines 1 to 1", "My title", "'id'", "'s'", "blank lines 3, 6", "comments on lines 7", "lines 9":
        assert part in notes
    assert (table.values.tolist(), table.labels) == ([[1], [2]], ["7", "8"])


def test_integers_beyond_float64_are_reported(read):
    assert "lose digits" in read("a\n1700000000000000001\n").notes[-1]


def test_shared_names(read):
    assert read("a,a,b\n1,2,3\n").columns == ["a[1]", "a[2]", "b"]
    for columns, message in ("a", "by position"), ("z", "no column 'z'"), ("3,b", "twice"), ("2-4", "1 to 3"):
        with pytest.raises(IterfilterError, match=message):
            read("a,a,b\n1,2,3\n", columns=columns)


def test_limits(read, monkeypatch):
    monkeypatch.setattr("iterfilter_checks.files.text.MAX_VALUES", 10_000)
    with pytest.raises(TooLarge, match="10,000 numbers"):
        read(LONG)
    monkeypatch.setattr("iterfilter_checks.files.reading.MAX_BYTES", 100)
    with pytest.raises(TooLarge, match="100 bytes"):
        read(LONG)


@QUICK
@given(st.floats(-1e308, 1e308))
def test_numbers_are_correctly_rounded_next_to_a_tie(read, x):
    with localcontext(prec=1200):
        tie = (Decimal(x) + Decimal(np.nextafter(x, np.inf))) / 2
        cells = [repr(x), *(f"{value:e}" for value in (tie, tie.next_plus(), tie.next_minus()))]
    for form in "{}", '"{}"':  # by the shortcut, and without it
        assert read("\n".join(["x", *map(form.format, cells)])).values.ravel().tolist() == [*map(float, cells)]


@QUICK
@given(
    st.lists(st.sampled_from([*'012,,;; \t\n\n\n"#.-a', "1.5", "id", "NA", "sep=", "# "]), max_size=25),
    st.sampled_from([None, True, False]),
)
def test_any_text_gives_a_table_or_a_message(read, pieces, header):
    with contextlib.suppress(InvalidData):
        table = read("".join(pieces), header=header)
        assert table.values.size and np.isfinite(table.values).all()
        assert len(table.columns) == table.values.shape[1]


@QUICK
@given(st.data(), st.sampled_from(",;\t "), st.booleans())
def test_the_shortcut_changes_nothing(read, data, delimiter, labelled):
    good = st.floats(allow_nan=False, allow_infinity=False).map(repr) | st.integers(-(2**65), 2**65).map(str)
    odd = st.sampled_from(["", " ", "[1]", "1]", "true", "null", '"2"', "1,5", "1 2", "1e999", "#", "a", "01", "\n"])
    d = data.draw(st.integers(1, 3))
    table = [["r"] * labelled + [data.draw(good) for _ in range(d)] for _ in range(4)]
    if data.draw(st.booleans()):
        table[-1][data.draw(st.integers(0, d + labelled - 1))] = data.draw(odd)
    text = "".join(delimiter.join(row) + "\n" for row in [list("wxyz")[: d + labelled], *table])

    def outcome():
        try:
            found = read(text)
        except InvalidData as error:
            return str(error)
        return found.values.tolist(), found.labels, found.notes

    with mock.patch("iterfilter_checks.files.text._Body._add_plain", return_value=False):
        expected = outcome()
    assert outcome() == expected
