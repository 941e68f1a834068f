"""The fast maths against slow, literal versions of the equations."""

import math
from statistics import NormalDist

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mario_a3c.maths import losses
from mario_a3c.maths.returns import generalized_advantages, polynomial_decay
from mario_a3c.maths.statistics import Moments
from mario_a3c.runtime import tf

SEEDS = st.integers(0, 10_000)


@given(SEEDS, st.floats(0, 1), st.floats(0, 1))
def test_advantages_equal_the_sum_of_discounted_errors(seed, gamma, lam):
    generator = np.random.default_rng(seed)
    rewards, values, following = generator.normal(size=(3, 7, 3))
    terminated, truncated = generator.random((2, 7, 3)) < 0.2
    expected = np.zeros((7, 3))
    for first, env in np.ndindex(7, 3):
        for step in range(first, 7):
            future = 0 if terminated[step, env] else gamma * following[step, env]
            error = rewards[step, env] + future - values[step, env]
            expected[first, env] += (gamma * lam) ** (step - first) * error
            if terminated[step, env] or truncated[step, env]:
                break
    actual = generalized_advantages(rewards, values, following, terminated, truncated, gamma, lam)
    np.testing.assert_allclose(actual, expected, atol=1e-9)


def test_a_time_out_bootstraps_and_a_death_does_not():
    ones = np.ones((1, 2))
    death = np.array([[True, False]])
    advantages = generalized_advantages(ones, 0 * ones, 10 * ones, death, ~death, 0.9, 1.0)
    assert advantages.tolist() == [[1.0, 10.0]]


@given(SEEDS)
def test_losses_equal_their_equations(seed):
    generator = np.random.default_rng(seed)
    logits, other = generator.normal(size=(2, 6, 4)).astype(np.float32)
    advantages, old, values, returns = generator.normal(size=(4, 6)).astype(np.float32)
    actions = generator.integers(4, size=6)
    chosen = losses.log_probability(logits, actions)
    actual = [
        chosen,
        losses.entropy(logits),
        losses.policy_gradient_loss(chosen, advantages),
        losses.clipped_policy_loss(chosen, old - 1.5, advantages, 0.2),
        losses.value_loss(values, returns),
        losses.prediction_error(logits, other),
    ]
    for row in range(6):
        policy = [math.exp(x) / sum(map(math.exp, logits[row])) for x in logits[row]]
        taken = policy[actions[row]]
        advantage = advantages[row]
        ratio = taken / math.exp(old[row] - 1.5)
        expected = [
            math.log(taken),
            -sum(p * math.log(p) for p in policy),
            -advantage * math.log(taken),
            -min(ratio * advantage, min(max(ratio, 0.8), 1.2) * advantage),
            (values[row] - returns[row]) ** 2,
            sum((a - b) ** 2 for a, b in zip(logits[row], other[row], strict=True)) / 2,
        ]
        assert [float(loss[row]) for loss in actual] == pytest.approx(expected, rel=1e-4, abs=1e-5)


@given(SEEDS)
def test_the_gaussians_losses_equal_their_equations(seed):
    means, logs, actions = np.random.default_rng(seed).uniform(-1, 1, size=(3, 4))
    normals = [NormalDist(mean, math.exp(log)) for mean, log in zip(means, logs, strict=True)]
    outputs = np.concatenate([means, logs])
    density = math.prod(map(NormalDist.pdf, normals, actions))
    assert float(losses.gaussian_log_probability(outputs, actions)) == pytest.approx(
        math.log(density)
    )
    quantiles = (np.arange(500) + 0.5) / 500
    entropy = sum(-np.mean([math.log(n.pdf(n.inv_cdf(q))) for q in quantiles]) for n in normals)
    assert float(losses.gaussian_entropy(outputs)) == pytest.approx(entropy, abs=0.02)


def test_no_gradient_reaches_a_target():
    guess = tf.Variable([1.0])
    target = tf.Variable([3.0])
    for loss in (losses.value_loss, losses.prediction_error, losses.policy_gradient_loss):
        with tf.GradientTape() as tape:
            value = loss(guess, target)
        to_guess, to_target = tape.gradient(value, [guess, target])
        assert to_guess[0] < 0 and to_target is None


def test_masked_mean():
    values = tf.constant([1.0, 100.0, 3.0])
    assert losses.masked_mean(values, tf.constant([1.0, 0.0, 1.0])) == 2
    assert losses.masked_mean(values, tf.zeros(3)) == 0


@given(st.lists(st.lists(st.floats(-100, 100), max_size=8), min_size=1, max_size=6))
def test_merged_moments_equal_those_of_all_the_numbers(groups):
    moments = Moments()
    for group in groups:
        moments = moments.merged(Moments.of(np.array(group)))
    assert moments == pytest.approx(Moments.of(np.concatenate(groups)), abs=1e-6)


def test_moments_with_a_short_memory_follow_a_change():
    moments = Moments(1e9, 50.0, 100.0)
    for _ in range(300):
        moments = moments.merged(Moments(10, 0.0, 1.0), memory=100)
    assert moments.scale == pytest.approx(1, abs=0.01)


def test_polynomial_decay():
    assert [polynomial_decay(done, 2) for done in (0, 0.5, 1, 1.2)] == [1, 0.25, 0, 0]
