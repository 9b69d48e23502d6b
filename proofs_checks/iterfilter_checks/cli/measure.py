"""`iterfilter measure`."""

import argparse
import json
from pathlib import Path

from iterfilter_checks.cli import options
from iterfilter_checks.files.figures import require_figure, write_figure
from iterfilter_checks.model.claim import Claim
from iterfilter_checks.oracle.measuring.measure import measure

_LIMITS = "sigma dtype inliers non_finite min_eta max_eta min_n max_n min_d max_d max_magnitude"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_candidate(parser, "limits on the input (by default none)", _LIMITS.split())
    options.add_budget(parser, "for the final check; the rest scales with it")
    parser.add_argument("--figure", type=Path, metavar="OUT", help="also draw it, as NAME.svg or NAME.png")
    parser.add_argument("--overwrite", action="store_true", help="let --figure replace a file that is not one of ours")
    parser.epilog = "Exit status: 0 a claim was found; 1 it passes none; 2 bad usage."


def run(args: argparse.Namespace) -> int:
    if args.figure:
        require_figure(args.figure, args.overwrite)
    limits = Claim(**options.claim_options(args))
    measured = measure(options.candidate(args), limits, seed=args.seed, calls=args.calls, time_limit=args.time_limit)
    print(json.dumps(measured.to_json(), allow_nan=False) if args.json else measured)
    if args.figure:
        from iterfilter_checks.oracle.measuring.figure import draw

        write_figure(args.figure, draw(measured), args.overwrite)
    return 0 if measured.claim else 1
