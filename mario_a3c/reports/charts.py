"""The look that all of a report's pictures share, and its charts of learning curves."""

import io
import math
import textwrap
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

import matplotlib as mpl
import numpy as np
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, MaxNLocator, PercentFormatter

from mario_a3c.reports import curves
from mario_a3c.reports.names import rough_count, shortened
from mario_a3c.reports.runs import RANDOM_LABEL, Variant, by_task

# Okabe and Ito's seven colours, which colour-blind readers can tell apart, and three more.
COLOURS = (
    *("#d55e00", "#0072b2", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"),
    *("#882255", "#999933", "#7a5cd6"),
)
INK = "#1c1e26"
GRAY = "#5f6573"

Palette = Mapping[Variant, str]
_Name = TypeVar("_Name", bound=Hashable)

_CHARTS_IN_A_ROW = 3


def style(font_size: float) -> Any:
    """Return a decorator for functions that draw. Labels are users' text, so none is TeX."""
    return mpl.rc_context(
        {
            "font.size": font_size,
            "text.parse_math": False,
            "text.usetex": False,
            "text.color": INK,
            "figure.facecolor": "white",
            "axes.titlelocation": "left",
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.edgecolor": GRAY,
            "axes.labelcolor": GRAY,
            "xtick.color": GRAY,
            "ytick.color": GRAY,
            "legend.frameon": False,
        }
    )


def encoded(figure: Figure, kind: str = "png") -> bytes:
    """Return the figure as the bytes of a "png" or "svg" file."""
    buffer = io.BytesIO()
    with mpl.rc_context({"svg.fonttype": "none"}):  # so that a slide's text can be edited
        figure.savefig(buffer, format=kind, dpi=120)
    return buffer.getvalue()


def colours_for(names: Iterable[_Name]) -> dict[_Name, str]:
    """Return a colour for each different name, in their order."""
    distinct = list(dict.fromkeys(names))
    colours: Sequence[str] = COLOURS
    if len(distinct) > len(COLOURS):
        colours = list(map(to_hex, mpl.colormaps["turbo"](np.linspace(0, 1, len(distinct)))))
    return dict(zip(distinct, colours, strict=False))


def palette(variants: list[Variant]) -> Palette:
    """Return each variant's colour. On several tasks, a method has one colour on all of them."""
    if by_task(variants):
        of_method = colours_for(variant.method for variant in variants)
        return {variant: of_method[variant.method] for variant in variants}
    colours = colours_for(variants)
    return {variant: GRAY if variant.is_random else colours[variant] for variant in variants}


@style(10)
def curve_grid(names: list[str], colours: Palette) -> Figure:
    """Return a chart for each of these metrics, under one legend."""
    entries = legend_entries(colours, names)
    columns = legend_columns(entries, characters=140)
    rows = math.ceil(len(names) / _CHARTS_IN_A_ROW)
    height = 2.8 * rows + 0.25 * math.ceil(len(entries) / columns)
    figure = Figure(figsize=(12, height), layout="constrained")
    for place, name in enumerate(names, 1):
        draw_curves(figure.add_subplot(rows, _CHARTS_IN_A_ROW, place), name, colours)
    figure.legend(handles=entries, loc="outside upper left", ncols=columns)
    return figure


def draw_curves(axes: Any, name: str, colours: Palette, width: float = 1.8) -> None:
    """Draw one metric of every variant, and random play's level as a dotted line."""
    levels = {
        variant.baseline[name]: colour
        for variant, colour in colours.items()
        if name in variant.baseline
    }
    for level, colour in levels.items():
        axes.axhline(level, color=colour if len(levels) > 1 else GRAY, linestyle=":", lw=width)
    for variant, colour in reversed(list(colours.items())):  # so that the first is on top
        curve = curves.curve(variant, name)
        if curve:
            draw_curve(axes, curve, colour, width)
            _mark_resumes_and_ends(axes, variant, colour)
    title = shortened(curves.TITLES.get(name, name), 90)
    axes.set_title(textwrap.fill(title, 46), size="medium")
    scale_axes(axes, name, max(run.steps for variant in colours for run in variant.runs))


def draw_curve(axes: Any, curve: curves.Curve, colour: str, width: float) -> None:
    """Draw the median of the seeds as a line, and their range as a band."""
    marker = "o" if len(curve.steps) == 1 else ""
    axes.plot(curve.steps, curve.median, color=colour, lw=width, marker=marker)
    axes.fill_between(curve.steps, curve.low, curve.high, color=colour, alpha=0.16, lw=0)


def scale_axes(axes: Any, name: str, last_step: int) -> None:
    """Fit the axes to this metric and to so many steps, once all the curves are drawn."""
    _scale_y_axis(axes, name)
    axes.set(xlabel="training steps", xlim=(0, 1.03 * last_step or 1))
    axes.xaxis.set(major_formatter=EngFormatter(sep=""), major_locator=MaxNLocator(5))
    axes.grid(alpha=0.2)


def _mark_resumes_and_ends(axes: Any, variant: Variant, colour: str) -> None:
    rows = (row for run in variant.runs for row in run.rows)
    resumes = [row["resumed_at"] for row in rows if "resumed_at" in row]
    if resumes:
        heights = [0.02] * len(resumes)
        axes.plot(resumes, heights, "^", color=colour, transform=axes.get_xaxis_transform())
    for run in variant.short_runs:
        axes.axvline(run.steps, color=colour, linestyle="--", lw=1)


def _scale_y_axis(axes: Any, name: str) -> None:
    if name in curves.GAINS:
        axes.axhline(0, color=GRAY, lw=1)
        # Keep a least range, or noise around 0 would fill the chart and look like learning.
        low, high = axes.get_ylim()
        axes.set_ylim(min(low, -0.02), max(high, 0.1))
    if name in (*curves.RATES, "inverse_accuracy_gain"):
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    if name in curves.RATES:
        axes.set_ylim(-0.03, 1.03)
    elif name in ("mean_distance", "coverage", "stages_found"):
        axes.set_ylim(0, 1.05 * max(axes.dataLim.y1, 0) or 1)


def legend_entries(colours: Palette, names: list[str]) -> list[Line2D]:
    """Return a key for each variant with curves, and for each other kind of line that is drawn."""
    entries = [
        Line2D([], [], color=colour, lw=3, label=_legend_label(variant))
        for variant, colour in colours.items()
        if variant.runs
    ]
    if any(name in variant.baseline for variant in colours for name in names):
        entries.append(random_entry())
    if any(variant.short_runs for variant in colours):
        entries.append(Line2D([], [], color=GRAY, lw=1, linestyle="--", label="a run ends early"))
    return entries


def random_entry() -> Line2D:
    return Line2D([], [], color=GRAY, lw=2, linestyle=":", label=RANDOM_LABEL)


def _legend_label(variant: Variant) -> str:
    if not variant.short_runs:
        return variant.label
    lengths = ", ".join(map(rough_count, sorted(run.steps for run in variant.runs)))
    return f"{variant.label}; runs of {shortened(lengths, 40)} steps"


def legend_columns(entries: list[Line2D], characters: int) -> int:
    """Return how many columns of these entries fit in a line of so many characters."""
    longest = max((len(str(entry.get_label())) for entry in entries), default=0)
    return max(1, characters // (8 + longest))
