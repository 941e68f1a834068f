"""A stack of convolutions whose forward pass while acting can serve the gradient too.

Vectors pass through an empty stack.
"""

from collections.abc import Sequence
from typing import Any

from mario_a3c.runtime import Tensor, tf

# Each takes the gradient above an activation, and the activation's output.
_SLOPES = {
    "relu": lambda above, output: tf.raw_ops.ReluGrad(gradients=above, features=output),
    "elu": lambda above, output: tf.raw_ops.EluGrad(gradients=above, outputs=output),
}


class Encoder:
    def __init__(self, layers: list[Any], size: int) -> None:
        self._layers = layers
        self.size = size

    def __call__(self, images: Tensor) -> Tensor:
        return self.features(self.recalled(self.activations(images)))

    def features(self, activations: Sequence[Tensor]) -> Tensor:
        return tf.reshape(activations[-1], (-1, self.size))

    def activations(self, images: Tensor) -> list[Tensor]:
        """Return the images, and then each layer's output."""
        if images.shape[0] == 1:  # oneDNN takes 50 ms for one image, and under 1 ms for two
            return [pair[:1] for pair in self.activations(tf.concat([images, images], 0))]
        activations = [images]
        for layer in self._layers:
            activations.append(layer(activations[-1]))
        return activations

    def recalled(self, activations: Sequence[Tensor]) -> list[Tensor]:
        """Return known activations of these same weights, linked so that gradients flow."""
        linked = [activations[0]]
        for layer, output in zip(self._layers, activations[1:], strict=True):
            linked.append(_recall(layer, linked[-1], output))
        return linked


def _recall(layer: Any, images: Tensor, output: Tensor) -> Tensor:
    """Stand in for a convolution whose output is known. The graph drops unused gradients."""
    geometry = {"strides": [1, *layer.strides, 1], "padding": layer.padding.upper()}

    @tf.custom_gradient
    def convolution(images: Tensor, kernel: Tensor, _bias: Tensor) -> tuple[Tensor, Any]:
        def backward(above: Tensor) -> tuple[Tensor, Tensor, Tensor]:
            slope = _SLOPES[layer.activation.__name__](above, output)
            # Not BiasAddGrad, which oneDNN replaces with a loop as slow as the convolution.
            rows = tf.reshape(slope, (slope.shape[0], -1))
            bias = tf.reshape(tf.ones((1, rows.shape[0])) @ rows, (-1, slope.shape[-1]))
            return (
                tf.raw_ops.Conv2DBackpropInput(
                    input_sizes=images.shape, filter=kernel, out_backprop=slope, **geometry
                ),
                tf.raw_ops.Conv2DBackpropFilter(
                    input=images, filter_sizes=kernel.shape, out_backprop=slope, **geometry
                ),
                tf.reduce_sum(bias, 0),
            )

        return output, backward

    return convolution(images, *(tf.convert_to_tensor(weight) for weight in layer.weights))
