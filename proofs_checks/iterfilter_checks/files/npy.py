"""NumPy's .npy format as a table. Nothing is ever unpickled."""

import math
import os
import tokenize
from dataclasses import replace
from typing import IO

import numpy as np
from numpy.lib import format as npy

from iterfilter import validation
from iterfilter.errors import InvalidData, InvalidParameter
from iterfilter_checks.files.columns import choose, distinct_names
from iterfilter_checks.files.table import MAX_VALUES, Options, Table, require_at_most


def read_npy(stream: IO[bytes], options: Options) -> Table:
    """A file is memory-mapped; a pipe has to be read."""
    if replace(options, skip_footer=options.skip_footer or None) != Options(columns=options.columns):
        raise InvalidParameter("of the options for reading, only --columns applies to a .npy file")
    try:
        read_header = npy.read_array_header_1_0 if npy.read_magic(stream) == (1, 0) else npy.read_array_header_2_0
        shape, fortran, dtype = read_header(stream)
    except (ValueError, TypeError, SyntaxError, tokenize.TokenError) as error:
        raise InvalidData(f"its .npy header is damaged ({error}); save it again") from None
    if dtype.hasobject:
        raise InvalidData("it holds pickled objects, which are never loaded; save np.asarray(X, dtype=float) instead")
    if dtype.names:
        raise InvalidData("it holds records; save numpy.lib.recfunctions.structured_to_unstructured(X) instead")
    if dtype.kind not in "fiub" or len(shape) not in (1, 2) or min(shape) < 1:
        raise InvalidData(f"it holds {dtype} in the shape {shape}, but must hold n × d real numbers, one point a row")
    count = math.prod(shape)
    require_at_most(count, MAX_VALUES, "numbers")

    size = count * dtype.itemsize
    if stream.seekable():
        found, data = os.fstat(stream.fileno()).st_size - stream.tell(), None
    else:
        data = stream.read(size + 1)
        found = len(data)
    if found != size:
        fault = "it is cut short" if found < size else "more follows its first array"
        raise InvalidData(f"{fault}; save one array again")
    flat = np.memmap(stream, dtype, "r", stream.tell(), count) if data is None else np.frombuffer(data, dtype)
    values = np.asarray(flat).reshape(shape[0], -1, order="F" if fortran else "C")

    names, notes = distinct_names(None, values.shape[1]), []
    if options.columns is not None:
        used = choose(options.columns, None, len(names))
        notes.append(f"{len(names) - len(used)} of {len(names)} columns were not chosen")
        side_by_side = used == list(range(used[0], used[-1] + 1))  # then no copy is needed
        values, names = values[:, slice(used[0], used[-1] + 1) if side_by_side else used], [names[j] for j in used]
    return Table(validation.points(values, "the array"), names, None, notes)
