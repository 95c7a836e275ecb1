"""Draws a figure's data with matplotlib. The library has fixed the ranges and the styles."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

from ._library import InputError

_DASHES = {"solid": "-", "dashed": "--", "dotted": ":", "dash-dot": "-."}
_MARKERS = {"circle": "o", "square": "s", "triangle": "^", "diamond": "D", "cross": "x"}
_AS_TEXT: dict[str, Any] = {"parse_math": False, "usetex": False}
_MOST_COLUMNS = 2


def _draw_series(ax: Axes, series: Any) -> Any:
    """Returns what the legend shows for it."""
    x, y, colour = series.x, series.y, series.colour
    if series.kind == "text":
        return ax.text(x[0], y[0], series.text, ha="center", va="center", size=9, **_AS_TEXT)
    if "opacity" in series:
        return ax.fill(x, y, color=colour, alpha=series.opacity, linewidth=0)[0]
    if "marker" in series:
        return ax.plot(x, y, _MARKERS[series.marker], color=colour, markersize=5)[0]
    stroke = {"color": colour, "linestyle": _DASHES[series.dashes], "linewidth": series.width}
    if series.kind == "arrow":
        head = {"arrowstyle": "-|>", "shrinkA": 0, "shrinkB": 0, **stroke}
        ax.annotate("", (x[1], y[1]), (x[0], y[0]), arrowprops=head)
        x = y = []
    return ax.plot(x, y, **stroke)[0]


def _draw_panel(ax: Axes, panel: Any) -> None:
    for name in "xy":
        axis = panel[name]
        ax.set(**{f"{name}scale": "log" if axis.log else "linear"})
        ax.set(**{f"{name}lim": (float(axis.lower), float(axis.upper))})
        getattr(ax, f"set_{name}label")(axis.label, **_AS_TEXT)
        if not axis.log:
            ax.locator_params(name, nbins=5)  # type: ignore[arg-type]
            ax.ticklabel_format(axis=name, scilimits=(-3, 4), useOffset=False)  # type: ignore[arg-type]
    ax.set_title(panel.title, size=10, **_AS_TEXT)
    if panel.equal:
        ax.set_aspect("equal")
    if panel.bare:
        ax.set_axis_off()
    drawn = [(_draw_series(ax, series), series) for series in panel.series if len(series.x)]
    if entries := [(handle, series.label) for handle, series in drawn if "label" in series]:
        below = (0, 0 if panel.bare else -0.16)
        legend = ax.legend(
            *zip(*entries), loc="upper left", bbox_to_anchor=below, frameon=False, fontsize=9
        )
        for text in legend.get_texts():
            text.set(**_AS_TEXT)


def _new_axes(figure: Any) -> list[Axes]:
    count = len(figure.panels)
    columns = min(count, _MOST_COLUMNS)
    rows = -(-count // columns)
    page = plt.figure(figsize=(5.6 * columns, 5.6 * rows + 0.4), layout="constrained")
    page.suptitle(figure.title, size=11, **_AS_TEXT)
    return [page.add_subplot(rows, columns, i + 1) for i in range(count)]


def draw(figure: Any, ax: Any) -> Any:
    if "panels" not in figure:
        raise InputError(figure.reason)
    axes = _new_axes(figure) if ax is None else list(np.ravel(ax))
    for each, panel in zip(axes, figure.panels):
        _draw_panel(each, panel)
    return ax if ax is not None else axes[0] if len(axes) == 1 else axes
