"""The window of `train --render`: a game of its own, played with the newest shared weights."""

import dataclasses
import time

from mario_a3c.games.families import find_game
from mario_a3c.games.settings import GameSettings
from mario_a3c.playing.match import Match
from mario_a3c.playing.network_player import NetworkPlayer
from mario_a3c.playing.watching import WatchedGame
from mario_a3c.training.shared_model import SharedModel
from mario_a3c.viewing.window import Window

_SECONDS_BETWEEN_UPDATES = 2.0
_DRAWS_PER_SECOND = 30  # drawing takes its time from the workers


class LiveView:
    """A worker's game runs far too fast to watch, and slowing it would slow the training."""

    def __init__(self, model: SharedModel) -> None:
        self._model = model
        self._player = NetworkPlayer(model.checkpoint())
        config = self._player.checkpoint.config
        game = find_game(config.env).for_validation()
        settings = dataclasses.replace(config.only(GameSettings), emulator=game.emulator)
        self._playthrough = WatchedGame(Match(self._player, game, settings, config.seed))
        self._window = Window(
            self._playthrough, self._playthrough.frames(None), most_draws=_DRAWS_PER_SECOND
        )
        self._updated = time.monotonic()
        self.is_open = True

    def tick(self) -> None:
        if time.monotonic() - self._updated > _SECONDS_BETWEEN_UPDATES:
            self._updated = time.monotonic()
            self._player.update(self._model.checkpoint())
        if not self._window.tick():
            self.close()

    def close(self) -> None:
        if self.is_open:
            self.is_open = False
            self._window.close()
            self._playthrough.close()
