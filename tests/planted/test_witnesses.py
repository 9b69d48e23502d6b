"""Every planted fault is real, and every correct implementation survives the witnesses. No oracle is involved."""

import inspect

import cloudpickle
import numpy as np
import pytest

from tests.planted.base import Filter, candidate
from tests.planted.correct import CORRECT
from tests.planted.faults import FAULTS
from tests.planted.symptoms import call, error_bound, symptoms, threshold

OUTPUTS = {"weights": {"mean", "weights"}, "steps": {"mean", "weights", "steps"}}
each_fault = pytest.mark.parametrize("fault", FAULTS.values(), ids=FAULTS)


@each_fault
def test_witness_meets_the_assumptions(fault):
    witness = fault.witness
    n = len(witness.points)
    assert np.isfinite(witness.points).all()
    assert len(set(witness.bad)) == len(witness.removed) <= witness.f < n / 2
    deviations = (witness.originals - witness.originals.mean(axis=0)) / witness.sigma
    assert np.linalg.eigvalsh(deviations.T @ deviations / n)[-1] <= 1


@each_fault
def test_rounding_cannot_excuse_the_fault(fault):
    witness = fault.witness
    u = float(np.finfo(fault.claim.get("dtype", "float64")).eps) / 2
    largest = np.abs(np.delete(witness.points, witness.bad, axis=0)).max(axis=0) / witness.sigma
    allowance = (2 * len(witness.points) + 2) * u * np.linalg.norm(largest)
    assert allowance <= (error_bound(candidate(Filter), witness.eta, {}) / 100 or 1e-3)


@each_fault
def test_base_filter_is_right_on_the_witness(fault):
    assert symptoms(candidate(Filter, "steps"), fault.witness, {"kind": "literal"}) == set()


@each_fault
def test_fault_shows_on_its_witness(fault):
    seconds = 0.2 if fault.witness.symptom == "hang" else 20
    assert fault.witness.symptom in symptoms(fault.function, fault.witness, fault.claim, seconds)


@pytest.mark.parametrize("name", [name for name, fault in FAULTS.items() if fault.depth != "mean"])
def test_fault_returns_just_its_depth(name):
    fault = FAULTS[name]
    assert set(call(fault.function, fault.witness.points, fault.witness, 20)) == OUTPUTS[fault.depth]


def test_candidates_can_be_sent_to_a_worker():
    for entry in [*FAULTS.values(), *CORRECT.values()]:
        copy = cloudpickle.loads(cloudpickle.dumps(entry.function))
        assert inspect.signature(copy) == inspect.signature(entry.function)


def within_claim(witness, claim):
    with np.errstate(over="ignore"):
        representable = np.array_equal(witness.points.astype(claim.get("dtype", "float64")), witness.points)
    return (
        representable
        and threshold(witness.eta, claim) >= threshold(witness.eta, {})
        and np.abs(witness.points).max() <= claim.get("max_magnitude", np.inf)
        # Far from the origin, float32 cannot hold the mean.
        and ("dtype" not in claim or np.abs(witness.originals).max() < 1e3 * witness.sigma)
    )


@pytest.mark.parametrize("correct", CORRECT.values(), ids=CORRECT)
def test_correct_implementation_is_right_on_the_small_witnesses(correct):
    small = {name: fault.witness for name, fault in FAULTS.items() if fault.witness.points.size <= 1000}
    judged = {name: witness for name, witness in small.items() if within_claim(witness, correct.claim)}
    assert len(judged) >= 40
    for name, witness in judged.items():
        assert symptoms(correct.function, witness, correct.claim) == set(), name
