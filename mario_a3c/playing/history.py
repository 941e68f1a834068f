"""What a watcher remembers of the episode in play. It is bounded, however long the episode is."""

from collections import deque

import cv2
import numpy as np

from mario_a3c.curiosity.reading import Reading
from mario_a3c.playing.frames import RECENT_STEPS, RecapStep

_LONGEST_RECAP = 256
_THUMBNAIL_SIDE = 160


class History:
    """The recent numbers for the charts, and a sample of the whole episode."""

    def __init__(self) -> None:
        self.steps = 0
        self.total_reward = 0.0
        self.rewards = deque[float](maxlen=RECENT_STEPS)
        self.values = deque[float](maxlen=RECENT_STEPS)
        self.bonuses = deque[float](maxlen=RECENT_STEPS)
        self.surprises = deque[float](maxlen=RECENT_STEPS)
        self.baselines = deque[float](maxlen=RECENT_STEPS)
        self.recap: list[RecapStep] = []
        self._recap_stride = 1

    def add_step(
        self, reward: float, value: float | None, reading: Reading | None, screens: list[np.ndarray]
    ) -> None:
        """`screens` are those of the step's frames, or none if the game is not filmed."""
        self.total_reward += reward
        self.rewards.append(reward)
        if value is not None:
            self.values.append(value)
        if reading:
            self.bonuses.append(reading.bonus)
            if reading.surprise is not None:
                self.surprises.append(reading.surprise)
            if reading.baseline is not None:
                self.baselines.append(reading.baseline)
        if screens:
            self._add_to_recap(screens[-1], value, reading.bonus if reading else None)
        self.steps += 1

    def _add_to_recap(self, screen: np.ndarray, value: float | None, bonus: float | None) -> None:
        if self.steps % self._recap_stride:
            return
        thumbnail = _thumbnail(screen)
        self.recap.append(RecapStep(self.steps, thumbnail, self.total_reward, value, bonus))
        if len(self.recap) > _LONGEST_RECAP:
            self.recap = self.recap[::2]
            self._recap_stride *= 2


def _thumbnail(screen: np.ndarray) -> np.ndarray:
    scale = min(1, _THUMBNAIL_SIDE / max(screen.shape))
    size = [max(1, round(side * scale)) for side in screen.shape[1::-1]]
    return cv2.resize(screen, size)
