"""What `iterfilter prove` says, as text and as JSON."""

import textwrap
from dataclasses import asdict, dataclass
from typing import Any

from iterfilter_checks.lemmas import IN_THE_NOTES_ORDER

from . import coq, proof
from .kernel.checker import Ruling, Standing
from .kernel.facts import Fact, Headline
from .kernel.solver import Solver
from .kernel.terms import ProofError
from .rendering import statement

VERSION = 1
_WIDTH = 110


@dataclass(frozen=True)
class Report:
    ok: bool
    text: str
    details: dict[str, Any]

    @property
    def document(self) -> dict[str, Any]:
        return {"version": VERSION, "ok": self.ok, **self.details}


def with_z3(seconds: float) -> Report:
    try:
        rulings = sorted(proof.prove(Solver(seconds)), key=_place)
    except ProofError as error:
        return Report(False, f"NOT PROVED: {error}", {"failure": str(error), "facts": []})

    steps = [ruling for ruling in rulings if ruling.standing is not Standing.ASSUMED]
    lines = [_entry(step.standing, step.fact) for step in steps if isinstance(step.fact, Headline)]
    lines += [f"{step.fact.name} failed: {step.reason}" for step in steps if step.standing is Standing.FAILED]
    unproved = sum(step.standing is not Standing.PROVED for step in steps)
    if unproved:
        lines.append(f"\nNOT PROVED: {unproved} of {len(steps)} steps failed or rest on one that did.")
    else:
        lines.append(f"\nAll {len(steps)} steps hold of the traced code, over the reals, for every n, d and η < 1/2.")
        lines.append("spec/machine-proof.md explains the symbols, and says what is assumed and what stays trusted.")
    facts = [
        {
            "name": ruling.fact.name,
            "claim": _claim(ruling.fact) if isinstance(ruling.fact, Headline) else "",
            "status": ruling.standing,
            "reason": ruling.reason,
            "assumptions": sorted(ruling.assumptions),
        }
        for ruling in rulings
    ]
    return Report(not unproved, "\n".join(lines), {"facts": facts})


def with_coq(seconds: float) -> Report:
    found = coq.check(seconds)
    details = {name: value for name, value in asdict(found).items() if name != "ok"}
    if not found.ok:
        text = f"NOT PROVED: {found.failure}"
        if found.coq_version and not found.coq_version.startswith(coq.TESTED_VERSION):
            text += f"\nThis is Coq {found.coq_version}, and the proof is tested with {coq.TESTED_VERSION} only."
        return Report(False, text, details)
    lines = [
        *(f"proved {name}" for name in found.results),
        f"\nCoq {found.coq_version} proved these {len(found.results)} results, as `iterfilter prove` states them,",
        "of the traced code, for real vectors and matrices, every n and d, and every η < 1/2.",
        "Nothing is admitted, and coqchk agrees. The only axioms are these, of Coq's standard library:",
        *(f"  {axiom}" for axiom in found.axioms),
        f"\nThe definitions and statements are in {coq.THEORIES}",
        "spec/coq-proof.md says how to read them, and what stays trusted.",
    ]
    return Report(True, "\n".join(lines), details)


def _place(ruling: Ruling) -> int:
    """Results come in the order of the notes, and those beyond the checks last."""
    ids = [lemma.id for lemma in IN_THE_NOTES_ORDER]
    return ids.index(ruling.fact.name) if ruling.fact.name in ids else len(ids)


def _clauses(fact: Fact) -> list[tuple[str, str]]:
    given, show, where = statement(fact)
    return (
        [("if", ";  ".join(given))] * bool(given)
        + [("then", each) for each in show]
        + [("where", each) for each in where]
    )


def _claim(fact: Fact) -> str:
    return "; ".join(" ".join(clause) for clause in _clauses(fact))


def _entry(standing: str, fact: Fact) -> str:
    wrapped = (
        textwrap.fill(text, _WIDTH, initial_indent=f"  {word:6}", subsequent_indent=" " * 8)
        for word, text in _clauses(fact)
    )
    return "\n".join([f"{standing} {fact.name}", *wrapped])
