"""The one model and optimiser that every worker updates."""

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
    """The lock is held only for one update or copy, so no worker waits for another's rollout."""

    def __init__(self, start: Checkpoint) -> None:
        config = self._config = start.config
        self._start = dataclasses.replace(start, tensors={}, score=[])
        rates = {
            "critic": config.critic_learning_rate or config.learning_rate,
            "curiosity": config.curiosity_learning_rate,
        }
        networks, _ = build_networks(config, start.spaces)
        with on_device(config.device, config.bfloat16):
            self._parts = {
                name: OptimizedWeights(
                    config.optimizer_for(name),
                    start.part(name),
                    rates.get(name, config.learning_rate),
                    config.max_grad_norm,
                    network.hidden_matrices,
                )
                for name, network in networks.items()
                if network.variables
            }
        for name, part in self._parts.items():
            for slot, value in start.part(f"{OPTIMIZER}/{name}").items():
                part.slots[slot].assign(value)
        self.step = start.step
        self._statistics = start.statistics
        self.updates = dict.fromkeys(self._parts, 0)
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
        self._earlier_seconds, self._clock = self.seconds, None

    def share_done(self) -> float:
        return min(self._config.share_done(self.step, self.seconds), 1.0)

    @property
    def rate_share(self) -> float:
        if self._config.schedule == "constant":
            return 1.0
        return polynomial_decay(self.share_done(), self._config.schedule_power)

    def pull(self, name: str) -> Tensor:
        with self._lock:
            if not self._has_started:
                self._has_started, self._clock = True, AwakeClock(_LONGEST_GAP)
                self._clock.read()
            return self._parts[name].vector.read_value()

    def push(self, name: str, gradient: Tensor) -> float:
        """Clip and apply a gradient, unless it is not finite. Return its norm before clipping."""
        part = self._parts[name]
        with self._lock:
            norm = np.float32(part.norm(gradient).numpy())
            if np.isfinite(norm):
                part.apply(gradient, norm, np.float32(part.rate * self.rate_share))
                self.updates[name] += 1
            else:
                self.dropped["rejected_updates"] += 1
            return float(norm)

    def count_dropped(self, metric: str) -> None:
        with self._lock:
            self.dropped[metric] += 1

    def merge(self, name: str, news: Any) -> Any:
        merge = STATISTICS[name].merge
        with self._lock:
            self._statistics[name] = merge(self._statistics.get(name, Moments()), news)
            return self._statistics[name]

    def count(self, steps: int) -> int:
        with self._lock:
            self.step += steps
            return self.step

    def checkpoint(self) -> Checkpoint:
        tensors = {}
        with self._lock:
            for name, part in self._parts.items():
                for key, weight in unflatten(part.vector.numpy(), part.shapes).items():
                    tensors[f"{name}/{key}"] = weight
                for slot, variable in part.slots.items():
                    tensors[f"{OPTIMIZER}/{name}/{slot}"] = np.asarray(variable.numpy())
            *earlier, run = self._start.lineage
            lineage = (
                *earlier,
                dataclasses.replace(run, steps=self.step, minutes=self.seconds / 60),
            )
            saved = dataclasses.replace(self._start, tensors=tensors, lineage=lineage)
            return saved.with_statistics(self._statistics)
