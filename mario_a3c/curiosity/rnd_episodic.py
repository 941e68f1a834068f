"""New in this episode, times rare in the whole run (after Never Give Up; Badia et al. 2020).

Rarity is the error in copying fixed random waves over the episodic term's own small keys.
"""

import numpy as np

from mario_a3c.curiosity.base import Experience, Prediction, Transitions
from mario_a3c.curiosity.episodic import Episodic
from mario_a3c.runtime import tf

_WAVES, _HIDDEN = 64, 128


class EpisodicDistillation(Episodic):
    def build(self) -> None:
        size = self._key_size
        self._frequencies = np.random.default_rng(0).normal(0, size**-0.5, (size, _WAVES // 2))
        self._hidden = self.dense("hidden", size, _HIDDEN, activation="relu")
        self._copy = self.dense("copy", _HIDDEN, _WAVES, gain=0.01)

    def _encoded(self, observations: np.ndarray) -> np.ndarray:
        return self._gray_keys(observations) / self.settings.novelty_radius

    def predict(self, steps: Transitions) -> Prediction:
        keys = steps.after(steps.observations)
        phases = keys @ self._frequencies.astype(np.float32)
        waves = tf.concat([tf.sin(phases), tf.cos(phases)], 1)
        errors = tf.reduce_mean(tf.square(self._copy(self._hidden(keys)) - waves), 1)
        return Prediction(errors, errors, {"forward_loss": errors})

    def bonus(self, steps: Experience) -> np.ndarray:
        rarity = steps.errors**self.settings.surprise_power
        return rarity * self._novelty(steps.observations, steps.ended)
