"""A network: Keras layers under fixed names, whose weights travel as one flat vector.

Workers pull that vector and push a gradient of the same length. Files store the weights by name.
"""

import contextlib
import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from mario_a3c.errors import InputError
from mario_a3c.runtime import Graph, Tensor, building, keras, tf

RELU_GAIN = 2**0.5  # keeps the size of a signal through a ReLU layer (He et al. 2015)


class Block:
    """Some of a network's layers, used together. `trainable = False` freezes them, as in Keras."""

    trainable = True


class Network:
    """Holds the weights of the layers that are added to it, and knows which are trained."""

    def __init__(self, seed: int) -> None:
        self.variables: dict[str, Any] = {}  # sorted by name, which is the flat vector's order
        self._seeds = np.random.default_rng(seed)
        self._keras_layers: list[Any] = []
        self._blocks: list[tuple[Block, set[str]]] = []  # each with the names of its weights
        self._frozen_names: set[str] = set()
        self._head_kernels: set[str] = set()
        self._assign = Graph(self._assign_flat)

    @building()
    def add(self, name: str, layer: Any, shape: tuple[int, ...]) -> Any:
        """Build a Keras layer or model, keep its weights under this name, and return it.

        `shape` is that of one input, without the batch's axis.
        """
        layer(keras.Input(shape))
        keys = [weight.name for weight in layer.weights]
        if keys not in (["kernel"], ["kernel", "bias"]):
            # Other names may repeat, or hold a count of all the layers that Keras has made so far.
            keys = [f"{index:03}" for index in range(len(keys))]
        for key, weight in zip(keys, layer.weights, strict=True):
            self._keep(f"{name}/{key}", weight.value)
        self._keras_layers.append(layer)
        return layer

    @building()
    def dense(
        self, name: str, inputs: int, units: int, gain: float = RELU_GAIN, **options: Any
    ) -> Any:
        """Add a `keras.layers.Dense` whose first weights are orthogonal, scaled by `gain`."""
        layer = keras.layers.Dense(units, kernel_initializer=self.orthogonal(gain), **options)
        return self.add(name, layer, (inputs,))

    def head(self, name: str, inputs: int, units: int, gain: float) -> Any:
        """Add a dense layer that gives an output, and so is not among the `hidden_matrices`."""
        self._head_kernels.add(f"{name}/kernel")
        return self.dense(name, inputs, units, gain)

    @building()
    def vector(self, name: str, first: np.ndarray) -> Any:
        """Add a weight that belongs to no layer, with these first values."""
        variable = tf.Variable(first)
        self._keep(name, variable)
        return variable

    def orthogonal(self, gain: float = RELU_GAIN) -> Any:
        """Return an initialiser (Saxe et al. 2014) with the next of this network's seeds."""
        return keras.initializers.Orthogonal(gain, seed=int(self._seeds.integers(2**31)))

    @contextlib.contextmanager
    def adding_to(self, block: Block) -> Iterator[None]:
        """The weights that are added in here belong to the block, and freeze with it."""
        earlier_names = set(self.variables)
        yield
        self._blocks.append((block, self.variables.keys() - earlier_names))

    def _keep(self, name: str, variable: Any) -> None:
        if name in self.variables or variable.dtype != tf.float32:
            raise InputError(f"the weight {name} must be float32, and have a name of its own")
        self.variables = dict(sorted((self.variables | {name: variable}).items()))

    def freeze(self, prefix: str) -> None:
        """Stop training the weights whose names start with this."""
        self._frozen_names |= {name for name in self.variables if name.startswith(prefix)}

    @property
    def trained(self) -> dict[str, Any]:
        """The variables that are not frozen now. One that is frozen anywhere counts as frozen."""
        frozen = [self.variables[name] for name in self._frozen_names]
        for block, names in self._blocks:
            if not block.trainable:
                frozen += [self.variables[name] for name in names]
        for layer in self._keras_layers:
            frozen += _frozen_variables(layer)
        frozen_ids = {id(variable) for variable in frozen}
        return {name: each for name, each in self.variables.items() if id(each) not in frozen_ids}

    @property
    def hidden_matrices(self) -> set[str]:
        """The names of the weights that Muon moves: trained kernels, other than the heads'."""
        kernels = {name for name, variable in self.trained.items() if variable.shape.rank > 1}
        return kernels - self._head_kernels

    def named_weights(self) -> dict[str, np.ndarray]:
        return {name: variable.numpy() for name, variable in self.variables.items()}

    def load_named(self, weights: dict[str, np.ndarray]) -> None:
        """Take weights from a file. Every name and shape must match."""
        saved_shapes = {name: tuple(weight.shape) for name, weight in weights.items()}
        own_shapes = {name: tuple(variable.shape) for name, variable in self.variables.items()}
        for name in sorted(saved_shapes | own_shapes):
            if saved_shapes.get(name) != own_shapes.get(name):
                raise InputError(
                    f"the saved weights do not fit the network: {name!r} is "
                    f"{saved_shapes.get(name)} in the file, and {own_shapes.get(name)} here"
                )
        if weights:
            self.load(flatten(weights))

    def load(self, flat: Tensor) -> None:
        """Take all weights from one vector."""
        self._assign(flat)

    def _assign_flat(self, flat: Tensor) -> list[Tensor]:
        variables = list(self.variables.values())
        pieces = tf.split(flat, [variable.shape.num_elements() for variable in variables])
        for variable, piece in zip(variables, pieces, strict=True):
            variable.assign(tf.reshape(piece, variable.shape))
        return []


def _frozen_variables(layer: Any) -> list[Any]:
    """Return those that the layer, or any layer inside it, says are not trainable.

    Each must be asked. A model that is made with `trainable=False` does not mark its own layers,
    so a model around it lists their weights as trainable.
    """
    return [
        weight.value for inner in layer._flatten_layers() for weight in inner.non_trainable_weights
    ]


def flat_gradients(tape: Any, loss: Tensor, networks: Mapping[str, Network]) -> dict[str, Tensor]:
    """Return the loss's gradient for each network, as one vector in the order of its weights.

    A weight that is frozen, or that the loss does not depend on, gets zeros.
    """
    gradients = tape.gradient(loss, {name: network.trained for name, network in networks.items()})
    return {name: _as_vector(gradients[name], network) for name, network in networks.items()}


def _as_vector(gradients: Mapping[str, Tensor], network: Network) -> Tensor:
    pieces = []
    for name, variable in network.variables.items():
        gradient = gradients.get(name)
        if gradient is None:
            pieces.append(tf.zeros(variable.shape.num_elements()))
        else:
            pieces.append(tf.reshape(gradient, [-1]))
    return tf.concat(pieces, 0) if pieces else tf.zeros(0)


def flatten(named: dict[str, np.ndarray]) -> np.ndarray:
    """Join arrays into one vector, in the order of their names."""
    return np.concatenate([named[name].ravel() for name in sorted(named)])


def unflatten(flat: np.ndarray, shapes: dict[str, tuple[int, ...]]) -> dict[str, np.ndarray]:
    """Undo `flatten`, for arrays of these shapes."""
    names = sorted(shapes)
    ends = np.cumsum([math.prod(shapes[name]) for name in names])
    pieces = np.split(flat, ends[:-1])
    return {name: piece.reshape(shapes[name]) for name, piece in zip(names, pieces, strict=True)}
