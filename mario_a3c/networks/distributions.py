"""From the policy's outputs to actions, in NumPy, so that a seed fixes every draw."""

import numpy as np

from mario_a3c.games.spaces import Spaces


def log_softmax(logits: np.ndarray) -> np.ndarray:
    shifted = logits - logits.max(-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(-1, keepdims=True))


class Distribution:
    """A is `size`. Every method takes any leading axes."""

    def __init__(self, size: int) -> None:
        self.size = self.previous_size = size

    def sample(
        self, outputs: np.ndarray, generator: np.random.Generator, greedy: bool = False
    ) -> np.ndarray:
        raise NotImplementedError

    def encode(self, actions: np.ndarray) -> np.ndarray:
        """Return the actions as networks take them in: [..., A]."""
        raise NotImplementedError

    def for_env(self, actions: np.ndarray) -> np.ndarray:
        return actions

    def expected(self, outputs: np.ndarray) -> np.ndarray:
        """Return the encoded action that the outputs lead one to expect: [..., A]."""
        raise NotImplementedError

    def describe(self, action: np.ndarray) -> str:
        """Return what a watcher should know of one action, besides the move itself."""
        return ""

    def remember(self, actions: np.ndarray) -> np.ndarray:
        """Return what the policy is told of them at the next step: [..., previous_size]."""
        return self.encode(actions)

    def as_previous(self, actions: np.ndarray) -> np.ndarray:
        """Return what is remembered, and then a 1, which says that the episode goes on."""
        remembered = self.remember(actions)
        return np.concatenate([remembered, np.ones_like(remembered[..., :1])], -1)

    def no_previous(self, batch: int) -> np.ndarray:
        """Zeros start an episode, and clear the policy's memory."""
        return np.zeros((batch, self.previous_size + 1), np.float32)


class Categorical(Distribution):
    """Outputs are logits."""

    def sample(
        self, outputs: np.ndarray, generator: np.random.Generator, greedy: bool = False
    ) -> np.ndarray:
        noise = 0 if greedy else generator.gumbel(size=outputs.shape)  # the Gumbel-max trick
        return np.asarray((outputs + noise).argmax(-1), np.int32)

    def encode(self, actions: np.ndarray) -> np.ndarray:
        return (actions[..., None] == np.arange(self.size)).astype(np.float32)

    def expected(self, outputs: np.ndarray) -> np.ndarray:
        return np.exp(log_softmax(outputs))


class Gaussian(Distribution):
    """Outputs are A means and then A log deviations. Learning sees a draw before it is clipped."""

    def sample(
        self, outputs: np.ndarray, generator: np.random.Generator, greedy: bool = False
    ) -> np.ndarray:
        means, log_deviations = outputs[..., : self.size], outputs[..., self.size :]
        if greedy:
            return means
        return means + np.exp(log_deviations) * generator.standard_normal(means.shape, np.float32)

    def encode(self, actions: np.ndarray) -> np.ndarray:
        return np.clip(actions, -1, 1)

    def for_env(self, actions: np.ndarray) -> np.ndarray:
        return self.encode(actions)

    def expected(self, outputs: np.ndarray) -> np.ndarray:
        return self.encode(outputs[..., : self.size])


def distribution_for(spaces: Spaces) -> Distribution:
    return (Gaussian if spaces.continuous else Categorical)(spaces.action_size)
