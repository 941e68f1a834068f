"""What mattered in a picture: each patch is hidden in turn, and the effect is measured.

This is the perturbation method of Greydanus et al. 2018. A map is [CELLS, CELLS], from 0 to 1.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from mario_a3c.games.spaces import Spaces

if TYPE_CHECKING:
    from mario_a3c.networks.policy import Policy

CELLS = 8
_STATUS = 3  # the first plane of tiles that is about the player, and not about a place

Explanation = Callable[[], np.ndarray]  # a map, made only if someone asks

# Effects under these stay faint, so that a step on which nothing mattered shows nothing.
_CLEAR_SHIFT, _CLEAR_DROP = 0.2, 0.1
# The first mask is empty, and each of the others has one patch.
_EACH_PATCH = np.eye(CELLS**2 + 1, CELLS**2, -1, dtype=bool).reshape(-1, CELLS, CELLS)


def hidden(observation: np.ndarray, masks: np.ndarray, spaces: Spaces) -> np.ndarray:
    """Return a copy for each mask [CELLS, CELLS], with background where that is true."""
    rows, columns = (np.arange(side) * CELLS // side for side in observation.shape[:2])
    blank = np.full_like(observation, np.median(observation[..., -1]))
    if spaces.planes:
        blank[..., :_STATUS], blank[..., _STATUS:] = 0, observation[..., _STATUS:]
    return np.where(masks[:, rows][:, :, columns, None], blank, observation)


def faded(observation: np.ndarray, masks: np.ndarray, spaces: Spaces) -> np.ndarray:
    """The same, but only half hidden: a hole in the picture is a surprise in itself."""
    return (hidden(observation, masks, spaces) / 2 + observation / 2).astype(observation.dtype)


def _scaled(effects: np.ndarray, clear: float) -> np.ndarray:
    return (effects / max(effects.max(), clear)).reshape(CELLS, CELLS)


def action_map(
    policy: "Policy", observation: np.ndarray, previous: np.ndarray, memory: np.ndarray
) -> np.ndarray:
    """How much probability moves to other actions, or how far a continuous action does."""
    views = hidden(observation, _EACH_PATCH, policy.spaces)
    previous, memory = (np.tile(row, (len(views), 1)) for row in (previous, memory))
    levels = policy.distribution.expected(policy.decide(views, previous, memory).outputs)
    return _scaled(np.abs(levels[1:] - levels[0]).sum(1) / 2, _CLEAR_SHIFT)


def surprise_map(
    errors_of: Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray],
    spaces: Spaces,
    before: np.ndarray,
    action: np.ndarray,
    after: np.ndarray,
) -> np.ndarray:
    """How much of the curiosity module's error goes away."""
    befores, afters = (faded(view, _EACH_PATCH, spaces) for view in (before, after))
    errors = errors_of(befores, np.tile(action, (len(befores), 1)), afters)
    return _scaled(np.maximum(errors[0] - errors[1:], 0) / (abs(errors[0]) + 1e-12), _CLEAR_DROP)
