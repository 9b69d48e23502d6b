"""Arguments that several commands share."""

import argparse
from collections.abc import Collection
from dataclasses import fields
from typing import Any

from iterfilter.errors import InvalidParameter
from iterfilter_checks.cli.numbers import fraction
from iterfilter_checks.model.claim import Claim
from iterfilter_checks.model.formula import Formula
from iterfilter_checks.oracle.candidates.candidate import Command, Target
from iterfilter_checks.oracle.search.search import DEFAULT_CALLS
from iterfilter_checks.oracle.trials.caller import DEFAULT_SECONDS

_ACCEPTS: dict[type, dict[str, Any]] = {
    float: {"type": fraction, "metavar": "N"},
    int: {"type": int, "metavar": "N"},
    bool: {"action": "store_const", "const": True},
    Formula: {"metavar": "FORMULA"},
}


def add_candidate(
    parser: argparse.ArgumentParser,
    title: str = "the claim (by default the full theorem, in float64)",
    only: Collection[str] | None = None,
) -> None:
    parser.add_argument("target", nargs="?", metavar="TARGET", help="a Python function: FILE.py:NAME or MODULE:NAME")
    parser.add_argument("--command", help='instead, a program that speaks the JSON-lines protocol: "node filter.js"')
    parser.add_argument(
        "--time-limit",
        type=float,
        default=DEFAULT_SECONDS,
        metavar="SECONDS",
        help="for each call (default %(default)s)",
    )
    parser.add_argument("--json", action="store_true", help="print one JSON document")
    group = parser.add_argument_group(title)
    for option in (option for option in fields(Claim) if only is None or option.name in only):
        kind = option.metadata["kind"]
        accepts: dict[str, Any] = _ACCEPTS.get(kind) or {"choices": list(map(str, kind))}
        group.add_argument(f"--{option.name.replace('_', '-')}", help=option.metadata["meaning"], **accepts)
    group.add_argument("--eta", type=fraction, metavar="N", help="the only η: sets both --min-eta and --max-eta")


def add_budget(parser: argparse.ArgumentParser, meaning: str) -> None:
    parser.add_argument("--seed", type=int, default=0, help="the same seed gives the same cases (default 0)")
    parser.add_argument(
        "--calls", type=int, default=DEFAULT_CALLS, metavar="N", help=f"{meaning} (default %(default)s)"
    )


def candidate(args: argparse.Namespace) -> Target:
    if (args.target is None) == (args.command is None):
        raise InvalidParameter('name one candidate: FILE.py:NAME, MODULE:NAME or --command "PROGRAM ARGUMENTS"')
    return Command(args.command) if args.target is None else str(args.target)


def claim_options(args: argparse.Namespace) -> dict[str, Any]:
    given = {option.name: value for option in fields(Claim) if (value := getattr(args, option.name, None)) is not None}
    return given if args.eta is None else given | {"min_eta": args.eta, "max_eta": args.eta}
