"""What self-imitation keeps, and that it alone can teach a policy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mario_a3c import Config, train
from mario_a3c.learners.rollout import Rollout
from mario_a3c.learners.self_imitation import SelfImitation
from mario_a3c.training.parameter_server import ParameterServer
from mario_a3c.training.weights import first_checkpoint
from tests.learners.acting import actor_for
from tests.toys import TOY_SPACES, AlwaysPaid, Cue, Walk, register, toy_config


def numbered_rollout(first, rewards, ended):
    """One game, in which each observation and action is the number of its step."""
    numbers = np.arange(first, first + len(ended) + 1)[:, None]
    blank = np.zeros_like(ended)
    return Rollout(numbers, None, numbers, None, numbers, None, None, rewards, ended, blank)


@given(st.integers(0, 10_000), st.integers(1, 7))
def test_it_keeps_each_ended_episodes_paid_steps_with_their_discounted_reward(seed, length):
    dice = np.random.default_rng(seed)
    rewards = dice.choice([0.0, 0.0, 0.0, 1.0, -1.0], (5 * length, 1))
    ended = dice.random(rewards.shape) < 0.2
    learner = SelfImitation(Config(gamma=0.5, reward_scale=2), None, dice)
    for first in range(0, len(ended), length):
        rows = slice(first, first + length)
        learner.remember(numbered_rollout(first, rewards[rows], ended[rows]))
    expected = {}
    start = 0
    for last in np.flatnonzero(ended):
        for step in range(start, last + 1):
            expected[step] = sum(
                2 * 0.5 ** (t - step) * rewards[t, 0] for t in range(step, last + 1)
            )
        start = last + 1
    assert {int(kept.action): kept.discounted_return for kept in learner.examples} == pytest.approx(
        {step: worth for step, worth in expected.items() if worth > 0}
    )


def test_one_rollout_is_enough_to_learn_the_cue_from():
    settings = {"lstm": False, "self_imitation": 60, "conv_layers": Config.conv_layers}
    config = toy_config(register("Cue", Cue), **settings)
    policy, actor = actor_for(config)
    rollout, _ = actor.collect(16)
    model = ParameterServer(first_checkpoint(config, TOY_SPACES))
    SelfImitation(config, policy, np.random.default_rng(0)).learn(rollout, model)
    assert rollout.rewards.mean() < 0.65 and actor.collect(16)[0].rewards.mean() > 0.9


def test_it_takes_continuous_actions_and_refuses_an_lstm():
    small = {"steps": 600, "threads": 1, "envs_per_thread": 2, "rollout": 50, "validate_every": 0}
    config = Config(preset="pendulum", self_imitation=1, **small)
    run = train(config, wrapper=AlwaysPaid, quiet=True)
    assert "self_imitation_loss" in (run / "metrics.jsonl").read_text()
    with pytest.raises(ValueError, match="lstm must be false"):
        toy_config(register("Walk", Walk), lstm=True, self_imitation=1)
