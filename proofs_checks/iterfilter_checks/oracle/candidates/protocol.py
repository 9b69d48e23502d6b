"""The lines of spec/protocol.md: how a request is written, and how a program's output is read."""

import json
import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import orjson

from iterfilter.arithmetic import Array

PROTOCOL_VERSION = 1

# How C, Windows' C, Octave, R and their JSON libraries print what is not a finite number.
_NOT_FINITE = re.compile(
    rb'(?<=[\[,:])\s*("?)\+?(?:(?P<infinite>(?P<minus>-?)(?:inf|infinity|1\.#inf0*))|-?(?:nan(?:\(\w*\))?|na|1\.#\w+))\1'
    rb"(?=\s*[,\]}])",
    re.IGNORECASE,
)
_LOOKS_LIKE_AN_ANSWER = re.compile(rb"""["'](?:mean|error)["']\s*:|\{\W{0,3}id\W{1,4}\d+\W{1,5}mean\b""")


@dataclass(frozen=True)
class NearMiss:
    """A line that seems meant as the answer, but is none."""

    problem: str


def request(id: int, X: Array, arguments: dict[str, Any]) -> list[bytes]:
    """One line, in pieces."""
    rows: Any = np.ascontiguousarray(X, np.float64)  # a float32 would be written with too few digits
    if len(not_finite := np.argwhere(~np.isfinite(rows))):
        rows = rows.tolist()
        for i, j in not_finite.tolist():
            rows[i][j] = json.dumps(rows[i][j])  # the strings "NaN", "Infinity" and "-Infinity"
    before, after = json.dumps({"version": PROTOCOL_VERSION, "id": id, "X": [], **arguments}).encode().split(b"[]", 1)
    return [before, orjson.dumps(rows, option=orjson.OPT_SERIALIZE_NUMPY), after + b"\n"]


def answer_in(line: bytes, id: int) -> dict[str, Any] | NearMiss | None:
    """None if the line is mere chatter. Chatter may also come before the answer, in a line left unfinished."""
    _, brace, rest = line.partition(b"{")
    try:
        answer = json.loads(_NOT_FINITE.sub(_as_python_reads_it, brace + rest).decode(errors="replace"))
    except (ValueError, RecursionError) as error:
        problem = f"is not one JSON object on one line ({getattr(error, 'msg', error)})"
    else:
        if answer.get("id") == id:
            return dict(answer)
        problem = f"has the id {json.dumps(answer['id']):.20}, not {id}" if "id" in answer else 'has no "id"'
    if not _LOOKS_LIKE_AN_ANSWER.search(line):
        return None
    return NearMiss(f"{problem}: {line[:120].decode(errors='replace').strip()}")


def _as_python_reads_it(token: re.Match[bytes]) -> bytes:
    return token["minus"] + b"Infinity" if token["infinite"] else b"NaN"
