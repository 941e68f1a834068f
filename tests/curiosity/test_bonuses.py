"""What each built-in bonus pays for, and how any bonus becomes a reward."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mario_a3c import Curiosity, load_agent, train
from mario_a3c.curiosity import e3b, memory, views
from mario_a3c.curiosity.base import Transitions, build_curiosity
from mario_a3c.curiosity.normalizer import normalized
from mario_a3c.curiosity.replay import Replay
from mario_a3c.curiosity.reward import IntrinsicReward
from mario_a3c.games.spaces import Spaces
from mario_a3c.maths.statistics import Moments
from mario_a3c.networks.distributions import Categorical
from mario_a3c.runtime import tf
from mario_a3c.settings.groups.curiosity import BUILT_IN
from mario_a3c.training.parameter_server import ParameterServer
from mario_a3c.training.weights import first_checkpoint
from tests.conftest import newest, rows
from tests.toys import Cue, Walk, register, toy_config

VECTORS, FRAMES = Spaces((6,), 2), Spaces((16, 16, 2), 3)
TILES, CONTINUOUS = Spaces((7, 7, 5), 3, planes=True), Spaces((6,), 2, continuous=True)


class Bench:
    """A bonus and its shared model, with no game and no policy."""

    def __init__(self, kind, spaces=VECTORS, **settings):
        plain = {"curiosity_weight": 1, "boredom": 0, "conv_layers": "4x4x4", "lstm": False}
        config = toy_config("any", curiosity=kind, **plain | settings)
        self.spaces, self.model = spaces, ParameterServer(first_checkpoint(config, spaces))
        self.curiosity = build_curiosity(config, spaces, 0)
        self.reward = IntrinsicReward(self.curiosity)

    def learn(self, seen, actions=None, ended=None):
        ended = np.zeros((len(seen) - 1, seen.shape[1]), bool) if ended is None else ended
        actions = np.zeros(ended.shape) if actions is None else actions
        if actions.ndim == 2:
            actions = Categorical(self.spaces.action_size).encode(actions)
        seen = seen.astype(np.float32 if self.spaces.vector_size else np.uint8)
        return self.reward.learn(seen, actions, ended, self.model)

    def error(self, before, after):
        self.reward.statistics = self.model.checkpoint().statistics
        actions = Categorical(self.spaces.action_size).encode(np.zeros(len(before)))
        return self.reward.errors(np.float32(before), actions, np.float32(after)).mean()


def noise(spaces, *shape):
    dice = np.random.default_rng(0)
    if spaces.vector_size:
        return dice.normal(size=(*shape, *spaces.shape))
    return dice.integers(256, size=(*shape, *spaces.shape))


@pytest.mark.parametrize(
    ("kind", "spaces"),
    [
        *((kind, FRAMES) for kind in BUILT_IN),
        *((kind, CONTINUOUS) for kind in ("icm", "paper", "pixels")),
        ("icm", TILES),
    ],
)
def test_a_step_across_a_reset_is_neither_paid_nor_learned_from(kind, spaces):
    bench, seen = Bench(kind, spaces, curiosity_learning_rate=0), noise(spaces, 4, 2)
    ended = np.array([[False, False], [False, False], [True, False]])
    actions = np.ones((3, 2, 2), np.float32) if spaces.continuous else None
    paid, metrics = bench.learn(seen, actions, ended)
    assert np.array_equal(paid != 0, ~ended) and metrics["intrinsic_reward"] == paid.mean()
    view = bench.curiosity.view(seen.reshape(8, *spaces.shape).astype(np.uint8))
    taken = np.ones((6, spaces.action_size), np.float32) / 2
    steps = Transitions(np.float32(view), taken, np.float32(ended))
    other = steps._replace(observations=np.float32(view) * (np.arange(8) != 6).reshape(
        8, *[1] * (view.ndim - 1)
    ))  # fmt: skip
    bench.curiosity.contrastive_weight = 0  # to which any frame is one of the crowd
    first, second = (bench.reward._gradient(each)[0] for each in (steps, other))
    np.testing.assert_allclose(first, second, atol=1e-6)


@given(st.integers(0, 10_000), st.integers(1, 7))
def test_novelty_is_the_squared_distance_to_the_nearest_earlier_key_of_the_episode(seed, length):
    dice, games = np.random.default_rng(seed), 3
    keys = dice.integers(-3, 4, size=(4 * length + 1, games, 3)).astype(np.float32)
    ended = dice.random((4 * length, games)) < 0.2
    expected = np.zeros(ended.shape)
    for game in range(games):
        seen = [keys[0, game]]
        for step, key in enumerate(keys[1:, game]):
            seen = [] if ended[step, game] else seen
            expected[step, game] = min((np.sum((key - old) ** 2) for old in seen), default=0)
            seen.append(key)
    known, starts = memory.EpisodicMemory(), range(0, len(ended), length)
    actual = [known.novelty(keys[t : t + length + 1], ended[t : t + length]) for t in starts]
    assert np.array_equal(np.concatenate(actual), expected)


def test_the_memory_is_bounded_and_says_how_long_ago():
    known, keys = memory.EpisodicMemory(), np.arange(memory.CAPACITY + 5.0)[:, None, None]
    known.novelty(keys, np.zeros((len(keys) - 1, 1), bool))
    assert known.novelty(keys[[-1, 0]], np.zeros((1, 1), bool)) == 5**2
    assert known.ages == memory.CAPACITY


def test_the_coarse_view_is_the_mean_of_each_block_of_the_newest_frame_and_all_of_the_tiles():
    spaces = Spaces((42, 42, 2), 3)
    frames = noise(spaces, 5).astype(np.uint8)
    means = frames[..., -1].reshape(5, 14, 3, 14, 3).mean((2, 4)).reshape(5, -1)
    np.testing.assert_allclose(40 * views.coarse(frames, spaces) + 128, means, atol=0.51)
    tiles = noise(TILES, 5).astype(np.uint8)
    assert np.array_equal(128 * views.coarse(tiles, TILES), tiles.reshape(5, -1))


def test_icms_loss_is_its_formula():
    icm, dice = Bench("icm").curiosity, np.random.default_rng(0)
    seen, ended = np.float32(noise(VECTORS, 7, 3)), dice.random((6, 3)) < 0.2
    actions = Categorical(2).encode(dice.integers(2, size=(6, 3)))
    steps = Transitions(seen.reshape(-1, 6), actions.reshape(-1, 2), np.float32(ended))
    prediction = icm.predict(tf.nest.map_structure(tf.constant, steps))
    features = prediction.features.numpy().reshape(7, 3, -1).astype(float)
    blind, matrix = np.log(actions.mean((0, 1)) + 1e-3), icm.named_weights()["inverse/kernel"]

    def spans(k):
        return [(t, b) for t in range(7 - k) for b in range(3) if not ended[t : t + k, b].any()]

    def inverse(t, b, k):
        logits = (features[t + k, b] - features[t, b]) / k @ matrix + blind
        return -actions[t : t + k, b].mean(0) @ (logits - np.logaddexp.reduce(logits))

    def contrastive(t, b, k):
        gaps = np.sum((features - features[t, b]) ** 2, -1)
        return gaps[t + k, b] + np.logaddexp.reduce(-np.delete(gaps, 3 * t + b))

    def mean(term, lengths):
        return np.mean([np.mean([term(*at, k) for at in spans(k)]) for k in lengths if k <= 6])

    expected = mean(inverse, icm.inverse_spans)
    expected += icm.contrastive_weight * mean(contrastive, icm.contrastive_spans)
    expected += icm.gate_weight / (1 + np.exp(-2))  # every gate starts so far open
    np.testing.assert_allclose(prediction.loss - prediction.errors, expected, rtol=1e-4)


def test_the_contrastive_loss_of_a_large_batch_cannot_be_lowered_by_spreading_the_features():
    steps, games, icm = 4, 400, Bench("icm").curiosity
    still = np.tile(1000 * np.float32(noise(VECTORS, games)), (steps + 1, 1))
    actions, ended = np.eye(2, dtype="f4")[[0] * steps * games], np.zeros((steps, games), "f4")
    moving = still + np.repeat(np.arange(steps + 1, dtype="f4"), games)[:, None]
    assert icm.predict(Transitions(moving, actions, ended)).metrics["contrastive_loss"] > 0


@pytest.mark.parametrize("effect", [0, 1])
@pytest.mark.parametrize("spaces", [VECTORS, CONTINUOUS])
def test_the_inverse_model_gains_only_where_actions_do_something(effect, spaces):
    bench, dice = Bench("icm", spaces, curiosity_learning_rate=1e-3), np.random.default_rng(0)
    for _ in range(40):
        pushes = dice.choice([-1, 1], (4, 32), p=[0.3, 0.7])
        seen = np.tile(dice.normal(size=(32, 6)), (5, 1, 1))
        seen[1:, :, 0] += effect * np.cumsum(pushes, 0) / 2
        actions = np.float32([pushes] * 2).transpose(1, 2, 0) if spaces.continuous else pushes > 0
        gain = bench.learn(seen, actions)[1]["inverse_gain"]
    assert gain > 0.2 if effect else abs(gain) < 0.01


@pytest.mark.parametrize("kind", ["icm", "paper", "e3b"])
def test_the_guess_that_a_watcher_sees_owes_nothing_to_the_real_action(kind):
    reward, (before, after) = Bench(kind).reward, np.float32(noise(VECTORS, 2))
    first, second = (reward.read(before, action, after).guess for action in np.eye(2, dtype="f4"))
    assert np.array_equal(first, second) and first.sum() == pytest.approx(1)


def test_icms_features_learn_to_ignore_static_which_fools_the_pixel_distance():
    """Three numbers are a place that drifts, and three are new on every step."""
    dice, shares = np.random.default_rng(0), {}

    def walk(is_moving):
        places = dice.normal(size=(32, 3)) + 0.3 * np.cumsum(
            is_moving * dice.normal(size=(9, 32, 3)), 0
        )
        return np.concatenate([places, dice.normal(size=(9, 32, 3))], 2)

    for kind in ("icm", "episodic"):
        bench = Bench(kind, curiosity_learning_rate=1e-3)
        starts = np.tile(np.arange(8)[:, None] == 7, 32)
        for _ in range(60):
            bench.learn(walk(1), ended=starts)
        paid = bench.learn(walk(np.arange(32)[:, None] < 16), ended=starts)[0]
        shares[kind] = paid[:, 16:].mean() / paid[:, :16].mean()
        if kind == "icm":
            gates = bench.curiosity._gate.shares().numpy()
    assert shares["icm"] < 0.25 and shares["episodic"] > 0.7, shares
    assert gates[3:].max() < 0.25 < 0.75 < gates[:3].min(), gates


def test_replay_gives_each_game_whole_from_one_of_the_latest_rollouts():
    replay, games = Replay(3 * 4 * 50, np.random.default_rng(0)), np.arange(50)
    for number in range(10):
        seen, ended = replay.mixed(np.tile(100 * number + games, (5, 1)), np.full((4, 50), number))
    assert set(ended.ravel()) == {7, 8, 9} and (seen == 100 * ended[0] + games).all()


@pytest.mark.parametrize("kind", ["rnd", "icm", "paper", "pixels"])
def test_what_has_been_learned_surprises_less_than_what_is_new(kind):
    known, new = np.random.default_rng(0).normal(size=(2, 2, 16, 6))
    bench = Bench(kind, curiosity_learning_rate=3e-3)
    for _ in range(200 // bench.curiosity.updates):
        bench.learn(known)
    assert bench.error(*new) > 3 * bench.error(*known)


def test_disagreement_pays_for_a_new_place_and_not_for_chance():
    dice, bench = np.random.default_rng(0), Bench("disagreement")
    known, new = np.tile(dice.normal(size=(2, 1, 6)), (1, 160, 1))
    for _ in range(12):
        bench.learn(np.array([known, dice.normal(size=(160, 6))]))
    assert bench.error(new, new) > 20 * bench.error(known, dice.normal(size=(160, 6)))


@pytest.mark.parametrize(("kind", "reaches"), [("paper", True), ("icm", False)])
def test_only_the_papers_forward_loss_reaches_the_encoder(kind, reaches):
    bonus = Bench(kind).curiosity
    steps = Transitions(
        np.float32(noise(VECTORS, 4)), np.eye(2, dtype="f4"), np.zeros((1, 2), "f4")
    )
    with tf.GradientTape() as tape:
        errors = bonus.predict(steps).errors
    first_layer = bonus.variables["dense1/kernel" if reaches else "features_hidden/kernel"]
    assert (tape.gradient(errors, first_layer) is not None) == reaches


@given(st.integers(0, 10_000))
def test_the_elliptical_bonus_is_its_formula_within_each_episode(seed):
    dice = np.random.default_rng(seed)
    features, starts = dice.normal(size=(12, 1, 3)), dice.random((12, 1)) < 0.2
    ellipses, seen = e3b.Ellipses(features[0]), [features[0, 0]]
    for row, is_start in zip(features[1:], starts[1:], strict=True):
        seen = [] if is_start[0] else seen
        spread = e3b.RIDGE * np.eye(3) + sum(np.outer(old, old) for old in seen)
        assert ellipses.visit(row, is_start) == pytest.approx(
            row[0] @ np.linalg.solve(spread, row[0])
        )
        seen.append(row[0])


def test_e3b_pays_less_for_a_return_until_the_episode_ends():
    seen = noise(VECTORS, 3, 1)[[0, 1, 2, 1, 1, 0, 1]]
    paid = Bench("e3b").learn(seen, ended=np.arange(6)[:, None] == 4)[0][:, 0]
    first, _, again, third_time, _, next_episode = paid
    assert third_time < again < first / 3 and next_episode == pytest.approx(first)


@given(st.integers(-60, 60), st.sampled_from([-1e6, -3, -1, 0, 1, 3, 1e6]))
def test_no_scale_or_offset_flattens_a_bonus(exponent, offset):
    shape = np.random.default_rng(0).exponential(size=500)
    bonus = 10.0**exponent * (shape + offset)
    paid = normalized(bonus, Moments().merged(Moments.of(bonus)))
    assert np.sqrt(np.mean(paid**2)) == pytest.approx(1) and paid.std() > 0.44
    assert np.corrcoef(paid, shape)[0, 1] == pytest.approx(1)
    assert np.sign(paid.mean()) == np.sign(bonus.mean())


def test_a_bonus_that_shrinks_a_thousandfold_soon_varies_again():
    class Shrinking(Curiosity):
        size = 1000

        def bonus(self, steps):
            return self.size * np.random.default_rng(0).random(steps.ended.shape)

    bench, seen = Bench(Shrinking), noise(VECTORS, 33, 32)
    bench.learn(seen)
    bench.curiosity.size = 1
    assert [bench.learn(seen)[1]["bonus_variation"] for _ in range(100)][-1] > 0.4


@pytest.mark.parametrize("boredom", [0, 0.5])
def test_only_a_bored_agent_leaves_a_place_where_nothing_is_new(boredom):
    """After the cue the screen stays blank, and action 1 ends the episode."""
    unpaid = {"reward": "none", "curiosity": "episodic", "curiosity_weight": 1, "lstm": False}
    config = toy_config(register("Wait", Cue, delay=30), steps=4000, boredom=boredom, **unpaid)
    length = rows(train(config, quiet=True) / "metrics.jsonl")[-1]["mean_length"]
    assert (length < 2.3) == bool(boredom), length


def test_a_resume_gets_its_normalisers_back_and_load_takes_only_the_same_bonus():
    small = {"lstm": False, "steps": 96, "conv_layers": "4x4x4", "optimizer": "muon"}
    config = toy_config(register("Walk", Walk), curiosity="rnd", **small)
    run = train(config, quiet=True)
    before = newest(run)
    after = newest(
        train(
            toy_config(config.env, curiosity="rnd", **small | {"steps": 144}),
            run_dir=run,
            quiet=True,
        )
    )
    for name in ("bonus", "surprise", "whitening"):
        assert after.statistics[name].weight == pytest.approx(1.5 * before.statistics[name].weight)
    first = load_agent(run / "ages/step-000000000000.safetensors").checkpoint
    for name, weights in after.part("curiosity").items():
        assert np.array_equal(weights, first.part("curiosity")[name]) == ("target" in name)
    same = first_checkpoint(config, after.spaces, after)
    assert np.array_equal(same.tensors["curiosity/copy/bias"], after.tensors["curiosity/copy/bias"])
    other = first_checkpoint(toy_config(config.env, curiosity="e3b", **small), after.spaces, after)
    assert not other.tensors["curiosity/conv1/bias"].any() and not other.bonus_moments.weight
