"""From logits to actions, in NumPy, so that a seed fixes every draw."""

import numpy as np

NO_ACTION = -1  # the previous action at the start of an episode, which also clears the memory


def log_softmax(logits: np.ndarray) -> np.ndarray:
    shifted = logits - logits.max(-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(-1, keepdims=True))


def sample(logits: np.ndarray, generator: np.random.Generator, greedy: bool = False) -> np.ndarray:
    """Draw one action for each row of logits [..., A], by the Gumbel-max trick."""
    noise = 0 if greedy else generator.gumbel(size=logits.shape)
    return (logits + noise).argmax(-1).astype(np.int32)
