"""Test the tests with cosmic-ray, in a copy of the checkout: `python -m tests.benchmarks.mutation [FILE.py ...]`.

It prints the score, and each survivor that EQUIVALENT does not account for.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[2]
REFERENCE_TESTS = "tests/reference/test_bounds.py tests/reference/test_algorithm.py"
CHECKS = Path("proofs_checks/iterfilter_checks")
JUDGING = [f"checking/{name}.py" for name in ("premises", "comparison", "quantities", "tolerances", "judging")]
LEMMAS = [f"lemmas/{path.name}" for path in sorted((ROOT / CHECKS / "lemmas").glob("[!_]*.py"))]
TARGETS = {f"reference/iterfilter/{name}.py": REFERENCE_TESTS for name in ("algorithm", "weights", "bounds")} | {
    (CHECKS / module).as_posix(): "tests/checks/lemmas" for module in (*LEMMAS, *JUDGING, "numerics/hull.py")
}
# Swapping arithmetic for bit operations, powers and the like only raises TypeError, and would inflate the score.
SKIPPED_OPERATORS = [
    r"core/ReplaceBinaryOperator_.*_(Bit.*|.Shift|FloorDiv|Mod|Pow)$",
    r"core/ReplaceBinaryOperator_BitOr_.*",  # `X | None` in annotations
    r"core/ReplaceComparisonOperator_.*_(Is|IsNot)$",
    r"core/ReplaceUnaryOperator_.*_(Invert|Not)$",
]
# Part of a mutated line, and why the mutant behaves as the original does.
EQUIVALENT = {
    **dict.fromkeys(["tau[w != 0]", "tau[w >= 0]", "tau[w > -1]"], "weights are at least 0, and removed rows score 0"),
    **dict.fromkeys(["w_max != 0", "W_c != 0", "self.c <= 0", "self.W_b <= 0"], "it is at least 0 by then"),
    **dict.fromkeys(["self.delta_squared <= 0"], "an exact square is at least 0"),
    **dict.fromkeys(["tier == Tier.FLOAT", "tier <= Tier.FLOAT"], "FLOAT is the least member of the enum"),
    **dict.fromkeys(["outcome == Outcome.V", "outcome >= Outcome.V"], "'violated' is the last member alphabetically"),
    **dict.fromkeys(['relation <= "<"', 'relation >= "≤"'], "'<' sorts first of the three relations, and '≤' last"),
    "_truth_with(full) == False": "it is a bool or None",
    "left_lo >= left_hi ==": "lo ≤ hi always",
    "right_lo >= right_hi": "lo ≤ hi always",
    "left_hi <= right_lo ==": "disjoint intervals were dealt with on the line before",
    "left_hi >= right_lo ==": "disjoint intervals were dealt with on the line before",
    "ends(ZERO + self.left + self.right)": "a sum of intervals is as wide as their difference",
    "return (-self._factors).max()": "x = 0 exactly when −x = 0",
    "_originals_on_v + dot(": "the cross term is 0, as the originals are centred",
    "axis=1) <= 0": "the count of teeth never falls",
    "slots=False": "it changes memory use only",
}


def mutants(copy, module, tests):
    """(killed, the line before, the line after) for each mutant of one module."""
    command = f"{sys.executable} -m pytest -x -q --tb=no --assert=plain -p no:cacheprovider {tests}"
    (copy / "mutation.toml").write_text(
        f'[cosmic-ray]\nmodule-path = "{module}"\ntimeout = 20.0\nexcluded-modules = []\ntest-command = "{command}"\n'
        f'[cosmic-ray.distributor]\nname = "local"\n'
        f"[cosmic-ray.filters.operators-filter]\nexclude-operators = {json.dumps(SKIPPED_OPERATORS)}\n",
        encoding="utf-8",
    )
    sources = str(copy / "reference"), str(copy / "proofs_checks")
    env = os.environ | {"PYTHONPATH": os.pathsep.join(sources), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}

    def run(*argv):
        return subprocess.run(argv, cwd=copy, env=env, check=True, capture_output=True, encoding="utf-8").stdout

    run("cosmic-ray", "baseline", "mutation.toml")
    run("cosmic-ray", "init", "--force", "mutation.toml", "session.sqlite")
    run("cr-filter-operators", "session.sqlite", "mutation.toml")
    run("cosmic-ray", "exec", "mutation.toml", "session.sqlite")
    for _, result in map(json.loads, run("cosmic-ray", "dump", "session.sqlite").splitlines()):
        if result["worker_outcome"] != "skipped":
            changed = [line for line in result["diff"].splitlines() if not line.startswith(("---", "+++"))]
            before, after = (" ".join(line[1:].strip() for line in changed if line[:1] == sign) for sign in "-+")
            yield result["test_outcome"] != "survived", before, after


def main():
    total = killed = unexplained = 0
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(ROOT, Path(scratch, "checkout"), ignore=shutil.ignore_patterns(".*", "__pycache__"))
        for module, tests in TARGETS.items():
            if sys.argv[1:] and not module.endswith(tuple(f"/{name}" for name in sys.argv[1:])):
                continue
            results = list(mutants(copy, module, tests))
            survivors = [(before, after) for dead, before, after in results if not dead]
            total, killed = total + len(results), killed + len(results) - len(survivors)
            print(f"{module}: {len(survivors)} of {len(results)} survived", flush=True)
            for before, after in survivors:
                if not any(part in after for part in EQUIVALENT):
                    unexplained += 1
                    print(f"  - {before}\n  + {after}", flush=True)
    print(f"{killed} of {total} killed; {total - killed - unexplained} equivalent; {unexplained} unexplained")


if __name__ == "__main__":
    main()
