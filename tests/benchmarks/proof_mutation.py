"""Change the code in small ways, and see whether `iterfilter prove` fails: `python -m tests.benchmarks.proof_mutation`.

Arguments, if any, are parts of the names of the modules to mutate. Each mutant replaces the code of the live functions,
and only the facts that it changes are checked again. A survivor is still true if the proof is sound, but that is
on trial. So each must be accounted for: by Z3, as a check that the original implies, or in HARMLESS.
"""

import ast
import copy
import gc
import inspect
import sys
import time
from collections import Counter
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from types import CodeType, FunctionType
from unittest import mock

import z3

from iterfilter import algorithm, bounds, definitions, fast, problem, result
from iterfilter.arithmetic import float64
from iterfilter_checks.lemmas import LEMMAS
from iterfilter_checks.model import claim
from iterfilter_checks.proofs import proof
from iterfilter_checks.proofs.example import examples
from iterfilter_checks.proofs.kernel.checker import Checker
from iterfilter_checks.proofs.kernel.facts import Use
from iterfilter_checks.proofs.kernel.solver import Solver
from iterfilter_checks.proofs.kernel.terms import ProofError

SECONDS = 1  # for each question
REFERENCE = {
    algorithm: ["lecture_loop", "robust_mean", "_loop", "_steps", "_run"],
    definitions: ["mean", "covariance", "scores"],
    problem: ["__init__", "keeps_enough_mass", "require_mass"],
    result: ["of"],
    float64: ["uniform_weights"],
    fast: ["fast_loop"],
    bounds: [name for name, _ in inspect.getmembers(bounds, inspect.isfunction)],
}
# Part of a mutated line, and why no result is false with it.
HARMLESS = {
    **dict.fromkeys(
        ["start)), 2):", "start)), 0):", "MASS_ROUNDING *", "+ rounding"], "it sizes the allowance for rounding"
    ),
    **dict.fromkeys(["Float64(", "Multiprecision("], "it tunes the arithmetic, which the proof replaces"),
    **dict.fromkeys(["points.copy()", "points[void]", "~void"], "non_finite is outside the proof"),
    **dict.fromkeys(["threshold_factor", "bound_factor"], "the factor is 1 for the reference"),
    **dict.fromkeys(["mass >= 0 and", "mass > -1 and"], "the next test implies W > 0"),
    **dict.fromkeys(
        ["self.guaranteed = self.sigma is None", "without raise AssumptionViolated", "without raise InvalidParameter"],
        "it drops a refusal of arguments or data about which no result speaks",
    ),
    **dict.fromkeys(
        [
            "most_steps: return 3 *",
            "error_bound_squared: return 3 *",
            *("(3 + 2 * eta)", "(4 - 2 * eta)", "(3 - 1 * eta)"),
            "sharp_error_bound_squared: return 7 *",
            "kappa: return 4 *",
            "5 * eta / (1 - 2 * eta) ** 2",
            *("if 3 * eta < 0", "without bound = smaller"),
        ],
        "the bound is larger",
    ),
    **dict.fromkeys(
        ["Comparison(-1, '≤', s.w_min", "growth, '≤', 1", "_gap, '≤', 1"], "it bounds every point less tightly"
    ),
    "weighted: a = ": "Cauchy–Schwarz holds with any a > 0",
    "breakdown: ": "any factor of at least 1 will do",
    "(1 - 2 * s.eta) * s.b": "with b for c, it is INV times η",
    "1 + rational(s.claim.eigen_tolerance)": "the tolerance is 0 for the reference",
    "without on_step": "no result is about the callback",
    "without self._points": "only the fast method's first stage reads it",
    "top_eigenvalue <= chosen": "either of two iterates with the least λ will do",
    "w @ tau <= 3 *": "the second Lemma's bound always serves",
}

SWAPS = {
    ast.Add: [ast.Sub], ast.Sub: [ast.Add], ast.Mult: [ast.Div], ast.Div: [ast.Mult], ast.Pow: [ast.Mult],
    ast.Lt: [ast.LtE, ast.Gt], ast.LtE: [ast.Lt, ast.GtE], ast.Gt: [ast.GtE, ast.Lt], ast.GtE: [ast.Gt, ast.LtE],
    ast.Eq: [ast.NotEq], ast.Is: [ast.IsNot], ast.IsNot: [ast.Is], ast.And: [ast.Or], ast.Or: [ast.And],
}  # fmt: skip
RELATIONS = {"<": "=", "≤": "<", "=": "<"}  # each is changed to one that it does not imply
PAIRS = [("W_c", "W_b"), ("c", "b"), ("clean_score", "bad_score"), ("after", "before"), ("max", "min")]
CONFUSIONS = {"now": "after", **{a: b for pair in PAIRS for a, b in (pair, pair[::-1])}}


def _codes(code):
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


