"""`measure` comes near the known worst cases, and the claim that it ends with holds."""

import json
import math

import numpy as np
import pytest

from iterfilter import InvalidParameter, robust_mean
from iterfilter_checks import Claim, check, measure
from iterfilter_checks.cli import main
from iterfilter_checks.oracle.measuring.grid import Scale

FEW = {"min_eta": 0.1, "max_eta": 0.2, "max_d": 1, "max_n": 200}


def test_the_reference_comes_within_5_percent_of_its_exact_worst_error():
    measured = measure(lambda X, eta, sigma: robust_mean(X, eta, sigma).mean, Claim(**FEW), calls=400)
    for eta in (0.1, 0.2):
        exact = (1 + math.sqrt(2 / (1 - 2 * eta))) / math.sqrt(1 - eta)
        assert 0.95 * exact < measured.values(Scale.SIGMA)[eta, 1] <= exact
    assert "sigma" in measured.claim.bound


def test_the_median_comes_within_5_percent_of_its_kappa_and_its_flags_pass(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text("import numpy as np\ndef median(X):\n    return np.median(X, axis=0)\n")
    assert main(["measure", "mine.py:median", *Claim(**FEW).flags(), "--calls=400", "--json", "--figure=m.svg"]) == 0
    measured = json.loads(capsys.readouterr().out)
    assert [row["eta"] for row in measured["rows"]] == [0.1, 0.2]
    for row in measured["rows"]:
        assert 0.95 < row["kappa_trace"] * (1 - 2 * row["eta"]) <= 1
    assert "lower bound" in measured["note"]
    assert "lower bound" in (tmp_path / "m.svg").read_text(encoding="utf-8")
    assert main(["check", "mine.py:median", *measured["flags"], "--calls=300", "--seed=7"]) == 0


def test_the_plain_mean_breaks_down_and_gets_no_claim():
    measured = measure(lambda X: (X / len(X)).sum(axis=0), Claim(**FEW), calls=200)
    assert (measured.claim, measured.flags) == (None, None)
    assert measured.breakdowns == [(0.1, 1), (0.2, 1)]
    assert "passes no claim" in str(measured)


def test_a_crash_is_reported_and_left_out_of_the_claim():
    def needs_a_bad_row(X, f):
        return np.median(X, axis=0) + 0 / f

    measured = measure(needs_a_bad_row, Claim(**FEW | {"min_eta": 0}), calls=300)
    assert "ZeroDivisionError" in str(measured)
    assert measured.claim.min_eta > 0
    assert check(needs_a_bad_row, measured.claim, calls=200).ok


def test_a_promise_is_refused():
    with pytest.raises(InvalidParameter, match="finds the bound itself"):
        measure(robust_mean, Claim(kappa=1))


def test_no_claim_is_offered_that_the_plain_mean_would_pass():
    assert measure(lambda X: X.mean(axis=0), Claim(max_magnitude=100, max_n=40, max_d=2), calls=60).claim is None
