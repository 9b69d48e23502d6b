"""`iterfilter prove`: check the machine proof and list its results."""

import argparse
import dataclasses
import importlib.util
import json

from iterfilter.errors import InvalidParameter, IterfilterError

LONGEST_TIMEOUT = 86_400  # Z3 counts milliseconds in 32 bits


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print every step, and what it assumes, as JSON")
    parser.add_argument(
        "--timeout", type=float, default=60, metavar="SECONDS", help="the limit for each question to Z3 (default: 60)"
    )


def run(args: argparse.Namespace) -> int:
    if not 0 < args.timeout <= LONGEST_TIMEOUT:
        raise InvalidParameter(f"--timeout must be above 0 and at most {LONGEST_TIMEOUT} seconds, not {args.timeout}")
    if importlib.util.find_spec("z3") is None:
        raise IterfilterError('prove needs Z3. Install the prove extra from the clone: pip install ".[prove]"')
    from iterfilter_checks import proofs

    outcomes = proofs.prove(args.timeout)
    steps = [outcome for outcome in outcomes if outcome.status != "assumed"]
    proved = sum(step.status == "proved" for step in steps)
    ok = proved == len(steps)
    if args.json:
        print(json.dumps({"version": 1, "ok": ok, "facts": list(map(dataclasses.asdict, outcomes))}, indent=2))
    else:
        for step in steps:
            if step.claim or step.status == "failed":
                print(f"{step.status:8}{step.name:17} {step.reason or step.claim}")
        if ok:
            print(f"\nAll {proved} steps hold, over the real numbers, for every n, d and η < 1/2.")
            print("spec/machine-proof.md lists the assumptions and what stays trusted.")
        else:
            print(f"\nNOT PROVED: {len(steps) - proved} of {len(steps)} steps failed or rest on one that did.")
    return 0 if ok else 1
