"""The files that users keep: saved cases and lists of known failures. spec/formats.md describes them."""

import hashlib
import json
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

from iterfilter.errors import InvalidData, IterfilterError, TooLarge
from iterfilter_checks.model.claim import Claim
from iterfilter_checks.model.instance import Instance

VERSION = 1
MAX_FILE_BYTES = 200 * 2**20
CASE_DIRECTORY = "iterfilter-cases"


@dataclass(frozen=True)
class Case:
    """An instance, with the claim and the seed under which `check` failed on it."""

    instance: Instance
    claim: Claim = field(default_factory=Claim)
    seed: int = 0
    check: str = ""
    randomised: bool = False

    def to_json(self) -> dict[str, Any]:
        instance = self.instance
        return {
            "format": "iterfilter-case",
            "version": VERSION,
            "check": self.check,
            "claim": self.claim.declared(),
            "seed": self.seed,
            "randomised": self.randomised,
            "f": instance.f,
            "sigma": instance.sigma,
            "layout": instance.layout,
            "bad": instance.bad.tolist(),
            "removed": None if instance.removed is None else instance.removed.tolist(),
            "X": instance.X.tolist(),
        }

    def save(self, directory: str | PathLike[str]) -> Path:
        """The name comes from the content, so no other case is overwritten."""
        text = json.dumps(self.to_json())
        path = Path(directory, f"{self.check or 'case'}-{hashlib.sha256(text.encode()).hexdigest()[:8]}.json")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text + "\n", encoding="utf-8")
        return path

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "Case":
        stored = _read(path, "iterfilter-case")
        try:
            given = {key: stored[key] for key in ("removed", "f", "sigma", "layout") if key in stored}
            instance = Instance(stored["X"], stored["bad"], **given)
            seed = stored.get("seed", 0)
            if not isinstance(seed, int) or not 0 <= seed < 2**31:
                raise InvalidData(f"seed must be a whole number from 0 to 2³¹ − 1, not {seed!r}")
            claim = Claim(**stored.get("claim", {}))
            return cls(instance, claim, seed, str(stored.get("check", "")), bool(stored.get("randomised")))
        except KeyError as missing:
            raise InvalidData(f"{path} has no {missing}") from None
        except (IterfilterError, TypeError, ValueError) as error:
            raise InvalidData(f"{path}: {error}") from None


def read_known_failures(path: str | PathLike[str]) -> dict[str, str]:
    known = _read(path, "iterfilter-known-failures").get("known_failures")
    if not isinstance(known, dict):
        raise InvalidData(f'{path} must have "known_failures": {{"check id": "reason", ...}}')
    return known


def _read(path: str | PathLike[str], format: str) -> dict[str, Any]:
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
        raise InvalidData(f'{path} must be a JSON object with "format": "{format}" and "version": {VERSION}')
    if stored.get("version") != VERSION:
        raise InvalidData(f"{path} has version {stored.get('version')!r}, but this iterfilter reads version {VERSION}")
    return stored
