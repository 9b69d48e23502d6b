"""A failing case as a test that can be pasted, and that needs only NumPy."""

import keyword
import os
import textwrap
from decimal import ROUND_CEILING, Context
from pathlib import Path

import numpy as np

from iterfilter_checks.checking.verdict import Verdict
from iterfilter_checks.model.claim import Kind, Sigma
from iterfilter_checks.model.instance import Instance
from iterfilter_checks.numerics.interval import float_above, to_float
from iterfilter_checks.oracle.candidates.candidate import Command, Target
from iterfilter_checks.oracle.candidates.loading import import_root, split
from iterfilter_checks.oracle.candidates.protocol import PROTOCOL_VERSION
from iterfilter_checks.oracle.trials.examiner import Examiner, Trial

_LAYOUTS = {"C": "", "F": "X = np.asfortranarray(X)", "strided": "X = X.repeat(2, 0).repeat(2, 1)[::2, ::2]"}
_COVARIANCE = "np.atleast_2d(np.cov(X[w > 0].T, aweights=w[w > 0], bias=True))"
_TOP_VARIANCE = f"np.linalg.eigvalsh({_COVARIANCE})[-1]"
_SCORES = "tau = ((X - np.average(X, 0, w)) @ v) ** 2 * (w > 0)"

# What each check asserts, after the call. `slack` is the allowance for rounding.
_ON_THE_RESULT = {
    "returns": "assert out is not None",
    "time-limit": "signal.alarm(0)",
    "shape": "assert [*map(np.shape, arrays)] == [(d,)] + [(n,)] * (weights is not None) + [(d,), (n,)] * len(steps)\n"
    "assert all(np.isreal(a).all() for a in arrays) and all(np.any(v) for v, _ in steps)",
    "finite": "assert all(np.isfinite(np.ma.asarray(a, float).filled(np.nan)).all() for a in arrays)",
    "input-unchanged": "assert np.array_equal(X, before)",
    "theorem": "assert np.hypot.reduce(np.append(np.asarray(mean) - {true_mean}, 0)) <= {limit}",
    "weighted-mean": "assert np.hypot.reduce(np.append(np.asarray(mean) - np.average(X, 0, w), 0)) <= {slack}",
    "stopping-rule": f"assert {_TOP_VARIANCE} ** 0.5 <= {{limit}}",
    "iteration-bound": "assert len(steps) <= {right}",
    "final-weights": "assert any(abs(w - other).max() <= {slack} for other in iterates[{eligible}:])",
}
_ON_EACH_ITERATE = {
    "weight-box": "assert w.min() >= 0 and (w <= earlier * (1 + {eps})).all()",
    "inv": "assert (1 / n - w)[~bad].sum() <= (1 / n - w)[bad].sum() + {slack}",
    "mass": "assert 1 - w.sum() <= {limit}",
}
_ON_EACH_STEP = {
    "progress": "assert np.count_nonzero(after) < np.count_nonzero(w)",
    "safety": f"{_SCORES}\nif (w * tau)[~bad].sum() < (w * tau)[bad].sum():\n"
    "    assert (w - after)[~bad].sum() < (w - after)[bad].sum() + {slack}",
    "update-rule": f"{_SCORES}\nassert (abs(after - (1 - tau / tau.max()) * w) <= {{slack}} * w).all()",
    "loop-condition": f"assert {_TOP_VARIANCE} ** 0.5 >= {{left}} - {{slack}}",
    "score-identity": f"assert v @ {_COVARIANCE} @ v / (v @ v) >= {{share}} * {_TOP_VARIANCE}",
}
_PARTS = """\
def part(whole, name):
    value = whole.get(name) if isinstance(whole, dict) else getattr(whole, name, None)
    return None if callable(value) else value
mean, weights, steps = part(out, "mean"), part(out, "weights"), part(out, "steps")
steps = [(part(s, "direction"), part(s, "weights")) for s in steps] if np.iterable(steps) else []"""
_ASK = """
def ask(request):
    done = subprocess.run({!r}, input=json.dumps(request) + "\\n", stdout=subprocess.PIPE, text=True)
    answers = [json.loads(line[line.index("{{"):]) for line in done.stdout.splitlines() if '"id"' in line]
    return next((answer for answer in answers if "mean" in answer), None)"""
_ITERATES = "iterates = [np.full(n, 1 / n)] + [np.asarray(w, dtype=float) for _, w in steps]"
_RETURNED = "w = iterates[-1] if weights is None else np.asarray(weights, dtype=float)"


def rows_text(instance: Instance, dtype: str, between_rows: str = ", ") -> str:
    """X as nested lists, with the fewest digits that read back as the same values of this dtype."""
    return "[" + between_rows.join(f"[{', '.join(map(str, row))}]" for row in instance.X.astype(dtype)) + "]"


def reproduction(examiner: Examiner, trial: Trial, verdict: Verdict, randomised: bool) -> str:
    instance, dtype = trial.instance, examiner.claim.dtype
    check = "theorem" if verdict.id == "breakdown" else verdict.id
    verdict = trial.violation(check) or verdict
    arguments = examiner.arguments(instance, trial.seed)
    header, call = _header_and_call(examiner, arguments)
    rows = rows_text(instance, dtype, ",\n    " if instance.X.size > 12 else ", ")
    body = [f"X = np.array({rows}{', dtype=np.float32' * (dtype == 'float32')})", _LAYOUTS[instance.layout]]
    if randomised:
        header.insert(0, "import random")
        body.append(f"random.seed({trial.seed})\nnp.random.seed({trial.seed})  # and any other generator that you use")
    if check == "input-unchanged":
        body.append("before = X.copy()")
    if check == "time-limit":
        header.insert(0, "import signal")
        body.append("def out_of_time(*_):\n    raise TimeoutError\nsignal.signal(signal.SIGALRM, out_of_time)")
        body.append(f"signal.alarm({int(np.ceil(examiner.time_limits.seconds))})")
    body += [f"out = {call}", *_assertion(check, trial, verdict, examiner)]
    code = "\n".join(filter(None, body))
    return "\n".join([*header, "", f"def test_{check.replace('-', '_')}():", textwrap.indent(code, "    "), ""])


