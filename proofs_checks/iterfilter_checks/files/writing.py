"""The one writer. It replaces a file whole or not at all, and only a file of the same kind unless told to."""

import io
import os
import re
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from iterfilter.errors import InvalidParameter

_START = 2**20  # the bytes of a file in which its kind must show


@dataclass(frozen=True)
class FileKind:
    """A kind of output, known by its first bytes and never by its name."""

    name: str
    recognises: Callable[[bytes], object]


def _starting(pattern: str) -> Callable[[bytes], object]:
    return re.compile(pattern.encode(), re.DOTALL).match


def _is_figure(start: bytes) -> bool:
    if not start.startswith((b"<?xml", b"\x89PNG")):
        return False
    if b"iterfilter-figure" in start or b">Worst error found for each estimator (" in start:
        return True
    if not start.startswith(b"\x89PNG") or b"Matplotlib" not in start or b"IEND" not in start[-8:]:
        return False
    from PIL import Image  # comes with matplotlib

    # A PNG from 0.1.0 holds no text of ours, so it is known by the colours of its curves.
    colours = {colour for _, colour in Image.open(io.BytesIO(start)).convert("RGB").getcolors(2**24) or ()}
    return {(179, 71, 0), (0, 122, 90), (156, 74, 124), (0, 90, 156)} <= colours


WEIGHTS = FileKind("a table of weights", _starting(r'"row",("id",)?"weight","format"\r?\n.*"iterfilter-weights '))
JUNIT = FileKind("a JUnit report", _starting(r'(<\?xml[^>]*>\s*)?<testsuites?\s[^>]*\bname="iterfilter"'))
PAGE = FileKind("a page", _starting(r"<!doctype html>.*<title>[^<]* · iterfilter</title>"))
CASE = FileKind("a saved case", _starting(r'\{\s*"format": "iterfilter-case"'))
CASE_TEST = FileKind("a saved test", _starting(r"import sys\s+sys[^\n]*# run pytest where the check was run"))
VECTOR = FileKind("a test vector", _starting(r'\{\s*"format": "iterfilter-vector"'))
FIGURE = FileKind("a figure", _is_figure)


def require_writable(path: str | os.PathLike[str], kind: FileKind, overwrite: bool = False) -> None:
    """Raise what `write_file` would, before the work is done. An empty file holds nothing to lose."""
    if _is_stream(path):
        return
    target = Path(os.path.realpath(path))
    if target.is_dir() or not os.path.basename(path):
        raise InvalidParameter(f"cannot write {path}: that names a directory, and a file is needed")
    if not target.parent.is_dir():
        raise InvalidParameter(f"cannot write {path}: there is no directory {target.parent}")
    for place in target.parent, target:
        if place.exists() and not os.access(place, os.W_OK):
            raise InvalidParameter(f"cannot write {path}: {place} is read-only")
    if target.exists() and not overwrite:
        with target.open("rb") as file:
            start = file.read(_START)
        if start and not kind.recognises(start):
            raise InvalidParameter(
                f"{path} exists and is not {kind.name} from iterfilter. Name another file, or pass --overwrite"
            )


def write_file(path: str | os.PathLike[str], content: bytes, kind: FileKind, *, overwrite: bool = False) -> None:
    """A link is followed, and a replaced file keeps its permissions. A pipe or a device is simply written to."""
    assert kind.recognises(content[:_START]), f"the next run would not know this for {kind.name}"
    require_writable(path, kind, overwrite)
    try:
        if _is_stream(path):
            sys.stdout.flush()
            with open(_own_descriptor(path) or path, "wb", closefd=not _own_descriptor(path)) as stream:
                stream.write(content)
        else:
            _replace(Path(os.path.realpath(path)), content)
    except OSError as error:
        error.filename, error.filename2 = os.fspath(path), None  # not the draft's name
        raise


def _replace(target: Path, content: bytes) -> None:
    draft = target.with_name(f".iterfilter-{os.urandom(8).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            if replacing := target.exists():
                shutil.copymode(target, draft)
            file.write(content)
            if replacing:  # or a power cut could leave neither the old content nor the new
                file.flush()
                os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _is_stream(path: str | os.PathLike[str]) -> bool:
    return (
        os.path.exists(path) and not os.path.isdir(path) and (not os.path.isfile(path) or bool(_own_descriptor(path)))
    )


def _own_descriptor(path: str | os.PathLike[str]) -> int | None:
    """/dev/stdout may lead to a file that the shell opened, which must be added to and not replaced."""
    return {"/dev/stdout": 1, "/dev/fd/1": 1, "/dev/stderr": 2, "/dev/fd/2": 2}.get(os.fspath(path))
