"""A key is a few numbers that sum up an observation. Observations with near keys are one place."""

import functools
import math

import cv2
import numpy as np

from mario_a3c.games.spaces import Spaces

_SIDE = 7
KEY_SIZE = _SIDE * _SIDE

_FAINTEST_CONTRAST = 12  # in gray levels
_FOREGROUND, _BACKGROUND_SHARE = np.float32(100), np.float32(0.5)


def keys_of(observations: np.ndarray, spaces: Spaces) -> np.ndarray:
    """From observations [N, ...] to their keys, [N, KEY_SIZE] of float32."""
    if spaces.vector_size or spaces.planes:
        rows = observations.reshape(len(observations), -1).astype(np.float32)
        return rows @ _random_projection(rows.shape[1])
    return _silhouettes(observations[..., -1])


def _silhouettes(frames: np.ndarray) -> np.ndarray:
    """Mark what stands out from each frame's background, and average that down to 7x7.

    Plain gray levels would not do: bright things on black differ by so much that one dark stage
    would fill the archive. The background's own gray is added, to tell night from day.
    """
    count, _, width = frames.shape
    samples = np.sort(frames[:, ::2, ::2].reshape(count, -1), kind="stable")
    background = samples[:, samples.shape[1] // 2, None].astype(np.int16)
    stands_out = np.abs(frames - background[..., None]) > _FAINTEST_CONTRAST
    column = stands_out.reshape(-1, width).astype(np.float32)  # the frames, one under another
    shares = cv2.resize(column, (_SIDE, count * _SIDE), interpolation=cv2.INTER_AREA)
    return _FOREGROUND * shares.reshape(count, -1) + _BACKGROUND_SHARE * background


@functools.cache
def _random_projection(size: int) -> np.ndarray:
    """Return [size, KEY_SIZE], which roughly keeps distances. Stored keys depend on its numbers."""
    generator = np.random.RandomState(0)  # whose draws, unlike a Generator's, NumPy never changes
    return (generator.standard_normal((size, KEY_SIZE)) / math.sqrt(size)).astype(np.float32)
