"""Error against dimension. Each curve has its own marker and dashes and is named at its end, so colour is optional."""

from collections.abc import Mapping

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter

from iterfilter_checks.study.comparison.contest import BOUND, ETA, N, Worst

_STYLES = {
    "plain mean": ("#555555", "x", ":"),
    "coordinate-wise median": ("#b34700", "^", "--"),
    "geometric median": ("#007a5a", "s", "-."),
    "pruning by norm": ("#9c4a7c", "D", ":"),
    "filter": ("#005a9c", "o", "-"),
}
_LABEL_GAP = 1.17  # the least ratio between the heights of two names


def draw(results: Mapping[int, Mapping[str, Worst]]) -> Figure:
    """`results` holds each estimator's worst error for each dimension."""
    figure = Figure(figsize=(8, 5.2))
    figure.subplots_adjust(left=0.1, right=0.76, top=0.91, bottom=0.1)
    # The plain mean's error is whatever the adversary likes, so it gets a strip with its own scale.
    strip, main = figure.subplots(2, sharex=True, height_ratios=(1, 6), gridspec_kw={"hspace": 0.1})
    dimensions = list(results)
    ends = {}
    for name, (colour, marker, dashes) in _STYLES.items():
        errors = [results[d][name].error for d in dimensions]
        axes = strip if name == "plain mean" else main
        axes.loglog(dimensions, errors, color=colour, marker=marker, linestyle=dashes, markersize=5, label=name)
        ends[name] = errors[-1]
    main.axhline(BOUND, color="black", linewidth=1, label="proved bound")

    _name(strip, "plain mean (unbounded)", ends.pop("plain mean"), _STYLES["plain mean"][0])
    height = 0.0
    for name, end in sorted((ends | {"filter's proved bound E": BOUND}).items(), key=lambda item: item[1]):
        height = max(end, height * _LABEL_GAP)
        _name(main, name, height, _STYLES[name][0] if name in _STYLES else "black")

    strip.set_title(f"Worst error found for each estimator (η = {ETA}, n = {N})")
    strip.set_ylim(strip.dataLim.ymin / 10, strip.dataLim.ymax * 10)
    strip.yaxis.set_major_locator(LogLocator(numticks=4))
    main.set(xlabel="dimension d", ylabel="‖estimate − μ_g‖ / σ")
    main.set_xticks(dimensions, map(str, dimensions))
    main.yaxis.set_major_locator(LogLocator(base=2))
    main.yaxis.set_major_formatter("{x:g}")
    main.yaxis.set_minor_formatter(NullFormatter())
    for axes in strip, main:
        axes.minorticks_off()
        axes.grid(color="#e4e4e4")
        axes.spines[["top", "right"]].set_visible(False)
    return figure


def _name(axes: Axes, text: str, height: float, colour: str) -> None:
    axes.text(1.02, height, text, color=colour, transform=axes.get_yaxis_transform(), verticalalignment="center")
