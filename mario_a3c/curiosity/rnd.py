"""Random network distillation (Burda et al. 2019): the error in copying a fixed random network."""

from mario_a3c.curiosity.base import Curiosity, Prediction, Transitions
from mario_a3c.curiosity.features import HIDDEN, feature_encoder, normalized, plain_view
from mario_a3c.maths import losses


class Distillation(Curiosity):
    def build(self) -> None:
        self._target, self._encoder = feature_encoder(self, name="target_"), feature_encoder(self)
        self._hidden = self.dense("hidden", self._encoder.size, HIDDEN, activation="relu")
        self._copy = self.dense("copy", HIDDEN, self._target.size, gain=0.01)

    def predict(self, steps: Transitions) -> Prediction:
        view = plain_view(self, steps.after(steps.observations))
        copied = self._copy(self._hidden(self._encoder(view)))
        errors = losses.prediction_error(copied, normalized(self._target(view))) / self._target.size
        return Prediction(errors, errors, {"forward_loss": errors})
