"""`iterfilter replay`."""

import argparse
import json

from iterfilter_checks.cli import options
from iterfilter_checks.files.cases import Case
from iterfilter_checks.oracle.replay import replay
from iterfilter_checks.oracle.reporting.export import verdict_json
from iterfilter_checks.text.printable import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("case", metavar="CASE.json", help="a case saved by `iterfilter check`; it carries its claim")
    options.add_candidate(parser)


def run(args: argparse.Namespace) -> int:
    trial = replay(Case.load(args.case), options.candidate(args), args.time_limit, **options.claim_options(args))
    verdicts = trial.verdicts
    status = 1 if verdicts.violations else 0 if verdicts.ok else 2
    if args.json:
        print(json.dumps({"ok": verdicts.ok, "seed": trial.seed, "verdicts": [*map(verdict_json, verdicts)]}))
    else:
        first = verdicts.violations[0] if verdicts.violations else None
        conclusion = ("PASSED", f"FAILED: {first}", "INCONCLUSIVE: the theorem could not be judged")[status]
        print(printable(f"{trial.instance}\n\n{verdicts}\n\n{conclusion}"))
    return status
