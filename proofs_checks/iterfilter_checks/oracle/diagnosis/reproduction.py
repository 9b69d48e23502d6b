"""A failing case as a test to paste. One about the mean needs only NumPy; one about a lemma calls `check_run`."""

import keyword
import math
import textwrap
from dataclasses import replace
from decimal import ROUND_CEILING, Context
from pathlib import Path

from iterfilter.arithmetic import Array
from iterfilter_checks.checking.verdict import Verdict
from iterfilter_checks.files.cases import CASE_DIRECTORY, Case
from iterfilter_checks.model.claim import Dtype, Kind
from iterfilter_checks.numerics.interval import float_above, to_float
from iterfilter_checks.oracle.candidates.candidate import Command, Target, from_here
from iterfilter_checks.oracle.candidates.loading import import_root, split
from iterfilter_checks.oracle.candidates.protocol import PROTOCOL_VERSION
from iterfilter_checks.oracle.trials import catalogue
from iterfilter_checks.oracle.trials.examiner import Examiner, Trial

_MOST_LITERAL = 3_000  # entries; a test on more reads them from the saved case
_LAYOUTS = {"C": "{}", "F": "np.asfortranarray({})", "strided": "{}.repeat(2, 0).repeat(2, 1)[::2, ::2]"}
_PART = "(out.get({0!r}) if isinstance(out, dict) else getattr(out, {0!r}, None))"
_ASK = """
def ask(*requests):
    lines = "".join(json.dumps(request | {{"id": k}}) + "\\n" for k, request in enumerate(requests))
    lines = re.sub(r"(-?Infinity|NaN)", r'"\\1"', lines)
    done = subprocess.run({!r}, input=lines, stdout=subprocess.PIPE, text=True, timeout={})
    answers = [json.loads(line[line.index("{{"):]) for line in done.stdout.splitlines() if '"id"' in line]
    return next((answer for answer in answers if answer["id"] == len(requests) - 1 and "mean" in answer), None)"""


def rows_text(rows: Array, dtype: str, between_rows: str = ", ") -> str:
    """Nested lists, with the fewest digits that read back as the same values of this dtype."""
    return "[" + between_rows.join(f"[{', '.join(map(str, row))}]" for row in rows.astype(dtype)) + "]"


def reproduction(examiner: Examiner, trial: Trial, verdict: Verdict, case: Case) -> str:
    check = "theorem" if verdict.id == "breakdown" else verdict.id
    script = _Script(examiner, case)
    body = [f"X = {script.rows(case, 'case')}"]
    varies = check != "time-limit" and (case.randomised or trial.evidence is not None)
    call = script.call(reseeded=varies)
    if check == "time-limit" and not isinstance(examiner.candidate.target, Command):
        script.imports.add("import threading")
        body += [f"call = threading.Thread(target=lambda: {call}, daemon=True)", "call.start()"]
        body += [f"call.join({math.ceil(examiner.caller.seconds)})", "assert not call.is_alive()"]
        return script.text(check, body)
    run = ["before = X.copy()"] * (check == "input-unchanged")
    if varies:
        script.imports.add("import random")
        run += ["random.seed(seed)", "np.random.seed(seed)  # and any other generator that you use"]
    run.append(f"out = {call}")
    holds = _what_holds(check, trial, trial.violation(check) or verdict, script)
    if not varies:
        return script.text(check, [*body, *run, f"assert {holds}"])
    # Under a claimed rate, as many failures are allowed as lie within four standard deviations of it.
    runs, p = (8 * max(trial.evidence.runs, 25), examiner.claim.failure_probability) if trial.evidence else (100, 0)
    most = math.ceil(runs * p + 4 * math.sqrt(runs * p * (1 - p)))
    loop = textwrap.indent("\n".join([*run, f"failures += not ({holds})"]), "    ")
    seeds = f"for seed in range({case.seed}, {case.seed} + {runs}):"
    return script.text(check, [*body, "failures = 0", seeds, loop, f"assert failures <= {most}"])


def _what_holds(check: str, trial: Trial, verdict: Verdict, script: "_Script") -> str:
    instance, reply, claim = trial.instance, trial.reply, script.examiner.claim
    mean = _PART.format("mean") if reply.wrapped else "out"
    if check in ("returns", "time-limit"):
        return "out is not None"
    if check == "input-unchanged":
        return "np.array_equal(X, before, equal_nan=True)"
    if check == "shape" and not reply.failed:
        return f"{_PART.format(str(Kind(claim.kind or Kind.ESTIMATOR).owes))} is not None"
    if check == "shape" and reply.output is None:
        return f"np.shape({mean}) == ({instance.d},) and np.isreal({mean}).all()"
    if check == "finite" and reply.output is None:
        return f"np.isfinite(np.ma.asarray({mean}, float).filled(np.nan)).all()"
    if check == "theorem":
        error, bound = verdict.comparisons[0].sides
        limit = _short(float_above(bound + verdict.comparisons[0].allowed), to_float(error))
        return f"np.hypot.reduce(np.append(np.asarray({mean}) - {script.true_mean()}, 0)) <= {limit}"
    script.imports.add("from iterfilter_checks import Claim, Instance, check_run")
    labels = f"bad={script.part('bad')}, removed={script.part('removed')}, f={instance.f}, sigma={instance.sigma!r}"
    labels += ", non_finite=True" * instance.non_finite
    only = f", only=[{check!r}]" * (check in catalogue.LEMMAS)
    portable = replace(claim, kappa=None, spread=None)
    return f"not check_run(Instance(X, {labels}), out, {portable}{only}).violations"


