"""Encoders, which turn each observation into a row of features."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from mario_a3c import parts
from mario_a3c.networks.convolution import Conv2D
from mario_a3c.networks.network import Block, Network
from mario_a3c.runtime import Tensor, building, keras, tf
from mario_a3c.settings.groups.network import Convolution, NetworkSettings

_FAINT_CONTRAST = 10.0  # gray levels
_LARGEST_INPUT = 3.0


def contrast(observations: Tensor) -> Tensor:
    """Return 3 softsign((pixel - median) / 10), for stacks of gray frames [N, H, W, C].

    In a frame Mario is about 2x3 pixels, within a few gray levels of the sky, while clouds and
    ground are a hundred away. This magnifies faint differences from the background. From raw levels
    a network takes far longer to find him.

    The median is that of every fourth row and column of the newest frame.
    """
    count, *shape = observations.shape
    # Slicing and broadcasting are slow along a short last axis, so an observation is one row.
    pixels = tf.cast(tf.reshape(observations, (count, -1)), tf.float32)
    sampled = np.arange(math.prod(shape)).reshape(shape)[::4, ::4, -1].ravel()
    median = tf.raw_ops.NthElement(input=tf.gather(pixels, sampled, axis=1), n=len(sampled) // 2)
    levels = _LARGEST_INPUT * tf.nn.softsign((pixels - median[:, None]) * (1 / _FAINT_CONTRAST))
    return tf.reshape(levels, observations.shape)


class Encoder(Block):
    """Keras layers, one after another, from inputs [N, *shape] to features [N, size]."""

    def __init__(self, network: Network, shape: tuple[int, ...], layers: dict[str, Any]) -> None:
        """Add the layers to the network, each under its name."""
        with network.adding_to(self):
            for name, layer in layers.items():
                network.add(name, layer, shape)
                shape = tuple(layer(keras.Input(shape)).shape[1:])
        self._layers = list(layers.values())
        self.size = math.prod(shape)

    def __call__(self, inputs: Tensor) -> Tensor:
        if inputs.shape[0] == 1:  # oneDNN takes 50 ms for one image, and under 1 ms for two
            return self(tf.concat([inputs, inputs], 0))[:1]
        for layer in self._layers:
            inputs = layer(inputs)
        return tf.reshape(inputs, (-1, self.size))


@building()
def stacked_encoder(
    network: Network,
    shape: tuple[int, ...],
    convolutions: Sequence[Convolution],
    widths: Sequence[int] = (),
    activation: str = "relu",
    prefix: str = "",
) -> Encoder:
    """Add convolutions and then dense layers to a network, and return them as an encoder.

    Args:
        network: which keeps the weights, as conv1, conv2, ..., dense1, ...
        shape: of one input.
        convolutions: each pads as TensorFlow's "same" does.
        widths: the units of each dense layer.
        activation: Keras's name for what follows every layer.
        prefix: goes before each layer's name.
    """
    layers = {}
    for number, convolution in enumerate(convolutions, 1):
        layers[f"{prefix}conv{number}"] = Conv2D(
            convolution.filters,
            convolution.kernel,
            convolution.stride,
            padding="same",
            activation=activation,
            kernel_initializer=network.orthogonal(),
        )
    if convolutions and widths:
        layers[f"{prefix}flatten"] = keras.layers.Flatten()
    for number, width in enumerate(widths, 1):
        layers[f"{prefix}dense{number}"] = keras.layers.Dense(
            width, activation, kernel_initializer=network.orthogonal()
        )
    return Encoder(network, shape, layers)


@building()
def policy_encoder(
    network: Network, shape: tuple[int, ...], settings: NetworkSettings, activation: str
) -> Encoder:
    """Add the encoder that the settings ask for: the user's own, or else the built-in layers."""
    if settings.encoder:
        return _users_encoder(network, shape, settings.encoder)
    convolutions, widths = settings.layers_for(shape)
    return stacked_encoder(network, shape, convolutions, widths, activation)


def _users_encoder(network: Network, shape: tuple[int, ...], name: str) -> Encoder:
    make = parts.find("encoder", name)
    with parts.named_in_errors("encoder", name):
        layer = make(shape)
        if not isinstance(layer, keras.Layer):
            raise TypeError(f"it must return a Keras layer or model, not {type(layer).__name__}")
        encoder = Encoder(network, shape, {"encoder": layer})
        output_shape = tuple(layer(tf.zeros((3, *shape))).shape)
        if len(output_shape) < 2 or output_shape[0] != 3:
            raise ValueError(
                f"3 observations must give the shape (3, features), not {output_shape}"
            )
    return encoder
