"""What the user's own Python did during a call. It guides the search, and is never evidence."""

import dis
import functools
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from types import CodeType, FrameType
from typing import Any, TypeAlias

from iterfilter_checks.oracle.candidates.places import is_own

# Its function's file and line, its offset, where it went, and where it went the last time in the same frame.
# The last tells a loop's second pass from its first.
Branch: TypeAlias = tuple[str, int, int, int, int]
Tracer: TypeAlias = Callable[[FrameType, str, Any], Any]

_MOST_INSTRUCTIONS = 6_000  # so that tracing adds a millisecond or two to a call at most
_JUMPS = {*dis.hasjrel, *dis.hasjabs}
_SIZES = range(256, 2**20)


@dataclass
class Trace:
    """Both are in the order of first use. `sizes` are the constants that could be a number of rows or columns."""

    branches: dict[Branch, None] = field(default_factory=dict)
    sizes: dict[int, None] = field(default_factory=dict)


@contextmanager
def tracing(wanted: bool) -> Iterator[Trace]:
    """It stands aside for a debugger, and for PyTorch's compiler of frames."""
    trace, left = Trace(), _MOST_INSTRUCTIONS
    if not wanted or sys.gettrace() is not None or "torch._dynamo" in sys.modules:
        yield trace
        return

    def enter(frame: FrameType, *_: object) -> Tracer | None:
        code = frame.f_code
        if not is_own(code.co_filename):
            return None
        named = (*code.co_consts, *(frame.f_globals.get(name) for name in code.co_names if name.isupper()))
        trace.sizes |= {value: None for value in named if type(value) is int and value in _SIZES}
        jumps, previous, went = _jumps_in(code), -1, dict[int, int]()

        def step(frame: FrameType, event: str, _: object) -> Tracer:
            nonlocal previous, left
            if event == "opcode":
                here = frame.f_lasti
                if (site := jumps.get(previous)) and jumps.get(here) != site:
                    trace.branches[code.co_filename, code.co_firstlineno, site, here, went.get(site, -1)] = None
                    went[site] = here
                previous, left = here, left - 1
                if not left:
                    sys.settrace(None)
            return step

        frame.f_trace = step  # from Python 3.12, instructions are reported only if this is set first
        frame.f_trace_lines, frame.f_trace_opcodes = False, True
        return step

    sys.settrace(enter)
    try:
        yield trace
    finally:
        sys.settrace(None)


@functools.lru_cache(maxsize=4_096)
def _jumps_in(code: CodeType) -> dict[int, int]:
    """The offset of each jump, by those at which it may be reported: its own, and a long one's prefixes."""
    jumps, offsets = dict[int, int](), list[int]()
    for each in dis.get_instructions(code):
        offsets.append(each.offset)
        if each.opcode != dis.EXTENDED_ARG:
            jumps |= dict.fromkeys(offsets if each.opcode in _JUMPS else (), each.offset)
            offsets = []
    return jumps
