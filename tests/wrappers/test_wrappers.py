import itertools
import subprocess
import sys

import cv2
import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from hypothesis import given
from hypothesis import strategies as st

from mario_a3c import make_env, wrappers
from mario_a3c.mario.env import MarioEnv
from mario_a3c.mario.stages.levels import Level
from tests.conftest import ROOT

pytestmark = pytest.mark.filterwarnings("ignore:.*WARN")


class LiveScreen(gym.Env):
    """Like nes-py, it returns the same array every time. Each pixel is the frame's number."""

    def __init__(self, shape=(24, 32, 3), length=1000):
        self.observation_space = gym.spaces.Box(0, 255, shape, np.uint8)
        self.action_space = gym.spaces.Discrete(256)
        self.screen = np.zeros(shape, np.uint8)
        self.length = length

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.pressed = []
        self.screen[:] = 0
        return self.screen, {}

    def step(self, action):
        self.pressed.append(action)
        self.screen[:] = len(self.pressed) % 256
        return self.screen, 1.0, len(self.pressed) == self.length, False, {}


class FreshScreen(LiveScreen):
    def reset(self, **options):
        return super().reset(**options)[0].copy(), {}

    def step(self, action):
        screen, *rest = super().step(action)
        return screen.copy(), *rest


gym.register("toys/FreshScreen-v0", FreshScreen, disable_env_checker=True)
WRAPPERS = [getattr(wrappers, name) for name in wrappers.__all__ if not name.isupper()]


@pytest.mark.parametrize("wrapper", WRAPPERS)
def test_each_wrapper_alone_passes_check_env(wrapper):
    check_env(wrapper(gym.make("toys/FreshScreen-v0", shape=(240, 256, 3))))


def test_the_whole_stack_on_the_game_passes_check_env():
    check_env(make_env("1-1"))


def test_wrappers_import_neither_tensorflow_nor_the_games():
    code = "import sys, mario_a3c.wrappers; print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", code], text=True, cwd=ROOT).split()
    assert "mario_a3c.wrappers.images" in imported
    assert not {"tensorflow", "mario_a3c.games", "wrappers"} & set(imported)


@pytest.mark.parametrize(
    ("wrapper", "argument"),
    [
        (wrappers.ActionSet, "everything"),
        (wrappers.Crop, 24),
        (wrappers.Crop, -1),
        (wrappers.FrameSkip, 0),
        (wrappers.FrameStack, 1.5),
        (wrappers.NoopStart, -1),
        (wrappers.Resize, 0),
        (wrappers.StaticNoise, 40),
        (wrappers.StickyActions, float("nan")),
    ],
)
def test_bad_arguments_are_refused(wrapper, argument):
    with pytest.raises(ValueError):
        wrapper(LiveScreen(), argument)


def test_action_sets_press_the_buttons_that_saved_agents_expect():
    sizes = {name: len(actions) for name, actions in wrappers.ACTION_SETS.items()}
    for_mario = {"few": 5, "right-only": 5, "simple": 7, "complex": 12, "paper": 14}
    assert sizes == for_mario | {"general": 16, "with-select": 17, "every": 256}
    assert wrappers.actions.button_bytes("few") == [32, 130, 131, 1, 64]
    assert wrappers.actions.button_bytes("every") == list(range(256))
    env = wrappers.ActionSet(LiveScreen(), "paper")
    env.reset()
    for action in range(14):
        env.step(action)
    assert env.unwrapped.pressed == [0, 128, 129, 130, 131, 1, 64, 65, 66, 67, 32, 16, 2, 3]


def test_frame_skip_sums_rewards_and_stops_at_the_end():
    env = wrappers.FrameSkip(LiveScreen(length=6), 4)
    env.reset()
    assert env.step(7)[1:3] == (4.0, False)
    assert env.step(9)[1:3] == (2.0, True)
    assert env.unwrapped.pressed == [7, 7, 7, 7, 9, 9]


def test_the_games_own_frame_skip_equals_stepping_frame_by_frame():
    fast = wrappers.FrameSkip(MarioEnv(Level(False, 1, 1), "builtin"))
    slow = wrappers.FrameSkip(gym.Wrapper(MarioEnv(Level(False, 1, 1), "builtin")))
    fast.reset()
    slow.reset()
    ended = False
    while not ended:  # runs right into the first enemy
        ours, reward, ended, *rest = fast.step(0x80)
        theirs = slow.step(0x80)
        assert np.array_equal(ours, theirs[0])
        assert (pytest.approx(reward), ended, *rest) == theirs[1:]


