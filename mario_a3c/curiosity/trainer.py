"""Trains a bonus's networks on the loss that its `predict` returns."""

import math

import numpy as np

from mario_a3c.curiosity.base import Curiosity, Transitions
from mario_a3c.curiosity.replay import Replay
from mario_a3c.curiosity.scorer import checked_prediction
from mario_a3c.maths.losses import masked_mean
from mario_a3c.maths.statistics import finite_means
from mario_a3c.networks.network import flat_gradients
from mario_a3c.networks.parameter_client import ParameterClient
from mario_a3c.runtime import Graph, Tensor, tf

PART = "curiosity"  # the name of these weights among the shared ones, and in an agent file


class Trainer:
    """One worker's updates of the shared weights of a bonus."""

    def __init__(self, curiosity: Curiosity, generator: np.random.Generator) -> None:
        self._curiosity = curiosity
        self._generator = generator
        self._replay = Replay(curiosity.replayed_steps, generator)
        self._graphs: dict[frozenset[str], Graph] = {}  # by the weights that they train

    def pull(self, client: ParameterClient) -> None:
        """Copy the shared weights, if the bonus has any."""
        if self._curiosity.variables:
            self._curiosity.load(client.pull(PART))

    def train(
        self, views: np.ndarray, actions: np.ndarray, ended: np.ndarray, client: ParameterClient
    ) -> dict[str, float]:
        """Push the bonus's `updates` gradients, each from a minibatch of whole games.

        Args:
            views: [T + 1, B, ...].
            actions: [T, B, A].
            ended: [T, B].
            client: the way to the shared weights, which the caller has just pulled.

        Returns:
            The bonus's metrics, each averaged over the updates.
        """
        rollout = self._replay.mixed(views, actions, ended)
        all_metrics = []
        for update, games in enumerate(self._minibatches(ended.shape[1])):
            if update > 0:
                self.pull(client)
            steps = Transitions.of(*(array.take(games, axis=1) for array in rollout))
            gradient, metrics = self.gradient(steps)
            if self._curiosity.variables:
                client.push(PART, gradient)
            all_metrics.append({name: float(value) for name, value in metrics.items()})
        return finite_means(all_metrics)

    def gradient(self, steps: Transitions) -> tuple[Tensor, dict[str, Tensor]]:
        """Return the gradient of the mean loss as one vector, and the mean of each metric.

        A transition across a reset counts in neither.
        """
        # A trace fixes which weights get a gradient, and a bonus may freeze a layer at any time.
        trained = frozenset(self._curiosity.trained)
        if trained not in self._graphs:
            self._graphs[trained] = Graph(self._gradient)
        return self._graphs[trained](steps)

    def _gradient(self, steps: Transitions) -> tuple[Tensor, dict[str, Tensor]]:
        in_one_episode = 1 - tf.reshape(steps.ended, [-1])
        with tf.GradientTape() as tape:
            prediction = checked_prediction(self._curiosity, steps)
            loss = masked_mean(prediction.loss, in_one_episode)
        metrics = {
            name: masked_mean(values, in_one_episode) for name, values in prediction.metrics.items()
        }
        return flat_gradients(tape, loss, {PART: self._curiosity})[PART], metrics

    def _minibatches(self, games: int) -> np.ndarray:
        """Return the games of each update, [updates, size], going round one shuffled order."""
        share = self._curiosity.settings.curiosity_update_share
        updates = math.ceil(share * self._curiosity.updates)
        minibatches = math.ceil(share * self._curiosity.minibatches)
        size = math.ceil(games / minibatches)
        return np.resize(self._generator.permutation(games), (updates, size))
