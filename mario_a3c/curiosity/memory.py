"""What each game has seen in its episode so far."""

import numpy as np

CAPACITY = 512  # the most steps that are remembered


class EpisodicMemory:
    """Finds the nearest earlier key of the same episode, for each of B games.

    A key is any vector that stands for an observation, such as its features.
    """

    def __init__(self) -> None:
        self._keys: np.ndarray | None = None  # [B, K, D], oldest first
        self._lengths: np.ndarray | int = 0  # [B]: how many of those are of the present episode
        self.ages: np.ndarray | None = None  # [T, B]: how long ago each nearest key was seen

    def novelty(self, keys: np.ndarray, ended: np.ndarray) -> np.ndarray:
        """Compare each new key with those before it, and remember it.

        Args:
            keys: [T + 1, B, D]. The first step is the last one of the call before.
            ended: [T, B], true where the next key starts a new episode.

        Returns:
            [T, B]: the squared distance from each of keys[1:] to the nearest earlier key of its
            episode. An episode's first key gets 0.
        """
        steps, games = ended.shape
        is_start = ended.T  # [B, T]; from here on, games come first
        history = keys.swapaxes(0, 1)
        if self._keys is not None:
            history = np.concatenate([self._keys, history], 1)  # [B, H, D]
        new_keys = history[:, -steps:]
        indices = np.arange(history.shape[1])
        new_indices = indices[-steps:]

        # The index of the oldest key that each new one may be compared with, [B, T].
        first_episode_start = np.reshape(new_indices[0] - 1 - self._lengths, (-1, 1))
        starts = np.where(is_start, new_indices, first_episode_start)
        episode_starts = np.maximum.accumulate(starts, 1)
        oldest = np.maximum(episode_starts, new_indices - CAPACITY)

        # |new - old|^2 without its |new|^2, which cannot change which is nearest. [B, T, H]
        distances = new_keys @ (-2 * history).swapaxes(1, 2)
        distances += np.einsum("bhd,bhd->bh", history, history)[:, None]
        is_too_old = indices < oldest[..., None]
        is_not_earlier = indices >= new_indices[:, None]
        distances[is_too_old | is_not_earlier] = np.inf
        nearest = np.where(is_start, new_indices, distances.argmin(2))

        self.ages = (new_indices - nearest).T
        self._lengths = new_indices[-1] - oldest[:, -1]
        self._keys = history[:, oldest[:, -1].min() : -1]  # the next call brings the last key again
        nearest_keys = history[np.arange(games)[:, None], nearest]
        return np.square(new_keys - nearest_keys).sum(2).T
