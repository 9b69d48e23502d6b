"""Check that every fact follows from the assumptions, by the rules of substitution and induction and by Z3."""

import graphlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum

import z3

from .facts import Assumption, Citations, Deduction, Fact, Headline, Induction, Use, citations
from .model import Model
from .solver import Solver
from .terms import (
    ProofError,
    Term,
    body_at,
    conjuncts,
    expansion,
    i,
    is_root,
    is_sum,
    mentions,
    opened,
    subterms,
    unfold,
    variable,
    variables_of,
)


class Standing(StrEnum):
    ASSUMED = "assumed"
    PROVED = "proved"
    FAILED = "failed"
    BLOCKED = "blocked"  # by a failure among the facts that it cites


@dataclass(frozen=True)
class Ruling:
    fact: Fact
    standing: Standing
    reason: str = ""
    assumptions: frozenset[str] = frozenset()  # all that it rests on, however indirectly


def check(facts: Sequence[Fact], examples: Sequence[Model], solver: Solver) -> Iterator[Ruling]:
    """One ruling per name, each after those of the facts that it cites."""
    by_name = {fact.name: fact for fact in facts}
    uses = Counter(fact.name for fact in facts)
    checker = Checker(by_name, examples, solver)
    rulings: dict[str, Ruling] = {}

    order = graphlib.TopologicalSorter({fact.name: [name for name in fact.cited if name in uses] for fact in facts})
    try:
        order.prepare()
    except graphlib.CycleError as cycle:  # the facts that do not depend on it are still handed out
        for name in cycle.args[1][1:]:
            rulings[name] = Ruling(by_name[name], Standing.FAILED, f"cycle: {' → '.join(cycle.args[1])}")
            yield rulings[name]
    while ready := order.get_ready():
        for name in ready:
            fact = by_name[name]
            try:
                if uses[name] > 1:
                    raise ProofError("two facts have this name")
                checker.verify(fact)
            except ProofError as error:
                rulings[name] = Ruling(fact, Standing.FAILED, str(error))
            else:
                assumed = isinstance(fact, Assumption)
                below = {name} if assumed else {each for cited in fact.cited for each in rulings[cited].assumptions}
                rulings[name] = Ruling(fact, Standing.ASSUMED if assumed else Standing.PROVED, "", frozenset(below))
                order.done(name)
            yield rulings[name]
    for name, fact in by_name.items():
        if name not in rulings:
            yield Ruling(fact, Standing.BLOCKED, "it rests on a fact that was not proved")


@contextmanager
def _within(part: str) -> Iterator[None]:
    try:
        yield
    except ProofError as error:
        raise ProofError(f"{part}: {error}") from error


