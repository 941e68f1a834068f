"""What training pays at a stage's end, and what it counts as a wrong turn."""

import numpy as np
import pytest

from mario_a3c import Config
from mario_a3c.games.families import find_game
from mario_a3c.mario.coaching.shaping import RewardShaping
from mario_a3c.mario.rules import ram
from mario_a3c.mario.stages.levels import parse_level
from mario_a3c.storage.route_file import read_route
from tests.conftest import ROOT

SLOT = np.array([0])
NOOP = 0
RIGHT = 1
HURT_TIMER = 0x079E  # while it runs, enemies pass through Mario
CONFIG = Config.plain(actions="complex", observation="tiles", noops=0, stall_steps=0)


def started(stage, **settings):
    mario = find_game(stage)
    config = Config.plain(**{**CONFIG.given, **settings})
    games = RewardShaping(mario.batch(config, 1), config)
    games.reset(0, 0, {"level": mario.levels[0]})
    return games


def play(games, actions):
    """Return the last step's reward, and whether it ended the episode."""
    for action in actions:
        (reward,), (ended,), _ = games.step(np.array([action]), SLOT)
        if ended:
            break
    return reward, ended


def along_the_route(stage, steps=None, **settings):
    route = read_route(ROOT / f"tests/fixtures/mazes/{stage}.route")
    games = started(stage, **settings)
    games.reset(0, 0, {"level": parse_level(route.env), "wait": route.waits[0]})
    return games, play(games, route.actions[:steps])


def test_a_death_costs_more_in_training_and_no_more_in_the_logs():
    plain = started("1-1")
    raised = started("1-1", death_penalty=3, clear_bonus=12)
    assert play(raised, [RIGHT] * 99)[0] == play(plain, [RIGHT] * 99)[0] - 3
    assert raised.episode(0) == plain.episode(0)


@pytest.mark.parametrize("stage", ["1-2", "4-2", "4-4", "7-4", "8-4"])
def test_the_right_way_through_a_maze_is_never_cut_and_earns_the_bonus(stage):
    games, (reward, _) = along_the_route(stage, maze_help=True, clear_bonus=12)
    assert games.episode(0)["flag"] and reward == pytest.approx(14, abs=0.5)


@pytest.mark.parametrize(
    ("stage", "steps", "y", "where"),
    [
        ("1-2", 300, 0, range(2711, 2730)),
        ("4-4", 100, 176, range(-99, 99)),
        ("7-4", 80, 64, range(740, 900)),
        ("8-4", 325, 32, range(3728, 3750)),
    ],
)
def test_a_wrong_turn_ends_the_episode(stage, steps, y, where):
    games, _ = along_the_route(stage, steps, maze_help=True, death_penalty=3)
    memory = games.ram(0)
    ended = False
    while not ended:  # carry him along at the wrong height, unhurt
        memory[ram.PLAYER_Y] = y
        memory[ram.FALL_SPEED] = 0
        memory[HURT_TIMER] = 8
        reward, ended = play(games, [RIGHT])
    assert reward < -2 and not games.info(0)["dead"] and games.info(0)["x"] in where


@pytest.mark.parametrize("maze_help", [False, True])
def test_a_warp_is_a_clear_unless_mazes_are_strict(maze_help):
    games = started("1-2", maze_help=maze_help, clear_bonus=12, death_penalty=3)
    games.ram(0)[ram.WORLD] = 3  # as a warp pipe does
    games.ram(0)[ram.MODE_TASK] = 0
    assert play(games, [NOOP])[0] == pytest.approx(-1 if maze_help else 14, abs=0.1)
    assert games.episode(0)["flag"] != maze_help
