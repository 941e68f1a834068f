"""Features that predict the next frame, and where they lead: their successor features."""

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

_HIDDEN = 256
_ROWS_SHARED = 32  # of each rollout, for the buffer
_SUCCESSOR_GAIN = 8.0  # they sum many steps' features, and the weights would take long to grow


class SuccessorNetwork(Network):
    def __init__(self, settings: LearnerSettings, spaces: Spaces, seed: int) -> None:
        super().__init__(seed)
        self._is_vector = bool(spaces.vector_size)
        self._encoder = stacked_encoder(self, spaces.shape, settings.layers_for(spaces.shape)[0])
        width = feature_count(settings.options)
        # From small weights, what is learned soon outweighs the random start, which is not smooth.
        self._features = self.dense("features", self._encoder.size, width, gain=0.01)
        inputs = width + spaces.action_size
        self._hidden = self.dense("forward_hidden", inputs, _HIDDEN, activation="relu")
        self._forward = self.dense("forward", _HIDDEN, math.prod(spaces.shape[:2]), gain=0.01)
        self._ahead = self.dense("successor_hidden", width, _HIDDEN, activation="relu")
        self._successor = self.dense("successor", _HIDDEN, width, gain=0.01)

    def features(self, view: Tensor) -> Tensor:
        """They have unit length, so that successor features have a known scale."""
        return tf.math.l2_normalize(self._features(self._encoder(view)), -1, 1e-6)

    def successors(self, features: Tensor) -> Tensor:
        """The features are held fixed, or TD would shrink them to nothing."""
        return _SUCCESSOR_GAIN * self._successor(self._ahead(tf.stop_gradient(features)))

    def frame_error(self, features: Tensor, moves: Tensor, next_view: Tensor) -> Tensor:
        newest = next_view if self._is_vector else next_view[..., -1]
        predicted = self._forward(self._hidden(tf.concat([features, moves], 1)))
        error = losses.prediction_error(predicted, tf.reshape(newest, predicted.shape))
        return error / predicted.shape[1]


class SuccessorLearner:
    def __init__(
        self, settings: LearnerSettings, policy: Policy, generator: np.random.Generator
    ) -> None:
        self._policy, self._generator, self._gamma = policy, generator, settings.gamma
        self.network = SuccessorNetwork(settings, policy.spaces, int(generator.integers(2**31)))
        self._graph = Graph(self._gradient)

    def learn(
        self, rollout: Rollout, client: ParameterClient
    ) -> tuple[np.ndarray, dict[str, float]]:
        """Train the network and update the directions. Return each step's cosines, [T, B, N]."""
        self.network.load(client.pull("successor"))
        seen, valid = self._policy.view(rollout.observations), ~rollout.ended
        gradient, metrics, features, successors = self._graph(
            seen.reshape(-1, *seen.shape[2:]),
            self._policy.distribution.encode(rollout.actions.ravel()),
            valid.astype(np.float32).ravel(),
        )
        client.push("successor", gradient)
        rows = self._generator.permutation(successors.numpy())[:_ROWS_SHARED]
        directions = client.merge("spectrum", rows).directions
        changes = np.diff(features.numpy().reshape(*seen.shape[:2], -1), axis=0)
        cosines = cosine(changes, directions) * valid[..., None]
        return cosines, {name: float(value) for name, value in metrics.items()}

    def _gradient(self, observations: Tensor, moves: Tensor, valid: Tensor) -> tuple[Tensor, ...]:
        network, steps = self.network, moves.shape[0]
        with tf.GradientTape() as tape:
            view = network_input(observations, self._policy.spaces)
            features = network.features(view)
            successors = network.successors(features)
            errors = {
                "frame_loss": network.frame_error(features[:steps], moves, view[-steps:]),
                "successor_loss": losses.successor_loss(
                    successors[:steps], features[:steps], successors[-steps:], self._gamma
                ),
            }
            metrics = {name: losses.masked_mean(error, valid) for name, error in errors.items()}
            loss = sum(metrics.values())
        gradient = flat_gradients(tape, loss, {"successor": network})["successor"]
        return gradient, metrics, features, successors
