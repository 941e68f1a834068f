"""A square of the screen that follows Mario, who is found by the colour of his clothes.

Nothing is read from the game's memory. Saved agents depend on every number here.
"""

import cv2
import gymnasium as gym
import numpy as np

from mario_a3c.mario.rules.screen import STATUS_BAR_HEIGHT
from mario_a3c.nes import palette
from mario_a3c.wrappers.base import Options, Reset
from mario_a3c.wrappers.images import Grayscale

# The square, in pixels, and how far it reaches to Mario's left and above his feet.
SIDE = 192
BEHIND = 56
ABOVE_FEET = 96
FIRST_CORNER = (120 - BEHIND, 207 - ABOVE_FEET)  # until he is seen: in the middle, on the ground
BACKDROP_ROW = STATUS_BAR_HEIGHT - 1  # whose first pixel fills what lies beyond the screen

# Only Mario has these two colours. In gray his brown would equal a brick, so it is made 1 lighter.
_BROWN = 0x18
_CREAM = 0x37
SHADES = palette.GRAY + (palette.INDICES == _BROWN)
PLAIN_CLOTHES, FIERY_CLOTHES = SHADES[[_BROWN, _CREAM]].tolist()


class Closeup(Grayscale):
    """Turns RGB screens [240, 256, 3] into a gray square [192, 192] around Mario.

    While he is out of sight or flashing, the square stays where it was.
    """

    def __init__(self, env: gym.Env) -> None:
        super().__init__(env)
        self.observation_space = gym.spaces.Box(0, 255, (SIDE, SIDE), np.uint8)
        self._corner = FIRST_CORNER  # left and top

    def reset(self, *, seed: int | None = None, options: Options = None) -> Reset:
        self._corner = FIRST_CORNER
        return super().reset(seed=seed, options=options)

    def screen_area(self) -> tuple[int, int, int, int]:
        """Return the left, top, width and height of the part of the screen that it shows."""
        left, top = self._corner
        return left, top, SIDE, SIDE

    def observation(self, observation: np.ndarray) -> np.ndarray:
        brown = palette.RGB[_BROWN]
        is_brown = cv2.inRange(observation, brown, brown) > 0
        gray = super().observation(observation) + is_brown
        backdrop = gray[BACKDROP_ROW, 0]
        screen = gray[STATUS_BAR_HEIGHT:]
        rows, columns = np.nonzero((screen == PLAIN_CLOTHES) | (screen == FIERY_CLOTHES))
        if len(rows):
            middle = (columns.min() + columns.max()) // 2
            feet = STATUS_BAR_HEIGHT + rows.max()
            self._corner = int(middle) - BEHIND, int(feet) - ABOVE_FEET
        left, top = np.add(self._corner, (SIDE, SIDE - STATUS_BAR_HEIGHT))
        padded = np.pad(screen, SIDE, constant_values=backdrop)
        return padded[top : top + SIDE, left : left + SIDE]
