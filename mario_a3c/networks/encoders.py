"""Encoders, which turn observations into a row of features each."""

import math
from collections.abc import Sequence
from typing import Any

from mario_a3c import parts
from mario_a3c.networks.network import Network
from mario_a3c.runtime import Tensor, building, keras, record, tf
from mario_a3c.settings.groups.network import Convolution, NetworkSettings

_FAINT_CONTRAST, _LARGEST_INPUT = 10.0, 3.0


def contrast(observations: Tensor) -> Tensor:
    """Map [N, H, W, C] gray levels to their distance from the background, faint ones magnified.

    At 42x42 Mario is about 2x3 pixels, within a few gray levels of the sky, while clouds and
    ground are a hundred away. From raw levels a network takes far longer to find him.
    """
    samples = tf.cast(observations[:, ::4, ::4, -1], tf.float32)
    samples = tf.reshape(samples, (observations.shape[0], -1))
    upper_half = tf.math.top_k(samples, (samples.shape[1] + 1) // 2, sorted=False).values
    median = tf.reduce_min(upper_half, 1)  # NthElement would do, but has no kernel for a GPU
    # Broadcasting is slow along a short last axis, so the pixels are handled as one row.
    pixels = tf.cast(tf.reshape(observations, (observations.shape[0], -1)), tf.float32)
    levels = _LARGEST_INPUT * tf.nn.softsign((pixels - median[:, None]) * (1 / _FAINT_CONTRAST))
    return tf.reshape(levels, observations.shape)


def _biased_relu(maps: Tensor, bias: Tensor) -> Tensor:
    with record.stop_recording():
        active = tf.nn.relu(tf.nn.bias_add(maps, bias))

    def backward(above: Tensor) -> tuple[Tensor, Tensor]:
        below = tf.raw_ops.ReluGrad(gradients=above, features=active)
        rows = tf.reshape(below, (below.shape[0], -1))
        sums = tf.ones((1, rows.shape[0])) @ rows
        return below, tf.reduce_sum(tf.reshape(sums, (-1, below.shape[-1])), 0)

    # Not tf.custom_gradient, whose global registry would keep every graph for good.
    record.record_operation("BiasedRelu", [active], [maps, bias], backward)
    return active


class Conv2D(keras.layers.Conv2D):
    """Keras's, but for the bias's gradient, which otherwise takes as long as the convolution.

    The ReLU is inside, so that TensorFlow can still fuse all three.
    """

    def call(self, inputs: Tensor) -> Tensor:
        if self.activation is not keras.activations.relu:
            return super().call(inputs)
        (_, height, width, depth), side = inputs.shape, self.strides[0]
        if self.kernel_size != self.strides or height % side or width % side:
            return _biased_relu(self.convolution_op(inputs, self.kernel), tf.identity(self.bias))
        # Patches that tile the image need only a product, whose gradient is three times as quick.
        strips = tf.reshape(inputs, (-1, side, width // side, side * depth))
        patches = tf.reshape(tf.transpose(strips, (0, 2, 1, 3)), (-1, side * side * depth))
        sums = patches @ tf.reshape(self.kernel, (-1, self.filters))
        maps = _biased_relu(sums, tf.identity(self.bias))
        return tf.reshape(maps, (-1, height // side, width // side, self.filters))


class Encoder:
    """Layers in a row, added to a network. `size` is the number of features."""

    def __init__(self, network: Network, shape: tuple[int, ...], layers: dict[str, Any]) -> None:
        for name, layer in layers.items():
            shape = tuple(network.add(name, layer, shape)(keras.Input(shape)).shape[1:])
        self._layers, self.size = list(layers.values()), math.prod(shape)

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
    layers = {}
    for number, convolution in enumerate(convolutions, 1):
        layers[f"conv{number}"] = Conv2D(
            *convolution, "same", activation=activation, kernel_initializer=network.orthogonal()
        )
    if convolutions and widths:
        layers["flatten"] = keras.layers.Flatten()
    for number, width in enumerate(widths, 1):
        layers[f"dense{number}"] = keras.layers.Dense(
            width, activation, kernel_initializer=network.orthogonal()
        )
    return Encoder(network, shape, {prefix + name: layer for name, layer in layers.items()})


@building()
def policy_encoder(
    network: Network, shape: tuple[int, ...], settings: NetworkSettings, activation: str
) -> Encoder:
    if not settings.encoder:
        return stacked_encoder(network, shape, *settings.layers_for(shape), activation)
    make = parts.find("encoder", settings.encoder)
    with parts.named_in_errors("encoder", settings.encoder):
        if not isinstance(layer := make(shape), keras.Layer):
            raise TypeError(f"it must return a Keras layer or model, not {type(layer).__name__}")
        encoder = Encoder(network, shape, {"encoder": layer})
        if (found := tuple(layer(tf.zeros((3, *shape))).shape))[:1] != (3,) or len(found) < 2:
            raise ValueError(f"3 observations must give the shape (3, features), not {found}")
    return encoder
