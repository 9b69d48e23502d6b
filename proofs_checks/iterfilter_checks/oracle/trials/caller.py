"""Calls under limits of time and memory, which tell a hang from a warm-up, from a stall and from mere slowness."""

import dataclasses
import math
import statistics
import time
from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple

import psutil
from gmpy2 import mpq

from iterfilter import validation
from iterfilter.errors import InvalidParameter
from iterfilter_checks.adversaries import variants
from iterfilter_checks.adversaries.domain import InputDomain
from iterfilter_checks.files.cases import Case
from iterfilter_checks.model.claim import Sigma
from iterfilter_checks.model.instance import Instance
from iterfilter_checks.numerics.interval import float_above
from iterfilter_checks.oracle.candidates.call import Call, Reply
from iterfilter_checks.oracle.candidates.candidate import Candidate

DEFAULT_SECONDS = 2.0
RETRY_FACTOR = 4
WARM_UP_SECONDS = 20  # for a compiler, a lazy import or a slow start, on top of a retry's limit
_LEAST_SECONDS = 0.03
_MOST_BYTES, _CLAIMED_BYTES = 1.4 * 2**30, 8 * 2**30
_NEVER_TOO_LARGE = 12  # rows or columns
_REMEMBERED_ENTRIES = 30_000  # of earlier calls that are larger, only the last few are kept


class Wait(NamedTuple):
    """How many seconds a call is expected to take. A `gamble` is given up after that long, at no one's fault."""

    seconds: float = 0
    gamble: bool = False


USUAL = Wait()


