import csv

import numpy as np
import pandas as pd
import pytest

from iterfilter import InvalidData
from iterfilter_checks.files.answers import read_vector
from iterfilter_checks.files.weights import write_weights


def test_written_weights_come_back_and_labels_stay_text(tmp_path):
    labels = ["=1+1", "@x", "-2", "007", "1/2", "a;=1", "12", 'É, "b"', "Total"]
    weights = [5e-324, 0.0, *(k / 70 for k in range(7))]
    write_weights(path := tmp_path / "w.csv", weights, labels)
    with path.open(encoding="utf-8") as file:
        assert [row["id"] for row in csv.DictReader(file)] == [
            *("'=1+1", "'@x", "'-2", "'007", "'1/2", "a;'=1"),
            *labels[6:],
        ]
    assert read_vector(str(path), 9, "weights").values.ravel().tolist() == weights


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        *((text, None) for text in ["1.5,2\n", "1.5\n2\n", "0\n1.5\n2.0\n", "[1.5, 2]", '{"mean": [1.5, 2]}']),
        *((text, ["b", "a"]) for text in ["b,a\n1.5,2\n", ",0\nb,1.5\na,2\n", '{"b": 1.5, "a": 2}']),
    ],
)
def test_a_mean_in_a_file(tmp_path, text, labels):
    (path := tmp_path / "mean.csv").write_text(text)
    mean = read_vector(str(path), 2, "mean")
    assert (mean.values.ravel().tolist(), mean.labels) == ([1.5, 2], labels)


@pytest.mark.parametrize("dtype", [bool, int, float])
@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("index", [True, False])
@pytest.mark.parametrize("name", [None, "kept"])
@pytest.mark.parametrize("kept", [[1, 0, 1], [0, 1, 1, 1, 0, 1]])
def test_a_series_as_weights(tmp_path, kept, name, index, header, dtype):
    pd.Series(kept, dtype=dtype, name=name).to_csv(path := tmp_path / "w.csv", header=header, index=index)
    assert read_vector(str(path), len(kept), "weights").values.ravel().tolist() == kept


def test_a_mean_in_an_array(tmp_path):
    np.save(path := tmp_path / "mean.npy", [1.5, 2])
    assert read_vector(str(path), 2, "mean").values.ravel().tolist() == [1.5, 2]


@pytest.mark.parametrize("text", ["-1.5,2e3", "[-1.5, 2000]", "[-1.5  2000. ]"])
def test_a_typed_mean(text):
    assert read_vector(text, 2, "mean").values.ravel().tolist() == [-1.5, 2000]


@pytest.mark.parametrize(("text", "message"), [("1,2,3", "of 2 is needed"), ("absent.csv", "neither"), ("1,,2", "nei")])
def test_refusals(text, message):
    with pytest.raises(InvalidData, match=message):
        read_vector(text, 2, "mean")
