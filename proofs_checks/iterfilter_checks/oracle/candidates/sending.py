"""Get a function into the worker, and from there into any process that it starts.

A function travels by value if it can, with what it uses of its own module: that keeps whatever was changed since
import, and a notebook or a script cannot be imported again. Failing that, the worker imports the module's file.
"""

import contextlib
import copyreg
import functools
import io
import marshal
import os
import pickle
import sys
import threading
from collections.abc import Callable, Iterator
from types import CodeType, ModuleType
from typing import Any

import cloudpickle

from iterfilter_checks.oracle.candidates.call import CandidateError
from iterfilter_checks.oracle.candidates.loading import load
from iterfilter_checks.oracle.candidates.places import is_installed, is_standard

_CACHED_FUNCTION: Any = type(functools.cache(len))
_NEW_LOCK: dict[type, Callable[[], object]] = {type(new()): new for new in (threading.Lock, threading.RLock)}
_arrived: dict[str, object] = {}  # in a worker: the functions and classes that came by value, by their FILE:NAME


def parcels(target: object, name: str) -> Iterator[bytes]:
    """The ways to send it, best first. A parcel is opened with `pickle.loads`."""
    if isinstance(target, str):
        yield pickle.dumps(Named(target))
        return
    inner = getattr(target, "func", target)  # the function inside a functools.partial
    home = sys.modules.get(getattr(inner, "__module__", None) or "")
    if home is not None and not _is_the_users(home):
        home = None
    if home is not None:
        with contextlib.suppress(Exception):
            yield _ByValue(home).parcel(target)
    try:
        yield _ByName(home).parcel(target)
    except Exception as error:
        raise CandidateError(
            f"{name} cannot be sent to the worker ({error}); pass its name instead, as 'FILE.py:NAME'"
        ) from None


class Named:
    """Arrives in the worker as whatever this FILE.py:NAME names there."""

    def __init__(self, target: str) -> None:
        self.target = target

    def __reduce__(self) -> tuple[Callable[[str], Any], tuple[str]]:
        return load, (self.target,)


def _is_the_users(module: ModuleType) -> bool:
    file = getattr(module, "__file__", None)
    return module.__name__ == "__main__" or not (file is None or is_installed(file) or is_standard(file))


class _Sender(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, home: ModuleType | None) -> None:
        self._stream, self._home = io.BytesIO(), home
        self._file = getattr(home, "__file__", None) or ""
        super().__init__(self._stream)

    def parcel(self, target: object) -> bytes:
        self.dump(target)
        return self._stream.getvalue()

    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, CodeType):  # cloudpickle would drop the name of the file
            return marshal.loads, (marshal.dumps(obj),)
        return super().reducer_override(obj)

    def _address(self, obj: Any) -> str | None:
        """FILE:NAME, if it is a function or a class at the top of the home module."""
        if self._home is None or not callable(obj) or getattr(obj, "__module__", None) != self._home.__name__:
            return None
        name = getattr(obj, "__name__", "")
        return f"{self._file}:{name}" if vars(self._home).get(name) is obj else None


class _ByName(_Sender):
    def reducer_override(self, obj: Any) -> Any:
        # By its file, because pytest may have imported the module under a name that no other process can find.
        address = self._address(obj)
        return (load, (address,)) if address and os.path.isfile(self._file) else super().reducer_override(obj)


class _ByValue(_Sender):
    def parcel(self, target: object) -> bytes:
        self._carried: dict[str, object] = {}
        with contextlib.ExitStack() as undo:
            if self._home and self._home.__name__ not in cloudpickle.list_registry_pickle_by_value():
                cloudpickle.register_pickle_by_value(self._home)
                undo.callback(cloudpickle.unregister_pickle_by_value, self._home)
            return super().parcel(_Arrival(target, self._carried))  # which is full by the time it is pickled

    def reducer_override(self, obj: Any) -> Any:
        if type(obj) in _NEW_LOCK and self._home is sys.modules["__main__"]:  # any other module can go by name
            return _NEW_LOCK[type(obj)], ()
        if address := self._address(obj):
            self._carried[address] = obj
            if type(obj) is _CACHED_FUNCTION:
                return _cached, (obj.__wrapped__, obj.cache_parameters())
        return super().reducer_override(obj)


class _Arrival:
    def __init__(self, target: object, carried: dict[str, object]) -> None:
        self._arguments = target, carried

    def __reduce__(self) -> tuple[Callable[..., object], tuple[object, ...]]:
        return _arrive, self._arguments


def _cached(function: Callable[..., object], parameters: dict[str, Any]) -> object:
    return functools.lru_cache(**parameters)(function)


def _arrive(target: object, carried: dict[str, object]) -> object:
    """A pool pickles its task by name, which what came by value has lost: teach it the address instead."""
    from multiprocessing.reduction import ForkingPickler  # slow to import, and a named function needs none

    _arrived.update(carried)
    reductions = {id(obj): (_at, (address,)) for address, obj in carried.items()}
    ForkingPickler.reducer_override = lambda _, obj: reductions.get(id(obj), NotImplemented)  # type: ignore[method-assign]
    copyreg.pickle(_CACHED_FUNCTION, lambda cached: reductions.get(id(cached), cached.__qualname__))  # for joblib
    return target


def _at(address: str) -> object:
    """A forked process inherits what arrived. A spawned one imports the file, as it would outside the oracle."""
    return _arrived[address] if address in _arrived else load(address)
