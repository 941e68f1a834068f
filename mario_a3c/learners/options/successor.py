"""The features and successor features that give eigenoptions their directions.

As in Machado et al. 2018, features phi are learned by predicting the next frame. A state's
successor features psi are the discounted sum of the features to come.
"""

import math

import numpy as np

from mario_a3c.games.spaces import Spaces
from mario_a3c.learners.actor import Rollout
from mario_a3c.maths import losses
from mario_a3c.maths.spectrum import cosine, feature_count
from mario_a3c.networks.encoders import stacked_encoder
from mario_a3c.networks.network import Network, flat_gradients
from mario_a3c.networks.parameter_client import ParameterClient
from mario_a3c.networks.policy import Policy, network_input
from mario_a3c.runtime import Graph, Tensor, tf
from mario_a3c.settings.groups.learner import LearnerSettings

_HIDDEN_UNITS = 256
_ROWS_SHARED = 32  # successor features that each rollout adds to the shared buffer
_SUCCESSOR_GAIN = 8.0  # psi sums many steps' features, and weights would take long to grow so large


class SuccessorNetwork(Network):
    """An encoder of features, with a head for the next frame and a head for successor features."""

    def __init__(self, settings: LearnerSettings, spaces: Spaces, seed: int) -> None:
        super().__init__(seed)
        self._is_vector = bool(spaces.vector_size)
        convolutions, _ = settings.layers_for(spaces.shape)
        features = feature_count(settings.options)
        pixels = math.prod(spaces.shape[:2])

        self._encoder = stacked_encoder(self, spaces.shape, convolutions)
        # Random features are not smooth. From small weights, what is learned soon outweighs them.
        self._features = self.dense("features", self._encoder.size, features, gain=0.01)
        self._forward_hidden = self.dense(
            "forward_hidden", features + spaces.action_size, _HIDDEN_UNITS, activation="relu"
        )
        self._forward = self.dense("forward", _HIDDEN_UNITS, pixels, gain=0.01)
        self._successor_hidden = self.dense(
            "successor_hidden", features, _HIDDEN_UNITS, activation="relu"
        )
        self._successor = self.dense("successor", _HIDDEN_UNITS, features, gain=0.01)

    def features(self, inputs: Tensor) -> Tensor:
        """From `network_input`'s rows to phi, [rows, D]. Its unit length fixes the scale of psi."""
        return tf.math.l2_normalize(self._features(self._encoder(inputs)), -1, 1e-6)

    def successors(self, features: Tensor) -> Tensor:
        """From phi to psi, both [rows, D]."""
        # If its loss reached the features, the easiest way to lower it would be to erase them.
        hidden = self._successor_hidden(tf.stop_gradient(features))
        return _SUCCESSOR_GAIN * self._successor(hidden)

    def frame_error(self, features: Tensor, moves: Tensor, next_inputs: Tensor) -> Tensor:
        """Return the error [rows], for one pixel, in predicting the newest of the next frames."""
        next_frame = next_inputs if self._is_vector else next_inputs[..., -1]
        predicted = self._forward(self._forward_hidden(tf.concat([features, moves], 1)))
        error = losses.prediction_error(predicted, tf.reshape(next_frame, predicted.shape))
        return error / predicted.shape[1]


class SuccessorLearner:
    """One worker's updates of the shared `SuccessorNetwork`, and of the options' directions."""

    def __init__(
        self, settings: LearnerSettings, policy: Policy, generator: np.random.Generator
    ) -> None:
        self.network = SuccessorNetwork(settings, policy.spaces, int(generator.integers(2**31)))
        self._policy = policy
        self._generator = generator
        self._gamma = settings.gamma
        self._traced_gradient = Graph(self._gradient)

    def learn(
        self, rollout: Rollout, client: ParameterClient
    ) -> tuple[np.ndarray, dict[str, float]]:
        """Push one gradient, and update the directions.

        Returns:
            The cosine between each step's change of features and each option's direction,
            [T, B, N], which is 0 across a reset. And metrics.
        """
        self.network.load(client.pull("successor"))
        views = self._policy.view(rollout.observations)  # [T + 1, B, ...]
        in_one_episode = ~rollout.ended
        gradient, metrics, features, successors = self._traced_gradient(
            views.reshape(-1, *views.shape[2:]),
            self._policy.distribution.encode(rollout.actions.ravel()),
            in_one_episode.astype(np.float32).ravel(),
        )
        client.push("successor", gradient)

        sample = self._generator.permutation(successors.numpy())[:_ROWS_SHARED]
        directions = client.merge("spectrum", sample).directions
        changes = np.diff(features.numpy().reshape(*views.shape[:2], -1), axis=0)
        cosines = cosine(changes, directions) * in_one_episode[..., None]
        return cosines, {name: float(value) for name, value in metrics.items()}

    def _gradient(
        self, observations: Tensor, moves: Tensor, in_one_episode: Tensor
    ) -> tuple[Tensor, dict[str, Tensor], Tensor, Tensor]:
        """Return the gradient, the two losses, and phi and psi of every observation.

        Args:
            observations: [(T + 1) * B, ...].
            moves: [T * B, A], one-hot.
            in_one_episode: [T * B]: 0 for a step across a reset.
        """
        network = self.network
        before = slice(None, moves.shape[0])  # the rows that the steps start from
        after = slice(-moves.shape[0], None)  # and those that they lead to
        with tf.GradientTape() as tape:
            inputs = network_input(observations, self._policy.spaces)
            features = network.features(inputs)
            successors = network.successors(features)
            frame_errors = network.frame_error(features[before], moves, inputs[after])
            successor_errors = losses.successor_loss(
                successors[before], features[before], successors[after], self._gamma
            )
            frame_loss = losses.masked_mean(frame_errors, in_one_episode)
            successor_loss = losses.masked_mean(successor_errors, in_one_episode)
            loss = frame_loss + successor_loss
        gradient = flat_gradients(tape, loss, {"successor": network})["successor"]
        metrics = {"frame_loss": frame_loss, "successor_loss": successor_loss}
        return gradient, metrics, features, successors
