"""What each built-in bonus pays for, and the value head that a bonus may have to itself."""

import numpy as np
import pytest
from conftest import rows
from hypothesis import given
from hypothesis import strategies as st
from test_agent import actor_for
from toys import Cue, Walk, register, toy_config

from mario_a3c import train
from mario_a3c.curiosity import e3b
from mario_a3c.curiosity.base import build_curiosity
from mario_a3c.curiosity.counts import Kinds
from mario_a3c.curiosity.keys import shades, shapes
from mario_a3c.games.spaces import Spaces
from mario_a3c.learners.actor_critic import A3C
from mario_a3c.maths.returns import ReturnScale
from mario_a3c.networks.distributions import Categorical
from mario_a3c.training.shared_model import SharedModel
from mario_a3c.training.weights import first_checkpoint

SPACES, EVEN = Spaces((6,), 2), np.full(2, 0.5, np.float32)


def bonuses_after_study(kind, draw, **settings):
    """Train on steps from `draw`, and return a function from any steps to their mean bonus."""
    config = toy_config("any", curiosity=kind, schedule="constant", **settings)
    curiosity, model = (
        build_curiosity(config, SPACES, 0),
        SharedModel(first_checkpoint(config, SPACES)),
    )
    actions, ended = Categorical(2).encode(np.zeros((1, 60))), np.zeros((1, 60), bool)

    def study(before, after):
        return curiosity.study(np.float32([before, after]), actions, ended, EVEN)

    for _ in range(250):
        model.push("curiosity", study(*draw())[1])
        curiosity.load(model.pull("curiosity"))
    return lambda *steps: study(*steps)[0].mean()


def test_rnd_pays_for_what_it_has_not_seen():
    known, new = np.random.default_rng(0).normal(size=(2, 60, 6))
    bonus = bonuses_after_study("rnd", lambda: (known, known))
    assert bonus(known, new) > 5 * bonus(new, known)


def test_rnd_episodic_pays_more_for_the_same_stride_in_a_rare_place():
    known, new = np.random.default_rng(0).normal(size=(2, 60, 6))
    bonus = bonuses_after_study("rnd-episodic", lambda: (known, known), novelty_power=0)
    assert bonus(known, new) > 2 * bonus(new, known)


@given(st.integers(0, 10_000))
def test_keys_of_one_kind_are_near_and_no_kind_is_founded_twice(seed):
    keys, kinds = np.random.default_rng(seed).normal(size=(40, 2)).astype(np.float32), Kinds(0.5, 2)
    first = np.concatenate([kinds(keys[:15]), kinds(keys[15:])])
    apart = np.sqrt(((keys[:, None] - keys) ** 2).mean(-1))
    assert apart[first[:, None] == first].max() <= 1.001
    assert set(kinds(keys)) == set(first) and 1 < len(set(first)) < 30


def test_counts_pay_for_rarity_in_the_run_and_less_for_each_repeat_in_an_episode():
    config = toy_config("any", curiosity="counts", surprise_power=1, novelty_power=1)
    places = np.float32([0, 0, 0, 9, 0, 0, 9])[:, None, None] * np.ones(6, np.float32)
    steps = places, Categorical(2).encode(np.zeros((6, 1))), np.arange(6)[:, None] == 3
    bonus = build_curiosity(config, SPACES, 0).study(*steps, EVEN)[0][:, 0]
    assert bonus == pytest.approx([1, 1 / 2, 1.5 / 1, 0, 2.5 / 4 / 2, 3 / 2])


def test_shades_tell_what_is_in_view_and_not_where():
    frame = np.random.default_rng(0).integers(128, size=(1, 16, 16, 1), dtype=np.uint8)
    assert np.array_equal(shades(frame), shades(frame[:, ::-1]))
    assert not (shades(frame) * shades(frame + 128)).any()


def test_shapes_tell_where_things_are_whatever_the_sky_and_the_contrast():
    things = np.random.default_rng(0).integers(2, size=(1, 14, 14, 1), dtype=np.uint8)
    sky = np.uint8(100 * (np.arange(14) < 9))[:, None, None]
    day, night = shapes(sky + 50 * things), shapes(250 * things)
    assert np.std(day - night) < 0.1 * np.std(day - shapes(sky + 50 * things[:, :, ::-1]))
    assert not shapes(sky + 0 * things).any()


def test_disagreement_pays_for_a_new_place_and_not_for_chance():
    dice = np.random.default_rng(0)
    known, new = np.tile(dice.normal(size=(2, 1, 6)), (1, 60, 1))
    bonus = bonuses_after_study("disagreement", lambda: (known, dice.normal(size=(60, 6))))
    assert bonus(new, new) > 20 * bonus(known, dice.normal(size=(60, 6)))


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


