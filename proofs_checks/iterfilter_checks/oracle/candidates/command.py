"""A program that speaks the protocol of spec/protocol.md."""

import contextlib
import json
from typing import Any

from iterfilter_checks.model.output import Malformed, Output
from iterfilter_checks.oracle.candidates.call import ARGUMENTS, Call, CandidateError, Reply
from iterfilter_checks.oracle.candidates.candidate import GRACE_SECONDS, Candidate, Command
from iterfilter_checks.oracle.candidates.child import Child, Died
from iterfilter_checks.oracle.candidates.loading import Parameters

PROTOCOL_VERSION = 1
_MOST_DEATHS = 8  # a command that has died this often and never answered is not a candidate


class CommandCandidate(Candidate):
    parameters = Parameters(ARGUMENTS)

    def __init__(self, command: Command) -> None:
        super().__init__(command)
        self.name, self._argv = command.line, command.argv
        self._requests, self._has_answered, self._fresh = 0, False, True

    def _start(self) -> Child:
        self._fresh = True
        try:
            return self._spawn(self._argv, private_pipe=False)
        except OSError as error:
            raise CandidateError(f"cannot start {self._argv[0]!r}: {error.strerror}") from None

    def _exchange(self, child: Child, call: Call) -> Reply:
        self._requests += 1
        request = {"version": PROTOCOL_VERSION, "id": self._requests, "X": call.X.tolist(), **call.arguments}
        seconds, self._fresh = call.seconds + GRACE_SECONDS * self._fresh, False
        lines = child.ask(json.dumps(request).encode(), seconds)
        try:
            answer = next(filter(None, map(self._answer_in, lines)))
        except (Died, TimeoutError) as failure:
            patience = _MOST_DEATHS if isinstance(failure, Died) else 1 if b'"mean"' in self.chatter.tail else 3
            if not self._has_answered and self._requests >= patience:
                raise CandidateError(self._silence(child, failure)) from None
            raise
        self._has_answered = True
        if answer.get("error") is not None:
            return Reply(failed="returns", message=f"answered with an error: {answer['error']!s:.200}", cause="error")
        if answer.get("mean") is None:
            return Reply(failed="returns", message="answered without a mean")
        try:
            return Reply(Output.read(answer, *call.X.shape), wrapped=True)
        except Malformed as fault:
            return Reply(fault.salvaged, failed=fault.check, message=str(fault), wrapped=True)

    def _answer_in(self, line: bytes) -> dict[str, Any] | None:
        before, brace, rest = line.partition(b"{")  # chatter may have left a line unfinished
        with contextlib.suppress(ValueError, RecursionError):
            answer = json.loads(brace + rest)
            if answer.get("id") == self._requests:
                self.chatter.add(before)
                return dict(answer)
        self.chatter.add(line + b"\n")
        return None

    def _silence(self, child: Child, failure: Exception) -> str:
        printed = child.stderr.last_lines(12) or self.chatter.last_lines(3)
        what = failure if isinstance(failure, Died) else "sent no line with the request's id in time"
        return (
            f"{self.name!r} never answered: it {what}. It must "
            'reply to each line of input with one line, {"id": <the same id>, "mean": [...]}, and flush its output.'
            + (f" It printed:\n{printed}" if printed else "")
        )
