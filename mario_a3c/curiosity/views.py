"""What the built-in bonuses see of rows of observations, as float32 of about unit size."""

import cv2
import numpy as np

from mario_a3c.games.spaces import PLANE_UNIT, Spaces

COARSE_SIDE = 14

_USUAL_GRAY, _USUAL_CONTRAST = np.float32(128), np.float32(40)


def newest(observations: np.ndarray, spaces: Spaces) -> np.ndarray:
    """Return the newest frame [N, H, W, 1], all of the planes, or the vector."""
    if spaces.vector_size:
        return observations
    if spaces.planes:
        return observations / np.float32(PLANE_UNIT)
    return _scaled(observations[..., -1:])


def coarse(observations: np.ndarray, spaces: Spaces) -> np.ndarray:
    """Return that as rows [N, D], with a frame averaged down to 14x14.

    Between sharp frames, a step of one pixel is as far as a leap. Between blurred ones, the
    distance grows with the move.
    """
    count = len(observations)
    if spaces.vector_size or spaces.planes:
        return newest(observations, spaces).reshape(count, -1)
    column = observations[..., -1].reshape(-1, spaces.shape[1])
    small = cv2.resize(column, (COARSE_SIDE, count * COARSE_SIDE), interpolation=cv2.INTER_AREA)
    return _scaled(small).reshape(count, -1)


def _scaled(grays: np.ndarray) -> np.ndarray:
    return (grays - _USUAL_GRAY) / _USUAL_CONTRAST
