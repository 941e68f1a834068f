"""A whole stage as a strip, with its flag and with marks for where the players are."""

import functools

import cv2
import numpy as np

from mario_a3c.games.maps import StageMap
from mario_a3c.viewing.canvas import BACKGROUND, GOOD, TEXT, Canvas, Colour

_BRIGHTNESS = 0.75  # so that the marks stand out
_MARK_HALF_WIDTH = 5  # points
_OUTLINE = 1.5


def share_along(stage: StageMap, x: float) -> float:
    """Return how far along the stage an x is, from 0 to 1."""
    return min(max(x / stage.picture.shape[1], 0), 1)


def goal_share(stage: StageMap) -> float:
    """Where there is no flagpole, the way leads on from the strip's end."""
    return 1 if stage.goal_x is None else share_along(stage, stage.goal_x)


def draw_strip(canvas: Canvas, stage: StageMap, marks: dict[Colour, int]) -> None:
    """Fill the canvas with the stage. `marks` has an x in the stage for each colour."""
    canvas.picture[:] = _squeezed(stage, *canvas.picture.shape[1::-1])
    if stage.goal_x is not None:
        pole = goal_share(stage) * canvas.width
        canvas.box(pole - 1, 2, 2, canvas.height - 4, TEXT)
        canvas.polygon([(pole - 1, 2), (pole - 14, 7), (pole - 1, 13)], GOOD)
    for colour, x in marks.items():
        place = share_along(stage, x) * canvas.width
        _draw_mark(canvas, place, BACKGROUND, _OUTLINE)
        _draw_mark(canvas, place, colour, 0)


@functools.lru_cache(maxsize=4)
def _squeezed(stage: StageMap, width: int, height: int) -> np.ndarray:
    picture = cv2.resize(stage.picture, (width, height), interpolation=cv2.INTER_AREA)
    return cv2.convertScaleAbs(picture, alpha=_BRIGHTNESS)


def _draw_mark(canvas: Canvas, x: float, colour: Colour, outline: float) -> None:
    canvas.box(x - 1 - outline, 0, 2 + 2 * outline, canvas.height, colour)
    half = _MARK_HALF_WIDTH + 2 * outline
    canvas.polygon([(x - half, 0), (x + half, 0), (x, 2 * half)], colour)
