"""A stage stitched from an agent's own frames, with the paths that it took."""

import contextlib
from dataclasses import dataclass, field

import numpy as np

from mario_a3c.games.mario import ram as game
from mario_a3c.games.mario.env import SCREEN_SHAPE, STATUS_BAR_HEIGHT, MarioEnv
from mario_a3c.playing.match import Match
from mario_a3c.playing.watching import Playthrough

_WIDTH = SCREEN_SHAPE[1]
_LONGEST_AREA = 32 * _WIDTH
_SAMPLES = 7  # of each column; their median leaves out whatever moves
_SAMPLE_SPACING = _WIDTH // _SAMPLES
_MARIO_CENTRE = (8, 24)


@dataclass
class Trail:
    """One episode, in the panorama's pixels. A step in another area is NaN."""

    points: list[tuple[float, float]] = field(default_factory=list)
    curiosity: list[float] = field(default_factory=list)
    died: bool = False
    cleared: bool = False


class _Stitcher:
    def __init__(self) -> None:
        height = SCREEN_SHAPE[0] - STATUS_BAR_HEIGHT
        self._columns = np.zeros((_LONGEST_AREA, _SAMPLES, height, 3), np.uint8)
        self._counts = np.zeros(_LONGEST_AREA, int)

    def add(self, screen: np.ndarray, left: int) -> None:
        xs = np.arange(left, left + _WIDTH)
        xs = xs[(xs >= 0) & (xs < _LONGEST_AREA)]
        xs = xs[self._counts[xs] < _SAMPLES]
        self._columns[xs, self._counts[xs]] = screen[STATUS_BAR_HEIGHT:, xs - left].swapaxes(0, 1)
        self._counts[xs] += 1

    def picture(self) -> np.ndarray:
        width = np.flatnonzero(self._counts).max(initial=0) + 1
        columns = [
            np.sort(self._columns[x, : max(count, 1)], axis=0)[count // 2]
            for x, count in enumerate(self._counts[:width])
        ]
        return np.stack(columns, axis=1)


def survey(match: Match, episodes: int) -> tuple[np.ndarray, list[Trail]]:
    """Play, and return the picture of the area that the stage starts in, and each trail."""
    stitcher, trails = _Stitcher(), list[Trail]()
    with contextlib.closing(Playthrough(match, filmed=False)) as playthrough:
        mario = playthrough.env.unwrapped
        assert isinstance(mario, MarioEnv)
        ram = mario.nes.ram
        home = (game.stage(ram), game.area(ram))
        for record in playthrough.steps(episodes):
            if not record.step:
                trails.append(trail := Trail())
                last_camera, last_sampled = 0, -_WIDTH
            is_home = (game.stage(ram), game.area(ram)) == home
            x = game.player_x(ram) + _MARIO_CENTRE[0]
            y = game.player_y(ram) + _MARIO_CENTRE[1] - STATUS_BAR_HEIGHT
            trail.points.append((x, y) if is_home else (np.nan, np.nan))
            trail.curiosity.append(record.bonuses[-1] if record.bonuses else np.nan)
            trail.died, trail.cleared = mario.referee.dead, mario.referee.clears > 0
            camera = game.camera_x(ram)
            moved, last_camera = camera - last_camera, camera
            is_steady = 0 <= moved < _SAMPLE_SPACING
            if is_home and is_steady and abs(camera - last_sampled) >= _SAMPLE_SPACING:
                # The screen shows where the camera was one frame ago.
                stitcher.add(mario.render(), camera - round(moved / match.settings.frame_skip))
                last_sampled = camera
    return stitcher.picture(), trails
