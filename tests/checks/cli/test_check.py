"""`check`, `replay` and `demo` on the command line, and the oracle under pytest."""

import json
import subprocess
import sys
from xml.etree import ElementTree

import pytest

MINE = """\
import iterfilter

print("loading")

def right(X, eta, sigma):
    return iterfilter.robust_mean(X, eta, sigma).mean

def plain(X, eta, sigma):
    return (X / len(X)).sum(axis=0)

def rude(X):
    raise ValueError("</failure> & \\x00\\x1b[2J")

def foreign(X, eps): ...

class Model:
    def fit(self, X): ...
"""
QUICK = "--calls", "200", "--max-n", "60", "--max-d", "5"


@pytest.fixture
def run(tmp_path):
    (tmp_path / "mine.py").write_text(MINE)

    def run(*arguments, module="iterfilter_checks.cli"):
        done = subprocess.run([sys.executable, "-m", module, *arguments], cwd=tmp_path, capture_output=True, text=True)
        assert "Traceback" not in done.stderr
        return done

    return run


def test_the_demo_fits_a_screen(run):
    done = run("demo")
    lines = done.stdout.splitlines()
    assert done.returncode == 0
    assert len(lines) <= 24
    assert max(map(len, lines)) <= 80
    assert "✓ theorem" in done.stdout
    assert "? " not in done.stdout
    assert "only when shifted" in done.stdout


def test_a_right_function_passes_and_leaves_no_files(run, tmp_path):
    done = run("check", "mine:right", "--eta", "10%", *QUICK)
    assert (done.returncode, done.stderr) == (0, "")
    assert "min_eta=0.1, max_eta=0.1" in done.stdout
    assert done.stdout.splitlines()[-1].startswith("PASSED")
    assert {path.name for path in tmp_path.iterdir()} <= {"mine.py", "__pycache__"}


def test_a_finding_can_be_replayed_and_pasted(run):
    done = run("check", "mine.py:plain", "--json", *QUICK)
    report = json.loads(done.stdout)
    assert (done.returncode, report["ok"]) == (1, False)
    case = report["findings"][0]["path"]
    assert run("replay", case, "mine.py:plain").returncode == 1
    assert json.loads(run("replay", case, "mine.py:right", "--json").stdout)["ok"]
    assert "1 failed" in run(case.replace(".json", ".py"), module="pytest").stdout


def test_known_failures_from_the_command_line_and_a_file(run, tmp_path):
    known = {"format": "iterfilter-known-failures", "version": 1, "known_failures": {"theorem": "it is a mean"}}
    (tmp_path / "known.json").write_text(json.dumps(known))
    options = "--only", "theorem,breakdown,finite", "--known-file", "known.json", *QUICK
    assert run("check", "mine.py:plain", *options).returncode == 1
    done = run("check", "mine.py:plain", *options, "--known", "breakdown=likewise")
    assert done.returncode == 0
    assert "it is a mean" in done.stdout


def test_junit_keeps_a_candidates_text_as_text(run, tmp_path):
    run("check", "mine.py:rude", "--junit", "out/report.xml", *QUICK)
    root = ElementTree.parse(tmp_path / "out/report.xml").getroot()
    (suite,) = root
    assert (root.tag, suite.tag) == ("testsuites", "testsuite")
    assert float(suite.get("time")) > 0
    assert "ValueError: </failure> & \\x00\\x1b[2J" in suite.find("testcase[@name='returns']/failure").text
    assert int(suite.get("tests")) == len(suite)
    assert int(suite.get("failures")) == len(suite.findall("*/failure"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["mine.py"], "FILE.py:NAME"),
        ([], "name one candidate"),
        (["other.py:f"], "there is no file other.py"),
        (["other:f"], "No module named 'other'"),
        (["mine.py:wrong"], "it defines right, plain, rude, foreign"),
        (["mine.py:foreign"], "return foreign(X, eps=eta)"),
        (["broken.py:f"], "SyntaxError"),
        (["recursive.py:f"], "__main__"),
        (["mine.py:right", "--max-eta", "10"], "max_eta is a fraction"),
        (["mine.py:right", "--known", "theorem"], "give a reason too"),
        (["mine.py:Model"], "Model(eta, sigma).fit(X)"),
        (["mine.py::Model.fit"], "Model(eta, sigma).fit(X)"),
        (["filter.js:f"], "needs --command"),
        (["mine.py:right", "--known-file", "none.json"], "none.json"),
    ],
)
def test_bad_usage_exits_2_with_the_cause(run, tmp_path, arguments, message):
    (tmp_path / "filter.js").touch()
    (tmp_path / "broken.py").write_text("def f(:")
    (tmp_path / "recursive.py").write_text("from iterfilter_checks import check\ndef f(X): ...\ncheck(f)")
    done = run("check", *arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


@pytest.mark.parametrize("options", [[], ["-n", "2"]], ids=["alone", "xdist"])
def test_conformance_tests_are_one_item_for_each_check(run, tmp_path, options):
    (tmp_path / "test_mine.py").write_text(
        "from iterfilter_checks import Claim, conformance_tests\n"
        "import mine\n"
        "small = dict(claim=Claim(max_n=40, max_d=4), calls=200, only=['finite', 'theorem', 'breakdown'])\n"
        "test_right = conformance_tests(lambda X, eta, sigma: mine.right(X, eta, sigma), **small)\n"
        "test_plain = conformance_tests(mine.plain, known_failures={'breakdown': 'it is a mean'}, **small)\n"
    )
    done = run(*options, module="pytest")
    assert "1 failed, 4 passed, 1 xfailed" in done.stdout
    assert "FAILED test_mine.py::test_plain[theorem]" in done.stdout
    assert "equals the plain mean" in done.stdout
    assert ".json mine.py:plain" in done.stdout
