"""A step's option and its move, drawn together as one of K x A outcomes."""

import numpy as np

from mario_a3c.networks.distributions import Categorical


class OptionChoice(Categorical):
    """Outcome `choice * A + move`. So the running option is the policy's "previous action"."""

    def __init__(self, moves: int, options: int, choices: int) -> None:
        super().__init__(moves)
        self._options, self.previous_size = options, choices

    def split(self, actions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the choices and the moves."""
        return np.divmod(actions, self.size)

    def encode(self, actions: np.ndarray) -> np.ndarray:
        return super().encode(actions % self.size)

    def for_env(self, actions: np.ndarray) -> np.ndarray:
        return actions % self.size

    def expected(self, outputs: np.ndarray) -> np.ndarray:
        return super().expected(outputs).reshape(*outputs.shape[:-1], -1, self.size).sum(-2)

    def remember(self, actions: np.ndarray) -> np.ndarray:
        return ((actions // self.size)[..., None] == np.arange(self.previous_size)).astype("f4")

    def describe(self, action: np.ndarray) -> str:
        choice = int(action) // self.size
        return f"option {choice + 1}" if choice < self._options else "single move"
