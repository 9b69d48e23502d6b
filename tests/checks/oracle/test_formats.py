"""The protocol and the stored formats, against their schemas."""

import json
import shlex
import shutil
import sys
from pathlib import Path

import jsonschema
import numpy as np
import pytest

from iterfilter import InvalidData, InvalidParameter, TooLarge
from iterfilter_checks import Claim, Command, check
from iterfilter_checks.files import cases
from iterfilter_checks.oracle.candidates.call import CandidateError
from iterfilter_checks.oracle.known_answers import write_vectors
from iterfilter_checks.oracle.reporting.export import report_json
from tests.planted.correct import CORRECT
from tests.planted.faults import FAULTS

HERE = Path(__file__).parent
SMALL = Claim(max_n=30, max_d=4)
needs_node = pytest.mark.skipif(not shutil.which("node"), reason="node is not installed")


def validate(document, name):
    jsonschema.validate(document, json.loads((HERE.parents[2] / f"spec/schemas/{name}.schema.json").read_text()))


def program(tmp_path, body):
    (tmp_path / "program.py").write_text(
        "import json, sys, iterfilter\n"
        "for line in sys.stdin:\n"
        "    q = json.loads(line)\n"
        "    a = {'id': q['id'], 'mean': iterfilter.robust_mean(q['X'], q['eta'], q['sigma']).mean.tolist()}\n"
        f"    {body}\n"
        "    print(json.dumps(a), flush=True)\n"
    )
    return Command(shlex.join([sys.executable, str(tmp_path / "program.py")]))


@needs_node
def test_the_javascript_filter_is_the_lectures_algorithm():
    command = Command(shlex.join(["node", str(HERE / "filter.js")]))
    report = check(command, Claim(kind="literal", max_n=200, max_d=30), calls=800)
    assert report.ok, str(report)
    assert report.checks["update-rule"].decided > 200


def test_requests_and_responses_follow_their_schemas_and_chatter_is_skipped(tmp_path):
    log = tmp_path / "log"
    body = f"print(json.dumps([q, a]), file=open({str(log)!r}, 'a')); print('{{not json'); print('50%', end='')"
    report = check(program(tmp_path, body), SMALL, calls=60)
    assert report.ok
    assert "chatter" in str(report)
    for line in log.read_text().splitlines()[:10]:
        request, response = json.loads(line)
        validate(request, "request")
        validate(response, "response")


@pytest.mark.parametrize(
    ("misbehaviour", "id", "words"),
    [
        ("a = {'id': q['id'], 'error': 'singular'}", "returns", "singular"),
        ("a['mean'] = None", "returns", "without a mean"),
        ("a['mean'][0] = None", "finite", "nan"),
        ("sys.exit('gave up')", "returns", "exited with status 1: gave up"),
        ("continue", "time-limit", "no answer"),
    ],
)
def test_a_commands_failures_are_named(misbehaviour, id, words, tmp_path, monkeypatch):
    monkeypatch.setattr("iterfilter_checks.oracle.trials.caller.WARM_UP_SECONDS", 1)
    command = program(tmp_path, f"if q['id'] % 20 in (5, 6): {misbehaviour}")
    finding = check(command, SMALL, calls=60, time_limit=0.3).findings[0]
    assert finding.id == id
    assert words in finding.verdict.detail


def test_the_pasted_test_for_a_command_runs_it(tmp_path):
    finding = check(program(tmp_path, "a['mean'] = q['X'][0]"), SMALL, calls=200, fail_fast=True).findings[0]
    namespace = {}
    exec(finding.test, namespace)
    with pytest.raises(AssertionError):
        namespace["test_theorem"]()
    program(tmp_path, "pass")
    namespace["test_theorem"]()


@pytest.mark.parametrize(
    ("line", "message"),
    [("no-such-program", "cannot start"), ("false", "never answered: it exited with status 1"), ("'", "cannot read")],
)
def test_a_command_that_cannot_run_is_bad_usage(line, message):
    with pytest.raises(CandidateError, match=message):
        check(Command(line))


