"""The table of checks in spec/README.md. `python -m tests.spec_table` rewrites it from the checks themselves."""

import inspect
import re
from pathlib import Path

from iterfilter_checks.lemmas import IN_THE_NOTES_ORDER
from tests.manual import ROOT

INDEX = ROOT / "spec" / "README.md"
TABLE = re.compile(r"^\| in the notes \|.*\n(?:\|.*\n)*", re.MULTILINE)


def row(lemma):
    function = lemma.conclusion
    package = Path(inspect.getfile(function)).parts[-3:]
    code = f"[{package[-1]}](../proofs_checks/{'/'.join(package)}#L{function.__code__.co_firstlineno})"
    # A table ends a cell at |, and Markdown may read * or an _ beside punctuation as emphasis.
    statement = re.sub(r"[|*]|(?<!\w)_|_(?!\w)", r"\\\g<0>", lemma.statement)
    return f"| [{lemma.place.name}]({lemma.place.page}) | {statement} | `{lemma.id}` | {code} |\n"


def table():
    return "| in the notes | what must hold | check | code |\n|---|---|---|---|\n" + "".join(
        map(row, IN_THE_NOTES_ORDER)
    )


if __name__ == "__main__":
    INDEX.write_text(TABLE.sub(lambda _: table(), INDEX.read_text(encoding="utf-8")), encoding="utf-8")
