"""The parameter server: the one set of weights, and its optimiser, that every worker updates."""

import dataclasses
import threading
from typing import Any

import numpy as np

from mario_a3c.maths.returns import polynomial_decay
from mario_a3c.maths.shared_statistics import STATISTICS
from mario_a3c.maths.statistics import Moments
from mario_a3c.networks.network import unflatten
from mario_a3c.runtime import Tensor, on_device
from mario_a3c.storage.agent_file import OPTIMIZER, Checkpoint
from mario_a3c.training.clock import AwakeClock
from mario_a3c.training.optimizers import OptimizedWeights
from mario_a3c.training.weights import build_networks

_LONGEST_GAP = 10.0  # seconds; any longer, and the machine was asleep


class ParameterServer:
    """Any thread may call it. Its methods are described in `ParameterClient`.

    The lock is held only for a part of one update, or a copy, so workers seldom wait.
    """

    def __init__(self, start: Checkpoint) -> None:
        self._config = start.config
        self._description = dataclasses.replace(start, tensors={}, score=[])
        self._networks = _optimized_networks(start)
        self._statistics = start.statistics
        self.step = start.step
        self.updates = dict.fromkeys(self._networks, 0)  # of each network, since this start
        self.dropped = {"rejected_updates": 0, "stale_updates": 0}
        self._earlier_seconds = start.seconds
        self._has_started = False
        self._clock: AwakeClock | None = None
        self._lock = threading.Lock()

    @property
    def seconds(self) -> float:
        """Training time, from the first pull to `stop_clock`, summed over resumes."""
        clock = self._clock
        return self._earlier_seconds + (clock.read() if clock else 0.0)

    def stop_clock(self) -> None:
        self._earlier_seconds = self.seconds
        self._clock = None

    def share_done(self) -> float:
        return min(self._config.share_done(self.step, self.seconds), 1.0)

    @property
    def rate_share(self) -> float:
        """The share of each learning rate that the schedule has left, from 1 down to 0."""
        if self._config.schedule == "constant":
            return 1.0
        return polynomial_decay(self.share_done(), self._config.schedule_power)

    def pull(self, name: str) -> Tensor:
        with self._lock:
            if not self._has_started:
                self._has_started = True
                self._clock = AwakeClock(_LONGEST_GAP)
                self._clock.read()
            return self._networks[name].read()

    def push(self, name: str, gradient: Tensor) -> float:
        """Clip and apply a gradient, unless it is not finite. Return its norm before clipping."""
        network = self._networks[name]
        norm = np.float32(network.norm(gradient).numpy())
        if not np.isfinite(norm):
            self.count_dropped("rejected_updates")
            return float(norm)
        network.apply(gradient, norm, np.float32(network.rate * self.rate_share), self._lock)
        with self._lock:
            self.updates[name] += 1
        return float(norm)

    def count_dropped(self, metric: str) -> None:
        with self._lock:
            self.dropped[metric] += 1

    def merge(self, name: str, sample: Any) -> Any:
        with self._lock:
            so_far = self._statistics.get(name, Moments())
            self._statistics[name] = STATISTICS[name].merge(so_far, sample)
            return self._statistics[name]

    def count(self, steps: int) -> int:
        with self._lock:
            self.step += steps
            return self.step

    def checkpoint(self) -> Checkpoint:
        """Return a copy of the weights, the optimiser and the statistics."""
        tensors = {}
        with self._lock:
            for name, network in self._networks.items():
                for key, weight in unflatten(network.vector.numpy(), network.shapes).items():
                    tensors[f"{name}/{key}"] = weight
                for slot, variable in network.slots.items():
                    tensors[f"{OPTIMIZER}/{name}/{slot}"] = np.asarray(variable.numpy())
            *earlier_runs, this_run = self._description.lineage
            this_run = dataclasses.replace(this_run, steps=self.step, minutes=self.seconds / 60)
            lineage = (*earlier_runs, this_run)
            saved = dataclasses.replace(self._description, tensors=tensors, lineage=lineage)
            return saved.with_statistics(self._statistics)


def _optimized_networks(start: Checkpoint) -> dict[str, OptimizedWeights]:
    """Return the weights and the optimiser of each network that has any, as `start` left them."""
    config = start.config
    own_rates = {
        "critic": config.critic_learning_rate or config.learning_rate,
        "curiosity": config.curiosity_learning_rate,
    }
    networks, _ = build_networks(config, start.spaces)
    with on_device(config.device):  # never in bfloat16, in which Muon's iteration diverges
        optimized = {
            name: OptimizedWeights(
                config.optimizer_for(name),
                start.part(name),
                own_rates.get(name, config.learning_rate),
                config.max_grad_norm,
                network.hidden_matrices,
            )
            for name, network in networks.items()
            if network.variables
        }
    for name, weights in optimized.items():
        for slot, value in start.part(f"{OPTIMIZER}/{name}").items():
            weights.slots[slot].assign(value)
    return optimized
