"""Run Coq's compiler and its independent checker in a directory, within one time limit."""

import re
import shutil
import subprocess
import time
from collections.abc import Mapping
from pathlib import Path

from iterfilter.errors import IterfilterError

from ..kernel.terms import ProofError

LIBRARY = "Filter"

# The axioms of the standard library on which its real numbers and its classical logic rest.
AXIOMS = frozenset(
    {
        "Coq.Logic.Classical_Prop.classic",
        "Coq.Logic.ClassicalEpsilon.constructive_indefinite_description",
        "Coq.Logic.FunctionalExtensionality.functional_extensionality_dep",
        "Coq.Reals.ClassicalDedekindReals.sig_forall_dec",
        "Coq.Reals.ClassicalDedekindReals.sig_not_dec",
    }
)
# These modules of that library hide their definitions. coqchk does not enter the library, so it lists them as axioms.
_SEALED = (
    "Coq.Reals.Rdefinitions.RbaseSymbolsImpl.",
    "Coq.Reals.Rdefinitions.RinvImpl.",
    "Coq.ssr.ssrunder.Under_rel.",
)
_SOUND = {
    "Theory": "Set is predicative",
    "Constants/Inductives relying on type-in-type": "<none>",
    "Constants/Inductives relying on unsafe (co)fixpoints": "<none>",
    "Inductives whose positivity is assumed": "<none>",
}


def require_coq() -> None:
    if missing := [program for program in ("coqc", "coqchk") if shutil.which(program) is None]:
        raise IterfilterError(
            f"prove --coq needs Coq, but {missing[0]} is not on the PATH. On Debian or Ubuntu run: apt install coq. "
            "No further library is needed. Without --coq, Z3 checks the same results."
        )


class Workspace:
    """Each method raises ProofError if Coq refuses what it is given, or if the time is up."""

    def __init__(self, directory: Path, seconds: float) -> None:
        self._directory, self._seconds, self._deadline = directory, seconds, time.monotonic() + seconds

    def version(self) -> str:
        return self._run("coqc", "-print-version").stdout.partition(" ")[0]

    def compile(self, files: Mapping[str, str]) -> None:
        for name, text in files.items():
            (self._directory / f"{name}.v").write_text(text, encoding="utf-8")
            done = self._run("coqc", "-q", "-noglob", "-w", "-all", "-Q", ".", LIBRARY, f"{name}.v")
            if done.returncode:
                raise ProofError(_refusal(name, text, done.stderr))

    def recheck(self, names: list[str]) -> tuple[str, ...]:
        """Have coqchk check the compiled files again, and return the axioms that they may use."""
        modules = [argument for name in names for argument in ("-norec", f"{LIBRARY}.{name}")]
        done = self._run("coqchk", "-silent", "-o", "-Q", ".", LIBRARY, *modules)
        if done.returncode:
            raise ProofError(f"coqchk refuses the compiled files: {done.stderr.strip()}")
        entries = (entry.partition(":") for entry in (done.stdout + done.stderr).split("\n* ")[1:])
        summary = {heading: " ".join(text.split()) for heading, _, text in entries}
        for heading, sound in _SOUND.items():
            if summary.get(heading) != sound:
                raise ProofError(f"coqchk reports {heading}: {summary.get(heading)}")
        axioms = {name for name in summary["Axioms"].split() if name != "<none>" and not name.startswith(_SEALED)}
        if foreign := axioms - AXIOMS:
            raise ProofError(f"admitted or assumed without proof: {', '.join(sorted(foreign))}")
        return tuple(sorted(axioms))

    def _run(self, *command: str) -> subprocess.CompletedProcess[str]:
        try:
            return subprocess.run(
                command,
                cwd=self._directory,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=self._deadline - time.monotonic(),
            )
        except subprocess.TimeoutExpired:
            raise ProofError(f"Coq did not finish within {self._seconds:g} seconds") from None


def _refusal(name: str, text: str, complaint: str) -> str:
    """Coq names a line. Add the fact to which that line belongs."""
    line = re.search(r", line (\d+), ", complaint)
    before = "\n".join(text.splitlines()[: int(line[1])]) if line else ""
    facts = re.findall(r"^(?:Lemma|Theorem|Definition) (\w+)", before, re.MULTILINE)
    return f"Coq refuses {facts[-1] + ' in ' if facts else ''}{name}.v\n{complaint.strip()}"
