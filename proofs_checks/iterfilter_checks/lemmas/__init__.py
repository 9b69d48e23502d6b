"""Every claim of the lecture and every line of its proofs, as an executable check with a stable id."""

from types import ModuleType

from iterfilter_checks.checking.lemma import Lemma
from iterfilter_checks.lemmas import claims, conformance, proof_lines


def _lemmas_in(module: ModuleType) -> dict[str, Lemma]:
    return {value.id: value for value in vars(module).values() if isinstance(value, Lemma)}


CLAIMS = _lemmas_in(claims)
CONFORMANCE = _lemmas_in(conformance)
PROOF_LINES = _lemmas_in(proof_lines)
LEMMAS = CLAIMS | CONFORMANCE | PROOF_LINES
