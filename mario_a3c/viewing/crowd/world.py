"""The stage's map at its own size, with the crowd on it and a cross wherever a player died."""

import cv2
import numpy as np

from mario_a3c.games.maps import Sprites, StageMap
from mario_a3c.playing.endings import DIED
from mario_a3c.viewing.crowd.tracks import Tracks
from mario_a3c.viewing.stamps import Stamp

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
        self._poses = {}  # each one's stamp, by its number
        for pose, number in tracks.poses.items():
            self._poses[number] = Stamp.outlined(sprites.picture(pose), _OUTLINE)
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
            self._poses[pose].draw(self._picture, x - self._centre[0], y - self._centre[1])
        return self._picture

    def _mark(self, x: int, y: int) -> None:
        """One who fell off the map is marked at its lower edge."""
        y = min(y, len(self._ground) - 2 * _CROSS_ARM)
        arm = _CROSS_ARM
        for colour, thickness in ((_CROSS_OUTLINE, 2), (_CROSS_COLOUR, 1)):
            cv2.line(self._ground, (x - arm, y - arm), (x + arm, y + arm), colour, thickness)
            cv2.line(self._ground, (x - arm, y + arm), (x + arm, y - arm), colour, thickness)
