"""Another agent's advice, in the states that the student gets itself into (Ross et al. 2011)."""

import numpy as np

from mario_a3c.networks.policy import Policy
from mario_a3c.runtime import Graph


class Teacher:
    def __init__(self, policy: Policy, view: np.ndarray) -> None:
        """`view` is what it sees of each game, and is overwritten as they are played."""
        self._policy, self._view, self._seen = policy, view, list[np.ndarray]()
        self._memory, self._unroll = policy.blank_memory(len(view)), Graph(policy.unroll)

    def look(self) -> None:
        self._seen.append(self._view.copy())

    def advise(self, previous: np.ndarray) -> np.ndarray:
        """Return its logits [T, B, A] for each look, told the student's actions as its own."""
        seen, self._seen = self._policy.view(np.stack(self._seen)), []
        logits, _, self._memory = self._unroll(seen, previous, self._memory)
        return logits.numpy()
