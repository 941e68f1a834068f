"""The stage's map at its own size, with the crowd on it and a cross wherever a player died."""

import cv2
import numpy as np

from mario_a3c.games.maps import Sprites, StageMap
from mario_a3c.playing.endings import DIED
from mario_a3c.viewing.crowd.tracks import Tracks

_OUTLINE = (0, 0, 0)
_CROSS_ARM = 3  # pixels
_CROSS_COLOUR = (252, 252, 252)  # with its outline, it shows against sky, bricks and black alike
_CROSS_OUTLINE = (168, 16, 0)


class World:
    """Draw its steps in order, since the crosses stay."""

    def __init__(self, stage: StageMap, sprites: Sprites, tracks: Tracks) -> None:
        self._ground = stage.picture.copy()
        self._picture = self._ground.copy()
        self._centre = [side + 1 for side in sprites.centre]  # the outline adds a pixel
        self._poses = {}  # each one's colours and mask, by its number
        for pose, number in tracks.poses.items():
            self._poses[number] = _outlined(sprites.picture(pose))
        deaths = [fate for fate in tracks.fates if fate.episode["ending"] == DIED]
        self._unmarked = sorted(deaths, key=lambda fate: fate.step, reverse=True)

    def draw(self, step: float, figures: np.ndarray) -> np.ndarray:
        """Return the map with these FIGUREs on it. Each picture overwrites the one before."""
        while self._unmarked and self._unmarked[-1].step <= step:
            sprite = self._unmarked.pop().sprite
            if sprite:
                self._mark(round(sprite.x), round(sprite.y))
        self._picture[:] = self._ground
        for x, y, pose, _ in figures.tolist():
            self._stamp(x - self._centre[0], y - self._centre[1], *self._poses[pose])
        return self._picture

    def _mark(self, x: int, y: int) -> None:
        """One who fell off the map is marked at its lower edge."""
        y = min(y, len(self._ground) - 2 * _CROSS_ARM)
        arm = _CROSS_ARM
        for colour, thickness in ((_CROSS_OUTLINE, 2), (_CROSS_COLOUR, 1)):
            cv2.line(self._ground, (x - arm, y - arm), (x + arm, y + arm), colour, thickness)
            cv2.line(self._ground, (x - arm, y + arm), (x + arm, y - arm), colour, thickness)

    def _stamp(self, left: int, top: int, colours: np.ndarray, mask: np.ndarray) -> None:
        height, width = mask.shape
        bottom = max(top + height, 0)
        right = max(left + width, 0)
        target = self._picture[max(top, 0) : bottom, max(left, 0) : right]
        if target.size:
            rows = slice(max(-top, 0), max(-top, 0) + target.shape[0])
            columns = slice(max(-left, 0), max(-left, 0) + target.shape[1])
            cv2.copyTo(colours[rows, columns], mask[rows, columns], target)


def _outlined(rgba: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return a pose's colours and mask. Without an outline, a pack would melt into one blot."""
    padded = np.pad(rgba, ((1, 1), (1, 1), (0, 0)))
    colours = np.where(padded[..., 3:] > 0, padded[..., :3], _OUTLINE).astype(np.uint8)
    mask = cv2.dilate(padded[..., 3].copy(), cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3)))
    return colours, mask
