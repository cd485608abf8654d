"""A drawing of the paths between two nodes."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from linkcast.arrays import Csr
from linkcast.graph import Graph
from linkcast.ranking.connections import Path, arrows, connecting_paths
from linkcast.report.drawing import ACCENT, CONTRAST, MUTED, drawing, short

_ARROW_STYLES = {"-": "-", ">": "-|>", "<": "<|-", "=": "<|-|>"}
_LEVEL: dict[str, Any] = {"ha": "center", "va": "center", "bbox": {"color": "white", "pad": 1}, "zorder": 4}
_TILTED: dict[str, Any] = {"rotation": 40, "rotation_mode": "anchor", "va": "center"}

Point = tuple[float, float]


def draw_paths(
    graph: Graph, source: int, target: int, forward: Csr, backward: Csr, most: int, best: Sequence[Path] = ()
) -> Figure:
    """Up to `most` telling paths, one to a lane, and the pair itself: dashed unless it is a link already."""
    paths = best or connecting_paths(graph, source, target, forward, backward, most + 1)
    more, paths = len(paths) > most, paths[:most]
    # The pair's own line takes the middle, and the paths go above and below it in turn.
    lanes = [(place // 2 + 1) * (-1) ** place for place in range(len(paths))]
    top, bottom = max(lanes, default=0), min([0, *lanes])
    with drawing(8, max(3, 1.5 + 0.55 * (top - bottom))) as figure:
        axes = figure.subplots()
        axes.set(xlim=(-0.3, 1.3), ylim=(bottom - 0.7, top + 0.7))
        axes.set_axis_off()
        for lane, path in zip(lanes, paths, strict=True):
            steps = len(path) - 1
            inner = (
                [0.5] if steps == 2 else [0.25, 0.75] if steps == 3 else np.linspace(0.08, 0.92, steps - 1)
            )
            points = [(0.0, 0.0), *((float(x), float(lane)) for x in inner), (1.0, 0.0)]
            for (start, end), arrow in zip(pairwise(points), arrows(graph, path), strict=True):
                _line(axes, start, end, arrow, "#9aa5b4", "-")
            for point, name in zip(points[1:-1], graph.nodes.labels(np.array(path[1:-1])), strict=True):
                axes.plot(*point, "o", color=MUTED, markersize=8)
                placing = _TILTED if steps > 3 else _LEVEL
                axes.annotate(
                    short(name, 22), point, (0, 13 * np.sign(lane)), textcoords="offset points", **placing
                )
        linked = bool(graph.has_link(np.array([source]), np.array([target]))[0])
        _line(axes, (0, 0), (1, 0), ">" if graph.directed else "-", CONTRAST, "-" if linked else "--")
        for x, name in enumerate(graph.nodes.labels(np.array([source, target]))):
            axes.plot(x, 0, "o", color=ACCENT, markersize=13)
            axes.annotate(
                short(name or "", 18),
                (x, 0),
                (24 * x - 12, 0),
                textcoords="offset points",
                ha="left" if x else "right",
                va="center",
                weight="bold",
            )
        if more or not paths:
            remark = (
                f"The {most} most telling paths; there are more." if more else "No short path joins them."
            )
            figure.supxlabel(remark, color=MUTED, fontsize=9.5)
    return figure


def _line(axes: Axes, start: Point, end: Point, arrow: str, color: str, dashes: str) -> None:
    style = {"arrowstyle": _ARROW_STYLES[arrow], "color": color, "linestyle": dashes, "linewidth": 1.4}
    axes.annotate("", end, start, arrowprops={**style, "shrinkA": 7, "shrinkB": 7})
