"""The places that a run or a score has reached."""

import dataclasses
import shutil

import gymnasium as gym
import numpy as np
import pytest

from mario_a3c import Config, evaluate, train
from mario_a3c.games import coverage
from mario_a3c.games.families import find_game
from tests.conftest import rows
from tests.toys import register, toy_config


class Line(gym.Env):
    """Five steps along a line, whatever the actions. `facts` makes `info` from the cell."""

    observation_space = gym.spaces.Discrete(6)
    action_space = gym.spaces.Discrete(2)

    def __init__(self, facts):
        self.facts = facts

    def reset(self, *, seed=None, options=None):
        self.cell = 0
        return 0, self.facts(0)

    def step(self, action):
        self.cell += 1
        return self.cell, 0.0, self.cell == 5, False, self.facts(self.cell)


@pytest.mark.parametrize(
    ("facts", "expected"),
    [
        (lambda cell: {"place": cell}, 6),
        (lambda cell: {"place": f"room {cell // 2}"}, 3),
        (lambda cell: {"place": np.array([1, cell // 2]) if cell % 2 else (1, cell // 2)}, 3),
        (lambda cell: {"coverage": np.float32(cell / 10)}, 0.5),
        (lambda cell: {"coverage": float("nan")}, None),
        (lambda cell: {}, None),
    ],
)
def test_any_environment_tells_its_coverage_in_info(facts, expected):
    env = register("Line", Line, facts=facts)
    assert evaluate("random", env=env, episodes=3).get("coverage") == expected


def test_the_count_stops_at_its_limit(monkeypatch):
    monkeypatch.setattr(coverage, "MOST_PLACES", 8)
    env = register("Line", Line, facts=lambda _: {"place": np.random.random()})
    assert evaluate("random", env=env, episodes=3)["coverage"] == 8


def test_a_run_counts_on_from_the_checkpoint_that_it_resumes():
    room = ["first"]
    env = register("Line", Line, facts=lambda cell: {"place": (room[0], cell)})
    config = toy_config(env, lstm=False, steps=96)
    run = train(config, quiet=True)
    shutil.copytree(run / "checkpoints", "earlier")
    for next_room in ("lost", "second"):
        room[0] = next_room
        shutil.rmtree(run / "checkpoints")
        shutil.copytree("earlier", run / "checkpoints")
        train(dataclasses.replace(config, steps=400), run_dir=run, quiet=True)
        counts = [row["coverage"] for row in rows(run / "metrics.jsonl")]
        assert (counts[0], counts[-1]) == (6, 12)


def reached(env, actions, seeds=(0,)):
    games = find_game(env).batch(Config.plain(env=env).game_settings, 1)
    for seed in seeds:
        games.reset(0, seed)
        for action in actions:
            games.step(np.array([action]), np.array([0]))
    places = games.take_coverage([0]).places
    games.close()
    return places


def test_marios_places_are_squares_that_generated_stages_share():
    assert reached("1-1", [0] * 5) == {"1-1/37/1/5"}
    assert {f"1-1/37/{column}/5" for column in range(1, 4)} <= reached("1-1", [1] * 15)
    assert {place.split("/")[0] for place in reached("generated", [0], range(3))} == {"generated"}


@pytest.mark.parametrize(
    ("env", "package", "turn", "walk"),
    [("MiniGrid-Empty-8x8-v0", "minigrid", 0, 2), ("doom-very-sparse", "vizdoom", 1, 3)],
)
def test_walking_reaches_places_and_turning_does_not(env, package, turn, walk):
    pytest.importorskip(package)
    assert len(reached(env, [turn] * 10)) == 1 and len(reached(env, [walk] * 10)) > 2


def test_the_four_rooms_have_104_cells():
    assert evaluate("random", env="FourRooms-v0", episodes=60)["coverage"] == 104
