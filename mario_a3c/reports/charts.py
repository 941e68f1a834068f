"""Draws curves and paths, and the page's pictures of them."""

import io
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, MaxNLocator, PercentFormatter

from mario_a3c.reports import curves, trails
from mario_a3c.reports.runs import RANDOM_LABEL, Variant
from mario_a3c.terminal import printable

COLOURS = ("#d55e00", "#0072b2", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
INK, GRAY = "#1c1e26", "#5f6573"
ENDINGS = {trails.CLEARED: ("*", 260), trails.DIED: ("X", 90), trails.OUT_OF_TIME: ("o", 60)}

Palette = Mapping[Variant, str]

_STRIP_WIDTH = 1140  # about so many pixels of a stage go in one row of its map
_STEPS_AT_FULL_INK = 4000
_LONGEST_STEP = 100  # pixels; anything longer is a pipe or a maze's loop


def style(font_size: float) -> Any:
    """Return a decorator for drawing. A label may be a user's text, so it is never TeX."""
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
            **dict.fromkeys(("axes.edgecolor", "axes.labelcolor"), GRAY),
            **dict.fromkeys(("xtick.color", "ytick.color"), GRAY),
            "legend.frameon": False,
        }
    )


def encoded(figure: Figure, kind: str = "png") -> bytes:
    buffer = io.BytesIO()
    with mpl.rc_context({"svg.fonttype": "none"}):  # so that a slide's text can be edited
        figure.savefig(buffer, format=kind, dpi=120)
    return buffer.getvalue()


def palette(variants: list[Variant]) -> Palette:
    colours: Sequence[str] = COLOURS
    if len(variants) > len(COLOURS):
        colours = list(map(to_hex, mpl.colormaps["turbo"](np.linspace(0, 1, len(variants)))))
    return {v: GRAY if v.is_random else colours[n] for n, v in enumerate(variants)}


def shortened(text: str, width: int) -> str:
    text = printable(text)
    return text if len(text) <= width else f"{text[: width - 1]}…"


def draw_curves(axes: Any, name: str, colours: Palette, width: float = 1.8) -> None:
    baselines = {v.baseline[name]: colour for v, colour in colours.items() if name in v.baseline}
    for level, colour in baselines.items():
        axes.axhline(level, color=colour if len(baselines) > 1 else GRAY, linestyle=":", lw=width)
    for variant, colour in reversed(list(colours.items())):  # the first on top
        if not (curve := curves.curve(variant, name)):
            continue
        marker = "o" if len(curve.steps) == 1 else ""
        axes.plot(curve.steps, curve.median, color=colour, lw=width, marker=marker)
        axes.fill_between(curve.steps, curve.low, curve.high, color=colour, alpha=0.16, lw=0)
        resumes = [row["resumed_at"] for r in variant.runs for row in r.rows if "resumed_at" in row]
        if resumes:
            bottom = axes.get_xaxis_transform()
            axes.plot(resumes, [0.02] * len(resumes), "^", color=colour, transform=bottom)
    if name in curves.GAINS:
        axes.axhline(0, color=GRAY, lw=1)
        low, high = axes.get_ylim()  # noise about 0 must not fill the chart, as learning would
        axes.set_ylim(min(low, -0.02), max(high, 0.1))
    if name in (*curves.RATES, "inverse_accuracy_gain"):
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    if name in curves.RATES:
        axes.set_ylim(-0.03, 1.03)
    elif name in ("mean_distance", "coverage"):
        axes.set_ylim(0, 1.05 * axes.dataLim.y1 or 1)
    axes.set_title(textwrap.fill(shortened(curves.TITLES.get(name, name), 90), 46), size="medium")
    axes.set(xlabel="training steps", xlim=(0, None))
    axes.xaxis.set(major_formatter=EngFormatter(sep=""), major_locator=MaxNLocator(5))
    axes.grid(alpha=0.2)