def _assertion(check: str, trial: Trial, verdict: Verdict, examiner: Examiner) -> list[str]:
    instance = trial.instance
    values: dict[str, object] = {"true_mean": instance.true_mean.tolist()}
    values["eps"] = 2 * float(np.finfo(examiner.claim.dtype).eps)
    values["eligible"] = 0 if examiner.claim.sigma is Sigma.UNKNOWN else -1
    if verdict.comparisons:
        comparison = verdict.comparisons[0]
        left, right = comparison.sides
        values |= {
            "left": to_float(left),
            "right": float_above(right),
            "slack": f"{1.1 * to_float(comparison.allowed):.2g}",
        }
        values["limit"] = _short(float_above(right + comparison.allowed), to_float(left))
        if check == "score-identity":
            values["share"] = (1 - examiner.claim.eigen_tolerance) * (1 - to_float(comparison.allowed / left))

    if check in ("returns", "time-limit", "input-unchanged"):
        return [_ON_THE_RESULT[check]]
    if check == "shape" and not trial.reply.failed:
        promised = str(Kind(examiner.claim.kind or Kind.ESTIMATOR).owes)
        return [_PARTS, f"assert part(out, {promised!r}) is not None"]
    if not trial.reply.wrapped:
        plain = {
            "shape": f"assert np.shape(out) == ({instance.d},) and np.isreal(out).all()",
            "finite": "assert np.isfinite(np.ma.asarray(out, float).filled(np.nan)).all()",
        }
        return [plain.get(check) or _ON_THE_RESULT[check].format(**values).replace("(mean)", "(out)")]
    lines = [_PARTS, "n, d = X.shape"]
    if check in ("shape", "finite"):
        lines.append("arrays = [mean] + [weights] * (weights is not None) + [a for step in steps for a in step]")
    elif check != "theorem":
        lines += [f"bad = np.isin(range(n), {instance.bad.tolist()})", _ITERATES, _RETURNED]
    if check in _ON_EACH_ITERATE:
        loop = "for earlier, w in [*zip(iterates, iterates[1:]), (iterates[0], w)]:"
        if examiner.claim.sigma is Sigma.UNKNOWN and verdict.step:  # later iterates promise nothing
            loop = f"for earlier, w in zip(iterates, iterates[1:{verdict.step + 1}]):"
        return [*lines, loop, textwrap.indent(_ON_EACH_ITERATE[check].format(**values), "    ")]
    if check in _ON_EACH_STEP:
        loop = "for w, (v, _), after in zip(iterates, steps, iterates[1:]):\n    v = np.asarray(v, dtype=float)"
        return [*lines, loop, textwrap.indent(_ON_EACH_STEP[check].format(**values), "    ")]
    return [
        *lines,
        _ON_THE_RESULT.get(check, "# This lemma holds for any weights. Please report the case.").format(**values),
    ]


def _short(limit: float, got: float) -> float:
    """The limit rounded up to few digits, but still well below what was got."""
    rounded = (float(Context(prec=digits, rounding=ROUND_CEILING).create_decimal(limit)) for digits in range(3, 17))
    return next((short for short in rounded if short < (limit + got) / 2), limit)


def _header_and_call(examiner: Examiner, arguments: dict[str, object]) -> tuple[list[str], str]:
    target = examiner.candidate.target
    if isinstance(target, Command):
        request = {"version": PROTOCOL_VERSION, "id": 1} | arguments
        header = ["import json", "import subprocess", "import numpy as np", _ASK.format(target.argv)]
        return header, f'ask({request!r} | {{"X": X.tolist()}})'
    positional = examiner.candidate.parameters.positional
    given = ", ".join(["X", *(repr(x) if name in positional else f"{name}={x!r}" for name, x in arguments.items())])
    imports, name = _import_of(target)
    return ["import numpy as np", *imports], f"{name}({given})"


def _import_of(target: Target) -> tuple[list[str], str]:
    if isinstance(target, str):
        where, name = split(target)
        if not where.endswith(".py"):
            return [f"from {where} import {name.partition('.')[0]}"], name
        root, module = import_root(Path(where).resolve())
        first = name.partition(".")[0]
        if not all(map(_is_name, module.split("."))):
            return ["import runpy", f"{first} = runpy.run_path({where!r})[{first!r}]"], name
        path = [] if root == Path.cwd() else ["import sys", f"sys.path.insert(0, {os.path.relpath(root)!r})"]
        return [*path, f"from {module} import {first}"], name
    module, name = getattr(target, "__module__", None) or "__main__", getattr(target, "__qualname__", "")
    if not _is_name(name):
        return ["# `candidate` is the function that was checked."], "candidate"
    return ([] if module == "__main__" else [f"from {module} import {name}"]), name


def _is_name(text: str) -> bool:
    return text.isidentifier() and not keyword.iskeyword(text)
