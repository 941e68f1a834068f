"""The window of `train --render`: a game of its own, played with the newest shared weights."""

import dataclasses
import time

from mario_a3c.games.mario.stages import parse_levels
from mario_a3c.playing.network_player import Brain
from mario_a3c.playing.watching import Performance
from mario_a3c.training.shared_model import SharedModel
from mario_a3c.viewing.window import Window

_SECONDS_BETWEEN_UPDATES = 2.0
_DRAWS_PER_SECOND = 30  # drawing takes its time from the workers


class LiveView:
    """A worker's game runs far too fast to watch, and slowing it would slow the training."""

    def __init__(self, model: SharedModel) -> None:
        self._model = model
        self._brain = Brain(model.checkpoint())
        config = self._brain.config
        if parse_levels(config.env):  # the same game, at a small part of the cost of nes-py
            config = dataclasses.replace(config, emulator="builtin")
        self._performance = Performance(self._brain, config, config.seed)
        self._window = Window(
            self._performance.frames(None), self._performance.frames_per_second, _DRAWS_PER_SECOND
        )
        self._updated = time.monotonic()
        self.is_open = True

    def tick(self) -> None:
        if time.monotonic() - self._updated > _SECONDS_BETWEEN_UPDATES:
            self._updated = time.monotonic()
            self._brain.update(self._model.checkpoint())
        if not self._window.tick(self._brain.caption):
            self.close()

    def close(self) -> None:
        if self.is_open:
            self.is_open = False
            self._window.close()
            self._performance.close()
