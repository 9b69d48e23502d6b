"""`iterfilter vectors`."""

import argparse

from iterfilter_checks.oracle.known_answers import DEFAULT_COUNT, write_vectors


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("directory", metavar="DIR", help="where the JSON files go")
    parser.add_argument("--count", type=int, default=DEFAULT_COUNT, metavar="N", help="how many (default %(default)s)")
    parser.add_argument("--seed", type=int, default=0, help="another seed gives other vectors (default 0)")
    parser.add_argument("--overwrite", action="store_true", help="replace files that differ")


def run(args: argparse.Namespace) -> int:
    vectors = write_vectors(args.directory, args.count, args.seed, args.overwrite)
    expected = sum(vector["expected"] is not None for vector in vectors)
    print(f"Wrote {len(vectors)} vectors to {args.directory}.")
    print("In all of them, ‖mean − true_mean‖ ≤ bound must hold.")
    print(f"In {expected}, the lecture's exact loop must also give ‖mean − expected.mean‖ ≤ expected.tolerance.")
    return 0
