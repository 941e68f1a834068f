"""Training with a user's own bonus, encoder and wrapper, also those in examples/."""

import collections
import json
import runpy
import shutil
import subprocess

import gymnasium as gym
import keras
import numpy as np
import pytest

import mario_a3c
from mario_a3c import Config, Curiosity, Prediction, evaluate, load_agent, train
from tests.conftest import COMMAND, ROOT, newest, rows
from tests.toys import Corridor, Cue, Walk, register, toy_config

OWN_PARTS = [
    *("--curiosity", "examples.bonus:RIDE"),
    *("--encoder", "examples.encoder:residual"),
    *("--wrapper", "examples.wrapper:Cautious"),
]


def test_the_examples_train_resume_and_score_and_must_be_named_each_time(cli, tmp_path):
    assert len((ROOT / "examples/bonus.py").read_text().splitlines()) < 50
    start = ("train", "--run-dir", "run", "--validate-every", 0)
    status, output, _ = cli(*start, "--preset", "debug", "--env", "1-3", *OWN_PARTS)
    assert status == 0 and f"eval run {' '.join(OWN_PARTS)}" in output
    before = newest(tmp_path / "run").part("curiosity")
    for command in (start, ("eval", "run")):
        status, _, errors = cli(*command)
        assert status == 2 and errors.count("\n") == 1 and "name it yourself" in errors

    assert cli(*start, "--steps", 420, "--curiosity-learning-rate", 1e-4, *OWN_PARTS)[0] == 0
    after = newest(tmp_path / "run").part("curiosity")
    changes = {name: np.abs(after[name] - weights).max() for name, weights in before.items()}
    assert 0 < max(changes.values()) < 0.01  # one rollout from where it was
    assert rows(tmp_path / "run/metrics.jsonl")[-1]["forward_loss"] > 0

    command = [*COMMAND, "eval", "run", "--episodes", "1", "--json", *OWN_PARTS[2:]]
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    scored = json.loads(subprocess.check_output(command))  # it plays without its bonus
    assert scored == evaluate("run", episodes=1, encoder=OWN_PARTS[3], wrapper=OWN_PARTS[5])


def test_a_wrapper_changes_what_is_paid_but_not_the_score():
    cautious = runpy.run_path(ROOT / "examples/wrapper.py")["Cautious"]
    env = mario_a3c.make_env(Config(env="1-3", wrapper=cautious))
    env.reset(seed=0)
    while not (result := env.step(1))[2]:
        pass
    assert result[1] < -5
    options = {"env": "1-3", "episodes": 2}
    assert evaluate("random", wrapper=cautious, **options) == evaluate("random", **options)


class Counts(Curiosity):
    """No weights, and no TensorFlow."""

    def reset(self):
        self.seen = collections.defaultdict(set)

    def bonus(self, steps):
        is_new = np.zeros(steps.ended.shape)
        for (step, game), cell in np.ndenumerate(steps.observations[1:].argmax(-1)):
            if steps.ended[step, game]:
                self.seen[game].clear()
            is_new[step, game] = cell not in self.seen[game]
            self.seen[game].add(cell)
        return is_new


@pytest.mark.parametrize("curiosity", ["icm", Counts])
def test_with_no_reward_the_bonus_alone_leads_the_agent_to_the_far_end(curiosity):
    env = register("Corridor", Corridor)
    settings = {"reward": "none", "curiosity_weight": 1, "lstm": False, "steps": 16_000}
    settings |= {"gamma": 0.8, "envs_per_thread": 16, "rollout": 14, "minibatches": 4}
    run = train(toy_config(env, curiosity=curiosity, **settings), quiet=True)
    assert evaluate("random", env=env)["mean_return"] < 0.05
    assert evaluate(run)["mean_return"] > 0.6


class OneError(Curiosity):
    def predict(self, steps):
        return Prediction(keras.ops.mean(steps.actions))


class FlatBonus(Curiosity):
    def bonus(self, steps):
        return steps.errors.ravel()


class Infinite(Curiosity):
    def bonus(self, steps):
        return np.full(steps.ended.shape, np.inf)


