"""`iterfilter estimate` and `iterfilter audit`, end to end."""

import io
import json
import shlex
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest

from iterfilter import robust_mean
from iterfilter_checks.cli import estimate, main
from iterfilter_checks.cli.data import bound

X = np.random.default_rng(0).normal(size=(60, 2))
X[:5] += 30
GIVEN = ["--eta", "0.1", "--sigma", "1.2"]
RESULT = robust_mean(X, 0.1, 1.2)


@pytest.fixture
def data(tmp_path):
    path = tmp_path / "data.csv"
    path.write_text("who,x,y\x1b\n" + "".join(f"p{i},{x!r},{y!r}\n" for i, (x, y) in enumerate(X.tolist())))
    return path


@pytest.fixture
def run(capsys):
    return lambda *words: (main([*map(str, words)]), *capsys.readouterr())


def test_columns_of_unlike_scales_get_a_note(run, data, tmp_path):
    np.save(tmp_path / "unlike.npy", X * [1, 1000])
    assert "times as widely" in run("estimate", tmp_path / "unlike.npy", "--eta", "1/10")[1]
    assert "times as widely" not in run("estimate", data, "--eta", "10%")[1]


def test_json_is_the_reference_result(run, data):
    status, out, err = run("estimate", data, *GIVEN, "--json")
    document = json.loads(out)
    assert (status, err, document["format"], document["version"]) == (0, "", "iterfilter-estimate", 1)
    for name in "mean", "weights", "iterations", "radius":
        assert np.array_equal(document[name], getattr(RESULT, name))


def test_text(run, data):
    out = run("estimate", data, *GIVEN)[1]
    for part in repr(RESULT.mean.tolist()[0]), f"within {bound(RESULT.radius)} of", "'who' is not averaged", "p4":
        assert part in out
    assert "\x1b" not in out
    assert repr(X.mean(axis=0).tolist()[1]) in out
    assert "within 1.25227·σ" in run("estimate", data, "--eta", 0.1)[1]
    assert "Nothing is guaranteed" in run("estimate", data, *GIVEN, "--threshold", 2)[1]


def test_digits(run, tmp_path):
    (path := tmp_path / "thirds.txt").write_text("1\n0\n0\n")
    document = json.loads(run("estimate", path, "--eta", 0, "--sigma", 1, "--digits", 40, "--json")[1])
    assert abs(Fraction(document["mean_digits"][0]) - Fraction(1, 3)) <= document["radius"] < 1e-38


def test_exit_statuses(run, data):
    assert run("estimate", data, "--eta", 0.01, "--sigma", 0.1)[:2] == (1, "")
    for words in ["--eta", 0.5], [*GIVEN, "--digits", 10**6], [*GIVEN, "--columns", "z"], [*GIVEN, "--encoding", "?"]:
        assert run("estimate", data, *words)[:2] == (2, "")
    assert run("estimate", data.parent, *GIVEN)[:2] == (2, "")


def command(*words, **options):
    return subprocess.run([sys.executable, "-m", "iterfilter_checks.cli", *words], capture_output=True, **options)


def test_the_input_is_never_overwritten(run, data):
    before = data.read_bytes()
    (link := data.with_name("link.csv")).hardlink_to(data)
    assert run("estimate", data, *GIVEN, "--weights", link, "--overwrite")[0] == 2
    with data.open() as file:
        assert command("estimate", "-", *GIVEN, "--weights", data, stdin=file).returncode == 2
    assert data.read_bytes() == before


def test_weights_replace_only_weights_unless_told(run, data):
    (other := data.with_name("other.csv")).write_text("a,b\n1,2\n")
    status, _, err = run("estimate", data, *GIVEN, "--weights", other)
    assert (status, "--overwrite" in err, other.read_text()) == (2, True, "a,b\n1,2\n")
    assert run("estimate", data, *GIVEN, "--weights", other, "--overwrite")[0] == 0
    assert run("estimate", data, *GIVEN, "--weights", other)[0] == 0


@pytest.mark.parametrize(
    ("text", "means"),
    [
        ("52,100\n48,250\n", [[50, 175], [50175], [50.175]]),
        ("A;A\n1;2\n1.5;2.5\n3.5;4.5\n", [[2.5, 3.5], [2, 3]]),
        ("s;a\nx;1,5\nTotal;2\n", [[1.5], [1.75]]),
        ("0,1,class\n.5,1.5,3\n1.5,2.5,5\n", [[1, 2], [1, 2, 4]]),
        ("a,b\n1,2\n3,4\n5,\n2,3\n", [[2, 3], [2.75]]),
    ],
)
def test_the_flags_that_a_question_prints_can_be_pasted(run, tmp_path, text, means):
    (path := tmp_path / "doubtful.csv").write_text(text)
    words = ["estimate", path, "--eta", 0.25, "--sigma", 1e6, "--json"]
    status, _, err = run(*words)
    flags = [shlex.split(line.strip().split("  ")[0]) for line in err.splitlines()[1:]]
    assert status == 2
    assert [json.loads(run(*words, *more)[1])["mean"] for more in flags] == [pytest.approx(mean) for mean in means]


