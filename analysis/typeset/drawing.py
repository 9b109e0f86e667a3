"""Drawing a figure with matplotlib, in the product's style and always to the same bytes."""

import re
import textwrap
import warnings
from dataclasses import dataclass
from io import BytesIO
from threading import Lock
from typing import Any

from analysis.typeset.blocks import Figure, visible

DPI = 300
_FONTS = ("DejaVu Sans", "Noto Sans CJK JP", "Noto Sans CJK SC", "Microsoft YaHei", "PingFang SC")
_MARKERS = "osD^v"
_BREAKS = re.compile(r"( +|(?<=\w[-_/]))")  # between words, and between the parts of a name
_ONE_AT_A_TIME = Lock()  # matplotlib's settings are global


@dataclass(frozen=True)
class Palette:
    """The colours of static/driftline/base.css and static/analysis/charts.css."""

    paper: str
    ink: str
    muted: str
    rule: str
    faint: str
    accent: str
    colours: tuple[str, ...]

    def series(self, index: int) -> dict[str, Any]:
        """Colour and marker together, so that series differ in grey and beyond the palette."""
        return {
            "color": self.colours[index % len(self.colours)],
            "marker": _MARKERS[index % len(_MARKERS)],
        }


LIGHT = Palette(
    "#ffffff", "#1b2224", "#566063", "#dcdfdb", "#c3c9c9", "#0b6b78",
    ("#0068a5", "#00805d", "#c04f00", "#3b3440")
)  # fmt: skip
DARK = Palette(
    "#1b2123", "#e7ebea", "#a4afb1", "#333c3f", "#566063", "#62c6d3",
    ("#56b4e9", "#1fb98c", "#f5963c", "#ece4f0")
)  # fmt: skip


def shortened(name: str, width: int = 28) -> str:
    """On one line, with both ends kept, since names often differ only at the end."""
    name = " ".join(visible(name).split())
    return name if len(name) <= width else f"{name[: width // 2 - 1]}…{name[-width // 2 :]}"


def wrapped(text: str, width: int) -> str:
    """All of it, on as many lines as it needs, since names can differ anywhere."""
    wrapper = textwrap.TextWrapper(width)
    wrapper.wordsep_re = _BREAKS
    return wrapper.fill(visible(text))


def draw(figure: Figure, form: str, *, palette: Palette = LIGHT, notice: str = "") -> bytes:
    """As "svg" or "png". The notice goes into the picture, which may be shown on its own."""
    import matplotlib
    from matplotlib.figure import Figure as Canvas

    with _ONE_AT_A_TIME, matplotlib.rc_context(_style(palette)), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        canvas = Canvas((figure.width, figure.height), layout="constrained")
        figure.draw(canvas, palette)
        if notice:
            mark = notice.partition(".")[0]
            canvas.text(0.995, 0.005, mark, ha="right", va="bottom", size=7, color=palette.muted)
        saved = BytesIO()
        canvas.savefig(
            saved, format=form, dpi=DPI, metadata={"Date": None} if form == "svg" else None
        )
    return saved.getvalue()


def _style(palette: Palette) -> dict[Any, Any]:
    from matplotlib import font_manager, rcParamsDefault

    installed = set(font_manager.get_font_names())
    defaults = {key: value for key, value in rcParamsDefault.items() if key != "backend"}
    return defaults | {
        "font.family": [*(name for name in _FONTS if name in installed), "sans-serif"],
        "font.size": 8.5,
        "text.parse_math": False,  # a model's name is never a formula
        "svg.fonttype": "none",
        "svg.hashsalt": "driftline",
        **dict.fromkeys(("figure.facecolor", "axes.facecolor"), palette.paper),
        **dict.fromkeys(("text.color", "axes.labelcolor"), palette.ink),
        **dict.fromkeys(("xtick.color", "ytick.color"), palette.muted),
        **dict.fromkeys(("axes.edgecolor", "grid.color"), palette.rule),
        **dict.fromkeys((f"axes.spines.{side}" for side in ("top", "right", "left")), False),
        **dict.fromkeys(("axes.titlesize", "figure.labelsize"), "medium"),
        "axes.grid": True,
        "axes.grid.axis": "y",
        "axes.axisbelow": True,
        "ytick.left": False,
        "axes.titlelocation": "left",
        "axes.titleweight": "bold",
        "legend.frameon": False,
        "lines.linewidth": 1.5,
        "lines.markersize": 3.5,
    }
