"""The Curiosity seam: from observations and actions, and nothing else, to an intrinsic reward.

There are T steps of B games, so N = T * B transitions, and A actions.
"""

import pkgutil
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from mario_a3c import parts
from mario_a3c.curiosity.settings import BUILT_IN, CuriositySettings
from mario_a3c.games.spaces import Spaces
from mario_a3c.maths.losses import masked_mean
from mario_a3c.maths.statistics import Moments
from mario_a3c.networks.network import Network, flat_gradients
from mario_a3c.runtime import Graph, Tensor, building, tf

UNIFORM = "inverse_uniform_accuracy"

_LARGEST_BONUS = 5.0  # in deviations


class Transitions(NamedTuple):
    """Each observation is there once, as the end of one transition and the start of the next."""

    observations: Tensor  # [N + B, ...]: uint8 frames, or standardised vectors
    actions: Tensor  # [N, A]: one-hot, or if they are continuous, from -1 to 1
    usual_action: Tensor  # [A], the policy's mean; with `knows_policy`, [N, A], for each step

    def before(self, rows: Tensor) -> Tensor:
        """From a row for each observation, return those that the transitions start from."""
        return rows[: self.actions.shape[0]]

    def after(self, rows: Tensor) -> Tensor:
        return rows[-self.actions.shape[0] :]


class Prediction(NamedTuple):
    errors: Tensor  # [N]
    loss: Tensor = 0.0  # [N] or one number
    metrics: Mapping[str, Tensor] = {}  # each [N] or one number
    features: Tensor = None  # [N + B, D], if `bonus` needs them


class Experience(NamedTuple):
    observations: np.ndarray  # [T + 1, B, ...]; after an episode's end comes the next's start
    actions: np.ndarray  # [T, B, A]
    ended: np.ndarray  # [T, B]
    errors: np.ndarray  # [T, B], from `predict`
    features: np.ndarray | None  # [T + 1, B, D], likewise