class Caller:
    """`history` holds the calls that the present process has had."""

    def __init__(self, candidate: Candidate, domain: InputDomain, time_limit: object, most_calls: float) -> None:
        self.seconds = float(validation.non_negative("the time limit", time_limit))
        if not 0.001 <= self.seconds <= 86_400:
            raise InvalidParameter(f"the time limit must be from 0.001 to 86400 seconds, not {time_limit}")
        self.candidate, self.domain, self.most_calls = candidate, domain, most_calls
        self.calls = 0
        self.history: list[Case] = []
        self.hang_confirmed = False
        self.lost = 0.0  # seconds spent on restarts, and on time-outs after the first hang
        self.start_seconds = 0.0  # the longest that a process took to start
        self.fewest_rows_late = math.inf  # of the calls that ran out of time
        self.too_large: list[tuple[int, ...]] = []  # shapes that took too long or too much memory, with no hang
        self.on_time_out: Callable[[], object] = lambda: None
        self._slowest = self._warm_up = 0.0
        self._max_bytes = _MOST_BYTES
        self._times: dict[int, list[float]] = defaultdict(list)

    @property
    def calls_left(self) -> float:
        return self.most_calls - self.calls

    @property
    def quickest(self) -> float:
        """The usual seconds of a call on the easiest sizes."""
        return min(map(statistics.median, filter(None, self._times.values())), default=0)

    def arguments(self, instance: Instance, seed: int) -> dict[str, Any]:
        """What the candidate is given besides X."""
        claim = self.domain.claim
        known = claim.sigma is not Sigma.UNKNOWN
        values: dict[str, Callable[[], object]] = {
            "eta": lambda: instance.eta,
            "sigma": lambda: instance.sigma if known else None,
            "variance": lambda: float_above(instance.variance) if known else None,
            "f": lambda: instance.f,
            "threshold": lambda: float_above(claim.threshold_at(mpq(instance.f, instance.n))) if known else None,
            "seed": lambda: seed,
        }
        given, required = self.candidate.parameters.passed, self.candidate.parameters.required
        if claim.kappa is not None and not known:  # κ tells no σ, so one with a default keeps it
            given = tuple(name for name in given if name in required or name not in ("sigma", "variance"))
        return {name: values[name]() for name in given}

    def restart(self) -> None:
        self.candidate.stop()
        self.history = []

    def ask(self, instance: Instance, seed: int, wait: Wait = USUAL, **changes: float) -> Reply | None:
        """None if the call was given up with nothing to hold against the candidate."""
        limit = wait.seconds if wait.gamble else max(self._limit(instance), 4 * wait.seconds)
        reply = self.once(instance, seed, limit, **changes)
        if reply.failed not in ("time-limit", "memory"):
            return reply
        if wait.gamble or self.calls_left < 1 or (self.hang_confirmed and reply.failed == "time-limit"):
            return None
        self.on_time_out()
        excusable = self._times and max(instance.X.shape) > _NEVER_TOO_LARGE and not self.domain.claims_size(instance)
        if excusable and (reply.failed == "memory" or self._is_merely_slow(instance, seed)):
            self.too_large.append(instance.X.shape)
            return None
        return self._retry(instance, seed, max(RETRY_FACTOR * self.seconds, 8 * wait.seconds), changes)

    def _retry(self, instance: Instance, seed: int, seconds: float, changes: dict[str, float]) -> Reply | None:
        """In a fresh process. A late answer is a warm-up if the same call is then in time."""
        if self.calls_left < 1:
            return None
        usual, self._max_bytes = self._max_bytes, min(_CLAIMED_BYTES, psutil.virtual_memory().available / 2)
        started = time.monotonic()
        reply = self.once(instance, seed, seconds + WARM_UP_SECONDS, **changes)
        if reply.failed != "time-limit" and time.monotonic() - started > seconds and self.calls_left:
            reply = self.once(instance, seed, seconds, **changes)
        if reply.failed == "memory":
            message, self._max_bytes = f"ran out of memory, with {self._max_bytes / 2**30:.2g} GiB allowed", usual
            return Reply(failed="returns", message=message, cause="MemoryError", exception_types=("MemoryError",))
        self.hang_confirmed = self.hang_confirmed or reply.failed == "time-limit"
        return reply

    def once(self, instance: Instance, seed: int, seconds: float, **changes: float) -> Reply:
        """One call. A fresh process gets as long again as one has been seen to need."""
        fresh, started = self.candidate.fresh, time.monotonic()
        self.candidate.start()
        self.start_seconds = max(self.start_seconds, time.monotonic() - started)
        X = instance.X.astype(self.domain.claim.dtype, copy=False)
        arguments, asked = self.arguments(instance, seed) | changes, time.monotonic()
        self.calls += 1
        limit = seconds + fresh * 2 * self._warm_up
        reply = self.candidate.call(Call(X, instance.layout, arguments, seed, limit, self._max_bytes))
        now = time.monotonic()
        self._remember(Case(instance, seed=seed), fresh)
        if reply.failed == "time-limit":
            self.lost += (now - started) * self.hang_confirmed
            self.fewest_rows_late = min(self.fewest_rows_late, instance.n)
            return dataclasses.replace(reply, message=f"no answer within {limit:.3g} s")
        self.lost += asked - started
        if reply.failed != "memory":
            self._slowest = max(self._slowest, now - asked)
            self._warm_up = max(self._warm_up, (now - asked) * fresh)
            self._times[_size_class(instance)].append(now - asked)
        if reply.output is not None and reply.output.mean is None:
            return Reply(failed="shape", message="weights or steps came back, but no mean")
        return reply

    def _remember(self, case: Case, fresh: bool) -> None:
        if fresh:
            self.history = []
        if case.instance.X.size > _REMEMBERED_ENTRIES:
            large = [k for k, earlier in enumerate(self.history) if earlier.instance.X.size > _REMEMBERED_ENTRIES]
            if len(large) > 2:
                del self.history[large[0]]
        self.history.append(dataclasses.replace(case, instance=case.instance.unmeasured()))

    def _limit(self, instance: Instance) -> float:
        """A candidate that is slow but has always answered earns more time. Once it has hung, it gets little."""
        if not self.hang_confirmed:
            return max(self.seconds, 2 * self._slowest)
        similar = self._times[_size_class(instance)]
        usual = 15 * statistics.median(similar) if similar else self.seconds / 4
        return min(max(usual, _LEAST_SECONDS), self.seconds)

    def _is_merely_slow(self, instance: Instance, seed: int) -> bool:
        """Whether some part of the instance takes long and is answered. Work grows smoothly, but a hang is a cliff."""
        quick, late = 2 / max(instance.X.shape), 1.0
        while late > 1.12 * quick:
            share = math.sqrt(quick * late)  # work can be so steep that only a thousandth is answered
            part = variants.variant(instance, variants.thinned(instance, share), self.domain)
            if part is None:
                quick = share
            elif self.calls_left <= 1:
                break
            else:
                if self.candidate.fresh and self.history:  # so that the part does not pay for the start
                    self.once(min(self.history, key=lambda case: case.instance.X.size).instance, seed, self.seconds)
                if self.once(part, seed, self.seconds / 2).failed in ("time-limit", "memory"):
                    late = share
                elif self._times[_size_class(part)][-1] > max(self.seconds / 16, 4 * self.quickest):
                    return True
                else:
                    quick = share
        return False


def _size_class(instance: Instance) -> int:
    return (instance.X.size * (instance.f + 1)).bit_length() // 3
