"""The one model and optimiser that every worker updates."""

import threading
import time

import numpy as np

from mario_a3c.agent.network import flatten, unflatten
from mario_a3c.config import Config, share_done
from mario_a3c.errors import RunError
from mario_a3c.maths.returns import polynomial_decay
from mario_a3c.maths.statistics import Moments
from mario_a3c.runtime import Graph, Tensor, device_name, keras, tf
from mario_a3c.storage.agent_file import OPTIMIZER, Checkpoint

# The bonus shrinks as the predictor learns, so its deviation forgets steps older than about this.
_BONUS_MEMORY = 100_000
_MOST_REJECTIONS_IN_A_ROW = 50


class _Part:
    """One network's weights as a vector, with its optimiser."""

    def __init__(self, config: Config, weights: dict[str, np.ndarray], rate: float) -> None:
        self.rate = rate
        self.shapes = {name: weight.shape for name, weight in weights.items()}
        self.rejections_in_a_row = 0
        self._max_norm = config.max_grad_norm
        with tf.device(device_name(config.device)):
            self.vector = tf.Variable(flatten(weights))
            self._optimizer = keras.optimizers.Adam(rate, epsilon=1e-5)
            self._optimizer.build([self.vector])
        iterations, _, momentum, velocity = self._optimizer.variables
        self.slots = {"iterations": iterations, "momentum": momentum, "velocity": velocity}
        self.norm = Graph(tf.norm, config.device)
        self.apply = Graph(self._apply, config.device)

    def _apply(self, gradient: Tensor, norm: Tensor, rate: Tensor) -> list[Tensor]:
        self._optimizer.learning_rate = rate
        clipped = gradient * (self._max_norm / tf.maximum(norm, self._max_norm))
        self._optimizer.apply([clipped], [self.vector])
        return []


class SharedModel:
    """The lock is held only for one update or copy, so no worker waits for another's rollout."""

    def __init__(self, start: Checkpoint) -> None:
        config = self._config = start.config
        rates = {"policy": config.learning_rate, "curiosity": config.curiosity_learning_rate}
        self._parts = {
            name: _Part(config, weights, rate)
            for name, rate in rates.items()
            if (weights := start.part(name))
        }
        for name, part in self._parts.items():
            for slot, value in start.part(f"{OPTIMIZER}/{name}").items():
                part.slots[slot].assign(value)
        self.step = start.step
        self.bonus_moments = start.bonus_moments
        self.rejected_updates = 0
        self._earlier_seconds = start.seconds
        self._started: float | None = None
        self._stopped: float | None = None
        self._lock = threading.Lock()

    @property
    def seconds(self) -> float:
        """Training time, from the first pull to `stop_clock`, summed over resumes."""
        if self._started is None:
            return self._earlier_seconds
        return self._earlier_seconds + (self._stopped or time.monotonic()) - self._started

    def stop_clock(self) -> None:
        self._stopped = time.monotonic()

    @property
    def progress(self) -> float:
        return share_done(self._config, self.step, self.seconds)

    @property
    def rate_share(self) -> float:
        if self._config.schedule == "constant":
            return 1.0
        return polynomial_decay(self.progress, self._config.schedule_power)

    def pull(self, name: str) -> Tensor:
        with self._lock:
            if self._started is None:
                self._started = time.monotonic()
            return self._parts[name].vector.read_value()

    def push(self, name: str, gradient: Tensor) -> float:
        """Clip and apply a gradient, unless it is not finite. Return its norm before clipping."""
        part = self._parts[name]
        with self._lock:
            norm = np.float32(part.norm(gradient).numpy())
            if np.isfinite(norm):
                part.rejections_in_a_row = 0
                part.apply(gradient, norm, np.float32(part.rate * self.rate_share))
                return float(norm)
            self.rejected_updates += 1
            part.rejections_in_a_row += 1
            if part.rejections_in_a_row >= _MOST_REJECTIONS_IN_A_ROW:
                raise RunError(
                    f"{part.rejections_in_a_row} {name} gradients in a row were not finite; "
                    "check the environment's rewards, or lower the learning rate"
                )
            return float(norm)

    def merge_bonus(self, moments: Moments) -> Moments:
        with self._lock:
            if np.isfinite(moments).all():
                self.bonus_moments = self.bonus_moments.merged(moments, _BONUS_MEMORY)
            return self.bonus_moments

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
            return Checkpoint(self._config, tensors, self.step, self.seconds, self.bonus_moments)
