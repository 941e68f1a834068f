"""How learning reaches the shared model, whether that is in this process or another."""

from typing import Any, Protocol

import numpy as np

from mario_a3c.learners.rollouts import Rollout
from mario_a3c.networks.policy import Policy
from mario_a3c.runtime import Tensor


class Model(Protocol):
    """All that a worker knows of the shared model."""

    def pull(self, name: str) -> Tensor: ...

    def push(self, name: str, gradient: Tensor) -> float: ...

    def reject(self, what: str) -> None: ...

    def merge(self, name: str, news: Any) -> Any:
        """Add to a statistic that all workers share, and return it."""

    def count(self, steps: int) -> int: ...


class Lesson(Protocol):
    """Something that a worker does after each rollout to improve the shared model."""

    def learn(self, rollout: Rollout, rewards: np.ndarray, model: Model) -> dict[str, float]:
        """Push gradients, and return metrics."""


def pull_policy(policy: Policy, model: Model) -> None:
    for name, network in policy.networks.items():
        network.load(model.pull(name))
