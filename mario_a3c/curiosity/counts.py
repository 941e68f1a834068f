"""Sorts frames into kinds, and pays for kinds that have seldom been seen (after Tang et al. 2017).

A count owes nothing to how bright or busy a place is, as a distance or an error does.
"""

from collections import Counter, defaultdict

import numpy as np

from mario_a3c.curiosity.base import Experience
from mario_a3c.curiosity.keys import Keyed

MOST_KINDS = 4096


class Kinds:
    """A key is of the kind of the nearest founder, or if none is within the radius, founds one."""

    def __init__(self, radius: float, size: int) -> None:
        self._reach, self._founders = radius**2 * size, np.empty((0, size), np.float32)

    def __call__(self, keys: np.ndarray) -> np.ndarray:
        kinds, gaps = np.zeros(len(keys), int), np.full(len(keys), np.inf)
        if len(self._founders):
            squared = (self._founders**2).sum(1) - 2 * keys @ self._founders.T
            kinds, gaps = squared.argmin(1), squared.min(1) + (keys**2).sum(1)
        while gaps.max() > self._reach and len(self._founders) < MOST_KINDS:
            founder = keys[(gaps > self._reach).argmax()]
            own = ((keys - founder) ** 2).sum(1)
            kinds[own < gaps], gaps = len(self._founders), np.minimum(gaps, own)
            self._founders = np.vstack([self._founders, founder])
        return kinds


class Counts(Keyed):
    """Each worker counts for itself, and starts again when its run is resumed."""

    def build(self) -> None:
        self._kinds = Kinds(self.settings.novelty_radius, self._key_size)
        self._in_run = np.zeros(MOST_KINDS)

    def reset(self) -> None:
        self._in_episode: dict[int, Counter[int]] = defaultdict(Counter)

    def bonus(self, steps: Experience) -> np.ndarray:
        keys = self._gray_keys(steps.observations[1:])
        kinds = self._kinds(np.concatenate(keys)).reshape(steps.ended.shape)
        rarity, repeats = np.empty(kinds.shape), np.empty(kinds.shape)
        for step, seen in enumerate(kinds):
            np.add.at(self._in_run, seen, 1)
            usual = self._in_run.sum() / np.count_nonzero(self._in_run)
            rarity[step] = usual / self._in_run[seen]
            for game, kind in enumerate(seen.tolist()):
                if steps.ended[step, game]:
                    self._in_episode[game].clear()
                self._in_episode[game][kind] += 1
                repeats[step, game] = self._in_episode[game][kind]
        return rarity**self.settings.surprise_power / repeats**self.settings.novelty_power
