"""Run the commands and code shown in README.md and spec/, and follow their links.

A page's blocks run in order in one empty directory, and its Python blocks share a namespace. A block after a line
`<!-- not run -->` is left out. One that begins `# NAME.py`, or follows a line `<!-- file: NAME -->`, is saved under
that name instead of being run. A command must exit 0, or N if it ends in `# exits N`.
"""

import os
import re
import select
import shlex
import shutil
import subprocess
import sys
import sysconfig
from contextlib import closing
from textwrap import dedent

import pytest

from tests.manual import PAGES, ROOT, blocks, broken_links, swallowed_subscripts
from tests.programs import NEEDS, is_missing

SHARED_FILES = ["tests/checks/oracle/filter.js"]
SECONDS = 300

# A page's Python blocks run in one interpreter, which reads a block a line and answers each on a pipe of its own.
INTERPRETER = """
import ast, os, sys, types
requests, answers = os.fdopen(os.dup(0)), os.fdopen(int(sys.argv.pop()), "w", buffering=1)
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
page = sys.modules["__main__"] = types.ModuleType("__main__")
for request in requests:
    sys.path_importer_cache.clear()  # an earlier block may have saved a module
    exec(compile(*ast.literal_eval(request), "exec"), vars(page))
    print("done", file=answers)
"""


class Scratch:
    """A reader at a terminal, in an empty directory, with this environment's programs first on the path."""

    def __init__(self, directory):
        self.directory, self.log, programs = directory / "work", directory / "log", directory / "bin"
        self.directory.mkdir()
        programs.mkdir()
        for name, arguments in {"python": "", "pytest": "-m pytest", "iterfilter": "-m iterfilter_checks.cli"}.items():
            (programs / name).write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} {arguments} "$@"\n')
            (programs / name).chmod(0o755)
        self.env = {k: v for k, v in os.environ.items() if k != "ITERFILTER_CHECKOUT" and not k.startswith("PYTEST_")}
        self.env["PATH"] = os.pathsep.join([str(programs), sysconfig.get_path("scripts"), os.environ["PATH"]])
        self.interpreter = None
        for name in SHARED_FILES:
            if (ROOT / name).exists():
                self.save(name, (ROOT / name).read_text(encoding="utf-8")).chmod(0o444)

    def save(self, name, text):
        path = self.directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    def shell(self, code, where):
        done = subprocess.run(
            ["bash", "-c", script(code)],
            cwd=self.directory,
            env=self.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=SECONDS,
        )
        assert done.returncode == 0, f"{where}\n{code}\n{done.stdout[-3000:]}"
        assert "Traceback (most recent call last)" not in done.stdout, f"{where}\n{done.stdout[-3000:]}"

    def python(self, code, where):
        if self.interpreter is None:
            self._start_interpreter()
        print(ascii((code, where)), file=self.interpreter.stdin, flush=True)
        answered = select.select([self.answers], [], [], SECONDS)[0] and self.answers.readline()
        assert answered, f"{where}\n{code}\n{self.log.read_text(encoding='utf-8')[-3000:]}"

    def _start_interpreter(self):
        reading, writing = os.pipe()
        with self.log.open("w") as log:
            self.interpreter = subprocess.Popen(
                [sys.executable, "-u", "-c", INTERPRETER, str(writing)],
                cwd=self.directory,
                env=self.env,
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                pass_fds=[writing],
                text=True,
            )
        os.close(writing)
        self.answers = os.fdopen(reading)

    def close(self):
        if self.interpreter is not None:
            with self.interpreter, self.answers:
                self.interpreter.kill()


def script(code):
    """The block as a script that stops at the first command with an unexpected status."""
    expect = r'\1 && status=0 || status=$?; [ $status = \2 ] || { echo "exited $status, not \2"; exit 1; }'
    code = re.sub(r"^(.*\S)\s+# exits (\d+)\b.*$", expect, code, flags=re.MULTILINE)
    # `set -e` overlooks a failure early in an && list. A here-document's lines are data, and stay as they are.
    if "<<" not in code:
        code = re.sub(r"^([^#;\n]* && [^#;\n]*[^\\&|\s#;])[ \t]*(#.*)?$", r"\1 || exit", code, flags=re.MULTILINE)
    return f"set -eo pipefail\n{code}"


