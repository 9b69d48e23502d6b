"""`iterfilter template`."""

import argparse
from importlib.resources import files

_FILES = {"octave": "loop.m", "r": "loop.R"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("language", type=str.lower, choices=_FILES)
    parser.epilog = "Save the output as mine.m or mine.R. Its first lines say what to fill in, and how to check it."


def run(args: argparse.Namespace) -> int:
    template = files("iterfilter_checks.oracle.candidates") / "templates" / _FILES[args.language]
    print(template.read_text(encoding="ascii"), end="")
    return 0
