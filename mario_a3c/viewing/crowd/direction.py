"""How fast a crowd's film runs, and where its camera looks."""

import numpy as np

from mario_a3c.viewing.crowd.tracks import Tracks

_SHARE_WORTH_WATCHING = 0.03  # of the crowd, if they are busy
_SECONDS_TO_DOUBLE = 2  # the speed, in a lull
_MOST_DOUBLINGS = 5
_FASTEST_MOVE = 800  # pixels a second. A faster one is a pipe or a maze, so it is not smoothed
_FOLLOWED_QUANTILE = 0.6  # of the busy players' x: a little ahead of the middle of the pack
_CAMERA_LAG_SECONDS = 0.4


def speeds_of(tracks: Tracks) -> np.ndarray:
    """Return the film's speed at each step: 1 while something happens, and ever faster in a lull.

    Without this, one player that is stuck at a wall would hold the film up for minutes.
    """
    enough = max(1, _SHARE_WORTH_WATCHING * tracks.size)
    speeds = np.ones(tracks.steps)
    front = -np.inf
    quiet_steps = 0
    for step in range(tracks.steps):
        figures = tracks.at(step)
        busy = figures["x"][figures["is_busy"]]
        is_leader_busy = len(busy) > 0 and busy.max() >= front
        if is_leader_busy:
            front = busy.max()
        quiet_steps = 0 if is_leader_busy or len(busy) >= enough else quiet_steps + 1
        doublings = int(quiet_steps / tracks.steps_per_second / _SECONDS_TO_DOUBLE)
        speeds[step] = 2 ** min(doublings, _MOST_DOUBLINGS)
    return speeds


def figures_at(tracks: Tracks, time: float) -> np.ndarray:
    """Return the FIGUREs that are on show at a time in steps, moved on towards the next step."""
    step = int(time)
    figures = tracks.at(step).copy()
    following = tracks.at(step + 1)
    strides = {axis: following[axis].astype(int) - figures[axis] for axis in ("x", "y")}
    lengths = np.hypot(strides["x"], strides["y"])
    is_smooth = (following["pose"] > 0) & (lengths < _FASTEST_MOVE / tracks.steps_per_second)
    for axis, stride in strides.items():
        figures[axis] += np.round(is_smooth * stride * (time - step)).astype(np.int16)
    return figures[figures["pose"] > 0]


class Camera:
    """Glides after the pack. `x` is the place on the map that it looks at."""

    def __init__(self) -> None:
        self.x = 0.0

    def follow(self, figures: np.ndarray, seconds: float) -> None:
        """With nobody busy, it looks at whoever is left."""
        pack = figures[figures["is_busy"]] if figures["is_busy"].any() else figures
        if len(pack):
            self.move_towards(float(np.quantile(pack["x"], _FOLLOWED_QUANTILE)), seconds)

    def move_towards(self, x: float, seconds: float) -> None:
        self.x += (x - self.x) * (1 - np.exp(-seconds / _CAMERA_LAG_SECONDS))
