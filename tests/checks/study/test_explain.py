"""`iterfilter explain` in the terminal."""

import json
from fractions import Fraction

import numpy as np
import pytest

from iterfilter_checks import Claim, Instance, check_run
from iterfilter_checks.adversaries.attacks import ATTACKS
from iterfilter_checks.checking.lemma import Role
from iterfilter_checks.cli import main
from iterfilter_checks.files.cases import Case, Failure
from iterfilter_checks.lemmas import LEMMAS
from iterfilter_checks.model.output import Output, RecordedStep
from iterfilter_checks.study import experiment, sources
from iterfilter_checks.study.examples import EXAMPLES
from iterfilter_checks.study.outline import home_of
from iterfilter_checks.study.walkthrough import Standing, Walkthrough


@pytest.fixture
def explain(capsys):
    def run(*arguments):
        try:
            status = main(["explain", *map(str, arguments)])
        except SystemExit as stop:
            status = stop.code
        out, err = capsys.readouterr()
        return status, " ".join((out + err).split())

    return run


def test_the_default_run_shows_the_numbers_found_by_hand(explain):
    status, out = explain()
    assert status == 0
    assert "‖Σ_w‖ = 37 > C = 8" in out
    assert "11 (-11, 7) bad 1 144 0.4375" in out
    assert "clean score < bad score 2.333 < 34.67 32.33 holds" in out  # 28/12 and 416/12
    assert "No claim fails." in out


def test_the_list_names_every_example_adversary_and_claim(explain):
    status, out = explain("--list")
    assert status == 0
    assert {*EXAMPLES, *ATTACKS, *LEMMAS} <= set(out.replace(",", "").split())


def test_every_statement_has_a_reason_and_every_line_a_proof():
    assert all(lemma.reason and set(lemma.proof) <= set(LEMMAS) for lemma in LEMMAS.values())
    assert all(LEMMAS[home_of(id)].role is not Role.LINE for id in LEMMAS)


@pytest.mark.parametrize("id", LEMMAS)
def test_every_claim_opens_into_its_proof(explain, id):
    status, out = explain("--claim", id)
    assert status == 0
    assert all(f"[{line}]" in out for line in (id, *LEMMAS[home_of(id)].proof))
    assert "(margin " in out.partition(f"[{id}]")[2]
    assert explain("strongest-attack", "--claim", id)[0] == 0  # no step is taken
    assert explain("without-threshold", "--threshold", 0, "--claim", id)[0] == 1


@pytest.mark.parametrize("name", EXAMPLES)
def test_every_example_has_the_documented_status(explain, name):
    expected = int(name.startswith(("without-", "erratum-")))
    for arguments in ([], ["--claim", EXAMPLES[name].lesson or "theorem"]):
        status, out = explain(name, *arguments)
        assert status == expected
        assert ("First to fail" in out) == bool(expected)
        assert "fault in iterfilter" not in out


def test_a_low_threshold_breaks_the_second_lemma_first(explain):
    status, out = explain("--threshold", 1)
    assert status == 1
    assert "First to fail: score-dominance (second Lemma), in step 4." in out
    assert "does without: C ≥ C*" in out


def test_a_missing_premise_alone_is_not_a_failure(explain):
    status, out = explain("--threshold", 3)
    assert status == 0
    assert "holds anyway (needs C ≥ C*)" in out


def test_a_wrong_eta_is_shown_up_to_the_loss_of_mass(explain):
    status, out = explain("--eta", "1/12")
    assert status == 1
    assert "First to fail: mass (Obs 3), after step 2." in out
    assert "does without: at most ηn bad points" in out
    assert "returns no mean" in out
    assert "Step 3" not in out


def test_a_run_that_loses_every_point(explain):
    status, out = explain("--adversary", "cluster", "--n", 2, "--threshold", 0)
    assert status == 1
    assert "Step 1 removed every remaining point" in out


def test_a_larger_eta_is_safe_even_if_eta_n_is_no_integer(explain):
    assert explain("--eta", 0.3)[0] == 0


@pytest.mark.parametrize("attack", ATTACKS)
def test_the_walk_agrees_with_the_oracle(attack):
    walk = Walkthrough(sources.adversary(attack, n=40, d=3, eta=Fraction(1, 5), seed=1))
    theirs = {(v.id, walk.steps if v.step is None else v.step): v.outcome for v in check_run(walk.run.instance)}
    for moment in walk.moments:
        for id, line in moment.lines.items():
            assert line.verdict.outcome is theirs[id, moment.k]
            assert line.standing is not Standing.UNPROMISED
    assert walk.exit_status == 0


def test_a_long_run_is_summarised(explain):
    status, out = explain("--adversary", "ladder", "--n", 300, "--eta", 0.4)
    assert status == 0
    assert out.count("── Step") == 2
    assert "Every claim was judged at every step" in out
    assert len(out) < 10_000


def test_a_run_past_the_limit_is_not_passed(explain, monkeypatch):
    monkeypatch.setattr(experiment, "MAX_STEPS", 2)
    status, out = explain()
    assert status == 2
    assert "could not be judged" in out
    assert "cut at the limit of 2 steps" in out


