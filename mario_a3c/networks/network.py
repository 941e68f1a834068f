"""The Network seam: Keras layers under fixed names, whose weights travel as one flat vector."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from mario_a3c.errors import InputError
from mario_a3c.runtime import Graph, Tensor, building, keras, tf

RELU_GAIN = 2**0.5


class Network:
    def __init__(self, seed: int) -> None:
        self._seeds = np.random.default_rng(seed)
        self.variables: dict[str, Any] = {}  # in the order of their names, as in the flat vector
        self._assign = Graph(self._assign_flat)

    @building()
    def add(self, name: str, layer: Any, shape: tuple[int, ...]) -> Any:
        """Build a Keras layer or model for inputs of this shape, and keep its weights."""
        layer(keras.Input(shape))
        names = [weight.name for weight in layer.weights]
        if names not in (["kernel"], ["kernel", "bias"]):  # Keras numbers others by a global count
            names = [f"{index:03}" for index in range(len(names))]
        for key, weight in zip(names, layer.weights, strict=True):
            self._keep(f"{name}/{key}", weight.value)
        return layer

    @building()
    def dense(
        self, name: str, inputs: int, units: int, gain: float = RELU_GAIN, **options: Any
    ) -> Any:
        layer = keras.layers.Dense(units, kernel_initializer=self.orthogonal(gain), **options)
        return self.add(name, layer, (inputs,))

    def vector(self, name: str, first: np.ndarray) -> Any:
        with building():
            return self._keep(name, tf.Variable(first))

    def _keep(self, name: str, variable: Any) -> Any:
        if name in self.variables or variable.dtype != tf.float32:
            raise InputError(f"the weight {name} must be float32, and have a name of its own")
        self.variables = dict(sorted((self.variables | {name: variable}).items()))
        return variable

    def orthogonal(self, gain: float = RELU_GAIN) -> Any:
        return keras.initializers.Orthogonal(gain, seed=int(self._seeds.integers(2**31)))

    def named_weights(self) -> dict[str, np.ndarray]:
        return {name: variable.numpy() for name, variable in self.variables.items()}

    def load_named(self, weights: dict[str, np.ndarray]) -> None:
        saved, own = ({k: tuple(v.shape) for k, v in d.items()} for d in (weights, self.variables))
        for name in sorted(saved | own):
            if saved.get(name) != own.get(name):
                raise InputError(
                    f"the saved weights do not fit the network: {name!r} is {saved.get(name)} "
                    f"in the file, and {own.get(name)} here"
                )
        if weights:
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
