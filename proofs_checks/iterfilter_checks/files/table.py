"""What is asked of a file, and what comes out of it: a table, or a question."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from iterfilter.arithmetic import Array
from iterfilter.errors import InvalidData, TooLarge
from iterfilter_checks.text.shell import quoted

MAX_VALUES = 500_000_000  # 4 GB of float64
MAX_BYTES = 4_000_000_000  # once unpacked

SPACE, UNDIVIDED = " ", "\x1f"  # as delimiters: any run of white space, and one that cuts nothing
DELIMITERS = {"tab": "\t", "space": SPACE, "none": UNDIVIDED}


@dataclass(frozen=True)
class Options:
    """Each is a command-line option of the same name. None lets the file decide."""

    columns: str | None = None
    header: int | None = None  # True, False, or the number of rows that it takes
    delimiter: str | None = None
    decimal: str | None = None
    skip: int = 0
    skip_footer: int | None = None
    encoding: str | None = None
    table: str | None = None
    non_finite: bool = False


@dataclass(frozen=True, eq=False)
class Table:
    """n × d `values`, finite unless `non_finite` was set. `notes` tell what was skipped or taken for a label."""

    values: Array
    columns: Sequence[str]
    labels: Sequence[str] | None = None
    notes: Sequence[str] = ()


class Question(InvalidData):
    """A file that can be read in more than one way. `readings` maps each way, in words, to the options that give it."""

    def __init__(self, doubt: str, readings: Mapping[str, dict[str, Any]] | None = None) -> None:
        self.readings = readings or {}
        flags = {words: " ".join(map(_flag, options, options.values())) for words, options in self.readings.items()}
        width = max(map(len, flags.values()), default=0)
        super().__init__("\n".join([doubt, *(f"  {flag:{width}}  {words}" for words, flag in flags.items())]))


def _flag(option: str, value: Any) -> str:
    if option == "header":
        return {0: "--no-header", 1: "--header"}.get(value, f"--header-rows {value}")
    if value is True:
        return f"--{option.replace('_', '-')}"
    if option == "delimiter":
        value = next((name for name, delimiter in DELIMITERS.items() if delimiter == value), value)
    return f"--{option.replace('_', '-')} {quoted(str(value)) if str(value).isprintable() else repr(value)}"


def chosen_table(names: Sequence[str], options: Options, what: str) -> str:
    """Which of the sheets, arrays or files inside a file to read."""
    if not names:
        raise InvalidData(f"it holds no {what} with data")
    if options.table in names or (options.table is None and len(names) == 1):
        return options.table or names[0]
    doubt = (
        f"it holds no {what} with data called {quote(options.table)}"
        if options.table
        else f"it holds {len(names)} {what}s"
    )
    raise Question(f"{doubt}. Choose:", {f"the {what} {quote(name)}": {"table": name} for name in names[:40]})


def require_at_most(count: int, limit: int, unit: str) -> None:
    if count > limit:
        raise TooLarge(f"the limit is {limit:,} {unit}, and this has at least {count:,}")


def quote(text: str) -> str:
    """A file's text, made short and safe for a message."""
    return repr(text if len(text) <= 60 else text[:59] + "…")


def some(items: Sequence[object], most: int = 8) -> str:
    return ", ".join(map(str, items[:most])) + (f" and {len(items) - most:,} more" if len(items) > most else "")
