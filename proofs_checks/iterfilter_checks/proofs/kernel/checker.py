"""Check that every fact follows from the assumptions, by the rules of substitution and induction and by Z3."""

import graphlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import z3

from .model import Model
from .solver import Solver
from .steps import Assumption, Fact, Induction, Step, Use, citations, cited_names, conjuncts
from .terms import ProofError, Term, i, mentions, opened, subterms, variable, variables_of


@dataclass(frozen=True)
class Outcome:
    name: str
    claim: str  # empty unless this is a headline result
    status: str  # "assumed", "proved", "failed", or "blocked" by a failure among the facts that it cites
    reason: str = ""
    assumptions: tuple[str, ...] = ()  # all that it rests on, however indirectly


def check(facts: Sequence[Fact], model: Model, seconds: float) -> list[Outcome]:
    """One outcome per fact, in the order given. `seconds` limits each question to Z3."""
    names = [fact.name for fact in facts]
    by_name = {fact.name: fact for fact in facts}
    checker = _Checker(by_name, Solver(seconds), model)
    outcomes: dict[str, Outcome] = {}

    def record(fact: Fact, status: str, reason: str = "", assumptions: tuple[str, ...] = ()) -> None:
        claim = "" if isinstance(fact, Assumption) else fact.claim
        outcomes[fact.name] = Outcome(fact.name, claim, status, reason, assumptions)

    order = graphlib.TopologicalSorter({name: set(cited_names(by_name[name])) & set(names) for name in names})
    try:
        order.prepare()
    except graphlib.CycleError as cycle:  # the facts that do not depend on it are still handed out
        for name in cycle.args[1]:
            record(by_name[name], "failed", f"cycle: {' → '.join(cycle.args[1])}")
    while ready := order.get_ready():
        for name in ready:
            fact = by_name[name]
            try:
                if names.count(name) > 1:
                    raise ProofError("two facts have this name")
                checker.verify(fact)
            except ProofError as error:
                record(fact, "failed", str(error))
                continue
            if isinstance(fact, Assumption):
                record(fact, "assumed", assumptions=(name,))
            else:
                below = {each for cited in cited_names(fact) for each in outcomes[cited].assumptions}
                record(fact, "proved", assumptions=tuple(each for each in names if each in below))
            order.done(name)
    for name in set(names) - set(outcomes):
        record(by_name[name], "blocked", "it rests on a fact that was not proved")
    return [outcomes[name] for name in names]


@contextmanager
def _within(part: str) -> Iterator[None]:
    try:
        yield
    except ProofError as error:
        raise ProofError(f"{part}: {error}") from error


@dataclass(frozen=True)
class _Checker:
    facts: dict[str, Fact]
    solver: Solver
    model: Model

    def verify(self, fact: Fact) -> None:
        """Raises ProofError unless the fact follows from those that it cites."""
        if isinstance(fact, Assumption):
            self.model.confirm(fact)
            return
        if isinstance(fact, Step):
            # A headline must not owe its truth to a division by zero.
            quotients = filter(z3.is_div, subterms(fact.show, within_sums=False)) if fact.claim else ()
            self._derive(fact.given, [fact.show, *(quotient.arg(1) != 0 for quotient in quotients)], fact.by)
        else:
            self._induct(fact)
        if fact.claim:
            self.model.exhibit(fact)

    def _induct(self, fact: Induction) -> None:
        index = fact.on
        if not (z3.is_int(index) and any(index.eq(free) for free in variables_of(index))):
            raise ProofError("induction needs an integer variable")
        if any(mentions(term, index) for term in [*fact.given, fact.up_to]):
            raise ProofError("the hypotheses and the limit of an induction must not mention its variable")
        with _within("base case"):
            self._derive([*fact.given, fact.up_to >= 0], [z3.substitute(fact.show, (index, z3.IntVal(0)))], fact.base)
        with _within("induction step"):
            given = [*fact.given, index >= 0, index < fact.up_to, fact.show]
            self._derive(given, [z3.substitute(fact.show, (index, index + 1))], fact.by)

    def _derive(self, given: Sequence[Term], goals: list[Term], references: Sequence[str | Use]) -> None:
        known = [part for hypothesis in given for part in conjuncts(hypothesis)]
        if z3.is_quantifier(goals[0]):  # to show it for every i, show it for an i about which nothing is given
            if any(mentions(term, i) for term in [*known, goals[0]]):
                raise ProofError("a statement about every i must not assume anything about one i")
            limit, statement = opened(goals[0])
            known, goals = [*known, i >= 0, i < limit], [statement, *goals[1:]]
        for cited in citations(references):
            *hypotheses, conclusion = self._instantiate(cited)
            if cited.conditional:
                conclusion = z3.Implies(z3.And(hypotheses), conclusion)
            elif not self._follows(known, hypotheses):
                raise ProofError(f"gap: the hypotheses of {cited.name} are not established")
            known += conjuncts(conclusion)
        if not self.solver.satisfiable(known):
            raise ProofError("the premises contradict each other")
        if not self._follows(known, goals):
            raise ProofError("gap: the conclusion does not follow from the facts cited")

    def _instantiate(self, cited: Use) -> list[Term]:
        """The hypotheses of a cited fact and then its conclusion, after substitution."""
        if cited.name not in self.facts:
            raise ProofError(f"gap: no fact is named {cited.name}")
        fact = self.facts[cited.name]
        statement = z3.And(*fact.hypotheses, fact.show)
        pairs = []
        for name, value in cited.values.items():
            parts = enumerate(value) if isinstance(value, tuple) else [("", value)]
            new = [(variable(f"{name}{suffix}", part.sort()), part) for suffix, part in parts]
            if not any(mentions(statement, replaced) for replaced, _ in new):
                raise ProofError(f"{cited.name} has no variable {name} of that sort")
            pairs += new
        return list(z3.substitute(statement, *pairs).children())

    def _follows(self, known: list[Term], goals: list[Term]) -> bool:
        stated = {term.get_id() for term in known}
        left = [part for goal in goals for part in conjuncts(goal) if part.get_id() not in stated]
        return not any(self.solver.satisfiable([*known, z3.Not(part)]) for part in left)
