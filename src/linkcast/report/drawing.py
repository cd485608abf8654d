"""The look that all figures share. Nothing here touches pyplot or needs a screen."""

import base64
import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.text import Text
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from linkcast.progress import warn
from linkcast.text import UNPRINTABLE

INK, MUTED, FAINT, ACCENT, CONTRAST = "#1c2430", "#5d6878", "#e3e7ed", "#2563c9", "#d9660b"
COLORS = (
    ACCENT,
    CONTRAST,
    "#12936a",
    "#b53d9a",
    "#c79a00",
    "#4aaed9",
    "#7348c4",
    "#c9353f",
    "#6f8f1f",
    "#8a5a3c",
)

# Fonts that come with Linux, macOS and Windows, for the scripts that Matplotlib's own lacks.
_WIDER_FONTS = (
    *("Noto Sans CJK JP", "WenQuanYi Zen Hei", "Droid Sans Fallback", "Arial Unicode MS", "Hiragino Sans GB"),
    *("Microsoft YaHei", "Yu Gothic", "Malgun Gothic", "Nirmala UI", "Leelawadee UI"),
)
_STYLE: Any = {
    "font.size": 11.5,
    "text.color": INK,
    "axes.labelcolor": MUTED,
    "axes.edgecolor": "#b9c1cc",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": FAINT,
    "xtick.color": "#b9c1cc",
    "ytick.color": "#b9c1cc",
    "xtick.labelcolor": MUTED,
    "ytick.labelcolor": MUTED,
    "legend.frameon": False,
    "lines.linewidth": 1.8,
}


class _NotebookFigure(Figure):
    """A notebook shows a plain figure only once pyplot has been used."""

    def _repr_png_(self) -> bytes:
        picture = io.BytesIO()
        self.savefig(picture, format="png", dpi=120)
        return picture.getvalue()


@contextmanager
def drawing(width: float = 4.8, height: float = 3.3) -> Iterator[Figure]:
    """A figure to draw on, whose text is all taken literally: a name such as '$x^' is no formula."""
    installed = set(fontManager.get_font_names())
    fonts = ["sans-serif", *(name for name in _WIDER_FONTS if name in installed)]
    with matplotlib.rc_context(_STYLE | {"font.family": fonts}):
        figure = _NotebookFigure(figsize=(width, height), layout="constrained")
        yield figure
        for text in figure.findobj(Text):
            text.set(parse_math=False, usetex=False)


def short(name: str, most: int = 28) -> str:
    """A user's name, printable and of a length that fits. The end stays, since names often differ there."""
    name = UNPRINTABLE.sub("\ufffd", name)
    return name if len(name) <= most else f"{name[: most // 2]}…{name[len(name) - (most - 1) // 2 :]}"


def log_scale(axes: Axes, which: str, span: float) -> None:
    """A logarithmic axis for values whose largest is `span` times the smallest, with plain numbers on it."""
    axes.set(**{f"{which}scale": "log"})
    axis: Axis = getattr(axes, f"{which}axis")
    axis.set_major_locator(LogLocator(subs=(1, 2, 5) if span < 150 else (1,)))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.0f}" if value >= 1 else f"{value:g}"))
    axis.set_minor_formatter(NullFormatter())


def save(figure: Figure, file: Path | IO[bytes], kind: str) -> None:
    """Write a png, pdf or svg picture. The text of an SVG stays text, which its viewer's fonts draw."""
    metadata = {"Date": None, "Creator": None} if kind == "svg" else None
    with (
        matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "linkcast"}),
        warnings.catch_warnings(record=True) as complaints,
    ):
        warnings.filterwarnings("always", "Glyph")
        figure.savefig(file, format=kind, dpi=150, metadata=metadata)
    if kind != "svg" and any(str(it.message).startswith("Glyph") for it in complaints):
        warn("No font here has all the characters of these names, so some are boxes. An .svg keeps them.")


def data_address(figure: Figure) -> str:
    """The figure as the address of an SVG picture, in which no script can run."""
    picture = io.BytesIO()
    save(figure, picture, "svg")
    return "data:image/svg+xml;base64," + base64.b64encode(picture.getvalue()).decode()
