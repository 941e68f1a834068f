import gymnasium as gym
import numpy as np
import pytest

from mario_a3c import Config, make_env
from mario_a3c.errors import InputError
from mario_a3c.games import registry
from mario_a3c.games.atari import AtariEnv
from mario_a3c.games.families import find_game
from mario_a3c.games.spaces import Spaces


@pytest.mark.parametrize("env_id", ["ALE/Breakout-v5", "Breakout-v0", "BreakoutNoFrameskip-v4"])
def test_frames_are_skipped_once_whatever_the_id(env_id):
    env = make_env(env_id)
    env.reset(seed=0)
    before = env.unwrapped.ale.getEpisodeFrameNumber()
    assert env.step(0)[0].shape == (42, 42, 4)
    assert env.unwrapped.ale.getEpisodeFrameNumber() == before + 4


def test_an_observation_is_the_brighter_of_the_last_two_frames():
    spec = registry.find_spec("AsteroidsNoFrameskip-v4")  # its ship and rocks take turns
    ours = AtariEnv(gym.make(spec, obs_type="grayscale"))
    plain = gym.make(spec, obs_type="grayscale")
    ours.reset(seed=0)
    plain.reset(seed=0)
    for _ in range(20):
        *_, before, last = (plain.step(3)[0] for _ in range(4))
        assert np.array_equal(ours.hold(3, 4)[0], np.maximum(before, last))
    assert (before > last).any()


def test_the_first_ball_is_served_and_the_second_waits_for_the_agent():
    env = make_env("BreakoutNoFrameskip-v4")
    env.reset(seed=0)
    assert [env.step(3)[4]["lives"] for _ in range(150)][-1] == 4


def play_one_game(games):
    games.reset(0, seed=0)
    rewards = []
    ends = 0
    while True:
        (reward,), (terminated,), _ = games.step(np.array([1]), np.array([0]))
        rewards.append(reward)
        if terminated:
            ends += 1
            if episode := games.episode(0):
                return rewards, ends, episode["return"]
            games.reset(0)


def test_lives_and_clipped_rewards_are_for_training_only():
    game = find_game("SpaceInvadersNoFrameskip-v4")
    rewards, ends, score = play_one_game(game.batch(Config.plain(), 1))
    assert ends == 1 and max(rewards) >= 5 and score == sum(rewards)
    clipped, lives, logged_score = play_one_game(game.training_batch(Config.plain(), 1))
    assert lives == 3 and clipped == list(np.sign(rewards)) and logged_score == score


def own_pong(options, **registration):
    env_id = "toys/Pong-v0"
    gym.registry.pop(env_id, None)
    gym.register(env_id, "ale_py.env:AtariEnv", kwargs={"game": "pong", **options}, **registration)
    return env_id


def test_an_id_that_asks_for_ram_shows_its_bytes():
    env = make_env(own_pong({"obs_type": "ram"}))
    assert Spaces.of(env) == Spaces((128,), 6)
    first, _ = env.reset(seed=0)
    for _ in range(20):
        observation = env.step(2)[0]
        assert np.array_equal(observation, env.unwrapped.ale.getRAM())
    assert observation.dtype == np.float32 and (observation != first).any()


@pytest.mark.parametrize(("frameskip", "our_steps"), [(4, 20), (1, 5), ((2, 5), 15)])
def test_an_ids_time_limit_counts_its_own_steps(frameskip, our_steps):
    env = make_env(own_pong({"frameskip": frameskip}, max_episode_steps=20))
    for _ in range(2):
        env.reset(seed=0)
        truncations = [env.step(0)[3] for _ in range(our_steps)]
        assert truncations.index(True) == our_steps - 1


@pytest.mark.parametrize(
    ("option", "value"), [("continuous", True), ("sound_obs", True), ("frameskip", 8)]
)
def test_an_option_that_would_be_dropped_is_refused_by_name(option, value):
    with pytest.raises(InputError, match=option):
        make_env(own_pong({option: value}))


def test_an_ids_own_wrappers_are_refused_by_name():
    clipped = gym.wrappers.ClipReward.wrapper_spec(min_reward=0, max_reward=1)
    with pytest.raises(InputError, match="additional_wrappers"):
        make_env(own_pong({}, additional_wrappers=(clipped,)))
