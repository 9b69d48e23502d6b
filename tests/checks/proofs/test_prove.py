"""The proof holds, rests on the stated assumptions only, and fails when the code that it is about is wrong."""

import json
import re
import sys
from fractions import Fraction
from pathlib import Path

import pytest
import z3

from iterfilter import algorithm, bounds, definitions, fast, problem
from iterfilter.arithmetic import float64
from iterfilter_checks.checking import premises
from iterfilter_checks.checking.lemma import Role
from iterfilter_checks.cli import main
from iterfilter_checks.lemmas import LEMMAS, main_lemma, observations
from iterfilter_checks.proofs import proof, report
from iterfilter_checks.proofs.kernel.facts import Deduction, Headline
from iterfilter_checks.proofs.kernel.terms import i, reals, root, subterms
from iterfilter_checks.proofs.rendering import statement
from iterfilter_checks.proofs.symbols import count, every, total, w, weight
from tests.benchmarks.proof_mutation import Prover, edited

UPDATE = "(1 - tau / tau_max) * w"
WRONG = {
    "reversed update": (algorithm, UPDATE, "(tau / tau_max) * w"),
    "maximum over removed points": (algorithm, "tau[w > 0].max()", "tau.max()"),
    "doubled threshold": (algorithm, "top_eigenvalue > C", "top_eigenvalue > 2 * C"),
    "same step for ever": (algorithm, "now = after", "pass"),
    "cap on the steps": (algorithm, "        yield step\n\n", "        yield step\n        if count > 99: return\n"),
    "cap on the passes": (
        algorithm,
        "while now.top_eigenvalue > C:",
        "for _ in (0 for _ in range(99) if now.top_eigenvalue > C):",
    ),
    "cap by islice": (
        algorithm,
        "return lecture_loop(start, problem.C)",
        "return islice(lecture_loop(start, problem.C), 99)",
    ),
    "count kept in an object": (
        algorithm,
        "        yield step\n\n",
        "        yield step\n        problem.k = getattr(problem, 'k', 0) + 1\n",
    ),
    "better than the last, not the best": (algorithm, "< chosen.top_eigenvalue", "< step.before.top_eigenvalue"),
    "σ for σ²": (problem, "self.sigma**2", "self.sigma"),
    "start weights": (float64, "np.full(n, 1 / n)", "np.full(n, 2 / n)"),
    "uncentred covariance": (definitions, "X - mean(X, w)", "X"),
    "half the budget": (fast, "cap(w, tau, 2 * clean_score)", "cap(w, tau, clean_score)"),
    "bound undefined at η = 0": (bounds, "return 6 * eta / (1 - 2 * eta)", "return 6 * eta**2 / eta / (1 - 2 * eta)"),
    "too few steps": (bounds, "return 2 * eta * n", "return 1.99 * eta * n"),
    "strict where it may be equal": (observations, 'Comparison(s.c, "≤", s.b', 'Comparison(s.c, "<", s.b'),
    "weakened premise": (premises, "lambda s: s.c <= s.b", "lambda s: s.c <= 2 * s.b"),
    "a line that is true, but too weak for its claim": (
        main_lemma,
        "bound = s.variance * (1 - s.W_c) / s.W_c",
        "bound = s.variance / s.W_c",
    ),
}


@pytest.fixture(scope="module")
def prover():
    return Prover(seconds=60)


@pytest.fixture(scope="module")
def proved():
    return report.with_z3(60)


@pytest.fixture(scope="module")
def assumed_by(proved):
    return {fact["name"]: set(fact["assumptions"]) for fact in proved.document["facts"]}


def test_every_check_is_proved_under_its_own_id(proved, prover):
    assert proved.ok, proved.text
    assert LEMMAS.keys() - {fact.name for fact in prover.facts} == {"convex-hull"}
    claims = {id for id, lemma in LEMMAS.items() if lemma.role in (Role.STATED, Role.COROLLARY)} - {"convex-hull"}
    assert claims <= set(re.findall(r"^proved (\S+)$", proved.text, re.MULTILINE))


def test_every_step_serves_a_check(prover):
    cited = {name for fact in prover.facts for name in fact.cited}
    unused = {fact.name for fact in prover.facts if not isinstance(fact, Headline)} - cited - LEMMAS.keys()
    assert unused == {"defines-mean", "defines-covariance", "defines-score", "fast-driver"}


def test_the_lines_shown_imply_each_claim_about_any_weights(prover):
    """Beyond its lines and the signs of its symbols, its proof cites only facts about numbers and η."""
    facts = {fact.name: fact for fact in prover.facts}
    shown = [lemma for lemma in LEMMAS.values() if lemma.pure and lemma.proof]
    assert {"main-lemma", "main-lemma.combined", "score-dominance", "second-lemma.enough"} <= {
        each.id for each in shown
    }
    for lemma in shown:
        assert facts[lemma.id].folded
        for name in set(facts[lemma.id].cited) - {*lemma.proof, "ranges", "signs", "total-score"}:
            parts = subterms(facts[name].show, *facts[name].hypotheses, within_sums=True)
            symbols = {part.decl().name() for part in parts if z3.is_app_of(part, z3.Z3_OP_UNINTERPRETED)}
            assert {each for each in symbols if not each.startswith("?")} <= {"root", "eta"}, (lemma.id, name)


