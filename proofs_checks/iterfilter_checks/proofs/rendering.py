"""Write a statement in the lecture's symbols, straight from the term that was proved."""

from collections import Counter
from typing import NamedTuple

import z3

from .kernel.facts import Fact
from .kernel.terms import Term, body_at, conjuncts, i, is_root, is_sum, mentions, opened, root
from .symbols import C_star, indicator, n, returned

# How each symbol of symbols.py is written; {0}, {1}, … are its arguments.
_SYMBOLS = {
    "eta": "η",
    "variance": "σ²",
    "claimed": "θ",
    "sigma_known": "σ given",
    "?w2": "w′",
    "?u": "v",
    "?median": "m",
    "iterate": "w[{0}]",
    "weight": "{0}_{1}",
    "x": "⟨{0}, x_{1}⟩",
    "tau": "τ_{2}({0}, {1})",
    "in_box": "box({0})",
    "lighter": "{0} ≤ {1}",
    "removed_clean": "c({0})",
    "removed_bad": "b({0})",
    "bad_mass": "(|S_bad|/n)",
    "spread": "{1}ᵀΣ({0}){1}",
    "top": "v({0})",
    "top_variance": "λ({0})",
    "originals_top_variance": "‖Σ_g‖",
    "clean_top_variance": "‖Σ_S‖",
    "distance_squared": "‖μ({0}) − μ_g‖²",
    "mu_w_to_x_S_squared": "‖μ({0}) − x̄_S‖²",
}
# Each operator's sign, and how tightly it binds.
_OPERATORS = {
    z3.Z3_OP_IMPLIES: (" ⇒ ", 0),
    z3.Z3_OP_OR: (" or ", 1),
    z3.Z3_OP_AND: (" and ", 2),
    z3.Z3_OP_EQ: (" = ", 4),
    z3.Z3_OP_LE: (" ≤ ", 4),
    z3.Z3_OP_LT: (" < ", 4),
    z3.Z3_OP_GE: (" ≥ ", 4),
    z3.Z3_OP_GT: (" > ", 4),
    z3.Z3_OP_ADD: (" + ", 5),
    z3.Z3_OP_SUB: (" − ", 5),
    z3.Z3_OP_MUL: ("·", 6),
    z3.Z3_OP_DIV: ("/", 6),
}
_LOOSEST, _NEGATION, _COMPARISON, _QUOTIENT, _ATOM = 0, 3, 4, 6, 8
_MIRRORED = {" ≤ ": " ≥ ", " < ": " > ", " ≥ ": " ≤ ", " > ": " < ", " = ": " = "}
_NEGATED = {z3.Z3_OP_LE: " > ", z3.Z3_OP_LT: " ≥ ", z3.Z3_OP_GE: " < ", z3.Z3_OP_GT: " ≤ ", z3.Z3_OP_EQ: " ≠ "}
_LONG = 36  # a number that takes more characters than this, and comes twice, is given a name


class Statement(NamedTuple):
    given: list[str]
    show: list[str]
    where: list[str]


def statement(fact: Fact) -> Statement:
    given = list({part.get_id(): part for each in fact.hypotheses for part in conjuncts(each)}.values())
    show = conjuncts(fact.show)
    writer = _Writer()
    where: list[Term] = []
    while repeated := writer.longest_repeated([*given, *show, *where]):
        where += repeated
        writer.names[repeated[0].get_id()] = f"Q{len(where)}"
    meanings = [f"{writer.names[term.get_id()]} = {writer.spelt_out(term)[0]}" for term in where]
    return Statement(list(map(writer, given)), list(map(writer, show)), meanings)