def pooled_over_the_batch(shape):
    return keras.layers.Lambda(lambda frames: keras.ops.mean(frames, axis=0))


class Forgetful(gym.Wrapper):
    def step(self, action):
        self.env.step(action)


@pytest.mark.parametrize(
    ("flag", "cause"),
    [
        ("--curiosity nowhere:Bonus", "cannot import 'nowhere'"),
        (f"--curiosity {__name__}:Nothing", "no class or function Nothing"),
        (f"--curiosity {__name__}:Forgetful", "subclass of mario_a3c.Curiosity"),
        (f"--curiosity {__name__}:OneError", "errors must have the shape (6,), not ()"),
        (f"--curiosity {__name__}:FlatBonus", "must return the shape (3, 2), not (6,)"),
        (f"--curiosity {__name__}:Infinite", f"{__name__}:Infinite gave inf"),
        (f"--encoder {__name__}:pooled_over_the_batch", "(3, features)"),
        ("--encoder builtins:len", "must return a Keras layer"),
        ("--encoder residual", "module:name"),
        (f"--wrapper {__name__}:Forgetful", f"wrapper {__name__}:Forgetful"),
        ("--wrapper builtins:str", "wrapper builtins:str"),
    ],
)
def test_a_broken_part_is_named_before_a_run_is_made(flag, cause, cli, tmp_path):
    status, _, errors = cli("train", "--preset", "debug", *flag.split())
    assert status == 2 and errors.count("\n") == 1 and cause in errors
    assert not (tmp_path / "runs").exists()


class LaterMissing(Curiosity):
    """It passes the trial before training, which has fewer games."""

    def bonus(self, steps):
        return np.full(steps.ended.shape, np.nan if steps.ended.shape[1] == 4 else 1.0)


def test_a_bonus_that_turns_to_nan_is_named_and_harms_no_weight(cli, tmp_path):
    flags = f"--preset debug --env CartPole-v1 --no-lstm --curiosity {__name__}:LaterMissing"
    status, _, errors = cli("train", *flags.split(), "--run-dir", "run")
    assert status == 1 and "LaterMissing gave nan" in errors.splitlines()[-1]
    assert all(np.isfinite(array).all() for array in newest(tmp_path / "run").tensors.values())


class Vandal(Curiosity):
    """Its bonus is negative, and it wipes all that it is handed."""

    def view(self, observations):
        seen = observations.copy()
        self.wipe(observations)
        return seen

    def bonus(self, steps):
        bonus = -1 - steps.observations[1:, :, :, :8].mean((2, 3, 4)) - steps.actions[..., 0]
        self.wipe(steps.observations, steps.actions, steps.ended)
        return bonus

    def wipe(self, *arrays):
        for array in arrays:
            array[:] = 0


def test_a_bonus_may_be_negative_and_may_edit_its_frames_in_place():
    class Tidy(Vandal):
        def wipe(self, *arrays):
            pass

    config = toy_config(register("Walk", Walk), steps=96, lstm=False, episode_steps=4)
    wiped, kept = (newest(train(config, curiosity=own, quiet=True)) for own in (Vandal, Tidy))
    assert wiped.step == 96 and wiped.bonus_moments == kept.bonus_moments
    assert wiped.bonus_moments.mean < -1
    assert all(np.array_equal(array, kept.tensors[name]) for name, array in wiped.tensors.items())


def test_objects_work_as_names_do_and_a_callback_sees_each_line_and_can_stop_the_run():
    def dense(shape):
        return keras.Sequential([keras.layers.Flatten(), keras.layers.Dense(5)])

    seen = []
    config = toy_config(register("Cue", Cue), minutes=5, conv_layers=Config.conv_layers)
    run = train(config, encoder=dense, callback=lambda row: seen.append(row) or False, quiet=True)
    assert [row["step"] for row in seen] == [row["step"] for row in rows(run / "metrics.jsonl")]
    assert newest(run).part("policy")["encoder/kernel"].shape == (256, 5)
    assert 0 < newest(run).seconds < 30
    assert load_agent(run, encoder=dense).act(np.zeros((16, 16, 1), np.uint8)) in (0, 1)
