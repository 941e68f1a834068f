"""Runs any `Curiosity`: pays its bonus as a reward, and trains its network."""

import functools
from collections.abc import Mapping
from typing import Any

import numpy as np

from mario_a3c.curiosity.base import Curiosity, Experience, Prediction, Transitions
from mario_a3c.curiosity.normalizer import normalized
from mario_a3c.curiosity.reading import Reading
from mario_a3c.curiosity.replay import Replay
from mario_a3c.errors import NotFiniteError
from mario_a3c.maths.losses import masked_mean
from mario_a3c.maths.statistics import Moments, finite_means
from mario_a3c.networks.network import flat_gradients
from mario_a3c.networks.parameter_client import ParameterClient
from mario_a3c.runtime import Graph, Tensor, tf


class IntrinsicReward:
    def __init__(self, curiosity: Curiosity, reward_scale: float = 1.0, seed: Any = 0) -> None:
        """What it reports is divided by `reward_scale`, to be in the unit of the game's reward."""
        self._reward_scale = reward_scale
        self.curiosity, self._generator = curiosity, np.random.default_rng(seed)
        self._replay = Replay(curiosity.replayed_steps, self._generator)
        self.statistics: Mapping[str, Any] = {}  # a saved agent's, for `read`
        self._predicting, self._learning = Graph(self._predictions), Graph(self._gradient)

    def learn(
        self,
        observations: np.ndarray,
        actions: np.ndarray,
        ended: np.ndarray,
        client: ParameterClient,
    ) -> tuple[np.ndarray, dict[str, float]]:
        """Return the rewards [T, B] of a rollout, and metrics. Then the network has learned it.

        A transition across a reset is neither paid nor learned from.
        """
        curiosity = self.curiosity
        seen = self._view(observations)
        if curiosity.whitens:
            seen = client.merge("whitening", Moments.of(_rows(seen))).standardize(seen)
        if curiosity.variables:
            curiosity.load(client.pull("curiosity"))
        bonus, errors, _ = self._score(seen, actions, ended)
        client.merge("surprise", Moments.of(errors[~ended]))
        bonus = self._normalized(bonus, client.merge("bonus", Moments.of(bonus[~ended])))
        rewards = self._paid(np.where(ended, 0, bonus))
        metrics = self._train(self._replay.mixed(seen, actions, ended), client)
        metrics["intrinsic_reward"] = float(rewards.mean()) / self._reward_scale
        if np.count_nonzero(~ended) > 1:
            metrics["bonus_variation"] = float(bonus[~ended].std())
        return rewards, metrics

    def read(self, before: np.ndarray, action: np.ndarray, after: np.ndarray) -> Reading:
        """Follow one game through one transition, and learn nothing."""
        seen = self._saved_view(np.stack([before, after])[:, None])
        bonus, errors, guesses = self._score(seen, action[None, None], np.array([[False]]))
        bonus = self._normalized(bonus, self.statistics.get("bonus", Moments()))
        usual = self.statistics.get("surprise", Moments()).mean
        ages = getattr(getattr(self.curiosity, "memory", None), "ages", None)
        return Reading(
            self._paid(bonus).item() / self._reward_scale,
            float(errors.item() / usual) if usual else None,
            None if guesses is None else guesses[0],
            None if ages is None else ages.item(),
        )

    def errors(self, before: np.ndarray, actions: np.ndarray, after: np.ndarray) -> np.ndarray:
        """Return `predict`'s errors for separate transitions. Nothing is remembered."""
        seen, ended = self._saved_view(np.stack([before, after])), np.zeros((1, len(actions)))
        return self._predicting(_transitions(seen, actions[None], ended))["errors"].numpy()

    def try_out(self, steps: int = 3, games: int = 2) -> None:
        """Run the bonus on noise, so that a mistake in it shows before training starts."""
        spaces = self.curiosity.spaces
        seen = self._generator.integers(256, size=(steps + 1, games, *spaces.shape), dtype=np.uint8)
        seen = self._saved_view(seen / np.float32(255) if spaces.vector_size else seen)
        actions = np.zeros((steps, games, spaces.action_size), np.float32)
        actions[..., 0], ended = 1, np.zeros((steps, games), bool)
        self._score(seen, actions, ended)
        self._learning(_transitions(seen, actions, ended))

    def _view(self, observations: np.ndarray) -> np.ndarray:
        # A copy, so that a bonus which edits its frames cannot change what the policy learns from.
        rows = self.curiosity.view(_rows(observations).copy())
        return rows.reshape(*observations.shape[:2], *rows.shape[1:])

    def _saved_view(self, observations: np.ndarray) -> np.ndarray:
        seen, whitening = self._view(observations), self.statistics.get("whitening", Moments())
        return whitening.standardize(seen) if self.curiosity.whitens else seen

    def _score(
        self, seen: np.ndarray, actions: np.ndarray, ended: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
        """Return the raw bonus, the errors and any guesses."""
        predicted = self._predicting(_transitions(seen, actions, ended))
        arrays = {name: tensor.numpy() for name, tensor in predicted.items()}
        errors, features = arrays["errors"].reshape(ended.shape), arrays.get("features")
        if features is not None:
            features = features.reshape(*seen.shape[:2], -1)
        steps = Experience(seen.copy(), actions.copy(), ended.copy(), errors.copy(), features)
        if (bonus := np.asarray(self.curiosity.bonus(steps), np.float64)).shape != ended.shape:
            raise ValueError(f"bonus must return the shape {ended.shape}, not {bonus.shape}")
        if not np.isfinite(valid := bonus[~ended]).all():
            raise NotFiniteError(
                f"the curiosity bonus {self.curiosity.settings.curiosity} gave "
                f"{valid[~np.isfinite(valid)][0]} for a step; it must be finite"
            )
        return bonus, errors, arrays.get("guesses")

    def _normalized(self, bonus: np.ndarray, moments: Moments) -> np.ndarray:
        return normalized(bonus, moments) if self.curiosity.is_normalized else bonus

    def _paid(self, bonus: np.ndarray) -> np.ndarray:
        settings = self.curiosity.settings
        boredom = settings.boredom if self.curiosity.is_normalized else 0.0
        return settings.curiosity_weight * (bonus - boredom)

    def _train(self, rollout: tuple[np.ndarray, ...], client: ParameterClient) -> dict[str, float]:
        curiosity, count, rows = self.curiosity, rollout[0].shape[1], []
        size = -(-count // curiosity.minibatches)
        order = np.resize(self._generator.permutation(count), (curiosity.updates, size))
        for number, games in enumerate(order):
            if number and curiosity.variables:
                curiosity.load(client.pull("curiosity"))
            steps = _transitions(*(array.take(games, 1) for array in rollout))
            gradient, metrics = self._learning(steps)
            if curiosity.variables:
                client.push("curiosity", gradient)
            rows.append({name: float(value) for name, value in metrics.items()})
        return finite_means(rows)

    def _predict(self, steps: Transitions) -> Prediction:
        if not isinstance(prediction := self.curiosity.predict(steps), Prediction):
            raise TypeError(f"predict must return a Prediction, not {type(prediction).__name__}")
        wanted = (steps.actions.shape[0],)
        named = {"errors": prediction.errors, "loss": prediction.loss, **prediction.metrics}
        for name, values in named.items():
            shape = tuple(tf.convert_to_tensor(values).shape)
            if shape != wanted and (shape or name == "errors"):
                raise ValueError(f"{name} must have the shape {wanted}, not {shape}")
        return prediction

    def _predictions(self, steps: Transitions) -> dict[str, Tensor]:
        errors, _, _, features, guesses = self._predict(steps)
        named = {"errors": errors, "features": features, "guesses": guesses}
        return {name: tensor for name, tensor in named.items() if tensor is not None}

    def _gradient(self, steps: Transitions) -> tuple[Tensor, dict[str, Tensor]]:
        mean = functools.partial(masked_mean, mask=1 - tf.reshape(steps.ended, [-1]))
        with tf.GradientTape() as tape:
            prediction = self._predict(steps)
            loss = mean(prediction.loss)
        metrics = {name: mean(values) for name, values in prediction.metrics.items()}
        return flat_gradients(tape, loss, {"": self.curiosity})[""], metrics


def _transitions(seen: np.ndarray, actions: np.ndarray, ended: np.ndarray) -> Transitions:
    return Transitions(_rows(seen), _rows(actions), ended.astype(np.float32))


def _rows(steps: np.ndarray) -> np.ndarray:
    return steps.reshape(-1, *steps.shape[2:])
