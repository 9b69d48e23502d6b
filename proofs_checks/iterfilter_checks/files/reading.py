"""Open a file or standard input, and hand it to the reader for its format."""

import io
import os
import re
import sys
from collections.abc import Callable

from numpy.lib.format import MAGIC_PREFIX

from iterfilter.errors import InvalidData, InvalidParameter, IterfilterError
from iterfilter_checks.files.npy import read_npy
from iterfilter_checks.files.table import MAX_TEXT_BYTES, Options, Table, require_at_most
from iterfilter_checks.files.text import read_text

STDIN = "-"

_OTHER_FORMATS = {
    rb"PK\x03\x04": "a zip archive, such as .xlsx, .ods or .npz. Save the sheet as CSV, or one array with np.save",
    rb"\xd0\xcf\x11\xe0": "an .xls workbook. Save the sheet as CSV",
    rb"MATLAB \d\.\d MAT-file": "a MATLAB .mat file. Save the matrix with writematrix(X, 'data.csv')",
    rb"\x89HDF|PAR1\x15|ARROW1": "HDF5, Parquet or Arrow. Save the table as CSV or .npy",
    rb"\x80[\x02-\x05]": "a pickle, which is never loaded. Save the table as CSV or .npy",
    rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd": "compressed. Unpack it into a pipe; for R's data, use write.csv",
    rb'\s*(\[\s*[-\d\[{]|\{\s*")': "JSON or a printed array. Save the table as CSV or .npy",
}


def read_table(
    path: str | os.PathLike[str], options: Options | None = None, on_progress: Callable[[int], object] = lambda _: None
) -> Table:
    """The table in a .npy or text file; "-" is standard input. `on_progress` gets each amount of text read."""
    try:
        with open(sys.stdin.fileno() if path == STDIN else path, "rb", closefd=path != STDIN) as stream:
            return _read(stream, options or Options(), on_progress)
    except IterfilterError as error:
        raise type(error)(f"{'standard input' if path == STDIN else path}: {error}") from None


def _read(stream: io.BufferedReader, options: Options, on_progress: Callable[[int], object]) -> Table:
    start = stream.peek()
    if start.startswith(MAGIC_PREFIX):
        return read_npy(stream, options)
    for signature, what in _OTHER_FORMATS.items():
        if re.match(signature, start):
            raise InvalidData(f"this is {what}")
    if b"\0" in start and b"\n" not in start:
        raise InvalidData("this is neither text nor .npy. Save the table as CSV or .npy")
    require_at_most(os.fstat(stream.fileno()).st_size, MAX_TEXT_BYTES, "bytes of text")
    try:
        text = io.TextIOWrapper(stream, options.encoding)
    except LookupError:
        raise InvalidParameter(f"there is no text encoding called {options.encoding!r}") from None
    try:
        with text:
            return read_text(text, options, on_progress)
    except UnicodeError:
        raise InvalidData(
            f"this is not {options.encoding.removesuffix('-sig')} text. Name its encoding: Excel on Windows saves "
            "CSV as --encoding cp1252, and Unicode Text as --encoding utf-16"
        ) from None
