"""A step's choice and its move, drawn together as one of K * A outcomes."""

import numpy as np

from mario_a3c.networks.distributions import Categorical, one_hot


class OptionChoice(Categorical):
    """An action here is the number `choice * A + move`.

    The game and curiosity get the move. The policy gets the choice back as its previous action,
    which is how it knows the running option.
    """

    def __init__(self, moves: int, options: int, choices: int) -> None:
        super().__init__(moves)
        self.previous_size = choices
        self._options = options

    def split(self, actions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the choices and the moves, each of the actions' shape."""
        return np.divmod(actions, self.size)

    def for_env(self, actions: np.ndarray) -> np.ndarray:
        _, moves = self.split(actions)
        return moves

    def encode(self, actions: np.ndarray) -> np.ndarray:
        return one_hot(self.for_env(actions), self.size)

    def expected(self, outputs: np.ndarray) -> np.ndarray:
        """Return each move's probability [..., A], summed over the choices."""
        probabilities = super().expected(outputs)
        return probabilities.reshape(*outputs.shape[:-1], -1, self.size).sum(-2)

    def remember(self, actions: np.ndarray) -> np.ndarray:
        choices, _ = self.split(actions)
        return one_hot(choices, self.previous_size)

    def describe(self, action: np.ndarray) -> str:
        choice = int(action) // self.size
        return f"option {choice + 1}" if choice < self._options else "single move"
