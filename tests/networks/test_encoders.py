"""The encoders, against TensorFlow's own layers and their formulas."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mario_a3c.networks.encoders import contrast, stacked_encoder
from mario_a3c.networks.network import Network, flat_gradients
from mario_a3c.runtime import tf
from mario_a3c.settings.groups.network import Convolution


@pytest.mark.parametrize(
    ("activation", "layers"),
    [
        ("relu", [(8, 4, 3), (8, 3, 2)]),
        ("elu", [(8, 4, 3), (8, 3, 2)]),
        ("relu", [(8, 3, 3), (5, 2, 2), (4, 2, 2)]),  # patches tile the maps, but for the last
    ],
)
def test_the_encoders_gradient_is_tensorflows_own(activation, layers):
    network = Network(seed=0)
    layers = [Convolution(*layer) for layer in layers]
    encoder = stacked_encoder(network, (12, 18, 2), layers, (), activation)

    def plain(maps):
        for number, layer in enumerate(layers, 1):
            kernel, bias = (network.variables[f"conv{number}/{n}"] for n in ("kernel", "bias"))
            maps = getattr(tf.nn, activation)(
                tf.nn.conv2d(maps, kernel, layer.stride, "SAME") + bias
            )
        return maps

    images = tf.constant(np.random.default_rng(0).normal(size=(5, 12, 18, 2)), tf.float32)
    gradients = []
    for encode in (encoder, plain):
        with tf.GradientTape() as tape:
            loss = tf.reduce_sum(tf.sin(encode(images)))
        gradients.append(flat_gradients(tape, loss, {"": network})[""])
    np.testing.assert_allclose(*gradients, rtol=1e-4, atol=1e-4)


@given(st.integers(0, 10_000), st.integers(14, 45))
def test_the_contrast_step_is_its_formula(seed, side):
    frames = np.random.default_rng(seed).integers(256, size=(3, side, side, 2), dtype=np.uint8)
    samples = np.sort(frames[:, ::4, ::4, -1].reshape(3, -1)).astype(float)
    levels = (frames - samples[:, samples.shape[1] // 2].reshape(3, 1, 1, 1)) / 10
    np.testing.assert_allclose(contrast(frames), 3 * levels / (1 + abs(levels)), atol=1e-5)