def test_a_report_and_its_cases_follow_their_schemas():
    document = report_json(check(FAULTS["plain-mean"].function, SMALL, calls=300))
    validate(json.loads(json.dumps(document, allow_nan=False)), "report")
    validate(document["findings"][0]["case"], "case")


CASE_V1 = (
    '{"format": "iterfilter-case", "version": 1, "check": "theorem", "claim": {"threshold": 9.0}, "seed": 7, '
    '"randomised": true, "f": 1, "sigma": 0.9, "layout": "F", "bad": [2], "removed": [[-1.0]], '
    '"X": [[0.0], [1.0], [1e+300]]}'
)
KNOWN_V1 = '{"format": "iterfilter-known-failures", "version": 1, "known_failures": {"overflow": "by design"}}'


def test_version_1_files_open_whole(tmp_path):
    path = tmp_path / "file.json"
    path.write_text(CASE_V1, encoding="utf-8-sig")
    assert cases.Case.load(path).to_json() == json.loads(CASE_V1) | {"version": 2, "failure": None, "earlier": []}
    path.write_text(KNOWN_V1, encoding="utf-16")
    assert cases.read_known_failures(path) == {"overflow": "by design"}
    validate(json.loads(KNOWN_V1), "known-failures")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{", "not JSON"),
        ("[" * 100_000, "not JSON"),
        (KNOWN_V1, '"format": "iterfilter-case"'),
        (CASE_V1.replace('"version": 1', '"version": 3'), "has version 3"),
        (CASE_V1.replace('"X"', '"Y"'), "has no 'X'"),
        (CASE_V1.replace("1e+300", "NaN"), "nan at row 2"),
        (CASE_V1.replace("[2]", "[3]"), "the rows are 0 to 2"),
        (CASE_V1.replace("threshold", "treshold"), "treshold"),
        (CASE_V1.replace('"seed": 7', '"seed": "7"'), "seed must be"),
    ],
    ids=range(9),
)
def test_a_damaged_case_is_refused_with_the_cause(text, message, tmp_path):
    (tmp_path / "case.json").write_text(text)
    with pytest.raises(InvalidData, match=message):
        cases.Case.load(tmp_path / "case.json")


def test_a_huge_case_is_refused(tmp_path):
    with open(tmp_path / "case.json", "wb") as file:
        file.truncate(cases.MAX_FILE_BYTES + 1)
    with pytest.raises(TooLarge):
        cases.Case.load(tmp_path / "case.json")


def test_vectors_pass_right_filters_and_catch_wrong_ones(tmp_path):
    write_vectors(tmp_path, count=80)
    vectors = [json.loads(path.read_text()) for path in sorted(tmp_path.iterdir())]
    assert len(vectors) == 80
    assert sum(vector["expected"] is not None for vector in vectors) > 25
    validate(vectors[0], "vector")

    def failures(function):
        for vector in vectors:
            mean, expected = function(np.array(vector["X"]), vector["eta"], vector["sigma"]), vector["expected"]
            if np.hypot.reduce(abs(mean - vector["true_mean"])) > vector["bound"]:
                yield "bound"
            if expected and np.hypot.reduce(abs(mean - expected["mean"])) > expected["tolerance"]:
                yield "expected"

    assert not [*failures(CORRECT["base"].function), *failures(CORRECT["svd"].function)]
    assert set(failures(FAULTS["cap-1"].function)) == {"bound", "expected"}


def test_vectors_never_overwrite_a_different_file(tmp_path):
    write_vectors(tmp_path, count=2)
    write_vectors(tmp_path, count=2)
    edited = next(tmp_path.iterdir())
    edited.write_text("mine")
    with pytest.raises(InvalidParameter, match="exists and differs"):
        write_vectors(tmp_path, count=2)
    assert edited.read_text() == "mine"
