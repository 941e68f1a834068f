"""How unlike anything earlier in its episode a frame is: alone, or times ICM's surprise."""

import itertools
from collections import defaultdict

import numpy as np

from mario_a3c.curiosity.base import Experience
from mario_a3c.curiosity.icm import ICM
from mario_a3c.curiosity.keys import Keyed

CAPACITY = 1024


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


class Episodic(Keyed):
    def reset(self) -> None:
        self._memories: dict[int, EpisodicMemory] = defaultdict(EpisodicMemory)

    def bonus(self, steps: Experience) -> np.ndarray:
        return self._novelty(self._keys(steps.observations), steps.ended)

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
