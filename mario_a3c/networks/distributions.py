"""From the policy's outputs to actions. This is NumPy, so that a seed fixes every draw."""

import abc

import numpy as np

from mario_a3c.games.spaces import Spaces


def log_softmax(logits: np.ndarray) -> np.ndarray:
    """Return log probabilities [..., A]."""
    shifted = logits - logits.max(-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(-1, keepdims=True))


class Distribution(abc.ABC):
    """How one kind of action is drawn, given to the game, and given back to the networks.

    A is `size`. Every method takes any leading axes, written `...`.
    """

    def __init__(self, size: int) -> None:
        self.size = size
        self.previous_size = size  # the width of what `remember` returns

    @abc.abstractmethod
    def sample(
        self, outputs: np.ndarray, generator: np.random.Generator, greedy: bool = False
    ) -> np.ndarray:
        """Draw actions from the policy's outputs [..., O], or if greedy, take the likeliest."""

    @abc.abstractmethod
    def encode(self, actions: np.ndarray) -> np.ndarray:
        """Return drawn actions as networks take them in, [..., A]: one-hot, or from -1 to 1."""

    @abc.abstractmethod
    def expected(self, outputs: np.ndarray) -> np.ndarray:
        """Return each action's probability, or for continuous ones the clipped mean, [..., A]."""

    def for_env(self, actions: np.ndarray) -> np.ndarray:
        """Return drawn actions as the environment takes them."""
        return actions

    def describe(self, action: np.ndarray) -> str:
        """Return a note on one drawn action, for the panel."""
        return ""

    def remember(self, actions: np.ndarray) -> np.ndarray:
        """Return what the policy is told of its actions at the next step, [..., previous_size]."""
        return self.encode(actions)

    def as_previous(self, actions: np.ndarray) -> np.ndarray:
        """Return the policy's `previous` input after these actions, [..., previous_size + 1].

        Its last number is 1, which says that the episode continues.
        """
        remembered = self.remember(actions)
        previous = np.ones((*remembered.shape[:-1], self.previous_size + 1), remembered.dtype)
        previous[..., :-1] = remembered
        return previous

    def no_previous(self, batch: int) -> np.ndarray:
        """Return the `previous` input at an episode's start: zeros, which clear an LSTM too."""
        return np.zeros((batch, self.previous_size + 1), np.float32)


class Categorical(Distribution):
    """One of A actions. The outputs are logits [..., A], and the actions are integers [...]."""

    def sample(
        self, outputs: np.ndarray, generator: np.random.Generator, greedy: bool = False
    ) -> np.ndarray:
        # The Gumbel-max trick: with this noise, the largest logit is a draw from the softmax.
        noise = 0 if greedy else generator.gumbel(size=outputs.shape)
        return np.asarray((outputs + noise).argmax(-1), np.int32)

    def encode(self, actions: np.ndarray) -> np.ndarray:
        return one_hot(actions, self.size)

    def expected(self, outputs: np.ndarray) -> np.ndarray:
        return np.exp(log_softmax(outputs))


class Gaussian(Distribution):
    """A continuous actions, [..., A]. The outputs are A means and then A log deviations.

    The game gets a draw clipped to -1 to 1. The policy gradient uses the draw as it was.
    """

    def sample(
        self, outputs: np.ndarray, generator: np.random.Generator, greedy: bool = False
    ) -> np.ndarray:
        means = outputs[..., : self.size]
        if greedy:
            return means
        deviations = np.exp(outputs[..., self.size :])
        return means + deviations * generator.standard_normal(means.shape, np.float32)

    def encode(self, actions: np.ndarray) -> np.ndarray:
        return np.clip(actions, -1, 1)

    def expected(self, outputs: np.ndarray) -> np.ndarray:
        return self.encode(outputs[..., : self.size])

    def for_env(self, actions: np.ndarray) -> np.ndarray:
        return self.encode(actions)


def one_hot(indices: np.ndarray, size: int) -> np.ndarray:
    """From integers [...] to float32 [..., size]."""
    return (indices[..., None] == np.arange(size)).astype(np.float32)


def distribution_for(spaces: Spaces) -> Distribution:
    if spaces.continuous:
        return Gaussian(spaces.action_size)
    return Categorical(spaces.action_size)
