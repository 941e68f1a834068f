"""The paths that a player takes through a stage."""

import contextlib
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from mario_a3c.games.game import Game
from mario_a3c.games.mario import ram
from mario_a3c.games.mario.game import MarioGame
from mario_a3c.games.mario.panorama import panorama, position
from mario_a3c.playing.episodes import play
from mario_a3c.playing.match import Match
from mario_a3c.playing.watching import WatchedGame

EPISODES, MOST_STAGES = 20, 4

CLEARED, DIED, OUT_OF_TIME = "cleared", "died", "ran out of time"


class Trail(NamedTuple):
    """One episode."""

    points: np.ndarray  # [T, 2], in the panorama's pixels; NaN in another area
    ending: str
    distance: int


class Survey(NamedTuple):
    match: Match
    picture: np.ndarray
    trails: list[Trail]

    @property
    def summary(self) -> str:
        clears = sum(trail.ending == CLEARED for trail in self.trails)
        distance = fmean(trail.distance for trail in self.trails)
        return f"cleared in {clears} of {len(self.trails)} episodes, mean distance {distance:,.0f}"


def drawable_stages(game: Game) -> list[MarioGame]:
    stages = game.stages.values() or [game]
    return [s for s in stages if isinstance(s, MarioGame) and s.has_one_start][:MOST_STAGES]


def _area(memory: Any) -> tuple[int, ...]:
    return *ram.stage(memory), ram.area(memory)


def _point(memory: Any, home: tuple[int, ...]) -> tuple[float, float]:
    return position(memory) if _area(memory) == home else (np.nan, np.nan)


def survey(match: Match) -> Survey:
    """Play the first episodes of an evaluation side by side, each in the slot of its number."""
    assert isinstance(match.game, MarioGame)
    points: list[list[tuple[float, float]]] = [[] for _ in range(EPISODES)]
    trails: dict[int, Trail] = {}
    with contextlib.closing(match.game.batch(match.settings, EPISODES)) as games:
        games.reset(0, match.seed)
        home = _area(games.ram(0))
        for turn in play(match.player, games, range(EPISODES), match.seed):
            for slot in set(range(EPISODES)) - trails.keys():
                points[slot].append(_point(games.ram(slot), home))
            for episode in turn.finished:
                slot = episode["episode"]
                ending = DIED if games.info(slot)["dead"] else OUT_OF_TIME
                trails[slot] = Trail(
                    np.array(points[slot], float),
                    CLEARED if episode["flag"] else ending,
                    episode["distance"],
                )
    return Survey(match, panorama(match.game.levels[0]), [trails[n] for n in range(EPISODES)])


def bonuses_along(surveyed: Survey) -> np.ndarray:
    """Replay the furthest episode. Return x, y and the bonus of each step, [T, 3], if any."""
    if not surveyed.match.player.meter:
        return np.zeros((0, 3))
    furthest = int(np.argmax([trail.distance for trail in surveyed.trails]))
    steps, home = [], None
    with contextlib.closing(WatchedGame(surveyed.match, filmed=False)) as game:
        for record in game.steps([furthest]):
            memory = game.env.get_wrapper_attr("nes").ram
            home = home or _area(memory)
            steps.append((*_point(memory, home), record.bonuses[-1]))
    return np.array(steps)
