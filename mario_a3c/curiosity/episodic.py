"""ICM's surprise, times how unlike anything earlier in its episode a frame is."""

import itertools
from collections import defaultdict

import cv2
import numpy as np

from mario_a3c.curiosity.base import Experience
from mario_a3c.curiosity.icm import ICM

CAPACITY = 1024
POOLED_SIDE = 14


def pooled_frames(observations: np.ndarray) -> np.ndarray:
    """Average the newest frame of observations [..., H, W, C] down to [..., 14 * 14]."""
    frames = observations[..., -1].reshape(-1, *observations.shape[-3:-1])
    size = (POOLED_SIDE, POOLED_SIDE)
    pooled = [cv2.resize(frame, size, interpolation=cv2.INTER_AREA) for frame in frames]
    # Centred, so that squared norms stay small enough for float32 to subtract them exactly.
    return np.reshape(pooled, (*observations.shape[:-3], -1)).astype(np.float32) - 128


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


class EpisodicICM(ICM):
    def reset(self) -> None:
        self._memories: dict[int, EpisodicMemory] = defaultdict(EpisodicMemory)

    def bonus(self, steps: Experience) -> np.ndarray:
        keys = steps.observations
        if self.settings.novelty_in == "features" and steps.features is not None:
            keys = steps.features
        elif not self.spaces.vector_size:
            keys = pooled_frames(keys)
        novelty = [
            self._memories[game].novelty(keys[:, game], ended)
            for game, ended in enumerate(steps.ended.T)
        ]
        return steps.errors**self.settings.surprise_power * np.stack(novelty, 1)
