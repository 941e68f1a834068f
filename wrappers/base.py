"""Types and argument checks that the wrappers share."""

from collections.abc import Iterator
from numbers import Integral
from typing import Any, SupportsFloat

import gymnasium as gym

# What `step` returns: the observation, the reward, terminated, truncated and info.
Step = tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]
# What `reset` returns, and the `options` that it takes.
Reset = tuple[Any, dict[str, Any]]
Options = dict[str, Any] | None


def layers(env: gym.Env) -> Iterator[gym.Wrapper]:
    """Yield an environment's wrappers, from the outside in."""
    while isinstance(env, gym.Wrapper):
        yield env
        env = env.env


def check_count(name: str, value: int, minimum: int) -> None:
    if not isinstance(value, Integral) or value < minimum:
        raise ValueError(f"{name} must be a whole number, {minimum} or more, not {value!r}")


def check_share(name: str, value: float) -> None:
    if not 0 <= value <= 1:
        raise ValueError(f"{name} must be between 0 and 1, not {value!r}")
