"""`iterfilter compare`."""

import argparse
from pathlib import Path

from tqdm import tqdm

from iterfilter_checks.files.figures import require_figure, write_figure
from iterfilter_checks.study.comparison.contest import BOUND, DIMENSIONS, worst_errors
from iterfilter_checks.text.tables import text_table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("out", type=Path, metavar="OUT", help="the picture to write: NAME.svg or NAME.png")
    parser.add_argument("--overwrite", action="store_true", help="replace OUT even if it is not such a picture")
    parser.add_argument(
        "--max-d",
        type=int,
        choices=DIMENSIONS[1:],
        default=DIMENSIONS[-1],
        metavar="D",
        help="the highest dimension, a power of 2; lower is quicker (default %(default)s)",
    )


def run(args: argparse.Namespace) -> int:
    require_figure(args.out, args.overwrite)
    from iterfilter_checks.study.comparison.figure import draw

    dimensions = [d for d in DIMENSIONS if d <= args.max_d]
    results = {d: worst_errors(d) for d in tqdm(dimensions, unit=" dimensions", leave=False, disable=None)}
    rows = [["worst error / σ at d =", *map(str, dimensions), f"worst adversary at d = {args.max_d}"]]
    for name, worst in results[args.max_d].items():
        adversary = f"{worst.recipe.attack} on {worst.recipe.originals}"
        rows.append([name, *(f"{results[d][name].error:.3g}" for d in dimensions), adversary])
    print(text_table(rows))
    write_figure(args.out, draw(results), args.overwrite)
    print(f"\nThe filter's proved bound is {BOUND:.3g} in every dimension. Wrote {args.out}.")
    return 0
