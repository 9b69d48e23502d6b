"""Write one of the Z3 proof's terms in Coq. Every part is bracketed, so no rule of precedence is trusted."""

import z3

from ..kernel.terms import ProofError, Term, body_at, expansion, is_sum, subterms

# The Z3 proof knows a vector only by its projections. These are its symbols as Definitions.v and Traced.v have them.
# Glossary.v proves these readings. A symbol that is not here is replaced by what it abbreviates.
GLOSSARY = {
    "n": "n",
    "d": "d",
    "eta": "η",
    "variance": "(σ ^ 2)",
    "root": "(√ {0})",
    "is_bad": "(is_bad {0} = true)",
    "coordinate": "(X {0} {1})",
    "x": "⟨{0}, X {1}⟩",
    "g": "⟨{0}, G {1}⟩",
    "weight": "({0} {1})",
    "in_box": "(in_box {0})",
    "W": "(W {0})",
    "W_c": "(W_c {0})",
    "W_b": "(W_b {0})",
    "bad_mass": "(W_b uniform)",
    "removed_clean": "(removed_clean {0})",
    "removed_bad": "(removed_bad {0})",
    "nnz": "(nnz {0})",
    "tau": "(τ {0} {1} {2})",
    "clean_score": "(clean_score {0} {1})",
    "bad_score": "(bad_score {0} {1})",
    "spread": "⟨{1}, Σ {0} · {1}⟩",
    "top_variance": "(λ {0})",
    "originals_top_variance": "(operator_norm (covariance G uniform))",
    "clean_top_variance": "(λ (clean uniform))",
    "distance_squared": "(error {0} ^ 2)",
    "mu_w_to_x_S_squared": "(‖μ {0} ⊖ μ (clean uniform)‖ ^ 2)",
    "centre": "(centre {0})",
    "v": "(v {0})",
    "top": "(top {0})",
    "sigma_known": "σ_known",
    "threshold_given": "threshold_given",
    "threshold": "threshold",
    "claimed": "claimed",
    "C": "C_used",
    "T": "T",
    "j": "j",
    "j2": "j2",
    "iterate": "(iterate {0})",
    "tau_max": "(largest (iterate {0}))",
    "chosen": "(chosen {0})",
    "accepted": "(accepted {0})",
    "raised": "(raised {0})",
}

_TYPES = {"Real": "R", "Int": "nat", "Weights": "weights", "Direction": "vector"}
_ON_PROPOSITIONS = {z3.Z3_OP_AND: "/\\", z3.Z3_OP_OR: "\\/", z3.Z3_OP_IMPLIES: "->", z3.Z3_OP_EQ: "<->"}
_COMPARISONS = {
    z3.Z3_OP_EQ: "=",
    z3.Z3_OP_DISTINCT: "<>",
    z3.Z3_OP_LE: "<=",
    z3.Z3_OP_LT: "<",
    z3.Z3_OP_GE: ">=",
    z3.Z3_OP_GT: ">",
}
# Z3's integers only count rows and steps, so they become nat, where a difference would not mean the same.
_INFIX = {
    "Bool": _ON_PROPOSITIONS,
    "Int": _COMPARISONS | {z3.Z3_OP_ADD: "+"},
    "Real": _COMPARISONS | {z3.Z3_OP_ADD: "+", z3.Z3_OP_SUB: "-", z3.Z3_OP_MUL: "*", z3.Z3_OP_DIV: "/"},
}
_PREFIX = {
    z3.Z3_OP_TRUE: "True",
    z3.Z3_OP_FALSE: "False",
    z3.Z3_OP_NOT: "(~ {0})",
    z3.Z3_OP_ITE: "(when {0}%R {1} {2})",
    z3.Z3_OP_TO_REAL: "(INR {0})",
}


def in_coq(term: Term, depth: int = 0) -> str:
    """`depth` is the number of sums and quantifiers around the term."""
    if z3.is_int_value(term) and term.as_long() >= 0:
        return f"{term}%nat"
    if z3.is_rational_value(term):
        number = term.as_fraction()
        return str(number) if number >= 0 and number.denominator == 1 else f"({number})"
    if is_sum(term) or (z3.is_quantifier(term) and term.is_forall()):
        return _binder(term, depth)
    if z3.is_app(term):
        return _application(term, depth)
    raise ProofError(f"this has no form in Coq: {term}")


def _binder(term: Term, depth: int) -> str:
    binder = term.arg(0) if is_sum(term) else term
    if binder.num_vars() != 1 or binder.var_sort(0) != z3.IntSort():
        raise ProofError(f"this does not range over one index: {term}")
    index = f"i{depth}"
    body = in_coq(body_at(binder, z3.Int(f"?{index}")), depth + 1)
    return f"(∑ {index} < {in_coq(term.arg(1), depth)}, {body})" if is_sum(term) else f"(forall {index} : nat, {body})"


def _application(term: Term, depth: int) -> str:
    kind, name, arguments = term.decl().kind(), term.decl().name(), term.children()
    if name.startswith("?"):
        return str(name[1:])
    if name not in GLOSSARY and (body := expansion(term)) is not None:
        return in_coq(body, depth)
    parts = [in_coq(argument, depth) for argument in arguments]
    if kind == z3.Z3_OP_UNINTERPRETED and name in GLOSSARY:
        return GLOSSARY[name].format(*parts)
    if kind in _PREFIX:
        return _PREFIX[kind].format(*parts)
    if kind in (z3.Z3_OP_AND, z3.Z3_OP_OR) and not parts:
        return str(kind == z3.Z3_OP_AND)
    sort = arguments[0].sort().name() if arguments else ""
    if kind in _INFIX.get(sort, ()) and (len(parts) <= 2 or kind not in _COMPARISONS):
        return f"({f' {_INFIX[sort][kind]} '.join(parts)})" + "%nat" * (sort == "Int")
    if sort == "Real" and kind == z3.Z3_OP_UMINUS:
        return f"(- {parts[0]})"
    if sort == "Real" and kind == z3.Z3_OP_POWER and parts[1].isdigit():
        return f"({parts[0]} ^ {parts[1]})"
    raise ProofError(f"this has no form in Coq: {term}")


def statement(hypotheses: list[Term], conclusion: Term) -> str:
    """For all values of the variables: a direction is a unit vector, and T is where the call ends."""
    constants = filter(z3.is_const, subterms(*hypotheses, conclusion, within_sums=True))
    sorts = {constant.decl().name(): constant.sort().name() for constant in constants}
    lines = ["forall T, ends_at T ->"] if "T" in sorts else []
    for name, sort in sorted(sorts.items()):
        if name.startswith("?"):
            lines.append(f"forall {name[1:]} : {_TYPES[sort]}," + f" ‖{name[1:]}‖ = 1 ->" * (sort == "Direction"))
    return "\n  ".join([*lines, *(f"{in_coq(each)} ->" for each in hypotheses), in_coq(conclusion)])
