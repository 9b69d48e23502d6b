"""Robust mean estimation by iterative filtering: the lecture's algorithm, literally."""

from iterfilter.algorithm import robust_mean, steps
from iterfilter.errors import (
    AssumptionViolated,
    InvalidData,
    InvalidParameter,
    IterfilterError,
    NoMassLeft,
    TooLarge,
)
from iterfilter.result import Result
from iterfilter.weights import Iterate, Step

__all__ = [
    "AssumptionViolated",
    "InvalidData",
    "InvalidParameter",
    "Iterate",
    "IterfilterError",
    "NoMassLeft",
    "Result",
    "Step",
    "TooLarge",
    "robust_mean",
    "steps",
]
