"""Workbooks, Parquet, MATLAB's files, archives and compression."""

import bz2
import gzip
import io
import lzma
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.io import savemat

from iterfilter import InvalidData, IterfilterError, TooLarge
from iterfilter_checks.files import Options, Question, read_table

X = np.array([[1.125, 950], [3.625, 1.375], [0.1, -2e-300]])
FRAME = pd.DataFrame({"who": ["p, 1", "q", "r"], "a": X[:, 0], "b": X[:, 1]})
CSV = FRAME.to_csv(index=False).encode()


def saved(write):
    write(buffer := io.BytesIO())
    return buffer.getvalue()


def zipped(**members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def workbook(**sheets):
    with pd.ExcelWriter(buffer := io.BytesIO()) as writer:
        for name, frame in sheets.items():
            frame.to_excel(writer, sheet_name=name, startrow=2, startcol=1)
    return buffer.getvalue()


FILES = {
    "gzip": gzip.compress(CSV),
    "bzip2": bz2.compress(CSV),
    "xz": lzma.compress(CSV),
    "zip": zipped(data=CSV),
    "npy.gz": gzip.compress(saved(lambda file: np.save(file, X))),
    "npz": saved(lambda file: np.savez_compressed(file, X)),
    "mat": saved(lambda file: savemat(file, {"X": X, "eta": 0.1, "about": "text"}, do_compression=True)),
    "sparse mat": saved(lambda file: savemat(file, {"X": sparse.csc_array(X)})),
    "xlsx": workbook(data=FRAME, empty=pd.DataFrame(), notes=pd.DataFrame({"by": ["us"]}, ["made"])),
    "parquet": FRAME.to_parquet(),
    "parquet with an index": FRAME.set_axis(pd.Index([7, 3, 5], name="k")).to_parquet(),
    "parquet of vectors": pd.DataFrame({"embedding": list(X)}).to_parquet(),
    "parquet.gz": gzip.compress(FRAME.to_parquet()),
}


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        (tmp_path / "data").write_bytes(content)
        return read_table(tmp_path / "data", Options(**options))

    return read


@pytest.mark.parametrize("name", FILES)
def test_each_gives_the_same_numbers_whatever_its_name(read, name):
    assert np.array_equal(read(FILES[name]).values, X)


@pytest.mark.parametrize("name", FILES)
def test_a_file_that_is_cut_short_gets_a_message(read, name):
    with pytest.raises(InvalidData):
        read(FILES[name][:-20] if name != "mat" else FILES[name][:170])


@pytest.mark.parametrize(
    "content",
    [
        saved(lambda file: np.savez(file, one=X, two=2 * X)),
        saved(lambda file: savemat(file, {"one": X, "two": 2 * X})),
        workbook(one=pd.DataFrame(X), two=pd.DataFrame(2 * X, columns=["a", "b"])),
    ],
    ids=["npz", "mat", "xlsx"],
)
def test_of_several_tables_the_user_names_one(read, content):
    for options in {}, {"table": "three"}:
        with pytest.raises(Question, match="--table two") as caught:
            read(content, **options)
    assert [read(content, **answer).values.tolist() for answer in caught.value.readings.values()] == [
        X.tolist(),
        (2 * X).tolist(),
    ]


def test_a_number_in_a_sheet_is_never_taken_for_thousands(read):
    assert read(workbook(s=pd.DataFrame({"a": [1.125, 2.375], "b": [5, 6]}))).values.tolist() == [
        [1.125, 5],
        [2.375, 6],
    ]
    with pytest.raises(InvalidData, match="'1,5' is not a number"):
        read(workbook(s=pd.DataFrame({"a": [1.125, "1,5", "2,5"]})))


@pytest.mark.parametrize("save", [lambda frame: workbook(s=frame), pd.DataFrame.to_parquet], ids=["xlsx", "parquet"])
def test_missing_cells(read, save):
    content = save(pd.DataFrame({"a": [1.5, None, 3], "b": pd.array([4, 5, None], "Int64")}))
    with pytest.raises(Question, match="--non-finite"):
        read(content)
    np.testing.assert_array_equal(read(content, non_finite=True).values, [[1.5, 4], [np.nan, 5], [3, np.nan]])


def test_nothing_is_unpickled(read):
    for content in saved(lambda file: np.savez(file, np.array([{}]))), zipped(**{"model/data.pkl": b"\x80\x02."}):
        with pytest.raises(InvalidData, match="never loaded"):
            read(content)


@pytest.mark.parametrize("pack", [gzip.compress, lambda content: zipped(data=content)])
def test_the_limit_counts_unpacked_bytes(read, monkeypatch, pack):
    monkeypatch.setattr("iterfilter_checks.files.reading.MAX_BYTES", 10_000)
    with pytest.raises(TooLarge, match="10,000 bytes"):
        read(pack(b"1.5\n" * 3000))


def test_a_missing_reader_names_the_extra(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "python_calamine", None)
    with pytest.raises(IterfilterError, match=r"pip install '\.\[files\]'"):
        read(FILES["xlsx"])
