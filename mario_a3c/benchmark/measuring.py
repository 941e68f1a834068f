"""Measures one finished run by its task's metric, beside random play."""

import contextlib
import functools
import json
from pathlib import Path
from typing import NamedTuple

from mario_a3c.benchmark.tasks import Task
from mario_a3c.games.families import find_game
from mario_a3c.games.spaces import Spaces
from mario_a3c.playing.agent import Agent
from mario_a3c.playing.evaluation import play_episodes, score
from mario_a3c.playing.match import Match, prepare
from mario_a3c.playing.player import RandomPlayer
from mario_a3c.reports.curves import points_of
from mario_a3c.reports.history import read_run
from mario_a3c.settings.config import Config
from mario_a3c.settings.groups.mario import MarioSettings
from mario_a3c.storage.atomic import write_whole
from mario_a3c.storage.run_directory import RunDirectory

_FILE = "benchmark.json"  # in the run's folder, so that a resume need not play again
_CURVE_POINTS = 25
_STAGES_FOUND = "stages_found"


class Measurement(NamedTuple):
    value: float
    random: float
    curve: list[list[float]]  # pairs of step and value, in training


def earlier_measurement(path: Path, task: Task) -> Measurement | None:
    """Return what `measure` kept in this run's folder, if it is whole and had this budget."""
    with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
        kept = json.loads((path / _FILE).read_bytes())
        if kept["budget"] == [task.steps, task.episodes]:
            return Measurement(**kept["measurement"])
    return None


def measure(path: Path, task: Task, config: Config) -> Measurement:
    """Measure the run at `path`, and keep the result there. `config` has its bonus's code."""
    directory = RunDirectory(path)
    run = read_run(directory, {"curiosity": config.curiosity})
    match = prepare(Agent(run.config, run.checkpoint))
    if task.metric == _STAGES_FOUND:  # which is of the training itself, and not of its agent
        value = len(directory.stages_found(match.game))
    else:
        value = score(match, task.episodes)[task.metric]
    random = _random_play(match.settings, match.player.spaces, task.metric, task.episodes)
    points = points_of(run, task.metric, _CURVE_POINTS).tolist()
    curve = [[round(step), round(level, 3)] for step, level in points]
    measurement = Measurement(value, random, curve)
    kept = {"budget": [task.steps, task.episodes], "measurement": measurement._asdict()}
    write_whole(path / _FILE, json.dumps(kept).encode())
    return measurement


@functools.cache
def _random_play(settings: MarioSettings, spaces: Spaces, metric: str, episodes: int) -> float:
    match = Match(RandomPlayer(spaces), find_game(settings.env), settings)
    if metric == _STAGES_FOUND:
        return len({episode["stage"] for episode in play_episodes(match, episodes)})
    return score(match, episodes)[metric]