def test_knowing_the_policy_does_not_pass_the_uniform_test():
    """The observations say nothing, so the model can only guess the usual action."""
    curiosity = build_curiosity(toy_config("any", curiosity="icm"), SPACES, 0)
    usual, taken = np.float32([0.9, 0.1]), np.arange(100)[None] // 90
    steps = (
        np.zeros((2, 100, 6), np.float32),
        Categorical(2).encode(taken),
        np.zeros((1, 100), bool),
    )
    metrics = curiosity.study(*steps, usual, usual[taken])[2]
    assert metrics["inverse_accuracy"] == pytest.approx(0.9)
    assert metrics["inverse_uniform_accuracy"] == pytest.approx(0.5)


@pytest.mark.parametrize(("effect", "expected"), [(0, 0.5), (1, 1.0)])
def test_the_inverse_model_learns_what_an_action_does_and_not_the_policy(effect, expected):
    """Each of two places has its usual action, which the policy takes 9 times in 10."""
    config = toy_config("any", curiosity="icm", schedule="constant")
    curiosity = build_curiosity(config, SPACES, 0)
    model = SharedModel(first_checkpoint(config, SPACES))
    place = np.arange(100) // 50
    taken = place ^ (np.arange(100) % 10 == 0)
    policy, seen = np.float32([[0.9, 0.1], [0.1, 0.9]])[place], np.zeros((2, 100, 6), np.float32)
    seen[..., 0], seen[1, :, 1] = 2 * place - 1, effect * (2 * taken - 1)
    steps = seen, Categorical(2).encode(taken[None]), np.zeros((1, 100), bool)
    for _ in range(150):
        _, gradient, metrics = curiosity.study(*steps, policy, policy[np.arange(100), taken][None])
        model.push("curiosity", gradient)
        curiosity.load(model.pull("curiosity"))
    assert metrics["inverse_baseline_accuracy"] == pytest.approx(0.9)
    assert metrics["inverse_uniform_accuracy"] == pytest.approx(expected)


def test_a_stream_is_divided_by_the_deviation_of_its_discounted_sums():
    rewards, scale = np.random.default_rng(0).random((40, 3)), ReturnScale(0.9)
    sums = [sum(0.9 ** (t - k) * rewards[k] for k in range(t + 1)) for t in range(40)]
    scale.divide(rewards[:25])
    np.testing.assert_allclose(scale.divide(rewards[25:]), rewards[25:] / np.std(sums), rtol=1e-5)


@pytest.mark.parametrize("endless", [False, True])
def test_each_stream_has_its_own_discount_and_only_curiosity_may_outlast_a_death(endless):
    streams = {"gamma": 0.5, "curiosity_gamma": 0.9, "gae_lambda": 1, "endless_curiosity": endless}
    own = {"curiosity_critic": True, "normalize_advantages": False, "lstm": False}
    config = toy_config(register("Walk", Walk), **streams, **own)
    policy, actor = actor_for(config)
    rollout, _ = actor.collect(3)
    for values in (rollout.values, rollout.next_values, rollout.later_values):
        values[:] = 0
    rollout.terminated[1], rollout.rewards[:] = True, 1
    rollout.bonuses, rollout.bonus_weight = np.ones((3, 8)), 0.1
    steps = A3C(config, policy, np.random.default_rng(0)).steps_of(rollout)
    of_bonus = np.array([2.71, 1.9, 1] if endless else [1.9, 1, 1]) / np.std([1, 1.9, 2.71])
    np.testing.assert_allclose(steps.returns[:, 0].T, [[1.5, 1, 1], of_bonus], rtol=1e-5)
    np.testing.assert_allclose(steps.advantages[:, 0], [1.5, 1, 1] + 0.1 * of_bonus, rtol=1e-5)


@pytest.mark.parametrize("boredom", [0, 0.5])
def test_only_a_bored_agent_leaves_a_place_where_nothing_is_new(boredom):
    """After the cue the screen stays blank, and action 1 ends the episode."""
    unpaid = {"reward": "none", "curiosity": "episodic", "curiosity_weight": 1, "lstm": False}
    config = toy_config(register("Wait", Cue, delay=30), steps=4000, boredom=boredom, **unpaid)
    length = rows(train(config, quiet=True) / "metrics.jsonl")[-1]["mean_length"]
    assert (length < 2.3) == bool(boredom), length


def test_e3b_pays_less_for_a_return_until_the_episode_ends():
    curiosity = build_curiosity(toy_config("any", curiosity="e3b"), SPACES, 0)
    places = np.random.default_rng(0).normal(size=(3, 1, 6)).astype(np.float32)
    ended = np.arange(6)[:, None] == 4
    steps = places[[0, 1, 2, 1, 1, 0, 1]], Categorical(2).encode(np.zeros((6, 1))), ended
    first, _, again, third_time, _, next_episode = curiosity.study(*steps, EVEN)[0][:, 0]
    assert third_time < again < first / 3 and next_episode == pytest.approx(first)
