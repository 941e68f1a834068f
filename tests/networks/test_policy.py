"""The policy's layers, its memory, and how it draws actions."""

import numpy as np
import pytest

from mario_a3c import Config
from mario_a3c.networks.distributions import Categorical, Gaussian
from mario_a3c.networks.policy import actor_critic
from tests.toys import MARIO_SPACES, TOY_SPACES, toy_config


def test_the_papers_policy_can_be_built():
    config = Config(preset="paper")
    weights = actor_critic(config, MARIO_SPACES, seed=0).networks["policy"].named_weights()
    shapes = {name: weight.shape for name, weight in weights.items()}
    assert [shapes[f"conv{n}/kernel"] for n in (1, 2, 3, 4)] == [
        (3, 3, 4, 32),
        *[(3, 3, 32, 32)] * 3,
    ]
    assert shapes["lstm_input/kernel"] == (288 + 7, 4 * 256)


def test_sampling_follows_the_probabilities():
    logits = np.tile(np.log([0.1, 0.2, 0.7]), (20_000, 1))
    counts = np.bincount(Categorical(3).sample(logits, np.random.default_rng(0)))
    assert counts / 20_000 == pytest.approx([0.1, 0.2, 0.7], abs=0.01)


def test_gaussian_draws_follow_their_means_and_deviations():
    outputs = np.tile([0.5, -2, np.log(0.1), np.log(3)], (20_000, 1))
    draws = Gaussian(2).sample(outputs, np.random.default_rng(0))
    assert [*draws.mean(0), *draws.std(0)] == pytest.approx([0.5, -2, 0.1, 3], rel=0.03)


def test_memory_counts_within_an_episode_and_is_cleared_at_its_start():
    policy = actor_critic(toy_config("any"), TOY_SPACES, seed=0)
    frames = np.zeros((2, 16, 16, 1), np.uint8)
    memory = np.ones((2, 64), np.float32)
    previous = np.array([[0, 0, 0], [1, 0, 1]], np.float32)
    blank, full = (policy.decide(frames, previous, state).values for state in (0 * memory, memory))
    assert blank[0] == full[0] and blank[1] != full[1]
