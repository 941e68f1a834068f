"""How a worker reaches the weights and statistics that all workers share."""

from typing import Any, Protocol

from mario_a3c.runtime import Tensor


class ParameterClient(Protocol):
    """All that a worker knows of the shared model, in this process or another."""

    def pull(self, name: str) -> Tensor:
        """Return a network's weights, as one vector."""

    def push(self, name: str, gradient: Tensor) -> float:
        """Apply a network's gradient, and return its norm."""

    def merge(self, name: str, news: Any) -> Any:
        """Add to a running statistic, and return it."""

    def reject(self, what: str) -> None:
        """Say that a rollout was dropped, because this part of it was not finite."""

    def count(self, steps: int) -> int:
        """End a rollout of so many steps, and return the run's total."""

    def share_done(self) -> float: ...
