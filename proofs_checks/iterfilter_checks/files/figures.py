"""Figures as SVG or PNG files. Matplotlib is optional, so it is imported only to write one."""

from importlib.util import find_spec
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

from iterfilter.errors import InvalidParameter, IterfilterError
from iterfilter_checks.files.writing import FIGURE, require_writable, write_file

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def require_figure(path: Path, overwrite: bool) -> None:
    """Raise what `write_figure` would, before the work is done."""
    if path.suffix.lower() not in (".svg", ".png"):
        raise InvalidParameter(f"the picture's name must end in .svg or .png, not {path.name!r}")
    require_writable(path, FIGURE, overwrite)
    if find_spec("matplotlib") is None:
        raise IterfilterError('a figure needs matplotlib, from the plot extra. In the checkout: pip install ".[plot]"')


def write_figure(path: Path, figure: "Figure", overwrite: bool) -> None:
    """The same figure gives the same bytes."""
    import matplotlib

    buffer, metadata = BytesIO(), {"Date": None, "Description": "iterfilter-figure 1"}
    with matplotlib.rc_context({"svg.hashsalt": "iterfilter", "svg.fonttype": "none"}):
        figure.savefig(buffer, format=path.suffix.lower()[1:], dpi=150, metadata=metadata)
    write_file(path, buffer.getvalue(), FIGURE, overwrite=overwrite)