def test_a_saved_case_keeps_its_threshold_and_cannot_drive_the_terminal(explain, tmp_path):
    path = tmp_path / "case.json"
    case = Case(Instance([0, 0, 9], [2], sigma=1), Claim(threshold=9), check="inv\x1b[2J")
    path.write_text(json.dumps(case.to_json()))
    status, out = explain(path)
    assert status == 0
    assert "C = 9, C* = 6" in out
    assert "\x1b" not in out


def saved_failure(path, instance, answer, claim=None, **fields):
    failure = Failure("mine.py:f", "theorem", "error ≤ E", "3 ≰ 2", hints=("a hint",), answer=answer, **fields)
    path.write_text(json.dumps(Case(instance, claim or Claim(), check="theorem", failure=failure).to_json()))
    return path


def test_a_saved_failure_comes_first(explain, tmp_path):
    weights = np.array([[1, 1, 1, 1, 0.5], [1, 1, 1, 0, 0.5]]) / 5
    answer = Output(np.array([3.0]), steps=tuple(RecordedStep(np.ones(1), w) for w in weights))
    instance = Instance([0, 0, 0, 0, 15], [4], sigma=1)
    status, out = explain(saved_failure(tmp_path / "c.json", instance, answer, allowed=2.0))
    assert status == 0
    assert out.startswith("The case c.json: mine.py:f broke theorem on these points. claimed error ≤ E got 3 ≰ 2")
    assert "first wrong step 1 of 2, along v = 1, breaks progress. nnz(w′) < nnz(w): 5 ≮ 5 hint a hint" in out
    assert "its answer 3 3 the reference 0 0 μ_g 0 at most 2 was claimed" in out
    assert "The reference on the same points" in out


def test_a_failure_is_shown_alone_where_the_run_cannot_be(explain, tmp_path, monkeypatch):
    holes = Instance([0, 1, np.nan], [2], non_finite=True)
    path = saved_failure(tmp_path / "c.json", holes, None, Claim(non_finite=True, kappa=1))
    status, out = explain(path, "--html", tmp_path / "c.html")
    assert (status, "x̄_S 0.5" in out, "not shown: some rows hold NaN" in out) == (0, True, True)
    assert explain(path, "--step", 0)[0] == 2
    monkeypatch.setattr(experiment, "MAX_ENTRIES", 2)
    status, out = explain(saved_failure(path, Instance([0, 1, 9], [2]), Output(np.ones(1))))
    assert (status, "its answer 1 0.5" in out, "not shown: 3 × 1 points" in out) == (0, True, True)


def test_a_case_of_version_1_says_that_it_has_no_answer(explain, tmp_path):
    stored = {"format": "iterfilter-case", "version": 1, "check": "inv", "X": [[0], [0], [9]], "bad": [2]}
    (tmp_path / "c.json").write_text(json.dumps(stored))
    assert (
        "failed the check “inv” on these points. answer This case does not hold it" in explain(tmp_path / "c.json")[1]
    )


def test_the_page_replaces_only_a_page(explain, tmp_path):
    notes = tmp_path / "notes"
    notes.write_text("mine")
    assert (explain("--html", notes)[0], notes.read_text()) == (2, "mine")
    assert explain("--html", notes, "--overwrite")[0] == explain("--html", notes)[0] == 0


def test_a_line_about_the_weights_before_a_step_has_their_numbers(explain):
    out = explain("--claim", "second-lemma", "--step", 2)[1]
    assert "W_c = 0.7409" in out
    assert "1 − 2η ≤ W_c − W_b: 0.5 ≤ 0.6263 (margin 0.1263) holds after step 1" in out


def test_the_theorem_names_the_bound_that_it_is_held_to(explain):
    assert "∎ ‖mean − μ_g‖ ≤ E = " in explain("--claim", "theorem", "--threshold", 3)[1]
    assert "∎ ‖mean − μ_g‖ ≤ √(2η(C + σ²)/(1 − 2η))" in explain("--claim", "theorem", "--threshold", 7)[1]


def test_an_altered_run_shows_the_scores_that_it_used(explain):
    out = explain("without-centring")[1]
    assert "τ_max = 81 (the lecture's rule gives 36)" in out
    assert "zeroes the clean point 0 at 9 with 1 more" in out
    assert "0 9 clean 1 81 0" in out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("no-estimater", "did you mean 'no-estimator'"),
        ("missing.json", "No such file"),
        ("--claim main-lema", "did you mean 'main-lemma'"),
        ("--step 4", "from 0 to 3"),
        ("--claim safety --step 0", "from 1 to 3"),
        ("--claim theorem --step 1", "must be 3"),
        ("--eta 0.5", "must be below 1/2"),
        ("--eta nan", "invalid number"),
        ("--eta 1/0", "invalid number"),
        ("--threshold -1", "at least 0"),
        ("--threshold 1e300/1e-300", "finite"),
        ("--n 5", "needs --adversary"),
        ("--adversary clustre", "did you mean 'cluster'"),
        ("--adversary far --n 0", "at least 1"),
        ("--adversary far --n 1000000000", "past the limit"),
        ("no-estimator --adversary far", "only one"),
        ("--html case.json", "would write a page over"),
        ("--html no/such/directory/run.html", "no directory"),
    ],
)
def test_bad_usage(explain, arguments, message):
    status, out = explain(*arguments.split())
    assert status == 2
    assert message in out
