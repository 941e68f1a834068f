from dataclasses import replace

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mario_a3c import Config
from mario_a3c.games.families import find_game
from mario_a3c.learners.actor import Actor
from mario_a3c.learners.actor_critic import A3C, APPO
from mario_a3c.mario.rules import judging
from mario_a3c.networks.distributions import Categorical, Gaussian
from mario_a3c.networks.encoders import contrast, stacked_encoder
from mario_a3c.networks.network import Network, flat_gradients
from mario_a3c.networks.policy import actor_critic
from mario_a3c.runtime import tf
from mario_a3c.settings.groups.network import Convolution
from mario_a3c.training.parameter_server import ParameterServer
from mario_a3c.training.weights import first_checkpoint
from mario_a3c.training.worker import Job, build_worker
from tests.toys import MARIO_SPACES, TOY_SPACES, Cue, Drift, Walk, register, toy_config


def actor_for(config):
    game = find_game(config.env)
    policy = actor_critic(config, game.spaces(config), seed=0)
    games = game.training_batch(config, config.envs_per_thread)
    return policy, Actor(policy, games, np.random.default_rng(0))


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
    learner, each = APPO(config, policy, np.random.default_rng(0)), []
    gradients = learner.gradients
    learner.gradients = lambda *steps: each.append(gradients(*steps)) or each[-1]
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


@pytest.mark.parametrize(
    ("activation", "layers"),
    [
        ("relu", [(8, 4, 3), (8, 3, 2)]),
        ("elu", [(8, 4, 3), (8, 3, 2)]),
        ("relu", [(8, 3, 3), (5, 2, 2), (4, 2, 2)]),  # patches tile the maps, but for the last
    ],
)
def test_the_encoders_gradient_is_tensorflows_own(activation, layers):
    network, layers = Network(seed=0), [Convolution(*layer) for layer in layers]
    encoder = stacked_encoder(network, (12, 18, 2), layers, (), activation)

    def plain(maps):
        for number, layer in enumerate(layers, 1):
            kernel, bias = (network.variables[f"conv{number}/{n}"] for n in ("kernel", "bias"))
            maps = getattr(tf.nn, activation)(
                tf.nn.conv2d(maps, kernel, layer.stride, "SAME") + bias
            )
        return maps

    images = tf.constant(np.random.default_rng(0).normal(size=(5, 12, 18, 2)), tf.float32)
    gradients = []
    for encode in (encoder, plain):
        with tf.GradientTape() as tape:
            loss = tf.reduce_sum(tf.sin(encode(images)))
        gradients.append(flat_gradients(tape, loss, {"": network})[""])
    np.testing.assert_allclose(*gradients, rtol=1e-4, atol=1e-4)


def test_memory_counts_within_an_episode_and_is_cleared_at_its_start():
    policy = actor_critic(toy_config("any"), TOY_SPACES, seed=0)
    frames, memory = np.zeros((2, 16, 16, 1), np.uint8), np.ones((2, 64), np.float32)
    previous = np.array([[0, 0, 0], [1, 0, 1]], np.float32)
    blank, full = (policy.decide(frames, previous, state).values for state in (0 * memory, memory))
    assert blank[0] == full[0] and blank[1] != full[1]


def test_a_time_out_bootstraps_from_the_last_frame_and_not_from_the_next_episode():
    env = register("Walk", Walk)
    cut, _ = actor_for(toy_config(env, episode_steps=3))[1].collect(4)
    whole, _ = actor_for(toy_config(env))[1].collect(4)
    assert cut.truncated[2].all() and not cut.terminated.any()
    np.testing.assert_allclose(cut.next_values[2], whole.values[3], atol=1e-6)
    assert not np.allclose(cut.next_values[2], cut.values[3])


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


@given(st.integers(0, 10_000), st.integers(14, 45))
def test_the_contrast_step_is_its_formula(seed, side):
    frames = np.random.default_rng(seed).integers(256, size=(3, side, side, 2), dtype=np.uint8)
    samples = np.sort(frames[:, ::4, ::4, -1].reshape(3, -1)).astype(float)
    levels = (frames - samples[:, samples.shape[1] // 2].reshape(3, 1, 1, 1)) / 10
    np.testing.assert_allclose(contrast(frames), 3 * levels / (1 + abs(levels)), atol=1e-5)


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
