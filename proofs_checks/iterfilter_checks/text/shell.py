"""Command lines, read and written in one way on every system."""

import re
import shlex
from collections.abc import Iterable

_PLAIN = re.compile(r"[\w./:=+-]+")
_SPECIAL_IN_DOUBLE_QUOTES = re.compile(r"""["$`!“”„]|\\\\|\\$""")


def split(line: str) -> list[str]:
    """As a POSIX shell would, but a backslash escapes only a space or a quote, so that Windows paths survive."""
    sheltered = re.sub(r"""\\(?![ "'])""", "\0", line)  # no argument can hold a NUL
    return [word.replace("\0", "\\") for word in shlex.split(sheltered)]


def quoted(word: str) -> str:
    """Double quotes suit sh, PowerShell and cmd alike. What they would not keep as text gets sh's single quotes."""
    if _PLAIN.fullmatch(word):
        return word
    return shlex.quote(word) if _SPECIAL_IN_DOUBLE_QUOTES.search(word) else f'"{word}"'


def joined(words: Iterable[str]) -> str:
    return " ".join(map(quoted, words))
