"""A square of the screen that follows Mario, who is found by the colour of his clothes.

Nothing is read from the game's memory. Saved agents depend on every number here.
"""

import cv2
import gymnasium as gym
import numpy as np

from mario_a3c.mario.env import STATUS_BAR_HEIGHT
from mario_a3c.nes import palette
from mario_a3c.wrappers.base import Options, Reset
from mario_a3c.wrappers.images import Grayscale

SIDE, BEHIND, ABOVE_FEET = 192, 56, 96  # pixels
FIRST_CORNER = (120 - BEHIND, 207 - ABOVE_FEET)  # until he is seen: in the middle, on the ground
BACKDROP_ROW = STATUS_BAR_HEIGHT - 1  # whose first pixel fills what lies beyond the screen

# Only he wears these two. Bricks have the same gray as the first, so it is drawn a level lighter.
_BROWN, _CREAM = 0x18, 0x37
SHADES = palette.GRAY + (palette.INDICES == _BROWN)
PLAIN_CLOTHES, FIERY_CLOTHES = SHADES[[_BROWN, _CREAM]].tolist()


class Closeup(Grayscale):
    """From RGB screens. While he is out of sight or flashing, the square stays where it was."""

    def __init__(self, env: gym.Env) -> None:
        super().__init__(env)
        self.observation_space = gym.spaces.Box(0, 255, (SIDE, SIDE), np.uint8)
        self.closeup_corner = FIRST_CORNER  # left and top

    def reset(self, *, seed: int | None = None, options: Options = None) -> Reset:
        self.closeup_corner = FIRST_CORNER
        return super().reset(seed=seed, options=options)

    def observation(self, observation: np.ndarray) -> np.ndarray:
        brown = palette.RGB[_BROWN]
        screen = super().observation(observation) + (cv2.inRange(observation, brown, brown) > 0)
        backdrop, screen = screen[BACKDROP_ROW, 0], screen[STATUS_BAR_HEIGHT:]
        rows, columns = np.nonzero((screen == PLAIN_CLOTHES) | (screen == FIERY_CLOTHES))
        if len(rows):
            middle, feet = (columns.min() + columns.max()) // 2, STATUS_BAR_HEIGHT + rows.max()
            self.closeup_corner = int(middle) - BEHIND, int(feet) - ABOVE_FEET
        left, top = np.add(self.closeup_corner, (SIDE, SIDE - STATUS_BAR_HEIGHT))
        padded = np.pad(screen, SIDE, constant_values=backdrop)
        return padded[top : top + SIDE, left : left + SIDE]
