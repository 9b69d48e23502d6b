"""What is asked of a file, and what comes out of it."""

from collections.abc import Sequence
from dataclasses import dataclass

from iterfilter.arithmetic import Array
from iterfilter.errors import TooLarge

MAX_VALUES = 500_000_000  # 4 GB of float64
MAX_TEXT_BYTES = 4_000_000_000


@dataclass(frozen=True)
class Options:
    """Each is a command-line option of the same name. None lets the file decide."""

    columns: str | None = None
    header: bool | None = None
    delimiter: str | None = None  # " " stands for any run of white space
    decimal: str | None = None
    skip: int = 0
    skip_footer: int | None = None
    encoding: str = "utf-8-sig"


@dataclass(frozen=True, eq=False)
class Table:
    """n × d finite `values`. `notes` tell all that was skipped, taken for a label or assumed."""

    values: Array
    columns: Sequence[str]
    labels: Sequence[str] | None = None
    notes: Sequence[str] = ()


def require_at_most(count: int, limit: int, unit: str) -> None:
    if count > limit:
        raise TooLarge(f"the limit is {limit:,} {unit}, and this has at least {count:,}")


def quote(text: str) -> str:
    """A file's text, made short and safe for a message."""
    return repr(text if len(text) <= 60 else text[:59] + "…")


def some(items: Sequence[object]) -> str:
    return ", ".join(map(str, items[:8])) + (f" and {len(items) - 8:,} more" if len(items) > 8 else "")
