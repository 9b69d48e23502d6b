"""A program that speaks the protocol, or tries to."""

import ctypes
import json
import sys
from pathlib import Path

import numpy as np
import pytest

from iterfilter_checks.oracle.candidates import command, protocol
from iterfilter_checks.oracle.candidates.call import CandidateError
from iterfilter_checks.oracle.candidates.command import CommandCandidate
from tests.checks.oracle.candidates.calls import ARGUMENTS, ask, python_program

SCHEMA = Path(__file__).parents[4] / "spec/schemas/request.schema.json"
UNDER_WINE = sys.platform == "win32" and hasattr(ctypes.cdll.ntdll, "wine_get_version")
RIGHT = '{"id": ID, "mean": [1, 2]}'


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(command, "_IDLE_SECONDS", 0.5)


def printing(tmp_path, *lines, before="", then=""):
    """A program that prints these lines in turn, one for each request."""
    loop = f"for line, _ in zip({lines}, sys.stdin):\n    id += 1\n    print(line.replace('ID', str(id)), flush=True)\n"
    return CommandCandidate(python_program(tmp_path, f"import sys, time\nid = 0\n{before}\n{loop}{then}\ninput()"))


def test_a_request_is_strict_json_and_keeps_every_bit():
    def refuse(token):
        raise AssertionError(token)

    for X in (
        np.float32([[0.1, -0.0]]),
        np.array([[5e-324, 1e22], [1 / 3, 2]]).T,
        np.array([[np.nan, np.inf, -np.inf]]),
    ):
        request = json.loads(b"".join(protocol.request(3, X, ARGUMENTS)), parse_constant=refuse)
        assert np.array(request["X"], float).tobytes() == np.float64(X).tobytes()
    assert request == {"version": 1, "id": 3, "X": [["NaN", "Infinity", "-Infinity"]], **ARGUMENTS}


def test_a_request_with_what_is_not_finite_follows_the_schema():
    jsonschema = pytest.importorskip("jsonschema", exc_type=ImportError)
    request = protocol.request(1, np.array([[np.nan, np.inf], [-np.inf, 0]]), ARGUMENTS)
    jsonschema.validate(json.loads(b"".join(request)), json.loads(SCHEMA.read_bytes()))


def test_what_is_not_finite_violates_finite_however_it_is_spelt(tmp_path):
    spellings = {
        "nan": ["nan", "-nan", "NaN", "NA", "null", "-nan(ind)", "1.#QNAN", '"NA"', '"NaN"'],
        "inf": ["inf", "+Inf", "Infinity", "1.#INF00", '"Inf"'],
        "-inf": ["-inf", "-Inf", "-Infinity", '"-Infinity"'],
    }
    cases = [(value, word) for value, words in spellings.items() for word in words]
    with printing(tmp_path, *(RIGHT.replace("1, 2", f"{word},{word} ") for _, word in cases)) as candidate:
        for value, word in cases:
            reply = ask(candidate)
            assert (reply.failed, reply.message) == ("finite", f"the mean has {value} in it"), word


def test_an_error_that_mentions_nan_is_still_an_error(tmp_path):
    with printing(tmp_path, '{"id": ID, "error": "got: nan"}', '{"id": ID, "error": "out of memory"}') as candidate:
        assert ask(candidate).message == "answered with an error: got: nan"
        assert ask(candidate).failed == "memory"


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ('{"id": ID, "mean": [1, 2,]}', "is not one JSON object"),
        ("{'id': ID, 'mean': [1, 2]}", "is not one JSON object"),
        ('{\n"id": ID,\n"mean": [1, 2]\n}', "is not one JSON object on one line"),
        ('{"id": "ID", "mean": [1, 2]}', 'has the id "3", not 3'),
        ('{"mean": [1, 2]}', 'has no "id"'),
    ],
)
def test_a_malformed_answer_is_named(line, problem):
    answers = [protocol.answer_in(part.encode(), 3) for part in line.replace("ID", "3").splitlines()]
    (near_miss,) = filter(None, answers)
    assert problem in near_miss.problem


def test_a_malformed_answer_is_bad_usage_at_first_and_a_violation_later(tmp_path):
    malformed = RIGHT.replace(", 2", " 2")
    with printing(tmp_path, malformed) as candidate, pytest.raises(CandidateError, match=r"JSON.*\[1 2\]"):
        ask(candidate, seconds=1000)
    with printing(tmp_path, RIGHT, malformed) as candidate:
        assert not ask(candidate).failed
        reply = ask(candidate, seconds=0.5)
        assert (reply.failed, reply.cause) == ("returns", "malformed answer")


@pytest.mark.skipif(UNDER_WINE, reason="Wine does not tell how much processor time another process has used")
def test_a_debugging_line_is_neither_the_answer_nor_the_cause_of_a_hang(tmp_path):
    debugging = "{'id': ID, 'mean': [0, 0]}"
    with printing(tmp_path, f"{debugging}\n{RIGHT}", debugging, then="while True: pass") as candidate:
        assert ask(candidate).output.mean.tolist() == [1, 2]
        assert ask(candidate, seconds=0.3).failed == "time-limit"


def test_a_slow_start_is_no_hang(tmp_path):
    with printing(tmp_path, RIGHT, before="time.sleep(1.5)") as candidate:
        assert not ask(candidate).failed


@pytest.mark.parametrize(
    ("code", "advice"),
    [
        (f"input(); input(); print({RIGHT.replace('ID', '1')!r}); input()", "reads past the end of the line"),
        (f"input(); print({RIGHT.replace('ID', '1')!r}, end=''); open(0).read()", "newline, and flush"),
    ],
    ids=["reads ahead", "holds back"],
)
def test_the_advice_to_a_silent_program_rests_on_an_experiment(code, advice, tmp_path):
    with CommandCandidate(python_program(tmp_path, code)) as candidate, pytest.raises(CandidateError, match=advice):
        ask(candidate, seconds=1)


def test_a_program_that_never_reads_cannot_block_the_oracle(tmp_path):
    with CommandCandidate(python_program(tmp_path, "while True: print('spam')")) as candidate:
        assert ask(candidate, np.ones((300_000, 3)), seconds=0.3).failed == "time-limit"
