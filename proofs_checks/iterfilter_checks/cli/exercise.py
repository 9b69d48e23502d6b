"""`iterfilter exercise`."""

import argparse

from iterfilter_checks.assessment.check_run import require_known
from iterfilter_checks.study.exercises.catalogue import EXERCISES
from iterfilter_checks.text.printable import printable
from iterfilter_checks.text.tables import text_table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="NAME", help="print this exercise's task, as a file to fill in")
    parser.add_argument("answer", nargs="?", metavar="FILE.py[:FUNC]", help="mark this answer")


def run(args: argparse.Namespace) -> int:
    if args.name is None:
        print(text_table([("exercise", "task"), *((name, each.summary) for name, each in EXERCISES.items())]))
        print("\nTo begin:  iterfilter exercise moments > answer.py")
        return 0
    require_known("exercise", [args.name], EXERCISES)
    if args.answer is None:
        print(EXERCISES[args.name].starter, end="")
        return 0
    mark = EXERCISES[args.name].mark(args.answer)
    print(printable(str(mark)))
    return 0 if mark.passed else 1
