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
TRACK: Colour = (42, 46, 60)  # behind a bar or a chart
BAR: Colour = (104, 136, 252)  # the policy and the game's reward
ACCENT: Colour = (252, 160, 68)  # curiosity
GOOD: Colour = (88, 216, 84)
BAD: Colour = (248, 88, 88)

# How text is aligned: the share of its width that lies left of its x.
LEFT = 0.0
CENTRE = 0.5
RIGHT = 1.0

_FONTS = Path(matplotlib.get_data_path()) / "fonts" / "ttf"
_PLAIN_FONT = _FONTS / "DejaVuSans.ttf"
_BOLD_FONT = _FONTS / "DejaVuSans-Bold.ttf"
_SMALLEST_TEXT = 8  # points
_LEAST_FILL = 0.9  # of its room's side, which a picture keeps if it shrinks to a whole zoom
_SUBPIXEL_BITS = 4
_UNDRAWN = object()


def missing_characters(text: str) -> str:
    """Return the characters of the text that our font cannot draw."""
    font = FT2Font(str(_BOLD_FONT))
    missing = (character for character in text if not font.get_char_index(ord(character)))
    return "".join(dict.fromkeys(missing))


def whole_zoom(zoom: float) -> float:
    """Round down where that costs little, so that all of a game's pixels are the same size."""
    return int(zoom) if int(zoom) >= _LEAST_FILL * zoom else zoom


@functools.lru_cache(maxsize=64)
def _font(pixels: int, bold: bool) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(_BOLD_FONT if bold else _PLAIN_FONT, pixels)


@functools.lru_cache(maxsize=1024)  # rendering is slow, and holds the GIL
def _lettering(
    text: str, colour: Colour, pixels: int, smallest: int, bold: bool, room: int
) -> tuple[np.ndarray, int]:
    """Return the text's picture and its baseline's row. To fit, it shrinks, and then is cut."""
    font = _font(pixels, bold)
    width = font.getlength(text)
    while width > room and len(text) > 1:
        if pixels > smallest:
            pixels -= 1
            font = _font(pixels, bold)
        else:
            text = text[: min(len(text) - 2, int(len(text) * room / width))] + "…"
        width = font.getlength(text)
    ascent, descent = font.getmetrics()
    tile = Image.new("RGB", (int(width) + 1, ascent + descent), BACKGROUND)
    ImageDraw.Draw(tile).text((0, 0), text, colour, font)
    return np.asarray(tile), ascent


class Canvas:
    """An RGB `picture` of `width` by `height` points, with `scale` pixels to a point.

    The picture has even sides, as H.264 needs.
    """

    def __init__(self, width: float, height: float, scale: float = 1) -> None:
        self.width = width
        self.height = height
        self.scale = scale
        rows, columns = (2 * max(1, round(side * scale / 2)) for side in (height, width))
        self.picture = np.empty((rows, columns, 3), np.uint8)
        self._drawn: dict[str, Any] = {}
        self.fill(BACKGROUND)

    def part(self, x: float, y: float, width: float, height: float, name: str = "") -> "Canvas":
        """Return a canvas that draws on this rectangle alone.

        A part with a `name` keeps its own notes for `needs`, apart from others like it.
        """
        part = copy.copy(self)
        part.width = width
        part.height = height
        left, top, right, bottom = self._in_pixels(x, y, width, height)
        part.picture = self.picture[top:bottom, left:right]
        if name:
            part._drawn = self._drawn.setdefault(name, {})
        return part

    def needs(self, name: str, content: Any) -> bool:
        """Return whether `name` must be drawn again, because it last showed other content."""
        is_new = self._drawn.get(name, _UNDRAWN) != content
        self._drawn[name] = content
        return is_new

    def fill(self, colour: Colour = BACKGROUND) -> "Canvas":
        if self.picture.size:
            cv2.rectangle(self.picture, (0, 0), self.picture.shape[1::-1], colour, cv2.FILLED)
        return self

    def box(self, x: float, y: float, width: float, height: float, colour: Colour) -> None:
        left, top, right, bottom = self._in_pixels(x, y, width, height)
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
        """Write on the background, smaller if it is wider than `room`. Return its width."""
        if not text:
            return 0
        if room is None:
            room = {LEFT: self.width - x, RIGHT: x, CENTRE: 2 * min(x, self.width - x)}[align]
        scale = self.scale
        pixels, smallest = (max(1, round(points * scale)) for points in (size, _SMALLEST_TEXT))
        tile, ascent = _lettering(text, colour, pixels, smallest, bold, int(room * scale))
        self._paste(
            tile, round(x * scale - align * tile.shape[1]), round(baseline * scale) - ascent
        )
        return tile.shape[1] / scale

    def image(self, image: np.ndarray, whole_pixels: bool = False) -> None:
        """Draw it in the middle, as large as fits, and without blur."""
        rows, columns = self.picture.shape[:2]
        zoom = min(rows / image.shape[0], columns / image.shape[1])
        self.zoomed(image, whole_zoom(zoom) if whole_pixels else zoom)

    def zoomed(self, image: np.ndarray, zoom: float) -> None:
        """Draw it in the middle, with `zoom` pixels to each of its own. Any excess is cut off."""
        rows, columns = self.picture.shape[:2]
        width, height = (max(1, round(side * zoom)) for side in image.shape[1::-1])
        # When it enlarges, INTER_AREA blends only the pixels that straddle an edge.
        method = cv2.INTER_NEAREST if zoom % 1 == 0 else cv2.INTER_AREA
        resized = cv2.resize(image, (width, height), interpolation=method)
        self._paste(np.atleast_3d(resized), (columns - width) // 2, (rows - height) // 2)

    def line(self, points: Points, colour: Colour, width: float = 1) -> None:
        thickness = max(1, round(width * self.scale))
        corners = [self._in_subpixels(points)]
        cv2.polylines(self.picture, corners, False, colour, thickness, cv2.LINE_AA, _SUBPIXEL_BITS)

    def polygon(self, points: Points, colour: Colour) -> None:
        corners = [self._in_subpixels(points)]
        cv2.fillPoly(self.picture, corners, colour, cv2.LINE_AA, _SUBPIXEL_BITS)

    def _in_pixels(self, x: float, y: float, width: float, height: float) -> list[int]:
        """Return a rectangle's left, top, right and bottom."""
        return [round(edge * self.scale) for edge in (x, y, x + width, y + height)]

    def _in_subpixels(self, points: Points) -> np.ndarray:
        return (np.nan_to_num(points) * self.scale * 2**_SUBPIXEL_BITS).astype(np.int32)

    def _paste(self, tile: np.ndarray, left: int, top: int) -> None:
        tile = tile[max(-top, 0) :, max(-left, 0) :]
        target = self.picture[max(top, 0) :, max(left, 0) :][: tile.shape[0], : tile.shape[1]]
        target[:] = tile[: target.shape[0], : target.shape[1]]
