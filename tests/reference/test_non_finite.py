import numpy as np
import pandas as pd
import pytest

from iterfilter import AssumptionViolated, robust_mean, steps
from iterfilter_checks import Claim, Instance, check_run

each_method = pytest.mark.parametrize("method", ["lecture", "fast"])


@each_method
@pytest.mark.parametrize("sigma", [1.5, None])
@pytest.mark.parametrize("digits", [None, 20])
def test_such_rows_start_at_weight_0_and_the_guarantee_holds(method, sigma, digits):
    finite = np.random.default_rng(0).standard_normal((40, 3)) + 1e6
    finite[4:8] += 50
    X = finite.copy()
    X[0], X[1, 2], X[2, 0], X[3, :2] = np.nan, np.inf, -np.inf, (np.inf, -np.inf)
    sent, options = X.copy(), {"method": method, "non_finite": True, "digits": digits}
    assert (next(steps(X, 0.2, sigma, **options)).before.weights * 40).tolist() == [0] * 4 + [1] * 36
    result = robust_mean(X, 0.2, sigma, **options)
    claim = Claim(sigma="unknown") if sigma is None else Claim(kind="filter", bound="sharp")
    verdicts = check_run(Instance(finite, range(8), sigma=sigma), result, claim)
    assert not verdicts.violations, str(verdicts)
    assert np.array_equal(X, sent, equal_nan=True)


@each_method
def test_they_count_against_eta(method):
    X = [np.nan] * 3 + [0] * 7
    assert robust_mean(X, 0.3, 1, method=method, non_finite=True).mean.tolist() == [0]  # though 0.3 < 3/10
    with pytest.raises(AssumptionViolated, match=r"3 of the 10 rows .* eta=0\.29 allows only 2"):
        robust_mean(X, 0.29, method=method, non_finite=True)
    X = [np.nan, -9, 9] + [0] * 7  # the step removes 2η by itself
    with pytest.raises(AssumptionViolated, match=r"removed 0\.3 of the mass"):
        robust_mean(X, 0.1, 1, method=method, non_finite=True)


@pytest.mark.parametrize(
    "X",
    [
        [1, None, 2, 3],
        np.ma.array([1, 9, 2, 3], mask=[0, 1, 0, 0]),
        pd.DataFrame({"x": [1, None, 2, 3]}, dtype="Int64"),
        pd.Series([1, pd.NA, 2, 3], dtype=object),
        np.array([1, np.inf, 2, 3], np.float16),
    ],
    ids=lambda X: type(X).__name__,
)
def test_a_missing_value_counts_as_nan(X):
    assert robust_mean(X, 0.25, 1, non_finite=True).mean.tolist() == [2]


def test_the_option_changes_nothing_on_finite_data():
    X = [1e308, 1e308, 0, 1, 2]  # their sum overflows
    assert np.array_equal(robust_mean(X, 0.4, 1, non_finite=True).weights, robust_mean(X, 0.4, 1).weights)
