"""Every built-in bonus, and the parts that they share, against slow and literal NumPy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mario_a3c.curiosity import e3b, memory, views
from mario_a3c.curiosity.base import Transitions, build_curiosity
from mario_a3c.curiosity.scorer import Scorer
from mario_a3c.games.spaces import Spaces
from mario_a3c.maths.statistics import Moments
from mario_a3c.networks.distributions import one_hot
from mario_a3c.runtime import tf
from mario_a3c.settings.groups.curiosity import BUILT_IN, CuriositySettings
from tests.curiosity import oracles
from tests.curiosity.bench import CONTINUOUS, FRAMES, TILES, VECTORS, Bench, noise

STEPS = 6
GAMES = 3


def with_random_biases(curiosity, generator):
    """New biases and gates are all 0, which would hide a mistake in their use."""
    weights = curiosity.named_weights()
    for name, weight in weights.items():
        if weight.ndim == 1:
            weights[name] = generator.normal(0, 0.02, weight.shape).astype(np.float32)
    curiosity.load_named(weights)
    return {name: weight.astype(float) for name, weight in weights.items()}


@pytest.mark.parametrize("spaces", [FRAMES, CONTINUOUS], ids=["frames", "continuous"])
@pytest.mark.parametrize("kind", BUILT_IN)
def test_a_bonus_and_its_loss_are_their_formulas(kind, spaces):
    generator = np.random.default_rng(0)
    curiosity = build_curiosity(CuriositySettings(curiosity=kind, curiosity_weight=1), spaces, 0)
    weights = with_random_biases(curiosity, generator)
    scorer = Scorer(curiosity)
    seen = scorer.view(noise(spaces, STEPS + 1, GAMES))
    if kind == "paper":
        seen = seen / np.float32(4)  # so that its errors are not all over its cap
    if spaces.continuous:
        actions = generator.uniform(-1, 1, (STEPS, GAMES, spaces.action_size)).astype(np.float32)
    else:
        actions = one_hot(generator.integers(3, size=(STEPS, GAMES)), spaces.action_size)
    ended = np.zeros((STEPS, GAMES), bool)
    ended[1, 0] = ended[2, 1] = ended[4, 1] = True

    rollout = oracles.Rollout(seen.astype(float), actions.astype(float), ended, spaces.continuous)
    expected_bonus, expected_loss = getattr(oracles, kind)(weights, rollout)

    # In two halves, as a bonus with a memory must carry it from one rollout to the next.
    first = scorer.score(seen[:4], actions[:3], ended[:3]).bonus
    second = scorer.score(seen[3:], actions[3:], ended[3:]).bonus
    np.testing.assert_allclose(np.concatenate([first, second]), expected_bonus, rtol=1e-3)
    assert len(np.unique(expected_bonus)) > 3

    steps = tf.nest.map_structure(tf.constant, Transitions.of(seen, actions, ended))
    loss = np.broadcast_to(curiosity.predict(steps).loss, STEPS * GAMES)
    np.testing.assert_allclose(loss, expected_loss.ravel(), rtol=1e-4)


def test_rnd_is_divided_by_the_deviation_of_a_return_that_no_death_resets():
    bench = Bench("rnd")
    assert bench.reward.runs_past_deaths
    bench.curiosity.updates = 0
    bench.curiosity.bonus = lambda steps: next(halves)
    bonus = np.random.default_rng(0).exponential(size=(STEPS, GAMES))
    halves = iter([bonus[:3], bonus[3:], np.ones((1, 1))])
    observations = noise(VECTORS, STEPS + 1, GAMES)
    ended = np.zeros((STEPS, GAMES), bool)
    ended[1, 0] = ended[4, 1] = True

    bench.learn(observations[:4], ended=ended[:3])
    rewards, _ = bench.learn(observations[3:], ended=ended[3:])
    paid = bonus * ~ended
    deviation = oracles.running_returns(paid).std() * np.sqrt(1 - 0.99**2)
    np.testing.assert_allclose(rewards, paid[3:] / deviation)

    bench.reader.statistics = bench.server.checkpoint().statistics
    watched = bench.reader.read(observations[0, 0], np.float32([1, 0]), observations[1, 0])
    assert watched.bonus == pytest.approx(1 / deviation)


def test_rnd_whitens_each_pixel_of_the_newest_frame_and_clips_at_5():
    rnd = Bench("rnd", FRAMES).curiosity
    assert rnd.view_shape == (16, 16, 1)
    moments = Moments(100, mean=np.array([1, 1, 1]), variance=np.array([4, 0.01, 0.01]))
    np.testing.assert_allclose(rnd.whiten(np.array([2, 2, 0]), moments), [0.5, 5, -5])


def test_disagreement_whitens_the_whole_stack_by_one_deviation_that_is_soon_fixed():
    bench = Bench("disagreement", FRAMES)
    disagreement = bench.curiosity
    assert disagreement.scales_by_return and disagreement.runs_past_deaths
    frames = noise(FRAMES, 5, 4)
    np.testing.assert_allclose(40 * disagreement.view(frames[0]) + 128, frames[0], atol=1e-4)
    moments = Moments(100, mean=np.array([1, 2]), variance=np.array([1, 9]))
    np.testing.assert_allclose(disagreement.whiten(np.array([2, 62]), moments), [0.5, 30])
    assert disagreement.whiten(np.ones(2), Moments.of(np.zeros((9, 2)))).max() == 100

    disagreement.updates = 0
    disagreement.whitening_steps = 40
    for rollout in (frames, frames, frames // 2):
        bench.learn(rollout)
    kept = bench.server.checkpoint().statistics["whitening"]
    np.testing.assert_allclose(40 * kept.mean + 128, frames.mean((0, 1)), atol=1e-3)


@given(st.integers(0, 10_000), st.integers(1, 7))
def test_novelty_is_the_squared_distance_to_the_nearest_earlier_key_of_the_episode(seed, length):
    generator = np.random.default_rng(seed)
    keys = generator.integers(-3, 4, size=(4 * length + 1, GAMES, 3)).astype(np.float32)
    ended = generator.random((4 * length, GAMES)) < 0.2
    episodic_memory = memory.EpisodicMemory()
    actual = [
        episodic_memory.novelty(keys[start : start + length + 1], ended[start : start + length])
        for start in range(0, len(ended), length)
    ]
    expected = oracles.novelty(oracles.Rollout(keys, None, ended, False), keys)
    assert np.array_equal(np.concatenate(actual), expected)


def test_the_memory_is_bounded_and_says_how_long_ago():
    episodic_memory = memory.EpisodicMemory()
    keys = np.arange(memory.CAPACITY + 5.0)[:, None, None]
    episodic_memory.novelty(keys, np.zeros((len(keys) - 1, 1), bool))
    # Back at the key 0, the nearest that is still remembered is 5.
    assert episodic_memory.novelty(keys[[-1, 0]], np.zeros((1, 1), bool)) == 5**2
    assert episodic_memory.ages == memory.CAPACITY


@given(st.integers(0, 10_000))
def test_the_ellipses_are_their_formula_within_each_episode(seed):
    generator = np.random.default_rng(seed)
    features = generator.normal(size=(12, 3))
    starts = generator.random(12) < 0.2
    ellipses = e3b.Ellipses(features[:1])
    earlier = [features[0]]
    for row, is_start in zip(features[1:], starts[1:], strict=True):
        if is_start:
            earlier = []
        covariance = e3b.RIDGE * np.eye(3) + sum(np.outer(old, old) for old in earlier)
        expected = row @ np.linalg.solve(covariance, row)
        assert ellipses.visit(row[None], np.array([is_start])) == pytest.approx(expected)
        earlier.append(row)


def test_the_coarse_view_is_the_mean_of_each_block_of_the_newest_frame_and_all_of_the_tiles():
    spaces = Spaces((42, 42, 2), 3)
    frames = noise(spaces, 5)
    means = frames[..., -1].reshape(5, 14, 3, 14, 3).mean((2, 4)).reshape(5, -1)
    np.testing.assert_allclose(40 * views.coarse(frames, spaces) + 128, means, atol=0.51)
    tiles = noise(TILES, 5)
    assert np.array_equal(128 * views.coarse(tiles, TILES), tiles.reshape(5, -1))
