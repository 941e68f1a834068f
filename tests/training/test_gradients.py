"""What a worker pushes, and what the shared weights take of it."""

import gymnasium as gym
import numpy as np
import pytest

from mario_a3c import Config
from mario_a3c.games.families import find_game
from mario_a3c.mario.rules import judging
from mario_a3c.training.parameter_server import ParameterServer
from mario_a3c.training.weights import first_checkpoint
from mario_a3c.training.worker import Job, build_worker
from tests.toys import TOY_SPACES, Cue, register, toy_config


def pushed_gradients(config):
    gradients = []

    class Recorder(ParameterServer):
        def push(self, name, gradient):
            gradients.append(gradient.numpy())
            return super().push(name, gradient)

    games = find_game(config.env).training_batch(config, 2)
    spaces = find_game(config.env).spaces(config)
    worker = build_worker(Job(config, spaces), games, Recorder(first_checkpoint(config, spaces)))
    episodes = [episode for _ in range(10) for episode in worker.train_on_rollout(4)[-1]]
    return np.concatenate(gradients), [episode["return"] for episode in episodes]


@pytest.mark.parametrize("reward", ["none", "game"])
def test_with_no_reward_the_games_reward_changes_no_gradient(reward, monkeypatch):
    # Under a wrapper the rules run in Python, where they can be changed. The batch is held to them.
    short = {"minibatches": 1, "hidden_size": 16, "episode_steps": 30, "stall_steps": 0}
    short["steps"] = 1000  # with minutes, the learning rate would follow the clock
    config = Config(reward=reward, wrapper=gym.Wrapper, **short)
    gradients, returns = pushed_gradients(config)
    monkeypatch.setattr(judging, "REWARD_PER_PIXEL", -3.0)
    other_gradients, other_returns = pushed_gradients(config)
    assert returns != other_returns
    assert np.array_equal(gradients, other_gradients) == (reward == "none")


def test_gradients_are_clipped_and_broken_ones_never_reach_the_weights():
    start = first_checkpoint(toy_config(register("Cue", Cue), max_grad_norm=0.5), TOY_SPACES)
    server = ParameterServer(start)
    before = server.pull("policy").numpy()
    server.push("policy", np.full_like(before, np.nan))
    assert np.array_equal(server.pull("policy"), before) and server.dropped["rejected_updates"] == 1
    assert server.push("policy", np.ones_like(before)) == pytest.approx(len(before) ** 0.5)
    momentum = server.checkpoint().tensors["optimizer/policy/momentum"]
    assert np.linalg.norm(momentum) == pytest.approx(0.1 * 0.5, rel=1e-3)
    assert (server.pull("policy").numpy() < before).all()
