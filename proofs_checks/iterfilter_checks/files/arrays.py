"""Formats that hold numbers as numbers: .npy, .mat and Parquet. Nothing is ever unpickled."""

import math
import os
import tokenize
from dataclasses import replace
from typing import IO

import numpy as np
from numpy.lib import format as npy

from iterfilter import validation
from iterfilter.arithmetic import Array
from iterfilter.errors import InvalidData, InvalidParameter
from iterfilter_checks.files.columns import Columns, choose, distinct_names
from iterfilter_checks.files.table import (
    MAX_BYTES,
    MAX_VALUES,
    Options,
    Question,
    Table,
    chosen_table,
    quote,
    require_at_most,
)

_MATLAB_NUMBERS = ("double", "single", "int", "uint", "logical", "sparse")
_SAMPLE_ROWS = 200


def read_npy(stream: IO[bytes], options: Options) -> Table:
    """A file is memory-mapped; a pipe, or what was packed, has to be read."""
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
    return _matrix(np.asarray(flat).reshape(shape[0], -1, order="F" if fortran else "C"), options, [])


def read_mat(stream: IO[bytes], options: Options) -> Table:
    from scipy.io import loadmat, whosmat

    found = {name: shape for name, shape, kind in whosmat(stream) if kind.startswith(_MATLAB_NUMBERS)}
    name = chosen_table([name for name in found if math.prod(found[name]) > 1] or [*found], options, "array")
    require_at_most(math.prod(found[name]), MAX_VALUES, "numbers")
    values = loadmat(stream, variable_names=[name])[name]
    values, notes = values if isinstance(values, np.ndarray) else values.toarray(), [f"the array is {quote(name)}"]
    if len(values) == 1:  # MATLAB has no arrays of one dimension
        values, notes = values.T, [*notes, "its one row is read as a column"]
    return _matrix(validation.points(values, "the array", non_finite=True), options, notes)


def read_parquet(stream: IO[bytes], options: Options) -> Table:
    import pyarrow as pa
    from pyarrow import parquet

    file = parquet.ParquetFile(stream)
    groups = [file.metadata.row_group(k) for k in range(file.num_row_groups)]
    require_at_most(sum(g.column(j).num_values for g in groups for j in range(g.num_columns)), MAX_VALUES, "numbers")
    require_at_most(sum(group.total_byte_size for group in groups), MAX_BYTES, "bytes")
    table, names, arrays = file.read(), list[str](), list[Array]()
    for name, column in zip(table.column_names, table.columns, strict=True):
        array = (column.cast(pa.float64()) if pa.types.is_decimal(column.type) else column).to_numpy()
        if hasattr(column.type, "value_field"):  # a vector in each cell, as embeddings are kept
            if len({np.shape(cell) for cell in array}) > 1:
                raise InvalidData(f"the lists in column {quote(name)} differ in length; save the table without it")
            parts = [*np.stack(array).T]
            names, arrays = names + [f"{name}[{k}]" for k in range(1, len(parts) + 1)], arrays + parts
        else:
            names, arrays = [*names, name], [*arrays, array]

    index = (table.schema.pandas_metadata or {}).get("index_columns", ())
    samples = [[*map(str, array[:_SAMPLE_ROWS].tolist())] for array in arrays]
    for j, array in enumerate(arrays):  # what the file itself calls labels, or holds further down
        if names[j] in index or array.dtype.kind not in "fiu":
            samples[j] = ["text"]
        elif not np.isfinite(array[:_SAMPLE_ROWS]).any():
            samples[j] = [*map(str, array[np.isfinite(array)][:_SAMPLE_ROWS].tolist())]
    columns = Columns(names, samples, options.columns)
    values = np.column_stack([validation.points(arrays[j], quote(names[j]), non_finite=True) for j in columns.used])
    labels = None if columns.label is None else [*map(str, arrays[columns.label])]
    return _checked(Table(values, [columns.names[j] for j in columns.used], labels, columns.notes), options)


def _matrix(values: Array, options: Options, notes: list[str]) -> Table:
    names = distinct_names(None, values.shape[1])
    if options.columns is not None:
        used = choose(options.columns, None, len(names))
        notes.append(f"{len(names) - len(used)} of {len(names)} columns were not chosen")
        side_by_side = used == list(range(used[0], used[-1] + 1))  # then no copy is needed
        values, names = values[:, slice(used[0], used[-1] + 1) if side_by_side else used], [names[j] for j in used]
    return _checked(Table(validation.points(values, "the array", non_finite=True), names, None, notes), options)


def _checked(table: Table, options: Options) -> Table:
    if (
        replace(options, columns=None, table=None, non_finite=False, skip_footer=options.skip_footer or None)
        != Options()
    ):
        raise InvalidParameter("this is not text, so only --columns, --table and --non-finite apply")
    X = table.values
    if not options.non_finite and not (finite := validation.finite_rows(X)).all():
        i = int(finite.argmin())
        j = int(np.isfinite(X[i]).argmin())
        place = f"row {i + 1}, column {quote(table.columns[j])}"
        cure = {"count such rows as corrupted": {"non_finite": True}}
        raise Question(f"{place}: {X[i, j]} is not a finite number. Correct it, or choose:", cure)
    return table
