"""Every claim of the lecture and every line of its proofs, as a check with a stable id. One file a section."""

from iterfilter_checks.checking.lemma import Lemma, Role
from iterfilter_checks.lemmas import (
    algorithm,
    first_lemma,
    kappa,
    main_lemma,
    observations,
    second_lemma,
    setting,
    theorem,
    tightness,
)

_SECTIONS = setting, main_lemma, first_lemma, observations, second_lemma, algorithm, theorem, tightness, kappa
IN_THE_NOTES_ORDER = [value for section in _SECTIONS for value in vars(section).values() if isinstance(value, Lemma)]

LEMMAS = {lemma.id: lemma for role in Role for lemma in IN_THE_NOTES_ORDER if lemma.role is role}
STATED = {id: lemma for id, lemma in LEMMAS.items() if lemma.role is Role.STATED}
