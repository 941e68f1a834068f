"""Small pictures with a clear background, such as sprites, which are drawn many times over."""

from typing import NamedTuple

import cv2
import numpy as np

from mario_a3c.viewing.canvas import Colour


class Stamp(NamedTuple):
    colours: np.ndarray  # RGB
    mask: np.ndarray  # not 0 where it is opaque

    @classmethod
    def outlined(cls, rgba: np.ndarray, outline: Colour) -> "Stamp":
        """The outline adds a pixel on each side. Without one, a pack would melt into one blot."""
        padded = np.pad(rgba, ((1, 1), (1, 1), (0, 0)))
        colours = np.where(padded[..., 3:] > 0, padded[..., :3], outline).astype(np.uint8)
        cross = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
        return cls(colours, cv2.dilate(padded[..., 3].copy(), cross))

    def draw(self, picture: np.ndarray, left: int, top: int) -> None:
        """What falls outside the picture is cut off."""
        height, width = self.mask.shape
        bottom = max(top + height, 0)
        right = max(left + width, 0)
        target = picture[max(top, 0) : bottom, max(left, 0) : right]
        if target.size:
            rows = slice(max(-top, 0), max(-top, 0) + target.shape[0])
            columns = slice(max(-left, 0), max(-left, 0) + target.shape[1])
            cv2.copyTo(self.colours[rows, columns], self.mask[rows, columns], target)
