"""Open a file or standard input, unpack it, and hand it to the reader for its format. The content decides."""

import codecs
import importlib
import io
import json
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import IO, Any

from iterfilter.errors import InvalidData, InvalidParameter, IterfilterError
from iterfilter_checks.files.table import MAX_BYTES, Options, Table, chosen_table, quote, require_at_most

STDIN = "-"
Progress = Callable[[int], object]

_MOST_LAYERS = 3  # of packing
_COMPRESSED = {rb"\x1f\x8b": "gzip", rb"BZh\d1AY": "bz2", rb"\xfd7zXZ": "lzma"}
_NOT_READ = {
    rb"MATLAB 7\.3 MAT-file": "a MATLAB 7.3 file. Save it with save('data.mat', 'X', '-v7')",
    rb"\x89HDF|ARROW1|%%MatrixMarket": "HDF5, Arrow or Matrix Market. Save the table as CSV, .npy or Parquet",
    rb"\x80[\x02-\x05]": "a pickle, which is never loaded. Save the table as CSV or .npy",
    rb"RD[AX]\d\n|X\n\0\0": "R's own format. Save the table with write.csv",
    rb"\x28\xb5\x2f\xfd|(?s:.{257})ustar": "a Zstandard or tar archive. Unpack it first",
    rb'\s*(\[\s*[-\d\[{]|\{\s*")': "JSON or a printed array. Save the table as CSV or .npy",
    rb"\x89PNG|%PDF|[^\n]*\0\0\0\0[^\n]*\Z": "neither text nor a format that is read. Save the table as CSV or .npy",
}


def _as_cp1252(error: Any) -> tuple[str, int]:
    """Bytes that are not UTF-8 are taken for Windows-1252, in which Excel saves CSV. Digits are the same in both."""
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("iterfilter-cp1252", _as_cp1252)


def read_table(
    path: str | os.PathLike[str], options: Options | None = None, on_progress: Progress = lambda _: None
) -> Table:
    """The table in a file; "-" is standard input. `on_progress` gets each amount of text read."""
    with opened(path) as stream:
        return read_stream(stream, options or Options(), on_progress)


@contextmanager
def opened(path: str | os.PathLike[str]) -> Iterator[IO[bytes]]:
    """Whatever is found wrong with the file meanwhile is told with its name."""
    try:
        with open(sys.stdin.fileno() if path == STDIN else path, "rb", closefd=path != STDIN) as stream:
            yield stream
    except IterfilterError as error:
        error.args = (f"{'standard input' if path == STDIN else path}: {error}",)
        raise


def read_stream(source: Any, options: Options, on_progress: Progress = lambda _: None, layers: int = 0) -> Table:
    from iterfilter_checks.files import arrays, sheets, text  # not for those who only write

    require_at_most(layers, _MOST_LAYERS, "layers of packing")
    on_disk = isinstance(source, io.BufferedReader) and source.seekable()
    stream: Any = source if on_disk else io.BufferedReader(_Counted(source), 2**16)
    start = stream.peek()[:4096]
    for signature, module in _COMPRESSED.items():
        if re.match(signature, start):
            return read_stream(importlib.import_module(module).open(stream), options, on_progress, layers + 1)
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"MATLAB 5.0 MAT-file", b"PAR1\x15")):
        with _by_library():
            whole = stream if on_disk else io.BytesIO(stream.read())
            if start.startswith(b"PK"):
                return _read_zip(whole, options, on_progress, layers)
            if start.startswith(b"\xd0"):
                return sheets.read_workbook(whole, options, on_progress)
            return (arrays.read_parquet if start.startswith(b"PAR") else arrays.read_mat)(whole, options)
    if options.table is not None:
        raise InvalidParameter("it holds one table only, so leave out --table")
    if start.startswith(b"\x93NUMPY"):
        return arrays.read_npy(stream, options)
    for signature, what in _NOT_READ.items():
        if re.match(signature, start):
            raise InvalidData(f"this is {what}")

    require_at_most(os.fstat(stream.fileno()).st_size if on_disk else 0, MAX_BYTES, "bytes")
    encoding = options.encoding or json.detect_encoding(start)  # UTF-8, UTF-16 or UTF-32
    try:
        lines = io.TextIOWrapper(stream, encoding, "strict" if options.encoding else "iterfilter-cp1252")
    except LookupError:
        raise InvalidParameter(f"there is no text encoding called {encoding!r}") from None
    try:
        with lines:
            return text.read_text(lines, options, on_progress)
    except UnicodeError:
        raise InvalidData(f"this is not {encoding} text; leave out --encoding, or name another") from None


def _read_zip(stream: IO[bytes], options: Options, on_progress: Progress, layers: int) -> Table:
    """A workbook and an .npz are zip archives too."""
    from zipfile import ZipFile

    from iterfilter_checks.files.sheets import read_workbook

    archive = ZipFile(stream)
    members = {m.filename.removesuffix(".npy"): m for m in archive.infolist() if m.file_size}
    if {"[Content_Types].xml", "content.xml"} & members.keys():
        require_at_most(sum(member.file_size for member in members.values()), MAX_BYTES, "bytes")
        return read_workbook(stream, options, on_progress)
    if any(name.endswith("data.pkl") for name in members):
        raise InvalidData("this is PyTorch's pickle, which is never loaded. Save the tensor with np.save")
    name = chosen_table([name for name in members if not name.startswith("__MACOSX/")], options, "table")
    require_at_most(members[name].file_size, MAX_BYTES, "bytes")
    table = read_stream(archive.open(members[name]), replace(options, table=None), on_progress, layers + 1)
    return replace(table, notes=[f"the table is {quote(name)}", *table.notes])


@contextmanager
def _by_library() -> Iterator[None]:
    """Each library has its own exceptions for a damaged file."""
    try:
        yield
    except (IterfilterError, MemoryError):
        raise
    except ImportError as error:
        extra = "from the files extra. In the checkout: pip install '.[files]'"
        raise IterfilterError(f"reading it needs {error.name}, {extra}") from None
    except Exception as error:
        raise InvalidData(f"it is damaged, locked or holds no table ({quote(str(error))})") from None


class _Counted(io.RawIOBase):
    """A stream whose length is not known beforehand, held to the limit."""

    def __init__(self, source: io.BufferedIOBase) -> None:
        self._source, self._count = source, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with _by_library():
            count = self._source.readinto(buffer)
        self._count += count
        require_at_most(self._count, MAX_BYTES, "bytes")
        return count