def _short(limit: float, got: float) -> float:
    """The limit rounded up to few digits, but still well below what was got."""
    rounded = (float(Context(prec=digits, rounding=ROUND_CEILING).create_decimal(limit)) for digits in range(3, 17))
    return next((short for short in rounded if short < (limit + got) / 2), limit)


class _Script:
    """The text of the data and of the calls, and the imports that they need."""

    def __init__(self, examiner: Examiner, case: Case) -> None:
        self.examiner, self.case = examiner, case
        self.literal = sum(each.instance.X.size for each in (case, *case.earlier)) <= _MOST_LITERAL
        self.imports = {"import numpy as np"} | (set() if self.literal else {"import json"})
        self.header: list[str] = []

    def rows(self, case: Case, stored: str) -> str:
        instance, dtype = case.instance, self.examiner.claim.dtype
        rows = (
            rows_text(instance.X, dtype, ",\n    " if instance.X.size > 12 else ", ")
            if self.literal
            else f'{stored}["X"]'
        )
        if self.literal and instance.non_finite:
            self.imports.add("from numpy import inf, nan")
        typed = ", dtype=np.float32" if dtype is Dtype.FLOAT32 else "" if self.literal else ", dtype=float"
        return _LAYOUTS[instance.layout].format(f"np.array({rows}{typed})")

    def part(self, name: str) -> str:
        value = getattr(self.case.instance, name)
        return "None" if value is None else repr(value.tolist()) if self.literal else f'case["{name}"]'

    def true_mean(self) -> str:
        if self.literal or self.case.instance.d < 20:
            return repr(self.case.instance.true_mean.tolist())
        removed = "" if self.case.instance.removed is None else ', case["removed"]'
        return f'np.vstack([np.delete(X, case["bad"], 0){removed}]).mean(0, dtype=float)'

    def call(self, reseeded: bool) -> str:
        """The expression for the answer, which makes the earlier calls first."""
        candidate = self.examiner.candidate
        data = [self.rows(case, f'case["earlier"][{k}]') for k, case in enumerate(self.case.earlier)] + ["X"]
        arguments = [
            self.examiner.caller.arguments(each.instance, each.seed) for each in (*self.case.earlier, self.case)
        ]
        shown = [
            {name: "seed" if reseeded and name == "seed" else repr(x) for name, x in given.items()}
            for given in arguments
        ]
        if isinstance(candidate.target, Command):
            self.imports |= {"import json", "import re", "import subprocess"}
            self.header.append(_ASK.format(candidate.target.argv, math.ceil(30 + self.examiner.caller.seconds)))
            fields = ("".join(f", {name!r}: {x}" for name, x in given.items()) for given in shown)
            requests = (
                f"{{'version': {PROTOCOL_VERSION}, 'X': {X}.tolist(){rest}}}"
                for X, rest in zip(data, fields, strict=True)
            )
            return f"ask({', '.join(requests)})"
        self.header, name = _import_of(candidate.target)
        positional = candidate.parameters.positional
        calls = [
            f"{name}({', '.join([X, *(x if key in positional else f'{key}={x}' for key, x in given.items())])})"
            for X, given in zip(data, shown, strict=True)
        ]
        return calls[0] if len(calls) == 1 else "[\n    " + ",\n    ".join(calls) + ",\n][-1]"

    def text(self, check: str, body: list[str]) -> str:
        if not self.literal:
            path = f"{CASE_DIRECTORY}/{self.case.name}.json"
            body = [f"with open({path!r}) as file:  # the saved case\n    case = json.load(file)", *body]
        imports = sorted(self.imports, key=lambda line: (line.startswith("from"), "numpy" in line, line))
        code = textwrap.indent("\n".join(body), "    ")
        return "\n".join([*imports, *self.header, "", f"def test_{check.replace('-', '_')}():", code, ""])


def _import_of(target: Target) -> tuple[list[str], str]:
    if isinstance(target, str):
        where, name = split(target)
        if not where.endswith(".py"):
            return [f"from {where} import {name.partition('.')[0]}"], name
        root, module = import_root(Path(where).resolve())
        first = name.partition(".")[0]
        if not all(map(_is_name, module.split("."))):
            return ["import runpy", f"{first} = runpy.run_path({where!r})[{first!r}]"], name
        path = [] if root == Path.cwd() else ["import sys", f"sys.path.insert(0, {from_here(root)!r})"]
        return [*path, f"from {module} import {first}"], name
    module, name = getattr(target, "__module__", None) or "__main__", getattr(target, "__qualname__", "")
    if not _is_name(name):
        return ["# `candidate` is the function that was checked."], "candidate"
    return ([] if module == "__main__" else [f"from {module} import {name}"]), name


def _is_name(text: str) -> bool:
    return text.isidentifier() and not keyword.iskeyword(text)
