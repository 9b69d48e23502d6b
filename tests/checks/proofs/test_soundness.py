"""Nothing that the kernel accepts is false in a small concrete model.

Each random term comes with a Python function that gives its value, so the kernel has no part in judging itself. The
statements are near misses of what its rules allow, as wholly random ones would seldom be accepted.
"""

import itertools
import math
import operator
import random
from collections import Counter
from fractions import Fraction
from typing import Any, NamedTuple

import z3
from hypothesis import given
from hypothesis import strategies as st

from iterfilter_checks.proofs.kernel import terms
from iterfilter_checks.proofs.kernel.checker import check
from iterfilter_checks.proofs.kernel.facts import Assumption, Deduction, Induction, use, when
from iterfilter_checks.proofs.kernel.model import Model
from iterfilter_checks.proofs.kernel.solver import Solver
from tests.seeded import cases

SIZE = 3
GRID = {"a": [Fraction(each) for each in (-1, 0, 1, 4)], "k": range(-2, SIZE + 2), "i": range(-1, SIZE + 1)}
ODD = Fraction(-7)  # the value of x/0 and of the root of a negative number, about which nothing may be proved
MODEL = Model({"size": lambda: SIZE, "f": lambda at: Fraction(at * at - 2 * at + 2)}, {})


class Pair(NamedTuple):
    term: Any
    value: Any


class Irrational(Exception):
    pass


def both(operation, *parts, value=None):
    evaluate = value or operation
    return Pair(operation(*(p.term for p in parts)), lambda env: evaluate(*(p.value(env) for p in parts)))


def variable(name, sort):
    return Pair(terms.variable(name, sort), lambda env: env[name])


def whole(number):
    return Pair(z3.IntVal(number), lambda env: number)


def real(index):
    return both(z3.ToReal, index, value=Fraction)


def f(index):
    return both(z3.Function("f", z3.IntSort(), z3.RealSort()), index, value=lambda at: Fraction(at * at - 2 * at + 2))


def exact_root(x):
    if x >= 0 and (x.denominator != 1 or math.isqrt(int(x)) ** 2 != x):
        raise Irrational
    return ODD if x < 0 else Fraction(math.isqrt(int(x)))


def put(statement, name, replacement):
    term = z3.substitute(statement.term, (VARIABLES[name].term, replacement.term))
    return Pair(term, lambda env: statement.value(env | {name: replacement.value(env)}))


def over(limit, body, binder, join):
    return Pair(
        binder(limit.term, body.term), lambda env: join(body.value(env | {"i": at}) for at in range(limit.value(env)))
    )


def total(limit, summand):
    return over(limit, summand, terms.sum_below, lambda values: sum(values, Fraction(0)))


VARIABLES = {"a": variable("a", z3.RealSort()), "k": variable("k", z3.IntSort()), "i": variable("i", z3.IntSort())}
a, k, i = VARIABLES.values()
size, zero, one = Pair(z3.Int("size"), lambda env: SIZE), real(whole(0)), real(whole(1))
scaled = terms.define("scaled_by_size", [a.term], terms.sum_below(size.term, a.term))


