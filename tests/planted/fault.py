"""What a planted fault is, and the decorator that lists one."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

from tests.planted.base import candidate
from tests.planted.witnesses import Witness


@dataclass(frozen=True)
class Fault:
    function: Callable
    depth: str  # "mean", "weights" or "steps": the shallowest output at which a witness is known
    claim: dict
    build_witness: Callable[[], Witness]

    @cached_property
    def witness(self):
        return self.build_witness()


def planter(faults):
    """Return `plant`, which adds a subclass of Filter, or a finished candidate, to `faults`."""

    def plant(name, build, symptom="error", depth="mean", **claim):
        if depth != "mean":
            claim.setdefault("kind", "filter")

        def add(target):
            function = candidate(target, depth) if isinstance(target, type) else target
            faults[name] = Fault(function, depth, claim, lambda: replace(build(), symptom=symptom))
            return target

        return add

    return plant
