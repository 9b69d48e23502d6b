"""Text as people and programs save it: the right numbers, or a refusal that names the place and the cure."""

import contextlib
from decimal import Decimal, localcontext
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from iterfilter import InvalidData, IterfilterError, TooLarge
from iterfilter_checks.files import Options, read_table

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
        ("1,2\n3,4\n", {}, [[1, 2], [3, 4]]),
        ("x\n1,5\n2,25\n", {"decimal": ","}, [[1.5], [2.25]]),
        ("a;b\n1.234;2\n", {"decimal": ","}, [[1234, 2]]),
        ("a;b\n1.234;2\n", {"decimal": "."}, [[1.234, 2]]),
        ("a;b\n1,234;1 234,5\n", {"decimal": ","}, [[1.234, 1234.5]]),
        ('a,b\n"1,234",2\n', {"decimal": "."}, [[1234, 2]]),
        ("0,1\n5,7\n", {"header": True}, [[5, 7]]),
        ("0,1\n5,7\n", {"header": False}, [[0, 1], [5, 7]]),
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
    assert read(text, **options).values.tolist() == values


LONG = "1.5,2.5\n" * 9000


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no data"),
        ("a,b\n", "no numbers"),
        *((f"a,b\n1,2\n3,{cell}\n5,6\n", "line 3, column 'b'") for cell in ["", "NA", "nan", "inf", "#N/A", "1e999"]),
        *((f"a,b\n1,{cell}\n3,4\n", "line 2, column 'b'") for cell in ["oops", "1_0", "0x10", "5%", "1 2", "1+2i"]),
        ("a\tb\tc\n1\t \t2\n3\t \t4\n", "line 2, column 'b'"),
        ("a,b\n#N/A,2\n3,4\n", "line 2, column 'a'"),
        ("a,b\n1,NA\n2,NA\n", "line 2, column 'b'"),
        ("a,b\n1,5%\n2,6%\n", "line 2, column 'b'"),
        ("a,b\n1,ND\n2,ND\n3,0.5\n", "line 4, column 'b'.*--columns"),
        ("a,b\n" + "1,soon\n" * 300 + "1,2\n", "line 302, column 'b'"),
        ("a,b\noops,oops\n1,2\n3,4\n", "line 2, column 'a'"),
        ('x\n1\n""\n2\n', "line 3, column 'x': the cell is empty"),
        (LONG + "1.5,x\n", "line 9001, column '2'"),
        (LONG + "1.5\n1,2,3\n", "line 9001.*does not fit"),
        (LONG + '"1.5,2\n3,4\n', "line 9001 has a stray quote"),
        ("1.5,2.x\n3,4\n5,6\n", "line 1.*column 2.*--header"),
        ("l.5\n2.5\n3.5\n", "line 1"),
        ("NA\n2.5\n3.5\n", "line 1"),
        ("1.5 2.5\n3,4.5\n5,6.5\n", "line 1.*--skip 1"),
        ("1.5,2.5\n1,2,3\n4,5,6\n", "line 1.*--skip 1"),
        ("r 1.5\ns 1 2\nt 3 4\n", "line 1.*--skip 1"),
        ("a,b\n1.5,2,3\n4.5,5,6\n", "line 1"),
        ("a,b,\n1.5,2,3\n4.5,5,6\n", "column 3 has no name"),
        ("0,1,2\n5,3,8\n2,2,2\n", "--header or --no-header"),
        ("0\n0.5\n0.25\n", "--header or --no-header"),
        ("land,2019,2020\nx,5,7\ny,6,8\n", "--header or --no-header"),
        ("400,450,500\n.1,.2,.3\n", "--header or --no-header"),
        ("x\n1,5\n2,25\n", "--decimal"),
        ("1,05\n2,25\n", "--decimal"),
        ("a;b\n1,234;5\n", "line 2.*--decimal"),
        ("a;b\n1.234;5\n", "line 2.*--decimal"),
        ("a;b\n1,5;1.234\n", "line 2, column 'b'.*--decimal"),
        ("s,a\nx,1\ny,2\nTotal,3\n", "line 4.*--skip-footer 1"),
        ("é,b\n1,2\n".encode("cp1252"), "--encoding"),
        (b"PK\x03\x04\x14\0", r"\.xlsx"),
        (b"MATLAB 5.0 MAT-file", "writematrix"),
        (b"[[1, 2],\n [3, 4],\n [5, 6]]", "JSON"),
        (bytes(100), "neither text"),
    ],
    ids=lambda value: ascii(value)[-30:],
)
def test_refusals(read, text, message):
    with pytest.raises(InvalidData, match=message):
        read(text)


def test_all_that_is_left_out_is_reported(read):
    table = read("x\nMy title\n\nid,s,a\n7,p,1\n\n# aside\n8,q,2\nend\n", skip=1, skip_footer=1)
    notes = "\n".join(table.notes)
    for part in "lines 1 to 1", "My title", "'id'", "'s'", "blank lines 3, 6", "comments on lines 7", "lines 9":
        assert part in notes
    assert (table.values.tolist(), table.labels) == ([[1], [2]], ["7", "8"])


def test_doubtful_data_is_kept_and_reported(read):
    assert "counts the rows" in read("k,a\n1,5\n2,5\n3,5\n4,5\n5,5\n").notes[-1]
    assert "sum of the others" in read("a,b\n1,5\n1,5\n3,5\n4,5\n9,20\n").notes[-1]
    assert "lose digits" in read("a\n1700000000000000001\n").notes[-1]
    assert "may label" in read("user_id,b\n8,5\n").notes[-1]


def test_shared_names(read):
    assert read("a,a,b\n1,2,3\n").columns == ["a[1]", "a[2]", "b"]
    for columns, message in ("a", "by position"), ("z", "no column 'z'"), ("3,b", "twice"), ("2-4", "1 to 3"):
        with pytest.raises(IterfilterError, match=message):
            read("a,a,b\n1,2,3\n", columns=columns)


def test_limits(read, monkeypatch):
    monkeypatch.setattr("iterfilter_checks.files.text.MAX_VALUES", 10_000)
    with pytest.raises(TooLarge, match="10,000 numbers"):
        read(LONG)
    monkeypatch.setattr("iterfilter_checks.files.reading.MAX_TEXT_BYTES", 100)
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

    with mock.patch("iterfilter_checks.files.text.plain_rows", return_value=None):
        expected = outcome()
    assert outcome() == expected
