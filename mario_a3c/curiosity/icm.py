"""The default bonus: the Intrinsic Curiosity Module, with a memory of the episode.

After Pathak et al. 2017, "Curiosity-driven Exploration by Self-supervised Prediction", section 2.2.
An encoder turns each observation s into features f (the paper's phi), and then

    surprise = mean (forward(f, a) - (f' - f))^2
    novelty  = min |f' - f_earlier|^2, over the episode so far
    bonus    = novelty * surprise^0.25

`paper.py` is the module as published. This one differs from it in five ways:

- The bonus is mostly novelty, so standing still and going back earn nothing.
- The inverse model is linear, and looks across several steps.
- A contrastive loss keeps different places apart.
- A gate shuts out inputs that change by themselves.
- The forward loss does not reach the encoder.

The letters of the shapes are explained in `base.py`.
"""

import numpy as np

from mario_a3c.curiosity import models, views
from mario_a3c.curiosity.base import Curiosity, Experience, Prediction, Transitions
from mario_a3c.curiosity.memory import EpisodicMemory
from mario_a3c.maths.losses import masked_mean
from mario_a3c.runtime import Tensor, tf

_FEATURES = 32  # D
_HIDDEN_UNITS = 128
_MOST_CANDIDATES = 512  # frames in the contrastive loss, which costs the square of their number


