"""The Intrinsic Curiosity Module (after Pathak et al. 2017), with a memory of the episode.

The bonus is novelty x surprise^0.25. Novelty is the squared distance, in learned features, to the
nearest earlier frame of the episode. Surprise is the forward model's error in those features.
"""

import numpy as np

from mario_a3c.curiosity import models, views
from mario_a3c.curiosity.base import Curiosity, Experience, Prediction, Transitions
from mario_a3c.curiosity.memory import EpisodicMemory
from mario_a3c.maths.losses import masked_mean
from mario_a3c.runtime import Tensor, tf

_FEATURES, _HIDDEN = 32, 128
_MOST_CONTRASTED = 512  # frames; the contrastive loss costs the square of their number


class ICM(Curiosity):
    updates = minibatches = 4
    replayed_steps = 32_768  # or the features forget a room as soon as the agent has left it
    inverse_spans: tuple[int, ...] = (1, 2, 4, 8, 16)  # steps
    contrastive_spans, contrastive_weight = (1, 2), 0.1
    gate_weight = 0.04
    surprise_power = 0.25

    def view(self, observations: np.ndarray) -> np.ndarray:
        return views.coarse(observations, self.spaces)

    def build(self) -> None:
        (size,), actions = self.view_shape, self.spaces.action_size
        self._gate = models.Gate(self, "features_gate", size)
        self._encoder = models.Perceptron(self, "features", size, _HIDDEN, _FEATURES)
        self._inverse = self.dense("inverse", _FEATURES, actions, gain=1, use_bias=False)
        self._forward = models.Perceptron(
            self, "forward", _FEATURES + actions, _HIDDEN, _FEATURES, gain=0.01
        )

    def reset(self) -> None:
        self.memory = EpisodicMemory()

    def predict(self, steps: Transitions) -> Prediction:
        features, continuous = self._encoder(self._gate(steps.observations)), self.spaces.continuous
        change = steps.after(features) - steps.before(features)
        # The forward loss would rather erase the features than learn them, so it is kept out.
        predicted = self._forward(tf.stop_gradient(steps.before(features)), steps.actions)
        errors = tf.reduce_mean(tf.square(predicted - tf.stop_gradient(change)), 1)
        evidence = self._inverse(change)
        guesses = evidence + models.blind_guess(steps.actions, continuous)
        contrastive = self._contrastive_loss(steps, steps.by_step(features))
        loss = self._inverse_loss(steps, features) + self.contrastive_weight * contrastive + errors
        loss += self.gate_weight * self._gate.cost(steps)
        metrics = models.inverse_metrics(guesses, steps.actions, continuous)
        metrics |= {"forward_loss": errors, "contrastive_loss": contrastive}
        # A watcher's batch is one step, whose usual action would give the answer away.
        return Prediction(errors, loss, metrics, features, models.shown(evidence, continuous))

    def bonus(self, steps: Experience) -> np.ndarray:
        assert steps.features is not None
        return self.memory.novelty(steps.features, steps.ended) * steps.errors**self.surprise_power

    def _inverse_loss(self, steps: Transitions, features: Tensor) -> Tensor:
        """Tell the mean action between two frames, k steps apart, from (later - earlier) / k.

        The guess is linear in that, so a distance comes to mean how much had to be done.
        """
        continuous, losses = self.spaces.continuous, []
        blind = models.blind_guess(steps.actions, continuous)
        mapped, done = steps.by_step(self._inverse(features)), _totals(steps.by_step(steps.actions))
        for k, is_valid in _spans(self.inverse_spans, steps.ended):
            guesses, actions = (mapped[k:] - mapped[:-k]) / k + blind, (done[k:] - done[:-k]) / k
            losses.append(masked_mean(models.action_loss(guesses, actions, continuous), is_valid))
        return tf.reduce_mean(losses) if losses else 0.0

    def _contrastive_loss(self, steps: Transitions, features: Tensor) -> Tensor:
        """A frame's successor must be nearer to it than the batch's other frames are.

        This keeps places apart, and drops what changes by itself, such as static.
        """
        # Whole games are left out. With a successor missing from the crowd, the loss has no floor.
        games = max(1, _MOST_CONTRASTED // features.shape[0])
        features, ended = features[:, :games], steps.ended[:, :games]
        rows = tf.reshape(features, (-1, _FEATURES))
        squares = tf.reduce_sum(rows**2, 1)
        # Minus the squared distance, but for the |row|^2 that a whole row shares.
        nearness = 2 * tf.matmul(rows, rows, transpose_b=True) - squares
        crowd = tf.reduce_logsumexp(nearness - 1e9 * tf.eye(rows.shape[0]), 1) - squares
        crowd, losses = tf.reshape(crowd, features.shape[:2]), []
        for k, is_valid in _spans(self.contrastive_spans, ended):
            gaps = tf.reduce_sum(tf.square(features[k:] - features[:-k]), -1)
            losses.append(masked_mean(gaps + crowd[:-k], is_valid))
        return tf.reduce_mean(losses)


def _totals(values: Tensor) -> Tensor:
    """From [T, ...] to the sum before each of the T + 1 observations."""
    return tf.concat([tf.zeros_like(values[:1]), tf.cumsum(values)], 0)


def _spans(lengths: tuple[int, ...], ended: Tensor) -> list[tuple[int, Tensor]]:
    """Return each length that fits the rollout, with a mask of the spans that cross no reset."""
    episodes = _totals(ended)
    fitting = [k for k in lengths if k <= ended.shape[0]]
    return [(k, tf.cast(episodes[k:] == episodes[:-k], tf.float32)) for k in fitting]
