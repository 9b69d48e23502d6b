"""What a worker does with one call of the user's function."""

import contextlib
import importlib.machinery
import random
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy as np
import numpy.random

from iterfilter.arithmetic import Array
from iterfilter_checks.model.output import Malformed, Output, part_of
from iterfilter_checks.oracle.candidates.call import Call, Reply
from iterfilter_checks.oracle.candidates.tracing import tracing


def laid_out(X: Array, layout: str) -> Array:
    """A copy, which the candidate may spoil."""
    if layout != "strided":
        return np.array(X, order="F" if layout == "F" else "C")
    spaced = np.empty((2 * len(X), 2 * X.shape[1]), X.dtype)
    spaced.reshape(len(X), 2, -1, 2)[...] = X[:, None, :, None]
    return spaced[::2, ::2]


def answer(function: Callable[..., Any], positional: tuple[str, ...], call: Call, traced: bool) -> Reply:
    X, keywords = laid_out(call.X, call.layout), dict(call.arguments)
    arguments = [keywords.pop(name) for name in positional if name in keywords]
    _SEEDER.seed(call.seed)
    with tracing(traced) as trace:
        returned = function(X, *arguments, **keywords)
    wrapped = part_of(returned, "mean") is not None
    try:
        output = Output.read(returned, *call.X.shape)
    except Malformed as fault:
        return Reply(fault.salvaged, failed=fault.check, message=str(fault), wrapped=wrapped)
    unchanged = np.array_equal(X, call.X) or np.array_equal(X, call.X, equal_nan=True)  # the first is quicker
    return Reply(output, changed_input=not unchanged, wrapped=wrapped, trace=trace)


def plain_result(function: Callable[..., object], *arguments: object) -> object:
    return as_plain_data(function(*arguments))


def as_plain_data(value: Any) -> object:
    """Numbers, text, and arrays or sequences of them, which any process can unpickle. The rest becomes its repr."""
    if isinstance(value, tuple | list):
        return (tuple if isinstance(value, tuple) else list)(map(as_plain_data, value))
    if value is None or isinstance(value, str):
        return value and str(value)
    with contextlib.suppress(TypeError, ValueError, OverflowError, RuntimeError):
        return np.array(value, dtype=None if np.iscomplexobj(value) else float)[()]
    return repr(value)


class _Seeder:
    """Seeds the global generators. As a finder of modules, it also seeds a PyTorch that is imported during a call."""

    def seed(self, seed: int) -> None:
        self._seed = seed
        random.seed(seed)
        np.random.seed(seed)
        if torch := sys.modules.get("torch"):
            torch.manual_seed(seed)
        elif self not in sys.meta_path:
            sys.meta_path.insert(0, self)

    def find_spec(self, name: str, *where: Any, **more: Any) -> importlib.machinery.ModuleSpec | None:
        if name != "torch":
            return None
        specs = (finder.find_spec(name, *where, **more) for finder in sys.meta_path if finder is not self)
        spec = next(filter(None, specs), None)
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_and_seed(module: ModuleType) -> None:
                execute(module)
                module.manual_seed(self._seed)

            spec.loader.exec_module = execute_and_seed  # type: ignore[method-assign]
        return spec


_SEEDER = _Seeder()