def test_results_rest_only_on_their_own_assumptions(assumed_by):
    assert not any(name.startswith(("loop-", "run-")) for name in assumed_by["main-lemma"] | assumed_by["fast-safety"])
    assert {"loop-start", "loop-step", "run-threshold", "run-step", "run-end"} <= assumed_by["theorem"]
    assert "run-end" not in assumed_by["obs1.steps"] | assumed_by["inv"]  # so the run is proved to end


def test_the_spec_lists_exactly_the_assumptions_and_results(prover, assumed_by):
    page = (Path(__file__).parents[3] / "spec" / "machine-proof.md").read_text(encoding="utf-8")
    sections = {section.split("\n")[0]: section for section in page.split("\n## ")}

    def listed(title):
        return set(re.findall(r"`([\w./*-]+)`", " ".join(re.findall(r"^\|(.*?)\|", sections[title], re.MULTILINE))))

    assert listed("Assumptions") == {re.sub("/.*", "/*", name) for name in set().union(*assumed_by.values())}
    assert listed("Results") == {fact.name for fact in prover.facts if isinstance(fact, Headline)}


@pytest.mark.parametrize(("module", "old", "new"), WRONG.values(), ids=WRONG)
def test_wrong_code_fails_the_proof(module, old, new, prover):
    with edited(module, old, new):
        failure = prover.failure(retrace=module.__name__.startswith("iterfilter."))
    assert failure
    assert "answered unknown" not in failure


def test_the_same_update_written_otherwise_is_proved(prover):
    with edited(algorithm, UPDATE, "w - w * tau / tau_max"):
        assert prover.failure() == ""
    assert "loop-step" in {fact.name for fact in prover.changed}


def test_what_is_printed_follows_the_code(prover):
    with edited(bounds, "return 2 * eta * n", "return 2000 * eta * n + n"):
        (bound,) = (fact for fact in proof.facts(prover.trace) if fact.name == "iteration-bound")
    assert "σ given ⇒ T ≤ 2000·η·n + n" in statement(bound).show


def test_a_printed_formula_has_the_value_of_its_term():
    a, b, c = reals("a b c")
    values = {"a": Fraction(7), "b": Fraction(3), "c": Fraction(-5)}
    tricky = (
        a - (b - c),
        a / (b * c),
        a / b * c,
        a * (b / c),
        -(a + b),
        (a - b) ** 2,
        a / z3.Q(2, 3),
        a - z3.RealVal(-1),
        (-a) ** 2,
    )
    for term in tricky:
        (text,) = statement(Deduction("", term >= c)).show
        python = text.removesuffix(" ≥ c").translate(str.maketrans({"·": "*", "−": "-", "²": "**2"}))
        exact = z3.simplify(z3.substitute(term, *((each, z3.RealVal(values[str(each)[1]])) for each in (a, b, c))))
        assert eval(python, dict(values)) == pytest.approx(exact.as_fraction())


def test_sums_roots_and_negations_are_printed_as_in_the_notes():
    a, b = reals("a b")
    given = [z3.Not(a <= b), z3.RealVal(0) < a, every(weight(w, i) >= 0)]
    show = z3.And(
        total(weight(w, i) - a) + b <= a + b + 2 * root(a * b), count(weight(w, i) > 0) <= a + b + 2 * root(a * a)
    )
    assert statement(Deduction("", show, given))[:2] == (
        ["a > b", "a > 0", "for all i, w_i ≥ 0"],
        ["Σ_i (w_i − a) + b ≤ (√a + √b)²", "#{i: w_i > 0} ≤ a + b + 2·√(a·a)"],
    )


def test_json_is_one_document(proved, monkeypatch, capsys):
    monkeypatch.setattr(report, "with_z3", lambda seconds: proved)
    assert main(["prove", "--json"]) == 0
    document = json.loads(capsys.readouterr().out)
    assert (document["version"], document["ok"]) == (1, True)
    assert {"name", "claim", "status", "reason", "assumptions"} == set(document["facts"][0])


def test_a_failed_step_fails_the_command(monkeypatch, capsys):
    (a,) = reals("a")
    monkeypatch.setattr(proof, "facts", lambda _: [Deduction("false", a > 0), Headline("next", a > -1, by=["false"])])
    assert main(["prove"]) == 1
    assert re.search(r"blocked next.*false failed: gap.*NOT PROVED: 2 of 2", capsys.readouterr().out, re.DOTALL)


def test_code_that_cannot_be_traced_fails_the_command(capsys):
    with edited(algorithm, UPDATE, "np.exp(-tau) * w"):
        assert main(["prove"]) == 1
    assert "NOT PROVED: the code cannot be run on symbolic values" in capsys.readouterr().out


def test_without_z3_the_message_says_what_to_install(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "z3", None)
    assert main(["prove"]) == 2
    assert 'pip install ".[prove]"' in capsys.readouterr().err


@pytest.mark.parametrize("seconds", ["0", "-1", "nan", "inf"])
def test_a_bad_timeout_is_refused(seconds, capsys):
    assert main(["prove", "--timeout", seconds]) == 2
    assert "--timeout" in capsys.readouterr().err
