"""Pathak et al. 2019, "Self-Supervised Exploration via Disagreement".

Several forward models predict the next fixed random features. They differ where they have seen
little. Where the outcome is chance they all learn its mean and agree, so noise soon pays nothing.
"""

from typing import Any

import numpy as np

from mario_a3c.curiosity import models, views
from mario_a3c.curiosity.base import Curiosity, Prediction, Transitions
from mario_a3c.maths import losses
from mario_a3c.maths.statistics import Moments
from mario_a3c.runtime import Tensor, tf

_MODELS = 5
_RESIDUAL_BLOCKS = 4
_FEATURES = 128
_HIDDEN_UNITS = 128
_LEAST_DEVIATION = 0.01  # for a game whose picture stands still while the whitening is measured


class Disagreement(Curiosity):
    """Pays the variance of the models' predictions, averaged over the features."""

    # As in the authors' code.
    updates = 24
    minibatches = 8
    whitens = True
    whitening_steps = 10_000
    scales_by_return = True
    runs_past_deaths = True

    def view(self, observations: np.ndarray) -> np.ndarray:
        return views.whole(observations, self.spaces)

    def whiten(self, rows: np.ndarray, moments: Moments) -> np.ndarray:
        """Take off each number's own mean, but divide all by one deviation, and clip nothing."""
        deviation = max(np.mean(moments.scale), _LEAST_DEVIATION)
        return ((rows - moments.mean) / deviation).astype(np.float32)

    def build(self) -> None:
        self._encoder = models.RandomFeatures(self, "features", _FEATURES)
        self._ensemble = [_ForwardModel(self, f"forward{number}") for number in range(_MODELS)]

    def predict(self, steps: Transitions) -> Prediction:
        """Return the variance [N] in place of an error, and the models' mean loss [N]."""
        features = self._encoder(steps.observations)
        before = steps.before(features)
        after = steps.after(features)
        predicted = tf.stack([model(before, steps.actions) for model in self._ensemble])
        errors = losses.prediction_error(predicted, after) / _FEATURES  # [models, N]

        # Each model skips a different fifth of the steps. On the same data they would soon agree.
        skipping_model = tf.range(before.shape[0]) % _MODELS
        is_skipped = tf.one_hot(skipping_model, _MODELS, axis=0)  # [models, N]
        loss = tf.reduce_mean(errors * (1 - is_skipped), 0)

        variance = tf.reduce_mean(tf.math.reduce_variance(predicted, 0), 1)
        # The same loss for models that predict that nothing changes.
        baseline = losses.prediction_error(before, after) / _FEATURES * (1 - 1 / _MODELS)
        return Prediction(variance, loss, {"forward_loss": loss, "forward_baseline_loss": baseline})


class _ForwardModel:
    """A residual network, in which every layer is given the action again."""

    def __init__(self, bonus: Curiosity, name: str) -> None:
        def layer(part: str, inputs: int, units: int, activation: str | None = None) -> Any:
            with_action = inputs + bonus.spaces.action_size
            return bonus.dense(f"{name}_{part}", with_action, units, gain=1, activation=activation)

        self._first = layer("first", _FEATURES, _HIDDEN_UNITS, "leaky_relu")
        self._blocks = [
            (
                layer(f"inner{number}", _HIDDEN_UNITS, _HIDDEN_UNITS, "leaky_relu"),
                layer(f"outer{number}", _HIDDEN_UNITS, _HIDDEN_UNITS),
            )
            for number in range(_RESIDUAL_BLOCKS)
        ]
        self._last = layer("last", _HIDDEN_UNITS, _FEATURES)

    def __call__(self, features: Tensor, actions: Tensor) -> Tensor:
        """From features [N, D] and actions [N, A] to the next features, [N, D]."""

        def with_action(rows: Tensor) -> Tensor:
            return tf.concat([rows, actions], 1)

        hidden = self._first(with_action(features))
        for inner, outer in self._blocks:
            halfway = inner(with_action(hidden))
            hidden += outer(with_action(halfway))
        return self._last(with_action(hidden))
