"""The checker accepts sound steps, and refuses each kind of unsound one."""

from fractions import Fraction

import pytest
import z3

from iterfilter_checks.proofs.kernel.checker import check
from iterfilter_checks.proofs.kernel.facts import Assumption, Deduction, Fact, Headline, Induction, use, when
from iterfilter_checks.proofs.kernel.model import Model
from iterfilter_checks.proofs.kernel.solver import Solver
from iterfilter_checks.proofs.kernel.terms import ProofError, define, i, reals, root, sum_below, unfold
from iterfilter_checks.proofs.symbols import eta, every, is_bad, k, n

EXAMPLE = Model(
    {"n": lambda: 5, "eta": lambda: Fraction(1, 5), "is_bad": lambda i: i == 4},
    {z3.RealSort(): [z3.RealVal(2)], z3.IntSort(): [z3.IntVal(1)]},
)
a, b = reals("a b")
CUBE = Deduction("cube", given=[a > 0], show=a**3 > 0)
one = z3.RealVal(1)

UNSOUND = {
    "false step": ([Deduction("s", show=a**2 > 0)], "does not follow"),
    "fact not cited": ([Assumption("range", eta >= 0), Deduction("s", show=eta >= 0)], "does not follow"),
    "no such fact": ([Deduction("s", show=a == a, by=["missing"])], "no fact is named missing"),
    "hypothesis not met": ([CUBE, Deduction("s", show=b**3 > 0, by=[use("cube", a=b)])], "hypotheses of cube"),
    "case not met": ([CUBE, Deduction("s", show=b**3 > 0, by=[when("cube", a=b)])], "does not follow"),
    "fixed symbol replaced": (
        [Assumption("range", eta >= 0), Deduction("s", show=a >= 0, by=[use("range", eta=a)])],
        "no variable eta",
    ),
    "cycle": ([Deduction("s", show=a > 0, by=["t"]), Deduction("t", show=a > 0, by=["s"])], "cycle"),
    "cites itself": ([Deduction("s", show=a > 0, by=["s"])], "cycle"),
    "name used twice": ([Deduction("s", show=a > 0), Deduction("s", show=a == a)], "two facts"),
    "contradictory hypotheses": ([Deduction("s", given=[a < 0, a > 1], show=a > 0)], "contradict"),
    "hypothesis against an assumption": (
        [Assumption("range", eta >= 0), Deduction("s", given=[eta < 0], show=a > 0, by=["range"])],
        "contradict",
    ),
    "contradictory assumptions": ([Assumption("s", eta > 0), Assumption("t", eta < 0)], "false in an example"),
    "assumption about every number": ([Assumption("s", a > 0)], "infinitely many"),
    "vacuous headline": ([Headline("s", given=[sum_below(n, one) < 0], show=a == a)], "vacuous"),
    "quotient by zero": ([Deduction("s", show=a / a == 1)], "does not follow"),
    "headline that divides by zero": ([Headline("s", show=1 / a == 1 / a)], "divisor"),
    "division by zero under every": ([Headline("s", show=every(1 / a == 1 / a))], "divisor"),
    "division by zero in a sum": ([Headline("s", show=sum_below(n, 1 / a) == sum_below(n, 1 / a))], "divisor"),
    "imaginary root": ([Headline("s", show=root(a) == root(a))], "imaginary"),
    "root of a negative number": ([Deduction("s", show=root(a) >= 0)], "does not follow"),
    "hypotheses that run out": (
        [
            Deduction("t", given=(each for each in [5 * eta <= 1]), show=5 * eta <= 1),
            Deduction("s", show=5 * eta <= 1, by=["t"]),
        ],
        "hypotheses of t",
    ),
    "sum below a negative limit": (
        [Deduction("s", show=sum_below(k + 1, one) == sum_below(k, one) + 1)],
        "does not follow",
    ),
    "sum below a negative limit, in an induction": (
        [Induction("s", on=k, up_to=n, show=z3.Implies(k >= 1, sum_below(-n + 1, one) == sum_below(-n, one) + 1))],
        "induction step",
    ),
    "not a formula": ([Deduction("s", given=[True], show=a == a)], "not a formula"),
    "no rule": ([Fact("s", show=a > 0)], "no rule"),
    "whole-number division": ([Deduction("s", show=n / n == n / n + 0)], "not in the language"),
    "fractional power": ([Deduction("s", show=a**0.5 >= 0)], "exponent"),
    "other quantifier": ([Deduction("s", given=[z3.Exists([i], is_bad(i))], show=is_bad(i))], "only quantifier"),
    "one point stands for all": ([Deduction("s", given=[is_bad(i)], show=every(is_bad(i)))], "about one i"),
    "point out of range": ([Deduction("s", given=[every(is_bad(i))], show=is_bad(i))], "does not follow"),
    "no base": ([Induction("s", on=k, up_to=n, show=k >= 1)], "base case"),
    "no step": ([Induction("s", on=k, up_to=n, show=sum_below(k, one) <= 3)], "induction step"),
    "induction variable held": ([Induction("s", on=k, up_to=n, given=[k < 1], show=k < 2)], "must not mention"),
    "induction on a fixed symbol": ([Induction("s", on=n, up_to=k, show=n >= 0)], "integer variable"),
    "induction on a real": ([Induction("s", on=a, up_to=n, show=a >= 0)], "integer variable"),
    "induction past its limit": (
        [Induction("t", on=k, up_to=n, show=k <= n), Deduction("s", show=n + 1 <= n, by=[use("t", k=n + 1)])],
        "hypotheses of t",
    ),
}


