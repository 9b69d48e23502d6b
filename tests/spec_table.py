"""The table of checks in spec/README.md. `python -m tests.spec_table` rewrites it from the checks themselves."""

import inspect
import re
from pathlib import Path

from iterfilter_checks.lemmas import LEMMAS
from tests.manual import ROOT

INDEX = ROOT / "spec" / "README.md"
TABLE = re.compile(r"^\| in the notes \|.*\n(?:\|.*\n)*", re.MULTILINE)

# Each place in the notes, in their order, and the page about it.
PLACES = {
    "the bounds on w": "setting.md#weights",
    "the note on K_η": "setting.md#the-convex-hull",
    "Main Lemma": "main-lemma.md",
    "first Lemma": "first-lemma.md",
    "first Lemma's proof": "first-lemma.md#proof",
    "(INV)": "observations.md#the-invariant",
    "Obs 1": "observations.md#obs-1",
    "Obs 1's proof": "observations.md#obs-1",
    "Obs 2": "observations.md#obs-2",
    "Obs 3": "observations.md#obs-3",
    "Obs 3's proof": "observations.md#obs-3",
    "second Lemma": "second-lemma.md",
    "second Lemma's proof": "second-lemma.md#the-lectures-proof",
    "the algorithm": "algorithm.md",
    "Main Lemma's proof": "main-lemma-proof.md",
    "all together": "theorem.md",
}


def row(lemma):
    function = lemma.conclusion
    package = Path(inspect.getfile(function)).parts[-3:]
    code = f"[{package[-1]}](../proofs_checks/{'/'.join(package)}#L{function.__code__.co_firstlineno})"
    # A table ends a cell at |, and Markdown may read * or an _ beside punctuation as emphasis.
    statement = re.sub(r"[|*]|(?<!\w)_|_(?!\w)", r"\\\g<0>", lemma.statement)
    return f"| [{lemma.lecture}]({PLACES[lemma.lecture]}) | {statement} | `{lemma.id}` | {code} |\n"


def table():
    lemmas = sorted(LEMMAS.values(), key=lambda lemma: list(PLACES).index(lemma.lecture))
    return "| in the notes | what must hold | check | code |\n|---|---|---|---|\n" + "".join(map(row, lemmas))


if __name__ == "__main__":
    INDEX.write_text(TABLE.sub(lambda _: table(), INDEX.read_text(encoding="utf-8")), encoding="utf-8")
