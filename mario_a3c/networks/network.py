"""What the networks share: named layers, the frame encoder, and weights as one flat vector."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from mario_a3c.networks.encoders import Encoder
from mario_a3c.networks.settings import Convolution
from mario_a3c.runtime import Graph, Tensor, device_name, keras, tf

RELU_GAIN = 2**0.5

_FAINT_CONTRAST, _LARGEST_INPUT = 10.0, 3.0


def contrast(observations: Tensor) -> Tensor:
    """Map [N, H, W, C] gray levels to their distance from the background, faint ones magnified.

    At 42x42 Mario is about 2x3 pixels, within a few gray levels of the sky, while clouds and
    ground are a hundred away. From raw levels a network takes far longer to find him.
    """
    samples = tf.cast(observations[:, ::4, ::4, -1], tf.float32)
    samples = tf.reshape(samples, (observations.shape[0], -1))
    median = tf.raw_ops.NthElement(input=samples, n=samples.shape[1] // 2)
    # Broadcasting is slow along a short last axis, so the pixels are handled as one row.
    pixels = tf.cast(tf.reshape(observations, (observations.shape[0], -1)), tf.float32)
    levels = _LARGEST_INPUT * tf.nn.softsign((pixels - median[:, None]) * (1 / _FAINT_CONTRAST))
    return tf.reshape(levels, observations.shape)


class Network:
    """Keras layers under fixed names. Weights travel as one vector, in the order of those names."""

    def __init__(self, device: str, seed: int) -> None:
        self._device = device
        self._seeds = np.random.default_rng(seed)
        self.variables: dict[str, Any] = {}
        self._assign = Graph(self._assign_flat, device)

    def dense(
        self, name: str, inputs: int, units: int, gain: float = RELU_GAIN, **options: Any
    ) -> Any:
        layer = keras.layers.Dense(units, kernel_initializer=self._orthogonal(gain), **options)
        return self.add(name, layer, (None, inputs))

    def dense_stack(
        self, size: int, widths: Sequence[int], activation: str
    ) -> tuple[Callable[[Tensor], Tensor], int]:
        """Return the layers as one function, and the size of its output."""
        layers = []
        for number, width in enumerate(widths, 1):
            layers.append(self.dense(f"dense{number}", size, width, activation=activation))
            size = width

        def apply(features: Tensor) -> Tensor:
            for layer in layers:
                features = layer(features)
            return features

        return apply, size

    def vector(self, name: str, first: np.ndarray) -> Any:
        with tf.device(device_name(self._device)):
            self._keep({name: tf.Variable(first)})
        return self.variables[name]

    def encoder(
        self, shape: tuple[int, ...], convolutions: Sequence[Convolution], activation: str = "relu"
    ) -> Encoder:
        layers = []
        output_shape: Any = (None, *shape)
        for number, (filters, kernel, stride) in enumerate(convolutions, 1):
            layer = keras.layers.Conv2D(
                filters,
                kernel_size=kernel,
                strides=stride,
                padding="same",
                activation=activation,
                kernel_initializer=self._orthogonal(RELU_GAIN),
            )
            layers.append(self.add(f"conv{number}", layer, output_shape))
            output_shape = layer.compute_output_shape(output_shape)
        return Encoder(layers, int(np.prod(output_shape[1:])))

    def add(self, name: str, layer: Any, input_shape: tuple[int | None, ...]) -> Any:
        with tf.device(device_name(self._device)):
            layer.build(input_shape)
        self._keep({f"{name}/{weight.name}": weight.value for weight in layer.weights})
        return layer

    def _keep(self, variables: dict[str, Any]) -> None:
        self.variables = dict(sorted((self.variables | variables).items()))

    def _orthogonal(self, gain: float) -> Any:
        return keras.initializers.Orthogonal(gain, seed=int(self._seeds.integers(2**31)))

    def named_weights(self) -> dict[str, np.ndarray]:
        return {name: variable.numpy() for name, variable in self.variables.items()}

    def load_named(self, weights: dict[str, np.ndarray]) -> None:
        self.load(flatten(weights))

    def load(self, flat: Tensor) -> None:
        self._assign(flat)

    def _assign_flat(self, flat: Tensor) -> list[Tensor]:
        variables = list(self.variables.values())
        pieces = tf.split(flat, [variable.shape.num_elements() for variable in variables])
        for variable, piece in zip(variables, pieces, strict=True):
            variable.assign(tf.reshape(piece, variable.shape))
        return []


def flat_gradients(tape: Any, loss: Tensor, networks: Mapping[str, Network]) -> dict[str, Tensor]:
    variables = {name: list(network.variables.values()) for name, network in networks.items()}
    return {
        name: tf.concat([tf.reshape(gradient, [-1]) for gradient in gradients], 0)
        for name, gradients in tape.gradient(loss, variables, unconnected_gradients="zero").items()
    }


def flatten(named: dict[str, np.ndarray]) -> np.ndarray:
    return np.concatenate([named[name].ravel() for name in sorted(named)])


def unflatten(flat: np.ndarray, shapes: dict[str, tuple[int, ...]]) -> dict[str, np.ndarray]:
    names = sorted(shapes)
    pieces = np.split(flat, np.cumsum([np.prod(shapes[name]) for name in names])[:-1])
    return {name: piece.reshape(shapes[name]) for name, piece in zip(names, pieces, strict=True)}
