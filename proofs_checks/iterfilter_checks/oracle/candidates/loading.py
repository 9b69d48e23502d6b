"""Find a Python candidate by its name, and read what its parameters ask for."""

import contextlib
import functools
import importlib
import importlib.util
import inspect
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

from iterfilter_checks.oracle.candidates.call import ARGUMENTS, CandidateError

_USUAL_MEANING = {
    "eps": "eta", "epsilon": "eta", "contamination": "eta", "alpha": "eta", "frac": "eta",
    "std": "sigma", "sd": "sigma", "var": "variance", "sigma2": "variance", "n_byzantine": "f", "k": "f",
    "c": "threshold * variance", "random_state": "seed", "rng": "np.random.default_rng(seed)",
}  # fmt: skip


def split(target: str) -> tuple[str, str]:
    where, _, name = target.rpartition(":")
    return where.removesuffix(":"), name  # pytest's FILE.py::NAME works too


def load(target: str) -> Any:
    """`mine.py:my_mean` or `package.module:my_mean`."""
    where, name = split(target)
    is_name = all(part.isidentifier() for part in name.split("."))  # unlike what follows the colon of C:\mine.py
    if not where or not is_name or (os.path.isfile(where) and not where.endswith(".py")):
        raise CandidateError(
            f"name a Python function as FILE.py:NAME or MODULE:NAME, not {target!r}; another program needs --command"
        )
    module = _module(where)
    try:
        return functools.reduce(getattr, name.split("."), module)
    except AttributeError:
        own = [
            key for key, x in vars(module).items() if callable(x) and getattr(x, "__module__", "") == module.__name__
        ]
        raise CandidateError(f"{where} has no {name!r}; it defines {', '.join(own) or 'no functions'}") from None


def _module(where: str) -> ModuleType:
    if not where.endswith(".py"):
        sys.path.insert(0, os.getcwd())
        return importlib.import_module(where)
    if not os.path.isfile(where):
        raise CandidateError(f"there is no file {where}")
    return _module_in(Path(where).resolve())


@functools.cache
def _module_in(path: Path) -> ModuleType:
    root, name = import_root(path)
    sys.path[:0] = [str(root), os.getcwd()]
    if "." in name:
        return importlib.import_module(name)
    name = name if name not in sys.modules else f"_candidate_{name}"  # the file may share a library's name
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec and spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def import_root(path: Path) -> tuple[Path, str]:
    """The directory from which a file is imported, and its name there: a file in a package may import relatively."""
    root, name = path.parent, path.stem
    while (root / "__init__.py").is_file() and root.name.isidentifier():
        root, name = root.parent, f"{root.name}.{name}"
    return root, name


@dataclass(frozen=True)
class Parameters:
    """The names after the first parameter."""

    passed: tuple[str, ...] = ()
    positional: tuple[str, ...] = ()  # those of `passed` that cannot be given by keyword
    defaulted: tuple[str, ...] = ()  # those left at their defaults
    required: tuple[str, ...] = ()  # those of `passed` that have no default

    @classmethod
    def of(cls, function: Callable[..., object], name: str) -> "Parameters":
        if not callable(function):
            raise CandidateError(f"{name} is not a function")
        if inspect.isclass(function) or _is_unbound(function):
            raise CandidateError(
                f"{name} needs an object to be made first. Check an adapter such as this instead:\n\n"
                f"    def adapter(X, eta, sigma):\n        return {name.partition('.')[0]}(eta, sigma).fit(X).mean_\n"
            )
        with contextlib.suppress(ValueError):  # a compiled function may have no signature; it gets X alone
            return cls._from(list(inspect.signature(function).parameters.values()), name)
        return cls()

    @classmethod
    def _from(cls, parameters: list[inspect.Parameter], name: str) -> "Parameters":
        if not parameters or parameters[0].kind in (inspect.Parameter.KEYWORD_ONLY, inspect.Parameter.VAR_KEYWORD):
            raise CandidateError(f"{name} must take the points X as its first parameter")
        named = [p for p in parameters[1:] if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
        required = [p.name for p in named if p.default is p.empty]
        if unknown := [p for p in required if p not in ARGUMENTS]:
            raise CandidateError(_adapter_advice(name, required, unknown))
        passed = [p for p in named if p.name in required or (p.name in ARGUMENTS and p.name != "threshold")]
        return cls(
            tuple(p.name for p in passed),
            tuple(p.name for p in passed if p.kind is p.POSITIONAL_ONLY),
            tuple(p.name for p in named if p not in passed),
            tuple(required),
        )


def _is_unbound(function: object) -> bool:
    return inspect.isfunction(function) and function.__code__.co_varnames[:1] == ("self",)


def _adapter_advice(name: str, required: list[str], unknown: list[str]) -> str:
    values = {p: p if p in ARGUMENTS else _USUAL_MEANING.get(p.lower(), "...") for p in required}
    words = " ".join(values.values()).replace("(", " ").replace(")", " ").split()
    wanted = ", ".join(["X", *(argument for argument in ARGUMENTS if argument in words)])
    call = ", ".join(["X", *(f"{p}={value}" for p, value in values.items())])
    return (
        f"{name} requires {', '.join(unknown)}, but the oracle passes only X and {', '.join(ARGUMENTS)}. "
        f"Check an adapter such as this instead:\n\n    def adapter({wanted}):\n        return {name}({call})\n"
    )
