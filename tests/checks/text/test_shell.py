"""Command lines keep Windows paths, and what we print stays text in a shell."""

import shlex
import shutil
import subprocess

import pytest

from iterfilter_checks.text.shell import joined, quoted, split

WORDS = [
    "",
    "a b",
    r"C:\Users\A B\mine.py:f",
    "C:\\dir\\",
    r"\\server\share",
    "it's",
    'a "b"',
    "$HOME `id` !x",
    "*;(η)",
]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (r"C:\Python\python.exe .\new\test.py", [r"C:\Python\python.exe", r".\new\test.py"]),
        (r'"C:\Program Files\R\Rscript" \\server\mine.R', [r"C:\Program Files\R\Rscript", r"\\server\mine.R"]),
        (r"""my\ filter -c "print(\"a\")" 'b\n'""", ["my filter", "-c", 'print("a")', r"b\n"]),
    ],
)
def test_a_backslash_escapes_only_a_space_or_a_quote(line, words):
    assert split(line) == words


def test_what_is_joined_splits_again():
    assert split(joined(WORDS)) == split(shlex.join(WORDS)) == WORDS


def test_a_windows_path_gets_the_quotes_that_cmd_knows():
    assert quoted(r"C:\A B\mine.py:f") == r'"C:\A B\mine.py:f"'


@pytest.mark.skipif(not shutil.which("sh"), reason="there is no POSIX shell here")
def test_a_shell_reads_the_same_words():
    printed = subprocess.check_output(["sh", "-c", joined(["printf", "%s\n", *WORDS])], encoding="utf-8")
    assert printed.splitlines() == WORDS
