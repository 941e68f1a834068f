"""An episode that was played beforehand, to be drawn over another and measured against it."""

import bisect
import contextlib
from typing import NamedTuple

import cv2
import numpy as np

from mario_a3c.games.episodes import Episode
from mario_a3c.games.maps import Position
from mario_a3c.playing.endings import standing
from mario_a3c.playing.frames import Frame
from mario_a3c.playing.match import Match
from mario_a3c.playing.watching import WatchedGame
from mario_a3c.viewing.canvas import Colour

GHOST_COLOURS = ((190, 255, 255), (248, 184, 248), (216, 248, 120), (252, 224, 168))

# The box that a silhouette is cut from, in the screen's pixels. It has a margin around Mario,
# because the screen is a frame or two behind the memory that gives his position.
_HEIGHT = 40
_WIDTH = 24
_MARGIN = 4
_OPACITY = 0.75
_LEFT_ARROW = np.array([(0, 0), (8, -8), (8, -3), (16, -3), (16, 3), (8, 3), (8, 8)])
_ARROW_ROWS = 44, 220  # it stays below the status bar, and on the screen


class _Silhouette(NamedTuple):
    position: Position
    shape: np.ndarray  # [_HEIGHT, _WIDTH] of bool


class Ghost:
    """Plays the match's episode of this number at once, and keeps it as `episode`."""

    def __init__(
        self, match: Match, name: str, colour: Colour = GHOST_COLOURS[0], number: int = 0
    ) -> None:
        self.match = match
        self.name = name
        self.colour = colour
        self._silhouettes: list[_Silhouette] = []  # one for each frame
        with contextlib.closing(WatchedGame(match)) as game:
            for frame in game.frames([number]):
                assert frame.position and game.tracker
                self._silhouettes.append(
                    _cut_out(frame.screen, frame.position, game.tracker.colours)
                )
                if frame.result and not frame.result["flag"]:
                    break  # it stays where it fell
        (self.episode,) = game.episodes
        self.stage = self._silhouettes[0].position.map
        self._rate = frame.rate
        self._distances = [silhouette.position.distance for silhouette in self._silhouettes]

    def position_at(self, frame: Frame) -> Position:
        return self._silhouette_at(frame).position

    def draw(self, screen: np.ndarray, frame: Frame) -> None:
        """Draw it on a copy of the frame's screen. Out of sight, it is an arrow at the edge."""
        assert frame.position
        runner = frame.position
        ghost, shape = self._silhouette_at(frame)
        width = screen.shape[1]
        is_in_same_area = ghost.area == runner.area
        if is_in_same_area and -_WIDTH // 2 < ghost.x - runner.camera < width - _MARGIN:
            under, within = _overlap(screen, ghost, runner.camera)
            covered = shape[within]
            under[covered] = _OPACITY * np.array(self.colour) + (1 - _OPACITY) * under[covered]
            return
        is_ahead = ghost.x > runner.x if is_in_same_area else ghost.distance > runner.distance
        row = np.clip(ghost.y + 24, *_ARROW_ROWS)
        if is_ahead:
            arrow = _LEFT_ARROW * (-1, 1) + (width - 3, row)
        else:
            arrow = _LEFT_ARROW + np.array([2, row])
        cv2.fillPoly(screen, [arrow], self.colour)
        cv2.polylines(screen, [arrow], True, (0, 0, 0))

    def seconds(self, frame: Frame) -> float:
        """Return the runner's time, which stops when its episode ends."""
        return _runners_clock(frame) / self._rate

    def lead(self, frame: Frame) -> float | None:
        """Return how many seconds sooner than the ghost the runner is here, if it got this far."""
        assert frame.position
        if frame.result and frame.result["flag"] and self.episode["flag"]:
            return (self.episode["frames"] - frame.result["frames"]) / self._rate
        distance = frame.position.distance
        if distance > self.episode["distance"]:
            return None
        # The two are level from when the ghost got here until it went further.
        arrived = bisect.bisect_left(self._distances, distance) + 1
        left = max(bisect.bisect_right(self._distances, distance), arrived)
        now = _runners_clock(frame)
        return (min(max(now, arrived), left) - now) / self._rate

    def describe_gap(self, frame: Frame) -> str:
        lead = self.lead(frame)
        if lead is None:
            return "further than the ghost got"
        if lead == 0:
            return "level"
        return f"{lead:.2f} s ahead" if lead > 0 else f"{-lead:.2f} s behind"

    def describe(self, frame: Frame) -> str:
        """Say in one line how the race stands."""
        if frame.result:
            return self.verdict(frame.result)
        return f"{self.seconds(frame):.2f} s, {self.describe_gap(frame)}"

    def verdict(self, episode: Episode) -> str:
        """Say who won, from the side of the runner, whose episode this is."""
        outcome = "Won" if standing(episode) > standing(self.episode) else "Lost"
        if standing(episode) == standing(self.episode):
            outcome = "A tie"
        return f"{outcome}: {self.result(episode)}, and the ghost {self.result(self.episode)}"

    def result(self, episode: Episode) -> str:
        if episode["flag"]:
            return f"cleared in {episode['frames'] / self._rate:.2f} s"
        return f"got to {episode['distance']}"

    def _silhouette_at(self, frame: Frame) -> _Silhouette:
        return self._silhouettes[min(frame.clock, len(self._silhouettes)) - 1]


def _runners_clock(frame: Frame) -> int:
    return frame.result["frames"] if frame.result else frame.clock


def _overlap(
    screen: np.ndarray, position: Position, camera: int
) -> tuple[np.ndarray, tuple[slice, slice]]:
    """Return the part of the screen under a silhouette's box, and that part of the box."""
    left = position.x - camera - _MARGIN
    top = position.y - _MARGIN
    under = screen[max(top, 0) : max(top + _HEIGHT, 0), max(left, 0) : max(left + _WIDTH, 0)]
    cut_above = max(-top, 0)
    cut_left = max(-left, 0)
    rows = slice(cut_above, cut_above + under.shape[0])
    columns = slice(cut_left, cut_left + under.shape[1])
    return under, (rows, columns)


def _cut_out(screen: np.ndarray, position: Position, colours: np.ndarray) -> _Silhouette:
    shape = np.zeros((_HEIGHT, _WIDTH), bool)
    under, within = _overlap(screen, position, position.camera)
    shape[within] = (under[:, :, None] == colours).all(-1).any(-1)
    if position.is_small:
        shape[: _HEIGHT // 2 - _MARGIN] = False  # or a block above him would come along
    return _Silhouette(position, shape)
