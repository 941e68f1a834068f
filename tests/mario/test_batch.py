"""The compiled batch, against the wrapper chain that it stands in for."""

import copy
import dataclasses
import importlib.util
import pickle

import gymnasium as gym
import numpy as np
import pytest
from mario_a3c.wrappers.images import resize_passes

from mario_a3c import wrappers
from mario_a3c.errors import InputError
from mario_a3c.games.batch import EnvBatch
from mario_a3c.games.families import find_game
from mario_a3c.mario.env import MarioEnv
from mario_a3c.mario.rules import ram
from mario_a3c.mario.stages.levels import Level
from mario_a3c.nes import resizing
from mario_a3c.nes.compiling import array_of, compiled
from mario_a3c.settings.groups.mario import MarioSettings

needs_nes_py = pytest.mark.skipif(not importlib.util.find_spec("nes_py"), reason="needs nes-py")
SLOTS = np.arange(3)


def both(env_id, settings, size=3):
    game = find_game(env_id)
    fast = game.batch(settings, size)
    assert not isinstance(fast, EnvBatch)
    return fast, EnvBatch([game.make_env(settings) for _ in range(size)])


def assert_alike(fast, slow, slots):
    for slot in slots:
        assert np.array_equal(fast.observations[slot], slow.observations[slot])
        assert fast.info(slot) == slow.info(slot) and fast.episode(slot) == slow.episode(slot)


def step_alike(fast, slow, actions, slots):
    outcome = fast.step(actions, slots)
    for ours, theirs in zip(outcome, slow.step(actions, slots), strict=True):
        assert ours.dtype == theirs.dtype and np.array_equal(ours, theirs)
    assert_alike(fast, slow, slots)
    return slots[outcome.terminated | outcome.truncated]


def any_settings(generator):
    choices = {
        "reward": ["game", "game", "flag", "none"],
        "actions": ["right-only", "simple", "complex", "paper"],
        "observation": ["pixels", "closeup", "tiles"],
        "frame_skip": [1, 4, 7, 12],
        "frame_size": [14, 42, 53, 84],
        "frame_stack": [1, 3, 4],
        "noops": [0, 30, 600],
        "sticky": [0, 0.25],
        "sticky_frames": [0, 0.25],
        "episode_steps": [0, 25],
        "stall_steps": [0, 8],
    }
    chosen = {name: values[generator.integers(len(values))] for name, values in choices.items()}
    return MarioSettings(**chosen)


@pytest.mark.parametrize("seed", range(12))
def test_the_batch_plays_just_as_the_wrappers_do(seed):
    generator = np.random.default_rng(seed)
    env_id = ["1-1", "SuperMarioBros-v0", "2-2,3-2,8-4", "1-3,lost-1-2,generated"][seed % 4]
    fast, slow = both(env_id, any_settings(generator))
    levels = find_game(env_id).levels
    ends = 0
    states = [None, None]

    def reset(slot, seed):
        level = levels[generator.integers(len(levels))]
        kind = generator.integers(6)
        for batch, state in zip((fast, slow), states, strict=True):
            options = [{"level": level}, {"state": state}, {"wait": 7}, None, None, None][kind]
            batch.reset(slot, seed, options)
        assert_alike(fast, slow, [slot])

    for slot in SLOTS:
        reset(slot, seed + int(slot))
    while ends < 6:
        slots = generator.permutation(SLOTS)[: generator.integers(2, 4)]
        ended = step_alike(fast, slow, generator.integers(1, 5, len(slots)), slots)
        if 0 not in ended and generator.random() < 0.2:  # each batch's state is for the other
            states = [batch.save_state(0) for batch in (slow, fast)]
        for slot in ended:
            reset(slot, ends if generator.random() < 0.2 else None)
            ends += 1
    ours, theirs = (batch.take_coverage(SLOTS).places for batch in (fast, slow))
    assert ours and ours == theirs and not fast.take_coverage(SLOTS).places


@pytest.mark.parametrize(("kind", "observation"), [("static", "pixels"), ("video", "closeup")])
def test_noise_has_the_bytes_of_the_wrappers(kind, observation):
    plain = MarioSettings(sticky_frames=0.25, episode_steps=12, observation=observation)
    fast, slow = both("1-1", dataclasses.replace(plain, noise=0.4, noise_kind=kind))
    for slot in SLOTS.tolist():
        fast.reset(slot, slot)
        slow.reset(slot, slot)
    for step in range(30):
        for slot in step_alike(fast, slow, np.array([3, 4]), np.roll(SLOTS, step)[:2]):
            fast.reset(slot)
            slow.reset(slot)
            assert_alike(fast, slow, SLOTS)
    assert fast.observations[:, :17].std() > 30


def poked(fast, slow, changes):
    """Put both batches in one state, with these bytes of RAM changed."""
    mario = slow.envs[0].unwrapped
    for address, value in changes.items():
        mario.nes.ram[address] = value
    state = mario.save_state()
    for batch in (fast, slow):
        batch.reset(0, 0, {"state": state})


