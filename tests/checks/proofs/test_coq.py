"""Coq proves all that `prove` lists, refuses wrong code, and accepts nothing without a proof."""

import contextlib
import io
import json
from unittest import mock

import pytest
import z3

from iterfilter import algorithm, bounds
from iterfilter_checks.cli import main
from iterfilter_checks.proofs import coq, proof, report, symbols
from iterfilter_checks.proofs.coq.translation import in_coq
from iterfilter_checks.proofs.coq.workspace import AXIOMS, Workspace
from iterfilter_checks.proofs.kernel.facts import Headline
from iterfilter_checks.proofs.kernel.terms import ProofError, sum_below
from tests.benchmarks.coq_mutation import SAME_LOOP, UPDATE, refusal
from tests.programs import is_missing

needs_coq = pytest.mark.skipif(is_missing("coqc") or is_missing("coqchk"), reason="Coq is not installed")


@pytest.fixture(scope="module")
def checked(tmp_path_factory):
    """The exit status and the JSON of one whole check, and a workspace on the files that it compiled."""
    directory, printed = tmp_path_factory.mktemp("coq"), io.TextIOWrapper(io.BytesIO(), write_through=True)
    kept = mock.patch.object(coq.tempfile, "TemporaryDirectory", lambda **_: contextlib.nullcontext(directory))
    with kept, contextlib.redirect_stdout(printed):
        status = main(["prove", "--coq", "--json"])
    return status, json.loads(printed.buffer.getvalue()), Workspace(directory, 86_400)


@needs_coq
@pytest.mark.xdist_group("coq")
class TestTheWholeProof:
    def test_every_listed_result_is_proved_from_the_standard_axioms(self, checked):
        status, document, _ = checked
        assert (status, document["ok"], document["failure"]) == (0, True, "")
        listed = [result.name for result in proof.results()]
        assert document["results"] == listed
        assert sum(name.startswith("listed_") for name in document["statements"]) == len(listed)
        assert {"sharp_theorem", "loop_returns", "worst_error_attained", "code_ends"} <= set(document["statements"])
        assert set(document["axioms"]) == AXIOMS

    def test_a_wrong_loop_is_refused(self, checked):
        why = refusal(checked[2], [(algorithm, UPDATE, "(tau / tau_max) * w")])
        assert why.startswith("Coq refuses update_is_the_lectures in Program.v")

    def test_a_wrong_bound_is_refused(self, checked):
        why = refusal(checked[2], [(bounds, "return W_b * lam / W_c", "return W_b * lam")])
        assert why.startswith("Coq refuses listed_main_lemma_holds in Listed.v")

    def test_the_same_loop_written_otherwise_is_accepted(self, checked):
        assert refusal(checked[2], SAME_LOOP, last="Program") is None

    def test_terms_keep_their_meaning(self, checked):
        one, two, three, i = z3.RealVal(1), z3.RealVal(2), z3.RealVal(3), symbols.i
        true_terms = [
            one - (two - three) == 2,
            one / (two / three) == z3.RealVal("3/2"),
            one / z3.RealVal("2/3") == z3.RealVal("3/2"),
            z3.And(z3.RealVal(-3) ** 2 == 9, -(three**2) == -9),
            z3.And(one < two, two > one, one <= one, one >= one, one != two, z3.Not(one < one), z3.Not(one > one)),
            z3.Implies(z3.Implies(one > two, one > two), one > two) == z3.Or([]),
            z3.If(one < two, one, two) == 1,
            sum_below(z3.IntVal(3), z3.ToReal(i + 1) * sum_below(i, one)) == 8,
        ]
        assert all(z3.is_true(z3.simplify(term)) for term in true_terms[:-1])
        tactic = "cbn; unfold when; repeat destruct excluded_middle_informative; lra"
        goals = "".join(f"Goal {in_coq(term)}. {tactic}. Qed.\n" for term in true_terms)
        checked[2].compile({"Terms": f"From Filter Require Import Traced.\n{goals}"})


def test_a_new_result_must_have_a_proof():
    facts = proof.facts
    with mock.patch.object(proof, "facts", lambda traced: [*facts(traced), Headline("new-one", symbols.eta < 1)]):
        given = coq.sources()
    assert "Definition listed_new_one :=\n  (η < 1)." in given.files["Traced"]
    assert ": listed_new_one. Proof. exact listed_new_one_holds. Qed." in given.files["Checked"]
    assert {file.name.split(".")[0] for file in coq.THEORIES.glob("*.v*")} == set(given.files)


@pytest.mark.parametrize("term", [symbols.k - 1, z3.Real("stranger"), symbols.z**symbols.t, z3.ToInt(symbols.z)])
def test_a_term_that_would_change_its_meaning_is_refused(term):
    with pytest.raises(ProofError, match="no form in Coq"):
        in_coq(term)


@needs_coq
@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("Lemma gap : False. Admitted.", "without proof: Filter.Trial.gap"),
        ("Axiom classic : False.", "without proof: Filter.Trial.classic"),
        ("Require Coq.Logic.Eqdep.", "without proof: Coq.Logic.Eqdep"),
        ("Unset Guard Checking. Fixpoint loop (n : nat) : False := loop n.", "unsafe"),
        ("Unset Positivity Checking. Inductive bad := wrap : (bad -> False) -> bad.", "positivity"),
        ("Unset Universe Checking. Definition all : Set := Set.", "type-in-type"),
        ("Lemma first : True. exact I. Qed.\nLemma second : False. exact I. Qed.", "refuses second in Trial.v"),
    ],
)
def test_nothing_is_accepted_without_a_proof(text, complaint, tmp_path):
    workspace = Workspace(tmp_path, 600)
    with pytest.raises(ProofError, match=complaint):
        workspace.compile({"Trial": text})
        workspace.recheck(["Trial"])


@needs_coq
def test_running_out_of_time_is_not_a_proof(capsys):
    assert main(["prove", "--coq", "--timeout", "0.001"]) == 1
    assert capsys.readouterr().out == "NOT PROVED: Coq did not finish within 0.001 seconds\n"


def test_without_coq_the_command_says_how_to_get_it(monkeypatch, tmp_path, capsys):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert main(["prove", "--coq"]) == 2
    assert "apt install coq" in capsys.readouterr().err


def test_the_text_names_each_result_and_axiom(monkeypatch):
    monkeypatch.setattr(coq, "check", lambda _: coq.Report(True, "", ("inv", "mass"), (), ("Coq.classic",), "8.16.1"))
    text = report.with_coq(1).text
    assert text.startswith("proved inv\nproved mass\n\nCoq 8.16.1 proved these 2 results")
    assert "  Coq.classic\n" in text


@pytest.mark.parametrize(("version", "mentioned"), [("8.16.1", False), ("9.0.0", True)])
def test_a_failure_mentions_an_untested_version(version, mentioned, monkeypatch):
    monkeypatch.setattr(coq, "check", lambda _: coq.Report(False, "refused", coq_version=version))
    assert (version in report.with_coq(1).text) == mentioned
