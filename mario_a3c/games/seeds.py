"""Seeds that a user's code can take.

Ours have 63 bits, and `np.random.seed`, which many environments call, refuses more than 32.
"""

import gymnasium as gym
from gymnasium.utils import RecordConstructorArgs

from mario_a3c.wrappers.base import Options, Reset, layers

# The games of these take any seed. Shortening theirs would change every published score.
_KNOWN_PACKAGES = ("gymnasium", "ale_py", "minigrid", "mario_a3c")


def short_seed(seed: int | None) -> int | None:
    """Return a seed that every generator takes."""
    return None if seed is None else seed % 2**31


def takes_long_seeds(env: gym.Env) -> bool:
    """Return whether every `reset` in it comes from a package that is known to."""
    modules = (type(layer).reset.__module__ for layer in (*layers(env), env.unwrapped))
    return all(module.partition(".")[0] in _KNOWN_PACKAGES for module in modules)


class ShortSeeds(gym.Wrapper, RecordConstructorArgs):
    """Reset the environment with `short_seed`."""

    def __init__(self, env: gym.Env) -> None:
        RecordConstructorArgs.__init__(self)
        gym.Wrapper.__init__(self, env)

    def reset(self, *, seed: int | None = None, options: Options = None) -> Reset:
        return self.env.reset(seed=short_seed(seed), options=options)
