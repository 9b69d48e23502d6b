"""`iterfilter exercise`."""

import argparse
from pathlib import Path

from iterfilter.errors import InvalidParameter
from iterfilter_checks.assessment.check_run import require_known
from iterfilter_checks.study.exercises.catalogue import EXERCISES
from iterfilter_checks.text.printable import printable
from iterfilter_checks.text.shell import joined
from iterfilter_checks.text.tables import text_table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="NAME", help="print this exercise's task, as a file to fill in")
    parser.add_argument("answer", nargs="?", metavar="FILE.py[:FUNC]", help="mark this answer")
    parser.add_argument("--to", type=Path, metavar="FILE.py", help="write the task to this new file instead")


def run(args: argparse.Namespace) -> int:
    if args.name is None:
        print(text_table([("exercise", "task"), *((name, each.summary) for name, each in EXERCISES.items())]))
        print("\nTo begin:  iterfilter exercise moments --to answer.py")
        return 0
    require_known("exercise", [args.name], EXERCISES)
    if args.to is not None:
        if args.answer is not None:
            raise InvalidParameter("give --to to begin, or an answer to have it marked, but not both")
        with args.to.open("x", encoding="utf-8") as file:  # an answer begun is never replaced
            file.write(EXERCISES[args.name].starter)
        print(f"Wrote {args.to}. To have it marked:  {joined(['iterfilter', 'exercise', args.name, str(args.to)])}")
        return 0
    if args.answer is None:
        print(EXERCISES[args.name].starter, end="")
        return 0
    mark = EXERCISES[args.name].mark(args.answer)
    print(printable(str(mark)))
    return 0 if mark.passed else 1
