import numpy as np
import pytest

from iterfilter import InvalidData, TooLarge
from iterfilter_checks.files import Options, read_table

X = np.arange(12.0).reshape(4, 3)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "data.npy"


@pytest.mark.parametrize("array", [X, np.asfortranarray(X), X.astype(">f4"), X.astype(np.int8), X[:, 0]])
def test_arrays_are_mapped_not_copied(path, array):
    np.save(path, array)
    values = read_table(path).values
    assert np.array_equal(values, array.reshape(4, -1))
    assert not values.flags.writeable


def test_columns(path):
    np.save(path, X)
    assert np.array_equal(read_table(path, Options(columns="2-3")).values, X[:, 1:])
    assert np.array_equal(read_table(path, Options(columns="3,1")).values, X[:, [2, 0]])


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (np.array([{}, 1], dtype=object), "pickled"),
        (np.zeros(2, dtype="f8,f8"), "records"),
        (np.zeros((2, 2, 2)), "shape"),
        (np.zeros((0, 2)), "shape"),
        (np.array(["1"]), "real numbers"),
        (X * 1j, "real numbers"),
        (np.array([[1, np.nan]]), "(?s)row 1, column '2'.*--non-finite"),
    ],
)
def test_refusals(path, array, message):
    np.save(path, array)
    with pytest.raises(InvalidData, match=message):
        read_table(path)


def test_damage(path):
    np.save(path, X)
    whole = path.read_bytes()
    for content, message in (whole[:-1], "cut short"), (whole * 2, "more follows"), (whole[:20], "damaged"):
        path.write_bytes(content)
        with pytest.raises(InvalidData, match=message):
            read_table(path)


def test_the_header_alone_shows_that_a_file_is_too_large(path):
    with path.open("wb") as file:
        np.lib.format.write_array_header_1_0(file, {"descr": "<f8", "fortran_order": False, "shape": (10**9, 9)})
    with pytest.raises(TooLarge):
        read_table(path)
