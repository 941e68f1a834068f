"""Drawing in points, which a scale turns into pixels, so that one layout is sharp at any size."""

import copy
import functools
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cv2
import matplotlib
import numpy as np
from matplotlib.ft2font import FT2Font
from PIL import Image, ImageDraw, ImageFont

Colour = tuple[int, int, int]
Points = Sequence[tuple[float, float]] | np.ndarray

BACKGROUND: Colour = (20, 22, 30)
TEXT: Colour = (232, 232, 232)
MUTED: Colour = (160, 165, 180)
TRACK: Colour = (42, 46, 60)
BAR: Colour = (104, 136, 252)  # the policy and the game's reward
ACCENT: Colour = (252, 160, 68)  # curiosity
GOOD: Colour = (88, 216, 84)
BAD: Colour = (248, 88, 88)

LEFT, CENTRE, RIGHT = 0.0, 0.5, 1.0

_FONTS = Path(matplotlib.get_data_path()) / "fonts" / "ttf"
_FONT_FILES = {False: _FONTS / "DejaVuSans.ttf", True: _FONTS / "DejaVuSans-Bold.ttf"}  # by bold
_SMALLEST_TEXT = 8  # points
_LEAST_FILL = 0.8  # a picture may leave this much of its room's side to be a whole multiple
_SUBPIXEL_BITS = 4
_UNDRAWN = object()


def missing_characters(text: str) -> str:
    font = FT2Font(str(_FONT_FILES[True]))
    return "".join(dict.fromkeys(c for c in text if not font.get_char_index(ord(c))))


@functools.lru_cache(maxsize=64)
def _font(pixels: int, bold: bool) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(_FONT_FILES[bold], pixels)


@functools.lru_cache(maxsize=1024)
def _lettering(
    text: str, colour: Colour, pixels: int, smallest: int, bold: bool, room: int
) -> tuple[np.ndarray, int]:
    """Return the text's picture and its baseline's row. Rendering is slow and holds the GIL."""
    font = _font(pixels, bold)
    while (width := font.getlength(text)) > room and len(text) > 1:
        if pixels > smallest:
            font = _font(pixels := pixels - 1, bold)
        else:
            text = text[: min(len(text) - 2, int(len(text) * room / width))] + "…"
    ascent, descent = font.getmetrics()
    tile = Image.new("RGB", (int(width) + 1, ascent + descent), BACKGROUND)
    ImageDraw.Draw(tile).text((0, 0), text, colour, font)
    return np.asarray(tile), ascent


class Canvas:
    """Its picture has even sides, as H.264 needs."""

    def __init__(self, width: float, height: float, scale: float = 1) -> None:
        self.width, self.height, self.scale = width, height, scale
        rows, columns = (2 * max(1, round(side * scale / 2)) for side in (height, width))
        self.picture = np.empty((rows, columns, 3), np.uint8)
        self._drawn: dict[str, Any] = {}
        self.fill(BACKGROUND)

    def part(self, x: float, y: float, width: float, height: float) -> "Canvas":
        """Return a canvas that draws on this rectangle alone."""
        part, scale = copy.copy(self), self.scale
        part.width, part.height = width, height
        part.picture = self.picture[
            round(y * scale) : round((y + height) * scale),
            round(x * scale) : round((x + width) * scale),
        ]
        return part

    def needs(self, name: str, content: Any) -> bool:
        """Return whether the part with this name last showed something else."""
        is_new = self._drawn.get(name, _UNDRAWN) != content
        self._drawn[name] = content
        return is_new

    def fill(self, colour: Colour = BACKGROUND) -> "Canvas":
        if self.picture.size:
            cv2.rectangle(self.picture, (0, 0), self.picture.shape[1::-1], colour, cv2.FILLED)
        return self

    def box(self, x: float, y: float, width: float, height: float, colour: Colour) -> None:
        left, top, right, bottom = (round(n * self.scale) for n in (x, y, x + width, y + height))
        if right > left and bottom > top:
            cv2.rectangle(self.picture, (left, top), (right - 1, bottom - 1), colour, cv2.FILLED)

    def text(
        self,
        text: str,
        x: float,
        baseline: float,
        colour: Colour = TEXT,
        size: float = 12,
        *,
        bold: bool = False,
        align: float = LEFT,
        room: float | None = None,
    ) -> float:
        """Write on the background, smaller if it would not fit. Return where the text ends."""
        if not text:
            return x
        if room is None:
            room = {LEFT: self.width - x, RIGHT: x, CENTRE: 2 * min(x, self.width - x)}[align]
        scale = self.scale
        pixels, smallest = (max(1, round(points * scale)) for points in (size, _SMALLEST_TEXT))
        tile, ascent = _lettering(text, colour, pixels, smallest, bold, int(room * scale))
        left = round(x * scale - align * tile.shape[1])
        self._paste(tile, left, round(baseline * scale) - ascent)
        return (left + tile.shape[1]) / scale

    def image(self, image: np.ndarray, whole_pixels: bool = False) -> None:
        """Draw it in the middle, as large as fits, and without blur."""
        rows, columns = self.picture.shape[:2]
        zoom = min(rows / image.shape[0], columns / image.shape[1])
        if whole_pixels and int(zoom) >= _LEAST_FILL * zoom:
            zoom = int(zoom)
        width, height = (max(1, round(side * zoom)) for side in image.shape[1::-1])
        # When it enlarges, INTER_AREA blends only the pixels that straddle an edge.
        method = cv2.INTER_NEAREST if zoom % 1 == 0 else cv2.INTER_AREA
        resized = cv2.resize(image, (width, height), interpolation=method)
        self._paste(np.atleast_3d(resized), (columns - width) // 2, (rows - height) // 2)

    def line(self, points: Points, colour: Colour, width: float = 1) -> None:
        thickness = max(1, round(width * self.scale))
        corners = [self._subpixels(points)]
        cv2.polylines(self.picture, corners, False, colour, thickness, cv2.LINE_AA, _SUBPIXEL_BITS)

    def polygon(self, points: Points, colour: Colour) -> None:
        cv2.fillPoly(self.picture, [self._subpixels(points)], colour, cv2.LINE_AA, _SUBPIXEL_BITS)

    def _subpixels(self, points: Points) -> np.ndarray:
        return (np.nan_to_num(points) * self.scale * 2**_SUBPIXEL_BITS).astype(np.int32)

    def _paste(self, tile: np.ndarray, left: int, top: int) -> None:
        tile = tile[max(-top, 0) :, max(-left, 0) :]
        target = self.picture[max(top, 0) :, max(left, 0) :][: tile.shape[0], : tile.shape[1]]
        target[:] = tile[: target.shape[0], : target.shape[1]]
