"""Random network distillation (Burda et al. 2019): the error in copying a fixed random network."""

import numpy as np

from mario_a3c.curiosity import models, views
from mario_a3c.curiosity.base import Curiosity, Prediction, Transitions
from mario_a3c.maths import losses

_SIZE = 128


class Distillation(Curiosity):
    updates, minibatches, whitens = 16, 4, True  # as in the authors' code

    def view(self, observations: np.ndarray) -> np.ndarray:
        return views.newest(observations, self.spaces)

    def build(self) -> None:
        self._target = models.encoder(self, _SIZE, "target_")
        self.freeze("target_")
        self._encoder = models.encoder(self, _SIZE)
        self._copy = models.Perceptron(self, "copy", _SIZE, _SIZE, _SIZE)

    def predict(self, steps: Transitions) -> Prediction:
        seen = steps.after(steps.observations)
        copied = self._copy(self._encoder(seen))
        errors = losses.prediction_error(copied, self._target(seen)) / _SIZE
        return Prediction(errors, errors, {"forward_loss": errors})
