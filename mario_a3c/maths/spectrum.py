"""The directions that eigenoptions follow (Machado et al. 2018).

They are the main right singular vectors of a matrix of recent successor features. There are N of
them, one for each option, and D features.
"""

from typing import NamedTuple

import numpy as np

BUFFER_ROWS = 4096


def feature_count(options: int) -> int:
    """Return D. It is small, so that places which lead to the same frames must share features."""
    return max(8, 2 * options)


def cosine(changes: np.ndarray, directions: np.ndarray) -> np.ndarray:
    """Return the cosines [..., N] between changes [..., D] and unit directions [N, D].

    A change of 0 gives 0.
    """
    return changes @ directions.T / (np.linalg.norm(changes, axis=-1, keepdims=True) + 1e-6)


class Spectrum(NamedTuple):
    """The latest successor features, and their main directions."""

    buffer: np.ndarray  # [BUFFER_ROWS, D], oldest first; rows of zeros do not affect the directions
    directions: np.ndarray  # [N, D]

    @classmethod
    def blank(cls, count: int) -> "Spectrum":
        """Return one of `count` directions that has seen nothing."""
        width = feature_count(count)
        return cls(np.zeros((BUFFER_ROWS, width), np.float32), np.zeros((count, width), np.float32))

    def merged(self, rows: np.ndarray) -> "Spectrum":
        """Return it with these rows [R, D] in place of its oldest, unless one is not finite."""
        if not np.isfinite(rows).all():
            return self
        buffer = np.concatenate([self.buffer, rows])[-len(self.buffer) :]
        singular_vectors = np.linalg.svd(buffer, full_matrices=False).Vh
        # Skip the first. It is about the features' mean, and no move can go far along that.
        directions = singular_vectors[1 : len(self.directions) + 1]
        # An SVD's signs are arbitrary, and a flip would turn an option's reward upside down.
        is_flipped = (directions * self.directions).sum(1, keepdims=True) < 0
        return Spectrum(buffer, np.where(is_flipped, -directions, directions))
