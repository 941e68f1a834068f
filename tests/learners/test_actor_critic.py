"""A3C and APPO: their gradients, minibatches and metrics."""

from dataclasses import replace

import numpy as np
import pytest

from mario_a3c.learners.actor_critic import A3C, APPO
from mario_a3c.training.parameter_server import ParameterServer
from mario_a3c.training.weights import first_checkpoint
from tests.learners.acting import actor_for
from tests.toys import Walk, register, toy_config


def test_with_the_weights_that_acted_appos_gradient_is_a3cs():
    config = toy_config(register("Walk", Walk), frame_stack=2)
    policy, actor = actor_for(config)
    rollout, _ = actor.collect(6)
    rollout.rewards = np.random.default_rng(0).random((6, 8))
    learners = [kind(config, policy, np.random.default_rng(0)) for kind in (A3C, APPO)]
    plain, clipped = (learner.gradients(learner.steps_of(rollout), 0.01) for learner in learners)
    np.testing.assert_allclose(plain[0]["policy"], clipped[0]["policy"], rtol=1e-3, atol=1e-5)
    assert clipped[1]["approx_kl"] < 1e-6 and clipped[1]["clip_fraction"] == 0


def test_appo_logs_the_mean_of_its_minibatches():
    config = toy_config(register("Walk", Walk), algo="appo", epochs=2, clip=0.01)
    policy, actor = actor_for(config)
    rollout, _ = actor.collect(6)
    rollout.rewards = np.random.default_rng(0).random((6, 8))
    learner = APPO(config, policy, np.random.default_rng(0))
    gradients = learner.gradients
    each = []

    def recorded_gradients(*steps):
        each.append(gradients(*steps))
        return each[-1]

    learner.gradients = recorded_gradients
    metrics = learner.learn(rollout, ParameterServer(first_checkpoint(config, policy.spaces)))
    for name in ("value_loss", "approx_kl", "clip_fraction"):
        values = [float(terms[name]) for _, terms in each]
        assert len(values) == 8 and values[-1] != metrics[name] == pytest.approx(np.mean(values))
    returns = learner.steps_of(rollout).returns
    unexplained = (returns - rollout.values).var() / returns.var()
    assert metrics["explained_variance"] == pytest.approx(1 - unexplained)


def test_the_discount_moves_to_the_final_one_as_the_run_goes():
    moving = toy_config(register("Walk", Walk), steps=1000, gamma=0.5, final_gamma=0.9)
    policy, actor = actor_for(moving)
    rollout, _ = actor.collect(6)
    rollout.rewards = np.ones((6, 8))

    def value_loss(config):
        server = ParameterServer(first_checkpoint(config, policy.spaces))
        server.count(750)
        return A3C(config, policy, np.random.default_rng(0)).learn(rollout, server)["value_loss"]

    early, late = (value_loss(replace(moving, gamma=g, final_gamma=0)) for g in (0.5, 0.8))
    assert early < value_loss(moving) == pytest.approx(late)


@pytest.mark.parametrize(("lstm", "minibatches"), [(True, 3), (True, 20), (False, 5)])
def test_a3c_learns_from_each_step_once_in_any_number_of_parts(lstm, minibatches):
    config = toy_config(register("Walk", Walk), lstm=lstm, minibatches=minibatches)
    policy, actor = actor_for(config)
    rollout, _ = actor.collect(6)
    learner = A3C(config, policy, np.random.default_rng(0))
    batches = list(learner.minibatches(learner.steps_of(rollout)))
    used = np.concatenate([batch.outputs.ravel() for batch in batches])
    assert len(batches) == min(minibatches, 8)
    assert np.array_equal(np.sort(used), np.sort(rollout.outputs.ravel()))


@pytest.mark.parametrize("lstm", [True, False])
def test_appo_uses_each_step_once_an_epoch(lstm):
    config = toy_config(register("Walk", Walk), algo="appo", lstm=lstm, epochs=3, minibatches=4)
    policy, actor = actor_for(config)
    rollout, _ = actor.collect(6)
    learner = APPO(config, policy, np.random.default_rng(0))
    batches = list(learner.minibatches(learner.steps_of(rollout)))
    assert len(batches) == 12 and batches[0].actions.shape == ((6, 2) if lstm else (1, 12))
    used = np.sort(np.concatenate([batch.outputs.ravel() for batch in batches]))
    assert np.array_equal(used, np.sort(np.tile(rollout.outputs.ravel(), 3)))
