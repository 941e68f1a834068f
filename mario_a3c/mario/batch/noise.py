"""`--noise` for the compiled batch, with the same bytes as the wrappers give."""

import numpy as np

from mario_a3c.games.batch import BatchWrapper, Outcome
from mario_a3c.mario.batch.games import MarioBatch
from mario_a3c.settings.groups.game import GameSettings
from mario_a3c.wrappers.base import Options
from mario_a3c.wrappers.noise import NOISES, Static


class NoisyBatch(BatchWrapper):
    """Covers the top of each newest frame. Stacks shift in place, so older frames stay covered."""

    def __init__(self, games: MarioBatch, settings: GameSettings) -> None:
        super().__init__(games)
        self._generator_of = games.generator
        self._source = NOISES[settings.noise_kind].source
        rows = round(settings.noise * settings.frame_size)
        self._covered = games.observations[:, :rows]  # a view, [B, rows, width, frames]
        self._noises: dict[int, Static] = {}

    def reset(self, slot: int, seed: int | None = None, options: Options = None) -> None:
        super().reset(slot, seed, options)
        noise = self._source(self._covered.shape[1:3], self._generator_of(slot))
        self._noises[slot] = noise
        self._covered[slot] = noise.next_frame()[..., None]

    def step(self, actions: np.ndarray, slots: np.ndarray) -> Outcome:
        outcome = super().step(actions, slots)
        for slot in slots.tolist():
            self._covered[slot, ..., -1] = self._noises[slot].next_frame()
        return outcome
