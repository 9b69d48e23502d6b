"""Every planted fault, by name. Each is one deviation from the filter in base.py, or a well-known weaker estimator."""

from tests.planted import estimators, numerics, plumbing, scoring, stopping, updating
from tests.planted.fault import Fault

FAULTS: dict[str, Fault] = {
    name: fault
    for theme in (stopping, scoring, updating, numerics, plumbing, estimators)
    for name, fault in theme.FAULTS.items()
}
