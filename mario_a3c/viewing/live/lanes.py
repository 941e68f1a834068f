"""One stage's share of the live map. Lengths are in pixels."""

import math
from typing import Any

import cv2
import numpy as np

from mario_a3c.viewing.live.surveyor import Survey

# How much a stage may be stretched to fill the width: a lot if it has only one low row.
_MOST_STRETCH_OF_ONE_ROW = 3
_MOST_STRETCH = 1.25


class Lane:
    """A stage, cut into as many rows as suit a box of this left, top, width and height."""

    def __init__(self, survey: Survey, box: tuple[int, int, int, int], gap: int) -> None:
        self.area = survey.area
        self._left, self._top, width, height = box
        stage_height, stage_width = survey.picture.shape[:2]
        rows = max(1, round(math.sqrt(height * stage_width / (stage_height * width))))
        widest_zoom = width * rows / stage_width
        self.zoom = min(widest_zoom, max(1, height // rows - gap) / stage_height)
        stretch = _MOST_STRETCH_OF_ONE_ROW if rows == 1 else _MOST_STRETCH
        self._row_width = max(1, int(min(widest_zoom, stretch * self.zoom) * stage_width / rows))
        self._row_height = max(1, round(self.zoom * stage_height))
        self._pitch = self._row_height + gap
        self._zoom_x = rows * self._row_width / stage_width
        size = (rows * self._row_width, self._row_height)
        self._strip = cv2.resize(survey.picture, size, interpolation=cv2.INTER_AREA)

    def paint(self, picture: np.ndarray, brightness: float) -> None:
        strip = cv2.convertScaleAbs(self._strip, alpha=brightness)
        for index, row in enumerate(np.hsplit(strip, strip.shape[1] // self._row_width)):
            target = picture[self._top + index * self._pitch :, self._left :]
            target[: self._row_height, : self._row_width] = row[: len(target)]

    def locate(self, xs: np.ndarray, ys: np.ndarray) -> tuple[Any, Any]:
        """From points of the stage to pixels. One that is off the stage goes to its edge."""
        along = np.clip(xs * self._zoom_x, 0, self._strip.shape[1] - 1).astype(int)
        down = np.clip(ys * self.zoom, 0, self._row_height - 1).astype(int)
        rows, across = np.divmod(along, self._row_width)
        return self._left + across, self._top + rows * self._pitch + down
