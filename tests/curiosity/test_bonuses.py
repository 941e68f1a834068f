"""What each built-in bonus learns, and what it pays for."""

import numpy as np
import pytest

from mario_a3c.curiosity.base import Transitions
from mario_a3c.networks.distributions import one_hot
from mario_a3c.runtime import tf
from tests.curiosity.bench import CONTINUOUS, VECTORS, Bench, noise


def test_the_contrastive_loss_of_a_large_batch_cannot_be_lowered_by_spreading_the_features():
    steps, games = 4, 400
    far_apart = 1000 * noise(VECTORS, games)
    walks = far_apart + np.arange(steps + 1, dtype=np.float32)[:, None, None]
    actions = one_hot(np.zeros((steps, games)), 2)
    transitions = Transitions.of(walks, actions, np.zeros((steps, games), bool))
    assert Bench("icm").curiosity.predict(transitions).metrics["contrastive_loss"] > 0


@pytest.mark.parametrize("effect", [0, 1])
@pytest.mark.parametrize("spaces", [VECTORS, CONTINUOUS])
def test_the_inverse_model_gains_only_where_actions_do_something(effect, spaces):
    bench = Bench("icm", spaces, curiosity_learning_rate=1e-3)
    generator = np.random.default_rng(0)
    for _ in range(40):
        pushes = generator.choice([-1, 1], (4, 32), p=[0.3, 0.7])
        observations = np.tile(generator.normal(size=(32, 6)), (5, 1, 1))
        observations[1:, :, 0] += effect * np.cumsum(pushes, 0) / 2
        actions = np.float32(np.stack([pushes, pushes], -1)) if spaces.continuous else pushes > 0
        _, metrics = bench.learn(observations, actions)
    if effect:
        assert metrics["inverse_gain"] > 0.2
    else:
        assert abs(metrics["inverse_gain"]) < 0.01


@pytest.mark.parametrize("kind", ["icm", "paper", "e3b"])
def test_the_guess_that_a_watcher_sees_owes_nothing_to_the_real_action(kind):
    reader = Bench(kind).reader
    before, after = noise(VECTORS, 2)
    first, second = (reader.read(before, action, after).guess for action in np.eye(2, dtype="f4"))
    assert np.array_equal(first, second)
    assert first.sum() == pytest.approx(1)


def test_icms_features_learn_to_ignore_static_which_fools_the_pixel_distance():
    generator = np.random.default_rng(0)
    ended = np.zeros((8, 32), bool)
    ended[-1] = True

    def walk(is_moving):
        """Three numbers are a place that drifts, and three are static."""
        starts = generator.normal(size=(32, 3))
        places = starts + 0.3 * np.cumsum(is_moving * generator.normal(size=(9, 32, 3)), 0)
        return np.concatenate([places, generator.normal(size=(9, 32, 3))], 2)

    def pay_for_standing_still(bench):
        """Return it as a share of the pay for moving."""
        for _ in range(60):
            bench.learn(walk(is_moving=1), ended=ended)
        rewards, _ = bench.learn(walk(is_moving=np.arange(32)[:, None] < 16), ended=ended)
        return rewards[:, 16:].mean() / rewards[:, :16].mean()

    icm = Bench("icm", curiosity_learning_rate=1e-3)
    assert pay_for_standing_still(icm) < 0.25
    assert pay_for_standing_still(Bench("episodic")) > 0.7
    gates = icm.curiosity._gate.shares().numpy()
    assert gates[:3].min() > 0.75
    assert gates[3:].max() < 0.25


@pytest.mark.parametrize("kind", ["rnd", "icm", "paper", "pixels"])
def test_what_has_been_learned_surprises_less_than_what_is_new(kind):
    known, new = noise(VECTORS, 2, 2, 16)
    bench = Bench(kind, curiosity_learning_rate=3e-3)
    for _ in range(200 // bench.curiosity.updates):
        bench.learn(known)
    assert bench.error(*new) > 3 * bench.error(*known)


def test_disagreement_pays_for_a_new_place_and_not_for_chance():
    generator = np.random.default_rng(0)
    bench = Bench("disagreement")
    known, new = np.tile(generator.normal(size=(2, 1, 6)), (1, 160, 1))
    for _ in range(12):
        bench.learn(np.array([known, generator.normal(size=(160, 6))]))
    assert bench.error(new, new) > 20 * bench.error(known, generator.normal(size=(160, 6)))


@pytest.mark.parametrize(
    ("kind", "first_layer", "reaches"),
    [("paper", "dense1/kernel", True), ("icm", "features_hidden/kernel", False)],
)
def test_only_the_papers_forward_loss_reaches_the_encoder(kind, first_layer, reaches):
    curiosity = Bench(kind).curiosity
    steps = Transitions(noise(VECTORS, 4), np.eye(2, dtype="f4"), np.zeros((1, 2), "f4"))
    with tf.GradientTape() as tape:
        errors = curiosity.predict(steps).errors
    gradient = tape.gradient(errors, curiosity.variables[first_layer])
    assert (gradient is not None) == reaches


def test_e3b_pays_less_for_a_return_until_the_episode_ends():
    places = noise(VECTORS, 3, 1)
    route = places[[0, 1, 2, 1, 1, 0, 1]]
    rewards, _ = Bench("e3b").learn(route, ended=np.arange(6)[:, None] == 4)
    first, _, second, third, _, in_next_episode = rewards[:, 0]
    assert third < second < first / 3
    assert in_next_episode == pytest.approx(first)