def failures(facts, seconds=60):
    return " ".join(ruling.reason for ruling in check(facts, [EXAMPLE], Solver(seconds)) if ruling.standing == "failed")


@pytest.mark.parametrize(("facts", "reason"), UNSOUND.values(), ids=UNSOUND)
def test_an_unsound_proof_fails(facts, reason):
    assert reason in failures(facts)


def test_a_sound_proof_passes_in_any_order():
    facts = [
        Deduction("s", given=[b > 1], show=(b - 1) ** 3 > 0, by=[use("cube", a=b - 1)]),
        CUBE,
        Induction("gauss", on=k, up_to=n, show=2 * sum_below(k, z3.ToReal(i)) == z3.ToReal(k) * (z3.ToReal(k) - 1)),
        Headline("guarded", given=[a >= 0], show=z3.Implies(a > 0, a / root(a) == root(a))),
    ]
    assert failures(facts) == ""


def test_unknown_is_a_failure(monkeypatch):
    monkeypatch.setattr(z3.Solver, "check", lambda _: z3.unknown)
    assert "unknown" in failures([CUBE])


def test_a_time_out_is_a_failure():
    p, q = reals("p0 p1 p2 p3 p4 p5 p6 p7"), reals("q0 q1 q2 q3 q4 q5 q6 q7")
    dot = sum(left * right for left, right in zip(p, q, strict=True))
    hard = Deduction("s", show=dot**4 <= sum(each**2 for each in p) ** 2 * sum(each**2 for each in q) ** 2)
    assert "answered unknown" in failures([hard], seconds=0.05)


def test_a_failure_blocks_only_what_rests_on_it():
    facts = [Deduction("false", show=a > 0), Deduction("next", show=a > -1, by=["false"]), CUBE]
    standings = {ruling.fact.name: ruling.standing for ruling in check(facts, [EXAMPLE], Solver(60))}
    assert standings == {"false": "failed", "next": "blocked", "cube": "proved"}


def test_a_definition_cannot_add_a_fact():
    with pytest.raises(ProofError, match="not its parameter"):
        define("leaks", [a], a + b)
    with pytest.raises(ProofError, match="already in use"):
        define("itself", [a], z3.Function("itself", a.sort(), a.sort())(a) + 1)
    define("twice", [a], a)
    with pytest.raises(ProofError, match="already in use"):
        define("twice", [a], a + 1)


def test_a_definition_does_not_capture_the_index_of_a_sum():
    times_n = define("times_n", [a], sum_below(n, a))
    assert EXAMPLE.value(unfold(sum_below(n, times_n(z3.ToReal(i) ** 2)))) == 5 * 30


def test_the_example_is_evaluated_exactly():
    assert EXAMPLE.value(sum_below(n, z3.ToReal(i) ** 2 / 7) - eta) == Fraction(30, 7) - Fraction(1, 5)
    assert EXAMPLE.value(root(eta) * root(4 * eta) / 2 == eta)
