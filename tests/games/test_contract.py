"""Environments that bend Gymnasium's contract, and ours inside other people's tools."""

import copy
import json
import pickle
import random
import threading

import av
import gymnasium as gym
import numpy as np
import pygame
import pytest
from gymnasium.spaces import Box, Dict, Discrete, Sequence
from gymnasium.utils.env_checker import check_env

from mario_a3c import Config, evaluate, load_agent, make_env, record, train
from tests.conftest import needs_nes_py, rows
from tests.toys import register, toy_config

ZEROS = np.zeros(3, np.float32)
PICTURE = Box(0, 255, (16, 16), np.uint8)


class Toy(gym.Env):
    """Four steps that pay 1. A test replaces any of its members, through `toy`."""

    observation_space = Box(-1, 1, (3,))
    action_space = Discrete(2)

    def look(self):
        return ZEROS

    def pay(self):
        return 1.0

    def tell(self):
        return {}

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.turn = 0
        return self.look(), {}

    def step(self, action):
        self.turn += 1
        self.action = action
        return self.look(), self.pay(), np.array([self.turn == 4]), False, self.tell()


def toy(**parts):
    return register("Toy", type("Toy", (Toy,), parts))


def showing(space, value):
    return {"observation_space": space, "look": lambda self: value}


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ({"reset": lambda self: ZEROS}, "old Gym API"),
        ({"reset": lambda self, seed=None, options=None: ZEROS}, "(observation, info)"),
        ({"step": lambda self, action: (ZEROS, 0, False, {})}, "old Gym API"),
        ({"pay": lambda self: np.ones(2)}, "reward must be one number"),
        ({"pay": lambda self: None}, "reward must be one number"),
        ({"look": lambda self: np.zeros(4)}, "the shape (4,)"),
        ({"look": lambda self: None}, "array of numbers"),
        (showing(Box(0, 255, (16, 20), np.uint8), np.zeros((20, 16), np.uint8)), "(20, 16)"),
        (showing(PICTURE, np.full((16, 16), 0.5)), "float64 from 0.5"),
        (showing(PICTURE, np.full((16, 16), 300)), "to 300"),
        (showing(Box(0, 1, (16, 16), np.uint8), np.full((16, 16), 255, np.uint8)), "to 255"),
        (showing(Discrete(3), -1), "out of range"),
        (showing(Dict(a=Discrete(2)), {"b": 0}), "KeyError"),
        (showing(Dict(a=Discrete(2), mission=Sequence(Discrete(2))), None), "['mission']"),
        (showing(Dict(a=Discrete(2), eye=Box(0, 1, (200, 200))), None), "['eye']"),
        ({"action_space": Dict(arm=Discrete(2))}, "'arm'"),
    ],
)
def test_a_broken_contract_gets_one_line_before_a_run_is_made(parts, cause, cli, tmp_path):
    status, _, errors = cli("train", "--env", toy(**parts))
    assert status == 2 and errors.count("\n") == 1 and cause in errors
    assert not (tmp_path / "runs").exists()


def reset_with_small_seeds(self, *, seed=None, options=None):
    np.random.RandomState(seed)
    return Toy.reset(self, seed=seed)


@pytest.mark.parametrize(
    "parts",
    [
        {"pay": lambda self: np.ones((1, 1), np.float32)},
        {"look": lambda self: [0, 1, 0]},
        {"reset": reset_with_small_seeds},
        {"tell": lambda self: {"episode": 3}},
        {"tell": lambda self: {"distance": np.int16(3), "flag": np.True_, "stage": np.str_("a")}},
        {"tell": lambda self: {"distance": np.ones(2), "flag": np.ones(2), "stage": np.nan}},
    ],
)
def test_what_is_clear_is_converted(parts, cli):
    status, output, errors = cli("eval", "random", "--env", toy(**parts), "--episodes", 2, "--json")
    assert (status, errors) == (0, "") and json.loads(output)["mean_return"] == 4


def test_a_reset_that_fails_is_not_tried_again():
    seeds = []

    def reset(self, *, seed=None, options=None):
        seeds.append(seed)
        raise KeyError("no level")

    with pytest.raises(KeyError, match="no level"):
        make_env(toy(reset=reset)).reset(seed=2**40 + 5)
    assert seeds == [5]


@pytest.mark.parametrize("dtype", [np.float64, np.int64])
def test_a_picture_of_another_type_than_declared_keeps_its_levels(dtype):
    env = make_env(toy(**showing(PICTURE, np.full((16, 16), 200, dtype))))
    observation = env.reset(seed=0)[0]
    assert observation in env.observation_space and (observation == 200).all()


@pytest.mark.parametrize("shape", [(16, 16), (16, 16, 3), (3, 16, 16)])
def test_a_board_of_ones_is_brightened_or_warned_of(shape, capsys):
    board = np.ones(shape, np.uint8)
    assert make_env(toy(**showing(Box(0, 1, shape, np.uint8), board))).reset()[0].min() == 255
    assert not capsys.readouterr().err
    dark = type("Dark", (Toy,), showing(Box(0, 255, shape, np.uint8), board))
    make_env(register(f"Dark{len(shape)}x{shape[0]}", dark)).reset()
    assert "nearly black" in capsys.readouterr().err


@pytest.mark.parametrize("low", [0, -np.finfo(np.float32).max])
def test_float32s_largest_number_is_no_bound(low):
    env = make_env(toy(action_space=Box(low, np.finfo(np.float32).max, (1,))))
    env.reset()
    env.step(np.array([0.5], np.float32))
    assert env.unwrapped.action == [0.5 if low else 1.5]


