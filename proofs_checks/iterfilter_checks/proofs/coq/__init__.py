"""The second proof, which trusts neither our kernel nor Z3's answers. spec/coq-proof.md says how to read it."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from ..kernel.terms import ProofError
from .generation import THEORIES, sources
from .workspace import Workspace, require_coq

__all__ = ["TESTED_VERSION", "THEORIES", "Report", "check", "sources"]

TESTED_VERSION = "8.16"


@dataclass(frozen=True)
class Report:
    ok: bool
    failure: str = ""
    results: tuple[str, ...] = ()  # the ids that `iterfilter prove` lists
    statements: tuple[str, ...] = ()  # the Coq name of everything proved, the textbook statements too
    axioms: tuple[str, ...] = ()
    coq_version: str = ""


def check(seconds: float) -> Report:
    """Have Coq check the whole proof within this time. Raises IterfilterError if Coq is not installed."""
    require_coq()
    with tempfile.TemporaryDirectory(prefix="iterfilter-coq-") as directory:
        workspace, version = Workspace(Path(directory), seconds), ""
        try:
            version, given = workspace.version(), sources()
            workspace.compile(given.files)
            axioms = workspace.recheck(list(given.files))
            return Report(True, "", given.results, given.statements, axioms, version)
        except ProofError as error:
            return Report(False, str(error), coq_version=version)
