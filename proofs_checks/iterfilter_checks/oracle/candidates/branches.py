"""Which way each branch in the user's own Python went during a call. It guides the search, and is never evidence."""

import dis
import functools
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import CodeType, FrameType
from typing import Any, TypeAlias

from iterfilter_checks.oracle.candidates.places import is_own

# Its function's file and line, its offset, where it went, and where it went the last time in the same frame.
# The last tells a loop's second pass from its first.
Branch: TypeAlias = tuple[str, int, int, int, int]
Tracer: TypeAlias = Callable[[FrameType, str, Any], Any]

_MOST_INSTRUCTIONS = 6_000  # so that tracing adds a millisecond or two to a call at most
_JUMPS = {*dis.hasjrel, *dis.hasjabs}


@contextmanager
def branches_taken(wanted: bool) -> Iterator[dict[Branch, None]]:
    """In the order of their first use. It stands aside for a debugger, and for PyTorch's compiler of frames."""
    taken: dict[Branch, None] = {}
    if not wanted or sys.gettrace() is not None or "torch._dynamo" in sys.modules:
        yield taken
        return
    left = _MOST_INSTRUCTIONS

    def enter(frame: FrameType, *_: object) -> Tracer | None:
        code = frame.f_code
        if not (is_own(code.co_filename) and (jumps := _jumps_in(code))):
            return None
        previous, went = -1, dict[int, int]()

        def step(frame: FrameType, event: str, _: object) -> Tracer:
            nonlocal previous, left
            if event == "opcode":
                here = frame.f_lasti
                if (site := jumps.get(previous)) and jumps.get(here) != site:
                    taken[code.co_filename, code.co_firstlineno, site, here, went.get(site, -1)] = None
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
        yield taken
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
