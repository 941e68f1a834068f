"""Another agent's advice, in the states that the student gets itself into (Ross et al. 2011)."""

import numpy as np

from mario_a3c.games.batch import Batch, BatchWrapper, Outcome
from mario_a3c.learners.rollout import Rollout
from mario_a3c.maths import losses
from mario_a3c.networks.policy import Policy
from mario_a3c.runtime import Graph, Tensor


class WatchedGames(BatchWrapper):
    """Keeps what a teacher sees before each step, which may not be what the student sees."""

    def __init__(self, games: Batch, view: np.ndarray) -> None:
        """`view` is [B, ...], and is overwritten as the games are played."""
        super().__init__(games)
        self._view = view
        self._seen: list[np.ndarray] = []

    def step(self, actions: np.ndarray, slots: np.ndarray) -> Outcome:
        self._seen.append(self._view.copy())
        return super().step(actions, slots)

    def take_seen(self, steps: int) -> np.ndarray:
        """Return [steps, B, ...] for the latest steps, and forget all of them."""
        seen = np.stack(self._seen[-steps:])
        self._seen.clear()
        return seen


class Teacher:
    """A `LossTerm` that pulls the student's choices towards those of another policy."""

    name = "teacher_loss"

    def __init__(self, policy: Policy, games: WatchedGames, weight: float) -> None:
        self.weight = weight
        self._policy = policy
        self._games = games
        self._memory = policy.blank_memory(len(games))
        self._unroll = Graph(policy.unroll)

    def targets(self, rollout: Rollout) -> np.ndarray:
        """Return its logits [T, B, A]. It is told the student's previous actions as its own."""
        seen = self._policy.view(self._games.take_seen(len(rollout.actions)))
        logits, _, self._memory = self._unroll(seen, rollout.previous, self._memory)
        return logits.numpy()

    def loss(self, outputs: Tensor, targets: Tensor) -> Tensor:
        """The reverse KL: the student avoids any action that the teacher finds unlikely."""
        return losses.divergence(outputs, targets)