def legend_entries(colours: Palette, names: list[str]) -> list[Line2D]:
    """Return a key for each variant with curves, and one for the random policy if it is drawn."""
    entries = [
        Line2D([], [], color=colour, lw=3, label=shortened(variant.label, 90))
        for variant, colour in colours.items()
        if variant.runs
    ]
    if any(name in variant.baseline for variant in colours for name in names):
        entries.append(Line2D([], [], color=GRAY, lw=2, linestyle=":", label=RANDOM_LABEL))
    return entries


def legend_columns(entries: list[Line2D], characters: int) -> int:
    return max(1, characters // (8 + max(len(str(entry.get_label())) for entry in entries)))


@style(10)
def curve_grid(names: list[str], colours: Palette) -> Figure:
    entries, lines = legend_entries(colours, names), -(-len(names) // 3)
    columns = legend_columns(entries, 140)
    height = 2.8 * lines + 0.25 * -(-len(entries) // columns)
    figure = Figure(figsize=(12, height), layout="constrained")
    for place, name in enumerate(names, 1):
        draw_curves(figure.add_subplot(lines, 3, place), name, colours)
    figure.legend(handles=entries, loc="outside upper left", ncols=columns)
    return figure


def draw_paths(axes: Any, survey: trails.Survey, colour: str, line_colour: str = "") -> None:
    """Draw the stage, faded so that the paths stand out, and mark how each ended."""
    height = len(survey.picture)
    axes.imshow((0.45 * survey.picture + 136).astype(np.uint8))
    # Episodes that wander for long would otherwise be one blot.
    steps = sum(len(trail.points) for trail in survey.trails)
    alpha = np.clip(_STEPS_AT_FULL_INK / steps, 0.2, 0.6)
    for trail in survey.trails:
        path = trail.points.copy()
        path[1:][np.abs(np.diff(path[:, 0])) > _LONGEST_STEP] = np.nan
        axes.plot(*path.T, color=line_colour or colour, alpha=alpha, lw=1)
    for ending, (marker, size) in ENDINGS.items():
        ends = np.reshape([_last_seen(t) for t in survey.trails if t.ending == ending], (-1, 2))
        x, y = ends[:, 0], np.clip(ends[:, 1], 12, height - 12)
        axes.scatter(x, y, size, colour, marker=marker, edgecolors="white", lw=0.9, zorder=4)
    axes.set(ylim=(height, 0), yticks=[])
    axes.spines[:].set_visible(False)


def _last_seen(trail: trails.Trail) -> np.ndarray:
    """An episode that ends in another area is marked where it left this one."""
    return trail.points[np.flatnonzero(np.isfinite(trail.points[:, 0])).max(initial=0)]


def ending_entries() -> list[Line2D]:
    return [
        Line2D([], [], color=GRAY, marker=marker, ms=0.85 * size**0.5, lw=0, label=ending)
        for ending, (marker, size) in ENDINGS.items()
    ]


@style(10)
def stage_map(survey: trails.Survey, colour: str) -> Figure:
    """Draw the stage in rows, with one episode's steps coloured by their bonus."""
    height, length = survey.picture.shape[:2]
    strips = max(1, round(length / _STRIP_WIDTH))
    width = max(length / strips, 0.75 * _STRIP_WIDTH)
    figure = Figure(
        figsize=(12, strips * (11.2 * height / width + 0.35) + 0.3), layout="constrained"
    )
    x, y, bonus = trails.bonuses_along(survey).T
    order = np.argsort(bonus)  # the most curious on top
    rows = figure.subplots(strips, 1, squeeze=False)[:, 0]
    for strip, axes in enumerate(rows):
        draw_paths(axes, survey, colour, GRAY if len(bonus) else colour)
        if len(bonus):
            dots = axes.scatter(x[order], y[order], 22, bonus[order], cmap="inferno_r", zorder=3)
            dots.set_clim(*np.percentile(bonus, [2, 98]))
        axes.set_xlim(strip * width, (strip + 1) * width)
    if len(bonus):
        figure.colorbar(dots, ax=list(rows), label="bonus for a step", fraction=0.02, pad=0.01)
    figure.legend(handles=ending_entries(), loc="outside upper left", ncols=len(ENDINGS))
    return figure