@dataclass(frozen=True)
class Checker:
    facts: dict[str, Fact]
    examples: Sequence[Model]
    solver: Solver

    def verify(self, fact: Fact) -> None:
        """Raises ProofError unless the fact follows from those that it cites."""
        if not all(map(z3.is_bool, [*fact.hypotheses, fact.show])):
            raise ProofError("a hypothesis or conclusion is not a formula")
        if type(fact) is Assumption:
            for example in self.examples:
                example.confirm(fact)
        elif type(fact) is Induction:
            self._induct(fact)
        elif type(fact) is Deduction:
            self._derive(fact.given, fact.show, fact.by, fact.folded)
        elif type(fact) is Headline:
            self._derive(fact.given, fact.show, fact.by, fact.folded)
            with _within("a divisor may be 0, or a root imaginary"):
                self._derive(fact.given, _is_defined(fact.show, {}), fact.by, fact.folded)
            if not any(example.exhibits(fact) for example in self.examples):
                raise ProofError("nothing in the examples meets its hypotheses, so it may be vacuous")
        else:
            raise ProofError("no rule proves this kind of fact")

    def _induct(self, fact: Induction) -> None:
        index = fact.on
        if not (z3.is_int(index) and any(map(index.eq, variables_of(index)))):
            raise ProofError("induction needs an integer variable")
        if any(mentions(term, index) for term in [*fact.given, fact.up_to]):
            raise ProofError("the hypotheses and the limit of an induction must not mention its variable")
        with _within("base case"):
            self._derive([*fact.given, fact.up_to >= 0], z3.substitute(fact.show, (index, z3.IntVal(0))), fact.base)
        with _within("induction step"):
            # Σ(m + 1) = Σ(m) + summand(m) needs m ≥ 0. It is applied here alone, where that is given.
            goal = z3.substitute(unfold(fact.show), (index, index + 1))
            longer = [each for each in subterms(goal, within_sums=False) if is_sum(each) and each.arg(1).eq(index + 1)]
            split = [(each, each.decl()(each.arg(0), index) + body_at(each.arg(0), index)) for each in longer]
            self._derive([*fact.given, index >= 0, index < fact.up_to, fact.show], z3.substitute(goal, *split), fact.by)

    def _derive(self, given: Iterable[Term], goal: Term, references: Citations, folded: bool = False) -> None:
        read: Callable[[Term], Term] = (lambda term: term) if folded else unfold
        known, goal = [read(hypothesis) for hypothesis in given], read(goal)
        if z3.is_quantifier(goal):  # to show it for every i, show it for an i about which nothing is given
            if any(mentions(term, i) for term in [*known, goal]):
                raise ProofError("a statement about every i must not assume anything about one i")
            limit, goal = opened(goal)
            known += [i >= 0, i < limit]
        for cited in citations(references):
            *hypotheses, conclusion = map(read, self._instantiate(cited))
            if not self.solver.follows(known, z3.And(hypotheses), plainly=cited.conditional):
                if not cited.conditional:
                    raise ProofError(f"gap: the hypotheses of {cited.name} are not established")
                conclusion = z3.Implies(z3.And(hypotheses), conclusion)
            known.append(conclusion)
        if self.solver.follows(known, z3.BoolVal(False), plainly=True):
            raise ProofError("the premises contradict each other")
        if not self.solver.follows(known, goal):
            raise ProofError("gap: the conclusion does not follow from the facts cited")

    def _instantiate(self, cited: Use) -> list[Term]:
        """The hypotheses of a cited fact and then its conclusion, after substitution."""
        if cited.name not in self.facts:
            raise ProofError(f"gap: no fact is named {cited.name}")
        fact = self.facts[cited.name]
        statement = z3.And(*fact.hypotheses, fact.show)
        pairs = []
        for name, value in cited.values:
            parts = enumerate(value) if isinstance(value, tuple) else [("", value)]
            new = [(variable(f"{name}{suffix}", part.sort()), part) for suffix, part in parts]
            if not any(mentions(statement, replaced) for replaced, _ in new):
                raise ProofError(f"{cited.name} has no variable {name} of that sort")
            pairs += new
        return list(z3.substitute(statement, *pairs).children())


def _is_defined(term: Term, seen: dict[int, tuple[Term, Term]]) -> Term:
    """The condition that no divisor in the term is 0 and no radicand negative, in the branches that count."""
    if term.get_id() not in seen:
        if (body := expansion(term)) is not None:
            return _is_defined(body, seen)
        parts = [body_at(term, z3.FreshInt())] if z3.is_quantifier(term) else term.children()
        needs = [_is_defined(part, seen) for part in parts]
        if z3.is_div(term):
            needs.append(z3.Not(parts[1] == 0))
        elif is_root(term):
            needs.append(parts[0] >= 0)
        elif z3.is_implies(term) or z3.is_and(term):  # a part counts only if those before it hold
            needs[1:] = [z3.Implies(z3.And(parts[:at]), needs[at]) for at in range(1, len(parts))]
        elif z3.is_app_of(term, z3.Z3_OP_ITE):
            needs[1:] = [z3.If(parts[0], *needs[1:])]
        needs = [each for need in needs if not z3.is_true(z3.simplify(need)) for each in conjuncts(need)]
        seen[term.get_id()] = term, z3.And(*{need.get_id(): need for need in needs}.values())
    return seen[term.get_id()][1]
