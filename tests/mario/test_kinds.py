"""The table of observations."""

import gymnasium as gym
import numpy as np
import pytest
from mario_a3c.wrappers import Crop

from mario_a3c import Config
from mario_a3c.games.batch import EnvBatch
from mario_a3c.games.families import find_game
from mario_a3c.mario.views.kinds import KINDS, Kind
from mario_a3c.settings.groups.mario import MarioSettings


def test_the_setting_offers_each_kind_but_those_of_mario_v0():
    for name in KINDS.keys() - {"ram", "rgb"}:
        assert Config(observation=name).observation == name


def lower_half(env):
    return Crop(env, top=120)


def zero_page(env):
    space = gym.spaces.Box(0, 1, (256,), np.float32)
    return gym.wrappers.TransformObservation(env, lambda ram: ram[:256] / np.float32(255), space)


@pytest.mark.parametrize(
    ("kind", "shape"),
    [(Kind("gray", lower_half), (42, 42, 4)), (Kind("ram", zero_page, (256,)), (256,))],
)
def test_a_new_row_is_all_that_a_new_kind_needs(kind, shape, monkeypatch):
    monkeypatch.setitem(KINDS, "new", kind)
    settings = MarioSettings(observation="new")
    game = find_game("1-1")
    assert game.spaces(settings).shape == shape
    for games in (game.batch(settings, 1), game.training_batch(settings, 1)):
        assert isinstance(games, EnvBatch)
        games.reset(0, seed=0)
        first = games.observations.copy()
        for _ in range(8):
            games.step(np.array([3]), np.array([0]))
        assert games.observations.shape == (1, *shape)
        assert not np.array_equal(games.observations, first)
