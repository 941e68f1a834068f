"""Draws a player's paths over the picture of a stage."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from mario_a3c.reports import trails
from mario_a3c.reports.charts import GRAY, style

# The marker of each ending, and its area in square points.
_MARKERS = {trails.CLEARED: ("*", 260), trails.DIED: ("X", 90), trails.OUT_OF_TIME: ("o", 60)}
_STRIP_WIDTH = 1140  # about so many pixels of a stage go in one row of its map
_STEPS_AT_FULL_OPACITY = 4000
_LONGEST_STEP = 100  # pixels; anything longer is a pipe or a maze's loop


def draw_paths(axes: Any, survey: trails.Survey, colour: str, line_colour: str = "") -> None:
    """Draw the stage, faded so that the paths stand out, and mark how each ended."""
    height = len(survey.picture)
    axes.imshow((0.45 * survey.picture + 136).astype(np.uint8))
    # Long, wandering episodes get fainter lines, or they would be one blot.
    steps = sum(len(trail.points) for trail in survey.trails)
    alpha = np.clip(_STEPS_AT_FULL_OPACITY / steps, 0.2, 0.6)
    for trail in survey.trails:
        path = trail.points.copy()
        is_jump = np.abs(np.diff(path[:, 0])) > _LONGEST_STEP
        path[1:][is_jump] = np.nan  # which leaves a gap in the line
        axes.plot(*path.T, color=line_colour or colour, alpha=alpha, lw=1)
    for ending, (marker, size) in _MARKERS.items():
        ends = [_last_seen(trail) for trail in survey.trails if trail.ending == ending]
        x, y = np.reshape(ends, (-1, 2)).T
        y = np.clip(y, 12, height - 12)  # a fall ends below the picture
        axes.scatter(x, y, size, colour, marker=marker, edgecolors="white", lw=0.9, zorder=4)
    axes.set(ylim=(height, 0), yticks=[])
    axes.spines[:].set_visible(False)


def _last_seen(trail: trails.Trail) -> np.ndarray:
    """Return the last point on the picture, since an episode may end in another area."""
    on_picture = np.flatnonzero(np.isfinite(trail.points[:, 0]))
    return trail.points[on_picture.max(initial=0)]


def ending_entries() -> list[Line2D]:
    """Return the legend's keys for the markers of `draw_paths`."""
    return [
        Line2D([], [], color=GRAY, marker=marker, ms=0.85 * size**0.5, lw=0, label=ending)
        for ending, (marker, size) in _MARKERS.items()
    ]


@style(10)
def stage_map(survey: trails.Survey, colour: str) -> Figure:
    """Draw the stage in rows, with the furthest episode's steps coloured by their bonus."""
    height, length = survey.picture.shape[:2]
    strips = max(1, round(length / _STRIP_WIDTH))
    width = max(length / strips, 0.75 * _STRIP_WIDTH)
    strip_inches = 11.2 * height / width + 0.35
    figure = Figure(figsize=(12, strips * strip_inches + 0.3), layout="constrained")
    steps = trails.bonuses_along(survey)
    x, y, bonus = steps[np.argsort(steps[:, 2])].T  # the largest bonus is drawn last, on top
    rows = figure.subplots(strips, 1, squeeze=False)[:, 0]
    for strip, axes in enumerate(rows):
        draw_paths(axes, survey, colour, line_colour=GRAY if len(bonus) else colour)
        if len(bonus):
            dots = axes.scatter(x, y, 22, bonus, cmap="inferno_r", zorder=3)
            dots.set_clim(*np.percentile(bonus, [2, 98]))
        axes.set_xlim(strip * width, (strip + 1) * width)
    if len(bonus):
        figure.colorbar(dots, ax=list(rows), label="bonus for a step", fraction=0.02, pad=0.01)
    figure.legend(handles=ending_entries(), loc="outside upper left", ncols=len(_MARKERS))
    return figure
