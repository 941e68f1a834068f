"""Mario-v0, as a user of Gymnasium meets it."""

import copy
import importlib.util
import pickle
import subprocess
import sys
import warnings

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence

from mario_a3c.errors import InputError
from mario_a3c.games.families import find_game
from mario_a3c.games.mario.settings import MarioSettings

ID = "mario_a3c:Mario-v0"
NES_PY = pytest.param(
    "nes-py", marks=pytest.mark.skipif(not importlib.util.find_spec("nes_py"), reason="no nes-py")
)
SHAPES = {"pixels": (42, 42, 4), "tiles": (32, 24, 4), "ram": (2048,), "rgb": (240, 256, 3)}


def played(env, steps=8):
    shape = env.action_space.shape
    return [env.step(np.full(shape, 1 + step % 4)) for step in range(steps)]


def assert_same(ours, theirs):
    assert data_equivalence(ours, theirs, exact=True)


@pytest.mark.parametrize("first", ["mario_a3c", "gymnasium"])
def test_it_is_found_in_either_order_of_imports_without_tensorflow(first):
    program = f"""
import sys, {first}
assert ("gymnasium" in sys.modules) == {first == "gymnasium"}
import gymnasium as gym
gym.make("mario_a3c:FourRooms-v0").reset()
gym.envs.registration.load_env_creator(gym.spec("Mario-v0").vector_entry_point)
assert not {{"tensorflow", "keras"}} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize("observation", SHAPES)
def test_each_observation_passes_the_checker_and_matches_the_wrappers(observation):
    env = gym.make(ID, observation=observation, sticky_frames=0.25, render_mode="rgb_array")
    assert env.observation_space.shape == SHAPES[observation] and env.metadata["render_fps"] == 15
    with warnings.catch_warnings(action="error"):
        check_env(env.unwrapped)
    chain = find_game("1-1").make_env(MarioSettings(observation=observation, sticky_frames=0.25))
    assert_same(env.reset(seed=1), chain.reset(seed=1))
    assert_same(played(env), played(chain))
    assert_same(env.render(), chain.render())


@pytest.mark.filterwarnings("ignore:.*(unwrapped|spec)")
@pytest.mark.parametrize("observation", ["pixels", "tiles"])
def test_make_env_passes_the_checker(observation):
    env = find_game("1-1").make_env(MarioSettings(observation=observation))
    check_env(env)
    assert (env.metadata["render_fps"], env.unwrapped.metadata["render_fps"]) == (15, 60)


def test_info_tells_what_the_screen_shows():
    env = gym.make(ID, noops=0)
    _, info = env.reset(seed=0)
    start = {"stage": "1-1", "x": 40, "y": 176, "coins": 0, "score": 0, "time": 400, "power_up": 0}
    assert start.items() <= info.items()
    for action in [3] * 20 + [5] * 6:  # to the first ? block, and up
        *_, info = env.step(action)
    assert (info["coins"], info["score"]) == (1, 200) and info["time"] < 400


@pytest.mark.parametrize("emulator", ["builtin", NES_PY])
@pytest.mark.parametrize("observation", ["pixels", "tiles"])
def test_a_state_goes_on_exactly(observation, emulator):
    keywords = {"observation": observation, "emulator": emulator, "sticky_frames": 0.5}
    env, other = gym.make(ID, stage="3-2", **keywords), gym.make(ID, **keywords)
    env.reset(seed=0)
    seen, *_, info = played(env)[-1]
    state, ahead = env.unwrapped.save_state(), played(env)
    if emulator == "builtin":
        state = pickle.loads(pickle.dumps(state))
    for restored in (env, other, env):
        assert_same(restored.reset(options={"state": state}), (seen, info))
        assert_same(played(restored), ahead)
    env.reset(seed=1, options={"state": state})
    assert not data_equivalence(played(env), ahead)


@pytest.mark.parametrize("make", ["make", "make_vec", "make_env"])
def test_a_copy_in_mid_episode_plays_on_alike(make):
    if make == "make_env":
        env = find_game("generated").make_env(MarioSettings(sticky_frames=0.5))
    else:
        env = getattr(gym, make)(ID, stage="generated", sticky_frames=0.5)
    env.reset(seed=0), played(env, 3)
    twins = copy.deepcopy(env), pickle.loads(pickle.dumps(env))
    ahead = played(env), env.reset()
    for twin in twins:
        assert_same((played(twin), twin.reset()), ahead)


def test_the_vector_form_is_gymnasiums_own_but_for_speed():
    keywords = {"num_envs": 3, "stage": "1-1,3-2", "sticky_frames": 0.25, "max_episode_steps": 30}
    keywords["render_mode"] = "rgb_array"
    native = gym.make_vec(ID, **keywords)
    plain = gym.make_vec(ID, vectorization_mode="sync", **keywords)
    assert type(native).__name__ == "MarioVector" and native.metadata == plain.metadata
    ours, theirs = ((env.reset(seed=4), played(env, 70), env.render()) for env in (native, plain))
    assert_same(ours, theirs)
    assert any(step[2].any() for step in ours[1]) and any(step[3].any() for step in ours[1])

    mask = np.array([False, True, False])
    ours, theirs = (e.reset(seed=[1, 2, 3], options={"reset_mask": mask}) for e in (native, plain))
    assert_same((ours[0], ours[1]["_x"]), (theirs[0], mask))
    assert_same(played(native), played(plain))


@pytest.mark.parametrize("emulator", ["builtin", NES_PY])
def test_the_vector_form_restores_its_states_even_at_an_end(emulator):
    envs = gym.make_vec(ID, 2, stage="3-2", emulator=emulator, frame_skip=12, sticky_frames=0.25)
    envs.reset(seed=0)
    while not envs.step([3, 0])[2].any():
        pass
    states, ahead = envs.unwrapped.save_state(), played(envs, 3)
    envs.reset(options={"state": states})
    assert_same(played(envs, 3), ahead)
    observations, _ = envs.reset(options={"state": states[1]})
    assert_same(observations[0], observations[1])


def test_episode_statistics_are_recorded():
    env = gym.wrappers.RecordEpisodeStatistics(gym.make(ID))
    envs = gym.wrappers.vector.RecordEpisodeStatistics(gym.make_vec(ID, 2))
    env.reset(seed=0), envs.reset(seed=0)
    rewards, ended = [], False
    while not ended:
        _, reward, ended, _, info = env.step(3)
        rewards.append(reward)
        infos = envs.step([3, 0])[4]
    assert info["episode"]["l"] == infos["episode"]["l"][0] == len(rewards)
    assert info["episode"]["r"] == pytest.approx(infos["episode"]["r"][0]) == sum(rewards)


@pytest.mark.parametrize(
    ("keywords", "says"),
    [
        ({"observation": "sound"}, "one of pixels, tiles, ram, rgb"),
        ({"frame_skip": 0}, "frame_skip must be"),
        ({"frameskip": 2}, "did you mean 'frame_skip'"),
        ({"stage": "CartPole-v1"}, "stage must be"),
        ({"stage": 11}, "stage must be"),
    ],
)
def test_bad_keywords_are_refused(keywords, says):
    for make in (gym.make, gym.make_vec):
        with pytest.raises(InputError, match=says):
            make(ID, **keywords)


def test_a_state_of_another_rom_is_refused():
    lost, env = gym.make(ID, stage="lost-1-1"), gym.make(ID)
    lost.reset(seed=0)
    with pytest.raises(InputError, match="another ROM: Lost Levels, not Super"):
        env.reset(options={"state": lost.unwrapped.save_state()})
    with pytest.raises(InputError, match="must come from save_state"):
        env.reset(options={"state": b"junk"})
