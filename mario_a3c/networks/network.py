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
        self._frozen: set[str] = set()
        self._heads: set[str] = set()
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
            if not any(weight is other for other in layer.trainable_weights):
                self._frozen.add(f"{name}/{key}")
        return layer

    def freeze(self, prefix: str) -> None:
        """Keep the weights of the layers whose names start so as they are."""
        self._frozen |= {name for name in self.variables if name.startswith(prefix)}

    @property
    def trained(self) -> dict[str, Any]:
        return {name: each for name, each in self.variables.items() if name not in self._frozen}

    @property
    def hidden_matrices(self) -> set[str]:
        """The names of the kernels that are trained, but for the heads'."""
        kernels = {name for name, each in self.trained.items() if each.shape.rank > 1}
        return kernels - self._heads

    def head(self, name: str, inputs: int, units: int, gain: float) -> Any:
        self._heads.add(f"{name}/kernel")
        return self.dense(name, inputs, units, gain)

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
    """Return a vector for each network, with zeros for the weights that are not trained."""
    trained = {name: network.trained for name, network in networks.items()}
    found, flat = tape.gradient(loss, trained), {}
    for name, network in networks.items():
        pieces = [
            tf.zeros(variable.shape.num_elements())
            if (gradient := found[name].get(key)) is None
            else tf.reshape(gradient, [-1])
            for key, variable in network.variables.items()
        ]
        flat[name] = tf.concat(pieces or [tf.zeros(0)], 0)
    return flat


def flatten(named: dict[str, np.ndarray]) -> np.ndarray:
    return np.concatenate([named[name].ravel() for name in sorted(named)])


def unflatten(flat: np.ndarray, shapes: dict[str, tuple[int, ...]]) -> dict[str, np.ndarray]:
    names = sorted(shapes)
    pieces = np.split(flat, np.cumsum([np.prod(shapes[name]) for name in names])[:-1])
    return {name: piece.reshape(shapes[name]) for name, piece in zip(names, pieces, strict=True)}
