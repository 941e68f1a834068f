"""What a rollout holds, across resets and time-outs."""

import numpy as np
import pytest

from tests.learners.acting import actor_for
from tests.toys import Drift, Walk, register, toy_config


@pytest.mark.parametrize(("toy", "separate_critic"), [(Walk, False), (Drift, True)])
def test_learning_sees_what_acting_saw_across_rollouts_and_resets(toy, separate_critic):
    config = toy_config(register("Toy", toy), episode_steps=4, separate_critic=separate_critic)
    policy, actor = actor_for(config)
    actor.collect(6)
    rollout, episodes = actor.collect(6)
    assert rollout.memory.any() and len(episodes) == 16
    outputs, values, _ = policy.unroll(rollout.observations[:-1], rollout.previous, rollout.memory)
    np.testing.assert_allclose(values, rollout.values, atol=1e-4)
    np.testing.assert_allclose(outputs, rollout.outputs, atol=1e-4)
    expected = policy.distribution.as_previous(rollout.actions) * ~rollout.ended[..., None]
    assert np.array_equal(rollout.previous[1:], expected[:-1])


def test_a_time_out_bootstraps_from_the_last_frame_and_not_from_the_next_episode():
    env = register("Walk", Walk)
    cut, _ = actor_for(toy_config(env, episode_steps=3))[1].collect(4)
    whole, _ = actor_for(toy_config(env))[1].collect(4)
    assert cut.truncated[2].all() and not cut.terminated.any()
    np.testing.assert_allclose(cut.next_values[2], whole.values[3], atol=1e-6)
    assert not np.allclose(cut.next_values[2], cut.values[3])
