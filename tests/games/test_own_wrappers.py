"""A user's wrappers change what the agent learns from, and no more."""

import functools

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.spaces import Box, Discrete

from mario_a3c import Config, evaluate, make_env, parts, wrappers
from mario_a3c.errors import InputError
from mario_a3c.games.episodes import episode_means
from mario_a3c.games.families import find_game
from mario_a3c.games.spaces import Spaces
from tests.toys import Blank, Corridor, register, toy_config

SLOT = np.zeros(1, int)


def config_with(env, wrapper=None, inner_wrapper=None, **settings):
    return Config.plain(
        env=env, **settings, **parts.trust(wrapper=wrapper, inner_wrapper=inner_wrapper)
    )


def first_episode(games, action):
    games.reset(0, 0)
    while not np.any(games.step(np.array([action]), SLOT)[1:]):
        pass
    games.close()
    return games.episode(0)


def scaled(env, low=0.0, high=1.0, bounds=None):
    space = Box(*(bounds or (low, high)), env.observation_space.shape, np.float32)
    return gym.wrappers.TransformObservation(
        env, lambda seen: (low + (high - low) * (seen / 255)).astype(np.float32), space
    )


class GivesUp(gym.Wrapper):
    def step(self, action):
        observation, reward, _, truncated, info = self.env.step(action)
        return observation, reward, True, truncated, info


def skipping_a_limit(env):
    return wrappers.FrameSkip(gym.wrappers.TimeLimit(env, 4), 2)


def doubled(env):
    return gym.wrappers.TransformReward(env, lambda reward: 2 * reward)


@pytest.mark.parametrize("kind", parts.WRAPPERS)
@pytest.mark.parametrize(
    "cut", [functools.partial(gym.wrappers.TimeLimit, max_episode_steps=4), GivesUp]
)
def test_a_wrapper_ends_training_episodes_but_not_scored_ones(kind, cut):
    game = find_game("1-1")
    config = config_with("1-1", **{kind: cut})
    plain = first_episode(game.batch(Config.plain(), 1), 3)
    scored = first_episode(game.batch(config, 1), 3)
    assert (scored["distance"], scored["length"]) == (plain["distance"], plain["length"])
    assert first_episode(game.training_batch(config, 1), 3)["length"] <= 4 < plain["length"]


def test_a_limit_inside_another_wrapper_is_lifted_and_the_games_own_stays():
    env = register("Corridor", Corridor)
    games = find_game(env).batch(config_with(env, skipping_a_limit), 1)
    games.reset(0, 0)
    assert [games.step(SLOT, SLOT).truncated[0] for _ in range(7)] == [False] * 6 + [True]


def test_an_ids_time_limit_counts_the_games_own_steps_under_any_wrapper(monkeypatch):
    env = register("Blank", Blank, observations=Discrete(2), actions=Discrete(2))
    monkeypatch.setattr(gym.registry[env], "max_episode_steps", 12)
    assert (
        evaluate("random", env=env, episodes=1, inner_wrapper=wrappers.FrameSkip)["mean_return"]
        == 12
    )
    skip = wrappers.FrameSkip.wrapper_spec(frames=4)
    monkeypatch.setattr(gym.registry[env], "additional_wrappers", (skip,))
    assert evaluate("random", env=env, episodes=1)["mean_return"] == 12


class SeedsNumpy(gym.Wrapper):
    def reset(self, *, seed=None, options=None):
        np.random.RandomState(seed)  # which refuses a seed of over 32 bits
        return self.env.reset(seed=seed, options=options)


@pytest.mark.parametrize("kind", parts.WRAPPERS)
def test_a_wrapper_gets_a_short_seed_and_the_game_keeps_its_own(kind):
    plain = evaluate("random", env="CartPole-v1", episodes=5)
    assert evaluate("random", env="CartPole-v1", episodes=5, **{kind: SeedsNumpy}) == plain


@pytest.mark.parametrize("kind", parts.WRAPPERS)
def test_the_shaped_return_is_logged_beside_the_games_own(kind):
    env = register("Blank", Blank, observations=Discrete(2), actions=Discrete(2))
    config = config_with(env, episode_steps=5, **{kind: doubled})
    means = episode_means([first_episode(find_game(env).training_batch(config, 1), 0)])
    assert (means["mean_return"], means["mean_shaped_return"]) == (5, 10)


