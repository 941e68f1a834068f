"""A square of the screen that follows Mario, who is found by the colour of his clothes.

Nothing is read from the game's memory. Saved agents depend on every number here.
"""

import cv2
import gymnasium as gym
import numpy as np
from mario_a3c.wrappers.base import Options, Reset
from mario_a3c.wrappers.images import Grayscale, image_shape, image_space

_SCREEN_SHAPE = (240, 256, 3)
FIRST_ROW = 32  # those above are the status bar, which is left out
BACKDROP_ROW = FIRST_ROW - 1  # whose first pixel fills what lies beyond the screen

# The square, in pixels, and how far it reaches to Mario's left and above his feet.
SIDE = 192
BEHIND = 56
ABOVE_FEET = 96
FIRST_CORNER = (120 - BEHIND, 207 - ABOVE_FEET)  # until he is seen: in the middle, on the ground

# Only Mario has these grays. His brown would equal a brick's 124, so it is made 1 lighter.
BROWN = np.array([172, 124, 0], np.uint8)
PLAIN_CLOTHES = 125
FIERY_CLOTHES = 226


class Closeup(Grayscale):
    """Turn RGB screens of Super Mario Bros. [240, 256, 3] into a gray square [192, 192] around him.

    While he is out of sight or flashing, the square stays where it was.
    """

    def __init__(self, env: gym.Env) -> None:
        if image_shape(env) != _SCREEN_SHAPE:
            raise ValueError(f"Closeup needs screens of {_SCREEN_SHAPE}, not {image_shape(env)}")
        super().__init__(env)
        self.observation_space = image_space(SIDE, SIDE)
        self.corner = FIRST_CORNER  # left and top

    def reset(self, *, seed: int | None = None, options: Options = None) -> Reset:
        self.corner = FIRST_CORNER
        return super().reset(seed=seed, options=options)

    def screen_area(self) -> tuple[int, int, int, int]:
        """Return the left, top, width and height of the part of the screen that it shows."""
        left, top = self.corner
        return left, top, SIDE, SIDE

    def observation(self, observation: np.ndarray) -> np.ndarray:
        is_brown = cv2.inRange(observation, BROWN, BROWN) > 0
        gray = super().observation(observation) + is_brown
        backdrop = gray[BACKDROP_ROW, 0]
        screen = gray[FIRST_ROW:]
        rows, columns = np.nonzero((screen == PLAIN_CLOTHES) | (screen == FIERY_CLOTHES))
        if len(rows):
            middle = (columns.min() + columns.max()) // 2
            feet = FIRST_ROW + rows.max()
            self.corner = int(middle) - BEHIND, int(feet) - ABOVE_FEET
        left, top = np.add(self.corner, (SIDE, SIDE - FIRST_ROW))
        padded = np.pad(screen, SIDE, constant_values=backdrop)
        return padded[top : top + SIDE, left : left + SIDE]
