"""What the networks share: named layers, the frame encoder, and weights as one flat vector."""

from typing import Any

import numpy as np

from mario_a3c.agent.encoder import Encoder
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

    def encoder(
        self, shape: tuple[int, ...], widths: tuple[int, ...], activation: str = "relu"
    ) -> Encoder:
        layers = []
        output_shape: Any = (None, *shape)
        for number, filters in enumerate(widths, 1):
            layer = keras.layers.Conv2D(
                filters,
                kernel_size=3,
                strides=2,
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
        added = {f"{name}/{weight.name}": weight.value for weight in layer.weights}
        self.variables = dict(sorted((self.variables | added).items()))
        return layer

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

    def flat_gradient(self, tape: Any, loss: Tensor) -> Tensor:
        gradients = tape.gradient(loss, list(self.variables.values()))
        return tf.concat([tf.reshape(gradient, [-1]) for gradient in gradients], 0)


def flatten(named: dict[str, np.ndarray]) -> np.ndarray:
    return np.concatenate([named[name].ravel() for name in sorted(named)])


def unflatten(flat: np.ndarray, shapes: dict[str, tuple[int, ...]]) -> dict[str, np.ndarray]:
    names = sorted(shapes)
    pieces = np.split(flat, np.cumsum([np.prod(shapes[name]) for name in names])[:-1])
    return {name: piece.reshape(shapes[name]) for name, piece in zip(names, pieces, strict=True)}
