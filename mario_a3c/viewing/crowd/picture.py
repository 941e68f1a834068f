"""Lays out one frame of a crowd's film, at any shape. All lengths are in points.

From the top there are a header with the counts, the camera's view, and then the whole stage, with
the learning curve if there is one.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

import cv2
import numpy as np

from mario_a3c.playing.endings import CLEARED, DIED
from mario_a3c.viewing.canvas import (
    ACCENT,
    BACKGROUND,
    BAD,
    CENTRE,
    GOOD,
    MUTED,
    TEXT,
    Canvas,
    Colour,
    whole_zoom,
)
from mario_a3c.viewing.crowd.curve import Curve
from mario_a3c.viewing.style import Size

PLAYING = "playing"
OUT_OF_TIME = "out of time"

_COUNT_COLOURS = {PLAYING: TEXT, CLEARED: GOOD, DIED: BAD, OUT_OF_TIME: MUTED}
_USUAL_WIDTH, _USUAL_HEIGHT = 960, 540
_LEAST_WIDTH, _LEAST_HEIGHT = 540, 360
_NARROW = 760  # below this width the counts have a row of their own
_ROW_HEIGHT = 48
_COUNT_WIDTH = 74
_LEAST_FOOTER = 76
_CURVE_HEIGHT = 110  # where it has a row of its own
_MARGIN = 8
_MOST_OVERVIEW_ROWS = 8
_ROW_COST = 0.85  # one more row is worth it only if the stage is then clearly larger


class Words(NamedTuple):
    """All that is written on a frame."""

    title: str
    subtitle: str
    counts: Mapping[str, int]
    heading: str  # says whose crowd it is, where there are several
    speed: str
    banner: str


class CrowdPicture:
    """Each picture overwrites the one before. With only a height, the shape is 16 by 9."""

    def __init__(self, size: Size | None, curve: Curve | None) -> None:
        height = size.height if size else _USUAL_HEIGHT
        width = size.width if size and size.width else height * _USUAL_WIDTH / _USUAL_HEIGHT
        scale = min(
            math.sqrt(width * height / (_USUAL_WIDTH * _USUAL_HEIGHT)),
            width / _LEAST_WIDTH,
            height / _LEAST_HEIGHT,
        )
        self._canvas = Canvas(width / scale, height / scale, scale)
        self._curve = curve
        self._is_narrow = self._canvas.width < _NARROW

    def draw(self, world: np.ndarray, camera_x: float, words: Words, age: int) -> np.ndarray:
        """`world` is the whole map with the crowd on it. The curve is drawn up to `age`."""
        canvas = self._canvas
        if canvas.needs("map", world.shape):
            canvas.fill()
        header_height = 2 * _ROW_HEIGHT if self._is_narrow else _ROW_HEIGHT
        if canvas.needs("header", (world.shape, words.title, words.subtitle, words.counts)):
            self._write_header(canvas.part(0, 0, canvas.width, header_height).fill(), words)

        # The view is never narrower than it is high.
        room = min(canvas.height - header_height - _LEAST_FOOTER, canvas.width)
        zoom = whole_zoom(round(room * canvas.scale) / len(world))
        view = canvas.part(0, header_height, canvas.width, zoom * len(world) / canvas.scale)
        columns = min(math.ceil(view.picture.shape[1] / zoom), world.shape[1])
        left = int(np.clip(round(camera_x - columns / 2), 0, world.shape[1] - columns))
        view.zoomed(world[:, left : left + columns], zoom)
        _write_over(view, words)

        top = header_height + view.height + _MARGIN / 2
        height = canvas.height - top - _MARGIN / 2
        footer = canvas.part(_MARGIN, top, canvas.width - 2 * _MARGIN, height)
        if self._curve:
            footer, chart = _split(footer)
            if canvas.needs("curve", (world.shape, age)):
                self._curve.draw(chart.fill(), age)
        _draw_overview(footer, world, left, columns)
        return canvas.picture

    def _write_header(self, header: Canvas, words: Words) -> None:
        if self._is_narrow:
            counts = header.part(0, _ROW_HEIGHT, header.width, _ROW_HEIGHT)
            room = header.width - 2 * _MARGIN
            x = header.width / 2
            align = CENTRE
        else:
            width = _COUNT_WIDTH * len(words.counts)
            counts = header.part(header.width - width - _MARGIN, 0, width, _ROW_HEIGHT)
            room = header.width - width - 3 * _MARGIN
            x = _MARGIN
            align = 0
        header.text(words.title, x, 25, TEXT, 22, bold=True, align=align, room=room)
        header.text(words.subtitle, x, 42, MUTED, 12, align=align, room=room)
        pitch = counts.width / len(words.counts)
        for place, (name, count) in enumerate(words.counts.items()):
            middle = (place + 0.5) * pitch
            colour = _COUNT_COLOURS[name]
            counts.text(str(count), middle, 26, colour, 24, bold=True, align=CENTRE, room=pitch)
            counts.text(name, middle, 42, MUTED, 12, align=CENTRE, room=pitch)


def _write_over(view: Canvas, words: Words) -> None:
    _draw_badge(view, words.heading, 0, 0, TEXT, 22)
    _draw_badge(view, words.speed, 1, 0, ACCENT, 14)
    _draw_badge(view, words.banner, 0.5, 0.25, GOOD, 32)


def _draw_badge(
    view: Canvas, text: str, across: float, down: float, colour: Colour, size: float
) -> None:
    """Write on a dark plate. `across` and `down`, from 0 to 1, say where in the view."""
    if not text:
        return
    room = 0.7 * view.width
    nowhere = view.part(0, 0, 0, 0)
    width = nowhere.text(text, 0, 0, colour, size, bold=True, room=room) + size
    height = 1.6 * size
    x = _MARGIN + across * (view.width - width - 2 * _MARGIN)
    y = _MARGIN + down * (view.height - height - 2 * _MARGIN)
    view.box(x, y, width, height, BACKGROUND)
    view.text(text, x + size / 2, y + 1.15 * size, colour, size, bold=True, room=room)


def _split(footer: Canvas) -> tuple[Canvas, Canvas]:
    """Return a part for the whole stage and one for the curve: stacked if there is the height."""
    width, height = footer.width, footer.height
    if height >= _CURVE_HEIGHT + _LEAST_FOOTER:
        top = height - _CURVE_HEIGHT
        return footer.part(0, 0, width, top - _MARGIN), footer.part(0, top, width, _CURVE_HEIGHT)
    half = width / 2 - _MARGIN
    return footer.part(0, 0, half, height), footer.part(width - half, 0, half, height)


def _draw_overview(canvas: Canvas, world: np.ndarray, left: int, columns: int) -> None:
    """Draw the whole stage, in several rows if there is the height, and frame the view."""
    height, width = canvas.picture.shape[:2]
    gap = round(2 * canvas.scale)

    def zoom_for(rows: int) -> float:
        return min(width * rows / world.shape[1], (height / rows - gap) / len(world))

    rows = max(range(1, _MOST_OVERVIEW_ROWS + 1), key=lambda rows: zoom_for(rows) * _ROW_COST**rows)
    zoom = zoom_for(rows)
    row_width = max(1, int(zoom * world.shape[1] / rows))
    row_height = max(1, int(zoom * len(world)))
    # The quicker method would skip pixels if it had to shrink by more than half.
    method = cv2.INTER_LINEAR if zoom >= 0.5 else cv2.INTER_AREA
    strip = cv2.resize(world, (rows * row_width, row_height), interpolation=method)
    corners = (round(left * zoom), 0), (round((left + columns) * zoom) - 1, row_height - 1)
    cv2.rectangle(strip, *corners, TEXT, max(1, round(canvas.scale)))

    x = (width - row_width) // 2
    y = (height - rows * (row_height + gap) + gap) // 2
    for row in np.split(strip, rows, axis=1):
        canvas.picture[y : y + row_height, x : x + row_width] = row
        y += row_height + gap
