"""What mattered in a picture: each patch is hidden in turn, and the effect is measured.

This is the perturbation method of Greydanus et al. 2018, "Visualizing and Understanding Atari
Agents". A map is [CELLS, CELLS], from 0 to 1. An observation is [height, width, channels].
"""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from mario_a3c.games.spaces import Spaces

if TYPE_CHECKING:  # it imports TensorFlow
    from mario_a3c.networks.policy import Policy

CELLS = 8

Explanation = Callable[[], np.ndarray]  # gives a map, which is made only if someone asks

# In tiles, the planes from this one on describe the player and not a place, so they stay visible.
_FIRST_STATUS_PLANE = 3
# Effects smaller than these stay faint, so that a step on which nothing mattered shows nothing.
_CLEAR_SHIFT = 0.2  # of probability
_CLEAR_DROP = 0.1  # as a share of the prediction error
# The first mask is empty, and each of the others has one patch.
_EACH_PATCH = np.eye(CELLS**2 + 1, CELLS**2, -1, dtype=bool).reshape(-1, CELLS, CELLS)


def hidden(observation: np.ndarray, masks: np.ndarray, spaces: Spaces) -> np.ndarray:
    """Return a copy for each of `masks` [M, CELLS, CELLS], with background where it is true."""
    height, width = observation.shape[:2]
    cell_of_row = np.arange(height) * CELLS // height
    cell_of_column = np.arange(width) * CELLS // width
    is_hidden = masks[:, cell_of_row][:, :, cell_of_column, None]
    background = np.full_like(observation, np.median(observation[..., -1]))
    if spaces.planes:
        background[..., :_FIRST_STATUS_PLANE] = 0
        background[..., _FIRST_STATUS_PLANE:] = observation[..., _FIRST_STATUS_PLANE:]
    return np.where(is_hidden, background, observation)


def faded(observation: np.ndarray, masks: np.ndarray, spaces: Spaces) -> np.ndarray:
    """Like `hidden`, but only half way, because a hole in the picture is a surprise in itself."""
    return (hidden(observation, masks, spaces) / 2 + observation / 2).astype(observation.dtype)


def action_map(
    policy: "Policy", observation: np.ndarray, previous: np.ndarray, memory: np.ndarray
) -> np.ndarray:
    """Map how much probability moves to other actions, or how far a continuous action moves.

    `previous` and `memory` are the last action and the recurrent state that the policy had.
    """
    views = hidden(observation, _EACH_PATCH, policy.spaces)
    decision = policy.decide(views, _for_each_patch(previous), _for_each_patch(memory))
    levels = policy.distribution.expected(decision.outputs)
    total_variation = np.abs(levels[1:] - levels[0]).sum(1) / 2
    return _as_map(total_variation, _CLEAR_SHIFT)


def surprise_map(
    errors_of: Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray],
    spaces: Spaces,
    before: np.ndarray,
    action: np.ndarray,
    after: np.ndarray,
) -> np.ndarray:
    """Map how much of the prediction error goes away. `errors_of` takes a batch of steps."""
    errors = errors_of(
        faded(before, _EACH_PATCH, spaces),
        _for_each_patch(action),
        faded(after, _EACH_PATCH, spaces),
    )
    drops = np.maximum(errors[0] - errors[1:], 0)
    return _as_map(drops / (abs(errors[0]) + 1e-12), _CLEAR_DROP)


def _for_each_patch(row: np.ndarray) -> np.ndarray:
    return np.tile(row, (len(_EACH_PATCH), 1))


def _as_map(effects: np.ndarray, clear_effect: float) -> np.ndarray:
    return (effects / max(effects.max(), clear_effect)).reshape(CELLS, CELLS)