def _by_place(tree, module):
    """The code of each function, by its name, its line, and its rank among such."""
    seen, found = Counter(), {}
    for code in _codes(compile(ast.fix_missing_locations(tree), module.__file__, "exec")):
        place = code.co_qualname, code.co_firstlineno
        found[place, seen[place]] = code
        seen[place] += 1
    return found


@cache
def _tree(module):
    return ast.parse(inspect.getsource(module))


@cache
def _live_functions(module):
    places = {code: place for place, code in _by_place(_tree(module), module).items()}
    functions = (each for each in gc.get_objects() if type(each) is FunctionType)
    return [(each, places[each.__code__]) for each in functions if each.__code__.co_filename == module.__file__]


@contextmanager
def running(module, tree):
    """Within this, the module's functions have the code in `tree`, however they are reached."""
    changed, before = _by_place(tree, module), [(each, each.__code__) for each, _ in _live_functions(module)]
    try:
        for function, place in _live_functions(module):
            function.__code__ = changed.get(place, function.__code__)
        yield
    finally:
        for function, code in before:
            function.__code__ = code


def edited(module, old, new):
    source = inspect.getsource(module)
    assert old in source and old.count("\n") == new.count("\n")
    return running(module, ast.parse(source.replace(old, new, 1)))


_HELD = {}  # Z3 reuses the id of a term that has been freed


def _key(value):
    if z3.is_ast(value):
        return _HELD.setdefault(value.get_id(), value).get_id()
    if isinstance(value, Use):
        return value.name, _key(value.values), value.conditional
    return tuple(map(_key, value)) if isinstance(value, tuple) else value


def _signatures(facts):
    """All that the kernel reads when it checks each fact."""
    says = {fact.name: _key((fact.show, *fact.hypotheses)) for fact in facts}
    return {fact.name: (_key(tuple(vars(fact).values())), *map(says.get, fact.cited)) for fact in facts}


class Prover:
    """`prove`, for code that differs a little from the code of which the whole proof holds."""

    def __init__(self, seconds):
        self.solver, self.trace = Solver(seconds), proof.trace()
        self.facts, self.examples = proof.facts(self.trace), examples(self.trace)
        self.signatures = _signatures(self.facts)
        self.changed = []

    def failure(self, retrace=True):
        """The first, or "" if the proof still holds."""
        try:
            with proof.on_changed_code():
                trace = proof.trace() if retrace else self.trace
                facts, models = proof.facts(trace), examples(trace) if retrace else self.examples
        except ProofError as error:
            return f"trace: {error}"
        signatures, checker = _signatures(facts), Checker({fact.name: fact for fact in facts}, models, self.solver)
        self.changed = [fact for fact in facts if signatures[fact.name] != self.signatures.get(fact.name)]
        # A fact that itself says something new is the likeliest to fail.
        for fact in sorted(
            self.changed, key=lambda fact: signatures[fact.name][0] == self.signatures.get(fact.name, [0])[0]
        ):
            try:
                checker.verify(fact)
            except ProofError as error:
                return f"{fact.name}: {error}"
        return ""

    def only_weaker(self):
        """Whether the last mutant changed some check, and each follows from the original by algebra alone."""
        old = {fact.name: fact for fact in self.facts}
        pairs = [
            (old[new.name], new)
            for new in self.changed
            if new.name in LEMMAS or new.name.endswith(("theorem", "sigma"))
        ]
        pairs = [
            (was, new) for was, new in pairs if _key((was.show, *was.hypotheses)) != _key((new.show, *new.hypotheses))
        ]
        signs = [old[name].show for name in ("ranges", "signs")]
        try:
            return bool(pairs) and all(
                self.solver.follows([*signs, *new.hypotheses, z3.Implies(z3.And(was.hypotheses), was.show)], new.show)
                for was, new in pairs
            )
        except ProofError:
            return False


def _variants(node):
    """Each small change to one node."""

    def altered(**fields):
        other = copy.copy(node)
        vars(other).update(fields)
        return other

    def shaved(value):
        return ast.BinOp(ast.BinOp(value, ast.Mult(), ast.Constant(99)), ast.Div(), ast.Constant(100))

    match node:
        case ast.BinOp(op=op) | ast.BoolOp(op=op):
            yield from (altered(op=other()) for other in SWAPS.get(type(op), ()))
        case ast.Compare(ops=[op, *rest]):
            yield from (altered(ops=[other(), *rest]) for other in SWAPS.get(type(op), ()))
        case ast.UnaryOp(op=ast.Not()):
            yield node.operand
        case ast.Constant(value=int() as number) if not isinstance(number, bool):
            yield from (altered(value=number + step) for step in (1, -1))
        case ast.Constant(value=str() as text) if text in RELATIONS:
            yield altered(value=RELATIONS[text])
        case ast.Attribute(attr=name, ctx=ast.Load()) if name in CONFUSIONS:
            yield altered(attr=CONFUSIONS[name])
        case ast.Name(id=name, ctx=ast.Load()) if name in CONFUSIONS:
            yield altered(id=CONFUSIONS[name])
        case ast.Call(func=ast.Name(id="Comparison"), args=[left, relation, right, *rest]) if ast.unparse(right) != "0":
            yield altered(args=[left, relation, shaved(right), *rest])
        case ast.Subscript(slice=ast.Compare()):
            yield node.value
        case ast.Assign() | ast.Raise() | ast.Return(value=None) | ast.Expr(value=ast.Call()):
            yield ast.copy_location(ast.Pass(), node)


