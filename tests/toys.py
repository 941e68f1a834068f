"""Tiny games with known answers, registered with Gymnasium."""

import gymnasium as gym
import numpy as np

from mario_a3c import Config
from mario_a3c.games.spaces import Spaces

SIDE = 16
TOY_SPACES = Spaces((SIDE, SIDE, 1), 2)
MARIO_SPACES = Spaces((42, 42, 4), 7)


def cue_image(cue):
    image = np.zeros((SIDE, SIDE), np.uint8)
    if cue is not None:
        image[2:7, 2 + 8 * cue : 7 + 8 * cue] = 255
    return image


class Cue(gym.Env):
    """A square shows left or right, then `delay` blank frames. Naming its side pays 1."""

    observation_space = gym.spaces.Box(0, 255, (SIDE, SIDE), np.uint8)

    def __init__(self, delay=0, prize=1.0, on_step=None):
        self.action_space = gym.spaces.Discrete(2)
        self.delay = delay
        self.prize = prize
        self.on_step = on_step

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.cue = int(self.np_random.integers(2))
        self.steps = 0
        return cue_image(self.cue), {}

    def step(self, action):
        if self.on_step:
            self.on_step()
        self.steps += 1
        last = self.steps > self.delay
        # Both actions of the wait are alike to the game, but an agent could use them as a note.
        # So in the memory task the wait's actions must be 0, or the episode is lost.
        cheated = not last and action != 0
        reward = self.prize if last and action == self.cue else 0.0
        return cue_image(None), reward, last or cheated, False, {}


class Walk(gym.Env):
    """A square that each action moves its own way, so the action can be read from the frames.

    It stops at the walls: around a loop, the changes of any feature sum to 0 and tell nothing.
    """

    observation_space = gym.spaces.Box(0, 255, (SIDE, SIDE), np.uint8)

    def __init__(self):
        self.action_space = gym.spaces.Discrete(4)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.place = self.np_random.integers(-2, 10, size=2)
        return self._image(), {}

    def step(self, action):
        self.place = np.clip(self.place + [(0, 2), (0, -2), (2, 0), (-2, 0)][action], -2, 9)
        return self._image(), 0.0, False, False, {}

    def _image(self):
        return np.roll(cue_image(0), self.place, (0, 1))


class Corridor(gym.Env):
    """One of four actions leads on, and the rest lead back. The far end pays 1, once."""

    observation_space = gym.spaces.Discrete(10)
    action_space = gym.spaces.Discrete(4)

    def reset(self, *, seed=None, options=None):
        self.cell = self.steps = self.furthest = 0
        return self.cell, {}

    def step(self, action):
        leads_on = action == self.cell % 4
        self.cell = min(self.cell + 1, 9) if leads_on else max(self.cell - 1, 0)
        is_first_arrival = self.cell == 9 and self.furthest < 9
        self.steps = self.steps + 1
        self.furthest = max(self.furthest, self.cell)
        return self.cell, float(is_first_arrival), False, self.steps == 14, {}


class Aim(gym.Env):
    """Shows 1000 + x, and pays -|action - (15 + 4x)|. It needs standardising and stretching."""

    observation_space = gym.spaces.Box(999, 1001, (1,))
    action_space = gym.spaces.Box(10, 20, (1,))

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.x = self.np_random.uniform(-1, 1, 1).astype(np.float32)
        return 1000 + self.x, {}

    def step(self, action):
        assert action in self.action_space
        return 1000 + self.x, -abs(action - (15 + 4 * self.x)).item(), True, False, {}


class Drift(gym.Env):
    """A point that is pushed by the action, so the action can be read from where it went."""

    observation_space = gym.spaces.Box(-2, 2, (2,))
    action_space = gym.spaces.Box(-1, 1, (2,))

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.place = np.zeros(2, np.float32)
        return self.place, {}

    def step(self, action):
        self.place = self.place / 2 + action
        return self.place, 0.0, False, False, {}


class Blank(gym.Env):
    """Has any spaces, insists on them, and pays 1 a step for ever."""

    def __init__(self, observations, actions):
        self.observation_space = observations
        self.action_space = actions

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.observation_space.seed(seed)
        return self.observation_space.sample(), {}

    def step(self, action):
        assert action in self.action_space
        self.last_action = action
        return self.observation_space.sample(), 1.0, False, False, {}


_WITH_VECTORS: set[str] = set()
_WITH_FRAMES: set[str] = set()


def register(name, env_class, **options):
    """Register a toy, in place of any earlier one of that name, and return its id."""
    env_id = f"toys/{name}-v0"
    gym.registry.pop(env_id, None)
    gym.register(env_id, lambda: env_class(**options))
    _WITH_FRAMES.discard(env_id)
    _WITH_VECTORS.discard(env_id)
    if env_class in (Cue, Walk):
        _WITH_FRAMES.add(env_id)
    space = getattr(env_class, "observation_space", None)
    if space is not None and len(space.shape or ()) < 2:
        _WITH_VECTORS.add(env_id)
    return env_id


def toy_config(env, **settings):
    """Return settings under which a toy is learned in seconds, with `settings` laid over them."""
    plain = {"frame_size": SIDE, "frame_skip": 1, "frame_stack": 1, "noops": 0, "hidden_size": 32}
    quick = {"threads": 1, "envs_per_thread": 8, "rollout": 6, "learning_rate": 3e-3}
    quick["schedule"] = "constant"
    if env in _WITH_FRAMES:
        quick["conv_layers"] = "16x4x4"  # one layer is quicker to trace
    if env in _WITH_VECTORS:
        del plain["frame_size"]
    quiet = {"curiosity": "none", "validate_every": 0}
    return Config(env=env, **(plain | quick | quiet | settings))


class AlwaysPaid(gym.RewardWrapper):
    def reward(self, reward):
        return 1.0
