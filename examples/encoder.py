"""An encoder with a residual block, as in IMPALA (Espeholt et al. 2018).

mario-a3c train --encoder examples.encoder:residual
"""

import keras
from keras import layers


def residual(shape):
    """Return a model of observations of this shape. Its output is flattened for the policy."""
    frames = keras.Input(shape)
    maps = layers.Conv2D(16, 4, strides=3, activation="relu")(frames)
    inner = layers.Conv2D(16, 3, padding="same", activation="relu")(maps)
    maps = maps + layers.Conv2D(16, 3, padding="same")(inner)
    features = layers.Conv2D(32, 3, strides=2, activation="relu")(maps)
    return keras.Model(frames, features)
