"""Tints the parts of a game's screen that a saliency map marks."""

from typing import NamedTuple

import cv2
import numpy as np

from mario_a3c.playing.frames import Frame
from mario_a3c.viewing.canvas import Colour

_STRONGEST_TINT = 0.7


class Overlay(NamedTuple):
    label: str
    colour: Colour  # one that the games seldom use


OVERLAYS = {
    "action": Overlay("Red: what moved the action", (255, 0, 60)),
    "curiosity": Overlay("Yellow: what surprised it", (255, 255, 0)),
}


def tinted(frame: Frame, overlay: str) -> np.ndarray:
    """Return the frame's screen, with the map laid over the part of it that the agent sees."""
    screen = frame.screen
    screen_size = screen.shape[1::-1]
    left, top, width, height = frame.record.view or (0, 0, *screen_size)
    heat = cv2.resize(frame.record.explanations[overlay]().astype(np.float32), (width, height))
    shift = np.array([[1, 0, left], [0, 1, top]], np.float32)
    share = _STRONGEST_TINT * cv2.warpAffine(heat, shift, screen_size)
    tint = np.full_like(screen, OVERLAYS[overlay].colour)
    return cv2.blendLinear(screen, tint, 1 - share, share)
