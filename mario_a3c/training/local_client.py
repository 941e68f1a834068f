"""One worker's client of the parameter server, which keeps stale and broken gradients out."""

import math
from collections import Counter
from statistics import fmean
from typing import Any

from mario_a3c.errors import NotFiniteError
from mario_a3c.runtime import Tensor
from mario_a3c.settings.config import Config
from mario_a3c.training.parameter_server import ParameterServer

_MOST_REJECTIONS_IN_A_ROW = 20
# A gradient is stale once each other worker has learned from so many rollouts since its own began.
_ROLLOUTS_PER_WORKER = 8


class DismissedError(Exception):
    """The worker has been replaced, or the run is over."""


class LocalClient:
    """A `ParameterClient` in the trainer's process. A worker on Ray has one too, which it calls
    through its `RemoteClient`.
    """

    def __init__(self, config: Config, server: ParameterServer) -> None:
        self._server = server
        updates = config.passes * config.minibatches + config.self_imitation
        usual = _ROLLOUTS_PER_WORKER * config.threads * updates
        self._max_staleness = config.max_staleness or usual
        # The server's count of updates when this rollout began, plus this worker's own since.
        self._known_updates: dict[str, int] = {}
        self._staleness: list[int] = []
        self._rejections_in_a_row: Counter[str] = Counter()
        self.is_dismissed = False
        self.awaits_a_core = False  # set by a back end that has yet to find room for the worker

    def check(self) -> None:
        """A hung thread cannot be killed, so it is turned away if it ever wakes."""
        if self.is_dismissed:
            raise DismissedError

    def pull(self, name: str) -> Tensor:
        self.check()
        self._known_updates.setdefault(name, self._server.updates[name])
        return self._server.pull(name)

    def push(self, name: str, gradient: Tensor) -> float:
        self.check()
        staleness = self._server.updates[name] - self._known_updates[name]
        if name == "policy":
            self._staleness.append(staleness)
        # Curiosity can learn from the steps of any policy, however old.
        if staleness > self._max_staleness and name != "curiosity":
            self._server.count_dropped("stale_updates")
            return math.nan
        norm = self._server.push(name, gradient)
        if math.isfinite(norm):
            self._rejections_in_a_row[name] = 0
            self._known_updates[name] += 1
        else:
            advice = "lower the learning rate, or scale the rewards down"
            if name == "curiosity":
                advice = "check the bonus's loss, or lower curiosity_learning_rate"
            self._note_rejection(name, f"the {name} gradient", advice)
        return norm

    def reject(self, what: str) -> None:
        self.check()
        self._server.count_dropped("rejected_updates")
        self._note_rejection("policy", f"the environment's {what}", "fix the environment")

    def merge(self, name: str, sample: Any) -> Any:
        self.check()
        return self._server.merge(name, sample)

    def count(self, steps: int) -> int:
        self.check()
        self._known_updates.clear()
        return self._server.count(steps)

    def share_done(self) -> float:
        return self._server.share_done()

    def take_metrics(self) -> dict[str, float]:
        """Return how many of the others' updates its gradients missed, since the last call."""
        staleness = self._staleness
        self._staleness = []
        return {"staleness": fmean(staleness)} if staleness else {}

    def _note_rejection(self, name: str, culprit: str, advice: str) -> None:
        self._rejections_in_a_row[name] += 1
        if self._rejections_in_a_row[name] >= _MOST_REJECTIONS_IN_A_ROW:
            raise NotFiniteError(
                f"{culprit} was not finite in {_MOST_REJECTIONS_IN_A_ROW} updates in a row, "
                f"none of which reached the weights; {advice}"
            )
