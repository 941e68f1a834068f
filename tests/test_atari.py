import gymnasium as gym
import numpy as np
import pytest

from mario_a3c import Config, make_env
from mario_a3c.games import registry
from mario_a3c.games.atari import AtariEnv
from mario_a3c.games.factory import training_env


@pytest.mark.parametrize("env_id", ["ALE/Breakout-v5", "Breakout-v0", "BreakoutNoFrameskip-v4"])
def test_frames_are_skipped_once_whatever_the_id(env_id):
    env = make_env(env_id)
    env.reset(seed=0)
    before = env.unwrapped.ale.getEpisodeFrameNumber()
    assert env.step(0)[0].shape == (42, 42, 4)
    assert env.unwrapped.ale.getEpisodeFrameNumber() == before + 4


def test_an_observation_is_the_brighter_of_the_last_two_frames():
    spec = registry.find_spec("AsteroidsNoFrameskip-v4")  # its ship and rocks take turns
    ours, plain = AtariEnv(spec, None), gym.make(spec, obs_type="grayscale")
    ours.reset(seed=0), plain.reset(seed=0)
    for _ in range(20):
        *_, before, last = (plain.step(3)[0] for _ in range(4))
        assert np.array_equal(ours.hold(3, 4)[0], np.maximum(before, last))
    assert (before > last).any()


def test_the_first_ball_is_served_and_the_second_waits_for_the_agent():
    env = make_env("BreakoutNoFrameskip-v4")
    env.reset(seed=0)
    assert [env.step(3)[4]["lives"] for _ in range(150)][-1] == 4


def play_one_game(env):
    env.reset(seed=0)
    rewards, ends, info = [], 0, {}
    while "episode" not in info:
        _, reward, terminated, _, info = env.step(1)
        rewards.append(reward)
        ends += terminated
        if terminated:
            env.reset()
    return rewards, ends, info["episode"]["r"]


def test_lives_and_clipped_rewards_are_for_training_only():
    config = Config(env="SpaceInvadersNoFrameskip-v4")
    rewards, ends, score = play_one_game(make_env(config))
    assert ends == 1 and max(rewards) >= 5 and score == sum(rewards)
    clipped, lives, logged_score = play_one_game(training_env(config))
    assert lives == 3 and clipped == list(np.sign(rewards)) and logged_score == score
