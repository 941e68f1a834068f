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
from gymnasium.vector import AutoresetMode

from mario_a3c.errors import InputError
from mario_a3c.games.families import find_game
from mario_a3c.settings.groups.mario import MarioSettings

ID = "mario_a3c:Mario-v0"
NES_PY = pytest.param(
    "nes-py", marks=pytest.mark.skipif(not importlib.util.find_spec("nes_py"), reason="no nes-py")
)
SHAPES = {
    "closeup": (42, 42, 4),
    "pixels": (42, 42, 4),
    "tiles": (32, 24, 4),
    "ram": (2048,),
    "rgb": (240, 256, 3),
}


def played(env, steps=8):
    shape = env.action_space.shape
    return [env.step(np.full(shape, 1 + step % 4)) for step in range(steps)]


def assert_same(ours, theirs):
    assert data_equivalence(ours, theirs, exact=True)


@pytest.mark.parametrize("first", ["mario_a3c", "gymnasium"])
def test_it_is_found_in_either_order_of_imports_without_tensorflow(first):
    program = f"""
import sys, {first}
import gymnasium as gym
gym.make("mario_a3c:FourRooms-v0").reset()
gym.envs.registration.load_env_creator(gym.spec("Mario-v0").vector_entry_point)
assert not {{"tensorflow", "keras"}} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize("observation", SHAPES)
def test_each_observation_passes_the_checker_and_matches_the_wrappers(observation):
    env = gym.make(ID, observation=observation, sticky_frames=0.25, render_mode="rgb_array")
    assert env.observation_space.shape == SHAPES[observation] and env.metadata["render_fps"] == 12.5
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
    assert (env.metadata["render_fps"], env.unwrapped.metadata["render_fps"]) == (12.5, 50)


def test_lost_levels_keeps_its_own_frame_rate():
    assert gym.make(ID, stage="lost-1-1").metadata["render_fps"] == 15


def test_info_tells_what_the_screen_shows():
    env = gym.make(ID, noops=0)
    _, info = env.reset(seed=0)
    start = {"stage": "1-1", "x": 40, "y": 176, "coins": 0, "score": 0, "time": 400, "power_up": 0}
    assert start.items() <= info.items()
    for action in [3] * 20 + [5] * 6:  # to the first ? block, and up
        *_, info = env.step(action)
    assert (info["coins"], info["score"]) == (1, 200) and info["time"] < 400


@pytest.mark.parametrize("emulator", ["builtin", NES_PY])
@pytest.mark.parametrize("observation", ["pixels", "closeup", "tiles"])
def test_a_state_goes_on_exactly(observation, emulator):
    keywords = {"observation": observation, "emulator": emulator, "sticky_frames": 0.5}
    env = gym.make(ID, stage="3-2", **keywords)
    other = gym.make(ID, **keywords)
    env.reset(seed=0)
    seen, *_, info = played(env)[-1]
    state = env.unwrapped.save_state()
    ahead = played(env)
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
    env.reset(seed=0)
    played(env, 3)
    twins = copy.deepcopy(env), pickle.loads(pickle.dumps(env))
    ahead = played(env), env.reset()
    for twin in twins:
        assert_same((played(twin), twin.reset()), ahead)


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_the_vector_form_is_gymnasiums_own_but_for_speed(mode):
    keywords = {"num_envs": 3, "stage": "1-1,3-2", "sticky_frames": 0.25, "max_episode_steps": 30}
    keywords["render_mode"] = "rgb_array"
    autoreset = {"autoreset_mode": mode}
    native = gym.make_vec(ID, **keywords, **autoreset)
    plain = gym.make_vec(ID, vectorization_mode="sync", vector_kwargs=autoreset, **keywords)
    assert type(native).__name__ == "MarioVector" and native.metadata == plain.metadata
    ours, theirs = ((env.reset(seed=4), played(env, 70), env.render()) for env in (native, plain))
    assert_same(ours, theirs)
    assert any(step[2].any() for step in ours[1]) and any(step[3].any() for step in ours[1])
    assert any("final_obs" in step[4] for step in ours[1]) == (mode == AutoresetMode.SAME_STEP)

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
    states = envs.unwrapped.save_state()
    ahead = played(envs, 3)
    envs.reset(options={"state": states})
    assert_same(played(envs, 3), ahead)
    observations, _ = envs.reset(options={"state": states[1]})
    assert_same(observations[0], observations[1])


def test_episode_statistics_are_recorded():
    env = gym.wrappers.RecordEpisodeStatistics(gym.make(ID))
    envs = gym.wrappers.vector.RecordEpisodeStatistics(gym.make_vec(ID, 2))
    env.reset(seed=0)
    envs.reset(seed=0)
    rewards = []
    ended = False
    while not ended:
        _, reward, ended, _, info = env.step(3)
        rewards.append(reward)
        infos = envs.step([3, 0])[4]
    assert info["episode"]["l"] == infos["episode"]["l"][0] == len(rewards)
    assert info["episode"]["r"] == pytest.approx(infos["episode"]["r"][0]) == sum(rewards)


@pytest.mark.parametrize(
    ("keywords", "says"),
    [
        ({"observation": "sound"}, "one of pixels, closeup, tiles, ram, rgb"),
        ({"frame_skip": 0}, "frame_skip must be"),
        ({"frameskip": 2}, "did you mean 'frame_skip'"),
        ({"stage": "CartPole-v1"}, "stage must be"),
        ({"actions": "simpel"}, "one of few, right-only, simple"),
        ({"actions": ["right+jump"]}, "the buttons are"),
        ({"actions": []}, "a list of 1 to 256"),
        ({"stage": 11}, "stage must be"),
    ],
)
def test_bad_keywords_are_refused(keywords, says):
    for make in (gym.make, gym.make_vec):
        with pytest.raises(ValueError, match=says):
            make(ID, **keywords)


def test_a_state_of_another_rom_is_refused():
    lost = gym.make(ID, stage="lost-1-1")
    env = gym.make(ID)
    lost.reset(seed=0)
    with pytest.raises(InputError, match="another ROM: Lost Levels, not Super"):
        env.reset(options={"state": lost.unwrapped.save_state()})
    with pytest.raises(InputError, match="must come from save_state"):
        env.reset(options={"state": b"junk"})


def steps_left(env):
    stand = np.zeros(env.action_space.shape, int)
    return next(steps for steps in range(1, 99) if np.any(env.step(stand)[2:4]))


@pytest.mark.parametrize("emulator", ["builtin", NES_PY])
@pytest.mark.parametrize(
    ("make", "limit"), [("make", "stall_steps"), ("make_vec", "max_episode_steps")]
)
def test_a_state_keeps_its_counts(make, limit, emulator):
    env = getattr(gym, make)(ID, emulator=emulator, noops=0, **{limit: 12})
    env.reset(seed=0)
    for _ in range(9):
        env.step(np.zeros(env.action_space.shape, int))
    state = env.unwrapped.save_state()
    assert steps_left(env) == 3
    env.reset(options={"state": state})
    assert steps_left(env) == 3
    env.reset()
    assert steps_left(env) == 12


def test_minus_one_is_no_time_limit():
    envs = gym.make_vec(ID, 2, max_episode_steps=-1)
    envs.reset(seed=0)
    assert not any(step[3].any() for step in played(envs))


def test_without_autoreset_an_ended_game_waits_for_its_reset():
    envs = gym.make_vec(ID, 2, max_episode_steps=2, autoreset_mode="Disabled")
    envs.reset(seed=0)
    played(envs, 2)
    envs.reset(options={"reset_mask": [True, False]})
    with pytest.raises(gym.error.ResetNeeded, match=r"games \[1\]"):
        played(envs, 1)


def test_a_reset_chooses_its_stage(tmp_path):
    (path := tmp_path / "flat.txt").write_text("\n".join(["-" * 40] * 12 + ["X" * 40] * 2))
    env = gym.make(ID)
    envs = gym.make_vec(ID, 2, stage=f"1-1,{path}")
    for stage, name in [("4-2", "4-2"), ("generated-17",) * 2, (path, "flat"), (None, "1-1")]:
        alone = gym.make(ID, stage=stage or "1-1")
        assert_same(started := env.reset(seed=0, options={"stage": stage}), alone.reset(seed=0))
        assert_same(played(env), played(alone))
        assert started[1]["stage"] == name
    assert envs.reset(options={"stage": ["flat", "8-4"]})[1]["stage"].tolist() == ["flat", "8-4"]


@pytest.mark.parametrize(
    ("stage", "options", "says"),
    [
        ("all", {"stages": ["4-2"]}, "did you mean 'stage'"),
        ("all", {"level": "4-2"}, "takes the options stage and state"),
        ("all", {"stage": "4-1,4-2"}, "must be one stage"),
        ("all", {"stage": 42}, "must be one stage"),
        ("all", {"stage": "9-1"}, "no stage 9-1"),
        ("all", {"stage": "lost-1-1"}, "another ROM"),
        ("SuperMarioBros-v0", {"stage": "4-2"}, "whole game starts in 1-1"),
    ],
)
def test_bad_options_are_refused(stage, options, says):
    chain = find_game(stage).make_env(MarioSettings())
    for env in (gym.make(ID, stage=stage), gym.make_vec(ID, 2, stage=stage), chain):
        with pytest.raises(InputError, match=says):
            env.reset(options=options)


@pytest.mark.parametrize("emulator", ["builtin", NES_PY])
def test_a_list_of_buttons_and_what_atari_style_wrappers_ask_for(emulator):
    env = gym.make(ID, actions=[["NOOP"], ["right", "A"], "b + left"], emulator=emulator, noops=0)
    assert env.unwrapped.get_action_meanings() == ["NOOP", "RIGHT+A", "B+LEFT"]
    env.reset(seed=0)
    memory = env.unwrapped.ram
    *_, right = [env.step(1)[4] for _ in range(5)]
    assert right["x"] == memory[0x86] > 40 and right["y"] < 176 and memory.shape == (2048,)
    assert [env.step(2)[4] for _ in range(20)][-1]["x"] < right["x"]


def test_no_ops_leave_mario_time_to_act():
    """Idle, he dies in 3-2 within 600 frames."""
    keywords = {"stage": "3-2", "noops": 600, "frame_skip": 1}
    env = gym.make(ID, **keywords)
    chain = find_game("3-2").make_env(MarioSettings(noops=600))
    lives = []
    for seed in range(20):
        assert_same(env.reset(seed=seed), chain.reset(seed=seed))
        lives.append(next(frames for frames in range(1, 600) if env.step(0)[2]))
    assert min(lives) >= 60 and len(set(lives)) > 15
