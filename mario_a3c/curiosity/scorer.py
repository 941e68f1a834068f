"""Runs a bonus on observations, checks what it returns, and says what that is worth."""

from typing import NamedTuple

import numpy as np

from mario_a3c.curiosity.base import Curiosity, Experience, Prediction, Transitions, as_rows
from mario_a3c.curiosity.normalizer import in_deviations, normalized
from mario_a3c.errors import NotFiniteError
from mario_a3c.maths.statistics import Moments
from mario_a3c.runtime import Graph, Tensor, tf


class Scores(NamedTuple):
    bonus: np.ndarray  # [T, B], at the bonus's own scale
    errors: np.ndarray  # [T, B]
    guesses: np.ndarray | None  # [T * B, A]
    baseline_errors: np.ndarray | None  # [T * B]


class Scorer:
    """The steps from observations to a reward, which training and watching share.

    It learns nothing. In their order: `view`, `score`, `normalize`, `reward`.
    """

    def __init__(self, curiosity: Curiosity) -> None:
        self._curiosity = curiosity
        self._predict = Graph(self._predicted_tensors)

    def view(self, observations: np.ndarray) -> np.ndarray:
        """From observations [T + 1, B, ...] to the bonus's views of them, [T + 1, B, ...]."""
        # A copy, so that a bonus which edits its frames cannot change what the policy learns from.
        rows = self._curiosity.view(as_rows(observations).copy())
        return rows.reshape(*observations.shape[:2], *rows.shape[1:])

    def score(self, views: np.ndarray, actions: np.ndarray, ended: np.ndarray) -> Scores:
        """Call `predict` and `bonus` on views [T + 1, B, ...], actions [T, B, A] and ended [T, B].

        A bonus with a memory remembers these steps, so they must follow those of the last call.
        """
        tensors = self._predict(Transitions.of(views, actions, ended))
        predicted = {name: tensor.numpy() for name, tensor in tensors.items()}
        errors = predicted["errors"].reshape(ended.shape)
        features = predicted.get("features")
        if features is not None:
            features = features.reshape(*views.shape[:2], -1)
        steps = Experience(views.copy(), actions.copy(), ended.copy(), errors.copy(), features)
        bonus = np.asarray(self._curiosity.bonus(steps), np.float64)
        self._check_bonus(bonus, ended)
        return Scores(bonus, errors, predicted.get("guesses"), predicted.get("baseline_errors"))

    def errors(self, views: np.ndarray, actions: np.ndarray, ended: np.ndarray) -> np.ndarray:
        """Like `score`, but return only `predict`'s errors, [T * B], and remember nothing."""
        return self._predict(Transitions.of(views, actions, ended))["errors"].numpy()

    def normalize(self, bonus: np.ndarray, moments: Moments) -> np.ndarray:
        """Scale a raw bonus by the running moments that training keeps, unless it asks not to."""
        if not self._curiosity.is_normalized:
            return bonus
        if self._curiosity.scales_by_return:
            return in_deviations(bonus, moments)
        return normalized(bonus, moments)

    def reward(self, normalized_bonus: np.ndarray) -> np.ndarray:
        """Return curiosity_weight * (normalised bonus - boredom)."""
        settings = self._curiosity.settings
        boredom = settings.boredom if self._curiosity.is_normalized else 0.0
        return settings.curiosity_weight * (normalized_bonus - boredom)

    def _predicted_tensors(self, steps: Transitions) -> dict[str, Tensor]:
        prediction = checked_prediction(self._curiosity, steps)
        tensors = {
            "errors": prediction.errors,
            "features": prediction.features,
            "guesses": prediction.guesses,
            "baseline_errors": prediction.baseline_errors,
        }
        return {name: tensor for name, tensor in tensors.items() if tensor is not None}

    def _check_bonus(self, bonus: np.ndarray, ended: np.ndarray) -> None:
        if bonus.shape != ended.shape:
            raise ValueError(f"bonus must return the shape {ended.shape}, not {bonus.shape}")
        not_finite = bonus[~ended & ~np.isfinite(bonus)]
        if not_finite.size:
            raise NotFiniteError(
                f"the curiosity bonus {self._curiosity.settings.curiosity} gave "
                f"{not_finite[0]} for a step; it must be finite"
            )


def checked_prediction(curiosity: Curiosity, steps: Transitions) -> Prediction:
    """Call `predict`, and refuse a wrong shape, which would otherwise be broadcast in silence."""
    prediction = curiosity.predict(steps)
    if not isinstance(prediction, Prediction):
        raise TypeError(f"predict must return a Prediction, not {type(prediction).__name__}")
    wanted = (steps.actions.shape[0],)
    outputs = {"errors": prediction.errors, "loss": prediction.loss, **prediction.metrics}
    for name, values in outputs.items():
        shape = tuple(tf.convert_to_tensor(values).shape)
        allowed = [wanted] if name == "errors" else [wanted, ()]
        if shape not in allowed:
            raise ValueError(f"{name} must have the shape {wanted}, not {shape}")
    return prediction
