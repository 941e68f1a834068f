"""The paths that a player takes through a stage."""

import contextlib
from statistics import fmean
from typing import NamedTuple

import numpy as np

from mario_a3c.games.batch import Batch, EnvBatch
from mario_a3c.games.game import Game
from mario_a3c.games.maps import Point, StageMap
from mario_a3c.playing.episodes import play
from mario_a3c.playing.match import Match
from mario_a3c.playing.watching import WatchedGame

EPISODES = 20
_MOST_STAGES = 4

CLEARED = "cleared"
DIED = "died"
OUT_OF_TIME = "ran out of time"


class Trail(NamedTuple):
    """The path of one episode."""

    points: np.ndarray  # [T, 2], in the panorama's pixels; NaN in another area
    ending: str
    distance: int


class Survey(NamedTuple):
    """A player's paths on one stage."""

    match: Match
    picture: np.ndarray  # of the stage, RGB [height, width, 3]
    trails: list[Trail]

    @property
    def summary(self) -> str:
        clears = sum(trail.ending == CLEARED for trail in self.trails)
        distance = fmean(trail.distance for trail in self.trails)
        return f"cleared in {clears} of {len(self.trails)} episodes, mean distance {distance:,.0f}"


def drawable_stages(game: Game) -> list[Game]:
    """Return the first few of the game's stages that have a map."""
    stages = game.stages.values() or [game]
    return [stage for stage in stages if stage.map][:_MOST_STAGES]


def _point(stage: StageMap, games: Batch, slot: int) -> Point:
    return stage.locate(games, slot) or (np.nan, np.nan)


def survey(match: Match) -> Survey:
    """Play the first episodes of an evaluation all at once, so episode n is in slot n."""
    stage = match.game.map
    assert stage
    points: list[list[tuple[float, float]]] = [[] for _ in range(EPISODES)]
    trails: dict[int, Trail] = {}
    with contextlib.closing(match.game.batch(match.settings, EPISODES)) as games:
        for turn in play(match.player, games, range(EPISODES), match.seed):
            for slot in set(range(EPISODES)) - trails.keys():
                points[slot].append(_point(stage, games, slot))
            for episode in turn.finished:
                slot = episode["episode"]
                if episode["flag"]:
                    ending = CLEARED
                elif games.info(slot)["dead"]:
                    ending = DIED
                else:
                    ending = OUT_OF_TIME
                trails[slot] = Trail(np.array(points[slot], float), ending, episode["distance"])
    return Survey(match, stage.picture, [trails[n] for n in range(EPISODES)])


def bonuses_along(surveyed: Survey) -> np.ndarray:
    """Replay the furthest episode. Return x, y and the bonus of each step, [T, 3], if any."""
    if not surveyed.match.player.meter:
        return np.zeros((0, 3))
    furthest = int(np.argmax([trail.distance for trail in surveyed.trails]))
    stage = surveyed.match.game.map
    assert stage
    steps = []
    with contextlib.closing(WatchedGame(surveyed.match, filmed=False)) as game:
        games = EnvBatch([game.env])
        for record in game.steps([furthest]):
            steps.append((*_point(stage, games, 0), record.bonuses[-1]))
    return np.array(steps)
