"""`iterfilter explain`."""

import argparse
from pathlib import Path

from iterfilter.errors import InvalidParameter
from iterfilter_checks.assessment.check_run import require_known
from iterfilter_checks.cli.numbers import number
from iterfilter_checks.files.cases import Case
from iterfilter_checks.files.writing import PAGE, require_writable, write_file
from iterfilter_checks.lemmas import LEMMAS
from iterfilter_checks.numerics.settings import default_arithmetic
from iterfilter_checks.study import sources, text
from iterfilter_checks.study.examples import DEFAULT
from iterfilter_checks.study.experiment import Experiment
from iterfilter_checks.study.failure import SavedFailure
from iterfilter_checks.study.walkthrough import Walkthrough


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source", nargs="?", metavar="EXAMPLE | CASE.json", help=f"a named example (default {DEFAULT}) or a saved case"
    )
    parser.add_argument("--list", action="store_true", help="list the examples, the adversaries and the claims")
    parser.add_argument(
        "--claim", metavar="ID", type=_claim_id, help="open this claim into its proof, with the run's numbers"
    )
    parser.add_argument("--step", type=int, metavar="K", help="show step K and the weights after it; 0 is the start")
    parser.add_argument("--threshold", type=number, metavar="T", help="run with C = T·σ² instead of C*")
    parser.add_argument("--eta", type=number, help="the η that the filter is told, such as 0.1 or 1/12")
    parser.add_argument("--html", type=Path, metavar="OUT", help="write the run as one self-contained page")
    parser.add_argument("--overwrite", action="store_true", help="replace OUT even if it is not such a page")
    group = parser.add_argument_group("a seeded adversary, which replaces ⌊ηn⌋ Gaussian points (default η = 0.1)")
    group.add_argument("--adversary", metavar="NAME")
    group.add_argument("--n", type=int, help="the number of points (default 100)")
    group.add_argument("--d", type=int, help="the dimension (default 2)")
    group.add_argument("--seed", type=int, metavar="S", help="(default 0)")
    parser.epilog = "Exit status: 0 no claim fails; 1 one does, or the run loses its mass; 2 bad usage, or not judged."


def _claim_id(typed: str) -> str:
    """The lecture's names work too."""
    return next((id for id, lemma in LEMMAS.items() if typed and lemma.also_called == typed.lower()), typed)


@default_arithmetic()
def run(args: argparse.Namespace) -> int:
    if args.list:
        print(text.catalogue())
        return 0
    if args.html:
        if args.html.suffix.lower() not in (".html", ".htm", ""):
            raise InvalidParameter(
                f"--html would write a page over {args.html}; name the case first, then --html OUT.html"
            )
        require_writable(args.html, PAGE, args.overwrite)
    path = sources.case_path(args.source) if args.source and args.adversary is None else None
    case, name = (Case.load(path), sources.case_name(path)) if path else (None, "")
    experiment = _experiment(args, sources.saved(case, name) if case else None)
    if args.claim is not None:
        require_known("claim", [args.claim], experiment.lemmas)

    failed = case if case and (case.check or case.failure) else None
    unshown = experiment.obstacle
    if unshown and not (failed and (args.claim, args.step, args.eta, args.threshold) == (None,) * 4):
        raise InvalidParameter(unshown)
    walk = None if unshown else Walkthrough(experiment)
    as_saved = args.eta is None and args.threshold is None
    saved = SavedFailure(failed, name, walk.run.mean if walk and as_saved else None) if failed else None
    k = text.moment_for(walk, args.claim, args.step) if walk else 0
    parts = [text.failure_text(saved)] if saved else []
    if walk is None:
        parts.append(f"The reference's run is not shown: {unshown}.")
    elif args.html:
        parts.append(text.ending(walk))
    else:
        parts.append(text.proof_text(walk, args.claim, k) if args.claim else text.run_text(walk, args.step))
    if args.html:
        from iterfilter_checks.study.page import page  # the terminal need not wait for Jinja

        write_file(args.html, page(walk, k, args.claim, saved).encode(), PAGE, overwrite=args.overwrite)
        parts.append(f"Wrote {args.html}; open it in a browser.")
    print("\n\n".join(parts))
    return walk.exit_status if walk else 0


def _experiment(args: argparse.Namespace, saved: Experiment | None) -> Experiment:
    shape = {name: value for name in ("n", "d", "seed") if (value := getattr(args, name)) is not None}
    if args.adversary is None:
        if shape:
            raise InvalidParameter(f"--{next(iter(shape))} needs --adversary NAME; --list shows the names")
        return sources.varied(saved or sources.example(args.source or DEFAULT), args.eta, args.threshold)
    if args.source is not None:
        raise InvalidParameter("give an example, a case or --adversary, but only one of them")
    eta = {} if args.eta is None else {"eta": args.eta}
    return sources.varied(sources.adversary(args.adversary, **shape, **eta), None, args.threshold)
