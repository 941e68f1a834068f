"""From observations and actions, and nothing else, to an intrinsic reward."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from mario_a3c.config import Config
from mario_a3c.curiosity.episodic import EpisodicMemory, pooled_frames
from mario_a3c.curiosity.icm import ICM, PixelPredictor, Predictor
from mario_a3c.games.spaces import Spaces
from mario_a3c.maths.losses import masked_mean
from mario_a3c.maths.statistics import Moments
from mario_a3c.networks.network import flat_gradients
from mario_a3c.runtime import Graph, Tensor, tf

_LARGEST_BONUS = 5.0  # in deviations


class Surprise(NamedTuple):
    bonus: np.ndarray  # [T, B], not yet normalised, and 0 where an episode ended
    gradient: Tensor
    metrics: dict[str, float]


class Curiosity:
    def __init__(self, config: Config, predictor: Predictor) -> None:
        self._config = config
        self.predictor = predictor
        self._memories: dict[int, EpisodicMemory] = defaultdict(EpisodicMemory)
        self._study = Graph(self._errors_and_gradient, config.device)
        self._watch = Graph(self._errors, config.device)

    def study(
        self,
        observations: np.ndarray,
        actions: np.ndarray,
        ended: np.ndarray,
        expected_actions: np.ndarray,
    ) -> Surprise:
        """Get the bonus and the predictor's gradient from one forward pass.

        Observations are standardised, [T + 1, B, ...]. Actions are encoded, [T, B, A].
        A transition across a reset is neither rewarded nor learned from.
        """
        valid = (~ended).astype(np.float32).ravel()
        rows = observations.reshape(-1, *observations.shape[2:])
        taken, usual = actions.reshape(len(valid), -1), expected_actions.mean((0, 1))
        *judged, gradient, metrics = self._study(rows, taken, usual, valid)
        bonus = self._bonus(observations, ended, *judged)
        return Surprise(bonus, gradient, {name: float(value) for name, value in metrics.items()})

    def watch(self, before: np.ndarray, action: np.ndarray, after: np.ndarray) -> float:
        """Return the bonus for one transition of one episode. Call `forget` between episodes."""
        observations = np.stack([before, after])
        judged = self._watch(observations, action[None])
        return self._bonus(observations[:, None], np.array([[False]]), *judged).item()

    def forget(self) -> None:
        self._memories.clear()

    def reward(self, bonus: np.ndarray, moments: Moments) -> np.ndarray:
        """Scale a bonus by the running deviation of all bonuses."""
        if not self._config.paper_icm:
            bonus = np.minimum(bonus / moments.scale, _LARGEST_BONUS)
        return self._config.curiosity_weight * bonus

    def _bonus(
        self, observations: np.ndarray, ended: np.ndarray, features: Tensor, errors: Tensor
    ) -> np.ndarray:
        bonus = errors.numpy().reshape(ended.shape)
        if self._config.curiosity == "icm-episodic":
            if self._config.novelty_in == "features":
                keys = features.numpy().reshape(*observations.shape[:2], -1)
            else:
                keys = pooled_frames(observations) if observations.ndim > 3 else observations
            novelty = [
                self._memories[env].novelty(keys[:, env], ended[:, env])
                for env in range(ended.shape[1])
            ]
            bonus = bonus**self._config.surprise_power * np.stack(novelty, 1)
        return bonus * ~ended

    def _errors(self, observations: Tensor, actions: Tensor) -> Tensor:
        # The usual action bears only on the inverse model, which this leaves out.
        return self.predictor.predict(observations, actions, usual_action=1.0)[:2]

    def _errors_and_gradient(
        self, observations: Tensor, actions: Tensor, usual_action: Tensor, valid: Tensor
    ) -> tuple[Tensor, Tensor, Tensor, dict[str, Tensor]]:
        with tf.GradientTape() as tape:
            prediction = self.predictor.predict(observations, actions, usual_action)
            loss = masked_mean(prediction.loss, valid)
        metrics = {name: masked_mean(value, valid) for name, value in prediction.metrics.items()}
        (gradient,) = flat_gradients(tape, loss, {"curiosity": self.predictor}).values()
        return prediction.features, prediction.errors, gradient, metrics


def build_curiosity(config: Config, spaces: Spaces) -> Curiosity | None:
    if config.curiosity == "none":
        return None
    predictor = PixelPredictor if config.curiosity == "pixels" else ICM
    return Curiosity(config, predictor(config, spaces))
