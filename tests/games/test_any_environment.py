import dataclasses
import json
import re
import subprocess
import sys

import av
import gymnasium as gym
import numpy as np
import pytest
from gymnasium import spaces
from hypothesis import given
from hypothesis import strategies as st

from mario_a3c import evaluate, load_agent, make_env, train
from mario_a3c.games import registered, registry
from mario_a3c.games.families import find_game
from mario_a3c.games.spaces import Spaces
from tests.conftest import COMMAND, ROOT, newest, rows
from tests.toys import TOY_SPACES, Aim, Blank, Drift, register, toy_config

TWO = spaces.Discrete(2)
UNIT = spaces.Box(-1, 1, (2,))


@pytest.mark.parametrize(
    ("env", "flags"),
    [
        ("CartPole-v1", "--optimizer rmsprop --curiosity icm"),
        ("BipedalWalker-v3", "--separate-critic --algo appo --dense-layers 16,8 --no-lstm"),
        ("Breakout-v0", "--conv-layers 8x8x4,8x4x2 --dense-layers 16 --frame-size 64"),
        ("CarRacing-v3", "--curiosity none --no-lstm --envs-per-thread 1 --episode-steps 5"),
    ],
)
def test_each_kind_of_space_trains_resumes_scores_and_records(env, flags, cli, monkeypatch):
    short = dataclasses.replace(registry.find_spec(env), max_episode_steps=20)
    monkeypatch.setitem(gym.registry, env, short)
    start = ("train", "--run-dir", "run", "--validate-every", 0)
    assert cli(*start, "--preset", "debug", "--env", env, "--steps", 20, *flags.split())[0] == 0
    if env == "CartPole-v1":
        assert cli(*start, "--steps", 200)[0] == 0 and cli("report", "run", "-o", "a.html")[0] == 0
    status, output, _ = cli("eval", "run", "--episodes", 1, "--json")
    keys = {"env", "episodes", "mean_return", "mean_return_ci95", "sticky_frames"}
    assert status == 0 and json.loads(output).keys() == keys
    assert cli("record", "run", "-o", "run.mp4", "--no-panel")[0] == 0
    with av.open("run.mp4") as video:
        frames = [frame.to_ndarray(format="gray") for frame in video.decode()]
    assert len(frames) > 5 and frames[-1].std() > 10 and np.ptp(np.stack(frames), axis=0).max() > 40


@pytest.mark.parametrize(
    ("algo", "settings"),
    [
        ("a3c", {"optimizer": "rmsprop", "minibatches": 3}),
        ("appo", {"separate_critic": True, "envs_per_thread": 32}),
    ],
)
def test_a_continuous_task_far_from_zero_is_learned_and_still_solved_after_a_reload(algo, settings):
    env = register("Aim", Aim)
    config = toy_config(env, algo=algo, lstm=False, steps=12_000, schedule="polynomial", **settings)
    run = train(config, quiet=True)
    assert evaluate("random", env=env)["mean_return"] < -2
    assert evaluate(run, greedy=True)["mean_return"] > -0.6
    moments = newest(run).statistics["observation"]
    assert moments.mean == pytest.approx([1000], abs=0.1) and moments.weight > 11_000
    agent = load_agent(run)
    game = make_env(config)
    action = agent.act(game.reset(seed=0)[0], greedy=True)
    assert action in game.action_space and game.step(action)[1] > -1.5


def test_a_separate_critic_has_its_own_learning_rate():
    config = toy_config(register("Aim", Aim), separate_critic=True, learning_rate=0, steps=48)
    still = newest(train(config, quiet=True))
    moved = newest(train(dataclasses.replace(config, critic_learning_rate=0.01), quiet=True))
    changed = {k for k, v in still.tensors.items() if not np.array_equal(v, moved.tensors[k])}
    assert "critic/dense1/kernel" in changed and not any(k.startswith("policy") for k in changed)


def test_the_inverse_model_regresses_a_continuous_action():
    settings = {"reward": "none", "curiosity": "icm", "lstm": False, "learning_rate": 0}
    config = toy_config(register("Drift", Drift), steps=6000, **settings)
    run = train(config, quiet=True)
    last = rows(train(dataclasses.replace(config, steps=6200), run_dir=run) / "metrics.jsonl")[-1]
    assert last["inverse_loss"] < last["inverse_baseline_loss"] / 4
    assert "inverse_accuracy" not in last


