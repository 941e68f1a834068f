"""Draws the game with crisp pixels, what mattered in it, and the panel beside it."""

import cv2
import numpy as np

from mario_a3c.playing.player import RoutePlayer
from mario_a3c.playing.watching import StepRecord, WatchedGame
from mario_a3c.viewing import panel
from mario_a3c.viewing.panel import ACCENT, BACKGROUND, enlarged, write

# What each overlay is called, and its colour. Neither is one that the games use much.
OVERLAYS = {
    "action": ("Red: what moved the action", (255, 0, 60)),
    "curiosity": ("Yellow: what surprised it", (255, 255, 0)),
}
BANNER_HEIGHT = 24

_ROUTE_BANNER = "A ROUTE of fixed presses, not an agent"
_STRONGEST_TINT = 0.7


def draw_banner(strip: np.ndarray, text: str, colour: panel.Colour = ACCENT) -> None:
    strip[:] = BACKGROUND
    write(strip, text, 8, len(strip) - 7, colour, 0.48, room=strip.shape[1] - 16)


def _tinted(screen: np.ndarray, record: StepRecord, overlay: str) -> np.ndarray:
    height, width = screen.shape[:2]
    left, top, across, down = record.view or (0, 0, width, height)
    heat = cv2.resize(record.explanations[overlay]().astype(np.float32), (across, down))
    placed = np.array([[1, 0, left], [0, 1, top]], np.float32)
    share = _STRONGEST_TINT * cv2.warpAffine(heat, placed, (width, height))
    tint = np.full_like(screen, OVERLAYS[overlay][1])
    return cv2.blendLinear(screen, tint, 1 - share, share)


class Composer:
    """Makes pictures with even sides, as H.264 needs. Each overwrites the one before."""

    def __init__(self, with_panel: bool) -> None:
        self._panel_width = panel.WIDTH if with_panel else 0
        self._picture: np.ndarray | None = None
        self._drawn: StepRecord | None = None
        self.overlay: str | None = None
        self.labels: list[str] = []  # on the game itself, so that a video with no panel has them

    def compose(
        self, playthrough: WatchedGame, screen: np.ndarray, record: StepRecord
    ) -> np.ndarray:
        labels = [_ROUTE_BANNER] * isinstance(playthrough.match.player, RoutePlayer) + self.labels
        if self.overlay and self.overlay in record.explanations:
            screen = _tinted(screen, record, self.overlay)
            labels.append(OVERLAYS[self.overlay][0])
        scale = max(1, panel.HEIGHT // max(screen.shape[0], screen.shape[1] // 2))
        height, width = scale * screen.shape[0], scale * screen.shape[1]
        if self._picture is None:
            rows = max(panel.HEIGHT, height + height % 2)
            self._picture = np.zeros((rows, width + width % 2 + self._panel_width, 3), np.uint8)
        self._picture[:height, :width] = enlarged(screen, width, height)
        if labels:
            draw_banner(self._picture[height - BANNER_HEIGHT : height, :width], ".  ".join(labels))
        if self._panel_width and self._drawn is not record:
            self._drawn = record
            panel.draw_panel(self._picture[:, -self._panel_width :], record, playthrough)
        return self._picture
