"""A run's learning curve, which grows beneath the crowd as the film passes through its ages."""

import numpy as np

from mario_a3c.storage.jsonl import read_rows
from mario_a3c.storage.run_directory import RunDirectory
from mario_a3c.viewing.canvas import ACCENT, GOOD, MUTED, RIGHT, TEXT, TRACK, Canvas
from mario_a3c.viewing.charts import rounded

_MOST_POINTS = 400
_TITLE_HEIGHT = 16
_PADDING = 4


class Curve:
    """The mean distance of the training episodes, up to the run's `last_step`."""

    def __init__(self, run: RunDirectory, last_step: int) -> None:
        self._last_step = last_step
        points = {}  # one for each of the axis's slots, however long the log is
        for row in read_rows(run.metrics):
            if "mean_distance" in row and row["step"] <= last_step:
                points[row["step"] * _MOST_POINTS // last_step] = row["step"], row["mean_distance"]
        self._points = np.array(sorted(points.values()), float).reshape(-1, 2)
        clears = (row["step"] for row in read_rows(run.episodes) if row.get("flag"))
        self._first_clear = next(clears, None)

    def draw(self, canvas: Canvas, step: int) -> None:
        """Draw as much of it as was known after this step."""
        known = self._points[self._points[:, 0] <= step]
        title = "Mean distance in training"
        if len(known):
            title += f": {rounded(known[-1, 1])}"
        used = canvas.text(title, 0, 11, TEXT, 11, bold=True)
        plot = canvas.part(0, _TITLE_HEIGHT, canvas.width, canvas.height - _TITLE_HEIGHT)
        plot.fill(TRACK)
        points_per_step = (plot.width - _PADDING) / self._last_step

        note = f"{self._last_step:,} steps in all"
        colour = MUTED
        if self._first_clear is not None and self._first_clear <= step:
            note = f"first clear at step {self._first_clear:,}"
            colour = ACCENT
            plot.box(self._first_clear * points_per_step, 0, 1.5, plot.height, ACCENT)
        canvas.text(note, canvas.width, 11, colour, 11, align=RIGHT, room=canvas.width - used - 8)

        if len(known):
            shares = known[:, 1] / max(self._points[:, 1].max(), 1)
            xs = known[:, 0] * points_per_step
            ys = plot.height - _PADDING - shares * (plot.height - 2 * _PADDING)
            plot.line(np.stack([xs, ys], 1), GOOD, 1.5)
            plot.box(xs[-1] - 2.5, ys[-1] - 2.5, 5, 5, TEXT)
