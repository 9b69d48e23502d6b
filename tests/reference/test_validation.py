import re
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import scipy.sparse

from iterfilter import InvalidData, InvalidParameter, TooLarge, robust_mean


@pytest.mark.parametrize(
    ("X", "message"),
    [
        ([[1, 2], [3, np.nan]], "nan at row 1, column 1"),
        ([1, -np.inf], "-inf at row 1, column 0"),
        ([[1e308, 1e308], [np.inf, 0]], "inf at row 1, column 0"),
        ([], "empty"),
        (pd.DataFrame(), "empty"),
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
        ([2**60 + 1, 2**60 + 2, 2**60 + 3, 0.5], "subtract a common offset"),
        (pd.DataFrame({"x": [0.5, 1, 2], "time": 2**60 + np.arange(3)}), "column 1 .* subtract a common offset"),
        (pd.Series([2**60 + 1, None, 2**60 + 2], dtype="Int64"), "subtract a common offset"),
        ([10**20 + Fraction(k, 3) for k in range(3)], "subtract a common offset"),
        ([Decimal("1e-400"), Decimal("2e-400")], "rescale"),
        ([1, Decimal("1e400")], "too large for float64 at row 1"),
        ([1, np.nan], "or pass non_finite=True"),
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
        ({"method": "quick"}, "one of lecture, fast, not 'quick'"),
        ({"non_finite": "no"}, "True or False"),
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


POINTS = np.array([[0, 1, 2, 3], [1, 1, 2, 2], [0, 0, 3, 3], [1, 0, 3, 2], [90, 90, 90, 90]], dtype=float)


@pytest.mark.parametrize(
    "X",
    [
        scipy.sparse.csr_array(POINTS),
        POINTS.reshape(5, 2, 2),
        POINTS.reshape(5, 2, 2).tolist(),
        [[row[:3].reshape(3, 1), row[3:]] for row in POINTS],
        [[row[:2], row[2:]] for row in POINTS],
        [{"weight": row[:3], "bias": row[3:]} for row in POINTS],
        pd.Series(list(POINTS)),
        np.rec.fromarrays(POINTS.T),
        iter(POINTS),
        [iter(row) for row in POINTS],
    ],
    ids=lambda X: type(X).__name__,
)
def test_following_the_advice_gives_the_right_mean(X):
    with pytest.raises(InvalidData) as refusal:
        robust_mean(X, 0.2, 1)
    code = re.search(r"(?:pass|join them:) (.*[\])])", str(refusal.value))[1]
    converted = eval(code, {"X": X, "np": np, "numpy": __import__("numpy.lib.recfunctions")})
    assert np.array_equal(robust_mean(converted, 0.2, 1).mean, robust_mean(POINTS, 0.2, 1).mean)


@pytest.mark.skipif(np.finfo(np.longdouble).nmant <= 52, reason="longdouble is float64 here")
def test_longdouble_is_rounded_only_where_that_is_harmless():
    X = np.array([0, 0, 0, 2], np.longdouble) + 2**60 + 127
    with pytest.raises(InvalidData, match="subtract a common offset"):
        robust_mean(X, 0, 1)
    assert robust_mean(X - X[0], 0, 1).mean.tolist() == [0.5]
    assert robust_mean((X - X[0]) / 3, 0, 1).mean == pytest.approx([1 / 6])


def test_numbers_that_float64_only_nearly_holds_are_taken():
    assert robust_mean([Decimal("0.1")] * 4 + [Decimal("0.6")], 0, 1).mean == pytest.approx([0.2])
    nanoseconds = 1_700_000_000 * 10**9 + 10**12 * np.arange(3) + 1
    assert robust_mean(nanoseconds, 0, 1e12).mean == pytest.approx([nanoseconds[1]], rel=1e-15)


class NarrowTensor:
    """As much as is used of a PyTorch tensor of bfloat16 that tracks gradients."""

    requires_grad = True

    def __init__(self, values, size=2):
        self.values, self.size, self.ndim = values, size, np.ndim(values)

    def __array__(self, *_, **__):
        raise RuntimeError("Can't call numpy() on Tensor that requires grad")

    def element_size(self):
        return self.size

    def is_floating_point(self):
        return True

    def float(self):
        return NarrowTensor(self.values, 4)

    def item(self):
        return self.values

    def numpy(self, *, force=False):
        assert force
        assert self.size == 4, "NumPy has no bfloat16"
        return np.float32(self.values)


def test_tensors_are_taken_whole_or_by_rows_and_as_parameters():
    expected = robust_mean(POINTS, 0.25, 1).mean
    for X in NarrowTensor(POINTS), list(map(NarrowTensor, POINTS)), [list(map(NarrowTensor, row)) for row in POINTS]:
        assert np.array_equal(robust_mean(X, NarrowTensor(0.25), NarrowTensor(1.0)).mean, expected)
