"""Where in the user's code an exception was raised, or a hang spins."""

import functools
import linecache
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

import iterfilter

_MOST_FRAMES = 3
_OUR_PACKAGE = str(Path(__file__).parents[2]) + os.sep
_REFERENCE = os.path.dirname(iterfilter.__file__) + os.sep
_PYTHON_ITSELF = ("<frozen", os.path.dirname(os.__file__) + os.sep)
_DUMPED_FRAME = re.compile(r'^  File "(.*)", line (\d+) in (.*?)\r?$', re.MULTILINE)
_DUMPED_LETTER = re.compile(r"\\(?:x[0-9a-f]{2}|u[0-9a-f]{4}|U000[0-9a-f]{5})")


class Frame(NamedTuple):
    file: str
    line: int
    function: str
    source: str = ""

    def __str__(self) -> str:
        return f"{os.path.basename(self.file)}, line {self.line}, in {self.function}"


_LAUNCHER = Frame("<string>", 1, "<module>")  # the worker's `python -c`


def is_installed(file: str) -> bool:
    return file.startswith(_REFERENCE) or not {"site-packages", "dist-packages"}.isdisjoint(Path(file).parts)


def is_standard(file: str) -> bool:
    return file.startswith(_PYTHON_ITSELF) and not is_installed(file)


def _is_foreign(file: str) -> bool:
    return not file.startswith(_OUR_PACKAGE) and not is_standard(file)


@functools.cache
def is_own(file: str) -> bool:
    return _is_foreign(file) and not is_installed(file)


def place_in(stack: Iterable[Frame]) -> tuple[Frame, ...]:
    """The last frames in the user's own files or, if there are none, in installed ones.

    Call this in the oracle's process: only there can the lines of a notebook be looked up.
    """
    foreign = [frame for frame in stack if _is_foreign(frame.file)]
    own = [frame for frame in foreign if is_own(frame.file)]
    return tuple(map(_with_source, (own or foreign)[-_MOST_FRAMES:]))


def place_of_hang(stack: list[Frame]) -> tuple[Frame, ...]:
    """The user's file may be a mere adapter, so the last line in the package that it calls is shown too."""
    place = place_in(stack)
    below = stack[stack.index(place[-1]._replace(source="")) + 1 :] if place else []
    package = below and is_installed(below[0].file) and os.path.dirname(below[0].file)
    if not package or package.startswith((_REFERENCE[:-1], os.path.dirname(np.__file__))):
        return place
    return (*place[1 - _MOST_FRAMES :], _with_source([frame for frame in below if frame.file.startswith(package)][-1]))


def stack_in(dump: str) -> list[Frame]:
    """Read what faulthandler wrote. The main thread's frames come first, then those of the threads it started."""
    stack = [
        Frame(file if os.path.exists(file) else _unescaped(file), int(line), _unescaped(function))
        for file, line, function in reversed(_DUMPED_FRAME.findall(dump))
    ]
    return stack[1:] if stack[:1] == [_LAUNCHER] else stack


def _unescaped(text: str) -> str:
    return _DUMPED_LETTER.sub(lambda escape: chr(int(escape[0][2:], 16)), text)


def _with_source(frame: Frame) -> Frame:
    linecache.checkcache(frame.file)
    return frame._replace(source=linecache.getline(frame.file, frame.line).strip())
