"""Random network distillation (Burda et al. 2019): the error in copying a fixed random network.

mario-a3c train --preset curious --curiosity examples.bonus:Distillation
"""

import keras
from keras import layers, ops

from mario_a3c import Curiosity, Prediction


def small_network():
    return keras.Sequential(
        [
            layers.Rescaling(1 / 64, offset=-2),
            layers.Conv2D(16, 4, strides=3, activation="relu"),
            layers.Conv2D(32, 3, strides=2, activation="relu"),
            layers.Flatten(),
            layers.Dense(64),
        ]
    )


class Distillation(Curiosity):
    def build(self):
        self.target = self.add("target", small_network(), self.spaces.shape)
        self.student = self.add("student", small_network(), self.spaces.shape)

    def predict(self, steps):
        frames = steps.after(steps.observations)
        misses = self.student(frames) - ops.stop_gradient(self.target(frames))
        errors = ops.mean(ops.square(misses), axis=1)
        return Prediction(errors, loss=errors, metrics={"distillation_loss": errors})
