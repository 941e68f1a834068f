"""Small charts."""

import functools
from collections.abc import Mapping, Sequence

import numpy as np

from mario_a3c.playing.frames import RECENT_STEPS
from mario_a3c.viewing.canvas import RIGHT, TRACK, Canvas, Colour

TITLE_HEIGHT = 19

_RULE: Colour = (80, 85, 102)
_PADDING = 3
_ROOM_FOR_A_NUMBER = 44
_SHOWN_DEVIATIONS = 3  # of a standardised number, which fill its bar


def draw_chart(
    canvas: Canvas,
    title: str,
    now: str,
    lines: Mapping[Colour, Sequence[float]],
    *,
    points: int,
    usual: float = 0,
) -> Canvas:
    """Plot the lines so that they end at the right edge, and return the plot's own canvas.

    `now` is written in the last line's colour. `points` would fill the width. The axis takes in 0
    and `usual`, which is ruled.
    """
    used = canvas.text(title, 0, 12, bold=True, room=canvas.width - _ROOM_FOR_A_NUMBER)
    canvas.text(now, canvas.width, 12, list(lines)[-1], align=RIGHT, room=canvas.width - used - 4)
    plot = canvas.part(0, TITLE_HEIGHT, canvas.width, canvas.height - TITLE_HEIGHT).fill(TRACK)
    low = min(0, *map(min, lines.values()))
    high = max(2 * usual, *map(max, lines.values()))

    def heights(series: Sequence[float]) -> np.ndarray:
        shares = (np.array(series) - low) / (high - low or 1)
        return plot.height - _PADDING - shares * (plot.height - 2 * _PADDING)

    plot.box(0, heights([usual])[0], plot.width, 1, _RULE)
    for colour, series in lines.items():
        points_ago = np.arange(len(series))[::-1]
        xs = plot.width * (1 - points_ago / max(points - 1, 1))
        plot.line(np.stack([xs, heights(series)], 1), colour)
    return plot


draw_recent = functools.partial(draw_chart, points=RECENT_STEPS)


def draw_numbers(canvas: Canvas, numbers: np.ndarray, colour: Colour) -> None:
    """Draw standardised numbers as bars from the middle, as many as there is room for."""
    canvas.fill(TRACK)
    middle = canvas.height / 2
    heights = middle * np.clip(numbers[: int(canvas.width)] / _SHOWN_DEVIATIONS, -1, 1)
    pitch = canvas.width / len(heights)
    for index, height in enumerate(heights.tolist()):
        canvas.box(index * pitch, middle - max(height, 0), max(pitch - 1, 1), abs(height), colour)


def rounded(score: float) -> str:
    return f"{score:,.0f}" if abs(score) >= 100 else f"{score:.3g}"
