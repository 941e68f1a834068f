"""The main directions of a rolling buffer of successor features."""

from typing import NamedTuple

import numpy as np

BUFFER_ROWS = 4096


def feature_count(options: int) -> int:
    """With few features, places that lead to the same frames must share them."""
    return max(8, 2 * options)


def cosine(changes: np.ndarray, directions: np.ndarray) -> np.ndarray:
    """Between changes [..., D] and unit directions [N, D]. No change gives 0."""
    return changes @ directions.T / (np.linalg.norm(changes, axis=-1, keepdims=True) + 1e-6)


class Spectrum(NamedTuple):
    buffer: np.ndarray  # [R, D], oldest first; rows of zeros do not affect the directions
    directions: np.ndarray  # [N, D]

    @classmethod
    def blank(cls, count: int) -> "Spectrum":
        width = feature_count(count)
        return cls(np.zeros((BUFFER_ROWS, width), "f4"), np.zeros((count, width), "f4"))

    def merged(self, rows: np.ndarray) -> "Spectrum":
        if not np.isfinite(rows).all():
            return self
        buffer = np.concatenate([self.buffer, rows])[-len(self.buffer) :]
        # The first is about the mean of the features, which no move can go far along.
        directions = np.linalg.svd(buffer, full_matrices=False).Vh[1 : len(self.directions) + 1]
        # An SVD's signs are arbitrary, and a flip would turn an option's reward upside down.
        is_flipped = (directions * self.directions).sum(1, keepdims=True) < 0
        return Spectrum(buffer, np.where(is_flipped, -directions, directions))
