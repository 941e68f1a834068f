"""What each game has seen in its episode so far."""

import numpy as np

CAPACITY = 512  # steps


class EpisodicMemory:
    """Finds the nearest earlier key of the same episode, for each of B games."""

    def __init__(self) -> None:
        self._keys: np.ndarray | None = None  # [B, K, D], oldest first
        self._lengths: np.ndarray | int = 0  # [B]: how many of each game's are of this episode
        self.ages: np.ndarray | None = None  # [T, B]: steps back to each of the latest nearest

    def novelty(self, keys: np.ndarray, ended: np.ndarray) -> np.ndarray:
        """Return [T, B]: the squared distance from each of keys[1:] to its nearest.

        `keys` is [T + 1, B, D], and starts where the last call ended. The key after an end starts
        an episode, and gets 0.
        """
        steps, games = ended.shape
        known = keys.swapaxes(0, 1)
        if self._keys is not None:
            known = np.concatenate([self._keys, known], 1)
        new, places = known[:, -steps:], np.arange(known.shape[1])
        now = places[-steps:]
        starts = np.where(ended.T, now, np.reshape(now[0] - 1 - self._lengths, (-1, 1)))
        oldest = np.maximum(np.maximum.accumulate(starts, 1), now - CAPACITY)
        # |new|^2 is the same along a row, so it cannot change which is nearest.
        gaps = new @ (-2 * known).swapaxes(1, 2)
        gaps += np.einsum("bkd,bkd->bk", known, known)[:, None]
        gaps[(places < oldest[..., None]) | (places >= now[:, None])] = np.inf
        nearest = np.where(ended.T, now, gaps.argmin(2))
        self._lengths, self.ages = now[-1] - oldest[:, -1], (now - nearest).T
        self._keys = known[:, oldest[:, -1].min() : -1]
        return np.square(new - known[np.arange(games)[:, None], nearest]).sum(2).T
