"""Static on the screen: who is spared it, and that none of the game goes with it."""

import numpy as np
import pytest
from conftest import newest
from test_agent import actor_for

from mario_a3c import Config, train
from mario_a3c.curiosity.base import build_curiosity
from mario_a3c.games.spaces import Spaces
from mario_a3c.maths.stillness import Stillness
from mario_a3c.playing.network_player import NetworkPlayer

SHORT = {"threads": 1, "envs_per_thread": 8, "steps": 1024, "validate_every": 0}


def mario_rollout(**settings):
    config = Config(preset="curious", **settings)
    policy, actor = actor_for(config)
    rollout, _ = actor.collect(config.rollout)
    return config, rollout.observations, policy.distribution.encode(rollout.actions), rollout.ended


@pytest.mark.parametrize(("noise", "rows"), [(0, 0), (0.4, 17)])
def test_the_filter_blanks_the_static_and_none_of_the_game(noise, rows):
    seen = mario_rollout(noise=noise)[1]
    filtered = Stillness.of(seen).blanked(seen)
    np.testing.assert_array_equal(filtered[:, :, rows:], seen[:, :, rows:])
    assert (np.ptp(filtered[:, :, :rows], axis=(0, 1, 4)) > 0).sum() <= 0.01 * rows * 42


@pytest.mark.parametrize(("kind", "is_fooled"), [("icm-episodic", False), ("pixels", True)])
def test_other_static_changes_the_bonus_of_pixels_and_not_of_icm(kind, is_fooled):
    config, seen, actions, ended = mario_rollout(noise=0.4, curiosity=kind, rollout=96)
    other, spaces = seen.copy(), Spaces(seen.shape[2:], actions.shape[-1])
    other[:, :, :17] = 255 - seen[:, :, :17]
    first, second = (
        build_curiosity(config, spaces, 0).study(frames, actions, ended, actions.mean((0, 1)))[0]
        for frames in (seen, other)
    )
    assert first.any() and np.array_equal(first, second) != is_fooled


def moved_by_the_top_rows(agent):
    policy = NetworkPlayer(agent).policy
    seen = np.repeat(mario_rollout(noise=0.4)[1][-1, :1], 2, 0)
    seen[1, :17] = 255 - seen[0, :17]
    previous = policy.distribution.no_previous(2)
    first, second = policy.decide(seen, previous, policy.blank_memory(2)).outputs
    return not np.allclose(first, second, rtol=0, atol=1e-7)


@pytest.mark.parametrize(
    ("settings", "is_moved"),
    [({"noise": 0.4}, False), ({"noise": 0.4, "blank_static": False}, True), ({}, True)],
)
def test_a_saved_policy_ignores_only_the_static_that_it_was_spared(settings, is_moved):
    run = train(Config(preset="curious", **SHORT, **settings), quiet=True)
    assert moved_by_the_top_rows(newest(run)) == is_moved


def test_static_that_has_stopped_is_forgotten():
    noisy = np.random.default_rng(0).integers(256, size=(1001, 10, 4, 4, 1), dtype=np.uint8)
    known, quiet = Stillness.of(noisy), np.zeros((11, 1, 4, 4, 1), np.uint8)
    assert known.merged(Stillness.of(quiet)).blanked(quiet).all()
    assert not known.merged(Stillness.of(quiet), memory=100).blanked(quiet).any()


def test_the_preset_hides_nothing_from_a_policy_that_is_paid():
    assert not Config(preset="curious", reward="flag").blank_static
