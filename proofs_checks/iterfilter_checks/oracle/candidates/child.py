"""A child process that is spoken to in lines, under a deadline, and that takes its own children with it."""

import contextlib
import os
import selectors
import signal
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence

from iterfilter.errors import TooLarge

MAX_LINE_BYTES = 2**30
_CHUNK = 2**20
_TAIL = 2_000
_POLL_SECONDS = 0.05  # a grandchild can hold the pipes open, so the child's exit is polled for


class Died(Exception):
    """The process ended before it answered."""


class Chatter:
    """What a candidate printed that was no answer."""

    def __init__(self) -> None:
        self.size, self.tail = 0, b""

    def add(self, text: bytes) -> None:
        self.size += len(text)
        self.tail = (self.tail + text[-_TAIL:])[-_TAIL:]

    def last_lines(self, count: int) -> str:
        return "\n".join(self.tail.decode(errors="replace").strip().splitlines()[-count:])


class Child:
    """Answers come on standard output or, with `private_pipe`, on a pipe whose number is the last argument."""

    def __init__(self, argv: Sequence[str], env: Mapping[str, str], chatter: Chatter, private_pipe: bool) -> None:
        self.stderr = Chatter()
        self._pending = bytearray()
        self._cleanup = contextlib.ExitStack()
        self._selector = self._cleanup.enter_context(selectors.DefaultSelector())
        extra = []
        if private_pipe:
            self._answers, their_end = os.pipe()
            self._cleanup.callback(os.close, self._answers)
            extra = [their_end]
        try:
            pipe = subprocess.PIPE
            self._process = subprocess.Popen(
                [*argv, *map(str, extra)],
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                bufsize=0,
                env=env,
                pass_fds=extra,
                start_new_session=True,
            )
        finally:
            for descriptor in extra:
                os.close(descriptor)
        self._cleanup.enter_context(self._process)
        assert self._process.stdin and self._process.stdout and self._process.stderr
        self._stdin = self._process.stdin.fileno()
        os.set_blocking(self._stdin, False)
        self._selector.register(self._process.stderr, selectors.EVENT_READ, self.stderr.add)
        if private_pipe:
            self._selector.register(self._process.stdout, selectors.EVENT_READ, chatter.add)
        else:
            self._answers = self._process.stdout.fileno()
        self._selector.register(self._answers, selectors.EVENT_READ, self._pending.extend)

    def ask(self, request: bytes, seconds: float) -> Iterator[bytes]:
        """Send a line, and yield the lines that come back until the caller has its answer. Raises TimeoutError."""
        deadline = time.monotonic() + seconds
        unsent, searched = memoryview(request + b"\n"), 0
        if self._stdin not in self._selector.get_map():
            self._selector.register(self._stdin, selectors.EVENT_WRITE)
        while True:
            ended = self._process.poll() is not None
            events = self._selector.select(0 if ended else _POLL_SECONDS)
            for key, _ in events:
                if key.fd == self._stdin:
                    unsent = self._write(unsent)
                elif chunk := os.read(key.fd, _CHUNK):
                    key.data(chunk)
                else:
                    self._selector.unregister(key.fd)
            while (end := self._pending.find(b"\n", searched)) >= 0:
                line, searched = bytes(self._pending[:end]), 0
                del self._pending[: end + 1]
                yield line
            searched = len(self._pending)
            if searched > MAX_LINE_BYTES:
                raise TooLarge(f"the candidate wrote a line of more than {MAX_LINE_BYTES:,} bytes")
            if len(self._selector.get_map()) == 0:  # every pipe is closed, so the exit is imminent
                with contextlib.suppress(subprocess.TimeoutExpired):
                    self._process.wait(_POLL_SECONDS)
                    raise Died(self._epitaph())
            if ended and not events:
                raise Died(self._epitaph())
            if time.monotonic() > deadline:
                raise TimeoutError

    def _write(self, unsent: memoryview) -> memoryview:
        try:
            unsent = unsent[os.write(self._stdin, unsent[:_CHUNK]) :]
        except BrokenPipeError:
            unsent = unsent[:0]
        if not unsent:
            self._selector.unregister(self._stdin)
        return unsent

    def _epitaph(self) -> str:
        status = self._process.returncode
        return f"exited with status {status}" if status >= 0 else f"crashed: {signal.strsignal(-status)}"

    def close(self) -> None:
        with contextlib.suppress(ProcessLookupError, PermissionError):  # macOS gives the latter for a zombie
            os.killpg(self._process.pid, signal.SIGKILL)
        self._cleanup.close()
