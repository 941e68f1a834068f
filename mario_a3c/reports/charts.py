"""The report's pictures."""

import io
import math
import textwrap
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, PercentFormatter

from mario_a3c.config import Config
from mario_a3c.reports.panorama import Trail
from mario_a3c.storage.jsonl import Row

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")

_CURVES = {
    "flag_rate": "Flag rate",
    "mean_distance": "Distance",
    "mean_return": "Game return",
    "entropy": "Policy entropy",
    "intrinsic_reward": "Intrinsic reward",
    "inverse_accuracy": "Inverse model's accuracy (dashed: blind guess)",
}
_OF_EPISODES, _EPISODES_TO_SETTLE = ("flag_rate", "mean_distance", "mean_return"), 3
_POINTS = 150
_STRIP_WIDTH = 1140


class Group(NamedTuple):
    """Runs that differ only in their seed."""

    label: str
    runs: list[list[Row]]
    random: dict[str, float]  # the random policy's means


def saved_as(figure: Figure, kind: str) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format=kind, dpi=130)
    return buffer.getvalue()


def png(figure: Figure) -> bytes:
    return saved_as(figure, "png")


def settled(rows: list[Row], config: Config) -> list[Row]:
    """Leave out the episode figures from just after a start, when only short ones have ended."""
    kept, start, is_settled = [], 0, False
    for row in rows[:-1]:
        if "resumed_at" in row:
            start, is_settled = row["resumed_at"], False
        played = (row["step"] - start) / (config.threads * config.envs_per_thread)
        is_settled |= played >= _EPISODES_TO_SETTLE * row.get("mean_length", math.inf)
        kept.append({k: v for k, v in row.items() if is_settled or k not in _OF_EPISODES})
    return kept + rows[-1:]


def _draw_seeds(axes: Any, runs: list[list[Row]], name: str, colour: str, style: str) -> None:
    """Draw the median of the runs, and their range, over the steps that all of them reached."""
    series = [
        np.array([(row["step"], row[name]) for row in rows if name in row]).T for rows in runs
    ]
    if not (series := [points for points in series if points.size]):
        return
    steps = np.linspace(max(s[0, 0] for s in series), min(s[0, -1] for s in series), _POINTS)
    values = np.array([np.interp(steps, *points) for points in series])
    marker = "o" if steps[0] == steps[-1] else ""
    axes.plot(steps, np.median(values, 0), style + marker, color=colour, linewidth=1.4)
    axes.fill_between(steps, values.min(0), values.max(0), color=colour, alpha=0.18, linewidth=0)


def _add_legend(figure: Figure, groups: list[Group]) -> None:
    handles = [Line2D([], [], color=COLOURS[n % len(COLOURS)]) for n in range(len(groups))]
    labels = [textwrap.shorten(group.label, 90, placeholder=" ...") for group in groups]
    columns = max(1, 140 // (10 + max(map(len, labels))))
    legend = figure.legend(handles, labels, loc="outside upper left", ncols=columns, frameon=False)
    for text in legend.get_texts():
        text.set_parse_math(False)


def learning_curves(groups: list[Group]) -> Figure:
    logged = {name for group in groups for rows in group.runs for row in rows for name in row}
    names = [name for name in _CURVES if name in logged]
    lines = max(1, -(-len(names) // 3))
    figure = Figure(figsize=(12, 3 * lines), layout="constrained")
    for place, name in enumerate(names, 1):
        axes = figure.add_subplot(lines, 3, place)
        for index, (_, runs, baseline) in enumerate(groups):
            colour = COLOURS[index % len(COLOURS)]
            _draw_seeds(axes, runs, name, colour, "-")
            if name == "inverse_accuracy":
                _draw_seeds(axes, runs, "inverse_baseline_accuracy", colour, "--")
            drawn = (rows for rows in runs if name in rows[-1])
            resumes = [row["resumed_at"] for rows in drawn for row in rows if "resumed_at" in row]
            bottom = axes.get_xaxis_transform()
            axes.plot(resumes, [0.02] * len(resumes), "^", color=colour, transform=bottom)
            if name in baseline:
                axes.axhline(baseline[name], color=colour, linestyle=":", linewidth=1.4)
        axes.set_title(_CURVES[name], loc="left", fontsize=10)
        axes.set_xlabel("steps", fontsize=9)
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        if name in ("flag_rate", "inverse_accuracy"):
            axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
            axes.set_ylim(-0.03, 1.03)
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.2)
    if len(groups) > 1:
        _add_legend(figure, groups)
    return figure


def stage_map(picture: np.ndarray, trails: list[Trail]) -> bytes:
    """Draw the panorama in strips, with paths, deaths, and steps coloured by their curiosity."""
    height, width = picture.shape[:2]
    strips = -(-width // _STRIP_WIDTH)
    figure = Figure(figsize=(12, 2.35 * strips), layout="constrained")
    points = np.concatenate([trail.points for trail in trails])
    curiosity = np.concatenate([trail.curiosity for trail in trails])
    order = np.argsort(curiosity)[: np.isfinite(curiosity).sum()]  # the most curious on top
    deaths = np.reshape([trail.points[-1] for trail in trails if trail.died], (-1, 2))
    all_axes = figure.subplots(strips, 1, squeeze=False)[:, 0]
    for strip, axes in enumerate(all_axes):
        axes.imshow(picture, interpolation="nearest")
        for trail in trails:
            path = np.array(trail.points, float)
            path[1:][np.abs(np.diff(path[:, 0])) > 100] = np.nan  # a pipe or a maze loop
            axes.plot(*path.T, color="white", alpha=0.55, linewidth=0.7)
        if len(order):
            most = np.percentile(curiosity[order], 98)
            dots = axes.scatter(*points[order].T, 7, curiosity[order], cmap="inferno", zorder=3)
            dots.set_clim(0, most)
        death_y = np.minimum(deaths[:, 1], height - 8)
        axes.scatter(deaths[:, 0], death_y, 110, "red", marker="X", edgecolors="white", zorder=4)
        axes.set(
            xlim=(strip * _STRIP_WIDTH, (strip + 1) * _STRIP_WIDTH), ylim=(height, 0), yticks=[]
        )
    if len(order):
        figure.colorbar(dots, ax=list(all_axes), label="curiosity", fraction=0.02, pad=0.01)
    return png(figure)