def test_frame_stack_copies_a_live_screen_and_forgets_on_reset():
    env = wrappers.FrameStack(LiveScreen((4, 4)), 3)
    env.reset()
    stacks = [env.step(0)[0] for _ in range(4)]
    assert [stack[0, 0].tolist() for stack in stacks] == [
        [0, 0, 1],
        [0, 1, 2],
        [1, 2, 3],
        [2, 3, 4],
    ]
    assert not env.reset()[0].any()


def test_noop_starts_cover_their_range_and_follow_the_seed():
    env = wrappers.NoopStart(LiveScreen(), 5)
    counts = [int(env.reset(seed=seed)[0].max()) for seed in range(60)]
    assert set(counts) == set(range(6))
    assert counts == [int(env.reset(seed=seed)[0].max()) for seed in range(60)]


def test_sticky_actions_repeat_at_the_given_rate():
    env = wrappers.StickyActions(LiveScreen(length=-1), 0.25)
    env.reset(seed=0)
    for step in range(2000):
        env.step(step % 256)
    repeats = np.mean(np.diff(env.unwrapped.pressed) == 0)
    assert 0.22 < repeats < 0.28


def test_grayscale_equals_the_emulators_formula_for_any_colour():
    image = np.random.default_rng(0).integers(256, size=(300, 300, 3), dtype=np.uint8)
    expected = image @ np.array([77, 150, 29]) >> 8
    assert np.array_equal(wrappers.Grayscale(LiveScreen()).observation(image), expected)


def test_crop_keeps_the_middle():
    image = np.arange(24, dtype=np.uint8).reshape(4, 6)
    crop = wrappers.Crop(LiveScreen((4, 6)), top=1, bottom=2, left=3, right=1)
    assert crop.observation(image).tolist() == [[9, 10]]


@given(
    st.integers(1, 300), st.integers(1, 300), st.integers(1, 90), st.sampled_from([(), (1,), (3,)])
)
def test_resize_gives_its_declared_shape_and_keeps_a_flat_shade(height, width, size, channels):
    env = wrappers.Resize(LiveScreen((height, width, *channels)), size)
    image = env.observation(np.full((height, width, *channels), 77, np.uint8))
    assert image.shape == env.observation_space.shape == (size, size, *channels)
    assert (image == 77).all()


def test_resize_is_close_to_a_true_area_average_of_the_game():
    game = MarioEnv(Level(False, 1, 1), "builtin")
    screen, _ = game.reset()
    exact = cv2.resize(screen, (42, 42), interpolation=cv2.INTER_AREA)
    assert np.abs(wrappers.Resize(game).observation(screen).astype(int) - exact).mean() < 1.5


def test_static_fills_its_share_and_changes_each_step():
    env = wrappers.StaticNoise(LiveScreen((20, 20)), 0.4)
    env.reset(seed=0)
    first = env.step(0)[0]
    second = env.step(0)[0]
    assert (first[8:] == 1).all() and (second[8:] == 2).all()
    assert (first[:8] != second[:8]).mean() > 0.9


def test_the_video_pans_and_rests_whatever_the_actions():
    env = wrappers.VideoNoise(LiveScreen((40, 40), length=-1), 0.5)
    films = []
    for action in (0, 1):
        env.reset(seed=0)
        films.append(np.stack([env.step(action)[0] for _ in range(250)]))
    assert np.array_equal(*films) and (films[0][-1, 20:] == 250).all()
    shifts = []
    for before, after in itertools.pairwise(films[0][:, :20]):
        misses = cv2.matchTemplate(before, after[3:-3, 3:-3], cv2.TM_SQDIFF)
        top, left = np.unravel_index(misses.argmin(), misses.shape)
        assert np.array_equal(before[top : top + 14, left : left + 34], after[3:-3, 3:-3])
        shifts.append((top - 3, left - 3))
    assert 0.15 < shifts.count((0, 0)) / len(shifts) < 0.6 and len(set(shifts)) > 10
    assert films[0][:, :20].std() > 30