class _Writer:
    def __init__(self) -> None:
        self._held = C_star(), returned
        self.names = {self._held[0].get_id(): "C*", returned.get_id(): "ŵ"}
        self._seen: list[tuple[Term, str]] = []

    def __call__(self, term: Term, context: int = _LOOSEST) -> str:
        """In brackets, if it binds less tightly than its context."""
        if term.get_id() in self.names:
            return self.names[term.get_id()]
        text, binding = self.spelt_out(term)
        self._seen.append((term, text))
        return f"({text})" if binding < context else text

    def longest_repeated(self, terms: list[Term]) -> list[Term]:
        self._seen = []
        for term in terms:
            self.spelt_out(term)
        uses = Counter(text for _, text in self._seen)
        repeated = [
            (term, text) for term, text in self._seen if z3.is_real(term) and uses[text] > 1 and len(text) > _LONG
        ]
        closed = [pair for pair in repeated if not mentions(pair[0], i)]
        return [max(closed, key=lambda pair: len(pair[1]))[0]] if closed else []

    def spelt_out(self, term: Term) -> tuple[str, int]:
        if z3.is_quantifier(term):
            limit, body = opened(term)
            return f"for all i{self._range(limit)}, {self(body)}", _LOOSEST
        if is_sum(term):
            summand, points = body_at(term.arg(0), i), "i" + self._range(term.arg(1))
            if z3.is_app_of(summand, z3.Z3_OP_ITE) and summand.eq(indicator(summand.arg(0))):
                return f"#{{{points}: {self(summand.arg(0))}}}", _ATOM
            return f"Σ_{points} {self(summand, _QUOTIENT)}", _QUOTIENT - 1
        if z3.is_int_value(term) or z3.is_rational_value(term):
            text = term.as_string().replace("-", "−")
            return text, _ATOM if text.isdigit() else _QUOTIENT - 1
        if z3.is_to_real(term):
            return self.spelt_out(term.arg(0))
        return self._idiom(term) or self._application(term)

    def _range(self, limit: Term) -> str:
        return "" if limit.eq(n) else f" < {self(limit)}"

    def _idiom(self, term: Term) -> tuple[str, int] | None:
        """(√p + √q)², min and a negated comparison, each recognised by building the term again."""
        parts = term.children()
        if z3.is_add(term) and len(parts) == 2 and z3.is_add(parts[0]) and parts[0].num_args() == 2:
            p, q = parts[0].children()
            if z3.is_real(p) and parts[1].eq(2 * root(p * q)):
                return f"(√{self(p, _ATOM)} + √{self(q, _ATOM)})²", _ATOM - 1
        if z3.is_app_of(term, z3.Z3_OP_ITE) and z3.is_real(term) and parts[0].eq(parts[1] <= parts[2]):
            return f"min({self(parts[1])}, {self(parts[2])})", _ATOM
        if z3.is_not(term) and z3.is_app(parts[0]) and parts[0].decl().kind() in _NEGATED:
            return self._comparison(_NEGATED[parts[0].decl().kind()], *parts[0].children())
        return None

    def _comparison(self, sign: str, left: Term, right: Term) -> tuple[str, int]:
        if z3.is_rational_value(left) and sign in _MIRRORED:  # Z3 tends to put a number first
            sign, left, right = _MIRRORED[sign], right, left
        return self(left, _COMPARISON + 1) + sign + self(right, _COMPARISON + 1), _COMPARISON

    def _application(self, term: Term) -> tuple[str, int]:
        kind, name, parts = term.decl().kind(), term.decl().name(), term.children()
        if kind in _OPERATORS and parts:
            sign, binding = _OPERATORS[kind]
            if binding == _COMPARISON:
                return self._comparison(sign, *parts)
            first = self(parts[0], binding + (kind == z3.Z3_OP_IMPLIES))
            return sign.join([first, *(self(part, binding + 1) for part in parts[1:])]), binding
        if kind == z3.Z3_OP_POWER:
            power = self(parts[1], _ATOM)
            return self(parts[0], _ATOM) + ("²" if power == "2" else f"^{power}"), _ATOM - 1
        if is_root(term):
            return f"√{self(parts[0], _ATOM)}", _ATOM - 1
        if kind == z3.Z3_OP_UMINUS:
            return f"−{self(parts[0], _ATOM)}", _QUOTIENT - 1
        if kind == z3.Z3_OP_NOT:
            return f"not {self(parts[0], _ATOM)}", _NEGATION
        if kind == z3.Z3_OP_ITE:
            return f"{self(parts[1], 1)} if {self(parts[0], 1)} else {self(parts[2], 1)}", _LOOSEST
        arguments = list(map(self, parts))
        if name not in _SYMBOLS:
            return name.removeprefix("?") + (f"({', '.join(arguments)})" if parts else ""), _ATOM
        text = _SYMBOLS[name].format(*arguments)
        return text, _NEGATION if z3.is_bool(term) else _ATOM - text.endswith("²")
