"""`iterfilter prove`: check the machine proof and list its results."""

import argparse
import importlib.util
import json

from iterfilter.errors import InvalidParameter, IterfilterError

LONGEST_TIMEOUT = 86_400  # Z3 counts milliseconds in 32 bits


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print every step, and what it assumes, as JSON")
    parser.add_argument("--coq", action="store_true", help="have Coq check the same results, in place of Z3")
    parser.add_argument(
        "--timeout",
        type=float,
        metavar="SECONDS",
        help="the limit for each question to Z3 (default: 60), or for all of Coq's work (default: 600)",
    )


def run(args: argparse.Namespace) -> int:
    seconds = (600 if args.coq else 60) if args.timeout is None else args.timeout
    if not 0 < seconds <= LONGEST_TIMEOUT:
        raise InvalidParameter(f"--timeout must be above 0 and at most {LONGEST_TIMEOUT} seconds, not {seconds}")
    if importlib.util.find_spec("z3") is None:
        raise IterfilterError('prove needs Z3. Install the prove extra from the clone: pip install ".[prove]"')
    from iterfilter_checks.proofs import report

    found = report.with_coq(seconds) if args.coq else report.with_z3(seconds)
    print(json.dumps(found.document, indent=2) if args.json else found.text)
    return 0 if found.ok else 1