@pytest.mark.parametrize("reward", ["game", "flag"])
@pytest.mark.parametrize("env_id", ["1-1", "SuperMarioBros-v0"])
def test_cutscenes_clears_and_next_lives_are_alike(env_id, reward):
    fast, slow = both(
        env_id, MarioSettings(reward=reward, sticky_frames=0.25, stall_steps=0, frame_skip=24), 1
    )
    slow.reset(0, 0)
    poked(fast, slow, {ram.WORLD: 2, ram.MODE_TASK: 0})  # what a warp pipe does
    lives = []
    for _ in range(4):
        while not step_alike(fast, slow, np.array([3]), SLOTS[:1]).size:
            pass
        lives.append((fast.info(0)["stage"], fast.info(0)["flag"]))
        fast.reset(0)
        slow.reset(0)
    whole = [("3-1", True), ("3-1", False), ("3-1", False), ("1-1", False)]
    assert lives == ([("1-1", True)] + [("1-1", False)] * 3 if env_id == "1-1" else whole)


def test_the_clock_running_out_truncates_both():
    fast, slow = both("1-1", MarioSettings(), 1)
    slow.reset(0, 0)
    poked(fast, slow, dict(enumerate([0, 0, 1], ram.CLOCK_DIGITS.start)))
    while not step_alike(fast, slow, np.array([0]), SLOTS[:1]).size:
        pass
    assert fast.info(0)["time"] == 0 and not fast.info(0)["dead"]
    with pytest.raises(gym.error.ResetNeeded):
        fast.step(np.array([0]), SLOTS[:1])


def resize_only(plans, image):
    resizing.resize(plans[0], image)


@pytest.mark.parametrize("shape", [(208, 256), (192, 192)])  # the screen, and a closeup
def test_every_frame_size_gets_the_bytes_of_opencv(shape):
    resize = compiled(resize_only, array_of(resizing.RESIZER), array_of(np.uint8))
    image = np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8)
    env = gym.Env()
    env.observation_space = gym.spaces.Box(0, 255, image.shape, np.uint8)
    for size in range(14, 257):
        resize(plans := resizing.new_resizer(*shape, resize_passes(*shape, size)), image.ravel())
        expected = wrappers.Resize(env, size).observation(image)
        assert np.array_equal(plans["scaled"][0, : size * size], expected.ravel()), size


def test_bad_steps_are_refused_before_anything_moves():
    batch = find_game("1-1").batch(MarioSettings(), 2)
    batch.reset(0, 0)
    for actions, slots, error in [
        ([1, 1], [0, 1], gym.error.ResetNeeded),
        ([1, 1], [0, 2], IndexError),
        ([7], [0], ValueError),
        ([-1], [0], ValueError),
        ([1.5], [0], ValueError),
        ([1], [0, 0], ValueError),
    ]:
        with pytest.raises(error):
            batch.step(np.array(actions), np.array(slots))
    assert batch.episode(0)["length"] == 0


def test_a_copy_of_a_batch_plays_on_alike():
    batch = find_game("generated,lost-1-1").batch(MarioSettings(sticky_frames=0.5), 3)
    for slot in SLOTS:
        batch.reset(slot, int(slot))
    batch.step(np.full(3, 2), SLOTS)
    twin = pickle.loads(pickle.dumps(copy.deepcopy(batch)))
    for step in range(10):
        step_alike(batch, twin, np.full(3, step % 5), SLOTS)


def test_sticky_frames_keep_the_buttons_of_the_frame_before():
    env = MarioEnv(Level(False, 1, 1), "builtin", sticky_frames=0.25, view="ram")
    env.reset(seed=0)
    stuck = []
    for _ in range(1000):
        wanted = env.buttons ^ 0x02
        env.step(wanted)
        stuck.append(env.nes.machine["buttons"] != wanted)
    assert 0.21 < np.mean(stuck) < 0.29


@needs_nes_py
@pytest.mark.parametrize("observation", ["pixels", "tiles"])
def test_nes_py_makes_the_same_draws_and_shows_the_same(observation):
    game = find_game("1-1")
    settings = MarioSettings(sticky_frames=0.25, observation=observation)
    fast = game.batch(settings, 1)
    slow = game.batch(dataclasses.replace(settings, emulator="nes-py"), 1)
    fast.reset(0, 3)
    slow.reset(0, 3)
    for action in np.random.default_rng(0).integers(1, 5, (30, 1)):
        if step_alike(fast, slow, action, SLOTS[:1]).size:
            break
    slow.close()


@pytest.mark.parametrize("setting", [{"sticky_frames": 0.25}, {"observation": "tiles"}])
def test_other_games_refuse_marios_settings(setting):
    find_game("lost-levels").check(MarioSettings(**setting))
    with pytest.raises(InputError, match=f"{next(iter(setting))} is for .*, not CartPole-v1"):
        find_game("CartPole-v1").check(MarioSettings(**setting))
