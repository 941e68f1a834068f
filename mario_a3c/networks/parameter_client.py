"""How a worker reaches what all workers share.

That is held by the one `training.parameter_server.ParameterServer`. Each worker has a client of it:
a `LocalClient` on a thread, or a `RemoteClient` on Ray.
"""

from typing import Any, Protocol

from mario_a3c.runtime import Tensor


class ParameterClient(Protocol):
    """All that a worker knows of the parameter server, which may be in another process."""

    def pull(self, name: str) -> Tensor:
        """Return the newest weights of a network, such as "policy", as one vector."""

    def push(self, name: str, gradient: Tensor) -> float:
        """Apply a network's gradient, a vector like its weights. Return the gradient's norm."""

    def merge(self, name: str, sample: Any) -> Any:
        """Add what a worker has newly seen to a running statistic, and return the whole."""

    def reject(self, what: str) -> None:
        """Say that a rollout was dropped, because this part of it was not finite."""

    def count(self, steps: int) -> int:
        """End a rollout of so many steps, and return the run's total."""

    def share_done(self) -> float:
        """Return how much of the run is done, from 0 to 1."""