def _slots(node):
    """Where each part of a function sits, but for its messages, types and tolerances."""
    for field, value in ast.iter_fields(node):
        if field not in ("annotation", "returns", "decorator_list", "defaults", "kw_defaults", "exc"):
            holder, keys = (value, range(len(value))) if isinstance(value, list) else (vars(node), [field])
            for key in keys:
                part = holder[key]
                if (
                    isinstance(part, ast.AST)
                    and not isinstance(part, ast.JoinedStr)
                    and getattr(part, "arg", "") != "tolerance"
                ):
                    yield holder, key
                    yield from _slots(part)


def _mutants(module, wanted):
    """(the change, a context in which it is made) for the functions of a module that `wanted` picks."""
    tree = ast.parse(inspect.getsource(module))
    functions = (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef | ast.Lambda) and wanted(node))
    for function in list(functions):
        for holder, key in list(_slots(function)):
            original = holder[key]
            for variant in _variants(original):
                before, holder[key] = ast.unparse(function).splitlines(), variant
                after = ast.unparse(function).splitlines()
                if lines := [(old, new) for old, new in zip(before, after, strict=False) if old != new]:
                    old, new = (line.strip() for line in lines[0])
                    yield (
                        f"{getattr(function, 'name', 'premise')}: {f'without {old}' if new == 'pass' else new}",
                        running(module, tree),
                    )
                holder[key] = original


def _shaved_bounds():
    for name in REFERENCE[bounds]:
        real = getattr(bounds, name)
        for part in range(2 if name.endswith("terms") else 1):

            def shaved(*arguments, real=real, part=part):
                value = real(*arguments)
                if not isinstance(value, tuple):
                    return value * 99 / 100
                return tuple(term * 99 / 100 if at == part else term for at, term in enumerate(value))

            yield f"{name}: part {part} less 1%", mock.patch.object(bounds, name, shaved)


def _dropped_premises():
    for id, lemma in LEMMAS.items():
        for premise in lemma.premises if id != proof.NOT_SYMBOLIC else ():
            if premise.optional:
                fewer = replace(lemma, premises=tuple(each for each in lemma.premises if each is not premise))
                yield f"{id}: without the premise {premise.id}", mock.patch.dict(LEMMAS, {id: fewer})


def groups():
    """(name, whether the reference's trace can change, the mutants)."""
    for module, names in REFERENCE.items():
        yield module.__name__, True, _mutants(module, lambda node, names=names: getattr(node, "name", "") in names)
    yield "iterfilter.bounds, by 1%", True, _shaved_bounds()
    yield (
        claim.__name__,
        False,
        _mutants(claim, lambda node: getattr(node, "name", "") in ("threshold_at", "bound_squared")),
    )

    symbolic = [lemma for id, lemma in LEMMAS.items() if id != proof.NOT_SYMBOLIC]
    checks = [function for lemma in symbolic for function in (lemma.conclusion, *(p.condition for p in lemma.premises))]
    for module in dict.fromkeys(map(inspect.getmodule, checks)):
        lines = {check.__code__.co_firstlineno for check in checks if inspect.getmodule(check) is module}

        def is_check(node, lines=lines):
            return min(each.lineno for each in [node, *getattr(node, "decorator_list", ())]) in lines

        yield module.__name__, False, _mutants(module, is_check)
    yield "premises left out", False, _dropped_premises()


def main():
    z3.z3.Z3_DEBUG = False  # its checks of Python's types take a third of the time
    prover, totals = Prover(SECONDS), Counter()
    for name, retrace, mutants in groups():
        if sys.argv[1:] and not any(part in name for part in sys.argv[1:]):
            continue
        counts = Counter()
        for change, context in mutants:
            with context:
                failure = prover.failure(retrace)
            if failure:
                counts["timed out" if "answered unknown" in failure else "refused"] += 1
            elif not retrace and prover.only_weaker():
                counts["implied by the original"] += 1
            elif any(part in change for part in HARMLESS):
                counts["harmless"] += 1
            else:
                counts["UNEXPLAINED"] += 1
                print(f"  {change}", flush=True)
        totals += counts
        print(f"{name}: {dict(counts)}", flush=True)
    print(f"{totals.total()} mutants in {time.process_time():.0f} CPU-seconds: {dict(totals)}")
    return 1 if totals["UNEXPLAINED"] else 0


if __name__ == "__main__":
    sys.exit(main())
