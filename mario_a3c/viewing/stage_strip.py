"""A whole stage as a strip, with its flag and with marks for where Mario is."""

import functools

import cv2
import numpy as np

from mario_a3c.games.maps import StageMap
from mario_a3c.viewing.canvas import BACKGROUND, GOOD, TEXT, Canvas, Colour

_BRIGHTNESS = 0.75  # so that the marks stand out
_MARK = 5  # half its width, in points


@functools.lru_cache(maxsize=4)
def _squeezed(stage: StageMap, width: int, height: int) -> np.ndarray:
    picture = cv2.resize(stage.picture, (width, height), interpolation=cv2.INTER_AREA)
    return cv2.convertScaleAbs(picture, alpha=_BRIGHTNESS)


def share_along(stage: StageMap, x: float) -> float:
    return min(max(x / stage.picture.shape[1], 0), 1)


def goal_share(stage: StageMap) -> float:
    """Where there is no flagpole, the way leads on from the strip's end."""
    return 1 if (x := stage.goal_x) is None else share_along(stage, x)


def draw_strip(canvas: Canvas, stage: StageMap, marks: dict[Colour, int]) -> None:
    """`marks` has an x in the stage for each colour."""
    canvas.picture[:] = _squeezed(stage, *canvas.picture.shape[1::-1])
    if stage.goal_x is not None:
        pole = goal_share(stage) * canvas.width
        canvas.box(pole - 1, 2, 2, canvas.height - 4, TEXT)
        canvas.polygon([(pole - 1, 2), (pole - 14, 7), (pole - 1, 13)], GOOD)
    for colour, x in marks.items():
        at, foot = share_along(stage, x) * canvas.width, canvas.height
        for edge, ink in ((1.5, BACKGROUND), (0, colour)):
            canvas.box(at - 1 - edge, 0, 2 + 2 * edge, foot, ink)
            half = _MARK + 2 * edge
            canvas.polygon([(at - half, 0), (at + half, 0), (at, 2 * half)], ink)