def missing_programs(block):
    named = re.findall(r"""(?:^|[\s"'])(node|octave|Rscript) +\S+\.(?:js|m|R)\b""", block.code)
    return {NEEDS[program] for program in named if is_missing(program)}


def run_page(page, directory):
    if sys.platform == "win32":
        pytest.skip("the manual's blocks are written for a POSIX shell")
    skipped = {}
    with closing(Scratch(directory)) as scratch:
        for block in blocks(page):
            if block.file:
                scratch.save(block.file, block.code)
            elif missing := missing_programs(block):
                skipped[block.line] = missing
            else:
                run = scratch.shell if block.language == "sh" else scratch.python
                run(block.code, f"{page.name}, block at line {block.line}")
    if skipped:
        programs = " or ".join(sorted(set().union(*skipped.values())))
        pytest.skip(f"{programs} is not installed, so the blocks at lines {[*skipped]} were not run; the others passed")


def name_of(page):
    return str(page.relative_to(ROOT))


@pytest.mark.parametrize("page", [page for page in PAGES if any(blocks(page))], ids=name_of)
def test_blocks_run(page, tmp_path):
    run_page(page, tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_resolve(page):
    assert list(broken_links(page)) == []


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_subscripts_render(page):
    assert swallowed_subscripts(page) == [], "write \\_ for these subscripts, and *this* for emphasis"


def page_of(text, directory):
    page = directory / "page.md"
    page.write_text(dedent(text), encoding="utf-8")
    return page


def test_blocks_share_files_and_names_in_order(tmp_path):
    text = """
        ```python
        total = 1
        ```
        ```python
        # saved.py
        VALUE = 20
        ```
        <!-- file: data/case.json -->
        ```json
        300
        ```
        <!-- not run -->

        ```sh
        false
        ```
        ```sh
        cp data/case.json copy && test -s copy  # a comment
        python -c 'raise SystemExit(2)'  # exits 2
        ```
        ```python
        import pathlib, saved
        pathlib.Path("sum").write_text(str(total + saved.VALUE + int(pathlib.Path("copy").read_text())))
        ```
    """
    run_page(page_of(text, tmp_path), tmp_path)
    assert (tmp_path / "work" / "sum").read_text() == "321"


@pytest.mark.parametrize(
    ("language", "code"),
    [
        ("sh", "false\ntrue"),
        ("sh", "false | cat"),
        ("sh", "false && true\ntrue"),
        ("sh", "true  # exits 1"),
        ("sh", "(exit 2)  # exits 1"),
        ("sh", "python -c 1/0  # exits 1"),
        ("python", "assert 1 == 2"),
        ("python", "raise SystemExit(0)"),
    ],
)
def test_a_wrong_block_fails_its_page(language, code, tmp_path):
    with pytest.raises(AssertionError, match="block at line 1"):
        run_page(page_of(f"```{language}\n{code}\n```\n", tmp_path), tmp_path)


def test_a_block_that_needs_node_is_skipped_without_it(tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda name: None)
    page = page_of('```sh\niterfilter check --command "node f.js"\n```\n```sh\ntouch ran\n```\n', tmp_path)
    with pytest.raises(pytest.skip.Exception, match="node is not installed"):
        run_page(page, tmp_path)
    assert (tmp_path / "work" / "ran").exists()


def test_broken_links_are_found(tmp_path):
    (tmp_path / "code.py").write_text("one\ntwo\n")
    text = """
        # When σ is `unknown`?
        ## Twice
        ## Twice
        [a](#when-σ-is-unknown) [b](page.md#twice-1) [c](code.py#L2) [d](https://example.org/x) `[e](code)`
        [f](gone.md) [g](#twice-2) [h](code.py#L3) ![i](gone.svg) <img src="gone.png">
    """
    assert list(broken_links(page_of(text, tmp_path))) == ["gone.md", "#twice-2", "code.py#L3", "gone.svg", "gone.png"]


def test_swallowed_subscripts_are_found(tmp_path):
    page = page_of("w′_i and Σ_{S}\n\nw_i and Σ_{S} and *this*\n", tmp_path)
    assert swallowed_subscripts(page) == ["w′_i and Σ_{S}"]
