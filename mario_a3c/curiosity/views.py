"""What the built-in bonuses see of observations, as float32 of about unit size."""

import cv2
import numpy as np

from mario_a3c.games.spaces import PLANE_UNIT, Spaces

COARSE_SIDE = 14

_USUAL_GRAY = np.float32(128)
_USUAL_CONTRAST = np.float32(40)


def whole(observations: np.ndarray, spaces: Spaces) -> np.ndarray:
    """Return observations [N, ...] in their own shape. A stack of frames shows speed too."""
    if spaces.vector_size:
        return observations
    if spaces.planes:
        return observations / np.float32(PLANE_UNIT)
    return _scaled(observations)


def newest(observations: np.ndarray, spaces: Spaces) -> np.ndarray:
    """From stacks of frames [N, H, W, C] to the newest of each, [N, H, W, 1].

    Planes and vectors have no older part, and keep their shape.
    """
    if spaces.vector_size or spaces.planes:
        return whole(observations, spaces)
    return _scaled(observations[..., -1:])


def coarse(observations: np.ndarray, spaces: Spaces) -> np.ndarray:
    """Return `newest` as flat rows [N, size], with each frame averaged down to 14x14.

    Between sharp frames, a step of one pixel is as far as a leap. Between blurred ones, the
    distance grows with the move.
    """
    count = len(observations)
    if spaces.vector_size or spaces.planes:
        return newest(observations, spaces).reshape(count, -1)
    # The frames go one above the other, so that a single call resizes them all.
    tall_image = observations[..., -1].reshape(-1, spaces.shape[1])
    small = cv2.resize(tall_image, (COARSE_SIDE, count * COARSE_SIDE), interpolation=cv2.INTER_AREA)
    return _scaled(small).reshape(count, -1)


def as_picture(row: np.ndarray, spaces: Spaces) -> np.ndarray:
    """Undo `coarse` for one row, as far as that goes: return gray levels [rows, columns].

    Planes are laid over each other, and a vector stays as it is.
    """
    if spaces.vector_size:
        return row
    if spaces.planes:
        return np.clip(in_cells(row, spaces).max(-1) * PLANE_UNIT, 0, 255)
    return in_cells(row, spaces)[..., 0] * _USUAL_CONTRAST + _USUAL_GRAY


def in_cells(row: np.ndarray, spaces: Spaces) -> np.ndarray:
    """From one row of `coarse` to [rows, columns, planes], or for a vector to [size, 1]."""
    if spaces.vector_size:
        return row[:, None]
    return row.reshape(spaces.shape if spaces.planes else (COARSE_SIDE, COARSE_SIDE, 1))


def _scaled(gray_levels: np.ndarray) -> np.ndarray:
    return (gray_levels - _USUAL_GRAY) / _USUAL_CONTRAST
