"""The worst errors against η, a curve for each d. Markers and dashes tell the curves apart without colour."""

import math
from itertools import cycle

from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter

from iterfilter_checks.oracle.measuring.grid import Scale
from iterfilter_checks.oracle.measuring.measurement import TITLES, Measurement, limit, reference


def draw(measurement: Measurement) -> Figure:
    scales = [scale for scale in Scale if measurement.values(scale)] or [Scale.SIGMA]
    figure = Figure(figsize=(1.5 + 3.3 * len(scales), 4), layout="constrained")
    etas, sides = (sorted({cell[side] for cell in measurement.grid}) for side in (0, 1))
    for axes, scale in zip(figure.subplots(1, len(scales), squeeze=False)[0], scales, strict=True):
        values = measurement.values(scale)
        axes.plot(etas, [reference(scale, eta) for eta in etas], "k--", label="reference")
        axes.plot(etas, [limit(scale, eta) for eta in etas], "k:", label="limit")
        for d, marker in zip(sides, cycle("os^D"), strict=False):
            curve = [values.get((eta, int(d)), math.nan) for eta in etas]
            axes.plot(etas, curve, marker=marker, markersize=5, label=f"d = {d}")
        for eta in {eta for (eta, _), value in values.items() if value == math.inf}:
            axes.text(eta, 0.93, "∞", transform=axes.get_xaxis_transform(), ha="center", size=14)
        axes.set(xlabel="η", title=TITLES[scale], yscale="log", xticks=etas)
        axes.yaxis.set(major_locator=LogLocator(subs=(1, 2, 3, 5)), minor_formatter=NullFormatter())
        axes.yaxis.set_major_formatter("{x:g}")
        axes.grid(color="#e4e4e4")
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside right center", frameon=False)
    figure.suptitle(f"{measurement.candidate}: the worst that could be forced (a lower bound)", parse_math=False)
    return figure