class ICM(Curiosity):
    """Pays for reaching features that are new to the episode, and more if they were unexpected."""

    updates = 4
    minibatches = 4
    replayed_steps = 32_768  # without replay, the features forget a room once the agent has left

    inverse_spans: tuple[int, ...] = (1, 2, 4, 8, 16)  # steps that the inverse model looks across
    contrastive_spans: tuple[int, ...] = (1, 2)  # steps within which two frames count as near
    contrastive_weight = 0.1
    gate_weight = 0.04
    surprise_power = 0.25

    def view(self, observations: np.ndarray) -> np.ndarray:
        return views.coarse(observations, self.spaces)

    def build(self) -> None:
        (view_size,) = self.view_shape
        actions = self.spaces.action_size
        self._gate = models.Gate(self, "features_gate", view_size)
        self._encoder = models.Perceptron(self, "features", view_size, _HIDDEN_UNITS, _FEATURES)
        self._inverse = self.dense("inverse", _FEATURES, actions, gain=1, use_bias=False)
        self._forward = models.Perceptron(
            self, "forward", _FEATURES + actions, _HIDDEN_UNITS, _FEATURES, gain=0.01
        )

    def reset(self) -> None:
        self.memory = EpisodicMemory()

    def predict(self, steps: Transitions) -> Prediction:
        """Return each transition's surprise [N], the loss [N], and the features [N + B, D]."""
        continuous = self.spaces.continuous
        features = self._encoder(self._gate(steps.observations))  # [N + B, D]
        change = steps.after(features) - steps.before(features)  # [N, D]

        # The forward model (equations 4 and 5). Its gradient stops short of the encoder, because
        # the easiest features to predict would be constant ones.
        predicted_change = self._forward(tf.stop_gradient(steps.before(features)), steps.actions)
        surprise = tf.reduce_mean(tf.square(predicted_change - tf.stop_gradient(change)), 1)
        baseline = tf.reduce_mean(tf.square(change), 1)  # the error of "nothing changes"

        # The inverse model across one step (equation 2), for the metrics and the panel.
        evidence = self._inverse(change)  # [N, A]
        guesses = evidence + models.blind_guess(steps.actions, continuous)

        contrastive_loss = self._contrastive_loss(steps, steps.by_step(features))
        inverse_loss = self._inverse_loss(steps, features)
        loss = (
            inverse_loss
            + self.contrastive_weight * contrastive_loss
            + surprise
            + self.gate_weight * self._gate.cost(steps)
        )

        metrics = models.inverse_metrics(guesses, steps.actions, continuous)
        metrics["forward_loss"] = surprise
        metrics["forward_baseline_loss"] = baseline
        metrics["contrastive_loss"] = contrastive_loss
        # In play the batch has one step, so its mean action is the true action. The panel's guess
        # therefore leaves that prior out, and has a metric of its own.
        if not continuous:
            metrics["inverse_unaided_accuracy"] = models.accuracy(evidence, steps.actions)
        displayed = models.for_display(evidence, continuous)
        return Prediction(surprise, loss, metrics, features, displayed, baseline)

    def gate_shares(self) -> np.ndarray:
        """Return how much of each number of the view gets through the gate, from 0 to 1."""
        return self._gate.shares().numpy()

    def bonus(self, steps: Experience) -> np.ndarray:
        """Return novelty * surprise^0.25, [T, B]."""
        assert steps.features is not None
        novelty = self.memory.novelty(steps.features, steps.ended)
        return novelty * steps.errors**self.surprise_power

    def _inverse_loss(self, steps: Transitions, features: Tensor) -> Tensor:
        """The loss of guessing the mean action between two frames that are k steps apart.

        The guess is W (f_later - f) / k, plus the batch's usual action. It is linear in the change
        of features, so their distance comes to mean how much the agent had to do. This takes the
        place of the paper's equation 3.

        Args:
            features: [N + B, D].

        Returns:
            One number: the mean over each k in `inverse_spans`.
        """
        continuous = self.spaces.continuous
        usual_action = models.blind_guess(steps.actions, continuous)  # [A]
        # W (f_later - f) = W f_later - W f, so one product serves every k.
        projected = steps.by_step(self._inverse(features))  # [T + 1, B, A]
        action_totals = _running_totals(steps.by_step(steps.actions))  # [T + 1, B, A]
        losses = []
        for k, in_one_episode in _spans(self.inverse_spans, steps.ended):
            guesses = (projected[k:] - projected[:-k]) / k + usual_action
            mean_actions = (action_totals[k:] - action_totals[:-k]) / k
            errors = models.action_loss(guesses, mean_actions, continuous)
            losses.append(masked_mean(errors, in_one_episode))
        return tf.reduce_mean(losses) if losses else 0.0

    def _contrastive_loss(self, steps: Transitions, features: Tensor) -> Tensor:
        """InfoNCE (van den Oord et al. 2018): a frame's successor must be its nearest neighbour.

        For a frame f and the frame k steps later, with the batch's other frames as candidates c:

            |f_later - f|^2 + log sum_c exp(-|c - f|^2)

        This keeps places apart, and drops what changes by itself, such as static.

        Args:
            features: [T + 1, B, D].

        Returns:
            One number: the mean over each k in `contrastive_spans`.
        """
        # Subsample whole games: InfoNCE has no lower bound if a successor is not a candidate.
        games = max(1, _MOST_CANDIDATES // features.shape[0])
        features = features[:, :games]
        ended = steps.ended[:, :games]

        # -|c - f|^2 = 2 f.c - |c|^2 - |f|^2, and the last term can be taken out of the sum.
        rows = tf.reshape(features, (-1, _FEATURES))
        squared_norms = tf.reduce_sum(rows**2, 1)
        similarities = 2 * tf.matmul(rows, rows, transpose_b=True) - squared_norms
        similarities -= 1e9 * tf.eye(rows.shape[0])  # a frame is not its own candidate
        log_sums = tf.reduce_logsumexp(similarities, 1) - squared_norms
        log_sums = tf.reshape(log_sums, features.shape[:2])

        losses = []
        for k, in_one_episode in _spans(self.contrastive_spans, ended):
            squared_distances = tf.reduce_sum(tf.square(features[k:] - features[:-k]), -1)
            losses.append(masked_mean(squared_distances + log_sums[:-k], in_one_episode))
        return tf.reduce_mean(losses)


def _running_totals(values: Tensor) -> Tensor:
    """From a value for each step, [T, ...], to their sum before each observation, [T + 1, ...]."""
    return tf.concat([tf.zeros_like(values[:1]), tf.cumsum(values)], 0)


def _spans(lengths: tuple[int, ...], ended: Tensor) -> list[tuple[int, Tensor]]:
    """Return each length k that fits the rollout, with a mask [T + 1 - k, B].

    The mask is 1 where an observation and the one k steps later are of the same episode.
    """
    episode_numbers = _running_totals(ended)
    return [
        (k, tf.cast(episode_numbers[k:] == episode_numbers[:-k], tf.float32))
        for k in lengths
        if k <= ended.shape[0]
    ]