class Curiosity(Network):
    """Override `build` and `predict` for a bonus that learns, and `bonus` for one that remembers.

    Each worker has its own instance. The weights of the layers that it adds are shared and saved.
    """

    knows_policy = False  # whether, in training, `usual_action` has a row for each transition

    def __init__(self, spaces: Spaces, settings: CuriositySettings, seed: int) -> None:
        super().__init__(seed)
        self.spaces, self.settings = spaces, settings
        self._studying, self._watching = Graph(self._with_gradient), Graph(self._judged)
        self._probing = Graph(self._judged)
        with building():
            self.build()
        self.reset()

    def build(self) -> None:
        """Make the layers, with `self.add`."""

    def reset(self) -> None:
        """Forget what `bonus` remembers: every game is at the start of an episode."""

    def predict(self, steps: Transitions) -> Prediction:
        """This is traced once, so it must be TensorFlow or Keras operations alone."""
        return Prediction(tf.zeros(steps.actions.shape[0]))

    def bonus(self, steps: Experience) -> np.ndarray:
        """Return [T, B], at any scale. This is plain NumPy, and may keep state."""
        return steps.errors

    def normalized(self, bonus: np.ndarray, moments: Moments) -> np.ndarray:
        """Scale a bonus by the running deviation of all bonuses."""
        if self.settings.paper_icm:
            return bonus
        return np.clip(bonus / moments.scale, -_LARGEST_BONUS, _LARGEST_BONUS)

    def study(
        self,
        observations: np.ndarray,
        actions: np.ndarray,
        ended: np.ndarray,
        usual: np.ndarray,
        chances: np.ndarray | None = None,
    ) -> tuple[np.ndarray, Tensor, dict[str, float]]:
        """Return the bonus, the gradient and the metrics, from one forward pass.

        A transition across a reset is neither rewarded nor learned from. `chances` [T, B]
        are those that the policy gave to its actions.
        """
        observations = self._encoded(self._attended(observations))
        valid = (~ended).astype(np.float32).ravel()
        steps = Transitions(_rows(observations), _rows(actions), usual)
        to_uniform = np.ones(ended.shape) if chances is None else 1 / (actions.shape[-1] * chances)
        judged, gradient, metrics = self._studying(
            steps, valid, to_uniform.astype(np.float32).ravel()
        )
        bonus = self._checked_bonus(observations, actions, ended, *judged)
        return bonus, gradient, {name: float(value) for name, value in metrics.items()}

    def watch(self, before: np.ndarray, action: np.ndarray, after: np.ndarray) -> float:
        """Return the bonus for one transition of one game."""
        observations = self._encoded(self._attended(np.stack([before, after])[:, None]))
        even = np.full_like(action, 1 / len(action))
        judged = self._watching(Transitions(_rows(observations), action[None], even))
        steps = observations, action[None, None], np.array([[False]])
        return self._checked_bonus(*steps, *judged).item()

    def errors_of(self, before: np.ndarray, actions: np.ndarray, after: np.ndarray) -> np.ndarray:
        """Return `predict`'s errors for separate transitions. Nothing is remembered."""
        even = np.full_like(actions[0], 1 / actions.shape[1])
        observations = self._encoded(np.concatenate([before, after]))
        return self._probing(Transitions(observations, actions, even))[0].numpy()

    def _attended(self, observations: np.ndarray) -> np.ndarray:
        return observations

    def _encoded(self, observations: np.ndarray) -> np.ndarray:
        return observations

    def _checked_bonus(
        self,
        observations: np.ndarray,
        actions: np.ndarray,
        ended: np.ndarray,
        errors: Tensor,
        features: Tensor = None,
    ) -> np.ndarray:
        if features is not None:
            features = features.numpy().reshape(*observations.shape[:2], -1)
        steps = Experience(
            observations, actions, ended, errors.numpy().reshape(ended.shape), features
        )
        if (bonus := np.asarray(self.bonus(steps), np.float32)).shape != ended.shape:
            raise ValueError(f"bonus must return the shape {ended.shape}, not {bonus.shape}")
        return np.where(ended, 0, bonus)

    def _judged(self, steps: Transitions, prediction: Prediction | None = None) -> list[Tensor]:
        errors, _, _, features = prediction or self.predict(steps)
        return [errors] if features is None else [errors, features]

    def _with_gradient(
        self, steps: Transitions, valid: Tensor, to_uniform: Tensor
    ) -> tuple[Tensor, ...]:
        with tf.GradientTape() as tape:
            if not isinstance(prediction := self.predict(steps), Prediction):
                raise TypeError(
                    f"predict must return a Prediction, not {type(prediction).__name__}"
                )
            named = {"errors": prediction.errors, "loss": prediction.loss, **prediction.metrics}
            for name, values in named.items():
                shape = tuple(tf.convert_to_tensor(values).shape)
                if shape != tuple(valid.shape) and (shape or name == "errors"):
                    raise ValueError(f"{name} must have the shape {valid.shape}, not {shape}")
            loss = masked_mean(prediction.loss, valid)
        metrics = {name: masked_mean(value, valid) for name, value in prediction.metrics.items()}
        # Weighted so, any guess that knows only the policy scores 1 / A in expectation.
        is_right = prediction.metrics.get(UNIFORM, prediction.metrics.get("inverse_accuracy"))
        if is_right is not None:
            metrics[UNIFORM] = masked_mean(is_right * to_uniform, valid)
        gradient = flat_gradients(tape, loss, {"": self})[""] if self.variables else tf.zeros(0)
        return self._judged(steps, prediction), gradient, metrics


def _rows(steps: np.ndarray) -> np.ndarray:
    return steps.reshape(-1, *steps.shape[2:])


def build_curiosity(settings: CuriositySettings, spaces: Spaces, seed: int) -> Curiosity | None:
    if (name := settings.curiosity) == "none":
        return None
    if name in BUILT_IN:
        kind = pkgutil.resolve_name(f"{__package__}.{BUILT_IN[name]}")
    else:
        kind = parts.find("curiosity", name)
    with parts.blamed("curiosity", name):
        if not (isinstance(kind, type) and issubclass(kind, Curiosity)):
            raise TypeError("it must be a subclass of mario_a3c.Curiosity")
        return kind(spaces, settings, seed + 1)
