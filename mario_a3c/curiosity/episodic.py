"""How unlike anything earlier in its episode a frame is: alone, or times ICM's surprise."""

import itertools
import math
from collections import defaultdict

import cv2
import numpy as np

from mario_a3c.curiosity.base import Experience
from mario_a3c.curiosity.features import PIXEL_DEVIATION
from mario_a3c.curiosity.icm import ICM
from mario_a3c.curiosity.static import Undistracted

CAPACITY = 1024
POOLED_SIDE = 14
SHADES = 16


def pooled_frames(observations: np.ndarray) -> np.ndarray:
    """Average the newest frame of observations [..., H, W, C] down to [..., 14 * 14]."""
    frames = observations[..., -1].reshape(-1, *observations.shape[-3:-1])
    size = (POOLED_SIDE, POOLED_SIDE)
    pooled = [cv2.resize(frame, size, interpolation=cv2.INTER_AREA) for frame in frames]
    # Centred, so that squared norms stay small enough for float32 to subtract them exactly.
    return np.reshape(pooled, (*observations.shape[:-3], -1)).astype(np.float32) - 128


def shades(observations: np.ndarray) -> np.ndarray:
    """Return how much of the newest frame has each shade: what is in view, but not where."""
    frames = observations[..., -1].reshape(-1, math.prod(observations.shape[-3:-1]))
    counts = [np.bincount(frame // (256 // SHADES), minlength=SHADES) for frame in frames]
    shares = np.reshape(counts, (*observations.shape[:-3], SHADES)) / frames.shape[1]
    return 255 * np.sqrt(shares, dtype=np.float32)  # so that distances are Hellinger's


class EpisodicMemory:
    """The last `CAPACITY` keys of one environment's current episode."""

    def __init__(self) -> None:
        self._keys: np.ndarray | None = None

    def novelty(self, keys: np.ndarray, ended: np.ndarray) -> np.ndarray:
        """Return the RMS distance from each of keys[1:] to the nearest earlier key in its episode.

        `keys` is [T + 1, D] and `ended` is [T]. The key after an end starts an episode and gets 0.
        """
        distances = np.zeros(len(keys), np.float32)
        starts = [0, *(np.flatnonzero(ended) + 1).tolist(), len(keys)]
        for start, stop in itertools.pairwise(starts):
            if start > 0 or self._keys is None:
                self._keys = keys[start : start + 1]
            new = keys[start + 1 : stop]
            known = np.concatenate([self._keys, new])
            norms = np.einsum("kd,kd->k", known, known)
            squared = norms[len(self._keys) :, None] + norms - 2 * new @ known.T
            earlier = np.tri(len(new), len(known), len(self._keys) - 1, dtype=bool)
            distances[start + 1 : stop] = squared.min(1, where=earlier, initial=np.inf)
            self._keys = known[-CAPACITY:]
        return np.sqrt(np.maximum(distances[1:], 0) / keys.shape[1])


class Episodic(Undistracted):
    def reset(self) -> None:
        self._memories: dict[int, EpisodicMemory] = defaultdict(EpisodicMemory)

    def bonus(self, steps: Experience) -> np.ndarray:
        return self._novelty(self._keys(steps.observations), steps.ended)

    def _keys(self, observations: np.ndarray) -> np.ndarray:
        if self.spaces.vector_size:
            return observations
        return (shades if self.settings.novelty_in == "shades" else pooled_frames)(observations)

    def _gray_keys(self, observations: np.ndarray) -> np.ndarray:
        """Return keys in which one distance means about the same for frames and for vectors."""
        return self._keys(observations) * (PIXEL_DEVIATION if self.spaces.vector_size else 1)

    @property
    def _key_size(self) -> int:
        return self._keys(np.zeros((1, *self.spaces.shape), np.uint8)).size

    def _novelty(self, keys: np.ndarray, ended: np.ndarray) -> np.ndarray:
        games = range(ended.shape[1])
        distances = [self._memories[game].novelty(keys[:, game], ended[:, game]) for game in games]
        return np.stack(distances, 1) ** self.settings.novelty_power


class EpisodicICM(Episodic, ICM):
    def bonus(self, steps: Experience) -> np.ndarray:
        assert steps.features is not None
        in_features = self.settings.novelty_in == "features"
        keys = steps.features if in_features else self._keys(steps.observations)
        return steps.errors**self.settings.surprise_power * self._novelty(keys, steps.ended)
