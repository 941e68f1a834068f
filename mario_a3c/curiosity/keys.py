"""The short summaries of a frame by which bonuses tell whether it has been seen before."""

import math

import cv2
import numpy as np

from mario_a3c.curiosity.features import PIXEL_DEVIATION
from mario_a3c.curiosity.static import Undistracted

POOLED_SIDE = 14
SHADES = 16

_CONTRAST, _FAINT = 20, 2  # gray levels


def pooled_frames(observations: np.ndarray) -> np.ndarray:
    """Average the newest frame of observations [..., H, W, C] down to [..., 14 * 14]."""
    frames = observations[..., -1].reshape(-1, *observations.shape[-3:-1])
    size = (POOLED_SIDE, POOLED_SIDE)
    pooled = [cv2.resize(frame, size, interpolation=cv2.INTER_AREA) for frame in frames]
    # Centred, so that squared norms stay small enough for float32 to subtract them exactly.
    return np.reshape(pooled, (*observations.shape[:-3], -1)).astype(np.float32) - 128


def shapes(observations: np.ndarray) -> np.ndarray:
    """Return pooled frames at one contrast, without their bands of sky and ground.

    In plain pixels, a night stage pays several times as much as a day stage, however well known.
    """
    pooled = pooled_frames(observations)
    rows = pooled.reshape(-1, POOLED_SIDE)
    relief = (rows - rows.mean(1, keepdims=True)).reshape(pooled.shape)
    return relief * (_CONTRAST / (relief.std(-1, keepdims=True) + _FAINT))


def shades(observations: np.ndarray) -> np.ndarray:
    """Return how much of the newest frame has each shade: what is in view, but not where."""
    frames = observations[..., -1].reshape(-1, math.prod(observations.shape[-3:-1]))
    counts = [np.bincount(frame // (256 // SHADES), minlength=SHADES) for frame in frames]
    shares = np.reshape(counts, (*observations.shape[:-3], SHADES)) / frames.shape[1]
    return 255 * np.sqrt(shares, dtype=np.float32)  # so that distances are Hellinger's


_KEYS = {"pixels": pooled_frames, "features": pooled_frames, "shapes": shapes, "shades": shades}


class Keyed(Undistracted):
    """A bonus that compares observations by their keys. A vector is its own key."""

    def _keys(self, observations: np.ndarray) -> np.ndarray:
        if self.spaces.vector_size:
            return observations
        return _KEYS[self.settings.novelty_in](observations)

    def _gray_keys(self, observations: np.ndarray) -> np.ndarray:
        """Return keys in which one distance means about the same for frames and for vectors."""
        return self._keys(observations) * (PIXEL_DEVIATION if self.spaces.vector_size else 1)

    @property
    def _key_size(self) -> int:
        return self._keys(np.zeros((1, *self.spaces.shape), np.uint8)).size
