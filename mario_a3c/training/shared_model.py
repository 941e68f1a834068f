"""The one model and optimiser that every worker updates."""

import dataclasses
import math
import threading
from typing import Any

import numpy as np

from mario_a3c.maths.returns import polynomial_decay
from mario_a3c.maths.spectrum import Spectrum
from mario_a3c.networks.network import unflatten
from mario_a3c.runtime import Tensor, on_device
from mario_a3c.storage.agent_file import (
    OBSERVATION,
    OPTIMIZER,
    SPECTRUM,
    STILLNESS,
    Checkpoint,
    statistic_tensors,
)
from mario_a3c.training.clock import AwakeClock
from mario_a3c.training.optimizers import OptimizedWeights

# The bonus shrinks as the predictor learns, so its deviation forgets steps older than about this.
_MEMORY = {"bonus": 100_000, OBSERVATION: math.inf}
_STILLNESS_MEMORY = 10_000  # short, because a loaded agent may meet static that it has never seen
_LONGEST_GAP = 10.0  # seconds; any longer, and the machine was asleep


class SharedModel:
    """The lock is held only for one update or copy, so no worker waits for another's rollout."""

    def __init__(self, start: Checkpoint) -> None:
        config = self._config = start.config
        self._start = dataclasses.replace(start, tensors={}, score=[])
        rates = {"critic": config.critic_learning_rate or config.learning_rate}
        rates["curiosity"] = config.curiosity_learning_rate
        networks = {key.partition("/")[0] for key in start.tensors} - {
            OPTIMIZER,
            OBSERVATION,
            SPECTRUM,
            STILLNESS,
        }
        with on_device(config.device, config.bfloat16):
            self._parts = {
                name: OptimizedWeights(
                    config, start.part(name), rates.get(name, config.learning_rate)
                )
                for name in networks
            }
        for name, part in self._parts.items():
            for slot, value in start.part(f"{OPTIMIZER}/{name}").items():
                part.slots[slot].assign(value)
        self.step = start.step
        self._statistics: dict[str, Any] = {"bonus": start.bonus_moments}
        if start.spaces.vector_size:
            self._statistics[OBSERVATION] = start.observation_moments
        if spectrum := start.part(SPECTRUM):
            self._statistics[SPECTRUM] = Spectrum(**spectrum)
        if start.stillness:
            self._statistics[STILLNESS] = start.stillness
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
        """Add to the "bonus" or "observation" moments, the "stillness", or the "spectrum" rows."""
        with self._lock:
            known = self._statistics[name]
            if name == SPECTRUM:
                self._statistics[name] = known.merged(news)
            elif name == STILLNESS:
                self._statistics[name] = known.merged(news, _STILLNESS_MEMORY)
            elif (merged := known.merged(news, _MEMORY[name])).is_finite:
                self._statistics[name] = merged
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
            for name in self._statistics.keys() - {"bonus"}:
                tensors |= statistic_tensors(name, self._statistics[name])
            *earlier, run = self._start.lineage
            lineage = (
                *earlier,
                dataclasses.replace(run, steps=self.step, minutes=self.seconds / 60),
            )
            bonus = self._statistics["bonus"]
        return dataclasses.replace(
            self._start, tensors=tensors, lineage=lineage, bonus_moments=bonus
        )