@pytest.mark.parametrize(
    ("observations", "actions", "expected"),
    [
        (spaces.Discrete(5, start=2), spaces.Discrete(3, start=-1), Spaces((5,), 3)),
        (spaces.Dict(a=TWO, b=UNIT), spaces.Box(2, 3, (2, 2), float), Spaces((4,), 4, True)),
        (spaces.Box(0, 9, (4, 4), np.uint8), spaces.Box(0, 1, ()), Spaces((16,), 1, True)),
        (
            spaces.Box(0, 255, (3, 20, 30), np.uint8),
            spaces.Box(5, np.inf),
            Spaces((16, 16, 1), 1, True),
        ),
        (
            spaces.Box(0, 255, (1, 20, 30), np.uint8),
            spaces.Box(-np.inf, np.inf),
            Spaces((16, 16, 1), 1, True),
        ),
        (spaces.Box(0, 255, (20, 30, 1), np.uint8), TWO, TOY_SPACES),
    ],
)
def test_any_usual_space_is_adapted(observations, actions, expected):
    config = toy_config(register("Blank", Blank, observations=observations, actions=actions))
    assert find_game(config.env).spaces(config) == expected
    env = make_env(config)
    env.action_space.seed(0)
    assert env.reset(seed=0)[0] in env.observation_space
    taken = set()
    for _ in range(10):
        assert env.step(env.action_space.sample())[0] in env.observation_space
        taken.add(str(env.unwrapped.last_action))
    assert len(taken) > 1


@given(st.floats(-1e3, 1e3), st.floats(1e-2, 1e3), st.floats(-5, 5))
def test_an_action_is_stretched_over_the_bounds_and_never_beyond(low, width, action):
    bounds = spaces.Box(low, low + width, (1,), float)
    env = make_env(register("Blank", Blank, observations=UNIT, actions=bounds))
    env.reset(seed=0)
    env.step(np.array([action]))
    share = min(max((action + 1) / 2, 0), 1)
    assert env.unwrapped.last_action == pytest.approx([low + share * width], abs=1e-6)


@pytest.mark.parametrize(
    ("observations", "actions", "advice"),
    [
        (UNIT, spaces.MultiDiscrete([2, 2]), "Discrete, or a Box of floats"),
        (UNIT, spaces.Box(0, 5, (2,), int), "Discrete, or a Box of floats"),
        (UNIT, spaces.Discrete(10**6), "offer fewer"),
        (spaces.Sequence(TWO), TWO, "they are a Box"),
        (spaces.Box(-5, 5, (99, 99, 3)), TWO, "a uint8 image"),
    ],
)
def test_an_unsupported_space_gets_one_line(observations, actions, advice, cli, tmp_path):
    env = register("Blank", Blank, observations=observations, actions=actions)
    status, _, errors = cli("train", "--env", env)
    assert status == 2 and errors.count("\n") == 1 and advice in errors
    assert not (tmp_path / "runs").exists()


@pytest.mark.parametrize(
    ("env", "package", "extra"),
    [("ALE/Breakout-v5", "ale_py", "atari"), ("BipedalWalker-v3", "Box2D", "box2d")],
)
def test_a_missing_extra_is_named(env, package, extra):
    program = f"import sys, mario_a3c.cli as c; sys.modules['{package}'] = None; c.run_and_exit()"
    command = [sys.executable, "-c", program, "train", "--env", env]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 2 and result.stderr.count("\n") == 1
    assert f"pip install '.[{extra}]'" in result.stderr


def test_an_environment_that_never_ends_is_cut(monkeypatch):
    monkeypatch.setattr(registered, "LONGEST_EPISODE", 7)
    env = register("Blank", Blank, observations=UNIT, actions=TWO)
    assert evaluate("random", env=env, episodes=1)["mean_return"] == 7


def test_the_example_in_the_docs_learns_and_no_file_imports_its_module(cli, tmp_path):
    page = (ROOT / "docs/your-own-environment.md").read_text()
    source = re.search(r"```python\n(.*?)```", page, re.DOTALL)[1]
    (tmp_path / "darts.py").write_text(f"{source}\nopen('imported', 'w').close()\nprint('Hello')")
    commands = re.search(r"```sh\n(.*?)```", page, re.DOTALL)[1].splitlines()

    def run(line):
        command = [sys.executable, "-P", *COMMAND[1:], *line.split()[1:]]  # -P: as the script does
        return subprocess.run(command, capture_output=True, text=True)

    results = [cli(*line.split()[1:]) for line in commands]
    assert [status for status, *_ in results] == [0] * 4, results
    trained, random = (json.loads(output)["mean_return"] for _, output, _ in results[1:3])
    assert json.loads(run(commands[2]).stdout)["mean_return"] == random
    assert trained > -5 and random < -10 and (tmp_path / "darts.mp4").exists()
    (tmp_path / "imported").unlink()
    del sys.modules["darts"], gym.registry["Darts-v0"]
    for line in ("eval darts", "train --run-dir darts", "train --config darts/config.toml"):
        status, _, errors = cli(*line.split())
        assert status == 2 and "name it yourself with --env" in errors
    assert not (tmp_path / "imported").exists()