def test_rows_with_a_missing_cell_count_as_corrupted(run, tmp_path):
    holed = X.copy()
    holed[0, 1], holed[3, 0] = np.nan, np.inf
    np.savetxt(path := tmp_path / "holed.txt", holed)
    document = json.loads(run("estimate", path, *GIVEN, "--non-finite", "--json")[1])
    assert document["non_finite_rows"] == [1, 4]
    assert document["mean"] == robust_mean(holed, 0.1, 1.2, non_finite=True).mean.tolist()
    assert document["plain_mean"] == pytest.approx(np.delete(X, [0, 3], axis=0).mean(axis=0))
    audit = ["audit", path, *GIVEN, "--mean={},{}".format(*document["mean"])]
    assert "--non-finite" in run(*audit)[2]
    status, out, _ = run(*audit, "--non-finite")
    assert (status, "not finite: 1, 4." in out) == (0, True)
    assert run("estimate", path, "--eta", 0.02, "--non-finite")[0] == 1


def test_the_plain_mean_does_not_overflow(run, tmp_path):
    np.save(path := tmp_path / "huge.npy", [sys.float_info.max] * 3)
    assert json.loads(run("estimate", path, "--eta", 0.1, "--json")[1])["plain_mean"] == [sys.float_info.max]


def test_a_long_run_names_the_fast_method_once(run, tmp_path, monkeypatch):
    np.save(path := tmp_path / "ladder.npy", ladder := np.r_[np.zeros(270), 10.0 ** np.arange(30)])
    monkeypatch.setattr(estimate, "_LONG_SECONDS", np.inf)
    assert run("estimate", path, *GIVEN)[2] == ""
    monkeypatch.setattr(estimate, "_LONG_SECONDS", 0)
    assert run("estimate", path, *GIVEN)[2].count("--method fast") == 1
    _, out, err = run("estimate", path, *GIVEN, "--method", "fast", "--json")
    assert (json.loads(out)["weights"], err) == (robust_mean(ladder, 0.1, 1.2, method="fast").weights.tolist(), "")


def test_audit_takes_an_estimate_a_mask_and_a_labelled_mean(run, tmp_path):
    np.savetxt(data := tmp_path / "data.csv", X + np.array([0, 50]), delimiter=",", header="x,y")
    (found := tmp_path / "found.json").write_text(run("estimate", data, *GIVEN, "--columns", "y,x", "--json")[1])
    (mask := tmp_path / "mask.txt").write_text("FALSE\n" * 5 + "TRUE\n" * 55)
    (mean := tmp_path / "mean.csv").write_text("Y,X\n50.1,0\n")
    for given in [found, "--weights", found], [mean, "--weights", mask]:
        status, out, _ = run("audit", data, *GIVEN, "--mean", *given)
        assert (status, "matched by name" in out) == (0, True)
    mean.write_text("y,z\n50.1,0\n")
    assert "'y' where the data has 'x'" in run("audit", data, *GIVEN, "--mean", mean)[2]


def test_pipes(data):
    np.save(saved := io.BytesIO(), X)
    for content in data.read_bytes(), saved.getvalue():
        done = command("estimate", "-", *GIVEN, "--json", input=content)
        assert (json.loads(done.stdout)["mean"], done.stderr) == (RESULT.mean.tolist(), b"")


@pytest.mark.parametrize(("shift", "status", "word"), [(0, 0, "CERTIFIED"), (1, 2, "UNDECIDED"), (9, 1, "REFUTED")])
def test_audit(run, data, shift, status, word):
    run("estimate", data, *GIVEN, "--weights", weights := data.with_name("w.csv"))
    words = ["audit", data, *GIVEN, f"--mean={RESULT.mean[0] + shift},{RESULT.mean[1]}", "--weights", weights]
    found, out, _ = run(*words)
    assert (found, word in out) == (status, True)
    document = json.loads(run(*words, "--json")[1])
    assert (document["conclusion"], document["ok"]) == (word.lower(), status == 0)
    assert document["lower"] <= shift <= document["upper"]
