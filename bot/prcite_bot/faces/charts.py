"""Draw a chart. It has a background of its own, so it reads the same in Discord's dark and light themes."""

import gc
import io
import os
import textwrap
import threading
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

from prcite_bot.present.model import Chart, printable
from prcite_bot.present.phrasing import end_of, short

if TYPE_CHECKING:
    from matplotlib.axes import Axes

BACKGROUND, INK, MUTED, BAR = "#1f2430", "#f2f3f5", "#b9c0cc", "#6cb6ff"

_GRID = "#394152"
# Discord shows it about 400 pixels wide, so the type is large for the figure's size.
_WIDTH, _DPI, _TYPE = 6.0, 160, 12
_TITLE_WIDTH, _MOST_TICKS, _MOST_VALUES = 50, 6, 12
_DRAWING = threading.Lock()  # matplotlib's styles are global


def alt_text(chart: Chart, limit: int) -> str:
    return short(printable(f"Bar chart. {chart.title}. {chart.figures}"), limit)


def draw(chart: Chart, cache: Path, kind: str = "png") -> bytes:
    # Its font list goes with our other caches, since a service may have no home to write in.
    os.environ.setdefault("MPLCONFIGDIR", str(cache / "matplotlib"))
    import matplotlib  # 40 MB that a bot without charts never needs
    from matplotlib.figure import Figure

    style: dict[Any, Any] = {
        "figure.facecolor": BACKGROUND, "axes.facecolor": BACKGROUND, "axes.edgecolor": _GRID, "grid.color": _GRID,
        "text.color": INK, "xtick.color": MUTED, "ytick.color": MUTED, "font.size": _TYPE, "axes.axisbelow": True,
        "text.parse_math": False, "hatch.color": BAR,
        "figure.constrained_layout.h_pad": 0.12, "figure.constrained_layout.w_pad": 0.14,
    }  # fmt: skip
    title = textwrap.wrap(printable(chart.title), _TITLE_WIDTH, max_lines=3, placeholder="…")
    height = (0.4 * len(chart.points) + 0.5 if chart.kind == "ranking" else 3.1) + 0.25 * len(title)
    with _DRAWING, matplotlib.rc_context(style), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # a script that the font lacks; the text beside has the name
        figure = Figure(figsize=(_WIDTH, height), dpi=_DPI, layout="constrained")
        figure.suptitle("\n".join(title), x=0.025, ha="left", fontsize=_TYPE, fontweight="bold")
        axes = figure.subplots()
        axes.spines[["top", "right", "left"]].set_visible(False)
        axes.tick_params(axis="y", length=0)
        (_ranking if chart.kind == "ranking" else _trend)(axes, chart)
        figure.savefig(picture := io.BytesIO(), format=kind)
    del figure, axes
    gc.collect()  # a figure is one cycle with megabytes of pixels, and dozens would wait for the next collection
    return picture.getvalue()


def _ranking(axes: "Axes", chart: Chart) -> None:
    names, counts = zip(*chart.points, strict=True)
    bars = axes.barh(range(len(names)), counts, color=BAR, height=0.7)
    axes.set_yticks(range(len(names)), [end_of(printable(name), 26) for name in names], color=INK)
    axes.bar_label(bars, [f"{count:,}" for count in counts], padding=4)
    axes.set(xticks=[], xmargin=0.16)
    axes.invert_yaxis()
    axes.spines["bottom"].set_visible(False)


def _trend(axes: "Axes", chart: Chart) -> None:
    labels, counts = zip(*chart.points, strict=True)
    bars = axes.bar(range(len(labels)), counts, color=BAR, width=0.75)
    ticks = range(0, len(labels), -(-len(labels) * len(labels[0]) // (7 * _MOST_TICKS)))
    axes.set_xticks(ticks, [labels[tick] for tick in ticks], fontsize=_TYPE - 1)
    axes.margins(x=0.02, y=0.12)
    if len(counts) <= _MOST_VALUES:
        axes.bar_label(bars, [f"{count:,}" for count in counts], padding=2, fontsize=_TYPE - 1)
        axes.set_yticks([])
    else:
        axes.locator_params(axis="y", integer=True, nbins=4)
        axes.grid(axis="y")
    for place in chart.partial:
        bars[place].set(facecolor="none", edgecolor=BAR, hatch="////")
    if chart.partial:
        axes.set_xlabel("A hatched bar covers only part of its time.", loc="right", color=MUTED, fontsize=_TYPE - 2)
