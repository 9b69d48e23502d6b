"""Write a statement in the lecture's symbols, straight from the term that was proved."""

import z3

from .kernel.facts import Fact
from .kernel.terms import Term, conjuncts, is_root, is_sum, opened
from .symbols import returned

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
_LOOSEST, _NEGATION, _QUOTIENT, _ATOM = 0, 3, 6, 8


def statement(fact: Fact) -> tuple[list[str], list[str]]:
    """The hypotheses and the parts of the conclusion."""
    given = [part for hypothesis in fact.hypotheses for part in conjuncts(hypothesis)]
    return list(dict.fromkeys(map(render, given))), list(map(render, conjuncts(fact.show)))


def render(term: Term, context: int = _LOOSEST) -> str:
    """In brackets, if it binds less tightly than its context."""
    text, binding = _written(term)
    return f"({text})" if binding < context else text


def _written(term: Term) -> tuple[str, int]:
    if term.eq(returned):
        return "ŵ", _ATOM
    if z3.is_quantifier(term):
        limit, body = opened(term)
        return f"for all i < {render(limit)}, {render(body)}", _LOOSEST
    if is_sum(term):
        index = z3.Int(term.arg(0).var_name(0))
        summand = z3.substitute_vars(term.arg(0).body(), index)
        return f"Σ_({render(index)} < {render(term.arg(1))}) {render(summand, _ATOM)}", _QUOTIENT - 1
    if z3.is_int_value(term) or z3.is_rational_value(term):
        text = term.as_string().replace("-", "−")
        return text, _ATOM if text.isdigit() else _QUOTIENT - 1
    if z3.is_to_real(term):
        return _written(term.arg(0))

    kind, name, parts = term.decl().kind(), term.decl().name(), term.children()
    if kind in _OPERATORS and parts:
        sign, binding = _OPERATORS[kind]
        first = render(parts[0], binding + (kind in (z3.Z3_OP_IMPLIES, z3.Z3_OP_EQ)))
        return sign.join([first, *(render(part, binding + 1) for part in parts[1:])]), binding
    if kind == z3.Z3_OP_POWER:
        power = render(parts[1], _ATOM)
        return render(parts[0], _ATOM) + ("²" if power == "2" else f"^{power}"), _ATOM - 1
    if is_root(term):
        return f"√({render(parts[0])})", _ATOM - 1
    if kind == z3.Z3_OP_UMINUS:
        return f"−{render(parts[0], _ATOM)}", _QUOTIENT - 1
    if kind == z3.Z3_OP_NOT:
        return f"not {render(parts[0], _ATOM)}", _NEGATION
    if kind == z3.Z3_OP_ITE:
        return f"{render(parts[1], 1)} if {render(parts[0], 1)} else {render(parts[2], 1)}", _LOOSEST
    arguments = list(map(render, parts))
    if name in _SYMBOLS:
        return _SYMBOLS[name].format(*arguments), _NEGATION if z3.is_bool(term) else _ATOM - name.endswith("squared")
    return name.removeprefix("?") + (f"({', '.join(arguments)})" if parts else ""), _ATOM
