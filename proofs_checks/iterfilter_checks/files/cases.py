"""The files that users keep: saved cases and lists of known failures. spec/formats.md describes them."""

import hashlib
import json
import math
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from iterfilter import validation
from iterfilter.arithmetic import Array
from iterfilter.errors import InvalidData, IterfilterError, TooLarge
from iterfilter_checks.files.writing import CASE, write_file
from iterfilter_checks.model.claim import Claim
from iterfilter_checks.model.instance import Instance
from iterfilter_checks.model.output import Output
from iterfilter_checks.numerics.interval import float_above

CASE_VERSION, KNOWN_FAILURES_VERSION = 2, 1
MAX_FILE_BYTES = 400 * 2**20
CASE_DIRECTORY = "iterfilter-cases"
_DEFAULT_CLAIM = Claim()
_MOST_RECORDED = 2_000_000  # the entries of an answer's steps; a longer record is saved without them


@dataclass(frozen=True)
class Failure:
    """What a candidate did on a case. `broken` is a check's id, `claimed` its statement and `detail` its two sides."""

    candidate: str
    broken: str
    claimed: str
    detail: str
    step: int | None = None
    hints: tuple[str, ...] = ()
    answer: Output | None = None
    allowed: float | None = None  # the error that the claim allowed


@dataclass(frozen=True)
class Case:
    """An instance, with the claim and the seed under which `check` failed on it, after the `earlier` calls."""

    instance: Instance
    claim: Claim = _DEFAULT_CLAIM
    seed: int = 0
    check: str = ""
    randomised: bool = False
    failure: Failure | None = None
    earlier: tuple["Case", ...] = ()

    def to_json(self) -> dict[str, Any]:
        claim, instance = self.claim, self.instance
        if callable(claim.kappa):  # code is never stored, and a case needs only the one value
            value = replace(claim, bound_factor=1).allowed_at(instance.n, instance.f, instance.d, 1)
            claim = replace(claim, kappa=float_above(value))
        return {
            "format": "iterfilter-case",
            "version": CASE_VERSION,
            "check": self.check,
            "claim": claim.declared(),
            "randomised": self.randomised,
            "failure": self.failure and vars(self.failure) | _failure_json(self.failure),
            **self._call_json(),
            "earlier": [case._call_json() for case in self.earlier],
        }

    def _call_json(self) -> dict[str, Any]:
        instance = self.instance
        rows = instance.X.tolist()
        for i in instance.bad if instance.non_finite else ():
            rows[i] = [x if math.isfinite(x) else json.dumps(x) for x in rows[i]]
        return {
            "seed": self.seed,
            "f": instance.f,
            "sigma": instance.sigma,
            "layout": instance.layout,
            "bad": instance.bad.tolist(),
            "removed": None if instance.removed is None else instance.removed.tolist(),
            "X": rows,
        }

    @cached_property
    def name(self) -> str:
        """It comes from the content, so that no other case is overwritten."""
        digest = hashlib.sha256(f"{self.claim} {self.failure and self.failure.candidate}".encode(errors="replace"))
        for case in (self, *self.earlier):
            known = case.instance
            digest.update(f"{case.seed} {known.X.shape} {known.f} {known.sigma} {known.layout}".encode())
            for array in known.X, known.bad, known.removed:
                digest.update(b"" if array is None else array.tobytes())
        return f"{self.check or 'case'}-{digest.hexdigest()[:8]}"

    def save(self, directory: str | PathLike[str]) -> Path:
        path = Path(directory, f"{self.name}.json")
        path.parent.mkdir(parents=True, exist_ok=True)
        write_file(path, json.dumps(self.to_json()).encode() + b"\n", CASE)
        return path

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "Case":
        stored = _read(path, "iterfilter-case", CASE_VERSION)
        try:
            claim = Claim(**stored.get("claim", {}))
            case = _call_from(stored, claim)
            return replace(
                case,
                check=str(stored.get("check", "")),
                randomised=bool(stored.get("randomised")),
                failure=_failure_from(stored["failure"], case.instance) if stored.get("failure") else None,
                earlier=tuple(_call_from(call, claim) for call in stored.get("earlier", ())),
            )
        except KeyError as missing:
            raise InvalidData(f"{path} has no {missing}") from None
        except (IterfilterError, TypeError, ValueError, OverflowError) as error:
            raise InvalidData(f"{path}: {error}") from None


def _call_from(stored: dict[str, Any], claim: Claim) -> Case:
    given = {key: stored[key] for key in ("removed", "f", "sigma", "layout") if key in stored}
    X: Array = np.array(stored["X"], dtype=float) if claim.non_finite else stored["X"]
    seed = stored.get("seed", 0)
    if not isinstance(seed, int) or not 0 <= seed < 2**31:
        raise InvalidData(f"seed must be a whole number from 0 to 2³¹ − 1, not {seed!r}")
    return Case(Instance(X, stored["bad"], non_finite=claim.non_finite, **given), claim, seed)


def _failure_json(failure: Failure) -> dict[str, Any]:
    answer: dict[str, Any] | None = None
    if output := failure.answer:
        answer = {name: part.tolist() for name in ("mean", "weights") if (part := getattr(output, name)) is not None}
        if output.steps is not None and sum(v.size + w.size for v, w in output.steps) <= _MOST_RECORDED:
            answer["steps"] = [{"direction": v.tolist(), "weights": w.tolist()} for v, w in output.steps]
    return {"hints": list(failure.hints), "answer": answer}


def _failure_from(stored: dict[str, Any], instance: Instance) -> Failure:
    texts = {name: str(stored[name]) for name in ("candidate", "broken", "claimed", "detail")}
    step, answer = stored.get("step"), stored.get("answer")
    return Failure(
        **texts,
        step=None if step is None else int(step),
        hints=tuple(map(str, stored.get("hints", ()))),
        answer=None if answer is None else Output.read(answer, instance.n, instance.d),
        allowed=None if stored.get("allowed") is None else float(validation.non_negative("allowed", stored["allowed"])),
    )


def read_known_failures(path: str | PathLike[str]) -> dict[str, str]:
    known = _read(path, "iterfilter-known-failures", KNOWN_FAILURES_VERSION).get("known_failures")
    if not isinstance(known, dict):
        raise InvalidData(f'{path} must have "known_failures": {{"check id": "reason", ...}}')
    return known


def _read(path: str | PathLike[str], format: str, newest: int) -> dict[str, Any]:
    with open(path, "rb") as file:
        content = b"" if Path(path).stat().st_size > MAX_FILE_BYTES else file.read(MAX_FILE_BYTES + 1)
    if max(Path(path).stat().st_size, len(content)) > MAX_FILE_BYTES:
        raise TooLarge(f"{path} is past the limit of {MAX_FILE_BYTES // 2**20} MiB")
    try:
        stored = json.loads(content)
    except (ValueError, RecursionError) as error:
        beside = Path(path).with_suffix(".json")
        advice = f"; did you mean {beside}?" if beside != Path(path) and beside.exists() else f": {error}"
        raise InvalidData(f"{path} is not JSON{advice}") from None
    if not isinstance(stored, dict) or stored.get("format") != format:
        raise InvalidData(f'{path} must be a JSON object with "format": "{format}" and "version": {newest}')
    if stored.get("version") not in range(1, newest + 1):
        raise InvalidData(f"{path} has version {stored.get('version')!r}, but this iterfilter reads up to {newest}")
    return stored
