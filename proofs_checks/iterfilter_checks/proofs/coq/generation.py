"""The files that Coq is given: those in `theories/`, two of which are filled in from the trace of the code."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import resources

import jinja2
import z3

from iterfilter import bounds

from .. import proof, setting, symbols
from ..kernel.facts import Assumption, Fact, Headline
from ..kernel.terms import Term, expansion, i
from ..tracing.reference import Trace, trace
from .translation import GLOSSARY, in_coq, statement

THEORIES = resources.files(__package__) / "theories"

# Each file imports only earlier ones. The mathematics does not depend on the code.
MATHEMATICS = (
    *("Definitions", "Statements", "BeyondTheNotes"),
    *("Sums", "Vectors", "Setting", "MainLemma", "FirstLemma", "SecondLemma", "Observations", "TheTheorem"),
    *("UnknownSigma", "Tightness", "Kappa", "Fast", "FastUnknownSigma"),
)
_ABOUT_THE_CODE = ("Program", "Listed", "Glossary")


@dataclass(frozen=True)
class Sources:
    files: dict[str, str]  # the text of each module, in the order in which they are compiled
    results: tuple[str, ...]  # the ids that `iterfilter prove` lists
    statements: tuple[str, ...]  # the Coq name of everything that must have a proof


def sources() -> Sources:
    """Raises ProofError if the code cannot be traced."""
    with proof.on_changed_code():
        traced = trace()
        facts = proof.facts(traced)
    files = {name: _read(f"{name}.v") for name in MATHEMATICS}
    files["Traced"] = _traced(traced, facts)
    files |= {name: _read(f"{name}.v") for name in _ABOUT_THE_CODE}
    statements = tuple(name for text in files.values() for name in _statements(text))
    files["Checked"] = _filled("Checked", chapters=list(files), statements=statements)
    return Sources(files, tuple(fact.name for fact in facts if isinstance(fact, Headline)), statements)


def _traced(traced: Trace, facts: list[Fact]) -> str:
    about_the_data = {fact.name for fact in setting.facts()}  # Coq has the textbook's setting in place of these
    return _filled(
        "Traced",
        trace=traced,
        bounds=bounds,
        eta=symbols.eta,
        abbreviations=list(_abbreviations()),
        norms=[norm for norm in symbols.NORMS if norm.value.decl().name() in GLOSSARY],
        assumptions=[fact for fact in facts if isinstance(fact, Assumption) and fact.name not in about_the_data],
        results=[fact for fact in facts if isinstance(fact, Headline)],
    )


def _abbreviations() -> Iterator[tuple[Term, Term]]:
    """Each symbol of the glossary that abbreviates a term, with that term."""
    any_of_sort = {each.sort().name(): each for each in (symbols.w, symbols.u, i)}
    norms = {norm.value.decl().name() for norm in symbols.NORMS}
    for function in vars(symbols).values():
        if isinstance(function, z3.FuncDeclRef) and function.name() in GLOSSARY.keys() - norms:
            sorts = (function.domain(place) for place in range(function.arity()))
            symbol = function(*(any_of_sort.get(sort.name(), symbols.z) for sort in sorts))
            if (meaning := expansion(symbol)) is not None:
                yield symbol, meaning


def _filled(name: str, **values: object) -> str:
    templates = jinja2.Environment(undefined=jinja2.StrictUndefined, trim_blocks=True, keep_trailing_newline=True)
    templates.filters |= {"coq": in_coq, "at_any_variance": lambda C: z3.substitute(C, (symbols.variance, symbols.z))}
    template = templates.from_string(_read(f"{name}.v.jinja"))
    return template.render(values, statement=statement, name_of=lambda id: re.sub(r"\W", "_", id))


def _read(name: str) -> str:
    return (THEORIES / name).read_text(encoding="utf-8")


def _statements(text: str) -> list[str]:
    """Whatever is defined in a `Section Results` is a statement."""
    sections = re.findall(r"^Section Results\.$(.*?)^End Results\.$", text, re.DOTALL | re.MULTILINE)
    return [name for section in sections for name in re.findall(r"^Definition (\w+)", section, re.MULTILINE)]
