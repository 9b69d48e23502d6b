"""A program that speaks the protocol of spec/protocol.md."""

import contextlib
import dataclasses
import shutil
import time
from collections.abc import Iterator
from typing import IO, Any, cast

from iterfilter.errors import TooLarge
from iterfilter_checks.model.output import Malformed, Output
from iterfilter_checks.oracle.candidates import protocol
from iterfilter_checks.oracle.candidates.call import ARGUMENTS, Call, CandidateError, Reply
from iterfilter_checks.oracle.candidates.candidate import Candidate, Command
from iterfilter_checks.oracle.candidates.child import Child, Died
from iterfilter_checks.oracle.candidates.loading import Parameters
from iterfilter_checks.oracle.candidates.protocol import NearMiss

MAX_LINE_BYTES = 2**30
_IDLE_SECONDS = 1.0  # how long to listen to a program that seems to have no more to say
# A command that has never answered is no candidate once it has died, or run out of time, so often.
_MOST_DEATHS, _MOST_TIME_OUTS = 8, 3
_RULE = 'It must reply to each line of input with one line, {"id": <the same id>, "mean": [...]}, and flush its output.'
_READS_AHEAD = (
    "answered a request only when the next one came, so it reads past the end of the line. Octave's fgetl(stdin) "
    "does that: use input('', 's'), or the loop that `iterfilter template octave` prints."
)
_HOLDS_BACK = (
    "answered only when its input was closed. It must answer each line before it reads the next, end the answer "
    "with a newline, and flush its output."
)


class CommandCandidate(Candidate):
    parameters = Parameters(ARGUMENTS)

    def __init__(self, command: Command) -> None:
        super().__init__(command)
        self.name, self._argv = command.line, command.argv
        self._id, self._has_answered = 0, False

    def _start(self) -> Child:
        program, *arguments = self._argv
        try:
            return Child([shutil.which(program) or program, *arguments], self._answers)  # which finds a .bat too
        except OSError as error:
            raise CandidateError(f"cannot start {program!r}: {error.strerror}") from None

    def _answers(self, stdout: IO[bytes]) -> Iterator[dict[str, Any] | NearMiss]:
        while line := stdout.readline(MAX_LINE_BYTES + 1):
            if len(line) > MAX_LINE_BYTES:
                raise TooLarge(f"the candidate wrote a line of more than {MAX_LINE_BYTES:,} bytes")
            answer = protocol.answer_in(line, self._id)
            self.chatter.add(line[: line.find(b"{")] if isinstance(answer, dict) else line)
            if answer is not None:
                yield answer

    def _exchange(self, child: Child, call: Call) -> Reply:
        self._id += 1
        child.send(protocol.request(self._id, call.X, call.arguments))
        started = time.monotonic()
        try:
            answer = self._await(child, call.seconds)
        except (Died, TimeoutError) as silence:
            if not self._has_answered:
                self._require_hope(child, call, silence)
            raise
        seconds = child.usage.seconds or time.monotonic() - started
        if isinstance(answer, NearMiss):
            if not self._has_answered:
                raise CandidateError(f"the answer of {self.name!r} {answer.problem}\n{_RULE}")
            return Reply(failed="returns", message=f"the answer {answer.problem}", cause="malformed answer")
        self._has_answered = True
        return dataclasses.replace(_reply_to(answer, call), seconds=seconds)

    def _await(self, child: Child, seconds: float) -> dict[str, Any] | NearMiss:
        """A near miss may be only a debugging line, so it counts only if the program then falls idle."""
        deadline, near_miss = time.monotonic() + seconds, None
        while (left := deadline - time.monotonic()) > 0:
            message = _next(child, min(left, _IDLE_SECONDS))
            if isinstance(message, NearMiss):
                near_miss = message
            elif message and message["id"] == self._id:
                return message
            elif near_miss and not self._has_answered and _is_idle(child):
                break  # without sitting out the long limit of a first call
        if not (near_miss and _is_idle(child)):
            raise TimeoutError
        late = _next(child, 0)
        return late if isinstance(late, dict) else near_miss

    def _require_hope(self, child: Child, call: Call, silence: Died | TimeoutError) -> None:
        """Raise CandidateError if a program that has never answered is not going to."""
        if isinstance(silence, Died):
            what, patience = str(silence), _MOST_DEATHS
        elif blocked := self._what_blocks(child, call):
            raise CandidateError(f"{self.name!r} {blocked}") from None
        else:
            what, patience = "sent no line with the request's id in time", _MOST_TIME_OUTS
        if self._id >= patience:
            printed = child.stderr.last_lines(12) or self.chatter.last_lines(3)
            raise CandidateError(
                f"{self.name!r} never answered: it {what}. {_RULE}" + (printed and f" It printed:\n{printed}")
            ) from None

    def _what_blocks(self, child: Child, call: Call) -> str | None:
        """Find out by experiment whether the answer waits for more input, or for the end of it."""
        with contextlib.suppress(Died):
            if not _is_idle(child) or _next(child, 0):
                return None
            child.send(protocol.request(self._id + 1, call.X, call.arguments))
            if _next(child, _IDLE_SECONDS):
                return None if _next(child, _IDLE_SECONDS) else _READS_AHEAD  # two answers: it was only slow
            child.end_input()
            if _next(child, _IDLE_SECONDS):
                return _HOLDS_BACK
        return None


def _next(child: Child, seconds: float) -> dict[str, Any] | NearMiss | None:
    with contextlib.suppress(TimeoutError):
        return cast(dict[str, Any] | NearMiss, child.receive(seconds))
    return None


def _is_idle(child: Child) -> bool:
    before, _ = child.family.measure()
    time.sleep(_IDLE_SECONDS / 4)
    return child.family.measure()[0] - before < _IDLE_SECONDS / 50


def _reply_to(answer: dict[str, Any], call: Call) -> Reply:
    if answer.get("error") is not None:
        return Reply(failed="returns", message=f"answered with an error: {answer['error']!s:.200}", cause="error")
    if answer.get("mean") is None:
        return Reply(failed="returns", message="answered without a mean")
    try:
        return Reply(Output.read(answer, *call.X.shape), wrapped=True)
    except Malformed as fault:
        return Reply(fault.salvaged, failed=fault.check, message=str(fault), wrapped=True)