@pytest.mark.parametrize("kind", parts.WRAPPERS)
@pytest.mark.parametrize(("low", "high"), [(0, 1), (-1, 1)])
def test_frames_of_floats_stay_the_same_frames(kind, low, high):
    config = config_with("1-1", **{kind: functools.partial(scaled, low=low, high=high)})
    assert find_game("1-1").spaces(config) == find_game("1-1").spaces(Config.plain())
    assert np.array_equal(
        make_env(config).reset(seed=0)[0], make_env(Config.plain()).reset(seed=0)[0]
    )


@pytest.mark.parametrize(
    ("scale", "says"),
    [
        ({"bounds": (-np.inf, np.inf)}, "floats with no bounds"),
        ({"bounds": (0, 255)}, "says 0 to 255, and a picture goes from"),
        ({"high": 255, "bounds": (0, 1)}, "says 0 to 1, and a picture goes from"),
    ],
)
def test_floats_with_wrong_bounds_are_refused(scale, says):
    with pytest.raises(InputError, match=says):
        find_game("1-1").spaces(config_with("1-1", functools.partial(scaled, **scale)))


@pytest.mark.parametrize(("bounds", "shape"), [((0, 1), (16, 16, 1)), ((-9, 9), (600,))])
def test_an_environments_floats_are_a_picture_if_they_look_like_one(bounds, shape):
    env = register("Blank", Blank, observations=Box(*bounds, (20, 30)), actions=Discrete(2))
    assert find_game(env).spaces(toy_config(env)) == Spaces(shape, 2)
    assert find_game(env).spaces(toy_config(env, float_images=False)) == Spaces((600,), 2)


class Watching(gym.ObservationWrapper):
    def observation(self, observation):
        self.unwrapped.shapes_seen = [
            *getattr(self.unwrapped, "shapes_seen", ()),
            observation.shape,
        ]
        return observation


@pytest.mark.parametrize(
    ("env", "observation", "shape"),
    [
        ("1-1", "pixels", (240, 256, 3)),
        ("1-1", "closeup", (240, 256, 3)),
        ("1-1", "tiles", (2048,)),
        ("doom-sparse", "pixels", (120, 160)),
        ("ALE/Breakout-v5", "pixels", (210, 160)),
    ],
)
def test_an_inner_wrapper_sees_every_raw_frame(env, observation, shape):
    plain = config_with(env, observation=observation)
    config = config_with(env, inner_wrapper=Watching, observation=observation)
    with make_env(config) as ours, make_env(plain) as theirs:
        ours.reset(seed=0)
        theirs.reset(seed=0)
        ours.unwrapped.shapes_seen = []
        for _ in range(5):
            assert np.array_equal(ours.step(3)[0], theirs.step(3)[0])
        assert ours.unwrapped.shapes_seen == [shape] * 5 * config.frame_skip


def test_an_inner_wrapper_may_choose_marios_buttons_or_mend_a_space():
    buttons = functools.partial(wrappers.ActionSet, name=["noop", "right"])
    spaces = find_game("1-1").spaces(config_with("1-1", inner_wrapper=buttons))
    assert spaces.action_names == ("noop", "right")

    def discrete(env):
        return gym.wrappers.TransformAction(env, lambda a: np.array(divmod(a, 2)), Discrete(4))

    actions = gym.spaces.MultiDiscrete([2, 2])
    env = register("Blank", Blank, observations=Discrete(3), actions=actions)
    assert find_game(env).spaces(config_with(env, inner_wrapper=discrete)) == Spaces((3,), 4)


def test_minigrids_own_wrappers_go_inside_and_cannot_fake_a_solution():
    minigrid = pytest.importorskip("minigrid")
    env = "MiniGrid-Empty-5x5-v0"
    config = config_with(env, inner_wrapper=minigrid.wrappers.ImgObsWrapper)
    assert find_game(env).spaces(config) == Spaces((147,), 7)
    score = evaluate("random", env=env, episodes=8)
    assert 0 < score["solved_rate"] < 1
    bonus = minigrid.wrappers.PositionBonus
    assert evaluate("random", env=env, episodes=8, inner_wrapper=bonus) == score


def test_the_wrapper_that_fails_is_named():
    class Broken(gym.Wrapper):
        def step(self, action):
            raise KeyError("lives")

    with pytest.raises(InputError, match=r"the inner_wrapper .*Broken does not work: KeyError"):
        find_game("CartPole-v1").spaces(config_with("CartPole-v1", doubled, Broken))
