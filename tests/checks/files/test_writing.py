"""Nothing is lost: a file is replaced whole or not at all, and only by its own kind."""

import io
import os
import subprocess
import sys

import pytest

from iterfilter import InvalidParameter
from iterfilter_checks.files import writing
from iterfilter_checks.files.writing import CASE, FIGURE, require_writable, write_file

OLD, NEW = b'{"format": "iterfilter-case", "seed": 1}', b'{"format": "iterfilter-case", "seed": 2}'
FIRST_RELEASE = {
    writing.WEIGHTS: b'"row","id","weight","format"\r\n1,"a",0.5,"iterfilter-weights 1"\r\n',
    writing.JUNIT: b"<?xml version='1.0' encoding='utf-8'?>\n<testsuite name=\"iterfilter\" tests=\"0\" />",
    writing.PAGE: '<!doctype html>\r\n<html lang="en">\r\n<title>A run · iterfilter</title>'.encode(),
    writing.CASE: OLD,
    writing.CASE_TEST: b'import sys\nsys.path.insert(0, ".")  # run pytest where the check was run\n',
    writing.VECTOR: b'{"format": "iterfilter-vector", "version": 1}',
    writing.FIGURE: b'<?xml version="1.0"?><svg><text>Worst error found for each estimator (n = 1)</text></svg>',
}
FOREIGN = [
    b"def f(X):\n    return X\n",
    b"row,weight\n1,70.5\n",
    b'<testsuites name="pytest"><testsuite name="iterfilter"/></testsuites>',
    b"<!doctype html><title>Notes on iterfilter</title>",
    b'<?xml version="1.0"?><svg/>',
]
posix = pytest.mark.skipif(os.name != "posix", reason="needs links, modes and /dev")


@pytest.mark.parametrize("kind", FIRST_RELEASE, ids=lambda kind: kind.name)
def test_only_its_own_kind_is_replaced_unasked(kind, tmp_path):
    path, own = tmp_path / "out", FIRST_RELEASE[kind]
    for other in [*FOREIGN, *(content for content in FIRST_RELEASE.values() if content != own)]:
        path.write_bytes(other)
        with pytest.raises(InvalidParameter, match="--overwrite"):
            write_file(path, own, kind)
        assert path.read_bytes() == other
    write_file(path, own, kind, overwrite=True)
    write_file(path, own + b"\n", kind)
    assert path.read_bytes() == own + b"\n"
    assert os.listdir(tmp_path) == ["out"]


def test_an_unmarked_png_is_known_by_its_curves():
    from matplotlib.figure import Figure

    def png(*colours):
        figure, buffer = Figure(figsize=(1, 1)), io.BytesIO()
        figure.subplots().bar(range(len(colours)), 1, color=colours)
        figure.savefig(buffer, format="png")
        return buffer.getvalue()

    assert FIGURE.recognises(png("#b34700", "#007a5a", "#9c4a7c", "#005a9c"))
    assert not FIGURE.recognises(png("C0", "C1", "C2", "#005a9c"))


@pytest.mark.parametrize("mishap", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_a_write_that_is_cut_short_leaves_the_old_file(mishap, tmp_path, monkeypatch):
    def fail(_):
        raise mishap

    path = tmp_path / "case.json"
    path.write_bytes(OLD)
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(type(mishap)):
        write_file(path, NEW, CASE)
    assert (path.read_bytes(), os.listdir(tmp_path)) == (OLD, ["case.json"])


@pytest.mark.parametrize("name", ["", "new/", "absent/case.json"])
def test_a_hopeless_place_is_refused_early(name, tmp_path):
    with pytest.raises(InvalidParameter, match="directory"):
        require_writable(f"{tmp_path}/{name}", CASE, overwrite=True)


@posix
def test_a_link_and_the_permissions_survive(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.touch(0o600)
    link.symlink_to(real)
    write_file(link, NEW, CASE)
    assert (link.is_symlink(), real.read_bytes(), real.stat().st_mode & 0o777) == (True, NEW, 0o600)


@posix
def test_standard_output_is_added_to_even_when_it_is_a_file(tmp_path):
    code = f"from {writing.__name__} import *; print('a'); write_file('/dev/stdout', {NEW}, CASE); print('b')"
    with open(tmp_path / "log", "wb") as log:
        subprocess.run([sys.executable, "-c", code], stdout=log, check=True)
    assert (tmp_path / "log").read_bytes() == b"a\n" + NEW + b"b\n"
