"""A race against the ghost of an episode that was played beforehand."""

import bisect
import contextlib
import dataclasses
from typing import NamedTuple

import cv2
import numpy as np

from mario_a3c.errors import InputError
from mario_a3c.games.episodes import Episode
from mario_a3c.games.maps import Position
from mario_a3c.playing.match import Match
from mario_a3c.playing.watching import Frame, WatchedGame, standing
from mario_a3c.viewing.canvas import BAD, GOOD, MUTED, TEXT, Canvas
from mario_a3c.viewing.panel import draw_buttons
from mario_a3c.viewing.stage_strip import draw_strip

GHOST = (190, 255, 255)

# Wider than Mario, because the screen is a frame or two behind the memory.
_HEIGHT, _WIDTH, _MARGIN = 40, 24, 4
_OPACITY = 0.75
_ARROW = np.array([(0, 0), (8, -8), (8, -3), (16, -3), (16, 3), (8, 3), (8, 8)])  # points left
_ARROW_ROWS = 44, 220  # below the status bar


class _Pose(NamedTuple):
    position: Position
    shape: np.ndarray  # [_HEIGHT, _WIDTH] of bool


def on_the_start_line(match: Match) -> Match:
    if not match.game.has_positions or match.game.is_whole_game:
        raise InputError(f"a race is through one of Mario's stages, not {match.game.id}")
    return match._replace(settings=dataclasses.replace(match.settings, noops=0))


def _overlap(
    screen: np.ndarray, position: Position, camera: int
) -> tuple[np.ndarray, tuple[slice, slice]]:
    """Return the part of the screen under a pose, and the part of the pose that is over it."""
    left, top = position.x - camera - _MARGIN, position.y - _MARGIN
    part = screen[max(top, 0) : max(top + _HEIGHT, 0), max(left, 0) : max(left + _WIDTH, 0)]
    down, across = max(-top, 0), max(-left, 0)
    return part, (slice(down, down + len(part)), slice(across, across + part.shape[1]))


def _pose(screen: np.ndarray, position: Position, colours: np.ndarray) -> _Pose:
    shape = np.zeros((_HEIGHT, _WIDTH), bool)
    part, within = _overlap(screen, position, position.camera)
    shape[within] = (part[:, :, None] == colours).all(-1).any(-1)
    if position.is_small:
        shape[: _HEIGHT // 2 - _MARGIN] = False  # or a block above him would come along
    return _Pose(position, shape)


class Race:
    """`runner` and `name` are what the picture calls the two."""

    def __init__(self, rival: Match, runner: str, name: str) -> None:
        self.rival, self._runner = on_the_start_line(rival), runner
        self.label = f"Ghost: {name}"
        self._poses: list[_Pose] = []
        with contextlib.closing(WatchedGame(self.rival)) as game:
            for frame in game.frames(1):
                assert frame.position and game.tracker
                self._poses.append(_pose(frame.screen, frame.position, game.tracker.colours))
                if frame.result and not frame.result["flag"]:
                    break  # it stays where it fell
        (self.ghost,), self._rate = game.episodes, frame.rate
        self._distances = [pose.position.distance for pose in self._poses]

    def enter(self, match: Match) -> Match:
        """Return the runner's match, on the ghost's stage."""
        stage = self._poses[0].position.map.start or {}
        match.player.start_options = (match.player.start_options or {}) | stage
        return on_the_start_line(match)

    def _pose_at(self, frame: Frame) -> _Pose:
        return self._poses[min(frame.clock, len(self._poses)) - 1]

    def with_ghost(self, screen: np.ndarray, frame: Frame) -> np.ndarray:
        """Off the screen, the ghost is an arrow at the edge."""
        assert frame.position
        (ghost, shape), runner, screen = self._pose_at(frame), frame.position, screen.copy()
        is_near, width = ghost.area == runner.area, screen.shape[1]
        if is_near and -_WIDTH // 2 < ghost.x - runner.camera < width - _MARGIN:
            part, within = _overlap(screen, ghost, runner.camera)
            where = shape[within]
            part[where] = _OPACITY * np.array(GHOST) + (1 - _OPACITY) * part[where]
            return screen
        is_ahead = ghost.x > runner.x if is_near else ghost.distance > runner.distance
        row = np.clip(ghost.y + 24, *_ARROW_ROWS)
        arrow = _ARROW * (-1, 1) + (width - 3, row) if is_ahead else _ARROW + np.array([2, row])
        cv2.fillPoly(screen, [arrow], GHOST)
        cv2.polylines(screen, [arrow], True, (0, 0, 0))
        return screen

    def clock(self, frame: Frame) -> float:
        return (frame.result["frames"] if frame.result else frame.clock) / self._rate

    def lead(self, frame: Frame) -> float | None:
        """Return how many seconds sooner than the ghost the runner is here, if it got this far."""
        assert frame.position
        if frame.result and frame.result["flag"] and self.ghost["flag"]:
            return (self.ghost["frames"] - frame.result["frames"]) / self._rate
        distance = frame.position.distance
        if distance > self.ghost["distance"]:
            return None
        # The two are level for as long as the ghost, too, got no further than this.
        first = bisect.bisect_left(self._distances, distance) + 1
        last = max(bisect.bisect_right(self._distances, distance), first)
        now = round(self.clock(frame) * self._rate)
        return (min(max(now, first), last) - now) / self._rate

    def _describe_gap(self, frame: Frame) -> str:
        if (lead := self.lead(frame)) is None:
            return "further than the ghost got"
        return f"{abs(lead):.2f} s {'ahead' if lead > 0 else 'behind'}" if lead else "level"

    def describe(self, frame: Frame) -> str:
        if frame.result:
            return self.verdict(frame.result)
        return f"{self.clock(frame):.2f} s, {self._describe_gap(frame)}"

    def verdict(self, episode: Episode) -> str:
        ours, theirs = standing(episode), standing(self.ghost)
        outcome = "A tie" if ours == theirs else "Won" if ours > theirs else "Lost"
        return f"{outcome}: {self._result(episode)}, and the ghost {self._result(self.ghost)}"

    def _result(self, episode: Episode) -> str:
        if episode["flag"]:
            return f"cleared in {episode['frames'] / self._rate:.2f} s"
        return f"got to {episode['distance']}"

    def draw_panel(self, canvas: Canvas, game: WatchedGame, frame: Frame) -> None:
        assert frame.position
        lead, ghost = self.lead(frame), self._pose_at(frame).position
        canvas.fill().text(f"{self.clock(frame):.2f} s", 0, 56, TEXT, 48, bold=True)
        colour = TEXT if lead == 0 else GOOD if lead is None or lead > 0 else BAD
        canvas.text(self._describe_gap(frame), 0, 100, colour, 28, bold=True)
        if frame.result:
            canvas.text(self.verdict(frame.result), 0, 134, TEXT, 14, bold=True)
        else:
            canvas.text(f"To beat: the ghost {self._result(self.ghost)}", 0, 134, MUTED, 14)
        marks = {GHOST: ghost.along, BAD: frame.position.along}
        draw_strip(canvas.part(0, 170, canvas.width, 40), frame.position.map, marks)
        end = canvas.text(f"▼ {self._runner}", 0, 228, BAD, room=canvas.width / 2)
        canvas.text(f"▼ {self.label}", end + 16, 228, GHOST)
        draw_buttons(canvas.part(0, 270, canvas.width, 130), game, frame.record)
