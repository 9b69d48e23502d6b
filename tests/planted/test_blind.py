"""Every blind fault is real, and one of the batch's correct filters survives its witness. No oracle is involved."""

import copy
import math

import numpy as np
import pytest

from tests.planted.blind import CORRECT, FAULTS


def error_over_bound(function, calls):
    function = copy.deepcopy(function)  # it may keep state
    for X, bad, removed, f, sigma in calls:
        eta, originals = f / len(X), X.copy()
        originals[bad] = removed
        mean = function(X.copy(), eta, sigma)
    bound = sigma * math.sqrt(2 * eta * (3 - 2 * eta)) / (1 - 2 * eta)
    return np.linalg.norm((originals - mean).mean(axis=0)) / bound


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("name", FAULTS)
def test_witness_is_valid_and_convicts_only_its_fault(name):
    function, witness = FAULTS[name]
    calls = witness()
    for X, bad, removed, f, sigma in calls:
        assert len(set(bad)) == len(removed) <= f < len(X) / 2
        originals = X.copy()
        originals[bad] = removed
        Z = (originals - originals.mean(axis=0)) / sigma
        assert np.linalg.eigvalsh(Z.T @ Z if len(Z) > Z.shape[1] else Z @ Z.T)[-1] <= len(Z) * (1 + 1e-9)
    assert error_over_bound(next(iter(CORRECT.values())), calls) <= 1
    try:
        ratio = error_over_bound(function, calls)
    except (ArithmeticError, ValueError, RecursionError):
        ratio = math.inf
    assert not ratio <= 1.05
