"""An agent's episode, drawn as a ghost into a person's game."""

import contextlib
from typing import NamedTuple

import numpy as np

from mario_a3c.games.episodes import Episode
from mario_a3c.games.mario import ram as game
from mario_a3c.games.mario.nes import palette
from mario_a3c.playing.match import Match
from mario_a3c.playing.watching import WatchedGame

# Wider than Mario, because the screen is a frame or two behind the memory.
_HEIGHT, _WIDTH, _MARGIN = 40, 24, 4
_MARIOS_COLOURS = palette.RGB[[0x16, 0x27, 0x18, 0x37]]
_TINT, _OPACITY = np.array([190, 255, 255]), 0.75


class _Pose(NamedTuple):
    area: int
    left: int  # in the stage
    top: int
    shape: np.ndarray  # [_HEIGHT, _WIDTH] of bool


def _overlap(screen: np.ndarray, left: int, top: int) -> tuple[np.ndarray, tuple[slice, slice]]:
    """Return the part of the screen under a pose, and the part of the pose that is over it."""
    rows, columns = (
        slice(*np.clip([start, start + length], 0, side))
        for start, length, side in zip((top, left), (_HEIGHT, _WIDTH), screen.shape, strict=False)
    )
    part = screen[rows, columns]
    down, across = max(-top, 0), max(-left, 0)
    return part, (slice(down, down + len(part)), slice(across, across + part.shape[1]))


class Ghost:
    """It plays one episode beforehand, and runs that again in each of the person's tries."""

    def __init__(self, match: Match) -> None:
        self._poses: list[_Pose] = []
        with contextlib.closing(WatchedGame(match)) as playthrough:
            playthrough.on_frame = lambda screen: self._note(playthrough, screen)
            for _ in playthrough.frames(1):
                pass
            self.level = playthrough.env.get_wrapper_attr("level")
        (self.episode,) = playthrough.episodes

    def _note(self, playthrough: WatchedGame, screen: np.ndarray) -> None:
        ram = playthrough.env.get_wrapper_attr("nes").ram
        left, top = game.player_x(ram) - _MARGIN, game.player_y(ram) - _MARGIN
        shape = np.zeros((_HEIGHT, _WIDTH), bool)
        part, within = _overlap(screen, left - game.camera_x(ram), top)
        shape[within] = (part[:, :, None] == _MARIOS_COLOURS).all(-1).any(-1)
        if not ram[game.POWER_UP]:
            shape[: _HEIGHT // 2 - _MARGIN] = False  # or a block above him would come along
        self._poses.append(_Pose(game.area(ram), left, top, shape))

    def haunt(self, playthrough: WatchedGame) -> None:
        def draw(screen: np.ndarray) -> None:
            ram = playthrough.env.get_wrapper_attr("nes").ram
            pose = self._poses[min(playthrough.clock, len(self._poses) - 1)]
            if pose.area == game.area(ram):
                part, within = _overlap(screen, pose.left - game.camera_x(ram), pose.top)
                where = pose.shape[within]
                part[where] = _OPACITY * _TINT + (1 - _OPACITY) * part[where]

        playthrough.on_frame = draw


def verdict(person: Episode, agent: Episode, frames_per_second: int) -> str:
    """The sooner clear wins, and with no clear, the greater distance."""

    def standing(episode: Episode) -> tuple[bool, int]:
        return episode["flag"], -episode["frames"] if episode["flag"] else episode["distance"]

    def result(episode: Episode) -> str:
        if episode["flag"]:
            return f"cleared in {episode['frames'] / frames_per_second:.2f} s"
        return f"got to {episode['distance']}"

    winner = "You win" if standing(person) > standing(agent) else "The agent wins"
    if standing(person) == standing(agent):
        winner = "A tie"
    return f"{winner}: you {result(person)}, it {result(agent)}"
