"""Keras's convolution with a quicker gradient on a CPU. It computes the same function."""

import numpy as np

from mario_a3c.runtime import Tensor, keras, record, tf


class Conv2D(keras.layers.Conv2D):
    """A square convolution with "same" padding. Only one with a ReLU takes the quick ways."""

    def call(self, inputs: Tensor) -> Tensor:
        if self.activation is not keras.activations.relu:
            return super().call(inputs)
        _, height, width, _ = inputs.shape
        side = self.strides[0]
        patches_tile_the_image = self.kernel_size == self.strides and (
            height % side == 0 and width % side == 0
        )
        if patches_tile_the_image:
            return self._on_patches(inputs, side)
        return _biased_relu(self.convolution_op(inputs, self.kernel), tf.identity(self.bias))

    def _on_patches(self, inputs: Tensor, side: int) -> Tensor:
        """Convolve by one matrix product, whose gradient is three times as quick."""
        _, height, width, depth = inputs.shape
        patches = tf.reshape(_by_patch(inputs, side), (-1, side * side * depth))
        sums = patches @ tf.reshape(self.kernel, (-1, self.filters))
        maps = _biased_relu(sums, tf.identity(self.bias))
        return tf.reshape(maps, (-1, height // side, width // side, self.filters))


def _by_patch(images: Tensor, side: int) -> Tensor:
    """Reorder images [N, H, W, C] so that each square patch lies together. The shape is kept.

    It is a transposition, which a gather does in two thirds of the time.
    """
    _, _, width, depth = images.shape
    pieces = np.arange(width).reshape(side, width // side)  # a strip of patches, by row and patch
    order = pieces.T.ravel()

    def reordered(tensor: Tensor, indices: np.ndarray) -> Tensor:
        strips = tf.reshape(tensor, (-1, width, side * depth))
        return tf.reshape(tf.gather(strips, indices, axis=1), images.shape)

    with record.stop_recording():
        patches = reordered(images, order)
    record.record_operation(
        "ByPatch", [patches], [images], lambda gradient: [reordered(gradient, order.argsort())]
    )
    return patches


def _biased_relu(maps: Tensor, bias: Tensor) -> Tensor:
    """Return relu(maps + bias), for maps [N, ..., C] and a bias [C].

    TensorFlow's gradient of a bias takes as long as the convolution, so this one sums over the
    batch by a matrix product. The ReLU is in here so that TensorFlow still fuses all three steps.
    """
    with record.stop_recording():
        outputs = tf.nn.relu(tf.nn.bias_add(maps, bias))

    def backward(outputs_gradient: Tensor) -> tuple[Tensor, Tensor]:
        maps_gradient = tf.raw_ops.ReluGrad(gradients=outputs_gradient, features=outputs)
        rows = tf.reshape(maps_gradient, (maps_gradient.shape[0], -1))
        batch_sums = tf.ones((1, rows.shape[0])) @ rows
        bias_gradient = tf.reduce_sum(tf.reshape(batch_sums, (-1, maps_gradient.shape[-1])), 0)
        return maps_gradient, bias_gradient

    # tf.custom_gradient would do, but its global registry keeps every graph alive for good.
    record.record_operation("BiasedRelu", [outputs], [maps, bias], backward)
    return outputs
