"""`iterfilter check`."""

import argparse
import json
from pathlib import Path

from iterfilter.errors import IterfilterError
from iterfilter_checks.cli import options
from iterfilter_checks.files.cases import CASE_DIRECTORY, read_known_failures
from iterfilter_checks.files.writing import JUNIT, write_file
from iterfilter_checks.model.claim import Claim
from iterfilter_checks.oracle.campaign import DEEP_CALLS, check
from iterfilter_checks.oracle.reporting.export import error_junit, report_json, report_junit
from iterfilter_checks.oracle.reporting.render import report_text
from iterfilter_checks.oracle.reporting.report import Report
from iterfilter_checks.oracle.trials import catalogue
from iterfilter_checks.text.tables import text_table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_candidate(parser)
    add = parser.add_argument
    options.add_budget(parser, "the most calls to make")
    add("--deep", dest="calls", action="store_const", const=DEEP_CALLS, help=f"make {DEEP_CALLS} calls")
    add("--fail-fast", action="store_true", help="stop searching at the first violation")
    add(
        "--only", type=lambda ids: ids.replace(",", " ").split(), action="extend", metavar="ID,ID", help="select checks"
    )
    add(
        "--known",
        type=_known_failure,
        action="append",
        default=[],
        metavar="ID=REASON",
        help="a check that may fail, such as overflow or returns:ValueError; can be repeated",
    )
    add("--known-file", metavar="FILE", help="the same, from a JSON file")
    add("--junit", type=Path, metavar="FILE", help="also write JUnit XML")
    add("--overwrite", action="store_true", help="let --junit replace a file that is not such a report")
    add("--save-to", default=CASE_DIRECTORY, metavar="DIR", help="where failing cases go (default %(default)s)")
    add("--list", action="store_true", help="list the check ids and exit")


def _known_failure(typed: str) -> tuple[str, str]:
    id, _, reason = typed.partition("=")
    if not reason.strip():
        raise argparse.ArgumentTypeError(f'give a reason too, as in --known "{id}=why it may fail"')
    return id.strip(), reason


def run(args: argparse.Namespace) -> int:
    if args.list:
        print(text_table([("check", "what must hold"), *catalogue.CHECKS.items()]))
        return 0
    if args.junit:  # until the run has ended, the file says that it has not
        args.junit.parent.mkdir(parents=True, exist_ok=True)
        _write_junit(args, error_junit(args.target or args.command or "", "the run did not finish"))
    try:
        report = _check(args)
    except (IterfilterError, OSError) as error:
        if args.junit:
            _write_junit(args, error_junit(args.target or args.command or "", str(error)))
        raise
    try:
        report.save_cases(args.save_to)
    except (IterfilterError, OSError) as error:  # the report matters more than its files
        report.notes.append(f"the failing cases could not be saved: {error}")
    if args.junit:
        _write_junit(args, report_junit(report), last=True)
    print(json.dumps(report_json(report), allow_nan=False) if args.json else report_text(report))
    return report.exit_status


def _write_junit(args: argparse.Namespace, content: bytes, last: bool = False) -> None:
    if last or args.junit.is_file() or not args.junit.exists() or args.junit.is_dir():  # a pipe takes one document
        write_file(args.junit, content, JUNIT, overwrite=args.overwrite)


def _check(args: argparse.Namespace) -> Report:
    known = read_known_failures(args.known_file) if args.known_file else {}
    return check(
        options.candidate(args),
        Claim(**options.claim_options(args)),
        seed=args.seed,
        calls=args.calls,
        only=args.only,
        known_failures=known | dict(args.known),
        time_limit=args.time_limit,
        fail_fast=args.fail_fast,
    )
