"""The proof holds, rests on the stated assumptions only, and is about the formulas that the product runs."""

import inspect
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from iterfilter import bounds
from iterfilter_checks import proofs
from iterfilter_checks.cli import main
from iterfilter_checks.proofs import example
from iterfilter_checks.proofs.kernel.checker import check
from iterfilter_checks.proofs.kernel.steps import Assumption, cited_names

HEADLINES = {
    *("weight-box", "safety", "progress", "step-defined", "score-identity", "score-dominance", "inv", "mass"),
    *("iteration-bound", "main-lemma", "main-lemma-K", "safe-output", "theorem", "unknown-sigma", "unknown-sigma-K"),
    *("sharp-output", "sharp-theorem"),
}
UNKNOWN_SIGMA_ONLY = {"top-eigenvector", "loop-exhausted", "chosen-in-K", "chosen-is-least"}

# The formula, the part of its result, a factor that changes it, and a headline that must then go unproved.
CHANGES = [
    ("critical_threshold", None, 0.99, "score-dominance"),
    ("critical_threshold", None, 1.01, "theorem"),
    ("least_mass", None, 1.01, "mass"),
    ("least_mass", None, 0.99, "unknown-sigma"),
    ("most_steps", None, 0.99, "iteration-bound"),
    ("radius_squared", None, 0.99, "safe-output"),
    ("error_bound_squared", None, 0.99, "theorem"),
    ("sharp_radius_squared", None, 0.99, "sharp-output"),
    ("sharp_error_bound_squared", None, 0.99, "sharp-theorem"),
    *(("main_lemma_terms", part, 0.99, "main-lemma") for part in (0, 1)),
    *(("k_gamma_terms", part, 0.99, "main-lemma-K") for part in (0, 1)),
    *(("unknown_sigma_terms", part, 0.99, "unknown-sigma") for part in (0, 1)),
    *(("unknown_sigma_k_terms", part, 0.99, "unknown-sigma-K") for part in (0, 1)),
]


@pytest.fixture(scope="module")
def outcomes():
    return {outcome.name: outcome for outcome in proofs.prove()}


def needed_for(*names):
    facts = {fact.name: fact for fact in proofs.facts()}
    needed, pending = {}, list(names)
    while pending:
        if (name := pending.pop()) not in needed:
            needed[name] = facts[name]
            pending += cited_names(facts[name])
    return list(needed.values())


def test_every_headline_is_proved(outcomes):
    assert {outcome.status for outcome in outcomes.values()} == {"assumed", "proved"}
    assert {name for name, outcome in outcomes.items() if outcome.claim} == HEADLINES


def test_every_fact_serves_a_headline(outcomes):
    assert {fact.name for fact in needed_for(*HEADLINES)} == set(outcomes)


def test_results_rest_only_on_their_own_premises(outcomes):
    for name in ("weight-box", "safety", "progress", "score-identity"):
        assert outcomes[name].assumptions == ("n-positive",) or not outcomes[name].assumptions
    assert "bounded-covariance" not in outcomes["mass"].assumptions
    assert "loop-step" not in outcomes["main-lemma"].assumptions
    assumed = {name for name, outcome in outcomes.items() if outcome.status == "assumed"}
    assert set(outcomes["theorem"].assumptions) == assumed - UNKNOWN_SIGMA_ONLY
    assert set(outcomes["unknown-sigma"].assumptions) == assumed


def test_the_spec_lists_exactly_the_assumptions_and_headlines():
    page = (Path(__file__).parents[3] / "spec" / "machine-proof.md").read_text(encoding="utf-8")
    sections = {section.split("\n")[0]: section for section in page.split("\n## ")}

    def listed(title):
        return set(re.findall(r"^\| `([\w-]+)` \|", sections[title], re.MULTILINE))

    assert listed("Assumptions") == {fact.name for fact in proofs.facts() if isinstance(fact, Assumption)}
    assert listed("Results") == HEADLINES


def test_every_formula_has_a_change_below():
    assert {change[0] for change in CHANGES} == {name for name, _ in inspect.getmembers(bounds, inspect.isfunction)}


@pytest.mark.parametrize(("formula", "part", "factor", "headline"), CHANGES)
def test_changing_a_formula_by_one_percent_breaks_the_proof(formula, part, factor, headline, monkeypatch):
    original = getattr(bounds, formula)

    def changed(*arguments):
        value = original(*arguments)
        if part is None:
            return value * factor
        return tuple(term * factor if position == part else term for position, term in enumerate(value))

    monkeypatch.setattr(bounds, formula, changed)
    outcomes = check(needed_for(headline), example.model(), 60)
    assert outcomes[0].status != "proved"
    assert any("gap" in outcome.reason for outcome in outcomes)


@pytest.mark.parametrize(
    ("old", "new", "status"),
    [
        ("return 2 / (1 - 2 * eta)", "return 4 / (2 - 4 * eta)", 0),  # the same value, written differently
        ("return 2 / (1 - 2 * eta)", "return 1 / (1 - 2 * eta)", 1),
        ("return 2 * eta * (3 - 2 * eta) / (1 - 2 * eta) ** 2", "return eta / (1 - 2 * eta)", 1),
        ("return 2 * eta * (3 - 2 * eta) / (1 - 2 * eta) ** 2", "return 6 * eta**2 / eta / (1 - 2 * eta) ** 2", 1),
    ],
    ids=["same C*", "false C*", "false E", "E undefined at 0"],
)
def test_editing_a_copy_of_the_source(old, new, status, tmp_path):
    copy = shutil.copytree(
        Path(bounds.__file__).parent, tmp_path / "iterfilter", ignore=shutil.ignore_patterns("__pycache__")
    )
    source = (copy / "bounds.py").read_text(encoding="utf-8")
    assert source.count(old) == 1
    (copy / "bounds.py").write_text(source.replace(old, new), encoding="utf-8")
    done = subprocess.run(
        [sys.executable, "-m", "iterfilter_checks.cli", "prove"],
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
        capture_output=True,
        encoding="utf-8",
    )
    assert (done.returncode, done.stderr) == (status, "")
    assert ("NOT PROVED" in done.stdout) == (status == 1)


def test_json_is_one_document(outcomes, capsys):
    assert main(["prove", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert (report["version"], report["ok"]) == (1, True)
    assert [fact["name"] for fact in report["facts"]] == list(outcomes)


def test_without_z3_the_message_says_what_to_install(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "z3", None)
    assert main(["prove"]) == 2
    assert 'pip install ".[prove]"' in capsys.readouterr().err


@pytest.mark.parametrize("seconds", ["0", "-1", "nan", "inf"])
def test_a_bad_timeout_is_refused(seconds, capsys):
    assert main(["prove", "--timeout", seconds]) == 2
    assert "--timeout" in capsys.readouterr().err