class Author:
    def __init__(self, seed):
        self.pick = random.Random(seed).choice

    def index(self):
        plain = self.pick([k, k, i, size, whole(0), whole(-1)])
        return self.pick([plain, plain, both(operator.add, plain, whole(1))])

    def number(self):
        named = both(scaled, self.pick([a, f(i)]), value=lambda x: SIZE * x)
        return self.pick([a, a, zero, one, f(i), f(self.index()), real(self.index()), named, total(self.index(), f(i))])

    def compare(self, left, right):
        return both(self.pick([operator.eq, operator.le, operator.lt, operator.ge]), left, right)

    def condition(self):
        simple = self.pick([self.compare(self.number(), zero), self.compare(self.index(), self.pick([whole(0), size]))])
        return self.pick([simple, simple, over(self.pick([size, k]), simple, terms.all_below, all)])

    def near_miss(self):
        """Hypotheses and a conclusion."""
        x, m, summand = self.number(), self.index(), self.pick([one, f(i), a])
        longer, root = total(both(operator.add, m, whole(1)), summand), both(terms.root, x, value=exact_root)
        quotient = both(operator.truediv, one, x, value=lambda top, bottom: top / bottom if bottom else ODD)
        at_i = self.compare(self.pick([f(i), real(i)]), self.pick([a, zero]))
        everywhere = over(self.pick([size, k]), at_i, terms.all_below, all)
        given, show = self.pick(
            [
                ([], self.compare(longer, both(operator.add, total(m, summand), put(summand, "i", m)))),
                ([], self.compare(both(operator.mul, quotient, x), one)),
                ([], self.pick([self.compare(both(operator.mul, root, root), x), self.compare(root, zero)])),
                ([everywhere], put(at_i, "i", self.pick([i, m]))),
                ([at_i], everywhere),
                ([(same := self.condition())], same),
                (
                    [],
                    self.compare(
                        both(operator.mul, both(operator.sub, x, one), both(operator.add, x, a)), self.number()
                    ),
                ),
                ([], self.compare(x, self.pick([x, self.number()]))),
            ]
        )
        return [*given, *self.pick([[], [self.condition()], [self.compare(x, zero)]])], show

    def fact(self, name, earlier):
        """A fact, and its hypotheses and conclusion as pairs."""
        kind = self.pick(["deduction", "deduction", "induction", "assumption", *["citation"] * 3 * bool(earlier)])
        if kind == "assumption":
            m = self.pick([whole(-1), whole(0), size])
            show = self.compare(total(both(operator.add, m, whole(1)), f(i)), self.pick([zero, total(m, f(i))]))
            return Assumption(name, show.term), [], show
        if kind == "induction":
            on, limit = self.pick([k, i]), self.pick([size, k, whole(1), whole(3)])
            given = self.pick([[], [], [self.condition()], [both(operator.ge, on, whole(1))]])
            left = self.pick([total(on, one), total(on, a), total(self.index(), one), real(on)])
            right = self.pick([real(on), zero, one, real(limit)])
            show = self.pick([self.compare(left, right), both(operator.ne, real(on), self.pick([one, real(limit)]))])
            in_range = [both(operator.ge, on, whole(0)), both(operator.le, on, limit)]
            fact = Induction(name, show.term, on=on.term, up_to=limit.term, given=(each.term for each in given))
            return fact, [*given, *in_range], show
        by, (given, show) = [], self.near_miss()
        if kind == "citation":  # restate an earlier fact for other values, with or without its hypotheses
            cited = self.pick(list(earlier))
            given, show = earlier[cited]
            replaced, value = self.pick([("a", self.number()), ("k", self.index()), ("i", self.index())])
            mentioned = any(terms.mentions(each.term, VARIABLES[replaced].term) for each in [*given, show])
            by = [self.pick([use, when])(cited, **({replaced: value.term} if mentioned else {}))]
            given = [put(each, replaced, value) for each in given if self.pick([True, False])]
            show = put(show, replaced, value)
        return Deduction(name, show.term, (each.term for each in given), by, self.pick([False, True])), given, show


def counterexample(given, show):
    for values in itertools.product(*GRID.values()):
        env = dict(zip(GRID, values, strict=True))
        try:
            if all(each.value(env) for each in given) and not show.value(env):
                return env
        except Irrational:
            continue
    return None


def judge(seed, tally):
    author, solver, facts, accepted = Author(seed), Solver(10), [], {}
    for name in map(str, range(6)):
        fact, given, show = author.fact(name, accepted)
        *_, ruling = (each for each in check([*facts, fact], [MODEL], solver) if each.fact is fact)
        wrong = counterexample(given, show)
        tally[type(fact).__name__, ruling.standing != "failed", wrong is None] += 1
        if ruling.standing != "failed":
            assert wrong is None, f"the kernel accepts {fact}"
            facts.append(fact)
            accepted[name] = given, show


def test_nothing_accepted_is_false():
    tally = Counter()

    @cases(80)
    @given(st.integers(0, 2**32))
    def run(seed):
        judge(seed, tally)

    run()
    for kind in ("Assumption", "Deduction", "Induction"):  # each rule was seen to accept truths, and to refuse lies
        assert min(tally[kind, True, True], tally[kind, False, False]) >= 3
