import numpy as np
import pandas as pd
import pytest

from iterfilter import InvalidData, InvalidParameter, TooLarge, robust_mean


@pytest.mark.parametrize(
    ("X", "message"),
    [
        ([[1, 2], [3, np.nan]], "nan at row 1, column 1"),
        ([1, -np.inf], "-inf at row 1, column 0"),
        ([[1e308, 1e308], [np.inf, 0]], "inf at row 1, column 0"),
        ([], "empty"),
        (np.empty((3, 0)), r"empty: its shape is \(3, 0\)"),
        ([[1, 2], [3, 4], [5]], "ragged: row 2 has 1 values, but row 0 has 2"),
        ([1j, 2], "complex"),
        ([[1, None]], "None at row 0, column 1"),
        (["1", "2"], "text or dates"),
        (pd.DataFrame({"x": [1, 2], "name": ["a", "b"]}), "'a' at row 0, column 1"),
        (pd.DataFrame({"x": [1, 2], "y": pd.array([1, None], "Int64")}), "row 1, column 1"),
        (np.ma.array([1, 2], mask=[0, 1]), "None at row 1, column 0"),
        (np.zeros((2, 2, 2)), r"shape \(2, 2, 2\)"),
        (3.0, "a single float"),
        ({"a": 1}, "a single dict"),
        ([1, 10**400], "too large for float64 at row 1"),
        (2**60 + np.arange(5), "subtract a common offset"),
        ([2**70 + 1, 2**70 + 3], "subtract a common offset"),
    ],
)
def test_bad_data_is_named(X, message):
    with pytest.raises(InvalidData, match=message):
        robust_mean(X, 0.1, 1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"eta": 0.5}, "below 1/2"),
        ({"eta": 10}, r"0\.1 for 10%"),
        ({"eta": -0.1}, "eta must be finite and at least 0"),
        ({"eta": np.nan}, "eta must be finite"),
        ({"eta": "0.1"}, "eta must be one real number"),
        ({"eta": None}, "eta must be one real number"),
        ({"sigma": -1}, "sigma must be finite and at least 0"),
        ({"sigma": np.inf}, "sigma must be finite"),
        ({"sigma": np.ones(2)}, "sigma must be one real number"),
        ({"sigma": True}, "sigma must be one real number"),
        ({"threshold": -1}, "threshold must be finite"),
        ({"sigma": None, "threshold": 9}, "needs sigma"),
        ({"digits": 5}, "from 15 to 1000"),
        ({"digits": 50.0}, "whole number"),
    ],
)
def test_bad_parameters_are_named(arguments, message):
    with pytest.raises(InvalidParameter, match=message):
        robust_mean([1, 2, 3], **{"eta": 0.1, "sigma": 1} | arguments)


@pytest.mark.parametrize(
    ("shape", "digits"), [((3, 1), 1001), ((101, 101), 50), ((10**6, 5), 50), ((20_001, 20_001), None)]
)
def test_input_past_a_limit_is_refused(shape, digits):
    with pytest.raises(TooLarge, match="limit"):
        robust_mean(np.broadcast_to(0.0, shape), 0.1, 1, digits=digits)


def test_numpy_scalars_are_parameters():
    assert robust_mean([0, 0, 9], np.float32(0.4), np.array(0), digits=np.int64(20)).iterations == 1
