"""`--noise` for a compiled batch, with the same bytes as the wrappers give."""

from collections.abc import Callable

import numpy as np

from mario_a3c.games.batch import Batch, BatchWrapper, Outcome
from mario_a3c.settings.groups.game import GameSettings
from mario_a3c.wrappers.base import Options
from mario_a3c.wrappers.noise import NOISES, Static


class NoisyBatch(BatchWrapper):
    """Covers the top of each newest frame. Stacks shift in place, so older frames stay covered.

    `generator_of` gives the generator that a slot's game has drawn from since its last reset.
    """

    def __init__(
        self,
        games: Batch,
        generator_of: Callable[[int], np.random.Generator],
        settings: GameSettings,
    ) -> None:
        super().__init__(games)
        self._generator_of = generator_of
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
