"""The `iterfilter` command. Each subcommand is a module here with `add_arguments(parser)` and `run(args) -> int`."""

import argparse
import errno
import importlib
import os
import signal
import sys
from collections.abc import Sequence

from iterfilter.errors import AssumptionViolated, IterfilterError, NoMassLeft

COMMANDS = {
    "demo": "watch the reference pass every claim and a buggy filter get caught",
    "check": "run the adversaries against your implementation",
    "measure": "find the worst error that can be forced on it, and the strongest claim that it passes",
    "replay": "run a saved case against your implementation",
    "template": "print a program in Octave or R, ready for your function and for `check --command`",
    "vectors": "write known-answer files for tests in any language",
    "estimate": "compute the robust mean of a file",
    "audit": "bound the error of someone else's answer, without ground truth",
    "explain": "walk through a run, claim by claim",
    "exercise": "list the exercises, or have one marked",
    "compare": "draw error against dimension for the filter and simpler estimators",
    "prove": "prove the theorem with Z3",
}
# Unwinding on these, unlike the default action, stops workers and removes half-written files. No system has them all.
_STOP_SIGNALS = ("SIGTERM", "SIGHUP", "SIGBREAK")
_BROKEN_PIPE = errno.EINVAL if sys.platform == "win32" else errno.EPIPE
_BROKEN_PIPE_STATUS = 141  # as a shell reports SIGPIPE


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="iterfilter",
        description="Robust mean estimation by iterative filtering: a verified reference and a correctness oracle.",
        epilog="Exit status: 0 all held; 1 a violation, or data that contradicts η and σ; "
        "2 bad usage, unreadable input, too little memory, or nothing could be judged.",
    )
    if "--version" in argv[:1]:  # looking it up would slow every other command
        from importlib.metadata import version

        parser.add_argument("--version", action="version", version=f"iterfilter {version('iterfilter')}")
    subparsers = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=summary, description=summary)
        if argv and argv[0] == name:  # a command pays only for its own imports
            module = importlib.import_module(f"{__name__}.{name}")
            module.add_arguments(subparser)
            subparser.set_defaults(run=module.run)
    return parser.parse_args(argv or ["--help"])


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    for stop in signal.Signals:
        if stop.name in _STOP_SIGNALS and signal.getsignal(stop) is signal.SIG_DFL:
            signal.signal(stop, lambda number, _: sys.exit(128 + number))
    # Windows would give a pipe a code page that has no η.
    encoding = None if "PYTHONIOENCODING" in os.environ else "utf-8"
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding=encoding, errors="backslashreplace")  # type: ignore[union-attr]
    try:
        args = _parse(sys.argv[1:] if argv is None else argv)
        status: int = args.run(args)
        sys.stdout.flush()
    except (IterfilterError, OSError) as error:
        if isinstance(error, OSError) and error.errno == _BROKEN_PIPE and error.filename is None:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the flush at exit fails again
            return _BROKEN_PIPE_STATUS
        print(f"iterfilter: {error}", file=sys.stderr)
        return 1 if isinstance(error, AssumptionViolated | NoMassLeft) else 2
    except MemoryError as error:
        print(f"iterfilter: ran out of memory{str(error) and ': '}{error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("iterfilter: interrupted", file=sys.stderr)
        return 128 + signal.SIGINT
    return status
