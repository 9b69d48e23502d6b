"""The answers printed in spec/exercises.md pass; near misses, crashes and empty answers do not."""

import re
import sys

import pytest

from iterfilter_checks.cli import main
from iterfilter_checks.oracle.candidates.call import CandidateError
from iterfilter_checks.study.exercises import answer
from iterfilter_checks.study.exercises.catalogue import EXERCISES
from tests.manual import ROOT, blocks

MODEL = {
    block.file.removesuffix(".py").replace("_", "-"): block.code
    for block in blocks(ROOT / "spec" / "exercises.md")
    if block.file
}


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path[:])  # loading a file adds its directory
    return tmp_path / "answer.py"


def mark(name, code, file):
    file.write_text(code, encoding="utf-8")
    return EXERCISES[name].mark(str(file))


def test_the_page_answers_every_exercise_in_order():
    assert list(MODEL) == list(EXERCISES)


@pytest.mark.parametrize("name", EXERCISES)
def test_the_model_answer_passes(name, file):
    result = mark(name, MODEL[name], file)
    assert result.passed, result


@pytest.mark.parametrize("name", EXERCISES)
def test_the_starter_does_not_pass(name, file):
    result = mark(name, EXERCISES[name].starter, file)
    assert not result.passed
    assert re.search("returned (nothing|None)", result.evidence)


@pytest.mark.parametrize(
    ("name", "right", "wrong", "reason"),
    [
        ("moments", "(X - mean) / w.sum()", "(X - mean)", "stopping-rule"),
        ("moments", "return mean, ", "return ", r"must return an array of shape \(2,\) and"),
        ("update", "tau[w > 0]", "tau", "update-rule|progress"),
        ("no-centring", '"safety"', '"progress"', "progress survived"),
        ("no-centring", '"safety"', '"returns"', "set BREAKS"),
        ("no-centring", "(X @ v)", "((X - mean) @ v)", "does not make the change"),
        ("no-centring", "(X @ v) ** 2", "-((X @ v) ** 2)", "does not make the change"),
        ("no-centring", "(X @ v) ** 2", "1 / 0", "raised ZeroDivisionError"),
        ("no-centring", "(X @ v) ** 2", "(X[:, 0] * v[0] + X[:, 1] * v[1]) ** 2", "a crash is not a broken lemma"),
        ("stale-maximum", '"progress"', '"safety"', "safety survived"),
        ("stale-maximum", "(1 - tau / tau.max()) * w", "w", "does not make the change"),
        ("threshold", "2 * sigma**2", "2.1 * sigma**2", "stopping-rule|theorem"),
        ("threshold", "2 * sigma**2", "1.9 * sigma**2", "loop-condition"),
        ("unsafe-step", "0.51", "0.49", "took no step"),
        ("unsafe-step", "0.51", "5", "was safe"),
        ("hide", "0.999", "1.001", "short of"),
        ("hide", "0.999", "0.8", "short of"),
        ("hide", "0.999", "np.nan", "finite numbers"),
        ("unknown-sigma", "1 - 2 * eta - 1e-12", "1 - eta", "stopping-rule|theorem"),
        ("unknown-sigma", '{"mean": mean, "weights": w}', "mean", "no weights came back"),
    ],
)
def test_a_near_miss_is_told_why(name, right, wrong, reason, file):
    assert right in MODEL[name]
    result = mark(name, MODEL[name].replace(right, wrong), file)
    assert not result.passed
    assert re.search(reason, result.evidence), result


def test_an_endless_answer_is_stopped(file, monkeypatch):
    monkeypatch.setattr(answer, "CALL_SECONDS", 0.05)
    assert "did not return" in mark("update", "def update(w, tau):\n    while True: pass", file).evidence


@pytest.mark.parametrize(
    ("code", "reason"), [("", "has no 'attack'"), ("def attack(:", "SyntaxError"), ("raise SystemExit", "SystemExit")]
)
def test_a_file_that_cannot_be_loaded_is_an_error(code, reason, file):
    with pytest.raises(CandidateError, match=reason):
        mark("hide", code, file)


def test_the_command_lists_shows_and_marks(file, capsys):
    assert main(["exercise"]) == 0
    assert set(EXERCISES) <= set(capsys.readouterr().out.split())
    assert main(["exercise", "hide"]) == 0
    file.write_text(capsys.readouterr().out + MODEL["hide"].replace("def attack", "def mine"), encoding="utf-8")
    assert main(["exercise", "hide", str(file)]) == 1
    assert main(["exercise", "hide", f"{file}:mine"]) == 0
    assert main(["exercise", "hide", str(file.with_name("absent.py"))]) == 2
    assert main(["exercise", "hid"]) == 2
    assert "did you mean 'hide'" in capsys.readouterr().err


def test_a_task_is_written_only_to_a_new_file(tmp_path):
    path = tmp_path / "answer.py"
    assert main(["exercise", "update", "--to", str(path)]) == 0
    assert main(["exercise", "moments", "--to", str(path)]) == 2
    assert path.read_text(encoding="utf-8") == EXERCISES["update"].starter