def test_a_seed_fixes_draws_from_the_global_generators_and_the_callers_go_on():
    env = toy(pay=lambda self: np.random.random() + random.random())
    states = np.random.get_state()[1].tobytes(), random.getstate()
    scores = [evaluate("random", env=env, episodes=2, seed=seed) for seed in (1, 1, 2)]
    assert scores[0] == scores[1] != scores[2]
    assert states == (np.random.get_state()[1].tobytes(), random.getstate())
    runs = [train(toy_config(env, steps=48, lstm=False), quiet=True) for _ in range(2)]
    first, second = (rows(run / "episodes.jsonl") for run in runs)
    assert first and first == second


def test_eval_says_that_a_nan_cut_episodes(cli):
    status, _, errors = cli("eval", "random", "--env", toy(pay=lambda self: np.nan))
    assert status == 0 and errors.count("reward was not finite") == 1


def test_a_users_error_comes_with_its_traceback(cli, tmp_path):
    def pay(self):
        assert not threading.current_thread().name.startswith("worker")
        return 0

    flags = ("--preset", "debug", "--curiosity", "none", "--no-lstm")
    status, _, errors = cli("train", *flags, "--env", toy(pay=pay))
    assert status == 1 and "AssertionError: ;" not in errors and ", in pay\n" in errors
    (tmp_path / "needy.py").write_text("open('no such file')")
    status, _, errors = cli("eval", "random", "--env", "needy:Toy-v0")
    assert status == 2 and 'needy.py", line 1' in errors


def test_pictures_that_change_size_are_filmed_whole():
    def render(self):
        return np.full((60 * self.turn, 80 * self.turn, 4), self.turn / 4)

    metadata = {"render_modes": ["rgb_array"], "render_fps": 0.5}
    env = toy(metadata=metadata, render_mode="rgb_array", render=render)
    record("random", "toy.mp4", env=env, panel=False)
    with av.open("toy.mp4") as video:
        levels = [frame.to_ndarray(format="rgb24").mean() for frame in video.decode()]
    assert levels == pytest.approx([63, 127, 191, 255], abs=4)


def test_filming_starts_no_real_display(display, monkeypatch):
    """On macOS, only the main thread may, and a validation is filmed on another."""
    drivers = []
    start_display = pygame.display.init

    def start_and_note_the_driver():
        start_display()
        drivers.append(pygame.display.get_driver())

    monkeypatch.setattr(pygame.display, "init", start_and_note_the_driver)
    pygame.quit()
    record("random", "pole.mp4", env="CartPole-v1")
    assert drivers == ["dummy"]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    "name",
    [
        *("1-1", "generated", "CartPole-v1", "Pendulum-v1", "FourRooms-v0", "ALE/Breakout-v5"),
        pytest.param("SuperMarioBros3-v0", marks=needs_nes_py),
    ],
)
def test_each_family_passes_gymnasiums_checker(name):
    check_env(make_env(name), skip_render_check=True)


def test_gymnasiums_statistics_agree_with_ours_alone_and_in_a_vector():
    def short():
        return make_env(Config.plain(episode_steps=3))

    env = gym.wrappers.RecordEpisodeStatistics(short())
    env.reset(seed=0)
    info = [env.step(1) for _ in range(3)][-1][4]
    games = gym.wrappers.vector.RecordEpisodeStatistics(gym.vector.SyncVectorEnv([short] * 2))
    games.reset(seed=0)
    infos = [games.step([1, 1]) for _ in range(3)][-1][4]
    assert info["episode"]["l"] == 3 and infos["episode"]["r"][0] == info["episode"]["r"]


def test_our_own_games_given_back_as_an_env_are_not_processed_twice():
    trained = load_agent("1-1").config
    names = ("observation", "actions", "frame_skip", "frame_size", "frame_stack")
    frames = {name: getattr(trained, name) for name in names}
    env = register(
        "Wrapped", lambda: gym.wrappers.RecordEpisodeStatistics(make_env(Config.plain(**frames)))
    )
    own = evaluate("1-1", episodes=1, sticky_frames=0)
    assert evaluate("1-1", env=env, episodes=1) == own | {"env": env}
    public = register("Public", lambda: gym.make("mario_a3c:Mario-v0", **frames))
    score = evaluate("1-1", env=public, episodes=1)
    assert score["mean_return"] == pytest.approx(own["mean_return"])
    brief = register("Brief", lambda: make_env(Config.plain(episode_steps=30, frame_skip=5)))
    (episode,) = record("random", "wrapped.mp4", env=brief, seed=1, panel=False)
    with av.open("wrapped.mp4") as video:
        assert video.duration / 1e6 == pytest.approx(episode["length"] / 10, abs=0.1)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
@pytest.mark.parametrize("settings", [{"reward": "none"}, {"observation": "tiles", "env": "2-2"}])
def test_mario_is_copied_in_mid_episode(duplicate, settings):
    env = make_env(Config.plain(sticky_frames=0.25, **settings))
    env.reset(seed=0)
    for _ in range(9):
        env.step(3)
    twin = duplicate(env)
    ahead = [twin.step(step % 5)[0].tobytes() for step in range(15)]
    assert ahead == [env.step(step % 5)[0].tobytes() for step in range(15)]
    assert env.metadata["render_fps"] == 12.5
