"""The checker accepts sound steps, and refuses each kind of unsound one."""

import json
from fractions import Fraction

import pytest
import z3

from iterfilter_checks import proofs
from iterfilter_checks.cli import main
from iterfilter_checks.proofs import example
from iterfilter_checks.proofs.kernel.checker import check
from iterfilter_checks.proofs.kernel.steps import Assumption, Induction, Step, use, when
from iterfilter_checks.proofs.kernel.terms import i, reals, sum_below
from iterfilter_checks.proofs.setting import eta, every, is_bad, k, n

a, b = reals("a b")
CUBE = Step("cube", given=[a > 0], show=a**3 > 0)
one = z3.RealVal(1)

UNSOUND = {
    "false step": ([Step("s", show=a**2 > 0)], "does not follow"),
    "fact not cited": ([Assumption("range", eta >= 0), Step("s", show=eta >= 0)], "does not follow"),
    "no such fact": ([Step("s", show=a == a, by=["missing"])], "no fact is named missing"),
    "hypothesis not met": ([CUBE, Step("s", show=b**3 > 0, by=[use("cube", a=b)])], "hypotheses of cube"),
    "case not met": ([CUBE, Step("s", show=b**3 > 0, by=[when("cube", a=b)])], "does not follow"),
    "fixed symbol replaced": (
        [Assumption("range", eta >= 0), Step("s", show=a >= 0, by=[use("range", eta=a)])],
        "no variable eta",
    ),
    "cycle": ([Step("s", show=a > 0, by=["t"]), Step("t", show=a > 0, by=["s"])], "cycle"),
    "cites itself": ([Step("s", show=a > 0, by=["s"])], "cycle"),
    "name used twice": ([Step("s", show=a > 0), Step("s", show=a == a)], "two facts"),
    "contradictory hypotheses": ([Step("s", given=[a**2 < 0], show=a > 0)], "contradict"),
    "hypothesis against an assumption": (
        [Assumption("range", eta >= 0), Step("s", given=[eta < 0], show=a > 0, by=["range"])],
        "contradict",
    ),
    "contradictory assumptions": ([Assumption("s", eta > 0), Assumption("t", eta < 0)], "false in the example"),
    "assumption about every number": ([Assumption("s", a > 0)], "infinitely many"),
    "vacuous headline": ([Step("s", claim="…", given=[sum_below(n, one) < 0], show=a == a)], "vacuous"),
    "quotient by zero": ([Step("s", show=a / a == 1)], "does not follow"),
    "headline that divides by zero": ([Step("s", claim="…", show=1 / a == 1 / a)], "does not follow"),
    "fractional power": ([Step("s", show=a**0.5 >= 0)], "exponent"),
    "other quantifier": ([Step("s", given=[z3.Exists([i], is_bad(i))], show=is_bad(i))], "only quantifier"),
    "one point stands for all": ([Step("s", given=[is_bad(i)], show=every(is_bad(i)))], "about one i"),
    "point out of range": ([Step("s", given=[every(is_bad(i))], show=is_bad(i))], "does not follow"),
    "no base": ([Induction("s", on=k, up_to=n, show=k >= 1)], "base case"),
    "no step": ([Induction("s", on=k, up_to=n, show=sum_below(k, one) <= 3)], "induction step"),
    "induction variable held": ([Induction("s", on=k, up_to=n, given=[k < 1], show=k < 2)], "must not mention"),
    "induction on a fixed symbol": ([Induction("s", on=n, up_to=k, show=n >= 0)], "integer variable"),
    "induction on a real": ([Induction("s", on=a, up_to=n, show=a >= 0)], "integer variable"),
    "induction past its limit": (
        [Induction("t", on=k, up_to=n, show=k <= n), Step("s", show=n + 1 <= n, by=[use("t", k=n + 1)])],
        "hypotheses of t",
    ),
}


def run_command(facts, monkeypatch, capsys, *options):
    monkeypatch.setattr(proofs, "facts", lambda: facts)
    status = main(["prove", "--json", *options])
    report = json.loads(capsys.readouterr().out)
    assert report["ok"] == (status == 0)
    return status, " ".join(fact["reason"] for fact in report["facts"] if fact["status"] == "failed")


@pytest.mark.parametrize(("facts", "reason"), UNSOUND.values(), ids=UNSOUND)
def test_an_unsound_proof_fails_the_command(facts, reason, monkeypatch, capsys):
    status, reasons = run_command(facts, monkeypatch, capsys)
    assert status == 1
    assert reason in reasons


def test_a_sound_proof_passes_in_any_order(monkeypatch, capsys):
    facts = [
        Step("s", given=[b > 1], show=(b - 1) ** 3 > 0, by=[use("cube", a=b - 1)]),
        CUBE,
        Induction("gauss", on=k, up_to=n, show=2 * sum_below(k, z3.ToReal(i)) == z3.ToReal(k) * (z3.ToReal(k) - 1)),
    ]
    assert run_command(facts, monkeypatch, capsys) == (0, "")


def test_unknown_fails_the_command(monkeypatch, capsys):
    monkeypatch.setattr(z3.Solver, "check", lambda _: z3.unknown)
    status, reasons = run_command([CUBE], monkeypatch, capsys)
    assert status == 1
    assert "unknown" in reasons


def test_a_time_out_fails_the_command(monkeypatch, capsys):
    p, q = reals("p0 p1 p2 p3 p4 p5 p6 p7"), reals("q0 q1 q2 q3 q4 q5 q6 q7")
    dot = sum(left * right for left, right in zip(p, q, strict=True))
    hard = Step("s", show=dot**4 <= sum(each**2 for each in p) ** 2 * sum(each**2 for each in q) ** 2)
    status, reasons = run_command([hard], monkeypatch, capsys, "--timeout", "0.05")
    assert status == 1
    assert "unknown (timeout)" in reasons or "unknown (canceled)" in reasons


def test_a_failure_blocks_only_what_rests_on_it():
    facts = [Step("false", show=a > 0), Step("next", show=a > -1, by=["false"]), CUBE]
    assert [outcome.status for outcome in check(facts, example.model(), 60)] == ["failed", "blocked", "proved"]


def test_the_example_is_evaluated_exactly():
    assert example.model().value(sum_below(n, z3.ToReal(i) ** 2 / 7) - eta) == Fraction(30, 7) - Fraction(1, 5)
