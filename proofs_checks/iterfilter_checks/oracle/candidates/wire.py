"""Messages between the oracle and its own worker: a line of sizes, a pickle, and the arrays' bytes as they lie."""

import contextlib
import io
import pickle
from collections.abc import Iterator
from typing import IO, NamedTuple, cast

import numpy as np

_HEADER = b"iterfilter-message"
_DUMP_HEADER = b"Timeout ("  # how faulthandler begins


class Hang(NamedTuple):
    """The stacks that a worker dumps in place of its answer when its time is up."""

    dump: str


def packed(message: object) -> list[bytes | memoryview]:
    arrays: list[pickle.PickleBuffer] = []
    pickled = pickle.dumps(message, protocol=5, buffer_callback=arrays.append)
    pieces: list[bytes | memoryview] = [pickled, *(array.raw() for array in arrays)]
    return [b" ".join([_HEADER, *(b"%d" % len(piece) for piece in pieces)]) + b"\n", *pieces]


def messages(stream: IO[bytes]) -> Iterator[object]:
    """Until the stream ends. Other lines, such as Python's start-up files may print, are passed over."""
    for line in stream:
        if line.startswith(_DUMP_HEADER):
            yield Hang(stream.read().decode(errors="replace"))
        elif _HEADER in line:
            with contextlib.suppress(EOFError):
                yield _unpacked(stream, [int(size) for size in line.partition(_HEADER)[2].split()])


def _unpacked(stream: IO[bytes], sizes: list[int]) -> object:
    pieces = [np.empty(size, np.uint8).data for size in sizes]  # an array will live where its bytes arrive
    if [cast(io.BufferedReader, stream).readinto(piece) for piece in pieces] != sizes:
        raise EOFError
    return pickle.loads(pieces[0], buffers=pieces[1:])
