"""`iterfilter estimate` and `iterfilter audit`, end to end."""

import io
import json
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest

from iterfilter import robust_mean
from iterfilter_checks.cli import main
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
    assert run("estimate", data, *GIVEN, "--weights", link)[0] == 2
    with data.open() as file:
        assert command("estimate", "-", *GIVEN, "--weights", data, stdin=file).returncode == 2
    assert data.read_bytes() == before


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
