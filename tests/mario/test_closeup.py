"""The square that follows Mario, against where the game's memory says that he is."""

import importlib.util

import numpy as np
import pytest
from mario_a3c.wrappers import closeup

from mario_a3c import Config
from mario_a3c.games.families import find_game
from mario_a3c.mario.rules import ram
from mario_a3c.nes import palette

needs_nes_py = pytest.mark.skipif(not importlib.util.find_spec("nes_py"), reason="needs nes-py")


def started(stage, **settings):
    game = find_game(stage)
    env = game.make_env(Config.plain(observation="closeup", frame_size=64, noops=0, **settings))
    env.reset(seed=0)
    return game, env, env.get_wrapper_attr("nes").ram


@pytest.mark.parametrize("stage", ["1-1", "1-2", "2-2", "6-3", "1-4", "lost-1-1", "generated"])
def test_it_stays_on_him(stage):
    game, env, memory = started(stage)
    misses = []
    for action in np.random.default_rng(0).choice([1, 2, 2, 3], 40):
        if any(env.step(action)[2:4]):
            break
        left, top, _, _ = game.view_of(env)
        middle = ram.player_x(memory) - ram.camera_x(memory) + 8
        feet = ram.player_y(memory) + 32
        if 56 < feet < 240:  # or he is behind the status bar, or down a pit
            misses.append((left + closeup.BEHIND - middle, top + closeup.ABOVE_FEET - feet))
    assert len(misses) > 8 and np.abs(misses[3:]).max() <= 8


def test_it_follows_a_fiery_mario_up_a_jump():
    game, env, memory = started("1-1")
    memory[ram.IS_SMALL] = 0
    memory[ram.POWER_UP] = 2
    memory[0x300:0x309] = bytes.fromhex("07 3F10 04 22372716 00")  # a flower queues these colours
    tops = []
    for action in [0] * 8 + [5] * 6:
        env.step(action)
        tops.append(game.view_of(env)[1])
    screen = env.render()
    assert (screen == palette.RGB[0x37]).all(-1).any()
    assert tops[7] - tops[-1] > 40


@needs_nes_py
def test_both_emulators_show_the_same():
    ours, theirs = (started("1-2", emulator=name)[1] for name in ("builtin", "nes-py"))
    for action in np.random.default_rng(0).choice([1, 2], 20):
        assert np.array_equal(ours.step(action)[0], theirs.step(action)[0])


def test_the_status_bar_and_its_stage_number_are_left_out():
    game, env, _ = started("1-4", frame_stack=1)
    for _ in range(3):
        seen = env.step(0)[0][..., 0]
    top = game.view_of(env)[1]
    assert top <= 16  # he starts so high that the square covers both lines
    assert len(np.unique(seen[: (32 - top) // 3 - 1])) == 1
