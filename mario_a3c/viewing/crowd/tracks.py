"""Plays a crowd's episodes, and keeps where each player was at each step.

The whole crowd is played before it is filmed, so that the film can pace itself. The tracks go to a
temporary file, so that memory does not grow with their length.
"""

import contextlib
import itertools
import tempfile
from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from mario_a3c.games.batch import Batch
from mario_a3c.games.episodes import Episode
from mario_a3c.games.maps import Sprite, Sprites, StageMap
from mario_a3c.playing.endings import describe_ending
from mario_a3c.playing.episodes import play
from mario_a3c.playing.match import Match

# One player at one step. `pose` counts from 1, so that a gap in the file is a player not on show.
FIGURE = np.dtype([("x", np.int16), ("y", np.int16), ("pose", np.uint16), ("is_busy", np.bool_)])

_BUSY_SECONDS = 1.5  # for which a player counts as busy after it has gained ground
_SENT_BACK = 128  # pixels lost in one step, which only a maze or a pipe can do
_BATCHES_AT_ONCE = 4  # as a multiple of a game's usual batch: wide ones make fewer network calls


class Fate(NamedTuple):
    """How one episode ended."""

    step: int
    sprite: Sprite | None  # the player then, if it was on the map
    episode: Episode


class _Progress:
    """Counts a player's steps, and knows when it last gained ground."""

    def __init__(self) -> None:
        self.step = 0
        self.last_gain = 0
        self._x = self._furthest = -np.inf

    def note(self, x: float) -> None:
        if x > self._furthest or x < self._x - _SENT_BACK:
            self._furthest = x
            self.last_gain = self.step
        self._x = x


class Tracks:
    """The first `size` episodes of an evaluation on one stage. Close it to free its file."""

    def __init__(self, match: Match, stage: StageMap, sprites: Sprites, size: int) -> None:
        self.size = size
        self.steps = 0  # of the longest episode, with the scene that ends it
        self.steps_per_second = sprites.frames_per_second / match.settings.frame_skip
        self.fates: list[Fate] = []  # in the order of the episodes
        self.poses: dict[Hashable, int] = {}  # the number of each in a FIGURE
        self._match = match
        self._stage = stage
        self._sprites = sprites
        self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115

    def close(self) -> None:
        self._file.close()

    def play(self) -> None:
        match = self._match
        most = _BATCHES_AT_ONCE * match.game.games_at_once(match.settings)
        width = int(min(self.size, most, match.player.most_games))
        start = (match.player.start_options or {}) | (self._stage.start or {})
        progress = [_Progress() for _ in range(self.size)]
        fates = {}
        with contextlib.closing(match.game.batch(match.settings, width)) as games:
            for turn in play(match.player, games, range(self.size), match.seed, stages=[start]):
                finished = {episode["episode"]: episode for episode in turn.finished}
                for row, (slot, number) in enumerate(turn.numbers.items()):
                    own = progress[number]
                    sprite = self._sprites.now(games, slot)
                    if sprite:
                        own.note(sprite.x)
                        idle_seconds = (own.step - own.last_gain) / self.steps_per_second
                        self._write(own.step, number, sprite, idle_seconds < _BUSY_SECONDS)
                    if number in finished:
                        episode = finished[number]
                        ending = describe_ending(episode, games.info(slot), turn.terminated[row])
                        facts = {"ending": ending, "sticky_frames": match.settings.sticky_frames}
                        fates[number] = Fate(own.step, sprite, episode | facts)
                        self._add_ending(games, slot, number, own.step)
                    own.step += 1
                    self.steps = max(self.steps, own.step)
        self.fates = [fates[number] for number in range(self.size)]

    def at(self, step: int) -> np.ndarray:
        """Return a FIGURE for each episode, [size]."""
        length = self.size * FIGURE.itemsize
        self._file.seek(step * length)
        return np.frombuffer(self._file.read(length).ljust(length, b"\0"), FIGURE)

    def _add_ending(self, games: Batch, slot: int, number: int, last_step: int) -> None:
        skip = self._match.settings.frame_skip
        scene = itertools.islice(self._sprites.ending(games, slot), skip - 1, None, skip)
        for step, sprite in enumerate(scene, last_step + 1):
            self._write(step, number, sprite, is_busy=True)
            self.steps = max(self.steps, step + 1)

    def _write(self, step: int, number: int, sprite: Sprite, is_busy: bool) -> None:
        pose = self.poses.setdefault(sprite.pose, len(self.poses) + 1)
        self._file.seek((step * self.size + number) * FIGURE.itemsize)
        self._file.write(np.array((sprite.x, sprite.y, pose, is_busy), FIGURE).tobytes())
