"""Brings any environment's observations and actions into the few forms that the agent knows.

Observations become gray images or flat vectors. Actions become the numbers from 0, or flat
vectors from -1 to 1.
"""

import functools
import operator
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.spaces import Box, Dict, Discrete, Tuple

from mario_a3c import wrappers
from mario_a3c.errors import InputError
from mario_a3c.games.adapters import FlatVector, FloatsToLevels, StandardImage, UnitActions
from mario_a3c.games.contract import Contract, image_shape
from mario_a3c.games.finite import FiniteGuard

MAX_ACTIONS = 4096
MAX_VECTOR = 16_384
PLANE_UNIT = 128  # the level that means 1 in a plane


@dataclass(frozen=True)
class Spaces:
    """All that the networks need to know of an environment."""

    shape: tuple[int, ...]  # of an observation: uint8 [H, W, frames or planes], or float32 [N]
    action_size: int  # the number of actions, or the length of a continuous one
    continuous: bool = False
    action_names: tuple[str, ...] = field(default=(), compare=False)
    planes: bool = False  # each channel marks one kind of thing on a grid, and is not a frame

    @classmethod
    def of(cls, env: gym.Env) -> "Spaces":
        """Describe an environment from `Game.make_env`."""
        shape = env.observation_space.shape or ()
        action_size = gym.spaces.flatdim(env.action_space)
        names = _attribute(env, "action_names", ())
        if len(names) != action_size:
            names = range(action_size)
        return cls(
            shape,
            action_size,
            continuous=isinstance(env.action_space, Box),
            action_names=tuple(map(str, names)),
            planes=len(shape) == 3 and _attribute(env, "shows_tiles", False),
        )

    @property
    def vector_size(self) -> int:
        """The length of an observation that is a vector, and 0 for any other."""
        return self.shape[0] if len(self.shape) == 1 else 0

    @property
    def kind(self) -> str:
        """What the agent sees, in a word for people."""
        if self.vector_size:
            return "numbers"
        return "tiles" if self.planes else "pixels"

    def __str__(self) -> str:
        size = "x".join(map(str, self.shape))
        actions = "continuous actions" if self.continuous else "actions"
        return f"{size} {self.kind} and {self.action_size} {actions}"


def adapted(env: gym.Env, name: str, float_images: bool) -> gym.Env:
    """Return the environment in the agent's forms, or raise `InputError` if it has no such form.

    It then shows gray uint8 [H, W] or float32 [N]. Frames or planes [H, W, C] that have been
    through our preprocessing once are left as they are.

    Args:
        name: what errors call it.
        float_images: whether a picture of floats is taken for an image, and not for a vector.
    """
    if float_images and _shows_float_images(env):
        env = FloatsToLevels(FiniteGuard(Contract(env, name)), name)
    dimensions = len(env.observation_space.shape or ())
    has_frames = is_preprocessed(env) and shows_images(env) and dimensions == 3
    env = _adapt_actions(Contract(env, name, has_frames), name)
    if has_frames:
        return FiniteGuard(env)
    shape = image_shape(env.observation_space)
    if shape is None:
        return FiniteGuard(FlatVector(env, _flat_size(env.observation_space, name)))
    env = StandardImage(FiniteGuard(env))
    return wrappers.Grayscale(env) if len(shape) == 3 else env


def shows_images(env: gym.Env) -> bool:
    """Return whether an adapted environment shows images, and not vectors."""
    return env.observation_space.dtype == np.uint8


def is_preprocessed(env: gym.Env) -> bool:
    """Return whether it is built on one of ours that has paced and shaped its observations."""
    return _attribute(env, "is_preprocessed", False)


def _attribute(env: gym.Env, name: str, default: Any) -> Any:
    return env.get_wrapper_attr(name) if env.has_wrapper_attr(name) else default


def _shows_float_images(env: gym.Env) -> bool:
    space = env.observation_space
    if not isinstance(space, Box) or space.dtype.kind != "f" or len(space.shape) not in (2, 3):
        return False
    has_image_shape = image_shape(Box(0, 255, space.shape, np.uint8)) is not None
    if is_preprocessed(env):  # these are our own frames, which a wrapper has scaled
        return has_image_shape or len(space.shape) == 3
    has_usual_bounds = (space.low.min(), space.high.max()) in ((0, 1), (0, 255))
    was_an_image = image_shape(env.unwrapped.observation_space) is not None
    return has_image_shape and (has_usual_bounds or was_an_image)


def _leaves(space: gym.Space, path: str = "") -> Iterator[tuple[str, gym.Space]]:
    """Yield each space within dicts and tuples, after its path, such as "['arm'][0]"."""
    if isinstance(space, Dict):
        for key, inner in space.items():
            yield from _leaves(inner, f"{path}[{key!r}]")
    elif isinstance(space, Tuple):
        for index, inner in enumerate(space.spaces):
            yield from _leaves(inner, f"{path}[{index}]")
    else:
        yield path, space


def _flat_size(space: gym.Space, name: str) -> int:
    """Return the length of an observation as a vector, or name the part that prevents one."""
    sizes = {}
    for path, leaf in _leaves(space):
        try:
            sizes[path] = gym.spaces.flatdim(leaf)
        except (NotImplementedError, ValueError) as error:
            raise InputError(
                f"{name}'s {type(leaf).__name__} observations{path} are not a fixed number of "
                "values; wrap it so that they are a Box"
            ) from error
    size = sum(sizes.values())
    if not 0 < size <= MAX_VECTOR:
        largest = max(sizes, key=lambda path: sizes[path], default="")
        where = f", {sizes[largest]:,} of them in {largest}" if largest else ""
        raise InputError(
            f"{name}'s observations have {size:,} values{where}; wrap it so that they are at "
            f"most {MAX_VECTOR:,}, or a uint8 image with 1 or 3 channels"
        )
    return size


def _adapt_actions(env: gym.Env, name: str) -> gym.Env:
    space = env.action_space
    is_continuous = isinstance(space, Box) and space.dtype.kind == "f"
    if not is_continuous and not isinstance(space, Discrete):
        keys = f" ({', '.join(map(repr, space))})" if isinstance(space, Dict) else ""
        raise InputError(
            f"{name} has {type(space).__name__} actions{keys}; wrap it so that they are Discrete, "
            "or a Box of floats"
        )
    if not 0 < gym.spaces.flatdim(space) <= MAX_ACTIONS:
        raise InputError(f"{name} must have 1 to {MAX_ACTIONS:,} actions; wrap it to offer fewer")
    if is_continuous:
        return UnitActions(env)
    if isinstance(space, Discrete) and space.start != 0:
        shift = functools.partial(operator.add, int(space.start))
        return gym.wrappers.TransformAction(env, shift, Discrete(space.n))
    return env
