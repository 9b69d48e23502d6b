"""A child process that is spoken to under limits of time and memory, and that takes its own children with it."""

import contextlib
import itertools
import math
import os
import queue
import signal
import subprocess
import sys
import threading
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from typing import IO, Any

from iterfilter_checks.oracle.candidates import family
from iterfilter_checks.oracle.candidates.family import MARK_VARIABLE, Family

_TAIL_BYTES = 2_000
_PIPE_BYTES = 2**18  # larger pipes are a little faster, but Linux rations them
_POLL_SECONDS = 0.01
_POLLS_FOR_EACH_SEARCH = 5
_COUNTABLE_SECONDS = 0.05  # the system counts processor time in ticks of 10 ms or so
_DRAIN_SECONDS = 2  # for what a dead process left in its pipes
_CLOCK_SLACK_SECONDS = 2  # some systems round the time at which a process began
# Small matrices gain nothing from threads, which would fight the judge for the processors.
_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


class Died(Exception):
    """The process ended before it answered."""


class OverMemory(Exception):
    """The process and its children hold more memory than they may."""


class Chatter:
    """What a candidate printed that was no answer."""

    def __init__(self) -> None:
        self.size, self.tail = 0, b""

    def add(self, text: bytes) -> None:
        self.size += len(text)
        self.tail = (self.tail + text[-_TAIL_BYTES:])[-_TAIL_BYTES:]

    def last_lines(self, count: int) -> str:
        return "\n".join(self.tail.decode(errors="replace").strip().splitlines()[-count:])


class Usage:
    """What a family uses from now on, as far as samples show it."""

    def __init__(self, members: Family, max_bytes: float = math.inf) -> None:
        self._family, self._max_bytes = members, max_bytes
        self._seconds_before, self.seconds = members.measure()[0], 0.0

    def sample(self) -> None:
        seconds, resident = self._family.measure()
        if seconds - self._seconds_before >= _COUNTABLE_SECONDS:
            self.seconds = max(self.seconds, seconds - self._seconds_before)  # a member's time can end with it
        if resident > self._max_bytes and self._family.distinct_bytes() > self._max_bytes:
            raise OverMemory(f"used more than {self._max_bytes / 1e6:,.0f} MB of memory")


class Child:
    """Each pipe has a thread, so none can block the oracle. `read` turns standard output into messages."""

    def __init__(
        self, argv: Sequence[str], read: Callable[[IO[bytes]], Iterator[object]], chatter: Chatter | None = None
    ) -> None:
        """`chatter` collects standard error, besides `self.stderr`."""
        self.stderr = Chatter()
        self._incoming: queue.SimpleQueue[object] = queue.SimpleQueue()
        self._outgoing: queue.SimpleQueue[Sequence[bytes | memoryview] | None] = queue.SimpleQueue()
        self._polls = itertools.count(1)
        mark, since = uuid.uuid4().hex, time.time() - _CLOCK_SLACK_SECONDS
        self.family = Family(mark, since)
        self.usage = Usage(self.family)
        env = dict.fromkeys(_THREAD_LIMITS, "1") | {"PYTHONIOENCODING": "utf-8"} | dict(os.environ)
        with contextlib.ExitStack() as cleanup:
            guard = cleanup.enter_context(_spawn([sys.executable, "-P", family.__file__, mark, str(since)]))
            cleanup.callback(guard.kill)
            self._process = _spawn(argv, env=env | {MARK_VARIABLE: mark, "PYTHONUNBUFFERED": "1"}, pipesize=_PIPE_BYTES)
            self._readers: list[threading.Thread] = []
            cleanup.callback(self._process.wait)
            cleanup.callback(self._kill_and_drain)
            cleanup.callback(self.end_input)
            self.family.adopt(self._process.pid)
            assert guard.stdin
            os.write(guard.stdin.fileno(), b"%d\n" % self._process.pid)
            _in_thread(self._write, self._process.stdin)
            self._readers = [
                _in_thread(self._read, self._process.stdout, read),
                _in_thread(self._listen, self._process.stderr, [self.stderr, chatter or Chatter()]),
            ]
            self.close = cleanup.pop_all().close

    def send(self, pieces: Sequence[bytes | memoryview]) -> None:
        self._outgoing.put(pieces)

    def end_input(self) -> None:
        self._outgoing.put(None)

    def receive(self, seconds: float) -> Any:
        """The next message. Raises TimeoutError, OverMemory or Died."""
        deadline = time.monotonic() + seconds
        while self._process.poll() is None:  # a grandchild can hold the pipes open, so their end is no sign
            with contextlib.suppress(queue.Empty):
                return self._next_message(_POLL_SECONDS)
            if next(self._polls) % _POLLS_FOR_EACH_SEARCH == 0:
                self.family.find_children()
            self.usage.sample()
            if time.monotonic() > deadline:
                raise TimeoutError
        self._kill_and_drain()
        with contextlib.suppress(queue.Empty):
            return self._next_message(0)
        raise Died(_epitaph(self._process.returncode))

    def _kill_and_drain(self) -> None:
        self.family.kill()
        for reader in self._readers:
            reader.join(_DRAIN_SECONDS)

    def _next_message(self, seconds: float) -> object:
        message = self._incoming.get(timeout=seconds)
        if isinstance(message, Exception):
            raise message
        return message

    def _write(self, stdin: IO[bytes]) -> None:
        with contextlib.suppress(OSError), stdin:  # `receive` will report the death
            for pieces in iter(self._outgoing.get, None):
                stdin.writelines(pieces)
                stdin.flush()
                del pieces  # they may be large

    def _read(self, stdout: IO[bytes], read: Callable[[IO[bytes]], Iterator[object]]) -> None:
        with stdout:
            try:
                for message in read(stdout):
                    self._incoming.put(message)
            except Exception as error:
                self._incoming.put(error)

    def _listen(self, stderr: IO[bytes], listeners: list[Chatter]) -> None:
        with stderr:
            while text := os.read(stderr.fileno(), 2**16):
                for listener in listeners:
                    listener.add(text)


def _spawn(argv: Sequence[str], **options: Any) -> "subprocess.Popen[bytes]":
    # In a session of its own, a process is spared the signals that are meant for the oracle.
    pipe = subprocess.PIPE
    return subprocess.Popen(argv, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True, **options)


def _in_thread(job: Callable[..., None], *arguments: object) -> threading.Thread:
    thread = threading.Thread(target=job, args=arguments, daemon=True)
    thread.start()
    return thread


def _epitaph(status: int) -> str:
    if status < 0:
        return f"crashed: {signal.strsignal(-status)}"
    return f"crashed: exception {status:#x}" if status >= 2**31 else f"exited with status {status}"  # as Windows has it
